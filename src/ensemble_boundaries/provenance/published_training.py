"""Storage of the published training rows, and the check that a run may reuse them."""

import gzip
from collections.abc import Iterable, Mapping
from fnmatch import fnmatch
from pathlib import Path

from ..utils.errors import InputError
from ..utils.types import Settings
from .cache_keys import compute_digest
from .config_validation import (
    PROTOCOL_SECTIONS,
    check_no_differences,
    find_config_differences,
)

# Glob patterns of the protocol's settings that are read only after training.
_POST_TRAINING_SETTINGS = ("theory.draws", "contrasts.*.moderate")


def get_rows_file_name(study: str, group: str) -> str:
    """Return the name of a published file of training rows.

    Parameters
    ----------
    study : str
        Name of the study.
    group : str
        Name of the group of data sets.

    Returns
    -------
    str
    """
    return f"{study}.{group}.csv.gz"


def write_gzip(content: bytes, path: Path) -> None:
    """Write a gzip file with no timestamp, so that its bytes are reproducible.

    Parameters
    ----------
    content : bytes
        The uncompressed data.
    path : Path
        Destination.
    """
    path.write_bytes(gzip.compress(content, mtime=0))


def compute_trial_digests(labels: Mapping[str, Iterable[Settings]]) -> dict[str, str]:
    """Compute a digest of each study's trials.

    Parameters
    ----------
    labels : mapping of str to iterable of Settings
        For each study's name, the labels of each of its trials, in order.

    Returns
    -------
    dict of str to str
        Digest by study name.
    """
    return {study: compute_digest(*trials) for study, trials in labels.items()}


def check_same_training(
    config: Settings, trial_digests: Mapping[str, str], record: Settings
) -> None:
    """Check that this run would train exactly what a recorded run trained.

    Parameters
    ----------
    config : Settings
        This run's config.
    trial_digests : mapping of str to str
        From `compute_trial_digests`. These reveal a study, reading or panel data set
        that was added outside the config.
    record : Settings
        The published ``run.json``.

    Raises
    ------
    InputError
        If a setting that affects training differs, or a study's trials do.
    """
    sections = ("seed", *PROTOCOL_SECTIONS, "own_tables")
    differences = [
        difference
        for difference in find_config_differences(config, record["config"], sections)
        if _affects_training(difference.setting)
    ]
    check_no_differences(differences, "These settings would change the training:")

    changed_studies = [
        study
        for study, digest in trial_digests.items()
        if digest != record["trials"].get(study)
    ]
    if changed_studies:
        names = ", ".join(changed_studies)
        raise InputError(
            f"These studies' trials are not the published ones: {names}. "
            "The code or config/panel.csv was edited. Revert that, or set "
            "`training: run`."
        )


def _affects_training(setting: str) -> bool:
    return not any(fnmatch(setting, pattern) for pattern in _POST_TRAINING_SETTINGS)
