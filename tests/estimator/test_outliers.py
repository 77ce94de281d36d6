import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ensemble_boundaries import PartitionEnsembleClassifier
from ensemble_boundaries.estimator.outliers import apply_soft_clip, fit_soft_clip_knots

columns = st.lists(st.integers(-9, 9) | st.integers(-(10**9), 10**9), min_size=1)


@given(training_values=columns, new_values=columns)
def test_soft_clip_is_strictly_increasing(training_values, new_values):
    knots = fit_soft_clip_knots(np.array(training_values, float)[:, None])
    sorted_values = np.unique(training_values + new_values).astype(float)
    clipped = apply_soft_clip(sorted_values[:, None], knots)
    assert np.all(np.diff(clipped[:, 0]) > 0)


@pytest.mark.parametrize("outlier", [1e38, np.finfo(float).max])
def test_soft_clip_changes_only_outliers(rng, outlier):
    inputs = rng.uniform(-3, 3, (200, 2))
    inputs[0] = outlier, np.nan
    clipped = apply_soft_clip(inputs, fit_soft_clip_knots(inputs))
    assert_array_equal(clipped.ravel()[1:], inputs.ravel()[1:])
    assert 3 < clipped[0, 0] < 15


@pytest.mark.parametrize("far_values", [[100, 1000], [1000, 1001, 1002]])
def test_soft_clip_separates_repeated_far_values(rng, far_values):
    inputs = np.r_[rng.normal(size=300), np.repeat(far_values, 20)][:, None]
    clipped = apply_soft_clip(inputs, fit_soft_clip_knots(inputs))
    assert np.diff(np.unique(clipped[300:])).min() > 0.3


def sample_mostly_zero(rng):
    return np.zeros(200)


def sample_normal(rng):
    return rng.normal(size=200)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("clip", ["soft", True, False])
@pytest.mark.parametrize("sample_inliers", [sample_mostly_zero, sample_normal])
def test_fitted_preprocessing_does_not_determine_outliers(rng, sample_inliers, clip):
    inliers = sample_inliers(rng)

    def fit_preprocessing(outliers):
        X = np.r_[inliers, outliers][:, None]
        model = PartitionEnsembleClassifier(10, epochs=1, clip=clip, combiner="vote")
        model.fit(X, np.arange(len(X)) % 2)
        return model.knots_, model.limits_, model.scaling_

    original = fit_preprocessing([-7300, 51_200, 123_400, 900_000])
    perturbed = fit_preprocessing([-7310, 51_250, 123_300, 900_000])
    for actual, expected in zip(perturbed, original, strict=True):
        assert_array_equal(actual, expected)


def sample_heavy_tail(rng):
    values = rng.lognormal(0, 3, 2000)
    return values, values > 50


def sample_bimodal(rng):
    is_upper_mode = rng.random(2000) < 0.3
    values = rng.normal(size=2000) + 100 * is_upper_mode
    return values, values > 100


@pytest.mark.parametrize("sample_feature", [sample_heavy_tail, sample_bimodal])
def test_soft_clip_preserves_signal_in_tail(rng, sample_feature):
    values, y = sample_feature(rng)
    X = np.c_[values, rng.normal(size=2000)]

    def compute_test_error(**parameters):
        model = PartitionEnsembleClassifier(10, random_state=0, **parameters)
        return 1 - model.fit(X[:500], y[:500]).score(X[500:], y[500:])

    assert compute_test_error() < 0.02
    assert compute_test_error(clip=True) > 0.04
