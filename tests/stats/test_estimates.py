import math
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from ensemble_boundaries.stats.estimates import (
    Estimate,
    estimate_by_jackknife,
    estimate_mean,
    estimate_ratio,
)


def test_intervals_match_scipy(rng):
    sample = rng.normal(size=12)
    mean = estimate_mean(sample)
    expected = stats.ttest_1samp(sample, 0).confidence_interval(0.9)
    assert_allclose(mean.compute_interval(0.9), expected)
    estimates = estimate_by_jackknife(lambda x: {"mean": x.mean()}, x=sample)
    assert_allclose(estimates["mean"].compute_interval(), mean.compute_interval())


def test_ratio_interval_has_nominal_coverage(rng):
    denominators = rng.uniform(1, 3, (1000, 30))
    numerators = 2 * denominators + rng.normal(size=denominators.shape)
    is_covered = []
    for y, x in zip(numerators, denominators, strict=True):
        low, high = estimate_ratio(y, x).compute_interval()
        is_covered.append(low < 2 < high)
    assert np.mean(is_covered) == pytest.approx(0.95, abs=0.02)


def test_exact_value_has_zero_width_interval():
    assert Estimate(3).compute_interval() == (3, 3)


def test_rescale_transforms_value_and_standard_error():
    estimate = Estimate(3, 0.5, 7)
    assert estimate.rescale(-4, 20) == Estimate(8, 2, 7)
    assert estimate.rescale(offset=1) == Estimate(4, 0.5, 7)
    assert estimate.rescale(2) == Estimate(6, 1, 7)


def test_row_round_trip():
    estimate = Estimate(3, 0.5, 7)
    row = estimate.to_row(k=2)
    low, high = stats.t.interval(0.95, df=7, loc=3, scale=0.5)
    assert list(row) == ["k", "estimate", "low", "high", "error", "freedom"]
    assert list(row.values()) == pytest.approx([2, 3, low, high, 0.5, 7])
    assert Estimate.from_row(pd.Series(row)) == estimate


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        ([], (0, math.inf, math.inf)),
        ([3], (3, math.inf, math.inf)),
        ([1, 5], (3, 2, 1)),
    ],
)
def test_mean_standard_error_requires_two_samples(samples, expected):
    assert astuple(estimate_mean(samples)) == pytest.approx(expected)


def test_ratio_matches_reference_values():
    """The ratio is 12 / 6, and the residuals over the mean denominator are ±½ and 0."""
    ratio = estimate_ratio([3, 4, 5], [1, 2, 3])
    assert astuple(ratio) == pytest.approx((2, 0.5 / math.sqrt(3), 2))


def test_ratio_ignores_all_zero_samples():
    assert estimate_ratio([0] * 11 + [3], [0] * 11 + [4]) == Estimate(0.75, math.inf)
    expected = estimate_ratio([3, 4, 5], [1, 2, 3])
    assert estimate_ratio([3, 0, 4, 5], [1, 0, 2, 3]) == expected


def test_ratio_is_undefined_only_for_zero_denominator_sum():
    assert estimate_ratio([1, 2], [0, 0]) == Estimate(0, math.inf)
    assert estimate_ratio([1, 2], [0, 1]).value == 3


def test_jackknife_assigns_fifty_blocks_round_robin(rng):
    sample = rng.normal(size=150)
    block_means = sample.reshape(3, 50).mean(axis=0)
    estimate = estimate_by_jackknife(lambda x: {"mean": x.mean()}, x=sample)["mean"]
    assert astuple(estimate) == pytest.approx(
        (sample.mean(), stats.sem(block_means), 49)
    )


@pytest.mark.parametrize("nan_sample_size", [3, 4], ids=["replicate", "full sample"])
def test_jackknife_nan_statistic_gives_undefined_estimate(nan_sample_size):
    def compute_statistics(x):
        return {"value": math.nan if len(x) == nan_sample_size else 1.0}

    estimates = estimate_by_jackknife(compute_statistics, x=np.ones(4))
    assert estimates == {"value": Estimate(0, math.inf)}
