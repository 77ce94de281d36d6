"""Domain checks for the arguments of the formulas."""

import numpy as np
from numpy.typing import ArrayLike

from ..utils.types import FloatArray


def check_positive(name: str, values: ArrayLike) -> FloatArray:
    """Convert `values` to floats, and check that all are positive.

    Parameters
    ----------
    name : str
        Parameter name for the error message.
    values : array-like
        Values to check.

    Returns
    -------
    ndarray of float

    Raises
    ------
    ValueError
        If a value is NaN, zero or negative.
    """
    values = np.asarray(values, dtype=float)
    if not (values > 0).all():
        raise ValueError(f"{name} must be positive, got {values.min()}")
    return values


def check_at_least(minimum: float, name: str, values: ArrayLike) -> FloatArray:
    """Convert `values` to floats, and check them against a lower bound.

    Parameters
    ----------
    minimum : float
        Inclusive lower bound.
    name : str
        Parameter name for the error message.
    values : array-like
        Values to check.

    Returns
    -------
    ndarray of float

    Raises
    ------
    ValueError
        If a value is NaN or below `minimum`.
    """
    values = np.asarray(values, dtype=float)
    if not (values >= minimum).all():
        raise ValueError(f"{name} must be at least {minimum}, got {values.min()}")
    return values
