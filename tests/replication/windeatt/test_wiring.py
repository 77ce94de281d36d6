"""Tests of which data each real study trains on, excludes and tests on.

A stub replaces `networks.train` and records its arguments, so that every trial of every
study runs quickly. Each result row is then recomputed from those records.
"""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from studies_helpers import build_studies_by_name, load_test_config, save_table_arrays

from ensemble_boundaries.analysis.baselines import RANDOM_FOREST
from ensemble_boundaries.analysis.studies import build_own_table_studies
from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.datasets.gaussian_sets import draw_gaussian_sets
from ensemble_boundaries.datasets.panel import PanelDataset
from ensemble_boundaries.datasets.sources import (
    GaussianSource,
    Proben1Source,
    Sample,
    UserTableSource,
)
from ensemble_boundaries.datasets.splits import RandomHalfSplit
from ensemble_boundaries.ensemble import recursion
from ensemble_boundaries.experiments.baselines import ADABOOST, BAGGING
from ensemble_boundaries.experiments.trials import TrialRunner
from ensemble_boundaries.networks import Ensemble
from ensemble_boundaries.utils.seeds import Seed

N_MEMBERS = 12
CONFIG = load_test_config(
    "tests/tiny.yaml",
    leave_out={"k": [1, 2]},
    gaussian={"train": 400},
    panel={"train": 100},
    own_tables={"mine": {"path": "unread"}},
    contrasts={"mine": {}},
)
STUDIES = build_studies_by_name(CONFIG) | {
    study.name: study for study in build_own_table_studies(CONFIG)
}


@dataclass
class TrainCall:
    initial_weights: np.ndarray
    inputs: np.ndarray
    labels: np.ndarray
    epochs: int
    pattern_weights: np.ndarray
    exact: bool | None


@dataclass
class SourceData:
    """The file that a data source loads, and all its rows."""

    path: Path | str
    inputs: np.ndarray
    labels: np.ndarray


def make_quadratic_features(inputs):
    return np.c_[inputs, inputs**2, np.ones(len(inputs))]


class QuadraticEnsemble(Ensemble):
    def outputs(self, inputs):
        return np.tanh(make_quadratic_features(inputs) @ self.weights.T)


@pytest.fixture
def train_calls(monkeypatch):
    """Stub training with noisy copies of one quadratic fit; map ensembles to calls."""
    calls = {}
    rng = np.random.default_rng(0)

    def train_stub(network, weights, inputs, targets, epochs, pattern_weights, exact):
        coefficients = np.linalg.lstsq(make_quadratic_features(inputs), targets)[0]
        noise = rng.normal(1, 0.5, (len(weights), len(coefficients)))
        ensemble = QuadraticEnsemble(network, coefficients * noise, inputs.shape[1])
        calls[ensemble] = TrainCall(
            weights, inputs, targets > 0, epochs, pattern_weights, exact
        )
        return ensemble

    monkeypatch.setattr(recursion, "train", train_stub)
    return calls


@pytest.fixture
def sources(tmp_path, monkeypatch):
    """`SourceData` by type of data source. No two rows have the same inputs."""
    inputs, labels = CIRCLE_PROBLEM.sample_patterns(141, np.random.default_rng(0))
    classes = labels.astype(int)
    np.savetxt(tmp_path / "rows.csv", np.c_[inputs, labels, ~labels], delimiter=",")
    save_table_arrays(tmp_path / "table.npz", inputs, classes)
    sample = Sample(inputs, classes, classes)
    monkeypatch.setattr(PanelDataset, "load", lambda *_: sample)

    gaussian_sets = draw_gaussian_sets([1], Seed(0), **CONFIG["gaussian"])
    np.savez(tmp_path / "gaussian.npz", **gaussian_sets)
    gaussian_rows = np.vstack([gaussian_sets["train_1"], gaussian_sets["test_1"]])
    return {
        Proben1Source: SourceData(tmp_path / "rows.csv", inputs, labels),
        UserTableSource: SourceData(tmp_path / "table.npz", inputs, labels),
        PanelDataset: SourceData("", inputs, labels),
        GaussianSource: SourceData(
            tmp_path / "gaussian.npz", gaussian_rows[:, :2], gaussian_rows[:, 2] == 1
        ),
    }


def run_study(study_name, sources):
    """Run one repeat, and yield (trial, results, runner, source data) per trial."""
    for trials in STUDIES[study_name].group_trials().values():
        source = sources[type(trials[0].data)]
        runner = TrialRunner(study_name, 1, N_MEMBERS, Seed(0), source.path)
        for trial in trials:
            # AdaBoost concatenates real networks, so test_baselines.py covers it.
            if trial.baseline is not ADABOOST:
                yield trial, list(runner.run(trial)), runner, source


def predict_bayes_labels(inputs):
    centre, radius = CIRCLE_PROBLEM.compute_bayes_circle()
    return np.linalg.norm(inputs - centre, axis=1) < radius


