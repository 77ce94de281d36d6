"""Tests of `TrialRunner`, with real training."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from studies_helpers import build_studies_by_name, build_study_tables, load_test_config

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.datasets.gaussian_sets import draw_gaussian_sets
from ensemble_boundaries.datasets.sources import Sample
from ensemble_boundaries.datasets.splits import (
    PredefinedSplit,
    RandomHalfSplit,
    standardise_inputs,
)
from ensemble_boundaries.ensemble.exclusion import ALL, ORACLE
from ensemble_boundaries.ensemble.recursion import Complexity
from ensemble_boundaries.experiments.baselines import (
    ADABOOST,
    BAGGING,
    MAJORITY_CLASS,
    train_adaboost,
)
from ensemble_boundaries.experiments.trials import Trial, TrialRunner
from ensemble_boundaries.replication.windeatt.studies import measures
from ensemble_boundaries.utils.seeds import Seed

SCHEDULE = (Complexity(3, 5),) * 2


@dataclass(frozen=True, eq=False)
class InMemorySource:
    inputs: np.ndarray
    classes: np.ndarray
    name: str = "rows"
    group: str = "rows"

    def load(self, path, repeat):
        return Sample(self.inputs, self.classes, self.classes)


@pytest.fixture
def trial(rng):
    """A trial with 100 training patterns, followed by 300 test patterns."""
    inputs, labels = CIRCLE_PROBLEM.sample_patterns(400, rng)
    source = InMemorySource(inputs, labels.astype(int))
    return Trial(source, SCHEDULE, k=2, split=PredefinedSplit(100))


def make_runner(n_members, repeat=1):
    return TrialRunner("test", repeat, n_members, Seed(0))


def run_trials(trials):
    """Run the trials in one repeat, and return all their result rows."""
    runner = make_runner(n_members=8)
    return [result.row for trial in trials for result in runner.run(trial)]


def test_rows_do_not_depend_on_other_trials(trial):
    all_rows = run_trials(replace(trial, k=k) for k in (2, 3, math.inf))
    expected_rows = run_trials([replace(trial, k=3)])
    assert [row for row in all_rows if row["k"] == 3] == expected_rows


def test_result_row_matches_direct_computation(trial):
    trial = replace(
        trial,
        combiners={
            "weighted": measures.fit_weighted_combiner,
            "average": measures.get_average_combiner,
        },
        measures=(measures.count_subsets, measures.measure_distances),
    )
    runner = make_runner(n_members=7)
    _, result = runner.run(trial)
    row = result.row
    (ensemble,) = result.ensembles
    inputs, classes = trial.data.inputs, trial.data.classes
    train, test = slice(100), slice(100, None)

    outputs = ensemble.outputs(inputs)
    is_member_wrong = (outputs > 0) != classes[:, None]
    is_vote_wrong = is_member_wrong.sum(axis=1) >= 4
    is_average_wrong = (outputs.mean(axis=1) > 0) != classes
    for prefix, indices in (("train", train), ("test", test)):
        assert row[f"{prefix}_base"] == pytest.approx(is_member_wrong[indices].mean())
        assert row[f"{prefix}_vote"] == is_vote_wrong[indices].mean()
        assert row[f"{prefix}_average"] == is_average_wrong[indices].mean()
    for class_index in (0, 1):
        class_errors = is_vote_wrong[test][classes[test] == class_index]
        assert row[f"test_class_{class_index}"] == class_errors.mean()
    assert row["test_weighted"] < 0.3

    subsets = ("first", "second", "ics")
    n_positives = classes[train].sum()
    assert sum(row[f"{name}_class1"] for name in subsets) == n_positives
    assert sum(row[f"{name}_class2"] for name in subsets) == 100 - n_positives
    n_correct = sum(row[f"{name}_correct"] for name in subsets)
    assert n_correct == pytest.approx(100 * (1 - row["train_base"]))

    (trainer,) = runner.get_context(trial).trainer.column_trainers
    first_ics, second_ics = (
        set(np.flatnonzero(recursion.partition.ics))
        for recursion in trainer.run(SCHEDULE, k=2)
    )
    jaccard_index = len(first_ics & second_ics) / len(first_ics | second_ics)
    assert row["ics_overlap"] == jaccard_index
    distances = CIRCLE_PROBLEM.compute_boundary_distances(inputs[list(second_ics)])
    assert row["ics_distance_sum"] == pytest.approx(distances.sum())


def test_adaboost_row_uses_weighted_vote(trial):
    runner = make_runner(n_members=7)
    (result,) = runner.run(replace(trial, baseline=ADABOOST))
    (trainer,) = runner.get_context(trial).trainer.column_trainers
    ensemble, vote_weights = train_adaboost(trainer, 2, SCHEDULE[1])
    positive_weight = (ensemble.outputs(trial.data.inputs[100:]) > 0) @ vote_weights
    is_wrong = (positive_weight > vote_weights.sum() / 2) != trial.data.classes[100:]
    assert result.row["test_vote"] == is_wrong.mean()
    assert result.row["discarded"] == np.sum(vote_weights == 0)


def test_adaboost_handles_train_size_that_varies_between_repeats(rng):
    inputs, labels = CIRCLE_PROBLEM.sample_patterns(30, rng)
    duplicate_counts = rng.integers(1, 6, 30)
    source = InMemorySource(
        inputs.repeat(duplicate_counts, axis=0),
        labels.repeat(duplicate_counts).astype(int),
    )
    split = RandomHalfSplit(group_duplicates=True)
    trial = Trial(source, SCHEDULE, split=split, baseline=ADABOOST)
    train_sizes = set()
    for repeat in (1, 2, 3):
        runner = make_runner(n_members=3, repeat=repeat)
        (result,) = runner.run(trial)
        assert result.row["train_vote"] < 0.3
        train_sizes.add(len(runner.get_context(trial).train.classes))
    assert len(train_sizes) > 1


def test_methods_learn_three_classes(rng):
    classes = np.repeat([0, 1, 2], [100, 50, 50])
    inputs = 100 * (np.eye(3)[classes, :2] + rng.normal(0, 0.1, (200, 2)))
    source = InMemorySource(inputs, classes)
    trial = Trial(source, (Complexity(3, 8),) * 2, k=2, scaling=standardise_inputs)
    trials = [
        replace(trial, exclusion_strategy=ALL),
        trial.make_control(),
        replace(trial, baseline=BAGGING),
        replace(trial, baseline=MAJORITY_CLASS),
    ]
    errors = {row["method"]: row["test_vote"] for row in run_trials(trials)}
    assert errors.pop("majority") == pytest.approx(0.5, abs=0.1)
    assert errors == pytest.approx({"nothing": 0, "all": 0, "bagging": 0}, abs=0.03)


def test_code_columns_have_distinct_initial_weights(rng):
    source = InMemorySource(rng.normal(size=(40, 2)), np.arange(40) % 4)
    context = make_runner(n_members=2).get_context(Trial(source, SCHEDULE))
    distinct_weights = {
        trainer.draw_initial_weights(1, hidden=3).tobytes()
        for trainer in context.trainer.column_trainers
    }
    assert len(distinct_weights) == 3


def test_random_labels_are_memorised_but_do_not_generalise(rng):
    source = InMemorySource(rng.normal(size=(200, 10)), np.arange(200) % 2)
    (row,) = run_trials([Trial(source, (Complexity(6, 20),))])
    assert row["train_vote"] < 0.05
    assert row["test_vote"] > 0.35


@pytest.mark.slow
def test_leave_out_study_detects_oracle_gain(tmp_path):
    sizes = {"train": 200, "test": 3000}
    config = load_test_config(
        gaussian=sizes,
        leave_out={"noise": [0.2], "k": [2]},
        contrasts={"gaussian": {"setting": {"hidden": 5, "epochs": 20}}},
    )
    study = build_studies_by_name(config)["leave_out"]
    (oracle,) = [trial for trial in study.trials if trial.exclusion_strategy == ORACLE]
    repeats = range(1, 16)
    path = tmp_path / "sets.npz"
    np.savez(path, **draw_gaussian_sets(repeats, Seed(0), **sizes))
    rows = []
    for repeat in repeats:
        runner = TrialRunner(study.name, repeat, 10, Seed(0), path)
        for trial in (oracle, oracle.make_control()):
            rows += [result.row for result in runner.run(trial)]
    gains = build_study_tables(study, pd.DataFrame(rows))["leave_out"]
    assert gains.low.item() > 0.5
