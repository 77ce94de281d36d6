"""Run a script's work as a job: write its log, and deliver its outputs atomically.

A script puts its work within `with run_job(snakemake) as job:`.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ensemble_boundaries.provenance import cache_keys, result_files
from ensemble_boundaries.utils.errors import InputError
from ensemble_boundaries.utils.garbage_collection import reduce_gc_frequency
from ensemble_boundaries.utils.seeds import Seed

from .signatures import compute_job_key, list_input_paths
from .types import ScriptContext

if TYPE_CHECKING:
    import pandas as pd

DRAFTS_DIRECTORY = Path(".snakemake/drafts")
"""Outputs are written here, and moved into place when they are complete."""

_RUN_RECORD = Path("results/run.json")
_TABLES_DIRECTORY = Path("results/tables")
_STDOUT_DESCRIPTOR = 1
_STDERR_DESCRIPTOR = 2

# The scripts import this module before the libraries that are slow to import.
reduce_gc_frequency()


class Job:
    """A script's inputs, params and seed, and the drafts of its outputs.

    Parameters
    ----------
    snakemake : ScriptContext
        The script's `snakemake` object.
    draft_directory : Path
        Directory of the drafts.

    Attributes
    ----------
    input, params, wildcards, threads
        As in `snakemake`.
    seed : Seed
        Root seed, from the param `seed`.
    drafts : dict of str to Path
        Where to write each output, by name.
    """

    def __init__(self, snakemake: ScriptContext, draft_directory: Path) -> None:
        self.input = snakemake.input
        self.params = snakemake.params
        self.wildcards = snakemake.wildcards
        self.threads = snakemake.threads
        self.seed = Seed(self.params.get("seed"))
        self.drafts = {
            name: draft_directory / f"{name}{Path(path).suffix}"
            for name, path in snakemake.output.items()
        }

    @property
    def repeats(self) -> range:
        """Numbers of the repeats from the wildcard `first` to `last`."""
        return range(int(self.wildcards.first), int(self.wildcards.last) + 1)

    def read(self, name: str) -> Any:  # noqa: ANN401
        """Read an input.

        Parameters
        ----------
        name : str
            Name of the input.

        Returns
        -------
        DataFrame or dict
            As from `result_files.read_result`.
        """
        return result_files.read_result(self.input[name])

    def read_fields(self, record_type: type, **other_fields: object) -> Any:  # noqa: ANN401
        """Build a dataclass, reading each field from the input of the same name.

        Parameters
        ----------
        record_type : type
            The dataclass.
        **other_fields : object
            Fields that are not inputs.

        Returns
        -------
        object
        """
        values = dict(other_fields)
        for field in fields(record_type):
            if field.name not in values:
                values[field.name] = self.read(field.name)
        return record_type(**values)

    def read_repeats(self, name: str) -> pd.DataFrame:
        """Read the training rows of the repeats that this run needs.

        Cached files may hold more. The param `repeats` gives the number that is needed,
        by study and then by group.

        Parameters
        ----------
        name : str
            Name of an input with several files, each for one group of one study.

        Returns
        -------
        DataFrame
            A blank cell is NaN.
        """
        import pandas as pd

        blocks = []
        for path in self.input[name]:
            rows = result_files.read_rows(path)
            n_repeats = self.params.repeats[rows.study.iloc[0]][rows.group.iloc[0]]
            blocks.append(rows[rows.repeat <= n_repeats])
        return pd.concat(blocks)

    def write(self, **results: result_files.Result) -> None:
        """Write outputs.

        Parameters
        ----------
        **results : DataFrame, mapping or str
            Content of each output, by name. A table must not contain NaN.
        """
        for name, result in results.items():
            result_files.write_result(result, self.drafts[name])

    def write_rows(self, name: str, rows: pd.DataFrame) -> None:
        """Write a table that may contain NaN.

        Parameters
        ----------
        name : str
            Name of the output.
        rows : DataFrame
            Its content.
        """
        result_files.write_rows(rows, self.drafts[name])


@contextmanager
def run_job(snakemake: ScriptContext) -> Iterator[Job]:
    """Run the block as a job, and exit with a message on the console if it fails.

    The outputs move into place, with their cache key, only when all are written.

    Parameters
    ----------
    snakemake : ScriptContext
        The script's `snakemake` object.

    Yields
    ------
    Job
    """
    log_path = snakemake.log[0]
    try:
        _redirect_output(log_path)
        # The outputs of an earlier run are gone, so a record of them is now wrong.
        _remove_outdated_run_record(list(snakemake.output))
        key = _compute_checked_key(snakemake) if snakemake.output else None
        DRAFTS_DIRECTORY.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=DRAFTS_DIRECTORY) as draft_directory:
            print(f"Start-up took {time.process_time():.2f} s of processor time.")
            job = Job(snakemake, Path(draft_directory))
            yield job
            if key is not None:
                # The job may have read an input, or imported a module, after an edit.
                if _compute_checked_key(snakemake) != key:
                    raise InputError(cache_keys.EDITED_DURING_RUN_MESSAGE)
                _deliver_outputs(job, snakemake, key)
    except (InputError, OSError) as error:
        print_to_console(f"\nError in {snakemake.rule}: {error}\n")
        sys.exit(1)
    except Exception:
        print_to_console(f"\n{traceback.format_exc()}The log is {log_path}\n")
        sys.exit(1)


def print_to_console(message: str) -> None:
    """Print a message on the console, and in the job's log.

    Parameters
    ----------
    message : str
        The text.
    """
    print(message, file=_open_console())
    print(message, flush=True)


@cache
def _open_console() -> TextIO:
    """Duplicate the standard error. The first call must precede its redirection."""
    return os.fdopen(os.dup(_STDERR_DESCRIPTOR), "w", buffering=1)


def _redirect_output(log_path: str) -> None:
    """Redirect the file descriptors, so that the log gets what libraries print too."""
    _open_console()
    with Path(log_path).open("wb") as log_file:
        os.dup2(log_file.fileno(), _STDOUT_DESCRIPTOR)
        os.dup2(log_file.fileno(), _STDERR_DESCRIPTOR)


def _remove_outdated_run_record(output_paths: list[str]) -> None:
    """Delete `run.json` if it describes a table that this job replaces."""
    table_names = [
        path.stem
        for path in map(Path, output_paths)
        if path.parent == _TABLES_DIRECTORY
    ]
    if not table_names:
        return
    with suppress(OSError, ValueError, KeyError):
        recorded_names = json.loads(_RUN_RECORD.read_bytes())["tables"]
        if set(recorded_names).isdisjoint(table_names):
            return
    _RUN_RECORD.unlink(missing_ok=True)


def _compute_checked_key(snakemake: ScriptContext) -> str:
    """Compute the job's cache key, and check that it is the one that was planned."""
    signature = snakemake.params.signature
    key = compute_job_key(signature.digest, list_input_paths(snakemake.input.items()))
    # On a cluster, each job evaluates the workflow again, perhaps after an edit.
    is_planned_key = snakemake.wildcards.get("key", key) == key
    if not (is_planned_key and signature.is_code_unchanged()):
        raise InputError(cache_keys.EDITED_DURING_RUN_MESSAGE)
    return key


def _deliver_outputs(job: Job, snakemake: ScriptContext, key: str) -> None:
    # The records come first, so that no output is ever in place without its own.
    for name, draft in job.drafts.items():
        cache_keys.record_output(snakemake.output[name], key, draft)
    for name, draft in job.drafts.items():
        shutil.move(draft, snakemake.output[name])
