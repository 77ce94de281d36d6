"""The added error by numerical integration, with no linear approximation (Eq. 9)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import integrate

from ..utils.types import FloatArray
from .noise import Distribution

ElementwiseFunction = Callable[[FloatArray], FloatArray]


def added_area(gap: ElementwiseFunction, b: ArrayLike, x_star: float = 0) -> FloatArray:
    """Compute A(b) = ∫ gap(x) dx from x* to x* + b.

    Parameters
    ----------
    gap : callable
        Maps an array x to pⱼ(x) − pᵢ(x), elementwise.
    b : array-like
        Offset of the boundary from x*, in units of x.
    x_star : float, default=0
        Location x* of the Bayes boundary.

    Returns
    -------
    ndarray
        Area between the posteriors, in units of x.
    """
    return _integrate(gap, x_star, x_star + np.asarray(b, dtype=float))


def expected_added_error(area: ElementwiseFunction, offsets: Distribution) -> float:
    """Compute E_add = ∫ A(b) f_b(b) db (Eq. 9).

    Parameters
    ----------
    area : callable
        Maps an array of offsets b to A(b), elementwise.
    offsets : frozen scipy.stats distribution
        Distribution of b, such as the result of `offset_distribution`.

    Returns
    -------
    float
        Expected area between the posteriors, in units of x.
    """

    # Integrating over quantiles gives every distribution the same range and scale. Both
    # tails are measured from probability 0, where floating point is most precise.
    def sum_tail_areas(probability: FloatArray) -> FloatArray:
        return area(offsets.ppf(probability)) + area(offsets.isf(probability))

    return float(_integrate(sum_tail_areas, 0, 0.5))


def _integrate(
    integrand: ElementwiseFunction, low: ArrayLike, high: ArrayLike
) -> FloatArray:
    return integrate.tanhsinh(integrand, low, high, atol=1e-300, rtol=1e-10).integral
