"""Tests of `ChainTrainer`, with real training."""

import math
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.ensemble import recursion
from ensemble_boundaries.ensemble.exclusion import RANDOM
from ensemble_boundaries.ensemble.recursion import ChainTrainer, Complexity
from ensemble_boundaries.networks import train
from ensemble_boundaries.utils.seeds import Seed

COMPLEXITY = Complexity(hidden=3, epochs=5)


class TrainCall(NamedTuple):
    initial_weights: np.ndarray
    is_excluded: np.ndarray
    """Per pattern: whether at least one member was trained without it."""


@pytest.fixture
def trainer(rng):
    return ChainTrainer(CIRCLE_PROBLEM.sample_patterns(100, rng), 8, Seed(0))


@pytest.fixture
def train_calls(monkeypatch):
    """A list that records every call of `networks.train`."""
    calls = []

    def record_call(network, weights, inputs, targets, epochs, pattern_weights, exact):
        calls.append(TrainCall(weights, ~pattern_weights.all(axis=1)))
        return train(
            network, weights, inputs, targets, epochs, pattern_weights, exact=exact
        )

    monkeypatch.setattr(recursion, "train", record_call)
    return calls


def test_chains_are_paired_and_exclude_previous_ics(trainer, train_calls):
    schedule = [COMPLEXITY] * 3
    chain = list(trainer.run(schedule, k=2))
    control = list(trainer.run(schedule, k=math.inf))
    assert chain[0].ensemble is control[0].ensemble

    # The chain trains three ensembles. The control reuses the first and trains two.
    initial_weights = [call.initial_weights for call in train_calls]
    assert_array_equal(initial_weights[1:3], initial_weights[3:5])
    assert not np.array_equal(initial_weights[1], initial_weights[2])
    for index in (1, 2):
        previous_ics = chain[index - 1].partition.ics
        assert previous_ics.any()
        assert_array_equal(train_calls[index].is_excluded, previous_ics)
    for index in (0, 3, 4):
        assert not train_calls[index].is_excluded.any()


def test_random_control_excludes_different_set_of_equal_size(trainer, train_calls):
    first_recursion, _ = trainer.run([COMPLEXITY] * 2, k=2, strategy=RANDOM)
    ics = first_recursion.partition.ics
    is_excluded = train_calls[1].is_excluded
    assert is_excluded.sum() == ics.sum()
    assert (is_excluded != ics).any()


def test_padding_changes_outputs_only_by_rounding(rng):
    patterns = CIRCLE_PROBLEM.sample_patterns(70, rng)
    outputs = []
    for padded_length in (0, 200):
        trainer = ChainTrainer(patterns, 5, Seed(0), padded_length=padded_length)
        (result,) = trainer.run([Complexity(2, 3)], k=2)
        outputs.append(result.outputs)
    assert_allclose(*outputs, atol=1e-3)
