"""Group the samples so that masked outputs speak for all of them.

Bags that are drawn by weight leave some samples out of bag far less often than others.
Pooled, those samples would be under-represented in every subset of the members, and
their few members would be mistaken for the average number.
"""

from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..utils.errors import InputError
from ..utils.types import FloatArray, IntArray
from .combiners import ClassIndices
from .members import MIN_MEMBERS, EnsembleOutputs

Counts = NDArray[Any]
"""Non-negative counts, of an integer or boolean dtype."""

# Significance levels. A false rejection costs little between classes, which are then
# merely weighted. Within a class it can end in a refusal.
_BETWEEN_CLASS_LEVEL = 1e-3
_WITHIN_CLASS_LEVEL = 1e-5
# The expected member counts within a stratum differ by at most this factor.
_STRATUM_RATIO = 1.5
# Fraction of a class that may systematically have under `MIN_MEMBERS` members.
_MAX_SPARSE_FRACTION = 0.02
# Fraction of a class that may have no member, if chance alone decides which samples.
_MAX_MEMBERLESS_FRACTION = 0.5


class Stratum(NamedTuple):
    """Samples that have similar expected numbers of members.

    Attributes
    ----------
    indices : ndarray of shape (n_stratum_samples,)
        Sorted sample indices, including samples that have no member.
    cells : ndarray of shape (n_stratum_samples,)
        Cell index of each sample. Within a cell, chance alone decides which members
        a sample has, so the samples that have members represent the others.
    """

    indices: IntArray
    cells: IntArray

    def compute_weights(self, counts: Counts) -> FloatArray:
        """Compute the weights that give each cell its share of the stratum.

        Parameters
        ----------
        counts : ndarray of shape (n_stratum_samples,)
            Number of observations of each sample.

        Returns
        -------
        ndarray of shape (n_cells,)
            Weight of one observation in each cell.
        """
        cell_sizes = self.sum_by_cell(np.ones(len(counts), dtype=bool))
        return cell_sizes / np.maximum(1, self.sum_by_cell(counts))

    def sum_by_cell(self, counts: Counts) -> FloatArray:
        """Sum the samples' counts within each cell.

        Parameters
        ----------
        counts : ndarray of shape (n_stratum_samples,)
            A count for each sample.

        Returns
        -------
        ndarray of shape (n_cells,)
        """
        if not self.cells.any():
            # The usual case, in which a plain sum is many times faster.
            return np.array([counts.sum()], dtype=np.float64)
        return np.asarray(np.bincount(self.cells, counts), dtype=np.float64)


def stratify_samples(ensemble: EnsembleOutputs, y: ClassIndices) -> list[Stratum]:
    """Split the samples by their expected number of members.

    Parameters
    ----------
    ensemble : EnsembleOutputs
        Member outputs.
    y : ndarray of shape (n_samples,)
        True class indices.

    Returns
    -------
    list of Stratum
        A single stratum with one cell, if chance explains the differences.

    Raises
    ------
    InputError
        If the samples that have enough members do not represent some class.
    """
    all_samples = Stratum(np.arange(len(y)), np.zeros(len(y), np.int8))
    if ensemble.present is None:
        return [all_samples]
    counts = ensemble.n_present
    # A mask of whole samples is one random trial per sample, not one per member.
    masks_whole_samples = np.isin(counts, (0, ensemble.n_members)).all()
    n_trials = 1 if masks_whole_samples else ensemble.n_members
    successes = counts * n_trials // ensemble.n_members
    if _is_binomial(successes, n_trials) and _has_equal_rates(successes, n_trials, y):
        return [all_samples]

    expected_counts = np.empty(len(y))
    for class_index in np.unique(y):
        in_class = y == class_index
        class_counts = counts[in_class]
        if _is_binomial(successes[in_class], n_trials):
            mean_count = class_counts.sum() / max(1, np.count_nonzero(class_counts))
            is_measured = np.mean(class_counts == 0) <= _MAX_MEMBERLESS_FRACTION
            is_represented = is_measured and mean_count >= MIN_MEMBERS
            expected_counts[in_class] = mean_count
        else:
            is_represented = np.mean(class_counts < MIN_MEMBERS) <= _MAX_SPARSE_FRACTION
            expected_counts[in_class] = _estimate_counts(class_counts)
        if not is_represented:
            _raise_unrepresented_class(ensemble.classes, class_index, class_counts)
    return _split_by_count(expected_counts, y)


def _is_binomial(successes: IntArray, n_trials: int) -> bool:
    """Test the counts for overdispersion, and for an excess of zeros."""
    rate = successes.mean() / n_trials
    if successes.min() == successes.max():
        return True
    n_samples = len(successes)
    dispersion = n_samples * successes.var() / (n_trials * rate * (1 - rate))
    dispersion_p_value = special.chdtrc(n_samples - 1, dispersion)
    n_zeros = np.count_nonzero(successes == 0)
    zeros_p_value = special.bdtrc(n_zeros - 1, n_samples, (1 - rate) ** n_trials)
    return bool(min(dispersion_p_value, zeros_p_value) > _WITHIN_CLASS_LEVEL)


def _has_equal_rates(successes: IntArray, n_trials: int, y: ClassIndices) -> bool:
    """Apply a chi-squared test to the classes' mean counts; none may be zero."""
    _, class_codes, class_sizes = np.unique(y, return_inverse=True, return_counts=True)
    class_means = np.bincount(class_codes, successes) / class_sizes
    if np.ptp(class_means) == 0 or class_means.min() == 0:
        return bool(class_means.min() > 0)
    mean = successes.mean()
    variance = mean * (1 - mean / n_trials)
    statistic = class_sizes @ (class_means - mean) ** 2 / variance
    return bool(special.chdtrc(len(class_sizes) - 1, statistic) > _BETWEEN_CLASS_LEVEL)


def _estimate_counts(counts: IntArray) -> IntArray:
    """Give the few samples under `MIN_MEMBERS` the count of the nearest other ones."""
    return np.maximum(counts, counts[counts >= MIN_MEMBERS].min(initial=counts.max()))


def _split_by_count(expected_counts: FloatArray, y: ClassIndices) -> list[Stratum]:
    log_ratios = np.log(expected_counts.max() / expected_counts)
    bins = log_ratios // np.log(_STRATUM_RATIO)
    strata = []
    for bin_index in np.unique(bins):
        indices = np.flatnonzero(bins == bin_index)
        keys = np.column_stack([y[indices], expected_counts[indices]])
        _, cells = np.unique(keys, axis=0, return_inverse=True)
        strata.append(Stratum(indices, cells))
    return strata


def _raise_unrepresented_class(
    classes: list[Any], class_index: int, counts: IntArray
) -> NoReturn:
    name = "an unknown class"
    if class_index < len(classes):
        name = f"class {classes[class_index]!r}"
    raise InputError(
        f"{np.sum(counts < MIN_MEMBERS):,} of the {len(counts):,} rows of {name} have "
        f"under {MIN_MEMBERS} out-of-bag or unmasked members, so the other rows do not "
        "represent the table; use held-out rows, more members, or bags that are not "
        "drawn by weight or by class, as with class_weight='balanced_subsample'"
    )
