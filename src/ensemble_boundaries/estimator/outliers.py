"""Order-preserving ("soft") and hard clipping of outliers in the features.

One outlier such as 9999 would compress the rest of its feature under standardisation.
Soft clipping therefore narrows the wide gaps between the values outside a feature's
inlier range, so that dose levels, heavy tails and second modes stay distinguishable.
Inside the range it is the identity, since a nonlinear map there would mask a
low-variance contrast between correlated features.

The fitted arrays are stored in model files, so they are rounded, and no outlier can be
computed from them. MAD is the median absolute deviation, as `compute_median_and_mad`
defines it.
"""

import numpy as np

from ..datasets.splits import standardise_inputs
from ..ensemble.scaling import Standardiser
from ..utils.types import FloatArray, IntArray

# For Gaussian values, 6 MADs are 4 standard deviations.
_INLIER_RADIUS_IN_MADS = 6
_MAX_GAP_IN_MADS = 1
_HARD_CLIP_RADIUS_IN_MADS = 8
# Each tail's knots are the bound of the inlier range and these quantiles beyond it.
_TAIL_QUANTILES = np.linspace(0, 1, 17)
# A knot is rounded to about the distance from its outlier to this many others.
_N_NEIGHBOURS = 5
# The largest float can mark a missing value, and would be rounded up to infinity.
_MAX_KNOT_DISTANCE = 2.0**1022
# MADs and standard deviations are rounded up by at most 9 %.
_SCALE_STEPS_PER_OCTAVE = 8
_MEAN_STEPS_PER_SCALE = 16


