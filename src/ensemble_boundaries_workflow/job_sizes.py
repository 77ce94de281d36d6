"""Divide a study's repeats into jobs of about equal work."""

import math
from collections.abc import Sequence

import numpy as np

from ensemble_boundaries.experiments.trials import Trial


def split_repeats(trials: Sequence[Trial], n_repeats: int, mean_size: int) -> list[int]:
    """Divide the repeats into consecutive blocks that run about equally many trials.

    Some trials skip repeats, but every trial runs the first few. So blocks of equal
    length could differ several times in their work.

    Parameters
    ----------
    trials : sequence of Trial
        The trials of one study on one group of data sets.
    n_repeats : int
        Number of repeats.
    mean_size : int
        Number of repeats in an average block.

    Returns
    -------
    list of int
        The last repeat of each block, in increasing order.
    """
    trial_counts = [
        sum(trial.is_scheduled(repeat) for trial in trials)
        for repeat in range(1, n_repeats + 1)
    ]
    cumulative_counts = np.cumsum(trial_counts)
    n_blocks = math.ceil(n_repeats / mean_size)
    last_repeats = {n_repeats}
    for block_number in range(1, n_blocks):
        target_count = cumulative_counts[-1] * block_number / n_blocks
        last_repeats.add(int(np.abs(cumulative_counts - target_count).argmin()) + 1)
    return sorted(last_repeats)
