"""Decide which differences between the methods the repeats support."""

import math
from dataclasses import replace

import pandas as pd

from ..stats.claims import compute_bonferroni_level
from ..stats.estimates import Estimate


def judge_differences(comparison: pd.DataFrame, n_test_rows: float) -> pd.DataFrame:
    """Make the intervals of the differences simultaneous, and mark the clear ones.

    A test error is a count of rows, so a few splits often give the same difference, and
    a standard error of zero. The variance of one split's difference is therefore
    increased by that of one test row. The intervals then get the Bonferroni level, so
    that all of them hold together with 95 % confidence.

    Parameters
    ----------
    comparison : DataFrame
        Result of `build_comparison_table`.
    n_test_rows : float
        Mean number of test rows in a split.

    Returns
    -------
    DataFrame
        A copy with new `low`, `high` and `error` for the measure "over_ics", and the
        column `clear`, which is True where such an interval excludes zero.
    """
    is_difference = (comparison.measure == "over_ics") & (comparison.method != "ics")
    level = compute_bonferroni_level(int(is_difference.sum()))
    points_per_row = 100 / n_test_rows
    judged = comparison.assign(clear=False)
    for index, row in comparison[is_difference].iterrows():
        difference = Estimate.from_row(row)
        n_repeats = difference.degrees_of_freedom + 1
        count_error = points_per_row / math.sqrt(n_repeats)
        standard_error = math.hypot(difference.standard_error, count_error)
        difference = replace(difference, standard_error=standard_error)
        low, high = difference.compute_interval(level)
        judged.loc[index, ["low", "high", "error"]] = low, high, standard_error
        judged.loc[index, "clear"] = low > 0 or high < 0
    return judged


def describe_difference(difference: pd.Series) -> str:
    """Say how a method compares with leaving out the ICS.

    Parameters
    ----------
    difference : Series
        An "over_ics" row of the result of `judge_differences`.

    Returns
    -------
    {"more errors", "fewer errors", "unclear"}
    """
    if not difference["clear"]:
        return "unclear"
    return "more errors" if difference.estimate > 0 else "fewer errors"
