"""Tests of the Gaussian problem against SciPy's densities."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM, LINE_PROBLEM


def compute_joint_density(points):
    """Return p(x, c) of the circle problem, with shape (..., n_classes)."""
    narrow_density = stats.multivariate_normal([0, 0], 1).pdf(points)
    wide_density = stats.multivariate_normal([2, 0], 4).pdf(points)
    return np.stack([narrow_density, wide_density], axis=-1) / 2


@pytest.fixture
def points(rng):
    return rng.normal(size=(20, 2)) * 2


def test_density_and_posteriors_match_scipy(points):
    joint_density = compute_joint_density(points)
    density = joint_density.sum(axis=1)
    assert_allclose(CIRCLE_PROBLEM.compute_density(points), density)
    expected_posteriors = joint_density / density[:, None]
    assert_allclose(CIRCLE_PROBLEM.compute_posteriors(points), expected_posteriors)


def test_posterior_gradients_match_finite_differences(points):
    gradients = CIRCLE_PROBLEM.compute_posterior_gradients(points)
    for axis, step in enumerate(1e-6 * np.eye(2)):
        forward = CIRCLE_PROBLEM.compute_posteriors(points + step)
        backward = CIRCLE_PROBLEM.compute_posteriors(points - step)
        assert_allclose(gradients[..., axis], (forward - backward) / 2e-6, atol=1e-8)


def test_posteriors_are_equal_on_bayes_circle():
    centre, radius = CIRCLE_PROBLEM.compute_bayes_circle()
    angles = np.linspace(0, 6, 7)
    points = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    assert_allclose(CIRCLE_PROBLEM.compute_posteriors(points), 0.5)


def test_bayes_circle_rejects_equal_deviations():
    with pytest.raises(ValueError, match=r"deviations=\(1.0, 1.0\)"):
        LINE_PROBLEM.compute_bayes_circle()


def test_bayes_error_matches_quadrature_and_sampling(rng):
    spacing = 0.02
    coordinates = np.arange(-8, 8, spacing)
    grid = np.dstack(np.meshgrid(coordinates, coordinates))
    expected = compute_joint_density(grid).min(axis=-1).sum() * spacing**2
    assert CIRCLE_PROBLEM.compute_bayes_error() == pytest.approx(expected, abs=1e-6)

    inputs, labels = CIRCLE_PROBLEM.sample_patterns(200_000, rng)
    assert labels.mean() == 0.5
    bayes_predictions = compute_joint_density(inputs).argmax(axis=1) == 0
    assert np.mean(bayes_predictions != labels) == pytest.approx(expected, abs=4e-3)
