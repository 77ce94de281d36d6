"""Tests of the majority vote and Windeatt's weighted combiner."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar

from ensemble_boundaries.ensemble import combiners


def test_majority_vote_breaks_ties_by_mean_output():
    outputs = np.array(
        [
            [0.1, 0.1, 0.1, -1],
            [0.9, 0.9, -0.1, -0.1],
            [0.1, 0.1, -0.9, -0.9],
            [1, 1, -1, -1],
        ]
    )
    predictions = combiners.predict_majority_vote(outputs)
    assert_array_equal(predictions, [True, True, False, False])


def test_perceptron_normalises_orientation_and_fits_optimal_bias(rng):
    labels = rng.random(200) < 0.7
    targets = np.where(labels, 1, -1)
    outputs = np.tanh(targets[:, None] * [1, -1] + rng.normal(size=(200, 2)))
    weights, bias = combiners.fit_perceptron(outputs, labels, np.array([3.0, -1.0]))
    assert_allclose(weights, [0.75, -0.25])

    def compute_loss(candidate_bias):
        return np.sum((np.tanh(outputs @ weights + candidate_bias) - targets) ** 2)

    optimum = minimize_scalar(compute_loss, bounds=(-2, 2))
    assert bias == pytest.approx(optimum.x, abs=1e-4)


def test_perceptron_with_zero_orientation_predicts_majority_class():
    outputs = np.full((3, 2), -0.5)
    labels = np.array([True, True, False])
    weights, bias = combiners.fit_perceptron(outputs, labels, np.zeros(2))
    assert (combiners.compute_weighted_score(outputs, weights, bias) > 0).all()
