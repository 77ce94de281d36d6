"""Tests of AdaBoost, bagging and one-vs-rest."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from studies_helpers import save_table_arrays

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.datasets.sources import UserTableSource
from ensemble_boundaries.ensemble import recursion
from ensemble_boundaries.ensemble.recursion import ChainTrainer, Complexity
from ensemble_boundaries.experiments.baselines import (
    LOGISTIC,
    ONE_VS_REST,
    compute_boosting_step,
    train_adaboost,
)
from ensemble_boundaries.experiments.trials import Trial, TrialRunner
from ensemble_boundaries.networks import MLP, train
from ensemble_boundaries.utils.seeds import Seed


def test_boosting_step_matches_worked_example():
    is_wrong = np.array([True, False, False, False])
    vote_weight, sample_weight = compute_boosting_step(np.ones(4), is_wrong)
    assert vote_weight == pytest.approx(np.log(3))
    assert_allclose(sample_weight, [2, 2 / 3, 2 / 3, 2 / 3])

    repeated_error_weight, _ = compute_boosting_step(sample_weight, is_wrong)
    assert repeated_error_weight == 0
    zero_error_weight, _ = compute_boosting_step(sample_weight, np.zeros(4, bool))
    assert np.isfinite(zero_error_weight)


def test_adaboost_matches_textbook_algorithm(rng):
    trainer = ChainTrainer(CIRCLE_PROBLEM.sample_patterns(80, rng), 3, Seed(1))
    ensemble, vote_weights = train_adaboost(trainer, 2, Complexity(3, 5))
    inputs = trainer.patterns.inputs
    targets = trainer.targets
    sample_weight = np.ones(80)
    for index, initial_weights in enumerate(trainer.draw_initial_weights(2, 3)):
        member = train(
            MLP(), initial_weights[None], inputs, targets, 5, sample_weight[:, None]
        )
        margins = targets * np.sign(member.outputs(inputs)[:, 0])
        error_rate = np.average(margins < 0, weights=sample_weight)
        alpha = np.log((1 - error_rate) / error_rate) / 2
        sample_weight = sample_weight * np.exp(-alpha * margins)
        sample_weight /= sample_weight.mean()
        assert vote_weights[index] == pytest.approx(2 * alpha)
        assert_allclose(
            ensemble.weights[index], member.weights[0], rtol=1e-2, atol=1e-2
        )


def test_bagging_draws_one_bootstrap_sample_per_member(rng, monkeypatch):
    def get_pattern_weights(*args, **kwargs):
        return args[-1]

    monkeypatch.setattr(recursion, "train", get_pattern_weights)
    trainer = ChainTrainer(CIRCLE_PROBLEM.sample_patterns(500, rng), 20, Seed(0))
    counts = trainer.train_bagging(2, Complexity(3, 5))
    assert_array_equal(counts.sum(axis=0), 500)
    assert np.mean(counts == 0) == pytest.approx(np.exp(-1), abs=0.02)


def test_one_vs_rest_learns_class_that_is_not_linearly_separable(rng, tmp_path):
    """Class 3 has two opposite clusters, with class 0 between them."""
    centres = np.array([[0, 0], [-2, 2], [2, -2], [2, 2], [-2, -2]])
    cluster_indices = np.arange(400) % 5
    inputs = centres[cluster_indices] + rng.normal(0, 0.2, (400, 2))
    save_table_arrays(tmp_path / "table.npz", inputs, cluster_indices.clip(max=3))

    runner = TrialRunner("study", 1, 5, Seed(0), tmp_path / "table.npz")
    trial = Trial(UserTableSource("table", "table"), schedule=(Complexity(4, 20),))
    (one_vs_rest,) = runner.run(replace(trial, baseline=ONE_VS_REST))
    (logistic,) = runner.run(replace(trial, baseline=LOGISTIC))
    assert one_vs_rest.row["test_vote"] < 0.02
    assert logistic.row["test_vote"] > 0.1
