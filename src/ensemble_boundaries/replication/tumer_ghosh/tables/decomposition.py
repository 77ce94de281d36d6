"""Decompose the added error of ensembles on the 2-D problem into the terms of Eq. 16.

The bias is the mean offset over training sets. The variance has a common part, which
members with the same training set share and averaging does not reduce, and a part that
is independent between members (the measure "own_variance").
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .... import theory
from ....datasets.gaussian import CIRCLE_PROBLEM
from ....stats.estimates import (
    Estimate,
    estimate_by_jackknife,
    estimate_mean,
    estimate_ratio,
)
from ....utils.types import FloatArray, NamedArrays
from ..studies.circle_observations import (
    AVERAGED_COLUMN,
    NEAREST_COLUMN,
    SINGLE_COLUMN,
    VALIDATED_DESIGN,
    Design,
    DesignMeasurements,
    unstack_designs,
)
from ..studies.rays import CIRCLE_RAYS

_BOUNDARY = CIRCLE_RAYS.boundary
_PIECE_WEIGHTS = _BOUNDARY.masses * theory.triangle_area(_BOUNDARY.slopes, 1)
"""Added error rate per unit of squared offset, of shape (n_pieces,)."""


def iter_decomposition_rows(
    arrays: NamedArrays, well_sized_hidden: int
) -> Iterator[dict[str, Any]]:
    """Yield the rows of `boundaries.csv` for each design in `arrays`.

    Parameters
    ----------
    arrays : dict of str to ndarray
        Result of `circle_networks.measure_designs` or `circle_networks.measure_chains`.
    well_sized_hidden : int
        Number of hidden nodes of the baseline MLPs that the studies "size" and "mixed"
        are compared with (`theory.circle.well_sized`).

    Yields
    ------
    dict
        One measure of one design, with its interval over the independent groups.
    """
    designs = unstack_designs(arrays)
    baseline_design = Design("size", "mlp", well_sized_hidden)
    for design, measurements in designs.items():
        estimates = estimate_by_jackknife(
            decompose_added_error,
            offsets=measurements.offsets,
            added_errors=measurements.added_errors,
            mean_squared_errors=measurements.mean_squared_errors,
        )
        if design.study == "size":
            estimates |= _estimate_gains(
                measurements, designs[baseline_design], "well_sized"
            )
            estimates |= _estimate_gains(
                measurements, designs[VALIDATED_DESIGN], "validated"
            )
        elif design.study == "mixed":
            alternative_design = Design("kind", design.group, design.x)
            estimates |= _compare_mixed_ensemble(
                measurements, designs[baseline_design], designs[alternative_design]
            )

        for measure, estimate in estimates.items():
            yield estimate.to_row(
                study=design.study, group=design.group, x=design.x, measure=measure
            )


def decompose_added_error(
    offsets: FloatArray, added_errors: FloatArray, mean_squared_errors: FloatArray
) -> dict[str, float]:
    """Compute one design's true added errors, and the theory's terms and predictions.

    Parameters
    ----------
    offsets : ndarray of shape (n_groups, n_members, n_pieces)
        Offset b of each member, by Eq. 4.
    added_errors : ndarray of shape (n_groups, 3)
        True added error rates, as in `DesignMeasurements`.
    mean_squared_errors : ndarray of shape (n_groups, 2)
        Mean squared errors of the margin, as in `DesignMeasurements`.

    Returns
    -------
    dict of str to float
        Values by the `measure` name of `boundaries.csv`. Errors and their bias and
        variance terms are rates, not percentages.
    """
    n_members = offsets.shape[1]
    mean_added_errors = added_errors.mean(axis=0)
    single_error = mean_added_errors[SINGLE_COLUMN]
    averaged_error = mean_added_errors[AVERAGED_COLUMN]
    nearest_error = mean_added_errors[NEAREST_COLUMN]

    # Eq. 16 for a single member.
    predicted_error = _PIECE_WEIGHTS @ np.mean(offsets**2, axis=(0, 1))
    independent_variance = _PIECE_WEIGHTS @ offsets.var(axis=1, ddof=1).mean(axis=0)
    squared_bias = _compute_squared_bias(offsets.mean(axis=1))

    # δ includes the common bias, so the factor (1 + δ(N − 1)) / N also covers Eq. 17.
    delta = 1 - independent_variance / predicted_error
    # `global_delta` is the correlation over the whole plane, not only at the boundary.
    single_mse = mean_squared_errors[:, SINGLE_COLUMN].sum()
    averaged_mse = mean_squared_errors[:, AVERAGED_COLUMN].sum()
    global_delta = (n_members * averaged_mse / single_mse - 1) / (n_members - 1)

    bayes_error = CIRCLE_PROBLEM.compute_bayes_error()

    def recover_bayes_error(delta: float) -> float:
        return theory.recovered_bayes_error(
            bayes_error + single_error, bayes_error + averaged_error, n_members, delta
        ).item()

    return {
        "single": single_error,
        "averaged": averaged_error,
        "gain": single_error - averaged_error,
        "added_over_line": n_members * averaged_error / single_error,
        "bias": squared_bias,
        "variance": predicted_error - squared_bias,
        "common_variance": predicted_error - squared_bias - independent_variance,
        "own_variance": independent_variance,
        "predicted_single": predicted_error,
        "added_over_predicted": single_error / predicted_error,
        # Three fractions of a single member's added error, which sum to 1: Eq. 16's
        # prediction, the remainder due to the nearest crossing, and other crossings.
        "share_predicted": predicted_error / single_error,
        "share_displaced": (nearest_error - predicted_error) / single_error,
        "share_stray": 1 - nearest_error / single_error,
        "correlation": delta,
        "reduction": single_error / averaged_error,
        "predicted_reduction": 1 / theory.correlated_factor(n_members, delta).item(),
        "recovered_bayes": recover_bayes_error(delta),
        "recovered_bayes_everywhere": recover_bayes_error(global_delta),
    }


def compute_bias_statistics(
    first_offsets: FloatArray, second_offsets: FloatArray
) -> dict[str, float]:
    """Measure the similarity of two member types trained on the same training sets.

    Parameters
    ----------
    first_offsets, second_offsets : ndarray of shape (n_groups, n_members, n_pieces)
        Offsets b of each type's members.

    Returns
    -------
    dict of str to float
        bias_left
            1/z² for an ensemble with equal numbers of both types.
        bias_correlation
            Uncentred correlation, along the boundary, of the two types' mean offsets
            over all training sets.
        correlation_given_training
            The same for the mean offsets on one training set, pooled over the groups
            and corrected for the members' independent variance.
    """
    first_means = first_offsets.mean(axis=1)
    second_means = second_offsets.mean(axis=1)

    mixed_squared_bias = _compute_squared_bias((first_means + second_means) / 2)
    first_squared_bias = _compute_squared_bias(first_means)
    second_squared_bias = _compute_squared_bias(second_means)
    unmixed_squared_bias = (first_squared_bias + second_squared_bias) / 2

    first_bias = np.sqrt(_PIECE_WEIGHTS) * first_means.mean(axis=0)
    second_bias = np.sqrt(_PIECE_WEIGHTS) * second_means.mean(axis=0)
    bias_scale = np.sqrt((first_bias @ first_bias) * (second_bias @ second_bias))

    cross_moment = _PIECE_WEIGHTS @ np.mean(first_means * second_means, axis=0)
    first_common_error = _compute_common_error(first_offsets)
    second_common_error = _compute_common_error(second_offsets)
    # Sampling error can make either bias-corrected estimate negative.
    common_error_scale = np.sqrt(np.abs(first_common_error * second_common_error))

    return {
        "bias_left": mixed_squared_bias / unmixed_squared_bias,
        "bias_correlation": first_bias @ second_bias / bias_scale,
        "correlation_given_training": cross_moment / common_error_scale,
    }


def _estimate_gains(
    measurements: DesignMeasurements, baseline: DesignMeasurements, baseline_name: str
) -> dict[str, Estimate]:
    """Estimate an average's paired gain over the members and average of `baseline`."""
    averaged_errors = measurements.added_errors[:, AVERAGED_COLUMN]
    gains_over_single = baseline.added_errors[:, SINGLE_COLUMN] - averaged_errors
    gains_over_average = baseline.added_errors[:, AVERAGED_COLUMN] - averaged_errors
    return {
        f"gain_over_{baseline_name}": estimate_mean(gains_over_single),
        f"gain_over_{baseline_name}_average": estimate_mean(gains_over_average),
    }


