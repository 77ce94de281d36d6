"""Params and threads that depend on a job's wildcards."""

import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from ensemble_boundaries.provenance.cache_keys import compute_file_digest
from ensemble_boundaries.utils.errors import InputError
from ensemble_boundaries.utils.limits import check_limit

from .plan import Plan

# The default ensemble trains in four blocks.
_MAX_USEFUL_THREADS = 4

# Snakemake evaluates params again when a job starts, but its key must not change.
_compute_planned_digest = cache(compute_file_digest)


def sort_keys(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Sort a param's keys, since Snakemake would rerun a job if their order changed.

    Parameters
    ----------
    settings : mapping
        The param.

    Returns
    -------
    dict
    """
    return dict(sorted(settings.items()))


def count_own_repeats(plan: Plan, table: str) -> dict[str, dict[str, int]]:
    """Count the repeats of one user's table, so that other tables are not in its key.

    Parameters
    ----------
    plan : Plan
        Supplies the studies of the user's tables.
    table : str
        Key of the table in `own_tables`.

    Returns
    -------
    dict of str to dict of str to int
        Number of repeats, by study name and then by table.
    """
    return {
        study.name: {table: study.count_repeats(table)} for study in plan.own_studies
    }


def describe_own_table(plan: Plan, table: str) -> dict[str, Any]:
    """Return all that determines how a user's table is read.

    The file is not an input of the rule, since Snakemake would read braces in its path
    as wildcards.

    Parameters
    ----------
    plan : Plan
        Supplies `own_tables`.
    table : str
        Key of the table in `own_tables`.

    Returns
    -------
    dict
        The file's `name` and `sha256`, and the reader's `options`.

    Raises
    ------
    SystemExit
        With a one-line message, if the file is unreadable or too large.
    """
    path = Path(get_own_table_path(plan, table))
    try:
        check_limit("bytes", path.stat().st_size)
        sha256 = _compute_planned_digest(path.absolute())
    except (InputError, OSError) as error:
        sys.exit(f"Bad setting: own_tables.{table}.path: {error}")
    options = sort_keys(plan.config["own_tables"][table])
    del options["path"]
    return {"name": path.name, "sha256": sha256, "options": options}


def get_own_table_path(plan: Plan, table: str) -> str:
    """Return the path of a user's table.

    Parameters
    ----------
    plan : Plan
        Supplies `own_tables`.
    table : str
        Key of the table in `own_tables`.

    Returns
    -------
    str
    """
    return plan.resolve_user_path(plan.config["own_tables"][table]["path"])


def resolve_proben1_source(plan: Plan) -> str:
    """Return `proben1_source`, with the path of a directory resolved.

    Parameters
    ----------
    plan : Plan
        Supplies the config.

    Returns
    -------
    str
    """
    source = plan.config["proben1_source"]
    if source in ("auto", "packaged") or "://" in source:
        return source
    return plan.resolve_user_path(source)


def count_threads(workflow: Any, study_name: str) -> int:  # noqa: ANN401
    """Return the number of threads of a training job.

    The two long jobs of a user's table share the cores. Any other study has enough jobs
    to fill them.

    Parameters
    ----------
    workflow : object
        Snakemake's `workflow`.
    study_name : str
        Name of the job's study.

    Returns
    -------
    int
    """
    if study_name != "analysis":
        return 1
    try:
        return max(1, min(workflow.cores // 2, _MAX_USEFUL_THREADS))
    except WorkflowError:
        # A run on a cluster need not have --cores.
        return 1
