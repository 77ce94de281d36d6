"""Estimate the subsets' sizes and accuracies, and the ICS's boundary distance."""

import pandas as pd

from ....stats.estimates import Estimate, estimate_mean, estimate_ratio
from .columns import SIZE_COLUMNS

PAPER_SUBSET_SIZES = {"first": 150, "second": 50}
"""Sizes of class 1's two subsets on the Gaussian data, as Windeatt reports them."""

_PAPER_TRAIN_SIZE = 400


def estimate_subset_size(
    rows: pd.DataFrame, subset: str, class_number: int
) -> Estimate:
    """Estimate the mean size of one class's subset.

    Parameters
    ----------
    rows : DataFrame
        One result row per repeat, with the columns of `measures.count_subsets`.
    subset : {"first", "second", "ics"}
        Name of the subset.
    class_number : {1, 2}
        The class, in Windeatt's numbering.

    Returns
    -------
    Estimate
        Number of patterns, rescaled to the paper's training set of 400.
    """
    train_sizes = rows[SIZE_COLUMNS].sum(axis=1)
    subset_sizes = rows[f"{subset}_class{class_number}"]
    return estimate_mean(_PAPER_TRAIN_SIZE * subset_sizes / train_sizes)


def estimate_subset_accuracy(rows: pd.DataFrame, subset: str) -> Estimate:
    """Estimate the members' mean accuracy on a subset of the training set.

    Parameters
    ----------
    rows : DataFrame
        Result rows with the columns of `measures.count_subsets`. The counts are summed
        within each repeat.
    subset : {"first", "second", "ics"}
        Name of the subset.

    Returns
    -------
    Estimate
        In per cent.
    """
    totals = rows.groupby("repeat").sum(numeric_only=True)
    subset_sizes = totals[f"{subset}_class1"] + totals[f"{subset}_class2"]
    return estimate_ratio(100 * totals[f"{subset}_correct"], subset_sizes)


def estimate_relative_distance(rows: pd.DataFrame) -> Estimate:
    """Estimate the ICS's mean distance from the Bayes circle, relative to all patterns.

    Parameters
    ----------
    rows : DataFrame
        One result row per repeat, with the ICS's counts and the columns of
        `measures.measure_distances`.

    Returns
    -------
    Estimate
        A ratio, below 1 if the ICS is closer to the circle than the average pattern.
    """
    ics_sizes = rows.ics_class1 + rows.ics_class2
    return estimate_ratio(rows.ics_distance_sum, ics_sizes * rows.mean_distance)