def _compare_mixed_ensemble(
    mixed: DesignMeasurements,
    baseline: DesignMeasurements,
    alternative: DesignMeasurements,
) -> dict[str, Estimate]:
    """Compare a mixed ensemble with the unmixed ensembles of its two member types.

    Return `compute_bias_statistics` of the two types, and the mixed ensemble's added
    error divided by that of the better unmixed ensemble.
    """
    estimates = estimate_by_jackknife(
        compute_bias_statistics,
        first_offsets=baseline.offsets,
        second_offsets=alternative.offsets,
    )
    mixed_errors = mixed.added_errors[:, AVERAGED_COLUMN]
    best_unmixed_errors = min(
        baseline.added_errors[:, AVERAGED_COLUMN],
        alternative.added_errors[:, AVERAGED_COLUMN],
        key=np.mean,
    )
    estimates["over_better_half"] = estimate_ratio(mixed_errors, best_unmixed_errors)
    return estimates


def _compute_squared_bias(offsets: FloatArray) -> float:
    """Return the added error rate due to the mean of `offsets` over the groups.

    `offsets` has shape (n_groups, n_pieces). The variance of the sample mean is
    subtracted from its square, to make the estimate unbiased.
    """
    variance_of_mean = offsets.var(axis=0, ddof=1) / len(offsets)
    return _PIECE_WEIGHTS @ (offsets.mean(axis=0) ** 2 - variance_of_mean)


def _compute_common_error(offsets: FloatArray) -> float:
    """Return the added error rate due to the offset common to a group's members.

    `offsets` has shape (n_groups, n_members, n_pieces). The variance of the mean over
    members is subtracted from its square, to make the estimate unbiased.
    """
    variance_of_mean = offsets.var(axis=1, ddof=1) / offsets.shape[1]
    return _PIECE_WEIGHTS @ np.mean(
        offsets.mean(axis=1) ** 2 - variance_of_mean, axis=0
    )
