"""Test Snakemake's options and other commands, and runs on a cluster."""

import os
import re
import shlex
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest
from helpers import (
    TIMEOUT_SECONDS,
    TINY_CONFIG,
    build_snakemake_command,
    copy_project,
    copy_run,
    fork_snakemake,
    parse_planned_rules,
    run_snakemake,
    run_snakemake_commands,
    start_snakemake,
    wait_until,
    write_own_table,
)

DIAGRAMS = "results/diagrams.npz"
FIGURE = "figures/tumer_ghosh_fig2.png"
ROWS = "data/proben1/cancer.csv"
OTHER_SEED = ["seed=7"]

# What Snakemake reruns depends on the rules, and not on what their scripts compute.
PLACEHOLDER_SCRIPT = """
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    for draft in job.drafts.values():
        draft.write_text(draft.name)
"""

# A job waits in the queue until the test opens it, and inherits only search paths.
SUBMIT_SCRIPT = """#!/bin/sh
queue=$(dirname "$0")
(
    cp "$1" "$queue/job.$$"
    touch "$queue/waiting.$$"
    until [ -e "$queue/open" ]; do sleep 0.1; done
    env -i PATH="$PATH" HOME="$HOME" PYTHONPATH="$PYTHONPATH" sh "$1"
) >>"$queue/jobs.log" 2>&1 &
echo $!
"""


@contextmanager
def submit_to_cluster(queue, directory, targets, **options):
    """Start a run with a remote executor, and yield it once each target's job waits."""
    queue.mkdir()
    submit = queue / "submit.sh"
    submit.write_text(SUBMIT_SCRIPT)
    submit.chmod(0o755)
    arguments = [*targets, "--executor=cluster-generic", "--jobs=2", "--keep-going"]
    arguments.append(f"--cluster-generic-submit-cmd={shlex.quote(str(submit))}")
    arguments.append("--seconds-between-status-checks=1")
    with start_snakemake(directory, *arguments, **options) as process:
        wait_until(process, lambda: len(list(queue.glob("waiting.*"))) == len(targets))
        yield process


def release_jobs(queue, process):
    """Let the waiting jobs run, and return the run's exit status."""
    (queue / "open").touch()
    return process.wait(TIMEOUT_SECONDS)


def plan_rules(directory, *arguments, **options):
    return parse_planned_rules(run_snakemake(directory, *arguments, "-n", **options))


@pytest.fixture(scope="module")
def finished_run(tmp_path_factory):
    """A run that trains nothing, started as from a notebook."""
    # Its copies are at the same depth, so their relative paths to the project hold.
    directory = tmp_path_factory.mktemp("options") / "run"
    notebook = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    run_snakemake(directory, FIGURE, ROWS, env=notebook)
    return directory


@pytest.fixture
def directory(finished_run, tmp_path):
    return copy_run(finished_run, tmp_path / "run")


def test_plots_ignore_notebook_backend(finished_run):
    assert (finished_run / FIGURE).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "options",
    [
        ["--workflow-profile=none"],
        ["--rerun-triggers", "mtime"],
        ["--rerun-triggers", "code"],
    ],
    ids=" ".join,
)
def test_keys_decide_under_any_rerun_triggers(directory, options):
    assert plan_rules(directory, FIGURE, *options) == set()
    rules = plan_rules(directory, FIGURE, *options, settings=OTHER_SEED)
    assert rules == {"diagram_areas", "plot_diagrams"}


def test_touch_leaves_stale_result_stale(directory):
    run_snakemake(directory, FIGURE, "--touch", settings=OTHER_SEED)
    assert "diagram_areas" in plan_rules(directory, FIGURE, settings=OTHER_SEED)


@pytest.mark.parametrize("path", [DIAGRAMS, "logs/benchmarks/diagram_areas.tsv"])
@pytest.mark.parametrize("is_in_future", [False, True])
def test_altered_result_is_rebuilt_whatever_its_mtime(directory, path, is_in_future):
    (directory / DIAGRAMS).write_text("No job made this.")
    mtime = time.time() + 3600 if is_in_future else 0
    os.utime(directory / path, (mtime, mtime))
    assert plan_rules(directory, DIAGRAMS) == {"diagram_areas"}


def test_dry_run_with_other_settings_outdates_nothing(directory):
    assert plan_rules(directory, FIGURE, settings=OTHER_SEED)
    assert "Nothing to be done" in run_snakemake(directory, FIGURE).stdout


