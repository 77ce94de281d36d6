"""Make Snakemake's comparison of modification times agree with the cache keys."""

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

_STAMP_DIRECTORY = Path(".snakemake/stamps")
_NANOSECONDS_PER_SECOND = 10**9
_NANOSECONDS_PER_MILLISECOND = 10**6


def get_stamp_path(rule: str, wildcards: Mapping[str, str]) -> Path:
    """Return the path of a job's stamp.

    Parameters
    ----------
    rule : str
        Name of the job's rule.
    wildcards : mapping of str to str
        The job's wildcards.

    Returns
    -------
    Path
    """
    job_name = ".".join([rule, *(wildcards[name] for name in sorted(wildcards))])
    # Snakemake lists a directory only once, and would miss a later file in it.
    return _STAMP_DIRECTORY / job_name / "stamp"


def renew_stamp(stamp_path: Path, products: Iterable[str] = ()) -> None:
    """Give a stamp new content, so that Snakemake reruns the job if it is not ancient.

    Parameters
    ----------
    stamp_path : Path
        The stamp, which need not exist.
    products : iterable of str, default=()
        The job's outputs and benchmark, which are made older than the stamp.
    """
    stamp_path.parent.mkdir(parents=True, exist_ok=True)
    # Snakemake ignores a new modification time if the content is unchanged.
    stamp_path.write_text(f"Renewed at {time.time_ns()}\n")
    stamp_mtime = stamp_path.stat().st_mtime_ns
    for path, mtime in _read_mtimes(products).items():
        # Snakemake skips the comparison if a time is 0, and a clock may be ahead.
        if not 0 < mtime < stamp_mtime:
            _set_mtime(path, stamp_mtime - _NANOSECONDS_PER_SECOND)


def advance_mtimes(
    products: Iterable[str], input_paths: Iterable[str], script_paths: Iterable[Path]
) -> None:
    """Keep Snakemake from rerunning a job whose outputs are up to date.

    It would rerun it for a newer script, or for a newer input whose checksum it lacks.

    Parameters
    ----------
    products : iterable of str
        The job's outputs and benchmark.
    input_paths : iterable of str
        No product stays older than these files.
    script_paths : iterable of Path
        Every product becomes newer than these files.
    """
    script_mtime = max(_read_mtimes(map(str, script_paths)).values())
    input_mtimes = _read_mtimes(input_paths).values()
    min_mtime = max([script_mtime + _NANOSECONDS_PER_MILLISECOND, *input_mtimes])
    for path, mtime in _read_mtimes(products).items():
        if mtime < min_mtime:
            # Only a file's owner can set its time. At worst, the job runs again.
            with suppress(PermissionError):
                _set_mtime(path, min_mtime)


def _read_mtimes(paths: Iterable[str]) -> dict[str, int]:
    """Return the modification time of each existing file, in nanoseconds."""
    mtimes = {}
    for path in paths:
        with suppress(FileNotFoundError):
            mtimes[path] = Path(path).stat().st_mtime_ns
    return mtimes


def _set_mtime(path: str, mtime_ns: int) -> None:
    # During a dry run, a live run may delete the file.
    with suppress(FileNotFoundError):
        os.utime(path, ns=(mtime_ns, mtime_ns))
