"""Tests of how the selected patterns are split among the members."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from ensemble_boundaries.ensemble.exclusion import make_exclusion_mask


@given(arrays(bool, 30, fill=st.nothing()), st.integers(1, 12), st.integers(1, 25))
def test_k_consecutive_members_partition_the_selection(selected, k, n_members):
    mask = make_exclusion_mask(selected, k, n_members, np.random.default_rng(0))
    assert not mask[~selected].any()
    fold_sizes = {selected.sum() // k, math.ceil(selected.sum() / k)}
    assert set(mask.sum(axis=0)) <= fold_sizes
    for start in range(0, n_members - k + 1, k):
        assert_array_equal(mask[:, start : start + k].sum(axis=1), selected)


def test_folds_are_reshuffled_every_k_members(rng):
    mask = make_exclusion_mask(np.ones(40, bool), k=2, n_members=4, rng=rng)
    assert np.unique(mask, axis=1).shape[1] == 4


@pytest.mark.parametrize("k", [0, 2.5, -math.inf])
def test_invalid_k_raises(k, rng):
    with pytest.raises(ValueError, match=f"k must be an integer >= 1 .*, got {k}"):
        make_exclusion_mask(np.ones(4, bool), k, n_members=4, rng=rng)
