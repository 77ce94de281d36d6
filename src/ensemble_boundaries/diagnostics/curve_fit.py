"""Fit the measured error curve, to extrapolate it to infinitely many members.

By Tumer and Ghosh's Eq. 13, the error is linear in the variance of the combined output,
which for n members is 1/n of one member's. That holds while the variance is small. An
error rate is bounded, so high-variance members fall below the line, and the model is

    error(n) = floor + slope / (n + offset).

If there are enough samples to resolve curvature in 1 / (n + offset), the floor is
corrected for it. The offset is not in the paper. It, the regression weights and the
constants below were tuned on the data sets named in docs/diagnose.md.
"""

import math
from typing import NamedTuple

import numpy as np

from ..utils.types import FloatArray
from .error_curve import ErrorCurve
from .members import EnsembleOutputs

_MAX_OFFSET = 20
# Model misspecification makes the slope uncertain by this fraction of itself:
#     _BASE_MODEL_UNCERTAINTY + _SMALL_SIZE_UNCERTAINTY * (offset + 1) / size.
# The second term grows for few, high-variance members, far from the linear regime.
_BASE_MODEL_UNCERTAINTY = 0.4
_SMALL_SIZE_UNCERTAINTY = 3
# The curvature correction has weight 1/2 when the model uncertainty is this many of
# the correction's standard errors.
_SHRINKAGE_SCALE = 4
# Fraction of the model uncertainty that remains when the curvature is known exactly.
_RESIDUAL_UNCERTAINTY_FRACTION = 0.3


class CurveFit(NamedTuple):
    """Parameters of error(n) = floor + slope / (n + offset), with their uncertainty.

    Attributes
    ----------
    floor : float in [0, 1]
        Asymptotic error rate.
    slope : float
        Coefficient of 1 / (n + offset).
    slope_standard_error : float
        Standard error of `slope`, from the sampling of samples and members.
    model_uncertainty : float
        Uncertainty of `slope` from misspecification of the curve's form.
    """

    floor: float
    slope: float
    slope_standard_error: float
    model_uncertainty: float


def estimate_curve_offset(ensemble: EnsembleOutputs) -> float:
    """Estimate the offset as (within-sample variance)² / (between-sample variance).

    The first is the variance of the probabilities across a sample's members, and
    the second that of the mean probabilities across samples. No labels are used.

    Parameters
    ----------
    ensemble : EnsembleOutputs
        Member outputs.

    Returns
    -------
    float in [0, 20]
        The offset, in members. It is near 0 if the members mostly agree.
    """
    summary = ensemble.summary
    within_variance = summary.variances[ensemble.n_present > 1].mean()
    between_variance = summary.means[:, ensemble.n_present > 0].var(axis=1).sum()
    if between_variance == 0:
        return 0.0
    return min(float(within_variance**2 / between_variance), _MAX_OFFSET)


def fit_curve(curve: ErrorCurve, offset: float) -> CurveFit:
    """Fit a line in 1 / (n + offset), with a shrunken quadratic correction.

    The weight of the correction falls as its standard error grows.

    Parameters
    ----------
    curve : ErrorCurve
        Measured error rates.
    offset : float
        Offset in members, from `estimate_curve_offset`.

    Returns
    -------
    CurveFit
    """
    max_size = float(curve.sizes[-1])
    # Each coefficient is a weighted sum of the measured errors.
    floor_weights, slope_weights = _compute_fit_matrix(curve.sizes, offset, degree=1)
    floor = float(floor_weights @ curve.errors)
    slope = float(slope_weights @ curve.errors)
    relative_uncertainty = (
        _BASE_MODEL_UNCERTAINTY + _SMALL_SIZE_UNCERTAINTY * (offset + 1) / max_size
    )
    model_uncertainty = relative_uncertainty * abs(slope)

    if model_uncertainty > 0 and curve.same_parity.sum() >= 3:
        quadratic_weights = _compute_quadratic_floor_weights(curve, offset)
        correction_weights = quadratic_weights - floor_weights
        # Lowering the floor by 1 raises the slope by this, for a fixed last error.
        slope_per_floor = max_size + offset
        correction_error = _compute_standard_error(correction_weights, curve)
        noise = _SHRINKAGE_SCALE * slope_per_floor * correction_error
        weight = model_uncertainty**2 / (model_uncertainty**2 + noise**2)
        correction = weight * float(correction_weights @ curve.errors)
        floor += correction
        slope -= slope_per_floor * correction
        model_uncertainty *= math.sqrt(
            1 - weight + weight * _RESIDUAL_UNCERTAINTY_FRACTION**2
        )

    sample_standard_error = _compute_standard_error(slope_weights, curve)
    member_standard_error = curve.subset_stds[0] / math.sqrt(max_size)
    slope_standard_error = math.hypot(sample_standard_error, member_standard_error)
    floor = float(np.clip(floor, 0, 1))
    return CurveFit(floor, slope, slope_standard_error, model_uncertainty)


def _compute_fit_matrix(sizes: FloatArray, offset: float, degree: int) -> FloatArray:
    """Return the weighted least-squares matrix of a polynomial in 1 / (size + offset).

    It has shape (degree + 1, n_sizes), and maps errors to the floor, the slope and
    so on. A size's weight is the size itself, since large sizes are closest to the
    extrapolated range, times the grid spacing at that size.
    """
    sqrt_weights = np.sqrt(sizes * np.gradient(sizes))
    design = np.vander(1 / (sizes + offset), degree + 1, increasing=True)
    return np.linalg.pinv(design * sqrt_weights[:, None]) * sqrt_weights


def _compute_quadratic_floor_weights(curve: ErrorCurve, offset: float) -> FloatArray:
    """Return the weights that map `curve.errors` to a quadratic fit's intercept."""
    sizes = curve.sizes[curve.same_parity]
    fit_matrix = _compute_fit_matrix(sizes, offset + 1, degree=2)
    weights = np.zeros(len(curve.sizes))
    weights[curve.same_parity] = fit_matrix[0]
    return weights


def _compute_standard_error(weights: FloatArray, curve: ErrorCurve) -> float:
    """Return the standard error of `weights @ curve.errors`."""
    variance = float(weights @ curve.covariance @ weights)
    return math.sqrt(max(0, variance))
