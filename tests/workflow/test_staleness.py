"""Test that an edit reruns the jobs that depend on it, and no others."""

import json
import os
import random
import re
import shutil

import pytest
import yaml
from helpers import (
    ROOT,
    USER_TOOL_PACKAGES,
    copy_project,
    copy_run,
    extract_code_blocks,
    keep_two_experiments,
    parse_planned_rules,
    run_snakemake,
    write_proben1,
)

from ensemble_boundaries.datasets.proben1 import fetch_proben1

FIGURE = "figures/windeatt_fig2.png"
PACKAGE = "src/ensemble_boundaries"
RESULTS = [FIGURE, "results/tables/partition.csv", "results/tables/subsets.csv"]
WORKFLOW_PACKAGE = "src/ensemble_boundaries_workflow"
INITIAL_SETTINGS = {"seed": 5, "members": 3, "repeats": 4}


class Project:
    """A copy of the project, with the settings and environment of its next run."""

    def __init__(self, root):
        self.root = root
        self.settings = dict(INITIAL_SETTINGS)

    def run(self, *arguments, directory=None):
        settings = [
            f"{key}={json.dumps(value)}" for key, value in self.settings.items()
        ]
        options = {"root": self.root, "env": {"PYTHONPATH": str(self.root / "src")}}
        return run_snakemake(
            directory or self.root / "work", *arguments, settings=settings, **options
        )

    def read_results(self, directory=None):
        return {
            name: ((directory or self.root / "work") / name).read_bytes()
            for name in RESULTS
        }


def make_setting_edit(**values):
    return lambda project: project.settings.update(values)


def make_text_edit(path, old, new):
    """Return an edit that toggles `old` and `new` in a file, and backdates the file."""

    def edit(project):
        file = project.root / path
        content = file.read_text("utf-8")
        if new in content:
            content = content.replace(new, old)
        else:
            assert old in content
            content = content.replace(old, new)
        file.write_text(content, "utf-8")
        os.utime(file, (0, 0))

    return edit


def make_append_edit(*patterns):
    """Return an edit that appends a statement to each module that matches a glob."""

    def edit(project):
        for pattern in patterns:
            files = list((project.root / PACKAGE).glob(pattern))
            assert files, f"No module matches {pattern}"
            for file in files:
                file.write_text(file.read_text("utf-8") + "EDITED = True\n", "utf-8")

    return edit


USER_TOOL_GLOBS = [
    *(f"{package}/*.py" for package in USER_TOOL_PACKAGES),
    "utils/limits.py",
    "utils/progress_bar.py",
    "__init__.py",
]


def touch_all_files(project):
    for directory in ("src", "workflow", "config", "figures", "work/data"):
        for path in (project.root / directory).rglob("*"):
            path.touch()


def touch_cached_data(project):
    for directory in ("proben1", "gaussian_sets"):
        for path in project.root.glob(f"work/results/runs/*/{directory}/*/*"):
            path.touch()


def make_version_edit(name):
    def edit(project):
        directory = project.root / f"src/{name}-99.dist-info"
        directory.mkdir(exist_ok=True)
        (directory / "METADATA").write_text(f"Name: {name}\nVersion: 99\n")

    return edit


def switch_data_source(project):
    for name in ("cancer", "diabetes"):
        write_proben1(
            project.root / "mirror", name, fetch_proben1(name, "packaged").text, 2
        )
    project.settings["proben1_source"] = str(project.root / "mirror")


def add_user_profile(project):
    directory = project.root / "work/profiles/default"
    directory.mkdir(parents=True, exist_ok=True)
    # It replaces ours, so Snakemake's default triggers apply.
    (directory / "config.yaml").write_text("scheduler: greedy\n")


def make_truncation_edit(pattern):
    def edit(project):
        for file in (project.root / "work").glob(pattern):
            file.write_text("".join(file.read_text().splitlines(True)[:-1]))
            os.utime(file, (0, 0))

    return edit


def reverse_gaussian_settings(project):
    path = project.root / "config/config.yaml"
    config = yaml.safe_load(path.read_bytes())
    config["gaussian"] = dict(reversed(config["gaussian"].items()))
    path.write_text(yaml.safe_dump(config, sort_keys=False))


