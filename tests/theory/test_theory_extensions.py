"""Check the theory for general noise, other combiners and several classes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from ensemble_boundaries import theory
from ensemble_boundaries.datasets.gaussian import GaussianProblem


def test_offset_distribution_matches_skewed_noise_sample(rng):
    noise_i = stats.expon(0, 0.1)
    noise_j = stats.uniform(0, 0.2)
    differences = noise_i.rvs((2, 50_000), rng) - noise_j.rvs((2, 50_000), rng)
    offsets = differences.mean(axis=0) / 3
    distribution = theory.offset_distribution(3, [noise_i] * 2, [noise_j] * 2)
    assert stats.kstest(offsets, distribution.cdf).pvalue > 0.001


def test_infinite_variance_noise_raises():
    with pytest.raises(ValueError, match="finite variance"):
        theory.offset_distribution(1, [stats.cauchy()], [stats.norm()])


@pytest.mark.parametrize(("n", "rank"), [(1, 1), (7, 4), (7, 7), (49, 25)])
def test_order_statistic_factor_matches_sample_variance(rng, n, rank):
    sample = np.sort(rng.normal(size=(50_000, n)), axis=1)[:, rank - 1]
    factor = theory.order_statistic_factor(n, rank)
    assert factor == pytest.approx(sample.var(), rel=0.03)


@given(
    st.floats(0, 0.4), st.floats(0.001, 0.1), st.integers(2, 100), st.floats(0, 0.95)
)
def test_bayes_error_is_recovered(bayes_error, added_error, n, delta):
    covariance = added_error * (delta + (1 - delta) * np.eye(n))
    member_error = bayes_error + added_error
    ensemble_error = bayes_error + covariance.mean()
    recovered = theory.recovered_bayes_error(member_error, ensemble_error, n, delta)
    assert recovered == pytest.approx(bayes_error, abs=1e-12)


def test_on_line_finds_points_classes_and_slopes():
    problem = GaussianProblem(means=((4.0,), (-2.0,), (0.0,)), deviations=(1, 1, 1))
    boundary = theory.BayesBoundary.on_line(problem)
    assert_allclose(boundary.points.ravel(), [-1, 2])
    assert_array_equal(boundary.classes, [[1, 2], [2, 0]])
    third_class_odds = np.exp([-12, -6])
    assert_allclose(boundary.slopes, np.array([1, 2]) * 2 / (2 + third_class_odds))