def test_altered_or_deleted_copy_of_data_is_restored(finished_run, directory):
    (directory / ROWS).write_text("1,2\n")
    assert parse_planned_rules(run_snakemake(directory, ROWS)) == {"copy_proben1"}
    assert (directory / ROWS).read_bytes() == (finished_run / ROWS).read_bytes()
    shutil.rmtree(directory / "data")
    assert plan_rules(directory, ROWS) == {"copy_proben1"}


def test_both_snakefiles_plan_same_jobs(tmp_path):
    project = copy_project(tmp_path)
    job_tables = []
    for options in ([], ["--snakefile", "workflow/Snakefile"]):
        process = fork_snakemake(
            "-n", *options, "--configfile", TINY_CONFIG, cwd=project
        )
        assert process.returncode == 0, process.stdout
        assert "profiles/default" in process.stdout
        table = process.stdout.partition("Job stats:")[2].partition("total")[0]
        job_tables.append(dict(line.split() for line in table.splitlines()[3:]))
    from_root, from_workflow = job_tables
    assert from_root.pop("default") == from_workflow.pop("all") == "1"
    assert "report_pdf" in from_root
    assert from_root == from_workflow


def test_whole_finished_run_has_nothing_to_do_under_default_triggers(tmp_path):
    project = copy_project(tmp_path)
    for script in project.glob("workflow/scripts/*.py"):
        script.write_text(PLACEHOLDER_SCRIPT)
    write_own_table(project / "t.csv")
    options = {"root": project, "settings": ["own_tables={t: {path: t.csv}}"]}
    assert "report_pdf" in parse_planned_rules(
        run_snakemake(project, "--no-hooks", **options)
    )
    # A new interpreter has other addresses and hashes, which a param's `repr` may show.
    command = build_snakemake_command(
        project, "-n", "--workflow-profile=none", **options
    )
    output = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    assert "Nothing to be done" in output, output


def test_only_read_only_commands_run_during_live_run(directory, tmp_path):
    queue = tmp_path / "queue"
    with submit_to_cluster(queue, directory, [DIAGRAMS], settings=OTHER_SEED) as run:
        *read_only_runs, second_run = run_snakemake_commands(
            directory,
            [
                [FIGURE, "--dry-run"],
                [FIGURE, "--dag"],
                [FIGURE, "--summary"],
                ["--lint"],
                [FIGURE],
            ],
        )
        for process in read_only_runs:
            assert process.returncode == 0, process.stdout
        assert second_run.returncode == 1
        assert "Another run is live" in second_run.stdout
        assert release_jobs(queue, run) == 0

    # The cluster's job recorded the key that a local run expects.
    assert plan_rules(directory, DIAGRAMS, settings=OTHER_SEED) == set()


def test_edit_during_cluster_run_leaves_nothing_stale(tmp_path):
    queue = tmp_path / "queue"
    project = copy_project(tmp_path / "project")
    config = project / "tiny.yaml"
    shutil.copy(TINY_CONFIG, config)
    script = project / "workflow/scripts/diagram_areas.py"
    original_script = script.read_text()
    options = {"root": project, "config": config}
    plan = run_snakemake(project, "copy_gaussian_sets", "-n", **options)
    # As for training, the key of these sets is in their path.
    sets = re.search(r"results/runs/\S+\.npz", plan.stdout)[0]

    with submit_to_cluster(queue, project, [DIAGRAMS, sets], **options) as process:
        script.write_text(f"{original_script}EDITED = True\n")
        config.write_text(config.read_text().replace("test: ", "test: 1"))
        assert release_jobs(queue, process) == 1

    [log] = project.glob("logs/gaussian_sets.*")
    assert "edited during the run" in log.read_text()
    assert not (project / sets).exists()
    # The other job recorded the key of the code that it ran.
    assert plan_rules(project, DIAGRAMS, **options) == set()
    script.write_text(original_script)
    assert plan_rules(project, DIAGRAMS, **options) == {"diagram_areas"}


def test_cluster_job_script_omits_mirror_password(tmp_path):
    queue = tmp_path / "queue"
    # The job's rule downloads nothing.
    settings = ["proben1_source=http://user:secret@127.0.0.1/mirror"]
    with submit_to_cluster(queue, tmp_path / "run", [DIAGRAMS], settings=settings):
        [job_script] = queue.glob("job.*")
        assert "http://127.0.0.1/mirror" in job_script.read_text()
        assert "secret" not in job_script.read_text()