def compute_median_and_mad(inputs: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Compute each feature's median and its median absolute deviation (MAD).

    The MAD uses only the values that differ from the median, so that it is positive for
    a mostly constant feature.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Feature values. NaN is ignored.

    Returns
    -------
    medians : ndarray of shape (n_features,)
        0 for a feature that is all NaN.
    mads : ndarray of shape (n_features,)
        Always positive: 1 + |median| for a constant or all-NaN feature.
    """
    medians = np.zeros(inputs.shape[1])
    mads = np.ones(inputs.shape[1])
    for feature, column in enumerate(inputs.T):
        observed_values = column[~np.isnan(column)]
        if len(observed_values) == 0:
            continue
        medians[feature] = np.median(observed_values)
        deviations = np.abs(observed_values - medians[feature])
        if deviations.any():
            mads[feature] = np.median(deviations[deviations > 0])
        else:
            mads[feature] += abs(medians[feature])
    return medians, mads


def fit_soft_clip_knots(inputs: FloatArray) -> FloatArray:
    """Fit the knots of each feature's monotonic soft-clipping map.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training values. NaN is ignored.

    Returns
    -------
    ndarray of shape (n_features, 2, n_knots)
        Along axis 1, the feature's values and the values that they map to. The two
        middle knots are the bounds of the inlier range, median ± 6 MADs.
    """
    medians, exact_mads = compute_median_and_mad(inputs)
    mads = _round_up_scales(exact_mads)
    knots = []
    for column, median, mad in zip(inputs.T, medians, mads, strict=True):
        lower_knots = -_fit_upper_tail_knots(-column, -median, mad)[:, ::-1]
        upper_knots = _fit_upper_tail_knots(column, median, mad)
        knots.append(np.hstack([lower_knots, upper_knots]))
    return np.array(knots)


def _fit_upper_tail_knots(column: FloatArray, median: float, mad: float) -> FloatArray:
    """Fit the knots from the inlier range's upper bound up, as (2, n_knots // 2)."""
    upper_bound = median + _INLIER_RADIUS_IN_MADS * mad
    outliers = column[column > upper_bound]
    knot_inputs = np.full(len(_TAIL_QUANTILES) + 1, upper_bound)
    if len(outliers) > 0:
        quantiles = np.quantile(outliers, _TAIL_QUANTILES, method="nearest")
        steps = _compute_rounding_steps(quantiles, outliers, median)
        offsets = np.minimum(quantiles - upper_bound, _MAX_KNOT_DISTANCE)
        knot_inputs[1:] += np.sort(np.round(offsets / steps) * steps)
    gaps = np.diff(knot_inputs, prepend=upper_bound)
    narrowed_gaps = np.minimum(gaps, _MAX_GAP_IN_MADS * mad)
    return np.array([knot_inputs, upper_bound + np.cumsum(narrowed_gaps)])


def _compute_rounding_steps(
    quantiles: FloatArray, outliers: FloatArray, median: float
) -> FloatArray:
    """Compute the power of two to whose multiples each quantile's knot is rounded.

    It is just below the distance to the quantile's `_N_NEIGHBOURS`-th neighbour, the
    next distinct outlier if that is farther, or the median if that is nearer. An
    isolated outlier is thus rounded coarsely, while a second mode keeps its resolution.
    """
    distances = np.sort(np.abs(outliers - quantiles[:, None]))[:, _N_NEIGHBOURS:]
    neighbour_distances = distances.min(
        axis=1, where=distances > 0, initial=_MAX_KNOT_DISTANCE
    )
    radii = np.minimum(neighbour_distances, quantiles - median)
    return np.exp2(np.floor(np.log2(radii)))


def _round_up_scales(scales: FloatArray) -> FloatArray:
    """Round positive `scales` up on a logarithmic grid.

    The exact MAD of a mostly constant feature is one of its few other values.
    """
    n_steps = np.ceil(_SCALE_STEPS_PER_OCTAVE * np.log2(scales))
    return np.exp2(n_steps / _SCALE_STEPS_PER_OCTAVE)


def fit_rounded_standardiser(inputs: FloatArray) -> Standardiser:
    """Fit a `Standardiser` whose means and standard deviations are rounded.

    The exact ones would determine two values of a mostly constant feature.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training values. NaN marks a missing value.

    Returns
    -------
    Standardiser
        Its medians are exact.
    """
    medians, means, exact_scales = Standardiser.from_inputs(inputs)
    scales = _round_up_scales(exact_scales)
    # A constant feature has an infinite scale, and its mean equals its median.
    steps = np.where(np.isinf(scales), 1, scales / _MEAN_STEPS_PER_SCALE)
    offsets = np.round((means - medians) / steps) * steps
    return Standardiser(medians, medians + offsets, scales)


def apply_soft_clip(inputs: FloatArray, knots: FloatArray) -> FloatArray:
    """Map the outliers in `inputs` towards the inlier range, preserving their order.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training or new values.
    knots : ndarray of shape (n_features, 2, n_knots)
        Result of `fit_soft_clip_knots`.

    Returns
    -------
    ndarray of shape (n_samples, n_features)
        A copy of `inputs`, in which inliers and NaN are unchanged.
    """
    middle_index = knots.shape[2] // 2
    lower_bounds = knots[:, 0, middle_index - 1]
    upper_bounds = knots[:, 0, middle_index]
    is_outlier = (inputs < lower_bounds) | (inputs > upper_bounds)
    clipped = inputs.copy()
    for feature in np.flatnonzero(is_outlier.any(axis=0)):
        row_mask = is_outlier[:, feature]
        inlier_range = (lower_bounds[feature], upper_bounds[feature])
        clipped[row_mask, feature] = _interpolate_knots(
            knots[feature], inlier_range, inputs[row_mask, feature]
        )
    return clipped


def _interpolate_knots(
    knots: FloatArray, inlier_range: tuple[float, float], values: FloatArray
) -> FloatArray:
    """Interpolate between one feature's knots, and extrapolate past the outer ones.

    Both are linear on an arcsinh (logarithmic) scale, which spreads a heavy tail
    evenly.
    """
    lower_bound, upper_bound = inlier_range
    median = (lower_bound + upper_bound) / 2
    mad = (upper_bound - lower_bound) / (2 * _INLIER_RADIUS_IN_MADS)
    knot_inputs, knot_outputs = knots
    scaled_knots = np.arcsinh((knot_inputs - median) / mad)
    scaled_values = np.arcsinh((values - median) / mad)
    overshoot = scaled_values - scaled_values.clip(scaled_knots[0], scaled_knots[-1])
    return np.interp(scaled_values, scaled_knots, knot_outputs) + mad * overshoot


def soft_clip_and_standardise(
    inputs: FloatArray, train_indices: IntArray
) -> FloatArray:
    """Soft-clip, impute and standardise all rows, fitting on the training rows only.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training and test rows. NaN marks a missing value.
    train_indices : ndarray of shape (n_train,)
        Indices of the training rows.

    Returns
    -------
    ndarray of shape (n_samples, n_features)
        The transformed inputs.
    """
    knots = fit_soft_clip_knots(inputs[train_indices])
    return standardise_inputs(apply_soft_clip(inputs, knots), train_indices)


def compute_clip_limits(inputs: FloatArray) -> FloatArray:
    """Compute the bounds for hard clipping (`clip=True`): median ± 8 MADs.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training values. NaN is ignored.

    Returns
    -------
    ndarray of shape (2, n_features)
        Lower and upper bounds.
    """
    medians, mads = compute_median_and_mad(inputs)
    radii = _HARD_CLIP_RADIUS_IN_MADS * _round_up_scales(mads)
    return np.array([medians - radii, medians + radii])
