"""Forecast the error rate at any ensemble size, with a prediction interval."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..stats.estimates import CONFIDENCE_LEVEL, Estimate
from ..utils.types import FloatArray
from .curve_fit import fit_curve
from .error_curve import ErrorCurve

# An error count is an integer, and so is uncertain by half a sample.
_CONTINUITY_CORRECTION = 0.5


class Forecast:
    """Error rate by ensemble size: interpolated where measured, then extrapolated.

    It is the mean of the strata's forecasts, weighted by their numbers of samples.
    Their sampling errors are independent, and their misspecification is not.

    Parameters
    ----------
    curves : list of ErrorCurve
        Measured error rates of each stratum.
    offset : float
        The offset in error(n) = floor + slope / (n + offset), in members.

    Attributes
    ----------
    floor : float in [0, 1]
        Asymptotic error rate.
    measured_sizes : ndarray of shape (n_sizes,)
        Sizes that lie within the measured range of every stratum.
    """

    def __init__(self, curves: list[ErrorCurve], offset: float) -> None:
        self._offset = offset
        self._strata = [_StratumForecast(curve, offset) for curve in curves]
        sample_counts = np.array([curve.n_samples for curve in curves])
        self._weights = sample_counts / sample_counts.sum()
        self.floor = self.predict_error(math.inf)
        self.measured_sizes = min(curves, key=lambda curve: curve.sizes[-1]).sizes

    def predict_error(self, n_members: float) -> float:
        """Predict the expected error rate of an ensemble.

        Parameters
        ----------
        n_members : float
            Ensemble size, from 1 to infinity.

        Returns
        -------
        float in [0, 1]
        """
        return min(1.0, float(self._predict_errors(n_members)))

    def predict_interval(self, n_members: float) -> tuple[float, float]:
        """Compute the 95 % prediction interval for the error rate of a new ensemble.

        Parameters
        ----------
        n_members : float
            Ensemble size, from 1 to infinity.

        Returns
        -------
        low, high : float in [0, 1]
        """
        half_width = self._combine_uncertainties(
            [stratum.compute_half_widths(n_members) for stratum in self._strata]
        )
        error = self.predict_error(n_members)
        return max(0.0, error - half_width), min(1.0, error + half_width)

    def estimate_members_needed(self, tolerance: float) -> int:
        """Estimate the size from which the expected error stays near the floor.

        The result satisfies the measured errors, the forecast, and a curve whose
        slope is the one-sided 95 % upper bound on the fitted slope.

        Parameters
        ----------
        tolerance : float in (0, 1)
            Largest acceptable error rate above the floor.

        Returns
        -------
        int
            Number of members, at least 1.
        """
        max_size = max(stratum.max_size for stratum in self._strata)
        sizes = np.arange(1, math.floor(max_size) + 1)
        insufficient_sizes = sizes[self._predict_errors(sizes) > self.floor + tolerance]

        slope = self._weights @ [stratum.fit.slope for stratum in self._strata]
        slope_std = self._combine_uncertainties(
            [stratum.slope_stds for stratum in self._strata]
        )
        max_slope = slope + float(special.ndtri(CONFIDENCE_LEVEL)) * slope_std
        gap = self.predict_error(max_size) - self.floor
        if gap > tolerance:
            max_slope = max(max_slope, gap * (max_size + self._offset))
        extrapolated_size = math.ceil(max_slope / tolerance - self._offset)
        return max(int(insufficient_sizes.max(initial=0)) + 1, extrapolated_size)

    def _predict_errors(self, n_members: ArrayLike) -> FloatArray:
        errors = [stratum.predict_errors(n_members) for stratum in self._strata]
        return self._weights @ np.array(errors)

    def _combine_uncertainties(self, uncertainties: list["_Uncertainty"]) -> float:
        sampling, misspecification = np.transpose(uncertainties) * self._weights
        return math.hypot(*sampling, misspecification.sum())


class _Uncertainty(NamedTuple):
    """The two sources of uncertainty of one quantity, in its unit."""

    sampling: float
    misspecification: float


class _StratumForecast:
    """The forecast from the error curve of one stratum."""

    def __init__(self, curve: ErrorCurve, offset: float) -> None:
        self._curve = curve
        self._offset = offset
        self._ensemble_std = math.hypot(
            curve.ensemble_std, _CONTINUITY_CORRECTION / curve.n_samples
        )
        self.max_size = float(curve.sizes[-1])
        self.fit = fit_curve(curve, offset)
        # Members that agree on every observed sample may still differ on another.
        standard_error = math.hypot(self.fit.slope_standard_error, 1 / curve.n_samples)
        self.slope_stds = _Uncertainty(standard_error, self.fit.model_uncertainty)

    def predict_errors(self, n_members: ArrayLike) -> FloatArray:
        """Predict the expected error rate at each size in `n_members`."""
        gap = self._curve.errors[-1] - self.fit.floor
        extrapolated = self.fit.floor + gap * self._compute_gap_fraction(n_members)
        measured = self._interpolate(n_members, self._curve.errors)
        return np.where(np.less_equal(n_members, self.max_size), measured, extrapolated)

    def compute_half_widths(self, n_members: float) -> _Uncertainty:
        """Compute the parts of the half-width of the 95 % prediction interval."""
        gap_fraction = float(self._compute_gap_fraction(n_members))
        # Only near-tied samples change class by chance, and their number falls as 1/√n.
        new_ensemble_std = self._ensemble_std * gap_fraction**0.25
        subset_std = float(self._interpolate(n_members, self._curve.subset_stds))
        sampling_std = math.hypot(self._ensemble_std, new_ensemble_std, subset_std)
        model_std = (
            (1 - gap_fraction)
            * self.fit.model_uncertainty
            / (self.max_size + self._offset)
        )
        _, t_quantile = Estimate(0, 1, self.max_size - 1).compute_interval()
        return _Uncertainty(t_quantile * sampling_std, t_quantile * model_std)

    def _interpolate(self, n_members: ArrayLike, values: FloatArray) -> FloatArray:
        """Interpolate `values`, given at the curve's sizes, linearly in 1/n."""
        return np.interp(-1 / np.asarray(n_members), -1 / self._curve.sizes, values)

    def _compute_gap_fraction(self, n_members: ArrayLike) -> FloatArray:
        """Return the fraction of the last measured gap to the floor that remains."""
        offset_sizes = np.asarray(n_members) + self._offset
        return np.minimum(1.0, (self.max_size + self._offset) / offset_sizes)
