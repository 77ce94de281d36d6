"""Input functions for the files of the published run, and for the checks against it."""

import sys
from collections.abc import Callable
from functools import cache

from ensemble_boundaries.provenance.reference_files import (
    check_reference_directory,
    check_reference_file,
)
from ensemble_boundaries.utils.errors import InputError

from .plan import Plan
from .types import InputFunction, Wildcards

# Input functions are called many times, and no file changes while jobs are planned.
_check_directory_once = cache(check_reference_directory)


def require_reference_file(plan: Plan, name: str) -> str:
    """Return the path of an intact file of the published run.

    Parameters
    ----------
    plan : Plan
        Supplies the project's directory.
    name : str
        Path relative to `data/reference/`.

    Returns
    -------
    str

    Raises
    ------
    SystemExit
        With a one-line message, if any file of the published run is damaged or missing.
    """
    try:
        return _find_checked_path(plan, name)
    except InputError as error:
        sys.exit(str(error))


def select_reference_file(plan: Plan, name: str) -> InputFunction:
    """Defer `require_reference_file` until a target needs the rule.

    Parameters
    ----------
    plan : Plan
        Supplies the project's directory.
    name : str
        Path relative to `data/reference/`.

    Returns
    -------
    callable
    """
    return lambda _: require_reference_file(plan, name)


def select_reference_files_if_intact(plan: Plan, *names: str) -> InputFunction:
    """Select files of the published run, which a run that trains can do without.

    Parameters
    ----------
    plan : Plan
        Supplies the project's directory, and `training`.
    *names : str
        Paths relative to `data/reference/`.

    Returns
    -------
    callable
        Returns the paths, in order. If the run trains and any file of the published run
        is damaged or missing, it prints one warning and returns an empty list.
    """

    def find_paths(wildcards: Wildcards) -> list[str]:
        if plan.uses_published_training:
            return [require_reference_file(plan, name) for name in names]
        try:
            return [_find_checked_path(plan, name) for name in names]
        except InputError as error:
            _warn_once(f"Warning: {error} Until then, the report omits our other runs.")
            return []

    return find_paths


def require_precondition(action: str, check: Callable[[], None]) -> InputFunction:
    """Make an input with no files, which stops the run before any job if a check fails.

    Parameters
    ----------
    action : str
        Verb for the message, such as "publish".
    check : callable
        Raises `InputError` if the rule must not run.

    Returns
    -------
    callable
    """

    def run_check(wildcards: Wildcards) -> list[str]:
        try:
            check()
        except InputError as error:
            sys.exit(f"Cannot {action}. {error}")
        return []

    return run_check


def _find_checked_path(plan: Plan, name: str) -> str:
    _check_directory_once(plan.root)
    # A truncated checksum file may not list this one.
    return plan.get_project_path(check_reference_file(plan.root, name))


@cache
def _warn_once(message: str) -> None:
    print(message, file=sys.stderr)
