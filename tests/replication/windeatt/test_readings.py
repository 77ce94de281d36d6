"""Tests of the table of readings, and of their fit to the paper."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.ensemble.recursion import STANDARD, ChainTrainer, Complexity
from ensemble_boundaries.replication.windeatt.studies.readings import (
    OPTIONS_BY_READING,
    READING_CHOICES,
    READINGS,
)
from ensemble_boundaries.replication.windeatt.tables.reading_fit import (
    score_reading_fit,
)
from ensemble_boundaries.utils.seeds import Seed


@pytest.fixture
def trainer(rng):
    return ChainTrainer(CIRCLE_PROBLEM.sample_patterns(100, rng), 8, Seed(0))


def test_readings_are_distinct_and_balanced_across_options():
    combinations = OPTIONS_BY_READING.values()
    distinct_combinations = {tuple(options.values()) for options in combinations}
    assert len(distinct_combinations) == len(combinations) > 40
    for choice, option_names in READING_CHOICES.items():
        counts = Counter(options[choice] for options in combinations)
        uniform_count = len(combinations) / len(option_names)
        assert min(counts[name] for name in option_names) >= 0.7 * uniform_count


def test_standard_entry_matches_library_default(trainer):
    schedule = [Complexity(3, 50)]
    (expected,) = trainer.run(schedule, 2, STANDARD)
    (actual,) = trainer.run(schedule, 2, READINGS["standard"])
    assert actual.ensemble is expected.ensemble
    assert_array_equal(actual.partition.second.h, expected.partition.second.h)


@pytest.mark.parametrize("name", ["linear_output", "plain_weights", "unnormalised"])
def test_alternative_reading_changes_second_round_h(trainer, name):
    schedule = [Complexity(3, 5)]
    (standard,) = trainer.run(schedule, 2, READINGS["standard"])
    (alternative,) = trainer.run(schedule, 2, READINGS[name])
    assert not np.array_equal(
        standard.partition.second.h, alternative.partition.second.h, equal_nan=True
    )


@pytest.mark.parametrize(
    ("overrides", "expected_scores"),
    [
        ({}, [1, 1, 1, 1]),
        ({"second_correct": 100}, [1, 1, 0, 1]),
        ({"first_correct": 202.5, "ics_distance_sum": 6}, [1, 0.5, 1, 0.8]),
        ({"first_class1": 120, "first_class2": 150}, [1, 1, 1, 1]),
        ({"second_class1": 25, "second_class2": 75}, [0.75, 1, 1, 1]),
        ({"ics_class2": 0, "first_class2": 150, "first_correct": 300}, [1, 1, 1, 0]),
    ],
)
def test_fit_scores_follow_subset_statistics(overrides, expected_scores):
    perfect_fit_columns = {
        "dataset": "gaussian",
        "repeat": range(12),
        "first_class1": 150,
        "first_class2": 120,
        "first_correct": 270,
        "second_class1": 50,
        "second_class2": 50,
        "second_correct": 0,
        "ics_class1": 0,
        "ics_class2": 30,
        "ics_distance_sum": 0,
        "mean_distance": 1,
    }
    rows = pd.DataFrame(perfect_fit_columns | overrides)
    mean_score, *scores = score_reading_fit(rows).values()
    assert scores == pytest.approx(expected_scores, abs=0.02)
    assert mean_score == pytest.approx(np.mean(expected_scores), abs=0.02)