def make_removal_edit(directory):
    return lambda project: shutil.rmtree(
        project.root / "work" / directory, ignore_errors=True
    )


RETRAINING_EDITS = {
    "members": make_setting_edit(members=4),
    "seed": make_setting_edit(seed=7),
    "swapped values": make_setting_edit(seed=3, members=5),
    "more repeats": make_setting_edit(repeats=5),
    "a grid": make_setting_edit(experiments={"cancer_epochs": {"k": [3, "inf"]}}),
    "library": make_version_edit("numpy"),
    "trainer": make_text_edit(
        f"{PACKAGE}/networks/levenberg_marquardt.py",
        "INITIAL_DAMPING = 1e-3",
        "INITIAL_DAMPING = 1e-2",
    ),
    "job.py": make_text_edit(
        f"{WORKFLOW_PACKAGE}/job.py", '.get("seed"))', '.get("seed")).child("x")'
    ),
    "training_job.py": make_text_edit(
        f"{WORKFLOW_PACKAGE}/training_job.py", "platform.node(),", "platform.node(), 0,"
    ),
    "truncated training": make_truncation_edit(
        "results/runs/*/cancer_epochs/cancer/*/*.csv"
    ),
    "truncated data": make_truncation_edit("results/runs/*/proben1/*/cancer.csv"),
    "no records": make_removal_edit("results/.records"),
}
REPLOTTING_EDITS = {
    "style": make_text_edit("figures/style.mplstyle", "font.size: 8", "font.size: 9"),
    "axis label": make_text_edit(
        f"{PACKAGE}/experiments/plots.py",
        '"Epochs"',
        '"Passes"',
    ),
    "plotting library": make_version_edit("matplotlib"),
    "fewer repeats": make_setting_edit(repeats=3),
    "truncated table": make_truncation_edit("results/tables/partition.csv"),
    "no tables": make_removal_edit("results/tables"),
}
NEUTRAL_EDITS = {
    "touch": touch_all_files,
    "touched data": touch_cached_data,
    "reordered settings": reverse_gaussian_settings,
    "users' tools": make_append_edit(*USER_TOOL_GLOBS),
    "another study": make_setting_edit(panel={"hidden": 3}, leave_out={"k": [2, 3]}),
    "comment": make_text_edit(
        f"{PACKAGE}/networks/ensemble.py",
        "\nimport numpy as np\n",
        "\nimport numpy as np  # Edited.\n",
    ),
    "data set's label": make_text_edit(
        f"{PACKAGE}/datasets/catalogue.py", '"Cancer"', '"Tumours"'
    ),
    "source": switch_data_source,
    "name": make_setting_edit(name="other"),
    "job size": make_setting_edit(repeats_per_job={"cancer_epochs": 2}),
    "unread setting": make_setting_edit(theory={"draws": 500}),
    "user profile": add_user_profile,
    "no data": make_removal_edit("data"),
    "no logs": make_removal_edit("logs"),
    "no stamps": make_removal_edit(".snakemake/stamps"),
}
EDITS = RETRAINING_EDITS | REPLOTTING_EDITS | NEUTRAL_EDITS
EDITS["no .snakemake"] = make_removal_edit(".snakemake")


@pytest.fixture(scope="module")
def finished_project(tmp_path_factory):
    project = Project(
        keep_two_experiments(copy_project(tmp_path_factory.mktemp("staleness")))
    )
    project.run(FIGURE)
    return project


@pytest.fixture
def project(finished_project, tmp_path):
    return Project(copy_run(finished_project.root, tmp_path / "moved"))


def plan_rules_after_edits(project, names):
    for name in names:
        EDITS[name](project)
    return parse_planned_rules(project.run(FIGURE, "-n"))


@pytest.mark.parametrize(
    "names",
    [
        *([name] for name in RETRAINING_EDITS),
        ["library", "source"],
        ["seed", "user profile"],
        ["seed", "no tables", "no .snakemake"],
    ],
    ids=" and ".join,
)
def test_edit_retrains(project, names):
    assert {"train_study", "plot_experiments"} < plan_rules_after_edits(project, names)


