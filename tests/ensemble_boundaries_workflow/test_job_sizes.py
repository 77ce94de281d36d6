from dataclasses import replace

from ensemble_boundaries.datasets.sources import GaussianSource
from ensemble_boundaries.experiments.trials import Trial
from ensemble_boundaries_workflow.job_sizes import split_repeats

TRIAL = Trial(GaussianSource())


def test_equal_repeats_give_blocks_of_equal_length():
    assert split_repeats([TRIAL], 12, 5) == [4, 8, 12]
    assert split_repeats([TRIAL], 3, 10) == [3]
    assert split_repeats([TRIAL], 3, 1) == [1, 2, 3]


def test_block_with_more_trials_per_repeat_is_shorter():
    rare_trials = [replace(TRIAL, repeat_stride=100)] * 9
    # Repeats 1 to 3 run ten trials each, and the other 30 run one.
    assert split_repeats([TRIAL, *rare_trials], 33, 17) == [3, 33]
