"""Paired differences between the error rates of trials, in percentage points.

A repeat is one independent sample. Its trials share their split and initial weights, so
a difference within a repeat has far less variance than either of its terms.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..stats.estimates import Estimate, estimate_mean

# A row and its control have equal values in these columns.
_PAIRING_COLUMNS = [
    "part",
    "dataset",
    "chain",
    "noise",
    "reading",
    "repeat",
    "recursion",
]


def compute_percent_by_repeat(rows: pd.DataFrame, column: str) -> pd.Series:
    """Average a rate within each repeat, with equal weight for every data set.

    Parameters
    ----------
    rows : DataFrame
        Result rows with the columns `dataset` and `repeat`.
    column : str
        Name of a column of rates in [0, 1].

    Returns
    -------
    Series
        The mean in per cent, indexed by repeat.
    """
    dataset_means = rows.groupby(["dataset", "repeat"])[column].mean()
    return 100 * dataset_means.groupby("repeat").mean()


def align_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """Renumber the repeats so that all data sets have the same number of them.

    A data set with more repeats than the minimum assigns them round-robin to the new
    numbers. The merged repeats stay independent and have less variance, and the data
    sets can then be pooled repeat by repeat.

    Parameters
    ----------
    rows : DataFrame
        Result rows with the columns `dataset` and `repeat`.

    Returns
    -------
    DataFrame
        A copy in which `repeat` runs from 1 to the smallest repeat count of a data set.
    """
    ranks = rows.groupby("dataset").repeat.rank(method="dense").astype(int)
    min_repeats = ranks.groupby(rows.dataset.to_numpy()).max().min()
    return rows.assign(repeat=(ranks - 1) % min_repeats + 1)


def estimate_gain(
    rows: pd.DataFrame, controls: pd.DataFrame, column: str = "test_vote"
) -> Estimate:
    """Estimate the mean paired gain: the error of `controls` minus that of `rows`.

    Parameters
    ----------
    rows, controls : DataFrame
        Result rows from the same data sets and repeats.
    column : str, default="test_vote"
        Name of the error rate to compare.

    Returns
    -------
    Estimate
        In percentage points. Positive if `rows` have the lower error.
    """
    return estimate_mean(compute_gain_by_repeat(rows, controls, column))


def compute_gain_by_repeat(
    rows: pd.DataFrame, controls: pd.DataFrame, column: str = "test_vote"
) -> pd.Series:
    """Compute the error of `controls` minus that of `rows`, in each repeat.

    Parameters
    ----------
    rows, controls : DataFrame
        Result rows from the same data sets and repeats.
    column : str, default="test_vote"
        Name of the error rate to compare.

    Returns
    -------
    Series
        In percentage points, indexed by repeat.
    """
    control_errors = compute_percent_by_repeat(controls, column)
    return control_errors - compute_percent_by_repeat(rows, column)


def estimate_excess_error(
    rows: pd.DataFrame, column: str, over: str = "test_vote"
) -> Estimate:
    """Estimate the mean difference between two error rates of the same rows.

    Parameters
    ----------
    rows : DataFrame
        Result rows.
    column : str
        Name of the first error rate.
    over : str, default="test_vote"
        Name of the error rate that is subtracted from it.

    Returns
    -------
    Estimate
        In percentage points.
    """
    errors = compute_percent_by_repeat(rows, column)
    return estimate_mean(errors - compute_percent_by_repeat(rows, over))


def select_finite_k(rows: pd.DataFrame) -> pd.DataFrame:
    """Select the rows of chains that exclude patterns.

    Parameters
    ----------
    rows : DataFrame
        Result rows with the column `k`, which is NaN for a baseline.

    Returns
    -------
    DataFrame
        The rows of neither controls nor baselines.
    """
    return rows[np.isfinite(rows.k)]


def select_infinite_k(rows: pd.DataFrame) -> pd.DataFrame:
    """Select the rows of controls, which exclude nothing (k = ∞).

    Parameters
    ----------
    rows : DataFrame
        Result rows with the column `k`.

    Returns
    -------
    DataFrame
    """
    return rows[rows.k == math.inf]


class PairedRows(NamedTuple):
    """One group of result rows, aligned with the rows of their controls.

    Attributes
    ----------
    labels : dict
        The group's value in each grouping column.
    rows : DataFrame
        The group's rows.
    controls : DataFrame
        The control (k = ∞) of each row, with the same index as `rows`.
    """

    labels: dict[str, object]
    rows: pd.DataFrame
    controls: pd.DataFrame


def iter_paired_rows(
    study_rows: pd.DataFrame, by: Sequence[str]
) -> Iterator[PairedRows]:
    """Group a study's rows, and pair each row with its control.

    The first recursion is dropped, since it is the same for every k.

    Parameters
    ----------
    study_rows : DataFrame
        Result rows of a study, including those of its controls.
    by : sequence of str
        Columns by which the rows of the other trials are grouped.

    Yields
    ------
    PairedRows
        One per group.

    Raises
    ------
    ValueError
        If a row has no control.
    """
    later_rows = study_rows[study_rows.recursion > 1]
    treatment_rows = later_rows[later_rows.k != math.inf].reset_index(drop=True)
    # The left join gives each control the index of its treatment row.
    aligned_controls = treatment_rows[_PAIRING_COLUMNS].merge(
        select_infinite_k(later_rows), how="left", validate="many_to_one"
    )
    for group_values, rows in treatment_rows.groupby(list(by), dropna=False):
        labels = dict(zip(by, group_values, strict=True))
        controls = aligned_controls.loc[rows.index]
        if controls.k.isna().any():
            raise ValueError(
                f"The trials with {labels} have no control with k = ∞. "
                "Pass the study's trials through `add_controls`."
            )
        yield PairedRows(labels, rows, controls)


class PooledGain(NamedTuple):
    """The mean gain over several data sets, with two kinds of standard error.

    Attributes
    ----------
    over_datasets : Estimate
        Treats each data set as one sample, so it generalises to other data sets.
    over_splits : Estimate
        Treats the data sets as fixed and the splits as samples, so it describes a rerun
        on the same data sets.
    """

    over_datasets: Estimate
    over_splits: Estimate


def pool_gains(gains: pd.DataFrame) -> PooledGain:
    """Compute the unweighted mean of several data sets' gains.

    Parameters
    ----------
    gains : DataFrame
        One row per data set, with the columns `estimate`, `error` (standard error) and
        `freedom` (degrees of freedom).

    Returns
    -------
    PooledGain
        In the unit of `estimate`.
    """
    over_datasets = estimate_mean(gains.estimate)
    standard_error = float(np.linalg.norm(gains.error)) / max(1, len(gains))
    over_splits = Estimate(over_datasets.value, standard_error, gains.freedom.sum())
    return PooledGain(over_datasets, over_splits)
