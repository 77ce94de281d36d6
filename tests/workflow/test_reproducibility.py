"""Test that results do not depend on the cores, the directory or the size of a job.

The project is a source archive, in a path with non-ASCII characters and spaces.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers import (
    build_snakemake_command,
    copy_project,
    copy_run,
    keep_two_experiments,
    run_snakemake,
    write_own_table,
    write_proben1,
)
from pandas.testing import assert_frame_equal

from ensemble_boundaries.datasets.proben1 import fetch_proben1

TABLE = "results/tables/partition.csv"
RESULTS = [
    TABLE,
    "figures/windeatt_fig2.pdf",
    "figures/windeatt_fig2.png",
    "results/tables/subsets.csv",
    "results/chains_on_circle.npz",
]


def run_project(project, *arguments, **options):
    env = {"PYTHONPATH": str(project / "src")}
    return run_snakemake(project, *arguments, root=project, env=env, **options)


@pytest.fixture(scope="module")
def finished_project(tmp_path_factory):
    project = copy_project(tmp_path_factory.mktemp("trust") / "révision d'été (1)")
    run_project(keep_two_experiments(project), *RESULTS)
    return project


@pytest.fixture
def moved_project(finished_project, tmp_path):
    return copy_run(finished_project, tmp_path / "moved here")


def test_results_do_not_depend_on_cores_directory_source_or_job_size(
    finished_project, tmp_path
):
    """The second run also has a read-only project, and an empty XLA cache."""
    project = keep_two_experiments(copy_project(tmp_path / "project"))
    subprocess.run(["chmod", "-R", "a-w", project], check=True)
    drop_privileges = (
        ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
        if os.geteuid() == 0
        else []
    )
    assert subprocess.run(
        [*drop_privileges, "touch", project / "new"], capture_output=True
    ).returncode

    write_proben1(tmp_path, "cancer", fetch_proben1("cancer", "packaged").text, 2)
    settings = [
        f"proben1_source={tmp_path}",
        "repeats_per_job={cancer_epochs: 2, gaussian_hidden: 2}",
    ]
    directory = tmp_path / "out"
    command = build_snakemake_command(
        directory, *RESULTS, "--cores=1", root=project, settings=settings
    )
    subprocess.run(
        [*drop_privileges, *command],
        check=True,
        env=os.environ | {"PYTHONPATH": str(project / "src")},
    )
    assert len(list(finished_project.glob("logs/train_study.*"))) == 2
    assert len(list(directory.glob("logs/train_study.*"))) == 4
    for path in RESULTS:
        assert (directory / path).read_bytes() == (finished_project / path).read_bytes()


def test_added_repeats_and_k_keep_existing_rows(finished_project, moved_project):
    run_project(
        moved_project,
        TABLE,
        settings=["repeats=4", "experiments={cancer_epochs: {k: [3, 2, inf]}}"],
    )
    rows = (
        pd.read_csv(moved_project / TABLE)
        .query("repeat <= 3 and k != 3")
        .reset_index(drop=True)
    )
    assert_frame_equal(rows, pd.read_csv(finished_project / TABLE), check_exact=True)


@pytest.mark.parametrize("study", ["contrasts/diabetes", "analysis/t"])
def test_rows_of_repeat_do_not_depend_on_its_job(tmp_path, study):
    table_path = write_own_table(tmp_path / "t.csv")
    settings = [f"own_tables={{t: {{path: {table_path}}}}}"]
    plan = run_snakemake(tmp_path, "-n", settings=settings)
    directory = re.search(rf"results/runs/tiny/{study}/\w+", plan.stdout)[0]
    paths = [f"{directory}/1-2.csv", f"{directory}/2-2.csv"]
    run_snakemake(tmp_path, *paths, settings=settings)
    both_repeats, second_repeat = (pd.read_csv(tmp_path / path) for path in paths)
    expected = both_repeats.query("repeat == 2").reset_index(drop=True)
    # A file whose column has only whole numbers is read as integers.
    assert_frame_equal(second_repeat, expected, check_exact=True, check_dtype=False)


def test_python_path_may_contain_spaces(tmp_path):
    environment = tmp_path / "mon énv"
    environment.symlink_to(sys.prefix)
    _, *arguments = build_snakemake_command(tmp_path / "out", "results/diagrams.npz")
    subprocess.run(
        [environment / Path(sys.executable).relative_to(sys.prefix), *arguments],
        check=True,
    )
    assert (tmp_path / "out/results/diagrams.npz").exists()


def test_moved_project_reruns_nothing(moved_project):
    assert "Nothing to be done" in run_project(moved_project, *RESULTS).stdout