@pytest.mark.parametrize(
    "names",
    [*([name] for name in REPLOTTING_EDITS), ["style", "source", "no .snakemake"]],
    ids=" and ".join,
)
def test_edit_replots_without_training(project, names):
    rules = plan_rules_after_edits(project, names)
    assert rules - {"partition_tables"} == {"plot_experiments"}


def test_neutral_edits_rerun_nothing(project):
    # A label is in the key of all but training, and `code` compares scripts' times.
    names = [
        name
        for name in NEUTRAL_EDITS
        if name not in ("data set's label", "user profile")
    ]
    assert plan_rules_after_edits(project, names) == set()


def test_neutral_edits_train_nothing_without_metadata_or_our_profile(project):
    rules = plan_rules_after_edits(project, [*NEUTRAL_EDITS, "no .snakemake"])
    assert rules <= {"partition_tables", "plot_experiments"}


def test_finished_run_has_nothing_to_do_under_default_triggers(project):
    assert "Nothing to be done" in project.run(FIGURE, "--workflow-profile=none").stdout


def test_deleted_training_is_not_redone_for_current_results(project):
    shutil.rmtree(project.root / "work/results/runs")
    assert "Nothing to be done" in project.run(FIGURE).stdout


def test_training_keys_ignore_labels_user_tools_and_other_studies(project):
    def list_training_paths():
        """Each training file has its key in its path."""
        return set(
            re.findall(
                r"results/runs/[\w/.-]+",
                project.run("tables", "-n", "--forceall").stdout,
            )
        )

    before = list_training_paths()
    assert {"contrasts", "leave_out", "panel", "readings", "line", "circle"} < {
        path.split("/")[3] for path in before
    }
    make_text_edit(
        f"{PACKAGE}/replication/windeatt/studies/readings.py",
        '"forced sign"',
        '"fixed"',
    )(project)
    make_text_edit(
        f"{PACKAGE}/replication/tumer_ghosh/studies/members.py",
        '"one output"',
        '"plain"',
    )(project)
    make_text_edit(f"{PACKAGE}/utils/limits.py", "200_000,", "300_000,")(project)
    make_append_edit(*USER_TOOL_GLOBS)(project)
    assert list_training_paths() == before

    project.settings["leave_out"] = {"k": [2, 3]}
    registry = project.root / PACKAGE / "replication/windeatt/studies/registry.py"
    with registry.open("a") as file:
        file.write(extract_code_blocks(ROOT / "docs/extending.md")[1][1])
    changed = {path.split("/")[3] for path in list_training_paths() - before}
    assert changed == {"leave_out", "noisy_cancer"}


def test_previous_seed_stays_cached(finished_project, project):
    training_files = list(project.root.glob("work/results/runs/*/cancer_epochs/*/*/*"))
    project.settings["seed"] = 7
    project.run(FIGURE)
    assert project.read_results() != finished_project.read_results()
    # A cached file is not stale under other settings, though its params differ.
    target = training_files[0].relative_to(project.root / "work")
    plan = project.run(target, "-n", "--rerun-triggers=mtime")
    assert "train_study" not in parse_planned_rules(plan)

    project.settings["seed"] = INITIAL_SETTINGS["seed"]
    assert parse_planned_rules(project.run(FIGURE)) == {
        "partition_tables",
        "plot_experiments",
    }
    assert project.read_results() == finished_project.read_results()


@pytest.mark.parametrize("option", ["--forcerun=train_study", "--forceall"])
def test_forced_run_retrains(project, option):
    rules = parse_planned_rules(project.run(FIGURE, "-n", option))
    assert {"train_study", "plot_experiments"} < rules


@pytest.mark.parametrize("seed", range(int(os.environ.get("EDIT_SEQUENCES", "1"))))
def test_incremental_run_matches_fresh_run_after_random_edits(project, tmp_path, seed):
    rng = random.Random(seed)
    history = []
    for _ in range(3):
        names = rng.sample(sorted(EDITS), rng.randint(1, 3))
        history.append(names)
        for name in names:
            EDITS[name](project)
        has_trained = "train_study" in parse_planned_rules(project.run(FIGURE))
        assert not has_trained or RETRAINING_EDITS.keys() & set(names), history
    project.run(FIGURE, directory=tmp_path / "fresh")
    assert project.read_results() == project.read_results(tmp_path / "fresh"), history
