"""Decompose a gain on the Gaussian data into Tumer and Ghosh's terms."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from .... import theory
from ....experiments.gains import estimate_gain
from ....stats.estimates import Estimate, estimate_by_jackknife
from ....utils.types import FloatArray

# The error column behind each measured gain.
_ERROR_COLUMNS = {
    "boundary": "boundary",
    "average": "test_average",
    "vote": "test_vote",
}


class _BoundaryTerms(NamedTuple):
    """Tumer and Ghosh's terms, in units of added error rate.

    Attributes
    ----------
    squared_bias : float
        β², where β is the boundary's mean offset over training sets.
    variance : float
        σ², the variance of one member's offset.
    correlation : float
        δ, the correlation between members that share a training set (no unit).
    """

    squared_bias: float
    variance: float
    correlation: float


def decompose_gain(rows: pd.DataFrame, controls: pd.DataFrame) -> dict[str, Estimate]:
    """Estimate the predicted gain, its three terms, and the measured gains.

    Parameters
    ----------
    rows, controls : DataFrame
        One result row per repeat, with the columns of `measures.measure_boundaries`.

    Returns
    -------
    dict of str to Estimate
        The keys of `predict_gain`, and the measured "boundary", "average" and "vote",
        all in percentage points.
    """
    n_members = rows.members.iloc[0]
    predictions = estimate_by_jackknife(
        partial(predict_gain, n_members),
        before=_stack_offset_statistics(controls),
        after=_stack_offset_statistics(rows),
    )
    terms = {name: estimate.rescale(100) for name, estimate in predictions.items()}
    for name, column in _ERROR_COLUMNS.items():
        terms[name] = estimate_gain(rows, controls, column)
    return terms


def pivot_terms(terms: pd.DataFrame) -> pd.DataFrame:
    """Pivot the estimates of `leave_out_terms.csv` to one column per term.

    Parameters
    ----------
    terms : DataFrame
        Rows of `leave_out_terms.csv`.

    Returns
    -------
    DataFrame
        Indexed by `noise`, `left_out` and `k`.
    """
    index_columns = ["noise", "left_out", "k"]
    return terms.pivot(index=index_columns, columns="term", values="estimate")


def predict_gain(
    n_members: int, before: FloatArray, after: FloatArray
) -> dict[str, float]:
    """Compute the decrease in β² + σ²(1 + δ(N − 1)) / N, and split it into three terms.

    The variance term uses the mean of the two factors (1 + δ(N − 1)) / N, and the
    correlation term uses the mean of the two variances.

    Parameters
    ----------
    n_members : int
        Ensemble size N.
    before, after : ndarray of shape (n_repeats, 1 + n_rays)
        Offset statistics without and with exclusion. Column 0 is the variance between
        members, summed over the rays. The rest are the members' mean offset per ray.

    Returns
    -------
    dict of str to float
        "bias", "variance", "correlation" and their sum "predicted", as error rates.
    """
    old = _estimate_terms(n_members, before)
    new = _estimate_terms(n_members, after)
    old_factor = float(theory.correlated_factor(n_members, old.correlation))
    new_factor = float(theory.correlated_factor(n_members, new.correlation))
    mean_factor = (old_factor + new_factor) / 2
    mean_variance = (old.variance + new.variance) / 2
    gains = {
        "bias": old.squared_bias - new.squared_bias,
        "variance": (old.variance - new.variance) * mean_factor,
        "correlation": (old_factor - new_factor) * mean_variance,
    }
    gains["predicted"] = sum(gains.values())
    return gains


def _stack_offset_statistics(rows: pd.DataFrame) -> FloatArray:
    """Convert result rows to the (n_repeats, 1 + n_rays) array of `predict_gain`."""
    rows = rows.sort_values("repeat")
    return np.column_stack([rows.own_variance, rows.filter(like="offset_")])


def _estimate_terms(n_members: int, offset_statistics: FloatArray) -> _BoundaryTerms:
    """Estimate β², σ² and δ from the variances within and between ensembles."""
    within_variance = offset_statistics[:, 0].mean()
    mean_offsets = offset_statistics[:, 1:]
    n_repeats = len(mean_offsets)
    between_variance = mean_offsets.var(axis=0, ddof=1).sum()
    # A squared sample mean is biased upwards by the variance of that mean.
    squared_bias = np.sum(mean_offsets.mean(axis=0) ** 2) - between_variance / n_repeats
    # Remove the variance between ensembles that is due to their finite size.
    covariance = between_variance - within_variance / n_members
    variance = covariance + within_variance
    return _BoundaryTerms(squared_bias, variance, covariance / variance)