def recover_true_labels(call, context, source):
    """Return the source's labels of the training rows, and those of the test rows.

    Scaling is monotonic, so the rank of the first feature identifies a row.
    """
    first_feature = np.r_[call.inputs[:, 0], context.test.inputs[:, 0]]
    ranks = first_feature.argsort().argsort()
    sorted_labels = source.labels[np.argsort(source.inputs[:, 0])]
    return np.split(sorted_labels[ranks], [len(call.labels)])


def find_out_of_bag_errors(decisions, call):
    """Mask the patterns that most of their out-of-bag members misclassify."""
    is_error = []
    for member_decisions, label, is_in_bag in zip(
        decisions, call.labels, call.pattern_weights, strict=True
    ):
        votes = list(member_decisions[~is_in_bag])
        is_error.append(votes.count(not label) > votes.count(label))
    return np.array(is_error)


def compute_expected_selection(method, partition, mislabelled, out_of_bag_errors):
    """Return the mask that `method` selects; a random control matches only its size."""
    selections = {
        "ics": partition.ics,
        "random": partition.ics,
        "second": partition.second.taken,
        "ics_and_second": ~partition.first.taken,
        "all": np.ones_like(partition.ics),
        "oracle": mislabelled,
        "ics_misleading": partition.ics & mislabelled,
        "ics_sound": partition.ics & ~mislabelled,
        "out_of_bag": out_of_bag_errors,
        "out_of_bag_random": out_of_bag_errors,
    }
    return selections[method]


def count_trial_repeats(study, trial):
    n_repeats = study.count_repeats(trial.data.group)
    return sum(trial.is_scheduled(repeat) for repeat in range(1, n_repeats + 1))


@pytest.mark.parametrize("study_name", STUDIES)
def test_excluded_patterns_match_method(study_name, train_calls, sources):
    exercised_methods = set()
    for trial, results, runner, source in run_study(study_name, sources):
        if trial.baseline is not None:
            continue
        previous_partition = None
        out_of_bag_errors = None
        for row, ensembles in results:
            method = row["method"]
            call = train_calls[ensembles[0]]
            is_excluded = ~call.pattern_weights.all(axis=1)
            if previous_partition is None and method.startswith("out_of_bag"):
                assert set(call.pattern_weights.sum(axis=1)) == {N_MEMBERS / 2}
            elif previous_partition is None or method == "nothing":
                assert not is_excluded.any()
            else:
                if study_name == "panel":
                    context = runner.get_context(trial)
                    true_labels, _ = recover_true_labels(call, context, source)
                else:
                    true_labels = predict_bayes_labels(call.inputs)
                mislabelled = true_labels != call.labels
                expected = compute_expected_selection(
                    method, previous_partition, mislabelled, out_of_bag_errors
                )
                assert is_excluded.sum() == expected.sum()
                n_exclusions = np.sum(~call.pattern_weights)
                assert n_exclusions == N_MEMBERS * expected.sum() / row["k"]
                assert row["shared_out"] == expected.mean()
                if method.endswith("random"):
                    is_exercised = (is_excluded != expected).any()
                else:
                    assert_array_equal(is_excluded, expected)
                    is_exercised = is_excluded.any()
                if is_exercised:
                    exercised_methods.add(method)
            decisions = ensembles[0].outputs(call.inputs) > 0
            previous_partition = trial.reading.partition(decisions, call.labels)
            out_of_bag_errors = find_out_of_bag_errors(decisions, call)
            assert call.epochs == row["epochs"]
            assert call.exact is (None if study_name == "analysis" else True)

    common_methods = {"ics", "random", "all", "oracle"}
    subset_methods = {"second", "ics_and_second", "ics_misleading", "ics_sound"}
    expected_methods = {
        "analysis_rivals": set(),
        "contrasts": {"ics", "random"},
        "panel": common_methods | {"out_of_bag", "out_of_bag_random"},
        "leave_out": common_methods | subset_methods,
    }
    assert exercised_methods == expected_methods.get(study_name, {"ics"})


# "analysis_rivals" trains no networks, so it has no calls to check.
@pytest.mark.parametrize(
    "study_name", [name for name in STUDIES if name != "analysis_rivals"]
)
def test_test_set_is_held_out_and_noise_free(study_name, train_calls, sources):
    for trial, results, runner, source in run_study(study_name, sources):
        if trial.baseline is not None:
            continue
        context = runner.get_context(trial)
        test_set = context.test
        row, (ensemble,) = results[-1]
        call = train_calls[ensemble]

        first_feature = np.r_[call.inputs[:, 0], test_set.inputs[:, 0]]
        assert len(set(first_feature)) == len(first_feature) == len(source.inputs)
        train_labels, test_labels = recover_true_labels(call, context, source)
        is_flipped = call.labels != train_labels
        assert is_flipped.sum() == round(row["noise"] * len(is_flipped))
        assert_array_equal(test_set.classes, test_labels)

        outputs = ensemble.outputs(test_set.inputs)
        is_member_wrong = (outputs > 0) != (test_set.classes[:, None] == 1)
        vote_margins = np.sign(outputs).sum(axis=1)
        votes = np.where(vote_margins == 0, outputs.sum(axis=1), vote_margins) > 0
        assert row["test_base"] == pytest.approx(is_member_wrong.mean())
        assert row["test_vote"] == pytest.approx(np.mean(votes != test_set.classes))


