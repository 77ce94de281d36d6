"""Point estimates with standard errors, from independent samples."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..utils.types import FloatArray, IntArray

CONFIDENCE_LEVEL = 0.95
"""Default confidence level of every interval."""

_MAX_JACKKNIFE_BLOCKS = 50

_Key = TypeVar("_Key")


@dataclass(frozen=True)
class Estimate:
    """Point estimate with its standard error.

    Attributes
    ----------
    value : float
        Point estimate.
    standard_error : float, default=0.0
        In the unit of `value`. 0 for an exact value that involves no sampling.
    degrees_of_freedom : float, default=inf
        Degrees of freedom of `standard_error`.
    """

    value: float
    standard_error: float = 0.0
    degrees_of_freedom: float = np.inf

    def compute_interval(self, level: float = CONFIDENCE_LEVEL) -> tuple[float, float]:
        """Compute the two-sided Student's t confidence interval.

        Parameters
        ----------
        level : float, default=0.95
            Confidence level, in (0, 1).

        Returns
        -------
        low, high : float
            Bounds of the interval.
        """
        t_quantile = float(special.stdtrit(self.degrees_of_freedom, (1 + level) / 2))
        half_width = t_quantile * self.standard_error
        return self.value - half_width, self.value + half_width

    def rescale(self, factor: float = 1, offset: float = 0) -> Estimate:
        """Apply the affine map `factor` × value + `offset`.

        Parameters
        ----------
        factor : float, default=1
            Multiplies the value. Its magnitude multiplies the standard error.
        offset : float, default=0
            Added to the value after the multiplication.

        Returns
        -------
        Estimate
            The transformed estimate, with the same degrees of freedom.
        """
        return Estimate(
            value=factor * self.value + offset,
            standard_error=abs(factor) * self.standard_error,
            degrees_of_freedom=self.degrees_of_freedom,
        )

    def to_row(self, **fields: object) -> dict[str, Any]:
        """Convert the estimate to a table row.

        Parameters
        ----------
        **fields : object
            Leading columns of the row.

        Returns
        -------
        dict
            `fields`, then `estimate`, `low` and `high` (the 95 % interval), `error`
            (the standard error) and `freedom` (its degrees of freedom).
        """
        low, high = self.compute_interval()
        return {
            **fields,
            "estimate": self.value,
            "low": low,
            "high": high,
            "error": self.standard_error,
            "freedom": self.degrees_of_freedom,
        }

    @staticmethod
    def from_row(row: Any) -> Estimate:  # noqa: ANN401
        """Read an estimate from a table row that `to_row` made.

        Parameters
        ----------
        row : Series or namedtuple
            Row with the attributes `estimate`, `error` and `freedom`.

        Returns
        -------
        Estimate
            The stored estimate.
        """
        return Estimate(float(row.estimate), float(row.error), float(row.freedom))


UNDEFINED_ESTIMATE = Estimate(0, np.inf)
"""Result for a statistic that is undefined on the samples."""


def estimate_mean(samples: ArrayLike) -> Estimate:
    """Estimate the mean of independent samples.

    Parameters
    ----------
    samples : array-like of shape (n_samples,)
        Independent observations.

    Returns
    -------
    Estimate
        The sample mean, with n_samples − 1 degrees of freedom. The standard error is
        infinite if n_samples < 2.
    """
    samples = np.asarray(samples, dtype=float)
    n_samples = len(samples)
    if n_samples < 2:
        # The sum equals the only sample, or 0 for an empty array.
        return Estimate(samples.sum(), np.inf)
    standard_error = samples.std(ddof=1) / np.sqrt(n_samples)
    return Estimate(samples.mean(), standard_error, degrees_of_freedom=n_samples - 1)


def estimate_ratio(numerators: ArrayLike, denominators: ArrayLike) -> Estimate:
    """Estimate a ratio of two sums over paired samples, by the delta method.

    To first order, the ratio r = Σy / Σx has the variance of the mean of
    r + (y − r x) / x̄, and that mean equals r. Samples with x = y = 0 carry no
    information about r and are dropped.

    Parameters
    ----------
    numerators : array-like of shape (n_samples,)
        The values y, one per independent sample.
    denominators : array-like of shape (n_samples,)
        The values x of the same samples.

    Returns
    -------
    Estimate
        The ratio r, or `UNDEFINED_ESTIMATE` if Σx = 0.
    """
    y = np.asarray(numerators, dtype=float)
    x = np.asarray(denominators, dtype=float)
    if x.sum() == 0:
        return UNDEFINED_ESTIMATE
    is_informative = (x != 0) | (y != 0)
    y = y[is_informative]
    x = x[is_informative]
    ratio = y.sum() / x.sum()
    residuals = (y - ratio * x) / x.mean()
    return estimate_mean(residuals + ratio)


def estimate_by_jackknife(
    compute_statistics: Callable[..., Mapping[_Key, float]],
    **samples: FloatArray | IntArray,
) -> dict[_Key, Estimate]:
    """Estimate several statistics, with delete-one-block jackknife standard errors.

    Samples are assigned round-robin to n_blocks = min(n_samples, 50) blocks.

    Parameters
    ----------
    compute_statistics : callable
        Takes the arrays of `samples` by keyword, and returns a mapping from each
        statistic's key to its value.
    **samples : ndarray of shape (n_samples, ...)
        Arrays whose first axes index the same independent samples.

    Returns
    -------
    dict
        An `Estimate` per key, with n_blocks − 1 degrees of freedom. It is
        `UNDEFINED_ESTIMATE` if the statistic is not finite on the full sample or on any
        replicate.
    """
    first_array = next(iter(samples.values()))
    n_samples = len(first_array)
    n_blocks = min(n_samples, _MAX_JACKKNIFE_BLOCKS)
    block_indices = np.arange(n_samples) % n_blocks

    replicates = []
    for block_index in range(n_blocks):
        is_included = block_indices != block_index
        subsample = {name: array[is_included] for name, array in samples.items()}
        replicates.append(compute_statistics(**subsample))

    estimates = {}
    for key, value in compute_statistics(**samples).items():
        replicate_variance = np.var([replicate[key] for replicate in replicates])
        standard_error = np.sqrt((n_blocks - 1) * replicate_variance)
        if np.isfinite(value) and np.isfinite(standard_error):
            estimates[key] = Estimate(value, standard_error, n_blocks - 1)
        else:
            estimates[key] = UNDEFINED_ESTIMATE
    return estimates
