"""A damaged published file stops only the targets that need the published run."""

import shutil
from dataclasses import replace

import pytest
from helpers import ROOT, copy_project, run_snakemake

from ensemble_boundaries.provenance.reference_files import read_reference_checksums
from ensemble_boundaries_workflow.plan import create_plan
from ensemble_boundaries_workflow.reference import select_reference_files_if_intact

REFERENCE_FILES = [*read_reference_checksums(ROOT), "checksums.sha256"]


def truncate_file(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2])


@pytest.fixture(scope="module")
def default_plan():
    return create_plan({}, ROOT)


@pytest.mark.parametrize("name", REFERENCE_FILES)
def test_any_damaged_file_warns_once_or_stops(default_plan, tmp_path, capsys, name):
    shutil.copytree(ROOT / "data/reference", tmp_path / "data/reference")
    truncate_file(tmp_path / "data/reference" / name)
    plan = replace(default_plan, root=tmp_path)
    find_paths = select_reference_files_if_intact(plan, "verdicts.csv", "reruns.csv")
    assert find_paths(None) == find_paths(None) == []
    (warning,) = capsys.readouterr().err.splitlines()
    assert name in warning

    plan = replace(plan, config=plan.config | {"training": "published"})
    with pytest.raises(SystemExit, match=name):
        select_reference_files_if_intact(plan, "verdicts.csv")(None)


@pytest.mark.parametrize(
    ("target", "training", "name"),
    [
        ("all", "published", "training/panel.classic.csv.gz"),
        ("tables", "published", "run.json"),
        ("compare", "run", "verdicts.csv"),
        ("verify", "run", "summaries.csv"),
        ("docs", "run", "first_run/verdicts.csv"),
    ],
)
def test_target_stops_before_any_job(tmp_path, target, training, name):
    project = copy_project(tmp_path)
    truncate_file(project / "data/reference" / name)
    # A dry run keeps a failure of this test from training the whole protocol.
    process = run_snakemake(
        project,
        target,
        "--dry-run",
        root=project,
        config=project / "config/config.yaml",
        settings=[f"training={training}"],
        check=False,
    )
    assert process.returncode
    assert "Job stats" not in process.stdout
    assert "Traceback" not in process.stdout
    assert process.stdout.count(name) == 1
    assert f"{name} is damaged" in process.stdout.splitlines()[-1]
