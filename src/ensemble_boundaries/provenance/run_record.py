"""The software record of a run, and the checks before verifying or publishing it."""

import json
import platform
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict

import yaml

from ..utils.errors import InputError
from ..utils.types import Settings
from .cache_keys import PACKAGE_DIRECTORY, compute_code_digest, get_library_versions
from .config_validation import check_protocol, is_quick
from .machine import describe_processor
from .reference_files import check_reference_file

_SOURCE_PATHS = ("Snakefile", "config", "src", "workflow")


class RunOrigin(TypedDict):
    """What a reader of a run's verdicts must be told about how they were made.

    Attributes
    ----------
    training : {"run", "published"}
        Whether the networks were trained, or the published rows were used.
    quick : bool
        Whether the run is smaller than Windeatt's experiments.
    changed_margins : list of str
        Codes of the claims whose margins differ from the committed ones.
    """

    training: str
    quick: bool
    changed_margins: list[str]


class SoftwareInfo(TypedDict):
    """The software and hardware of a run, as stored in `results/run.json`.

    Attributes
    ----------
    version : str
        Version of this package.
    code : str
        `compute_code_digest` of all its modules.
    packages : dict of str to str
        Versions of Python, Snakemake and the libraries that can change a result.
    processor : str
        From `describe_processor`.
    """

    version: str
    code: str
    packages: dict[str, str]
    processor: str


def get_software_info() -> SoftwareInfo:
    """Return the `SoftwareInfo` of the running installation."""
    # A wheel bundles the workflow in this directory. It is not library code.
    workflow_directory = PACKAGE_DIRECTORY / "project"
    modules = [
        file
        for file in PACKAGE_DIRECTORY.rglob("*.py")
        if workflow_directory not in file.parents
    ]
    tool_versions = {
        "python": platform.python_version(),
        "snakemake": version("snakemake"),
    }
    return SoftwareInfo(
        version=version("ensemble-boundaries"),
        code=compute_code_digest(*modules),
        packages=tool_versions | get_library_versions(),
        processor=describe_processor(),
    )


def get_commit(root: Path) -> str:
    """Return the abbreviated hash of the checked-out commit.

    Parameters
    ----------
    root : Path
        The project's root directory.

    Returns
    -------
    str
        Ends in ", modified" if there are uncommitted changes. "unknown" for a source
        archive or an installed copy.
    """
    description = _run_git(
        root, "describe", "--always", "--abbrev=12", "--exclude=*", "--dirty=, modified"
    )
    if description is None:
        return "unknown"
    return description


def read_reference_record(root: Path) -> Settings:
    """Read the published run's `run.json`.

    Parameters
    ----------
    root : Path
        The project's root directory.

    Returns
    -------
    Settings

    Raises
    ------
    InputError
        If the file is damaged or missing.
    """
    return json.loads(check_reference_file(root, "run.json").read_bytes())


def check_training_enabled(config: Settings) -> None:
    """Check that the run trains networks, rather than reusing the published rows.

    Parameters
    ----------
    config : Settings
        This run's config.

    Raises
    ------
    InputError
        If `training` is not "run".
    """
    if config["training"] != "run":
        raise InputError(
            "With `training: published` nothing is trained, so the results would only "
            "be our own published rows again. Set `training: run`."
        )


def check_verifiable(config: Settings, root: Path) -> None:
    """Check that the run retrains the published protocol.

    Parameters
    ----------
    config : Settings
        This run's config.
    root : Path
        The project's root directory.

    Raises
    ------
    InputError
        If training is disabled, or the protocol differs from the published one.
    """
    check_training_enabled(config)
    check_protocol(config, read_reference_record(root)["config"])


def check_publishable(config: Settings, root: Path) -> None:
    """Check that the run may replace the published one.

    Parameters
    ----------
    config : Settings
        This run's config.
    root : Path
        The project's root directory.

    Raises
    ------
    InputError
        Unless the run trains at full size, with the committed code, protocol, seed,
        margins and `own_tables`.
    """
    check_training_enabled(config)
    if is_quick(config):
        raise InputError("This is a quick run, smaller than the paper's own protocol.")
    git_status = _run_git(root, "status", "--short", "--", *_SOURCE_PATHS)
    if git_status:
        raise InputError(f"Commit these changes first:\n{git_status}")
    if git_status is None:
        # Without git, an edit to the config file cannot be detected.
        committed_config = read_reference_record(root)["config"]
    else:
        committed_config = yaml.safe_load((root / "config/config.yaml").read_bytes())
    check_protocol(
        config, committed_config, extra_sections=("seed", "margins", "own_tables")
    )


def _run_git(root: Path, *arguments: str) -> str | None:
    """Return a git command's output, or None if git is unavailable or fails."""
    if not (root / ".git").exists() or not shutil.which("git"):
        return None
    process = subprocess.run(
        ["git", *arguments], cwd=root, capture_output=True, text=True
    )
    if process.returncode != 0:
        return None
    return process.stdout.rstrip()
