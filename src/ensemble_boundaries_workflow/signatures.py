"""Compute a job's cache key, in the same way when it is planned and when it runs.

The key is a digest of the job's signature (its wildcards, params, code and numerical
libraries) and of its inputs.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ensemble_boundaries.provenance import cache_keys

STAMP_INPUT = "stamp"
"""Name of the input that makes Snakemake rerun a stale job. It is not in the key."""

_CACHED_PATH = re.compile(r"results/runs/.*/(?P<key>[0-9a-f]{16})[/.]")


@dataclass(frozen=True)
class Opaque:
    """A param that is in the job's key, but that Snakemake must not compare.

    Snakemake compares params by their `repr`, which for a function has its address.

    Attributes
    ----------
    value : object
        The param's value.
    """

    value: Any = field(repr=False)


@dataclass(frozen=True)
class Unkeyed:
    """A param that cannot change the job's result, and so is not in its key.

    Attributes
    ----------
    value : object
        The param's value.
    """

    value: Any = field(compare=False, repr=False)


def compute_job_key(
    signature_digest: str,
    input_paths: Iterable[str],
    compute_file_digest: Callable[[str], str] = cache_keys.compute_file_digest,
) -> str:
    """Compute a job's cache key.

    A file under `results/runs/` counts by the key in its path. It therefore need not
    exist, and it does not matter how files divide a study's repeats. Any other input
    counts by its name and bytes.

    Parameters
    ----------
    signature_digest : str
        `JobSignature.digest`.
    input_paths : iterable of str
        The job's inputs, without its stamp.
    compute_file_digest : callable, default=cache_keys.compute_file_digest
        Returns the checksum of a file.

    Returns
    -------
    str

    Raises
    ------
    FileNotFoundError
        If an input that counts by its bytes is missing.
    """
    identities = []
    for path in input_paths:
        match = _CACHED_PATH.match(path)
        if match is None:
            identities.append(f"{Path(path).name} {compute_file_digest(path)}")
        else:
            identities.append(match["key"])
    return cache_keys.compute_digest(signature_digest, list(dict.fromkeys(identities)))


def list_input_paths(named_inputs: Iterable[tuple[str, str | list[str]]]) -> list[str]:
    """Flatten a job's named inputs, in order and without its stamp.

    Parameters
    ----------
    named_inputs : iterable of (str, str or list of str)
        Each input's name, with its path or paths.

    Returns
    -------
    list of str
    """
    paths: list[str] = []
    for name, value in named_inputs:
        if name != STAMP_INPUT:
            paths += [str(value)] if isinstance(value, str) else map(str, value)
    return paths