@pytest.mark.parametrize("study_name", ["contrasts", "leave_out", "panel", "analysis"])
def test_chains_and_bagging_are_paired_with_control(study_name, train_calls, sources):
    for trial, results, runner, _ in run_study(study_name, sources):
        if trial.baseline is None:
            call = train_calls[results[-1].ensembles[0]]
        elif trial.baseline is BAGGING:
            call = list(train_calls.values())[-1]
            assert call.pattern_weights.max() > 1
        else:
            continue
        *_, control_result = runner.run(trial.make_control())
        (control_ensemble,) = control_result.ensembles
        control_call = train_calls[control_ensemble]
        assert_array_equal(call.initial_weights, control_call.initial_weights)
        assert_array_equal(call.inputs, control_call.inputs)
        assert_array_equal(call.labels, control_call.labels)
        assert call.epochs == control_call.epochs


@pytest.mark.parametrize(
    "study_name", ["contrasts", "panel", "analysis", "analysis_rivals"]
)
def test_only_paper_datasets_and_forest_are_unscaled(study_name, train_calls, sources):
    for trial, _, runner, source in run_study(study_name, sources):
        train_inputs = runner.get_context(trial).train.inputs
        is_paper_dataset = trial.data.name in ("cancer", "diabetes", "gaussian")
        if is_paper_dataset or trial.baseline is RANDOM_FOREST:
            assert np.isin(train_inputs, source.inputs).all()
        else:
            assert train_inputs.mean(axis=0) == pytest.approx([0, 0])
            assert train_inputs.std(axis=0) == pytest.approx([1, 1])


def test_user_table_networks_and_baselines_share_split(sources):
    path = sources[UserTableSource].path
    test_row_orders = set()
    for study_name in ("analysis", "analysis_rivals"):
        runner = TrialRunner(study_name, 1, N_MEMBERS, Seed(0), path)
        for trial in STUDIES[study_name].trials:
            # Scaling is monotonic, so it preserves the sort order of a feature.
            test_inputs = runner.get_context(trial).test.inputs
            test_row_orders.add(tuple(test_inputs[:, 0].argsort()))
    assert len(test_row_orders) == 1


def test_panel_splits_respect_size_limits(train_calls, sources):
    config = load_test_config("tests/tiny.yaml", panel={"train": 50, "test": 30})
    runner = TrialRunner("panel", 1, N_MEMBERS, Seed(0))
    for trial in build_studies_by_name(config)["panel"].trials:
        context = runner.get_context(trial)
        assert len(context.train.classes) == 50
        assert len(context.test.classes) == 30
        assert trial.split.group_duplicates == (trial.data.half == "classic")


def test_default_config_plans_the_reported_trials():
    studies = build_studies_by_name(load_test_config())
    contrasts = studies["contrasts"]
    # For each part, the number of trials by (method, number of repeats).
    trial_counts = {}
    for trial in contrasts.group_trials()["cancer"]:
        method = trial.get_labels()["method"]
        n_repeats = count_trial_repeats(contrasts, trial)
        trial_counts.setdefault(trial.part, Counter())[method, n_repeats] += 1
    paired_counts = {("ics", 72): 5, ("nothing", 72): 5}
    assert trial_counts == {
        "chain": paired_counts | {("random", 72): 5},
        "high": paired_counts | {("random", 72): 5},
        "overfitting": {
            ("ics", 216): 1,
            ("nothing", 216): 1,
            ("ics", 72): 4,
            ("nothing", 72): 4,
            ("random", 72): 5,
        },
        "copies_together": paired_counts,
        "high_copies_together": paired_counts,
        "overfitting_copies_together": paired_counts,
        "setting": {
            ("ics", 216): 1,
            ("nothing", 216): 1,
            ("random", 216): 1,
            ("ics", 12): 4,
            ("nothing", 12): 4,
            ("random", 12): 1,
        },
        "choose_hidden": {("ics", 12): 3},
        "choose_k": {("ics", 12): 3},
        "choose_epochs": {("ics", 12): 3},
        "baselines": {("bagging", 216): 1, ("adaboost", 216): 1},
        "separability": {("nothing", 12): 2},
    }
    for trial in contrasts.trials:
        is_half_split = isinstance(trial.split, RandomHalfSplit)
        groups_duplicates = is_half_split and trial.split.group_duplicates
        assert groups_duplicates == trial.part.endswith("copies_together")
    assert studies["panel"].count_repeats("exploring") == 3
    assert studies["panel"].count_repeats("classic") == 10
    assert studies["leave_out"].n_repeats == 24
    assert studies["readings"].n_repeats == 12


def test_every_trial_runs_at_least_three_repeats():
    config = load_test_config(contrasts={"repeats": 3})
    study = build_studies_by_name(config)["contrasts"]
    assert min(count_trial_repeats(study, trial) for trial in study.trials) == 3


def test_duplicate_trial_labels_raise():
    study = STUDIES["panel"]
    duplicate = replace(study.trials[0], exact=False)
    with pytest.raises(ValueError, match="Give one of them a different `part`"):
        replace(study, trials=[*study.trials, duplicate])
