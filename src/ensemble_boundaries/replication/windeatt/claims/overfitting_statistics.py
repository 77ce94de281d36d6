"""Statistics of a chain's overfitting, and of its reduction by a finite k."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ....experiments.gains import (
    compute_gain_by_repeat,
    select_finite_k,
    select_infinite_k,
)
from ....stats.claims import Precondition
from ....stats.estimates import (
    Estimate,
    estimate_by_jackknife,
    estimate_mean,
    estimate_ratio,
)
from ....utils.types import FloatArray

MIN_OVERFITTING_POINTS = 0.25
"""Overfitting that a chain must exceed to test W3 or W4, in percentage points."""


class ChainEndpoints(NamedTuple):
    """Rows of a chain with a finite k and of its control, at two complexities.

    Attributes
    ----------
    high, low : DataFrame
        Rows of `contrasts.csv` at the high and at the low complexity.
    """

    high: pd.DataFrame
    low: pd.DataFrame

    def compute_overfitting(self, error_column: str = "test_vote") -> pd.Series:
        """Compute the control's error at the high complexity minus that at the low.

        Parameters
        ----------
        error_column : str, default="test_vote"
            Column with the error rate.

        Returns
        -------
        Series
            Difference in percentage points, indexed by repeat.
        """
        low_controls = select_infinite_k(self.low)
        high_controls = select_infinite_k(self.high)
        return compute_gain_by_repeat(low_controls, high_controls, error_column)

    def make_overfitting_precondition(self) -> Precondition:
        """Make the precondition that overfitting exceeds `MIN_OVERFITTING_POINTS`."""
        overfitting = estimate_mean(self.compute_overfitting())
        return Precondition("overfits by {:.2f}", overfitting, MIN_OVERFITTING_POINTS)

    def estimate_overfitting_reduction(self) -> Estimate:
        """Estimate the gain at the high complexity, as a percentage of overfitting."""
        controls = select_infinite_k(self.high)
        gains = compute_gain_by_repeat(select_finite_k(self.high), controls)
        return estimate_ratio(100 * gains, self.compute_overfitting())


def select_endpoints(rows: pd.DataFrame) -> ChainEndpoints:
    """Select the endpoints of the chains that are designed to overfit.

    Parameters
    ----------
    rows : DataFrame
        Rows of the study "overfitting" in `contrasts.csv`.

    Returns
    -------
    ChainEndpoints
        Recursion 2 as `high`, and each data set's last recursion as `low`.
    """
    last_recursion = rows.groupby("dataset").recursion.transform("max")
    return ChainEndpoints(
        high=rows[rows.recursion == 2], low=rows[rows.recursion == last_recursion]
    )


def estimate_sensitivity_reduction(rows: pd.DataFrame) -> dict[str, Estimate]:
    """Estimate how much a finite k reduces the sensitivity to complexity.

    Both statistics use the vote's test error curve averaged over repeats, because the
    curve of a single repeat is mostly noise. Several data sets are pooled by summation.

    - "spread" is the standard deviation along the curve.
    - "cost of not tuning" is the curve's mean minus the minimum of the control's curve.

    Parameters
    ----------
    rows : DataFrame
        Rows of `contrasts.csv` for one chain per data set and its control, with one
        recursion per complexity.

    Returns
    -------
    dict of str to Estimate
        Percentage reduction of each statistic relative to the control, with jackknife
        standard errors over repeats.
    """
    point_keys = ["dataset", "recursion"]
    error_table = select_finite_k(rows).pivot_table("test_vote", "repeat", point_keys)
    control_table = select_infinite_k(rows).pivot_table(
        "test_vote", "repeat", point_keys
    )
    point_datasets = error_table.columns.get_level_values("dataset").to_numpy()
    dataset_masks = [point_datasets == name for name in np.unique(point_datasets)]

    def compute_spread(curve: FloatArray) -> float:
        return sum(curve[mask].std(ddof=1) for mask in dataset_masks)

    # A curve also flattens if its best point gets worse. Measuring from the control's
    # minimum keeps that from counting as a lower cost.
    def compute_cost(curve: FloatArray, control_curve: FloatArray) -> float:
        return sum(
            curve[mask].mean() - control_curve[mask].min() for mask in dataset_masks
        )

    def compute_reductions(
        errors: FloatArray, control_errors: FloatArray
    ) -> dict[str, float]:
        curve = errors.mean(axis=0)
        control_curve = control_errors.mean(axis=0)
        spread = compute_spread(curve)
        control_spread = compute_spread(control_curve)
        cost = compute_cost(curve, control_curve)
        control_cost = compute_cost(control_curve, control_curve)
        return {
            "spread": _compute_percent_reduction(spread, control_spread),
            "cost of not tuning": _compute_percent_reduction(cost, control_cost),
        }

    return estimate_by_jackknife(
        compute_reductions,
        errors=error_table.to_numpy(),
        control_errors=control_table.to_numpy(),
    )


def _compute_percent_reduction(value: float, reference: float) -> float:
    """Return 100 × (1 − `value` / `reference`), or 0 if `reference` is 0."""
    if reference == 0:
        return 0
    return 100 * (1 - value / reference)
