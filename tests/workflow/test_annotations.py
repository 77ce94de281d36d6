"""Test that a user's annotations in `results/own/` last until a new analysis."""

import json
import shutil

import pytest
from helpers import (
    copy_run,
    parse_planned_rules,
    run_snakemake,
    write_own_table,
)

ANNOTATED = "results/own/t/hard_rows.csv"
TABLE = {"path": "t.csv", "target": "y"}


def run_analysis(directory, *arguments, **config):
    config.setdefault("own_tables", {"t": TABLE})
    settings = [f"{key}={json.dumps(value)}" for key, value in config.items()]
    return run_snakemake(directory, ANNOTATED, *arguments, settings=settings)


def plan_rules(directory, *arguments, **config):
    return parse_planned_rules(run_analysis(directory, "-n", *arguments, **config))


@pytest.fixture(scope="module")
def annotated_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("annotations")
    write_own_table(directory / "t.csv")
    run_analysis(directory)
    with (directory / ANNOTATED).open("a") as file:
        file.write("Checked.\n")
    return directory


@pytest.fixture
def directory(annotated_run, tmp_path):
    return copy_run(annotated_run, tmp_path / "run")


def test_other_tables_and_unread_settings_keep_annotations(directory):
    rules = plan_rules(
        directory,
        "--workflow-profile=none",
        own_tables={"another": TABLE, "t": TABLE},
        name="other",
        repeats_per_job={"analysis": 1},
    )
    assert rules == set()


def test_same_data_under_another_name_keep_annotations(directory):
    runs_directory = directory / "results/runs"
    [data_path] = runs_directory.glob("tiny/own/t/*/data.npz")
    relative_path = data_path.parent.relative_to(runs_directory / "tiny")
    shutil.copytree(data_path.parent, runs_directory / "other" / relative_path)
    assert plan_rules(directory, name="other") == set()


def test_touched_files_without_metadata_keep_annotations(directory):
    shutil.rmtree(directory / ".snakemake")
    for path in [directory / "t.csv", *directory.glob("results/runs/*/own/t/*/*")]:
        path.touch()
    assert plan_rules(directory) == set()


def test_deleted_training_keeps_annotations(directory):
    shutil.rmtree(directory / "results/runs")
    assert plan_rules(directory) == set()


def test_dry_run_with_other_settings_keeps_annotations(directory):
    assert "summarise_own_table" in plan_rules(directory, seed=7)
    run_analysis(directory)
    assert (directory / ANNOTATED).read_text().endswith("Checked.\n")


def test_edited_table_is_analysed_anew(directory):
    with (directory / "t.csv").open("a") as file:
        file.write("1,1,a\n")
    assert {"train_study", "summarise_own_table"} < plan_rules(directory)
