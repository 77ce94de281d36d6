"""Tests of the linear-separability measure, against exhaustive enumeration."""

import itertools

import numpy as np
import pytest

from ensemble_boundaries.replication.windeatt.studies.measures import (
    compute_separable_fraction,
)


def make_hypercube(n_bits):
    """Return all boolean vectors of length `n_bits`, one per row."""
    return np.array(list(itertools.product([False, True], repeat=n_bits)))


@pytest.mark.parametrize(("n_bits", "n_threshold_functions"), [(2, 14), (3, 104)])
def test_count_of_separable_boolean_functions(n_bits, n_threshold_functions):
    vertices = make_hypercube(n_bits)
    # Skip the two constant functions, which are trivially separable.
    truth_tables = make_hypercube(2**n_bits)[1:-1]
    fractions = [
        compute_separable_fraction(vertices[truth_table], vertices[~truth_table])
        for truth_table in truth_tables
    ]
    assert fractions.count(1) + 2 == n_threshold_functions


def test_separable_fraction_is_close_lower_bound(rng):
    vertices = make_hypercube(3)
    # Integer weights in [−2, 2] and these thresholds give every half-space of the cube.
    weights = np.array(list(itertools.product(range(-2, 3), repeat=3)))
    half_spaces = np.vstack(
        [weights @ vertices.T > threshold for threshold in np.arange(-6.5, 7)]
    )
    gaps = []
    for _ in range(60):
        positives = rng.integers(8, size=9)
        negatives = rng.integers(8, size=3)
        feasible_half_spaces = half_spaces[~half_spaces[:, negatives].any(axis=1)]
        optimum = feasible_half_spaces[:, positives].mean(axis=1).max()
        bound = compute_separable_fraction(vertices[positives], vertices[negatives])
        gaps.append(optimum - bound)
    assert min(gaps) > -1e-9
    assert np.mean(gaps) < 0.05
