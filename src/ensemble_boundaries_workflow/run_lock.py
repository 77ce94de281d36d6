"""Limit a working directory to one run at a time.

Snakemake's own lock outlives a killed run, so the default profile turns it off. The
operating system releases this one when its process ends.
"""

import atexit
import fcntl
import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from .job import DRAFTS_DIRECTORY

_LOCK_FILE = Path(".snakemake/run.lock")
_MARKER_FILE = Path(".snakemake/run.active")
_LAST_EXIT_FILE = Path(".snakemake/run.last_exit")


def read_last_exit() -> str:
    """Return a token that changes whenever a run in the working directory ends."""
    try:
        return _LAST_EXIT_FILE.read_text()
    except FileNotFoundError:
        return ""


def acquire_run_lock(last_exit: str) -> None:
    """Lock the working directory until this process ends, or exit if it is locked.

    The drafts of earlier runs are then deleted, so that a job that has outlived its run
    cannot deliver its outputs.

    Parameters
    ----------
    last_exit : str
        The value of `read_last_exit` before this run's jobs were planned.
    """
    busy_message = (
        f"Another run is live in {Path.cwd()}. Wait for it, or use another --directory."
    )
    # The descriptor stays open, since closing it would release the lock.
    descriptor = os.open(_LOCK_FILE, os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit(busy_message)
    except OSError:
        # Some file systems, such as Lustre, may have no flock.
        try:
            _MARKER_FILE.touch(exist_ok=False)
        except FileExistsError:
            sys.exit(f"{busy_message} If it was killed, delete {_MARKER_FILE}.")
        atexit.register(_MARKER_FILE.absolute().unlink, missing_ok=True)
    # Snakemake plans before `onstart:`, so another run may have outdated the plan.
    if read_last_exit() != last_exit:
        sys.exit(f"Another run was live in {Path.cwd()} until just now. Run again.")
    atexit.register(_record_exit, _LAST_EXIT_FILE.absolute())
    shutil.rmtree(DRAFTS_DIRECTORY, ignore_errors=True)


def _record_exit(path: Path) -> None:
    # The disk may be full.
    with suppress(OSError):
        path.write_text(str(time.time_ns()))
