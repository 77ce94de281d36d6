"""Extensions of the theory to correlated members and order-statistic combiners."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import integrate, special

from ..utils.types import FloatArray
from .validation import check_at_least

# Integration grid for the density of an order statistic, in standard deviations.
_GRID_HALF_WIDTH = 10
_N_GRID_POINTS = 20001


def correlated_factor(n: ArrayLike, delta: ArrayLike) -> FloatArray:
    """Compute (1 + δ(N − 1)) / N, the variance factor of averaging correlated members.

    Parameters
    ----------
    n : array-like
        Number of members N; at least 1.
    delta : array-like
        Mean pairwise correlation δ of the members' errors.

    Returns
    -------
    ndarray
        Variance of the average, as a fraction of one member's variance.
    """
    n = check_at_least(1, "n", n)
    delta = np.asarray(delta, dtype=float)
    return (1 + delta * (n - 1)) / n


def recovered_bayes_error(
    single: ArrayLike, averaged: ArrayLike, n: ArrayLike, delta: ArrayLike
) -> FloatArray:
    """Estimate the Bayes error from the error rates of a member and of the average.

        E_Bayes = (N·E_ave − (1 + δ(N − 1))·E_single) / ((N − 1)(1 − δ)).

    Parameters
    ----------
    single : array-like
        Error rate E_single of one member.
    averaged : array-like
        Error rate E_ave of the average, in the same unit.
    n : array-like
        Number of members N; at least 2.
    delta : array-like
        Mean pairwise correlation δ of output minus *true posterior*; below 1. The
        correlation of output minus label is not a valid substitute.

    Returns
    -------
    ndarray
        Bayes error rate, in the unit of `single`.
    """
    factor = correlated_factor(check_at_least(2, "n", n), delta)
    single = np.asarray(single, dtype=float)
    averaged = np.asarray(averaged, dtype=float)
    return (averaged - factor * single) / (1 - factor)


def order_statistic_factor(n: int, rank: int) -> float:
    """Compute the variance factor of an order statistic of independent Gaussian noise.

    The order statistic has the same mean for both classes, so it adds no boundary bias.

    Parameters
    ----------
    n : int
        Number of members N.
    rank : int
        Rank in ascending order: 1 for the minimum, N for the maximum and (N + 1) / 2
        for the median.

    Returns
    -------
    float
        Variance of the order statistic, as a fraction of one member's variance.
    """
    if not 1 <= rank <= n:
        raise ValueError(f"rank must lie between 1 and n = {n}, got {rank}")
    x = np.linspace(-_GRID_HALF_WIDTH, _GRID_HALF_WIDTH, _N_GRID_POINTS)
    # Up to a constant factor, the density is Φ(x)^(rank − 1) · Φ(−x)^(N − rank) · φ(x).
    log_lower_tail = (rank - 1) * special.log_ndtr(x)
    log_upper_tail = (n - rank) * special.log_ndtr(-x)
    log_density = log_lower_tail + log_upper_tail - x**2 / 2
    density = np.exp(log_density - log_density.max())

    normaliser = integrate.trapezoid(density, x)
    mean = integrate.trapezoid(x * density, x) / normaliser
    mean_square = integrate.trapezoid(x**2 * density, x) / normaliser
    return float(mean_square - mean**2)
