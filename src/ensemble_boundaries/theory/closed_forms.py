"""Closed forms of the added error (Eqs. 10–18).

The results are areas between posteriors. The added error *rate* is approximately p(x*)
times the area.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..utils.types import FloatArray
from .boundary import averaged_boundary_variance
from .validation import check_at_least, check_positive

# Beyond this many standard deviations, the normal tail probability underflows to 0.
_MAX_T = 40


def triangle_area(s: ArrayLike, b: ArrayLike) -> FloatArray:
    """Compute A(b) = s b² / 2, the added error of a boundary at offset b (Eq. 10).

    Parameters
    ----------
    s : array-like
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    b : array-like
        Offset of the boundary from x*, in units of x.

    Returns
    -------
    ndarray
        Area between the posteriors, in units of x.
    """
    s = check_positive("s", s)
    b = np.asarray(b, dtype=float)
    return s * b**2 / 2


def bounded_area(s: ArrayLike, b: ArrayLike) -> FloatArray:
    """Compute A(b) with the height s|b| capped at 1. Eq. 14 is its expectation.

    Parameters
    ----------
    s : array-like
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    b : array-like
        Offset of the boundary from x*, in units of x.

    Returns
    -------
    ndarray
        Area between the posteriors, in units of x.
    """
    s = check_positive("s", s)
    distance = np.abs(np.asarray(b, dtype=float))
    triangle_width = np.minimum(distance, 1 / s)
    rectangle_width = distance - triangle_width
    return triangle_area(s, triangle_width) + rectangle_width


def added_error(s: ArrayLike, sigma_b: ArrayLike, beta: ArrayLike = 0) -> FloatArray:
    """Compute E_add = s (σ_b² + β²) / 2, the expected added error of one classifier.

    This is Eq. 16, which solves Eq. 15. Without bias it is Eq. 12, which solves Eq. 11.

    Parameters
    ----------
    s : array-like
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    sigma_b : array-like
        Standard deviation of one member's boundary offset, in units of x; at least 0.
    beta : array-like, default=0
        Mean of one member's boundary offset (its bias), in units of x.

    Returns
    -------
    ndarray
        Area between the posteriors, in units of x.
    """
    sigma_b = check_at_least(0, "sigma_b", sigma_b)
    return triangle_area(s, sigma_b) + triangle_area(s, beta)


def averaged_added_error(
    s: ArrayLike,
    sigma_b: ArrayLike,
    n: ArrayLike,
    beta: ArrayLike = 0,
    z: ArrayLike = 1,
) -> FloatArray:
    """Compute s (σ_b² / N + β² / z²) / 2, the added error of an average (Eq. 17).

    Without bias it is E_add / N (Eq. 13).

    Parameters
    ----------
    s : array-like
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    sigma_b : array-like
        Standard deviation of one member's boundary offset, in units of x; at least 0.
    n : array-like
        Number of members N; at least 1.
    beta : array-like, default=0
        Mean of one member's boundary offset (its bias), in units of x.
    z : array-like, default=1
        Factor by which averaging reduces the bias; at least 1.

    Returns
    -------
    ndarray
        Area between the posteriors, in units of x.
    """
    sigma_ave = np.sqrt(averaged_boundary_variance(sigma_b, n))
    beta_ave = np.asarray(beta, dtype=float) / check_at_least(1, "z", z)
    return added_error(s, sigma_ave, beta_ave)


def added_error_bound(
    s: ArrayLike, sigma_b: ArrayLike, n: ArrayLike, beta: ArrayLike, z: ArrayLike
) -> FloatArray:
    """Compute E_add(β) / min(z², N), an upper bound on Eq. 17.

    For z² ≤ N this is Eq. 18.

    Parameters
    ----------
    s : array-like
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    sigma_b : array-like
        Standard deviation of one member's boundary offset, in units of x; at least 0.
    n : array-like
        Number of members N; at least 1.
    beta : array-like
        Mean of one member's boundary offset (its bias), in units of x.
    z : array-like
        Factor by which averaging reduces the bias; at least 1.

    Returns
    -------
    ndarray
        Area between the posteriors, in units of x.
    """
    member_error = added_error(s, sigma_b, beta)
    z = check_at_least(1, "z", z)
    n = check_at_least(1, "n", n)
    return member_error / np.minimum(z**2, n)


def error_reduction(
    sigma_b: ArrayLike, n: ArrayLike, beta: ArrayLike = 0, z: ArrayLike = 1
) -> FloatArray:
    """Compute the factor by which averaging reduces the added error.

    Parameters
    ----------
    sigma_b : array-like
        Standard deviation of one member's boundary offset, in units of x; at least 0.
    n : array-like
        Number of members N; at least 1.
    beta : array-like, default=0
        Mean of one member's boundary offset (its bias), in units of x.
    z : array-like, default=1
        Factor by which averaging reduces the bias; at least 1.

    Returns
    -------
    ndarray
        Eq. 16 divided by Eq. 17, which lies between min(z², N) and max(z², N).
    """
    s = 1  # s cancels in the ratio.
    return added_error(s, sigma_b, beta) / averaged_added_error(s, sigma_b, n, beta, z)


def bounded_added_error(s: ArrayLike, sigma_b: ArrayLike) -> FloatArray:
    """Compute the integral of Eq. 14 in closed form.

    With t = 1 / (s σ_b), and the standard normal density φ and distribution Φ,

        E′_add = σ_b φ(t) + s σ_b² (Φ(t) − ½) − (1 − Φ(t)) / s.

    The paper prints −3σ_b φ(t) for the first term, which is wrong. The implementation
    sums the contributions of |b| < 1 / s and |b| > 1 / s, which gives the same value.
    With P the regularised lower incomplete gamma function,

        E′_add = (s σ_b² / 2) P(3/2, t²/2) + σ_b (2 φ(t) − t (1 − Φ(t))).

    Parameters
    ----------
    s : array-like
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    sigma_b : array-like
        Standard deviation of one member's boundary offset, in units of x; at least 0.

    Returns
    -------
    ndarray
        Area between the posteriors, in units of x.
    """
    s = check_positive("s", s)
    sigma_b = check_at_least(0, "sigma_b", sigma_b)
    # Capping t allows σ_b = 0 and changes no result.
    t = 1 / np.maximum(s * sigma_b, 1 / _MAX_T)
    twice_density = np.sqrt(2 / np.pi) * np.exp(-(t**2) / 2)
    upper_tail = special.ndtr(-t)
    small_offset_term = added_error(s, sigma_b) * special.gammainc(1.5, t**2 / 2)
    large_offset_term = sigma_b * (twice_density - t * upper_tail)
    return small_offset_term + large_offset_term


def printed_bounded_added_error(s: ArrayLike, sigma_b: ArrayLike) -> FloatArray:
    """Compute the incorrect closed form printed after Eq. 14 in our copy of the paper.

    It exists so that the replication can refute it. In the notation of
    `bounded_added_error`, it is

        −3σ_b φ(t) + s σ_b² (Φ(t) − ½) − (1 − Φ(t)) / s.

    Parameters
    ----------
    s : array-like
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    sigma_b : array-like
        Standard deviation of the boundary offset, in units of x; positive.

    Returns
    -------
    ndarray
        Value of the printed formula, in units of x. It can be negative.
    """
    s = check_positive("s", s)
    sigma_b = check_positive("sigma_b", sigma_b)
    t = 1 / (s * sigma_b)
    first_term = -3 * sigma_b / np.sqrt(2 * np.pi) * np.exp(-(t**2) / 2)
    second_term = s * sigma_b**2 * (special.ndtr(t) - 0.5)
    third_term = special.ndtr(-t) / s
    return first_term + second_term - third_term
