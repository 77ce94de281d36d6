"""Tests of the train/test splits and of label noise."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ensemble_boundaries.datasets.sources import Sample
from ensemble_boundaries.datasets.splits import RandomHalfSplit, flip_labels


def test_half_split_partitions_rows_with_odd_row_in_train(rng):
    classes = np.arange(11) % 2
    sample = Sample(classes[:, None], classes, classes)
    train, test = RandomHalfSplit()(sample, rng)
    assert len(train) == 6
    assert sorted([*train, *test]) == list(range(11))


@given(arrays(int, 30, elements=st.integers(0, 9), fill=st.nothing()))
def test_half_split_groups_duplicates(values):
    values[:2] = 0, 1
    inputs = np.column_stack([values, np.full(30, np.nan)])
    classes = values // 5
    splitter = RandomHalfSplit(group_duplicates=True)
    train, test = splitter(Sample(inputs, classes, classes), np.random.default_rng(0))
    assert len(train) > 0
    assert len(test) > 0
    assert set(values[train]).isdisjoint(values[test])
    assert sorted([*train, *test]) == list(range(30))


@pytest.mark.parametrize("group_duplicates", [False, True])
def test_max_size_subsamples_sorted_rows_at_random(group_duplicates, rng):
    classes = np.repeat([0, 1], 500)
    sample = Sample(np.arange(1000.0)[:, None], classes, classes)
    splitter = RandomHalfSplit(group_duplicates, max_train_size=100, max_test_size=100)
    for indices in splitter(sample, rng):
        assert len(indices) == 100
        assert classes[indices].mean() == pytest.approx(0.5, abs=0.2)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_label_flips_are_nested_across_fractions(n_classes):
    classes = np.arange(200) % n_classes
    low_noise_labels = flip_labels(classes, n_classes, 0.1, np.random.default_rng(0))
    high_noise_labels = flip_labels(classes, n_classes, 0.3, np.random.default_rng(0))
    is_flipped = low_noise_labels != classes
    assert is_flipped.sum() == 20
    assert np.sum(high_noise_labels != classes) == 60
    assert (high_noise_labels == low_noise_labels)[is_flipped].all()
    assert set(high_noise_labels) == set(classes)
