"""Test kills, full disks and edits during a run, on rules that train nothing."""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager

import pytest
from helpers import (
    TIMEOUT_SECONDS,
    build_snakemake_command,
    copy_project,
    parse_planned_rules,
    run_snakemake,
    start_snakemake,
    wait_until,
    write_own_table,
)

from ensemble_boundaries.datasets.proben1 import fetch_proben1

DIAGRAMS = "results/diagrams.npz"
ROWS = "data/proben1/diabetes.csv"
# This extends the script's `with` block, so the job waits with its draft written.
PAUSE_SOURCE = """
    import os, pathlib, time
    if "PAUSE" in os.environ:
        pathlib.Path("paused").touch()
        while pathlib.Path("paused").exists():
            time.sleep(0.05)
"""


@pytest.fixture
def project(tmp_path):
    project = copy_project(tmp_path / "project")
    with (project / "workflow/scripts/diagram_areas.py").open("a") as script:
        script.write(PAUSE_SOURCE)
    return project


@contextmanager
def start_paused_run(project, *arguments, **options):
    """Start a run, and yield it once the job of `DIAGRAMS` is about to deliver."""
    with start_snakemake(
        project, DIAGRAMS, *arguments, root=project, env={"PAUSE": "1"}, **options
    ) as process:
        wait_until(process, (project / "paused").exists)
        yield process


def resume_run(project, process):
    """Let the paused job continue, and return the run's exit status."""
    (project / "paused").unlink()
    return process.wait(TIMEOUT_SECONDS)


def read_snakemake_log(project):
    return "".join(log.read_text() for log in project.glob(".snakemake/log/*"))


@pytest.fixture(scope="module")
def expected_diagrams(tmp_path_factory):
    directory = tmp_path_factory.mktemp("uninterrupted")
    run_snakemake(directory, DIAGRAMS)
    return (directory / DIAGRAMS).read_bytes()


@pytest.mark.parametrize(
    "send_signal",
    [
        lambda pid: os.killpg(pid, signal.SIGINT),
        lambda pid: os.killpg(pid, signal.SIGKILL),
        lambda pid: os.kill(pid, signal.SIGKILL),
    ],
    ids=["Ctrl-C", "SIGKILL", "SIGKILL, with jobs left running"],
)
def test_same_command_finishes_interrupted_run(project, expected_diagrams, send_signal):
    arguments = [ROWS, "--cores=2"]
    with start_paused_run(project, *arguments) as process:
        wait_until(process, lambda: "2 of 3 steps" in read_snakemake_log(project))
        send_signal(process.pid)
        process.wait(TIMEOUT_SECONDS)
        assert not (project / DIAGRAMS).exists()
        second_run = run_snakemake(project, DIAGRAMS, *arguments, root=project)
    assert parse_planned_rules(second_run) == {"diagram_areas"}
    assert (project / DIAGRAMS).read_bytes() == expected_diagrams
    assert not list(project.glob(".snakemake/drafts/*"))


def test_code_edit_fails_running_and_waiting_jobs(project):
    arguments = [ROWS, "--cores=1", "--keep-going", "--prioritize", DIAGRAMS]
    with start_paused_run(project, *arguments) as process:
        for name in ("diagram_areas", "proben1"):
            with (project / f"workflow/scripts/{name}.py").open("a") as script:
                script.write("EDITED = True\n")
        assert resume_run(project, process) == 1
    for name in ("diagram_areas", "proben1"):
        [log] = project.glob(f"logs/{name}.*")
        assert "edited during the run" in log.read_text()
    assert not (project / DIAGRAMS).exists()
    assert not (project / ROWS).exists()


def test_edited_own_table_is_not_cached_under_planned_key(project):
    table_path = write_own_table(project / "t.csv")
    settings = [f"own_tables={{t: {{path: {table_path}}}}}"]
    arguments = ["own_tables", "--until", "read_own_table", "diagram_areas"]
    arguments += ["--cores=1", "--prioritize", DIAGRAMS]
    with start_paused_run(project, *arguments, settings=settings) as process:
        table_path.write_text(f"{table_path.read_text()}1,1,a\n")
        assert resume_run(project, process) == 1
    [log] = project.glob("logs/read_own_table.*")
    assert "edited during the run" in log.read_text()
    assert not list(project.glob("results/runs/*/own/t/*/*"))


def test_full_disk_leaves_no_partial_output(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    process = subprocess.run(
        build_snakemake_command(tmp_path, ROWS),
        preexec_fn=limit_file_size,
        capture_output=True,
        text=True,
    )
    assert process.returncode
    assert "File too large" in process.stderr
    assert not list(tmp_path.rglob("diabetes.csv"))
    run_snakemake(tmp_path, ROWS)
    assert (tmp_path / ROWS).read_text() == fetch_proben1("diabetes", "packaged").text
