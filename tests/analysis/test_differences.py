import numpy as np
import pandas as pd

from ensemble_boundaries.analysis.differences import (
    describe_difference,
    judge_differences,
)
from ensemble_boundaries.stats.estimates import estimate_mean

N_TEST_ROWS = 50


def judge(row_differences_by_method):
    """Judge differences that are given as counts of test rows, one per repeat."""
    records = [
        estimate_mean(100 * np.array(counts) / N_TEST_ROWS).to_row(
            method=method, measure="over_ics"
        )
        for method, counts in row_differences_by_method.items()
    ]
    return judge_differences(pd.DataFrame(records), N_TEST_ROWS)


def test_same_single_row_difference_in_three_repeats_is_unclear():
    judged = judge({"forest": [1, 1, 1], "majority": [20, 21, 19], "single": [-9] * 3})
    outcomes = [describe_difference(row) for _, row in judged.iterrows()]
    assert outcomes == ["unclear", "more errors", "fewer errors"]


def test_equal_methods_are_rarely_called_different(rng):
    n_runs = 100
    n_false_claims = 0
    for _ in range(n_runs):
        differences = rng.poisson(0.5, (6, 3)) - rng.poisson(0.5, (6, 3))
        n_false_claims += judge(dict(enumerate(differences)))["clear"].any()
    assert n_false_claims <= 0.05 * n_runs
