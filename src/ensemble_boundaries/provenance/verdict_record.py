"""The record that ties a run's verdicts to their origin and to their tables.

The job that computes the verdicts writes it, as `results/rows_behind.json`. An
interrupted or partial build may replace only some of the tables, so the record has the
checksum of each file that the verdicts rest on.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..utils.errors import InputError
from .cache_keys import compute_digest, compute_file_digest

if TYPE_CHECKING:
    from .run_record import RunOrigin

RECORD_FILE = "rows_behind.json"
"""Name of the record's file in `results/`."""

_REMEDY = "Run the workflow again."


@dataclass(frozen=True)
class VerdictRecord:
    """The content of `results/rows_behind.json`.

    Attributes
    ----------
    origin : RunOrigin or None
        None if the file was written by a version that did not record it.
    tests : list of dict
        From `stats.claims.list_source_rows`.
    """

    origin: RunOrigin | None
    tests: list[dict[str, Any]]


def build_verdict_record(
    origin: RunOrigin,
    tests: list[dict[str, Any]],
    table_paths: Mapping[str, str | Path],
) -> dict[str, Any]:
    """Build the content of `results/rows_behind.json`.

    Parameters
    ----------
    origin : RunOrigin
        How the verdicts were made.
    tests : list of dict
        From `stats.claims.list_source_rows`.
    table_paths : mapping of str to str or Path
        The file to checksum, by the name that `get_table_path` takes.

    Returns
    -------
    dict
        Its `digest` covers its other fields.
    """
    checksums = {name: compute_file_digest(path) for name, path in table_paths.items()}
    fields = {"origin": origin, "checksums": checksums, "tests": tests}
    return fields | {"digest": compute_digest(fields)}


def read_verdict_record(results_directory: Path) -> VerdictRecord:
    """Read a run's record, and check every table that it lists.

    Parameters
    ----------
    results_directory : Path
        The run's ``results/``.

    Returns
    -------
    VerdictRecord

    Raises
    ------
    InputError
        If the record is damaged, or a table is missing or does not match its checksum.
    """
    path = results_directory / RECORD_FILE
    with report_damage(path):
        fields = json.loads(path.read_bytes())
        digest = fields.pop("digest", None)
        record = VerdictRecord(fields.get("origin"), fields["tests"])
        if record.origin is not None and digest != compute_digest(fields):
            raise ValueError("The digest does not match the other fields.")
        for name, checksum in fields["checksums"].items():
            _check_table(get_table_path(results_directory, name), checksum)
    return record


def get_table_path(results_directory: Path, name: str) -> Path:
    """Return the path of a table that the record may list.

    Parameters
    ----------
    results_directory : Path
        The run's ``results/``.
    name : str
        "findings", or the name of a table in ``results/tables/``.

    Returns
    -------
    Path
    """
    if name == "findings":
        return results_directory / "findings.csv"
    return results_directory / "tables" / f"{name}.csv"


@contextmanager
def report_damage(*paths: Path) -> Iterator[None]:
    """Convert an error from missing or malformed results to a one-line `InputError`.

    Parameters
    ----------
    *paths : Path
        The files whose content the block interprets.

    Yields
    ------
    None
    """
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} is missing. {_REMEDY}") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        names = " or ".join(map(str, paths))
        raise InputError(f"{names} is damaged. {_REMEDY}") from error


def _check_table(path: Path, expected_checksum: str) -> None:
    if compute_file_digest(path) != expected_checksum:
        raise InputError(
            f"{path} has changed since the claims were judged: it is damaged, or from "
            f"another run than {RECORD_FILE}. {_REMEDY}"
        )
