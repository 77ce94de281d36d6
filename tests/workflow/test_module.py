"""Test the workflow as a Snakemake `module`, in the form that snakedeploy writes."""

import fcntl
import shutil

import pytest
from helpers import ROOT, fork_snakemake, make_responder, parse_planned_rules

DIAGRAMS = "results/diagrams.npz"
ROWS = "data/proben1/cancer.csv"
SNAKEFILE = """
configfile: "config/config.yaml"

module ensemble_boundaries:
    snakefile:
        "{location}/workflow/Snakefile"
    config:
        config

use rule * from ensemble_boundaries {renaming}
"""
LOCKING_HOOK = """
onstart:
    ensemble_boundaries.onstart()
"""


def serve_project_file(request):
    path = ROOT / request.path.lstrip("/")
    if path.is_file():
        make_responder(path.read_bytes())(request)
    else:
        request.send_error(404)


def deploy_workflow(directory, location, has_full_config=False, rule_prefix=""):
    """Write a workflow that imports ours from `location`."""
    (directory / "workflow").mkdir()
    renaming = f"as {rule_prefix}*" if rule_prefix else ""
    snakefile = SNAKEFILE.format(location=location, renaming=renaming)
    (directory / "workflow/Snakefile").write_text(snakefile)
    if has_full_config:
        shutil.copytree(ROOT / "config", directory / "config")
    else:
        (directory / "config").mkdir()
        shutil.copy(ROOT / "tests/tiny.yaml", directory / "config/config.yaml")


def run_deployed(directory, *arguments, settings=(), expected_status=0):
    process = fork_snakemake(
        *arguments,
        *("--cores=1", "--scheduler=greedy"),
        *("--config", "proben1_source=packaged", *settings),
        cwd=directory,
        env={"XDG_CACHE_HOME": directory / "cache"},
    )
    assert process.returncode == expected_status, process.stdout
    return process


@pytest.mark.parametrize(
    ("source", "has_full_config", "rule_prefix"),
    [
        pytest.param("path", True, "", id="path, full config"),
        pytest.param("path", False, "our_", id="path, partial config, renamed rules"),
        pytest.param("url", False, "", id="URL, partial config"),
        pytest.param("url", True, "our_", id="URL, full config, renamed rules"),
    ],
)
def test_module_builds_and_tracks_staleness(
    tmp_path, start_server, source, has_full_config, rule_prefix
):
    location = start_server(serve_project_file) if source == "url" else ROOT
    deploy_workflow(tmp_path, location, has_full_config, rule_prefix)

    run_deployed(tmp_path, DIAGRAMS, ROWS)
    assert "Nothing to be done" in run_deployed(tmp_path, DIAGRAMS, ROWS).stdout

    mtime = (tmp_path / DIAGRAMS).stat().st_mtime_ns
    rebuild = run_deployed(tmp_path, DIAGRAMS, ROWS, settings=["seed=7"])
    assert parse_planned_rules(rebuild) == {f"{rule_prefix}diagram_areas"}
    assert (tmp_path / DIAGRAMS).stat().st_mtime_ns > mtime

    planned_rules = parse_planned_rules(run_deployed(tmp_path, "--dry-run"))
    for rule in ("train_study", "claims", "report_pdf", "all"):
        assert rule_prefix + rule in planned_rules


def test_importing_workflow_can_take_run_lock(tmp_path):
    deploy_workflow(tmp_path, ROOT)
    with (tmp_path / "workflow/Snakefile").open("a") as snakefile:
        snakefile.write(LOCKING_HOOK)
    (tmp_path / ".snakemake").mkdir()
    with (tmp_path / ".snakemake/run.lock").open("w") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        process = run_deployed(tmp_path, DIAGRAMS, "--nolock", expected_status=1)
    assert "Another run is live" in process.stdout
