"""Test the lock that limits a working directory to one run."""

import errno
import os
from functools import partial

import pytest

from ensemble_boundaries_workflow.run_lock import acquire_run_lock, read_last_exit


@pytest.fixture
def end_run(tmp_path, monkeypatch):
    """Return a function that releases the lock, as the end of a process would."""
    (tmp_path / ".snakemake").mkdir()
    monkeypatch.chdir(tmp_path)
    exit_steps = []
    open_file = os.open

    def open_until_exit(path, *arguments, **options):
        descriptor = open_file(path, *arguments, **options)
        if str(path).endswith("run.lock"):
            exit_steps.append(partial(os.close, descriptor))
        return descriptor

    def register_exit_step(function, *arguments, **options):
        exit_steps.append(partial(function, *arguments, **options))

    def run_exit_steps():
        while exit_steps:
            exit_steps.pop()()

    monkeypatch.setattr("os.open", open_until_exit)
    monkeypatch.setattr("atexit.register", register_exit_step)
    yield run_exit_steps
    run_exit_steps()


def raise_enosys(*_):
    raise OSError(errno.ENOSYS, "Function not implemented")


@pytest.mark.parametrize(
    ("has_flock", "advice"),
    [(True, "use another --directory"), (False, "delete .snakemake/run.active")],
)
def test_second_run_is_refused_until_first_ends(
    end_run, monkeypatch, has_flock, advice
):
    if not has_flock:
        monkeypatch.setattr("fcntl.flock", raise_enosys)
    acquire_run_lock(read_last_exit())
    with pytest.raises(SystemExit, match=f"Another run is live .* {advice}"):
        acquire_run_lock(read_last_exit())
    end_run()
    acquire_run_lock(read_last_exit())


def test_run_that_was_planned_during_another_is_refused(end_run):
    acquire_run_lock(read_last_exit())
    last_exit = read_last_exit()
    end_run()
    with pytest.raises(SystemExit, match="Another run was live"):
        acquire_run_lock(last_exit)
