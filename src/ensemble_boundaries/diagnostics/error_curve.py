"""Measure the error rate against ensemble size, on random subsets of the members."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..estimator.work_limits import check_work_limit
from ..utils.types import BoolArray, FloatArray, IntArray
from .combiners import ClassIndices
from .members import EnsembleOutputs, iter_blocks
from .strata import Counts, Stratum

# Up to this many members, every size is measured; above it, a log-spaced grid.
_MAX_MEMBERS_FOR_FULL_GRID = 20
_N_LOG_SPACED_SIZES = 11
_MIN_PERMUTATIONS = 24
# A count of permutations must fit in a uint8.
_MAX_PERMUTATIONS = 200
# Estimated run time up to which more than `_MIN_PERMUTATIONS` are drawn.
_TIME_BUDGET_NANOSECONDS = 2e8


class ErrorCurve(NamedTuple):
    """Error rates of member subsets by size. The last size is the full ensemble.

    Attributes
    ----------
    sizes : ndarray of shape (n_sizes,)
        Members per sample. If that varies between samples, it is the constant
        number that would give the same error.
    errors : ndarray of shape (n_sizes,)
        Mean error rate at each size.
    subset_stds : ndarray of shape (n_sizes,)
        Standard deviation of the error rate across the subsets of each size.
    ensemble_std : float
        Standard deviation of the error rate across new ensembles of the full size.
    covariance : ndarray of shape (n_sizes, n_sizes)
        Covariance of `errors`, from the sampling of samples and of permutations.
    same_parity : ndarray of bool, shape (n_sizes,)
        Sizes with the same parity as the full size. An even number of votes can
        tie, and so has the error of one vote fewer; these sizes are free of that
        odd-even oscillation.
    n_samples : int
        Number of samples that the curve represents.
    """

    sizes: FloatArray
    errors: FloatArray
    subset_stds: FloatArray
    ensemble_std: float
    covariance: FloatArray
    same_parity: BoolArray
    n_samples: int


class _MarginalCounts:
    """Counts of (permutation, sample) pairs at each size, summed over either axis."""

    def __init__(self, n_sizes: int, n_permutations: int, n_samples: int) -> None:
        self.by_permutation: IntArray = np.zeros((n_sizes, n_permutations), int)
        self.by_sample: NDArray[np.uint8] = np.zeros((n_sizes, n_samples), np.uint8)

    def add_block(self, block: slice, indicator: BoolArray) -> None:
        """Count `indicator`, of shape (n_sizes, n_permutations, block length)."""
        self.by_permutation += indicator.sum(axis=2, dtype=np.int32)
        self.by_sample[:, block] = indicator.view(np.uint8).sum(axis=1, dtype=np.uint8)


def measure_error_curves(
    ensemble: EnsembleOutputs, y: ClassIndices, offset: float, strata: list[Stratum]
) -> list[ErrorCurve]:
    """Measure the error rate of prefixes of random permutations of the members.

    A sample counts for a subset only if at least one of the subset's members is
    present for it.

    Parameters
    ----------
    ensemble : EnsembleOutputs
        Member outputs.
    y : ndarray of shape (n_samples,)
        True class indices.
    offset : float
        The error is assumed linear in 1 / (size + `offset`). Sizes that vary
        between samples are averaged on that scale.
    strata : list of Stratum
        A partition of the samples.

    Returns
    -------
    list of ErrorCurve
        One for each stratum.
    """
    sizes = _select_sizes(ensemble.n_members)
    subsets = _draw_nested_subsets(ensemble, sizes)
    curves = [
        _measure_stratum(ensemble, y, offset, stratum, subsets) for stratum in strata
    ]

    # Size 1 is computed exactly, over all members, rather than sampled.
    n_errors = ensemble.n_present - ensemble.count_correct_members(y)
    for curve, stratum in zip(curves, strata, strict=True):
        n_present = ensemble.n_present[stratum.indices]
        weights = stratum.compute_weights(n_present)
        curve.errors[0] = _compute_error_rate(
            n_errors[stratum.indices], n_present, stratum, weights
        )
    return curves


def compute_ensemble_error(
    ensemble: EnsembleOutputs, y: ClassIndices, strata: list[Stratum]
) -> float:
    """Compute the full ensemble's error rate.

    Parameters
    ----------
    ensemble : EnsembleOutputs
        Member outputs.
    y : ndarray of shape (n_samples,)
        True class indices.
    strata : list of Stratum
        A partition of the samples. One that has no member gets its cell's error rate.

    Returns
    -------
    float in [0, 1]
    """
    has_member = ensemble.n_present > 0
    is_error = has_member & (ensemble.predictions != y)
    n_errors = 0.0
    for stratum in strata:
        weights = stratum.compute_weights(has_member[stratum.indices])
        n_errors += float(weights @ stratum.sum_by_cell(is_error[stratum.indices]))
    return n_errors / ensemble.n_samples


def _measure_stratum(
    ensemble: EnsembleOutputs,
    y: ClassIndices,
    offset: float,
    stratum: Stratum,
    subsets: BoolArray,
) -> ErrorCurve:
    n_sizes, n_permutations, n_members = subsets.shape
    n_samples = len(stratum.indices)
    error_counts = _MarginalCounts(n_sizes, n_permutations, n_samples)
    total_counts = _MarginalCounts(n_sizes, n_permutations, n_samples)
    inverse_size_sums = np.zeros(n_sizes)

    # A small ensemble has few distinct subsets, so each is combined only once.
    unique_subsets, inverse = _deduplicate_subsets(subsets)
    values_per_sample = len(ensemble.classes) * max(n_members, inverse.size)
    for block in iter_blocks(n_samples, values_per_sample):
        # Slicing avoids a copy.
        samples = block if n_samples == ensemble.n_samples else stratum.indices[block]
        outputs = ensemble.read_block(samples)
        predictions = ensemble.combiner.predict_subsets(outputs, unique_subsets)
        is_error = (predictions != y[samples])[inverse]
        is_error[-1] = ensemble.predictions[samples] != y[samples]
        if ensemble.present is not None:
            present = ensemble.present[:, samples]
            n_present = (unique_subsets.astype(np.float32) @ present)[inverse]
            has_member = n_present > 0
            is_error &= has_member
            total_counts.add_block(block, has_member)
            inverse_size_sums += np.sum(
                has_member / np.maximum(1, n_present + offset), axis=(1, 2)
            )
        error_counts.add_block(block, is_error)

    sizes = subsets[:, 0].sum(axis=1)
    if ensemble.present is None:
        total_counts.by_permutation[:] = n_samples
        total_counts.by_sample[:] = n_permutations
        effective_sizes = sizes.astype(float)
    else:
        # A small subset may have no member for any sample of a small stratum.
        is_empty = inverse_size_sums == 0
        first_size_index = np.argmin(is_empty)
        source_indices = np.maximum(np.arange(n_sizes), first_size_index)
        for counts in (error_counts, total_counts):
            counts.by_permutation = counts.by_permutation[source_indices]
            counts.by_sample = counts.by_sample[source_indices]
        n_pairs = total_counts.by_permutation.sum(axis=1)
        harmonic_means = n_pairs / inverse_size_sums[source_indices]
        effective_sizes = np.maximum.accumulate(harmonic_means - offset)
    return _build_curve(sizes, effective_sizes, error_counts, total_counts, stratum)


def _compute_error_rate(
    error_counts: Counts, total_counts: Counts, stratum: Stratum, weights: FloatArray
) -> float:
    """Pool counts of shape (n_stratum_samples,), with a weight for each cell."""
    n_errors = weights @ stratum.sum_by_cell(error_counts)
    return float(n_errors / (weights @ stratum.sum_by_cell(total_counts)))


def _select_sizes(n_members: int) -> IntArray:
    """Return every size, or else 1, 2, 3, half of `n_members` and a log-spaced grid."""
    if n_members <= _MAX_MEMBERS_FOR_FULL_GRID:
        return np.arange(1, n_members + 1)
    grid = np.geomspace(2, n_members, _N_LOG_SPACED_SIZES)
    same_parity_grid = n_members - 2 * np.round((n_members - grid) / 2).astype(np.int64)
    return np.union1d(same_parity_grid, [1, 2, 3, n_members // 2])


def _draw_nested_subsets(ensemble: EnsembleOutputs, sizes: IntArray) -> BoolArray:
    """Return permutation prefixes as a mask (n_sizes, n_permutations, n_members)."""
    scores_per_permutation = len(sizes) * ensemble.n_samples * len(ensemble.classes)
    cost_per_score = ensemble.combiner.relative_cost * (2 + ensemble.n_members / 50)
    cost_per_permutation = scores_per_permutation * cost_per_score
    check_work_limit(_MIN_PERMUTATIONS * cost_per_permutation)
    n_within_budget = _TIME_BUDGET_NANOSECONDS / cost_per_permutation
    n_permutations = int(np.clip(n_within_budget, _MIN_PERMUTATIONS, _MAX_PERMUTATIONS))

    member_indices = np.tile(np.arange(ensemble.n_members), (n_permutations, 1))
    ranks = np.random.default_rng(0).permuted(member_indices, axis=1)
    return ranks < sizes[:, None, None]


def _deduplicate_subsets(subsets: BoolArray) -> tuple[BoolArray, IntArray]:
    """Return the unique subsets and the inverse index (n_sizes, n_permutations)."""
    flattened = subsets.reshape(-1, subsets.shape[2])
    _, first_indices, inverse = np.unique(
        np.packbits(flattened, axis=1), axis=0, return_index=True, return_inverse=True
    )
    return flattened[first_indices], inverse.reshape(subsets.shape[:2])


def _build_curve(
    sizes: IntArray,
    effective_sizes: FloatArray,
    error_counts: _MarginalCounts,
    total_counts: _MarginalCounts,
    stratum: Stratum,
) -> ErrorCurve:
    errors, sample_covariance = _pool_samples(error_counts, total_counts, stratum)
    n_pairs = total_counts.by_permutation.sum(axis=1, keepdims=True)
    unweighted_errors = error_counts.by_permutation.sum(axis=1, keepdims=True) / n_pairs
    permutation_residuals = (
        error_counts.by_permutation - unweighted_errors * total_counts.by_permutation
    )
    permutation_effects = permutation_residuals / n_pairs
    samples_per_subset = total_counts.by_permutation.mean(axis=1)
    subset_stds = permutation_residuals.std(axis=1) / samples_per_subset
    covariance = sample_covariance + permutation_effects @ permutation_effects.T

    # The mean of n of N members has variance (1/n − 1/N) σ² about the mean of all N.
    # At n = N/2 that is σ²/N, the variance of the mean of all N about its limit.
    half_index = np.searchsorted(sizes, sizes[-1] // 2)
    ensemble_std = subset_stds[half_index] / np.sqrt(sizes[-1] / sizes[half_index] - 1)
    same_parity = sizes % 2 == sizes[-1] % 2
    return ErrorCurve(
        effective_sizes,
        errors,
        subset_stds,
        float(ensemble_std),
        covariance,
        same_parity,
        len(stratum.indices),
    )


def _pool_samples(
    error_counts: _MarginalCounts, total_counts: _MarginalCounts, stratum: Stratum
) -> tuple[FloatArray, FloatArray]:
    """Return each size's error rate, and their covariance from sampling the samples."""
    n_sizes, n_samples = error_counts.by_sample.shape
    weights = np.array([stratum.compute_weights(row) for row in total_counts.by_sample])
    size_counts = zip(
        error_counts.by_sample, total_counts.by_sample, weights, strict=True
    )
    errors = np.array(
        [
            _compute_error_rate(n_errors, n_totals, stratum, size_weights)
            for n_errors, n_totals, size_weights in size_counts
        ]
    )
    covariance = np.zeros((n_sizes, n_sizes))
    for block in iter_blocks(n_samples, n_sizes):
        expected_counts = errors[:, None] * total_counts.by_sample[:, block]
        residuals = error_counts.by_sample[:, block] - expected_counts
        effects = residuals * weights[:, stratum.cells[block]] / n_samples
        covariance += effects @ effects.T
    return errors, covariance
