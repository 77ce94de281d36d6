"""Partition patterns into four separable subsets and the ICS (Windeatt's Section 3).

Each of two rounds scores the patterns by h and extracts one subset from each class. The
patterns that neither round extracts form the inconsistently classified set (ICS).
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..utils.types import BoolArray, FloatArray
from .sensitivities import check_binary_arrays, sensitivity

# A sum below this fraction of the magnitude of its terms is treated as rounding error.
_RELATIVE_TOLERANCE = 1e-11

Denominators = Literal["own", "total", "none"]


@dataclass(frozen=True)
class Extraction:
    """The result of one round, which extracts a subset from each class.

    Attributes
    ----------
    h : ndarray of shape (n_samples,)
        Each pattern's contribution to separability; NaN if an earlier round extracted
        the pattern.
    orientation : ndarray of shape (n_members,)
        Sⱼ⁺ if it exceeds Sⱼ⁻, and −Sⱼ⁻ otherwise; see `separability`.
    taken : ndarray of bool of shape (n_samples,)
        The extracted patterns: in each class, those up to the peak of the cumulative
        sum of h in descending order.
    """

    h: FloatArray
    orientation: FloatArray
    taken: BoolArray


@dataclass(frozen=True)
class Partition:
    """The result of `partition`.

    Attributes
    ----------
    first : Extraction
        The round on all patterns.
    second : Extraction
        The round on the patterns that `first` did not extract.
    """

    first: Extraction
    second: Extraction

    @property
    def ics(self) -> BoolArray:
        """Mask (n_samples,) of the patterns in no subset. It may be all False."""
        return ~(self.first.taken | self.second.taken)


@dataclass(frozen=True)
class _RoundOptions:
    """The options of `partition` that apply to one round."""

    power: int
    denominators: Denominators
    peak: float
    first_label: bool | None
    sign: int | None = None
    against_all: bool = False


def partition(
    decisions: ArrayLike,
    labels: ArrayLike,
    *,
    power: int = 1,
    denominators: Denominators = "own",
    peak: float = 1,
    forced_sign: bool = False,
    against_all: bool = False,
    first_label: bool | None = None,
) -> Partition:
    """Extract a subset from each class, then repeat on the remaining patterns.

    The defaults are the standard reading of the paper. Each keyword argument selects an
    alternative reading.

    Parameters
    ----------
    decisions : array-like of shape (n_samples, n_members)
        Decision of each member, 0 or 1.
    labels : array-like of shape (n_samples,)
        True class, 0 or 1.
    power : int, default=1
        Exponent of the Hamming distance; see `sensitivity`.
    denominators : {"own", "total", "none"}, default="own"
        Normalisation in Eq. 5; see `separability`.
    peak : float, default=1
        End each subset where the cumulative sum of h reaches this fraction of its
        maximum; in (0, 1].
    forced_sign : bool, default=False
        If True, the second round replaces every signum(Sⱼ⁺ − Sⱼ⁻) in Eq. 5 by −1.
    against_all : bool, default=False
        If True, the second round scores each class's remaining patterns against all
        patterns of the other class.
    first_label : bool, optional
        If given, this class's subset is removed before the other class is scored. By
        default both classes are scored together.

    Returns
    -------
    Partition
    """
    decisions, labels = check_binary_arrays(decisions, labels)
    first_options = _RoundOptions(power, denominators, peak, first_label)
    second_options = replace(
        first_options, sign=-1 if forced_sign else None, against_all=against_all
    )
    all_patterns = np.ones_like(labels)
    first = _extract_subsets(decisions, labels, all_patterns, first_options)
    second = _extract_subsets(decisions, labels, ~first.taken, second_options)
    return Partition(first, second)


def separability(
    excitatory: FloatArray,
    inhibitory: FloatArray,
    *,
    denominators: Denominators = "own",
    sign: int | None = None,
) -> FloatArray:
    """Compute h, each pattern's contribution to separability (Eq. 5).

    The equation is reconstructed from the paper's text. With Sⱼ^± = Σₘ σₘⱼ^±,

        hₘ = Σⱼ signum(Sⱼ⁺ − Sⱼ⁻) · (σₘⱼ⁺ / Sⱼ⁺ − σₘⱼ⁻ / Sⱼ⁻).

    A term with a zero denominator is 0. The keyword arguments select alternative
    readings of the paper.

    Parameters
    ----------
    excitatory, inhibitory : ndarray of shape (n_samples, n_members)
        σ⁺ and σ⁻, as returned by `sensitivity`.
    denominators : {"own", "total", "none"}, default="own"
        "own" uses Sⱼ⁺ and Sⱼ⁻ as above. "total" replaces both by Sⱼ⁺ + Sⱼ⁻, and "none"
        replaces both by 1.
    sign : int, optional
        If given, replaces every signum.

    Returns
    -------
    ndarray of shape (n_samples,)
        h. Values within rounding error of zero are exactly 0.
    """
    s_plus = excitatory.sum(axis=0)
    s_minus = inhibitory.sum(axis=0)
    signum = (
        _compute_signum(s_plus, s_minus) if sign is None else np.full_like(s_plus, sign)
    )

    if denominators == "own":
        terms = excitatory / _replace_zeros_with_one(s_plus)
        terms -= inhibitory / _replace_zeros_with_one(s_minus)
    elif denominators == "total":
        total = _replace_zeros_with_one(s_plus + s_minus)
        terms = excitatory / total
        terms -= inhibitory / total
    elif denominators == "none":
        terms = np.subtract(excitatory, inhibitory, dtype=float)
    else:
        raise ValueError(
            f"denominators must be 'own', 'total' or 'none', got {denominators!r}"
        )
    return _zero_rounding_errors(terms @ signum, scale=np.abs(terms).sum(axis=1))


def _extract_subsets(
    decisions: BoolArray,
    labels: BoolArray,
    remaining: BoolArray,
    options: _RoundOptions,
) -> Extraction:
    """Score the `remaining` patterns, and extract a subset from each class."""
    if options.against_all or options.first_label is not None:
        return _extract_subsets_sequentially(decisions, labels, remaining, options)
    h, orientation = _score_patterns(decisions, labels, remaining, options)
    positive_subset = _select_subset(h, labels, options.peak)
    negative_subset = _select_subset(h, ~labels, options.peak)
    return Extraction(h, orientation, positive_subset | negative_subset)


def _extract_subsets_sequentially(
    decisions: BoolArray,
    labels: BoolArray,
    remaining: BoolArray,
    options: _RoundOptions,
) -> Extraction:
    """Extract one class at a time, scoring each within a separate pool of patterns.

    Class 0 is first unless `options.first_label` is True. The orientation is computed
    from the first class's pool.
    """
    first_class = labels == bool(options.first_label)
    second_class = ~first_class

    first_pool = (remaining | second_class) if options.against_all else remaining
    first_h, orientation = _score_patterns(decisions, labels, first_pool, options)
    first_subset = _select_subset(first_h, first_class, options.peak)

    if options.against_all:
        second_pool = remaining | first_class
    else:
        second_pool = remaining & ~first_subset
    second_h, _ = _score_patterns(decisions, labels, second_pool, options)
    second_subset = _select_subset(second_h, second_class, options.peak)

    h = np.where(first_class, first_h, second_h)
    return Extraction(h, orientation, first_subset | second_subset)


def _score_patterns(
    decisions: BoolArray, labels: BoolArray, pool: BoolArray, options: _RoundOptions
) -> tuple[FloatArray, FloatArray]:
    """Return h and the members' orientation, using only the patterns in `pool`.

    h is NaN outside `pool`.
    """
    excitatory, inhibitory = sensitivity(
        decisions[pool], labels[pool], power=options.power
    )
    h = np.full(len(labels), np.nan)
    h[pool] = separability(
        excitatory, inhibitory, denominators=options.denominators, sign=options.sign
    )
    s_plus = excitatory.sum(axis=0)
    s_minus = inhibitory.sum(axis=0)
    orientation = np.where(_compute_signum(s_plus, s_minus) > 0, s_plus, -s_minus)
    return h, orientation


def _select_subset(h: FloatArray, class_mask: BoolArray, peak: float) -> BoolArray:
    """Select a class's patterns until the cumulative h reaches `peak` of its maximum.

    With h in descending order, the sum increases while h > 0, so `peak` = 1 needs no
    sorting. Ties are selected together, and NaN is never selected.
    """
    has_positive_h = class_mask & (h > 0)
    if peak == 1 or not has_positive_h.any():
        return has_positive_h
    sorted_h = -np.sort(-h[has_positive_h])
    last_index = np.searchsorted(np.cumsum(sorted_h), peak * sorted_h.sum())
    return class_mask & (h >= sorted_h[last_index])


def _compute_signum(s_plus: FloatArray, s_minus: FloatArray) -> FloatArray:
    """Return signum(Sⱼ⁺ − Sⱼ⁻), or 0 where the difference is only rounding error."""
    return np.sign(_zero_rounding_errors(s_plus - s_minus, scale=s_plus + s_minus))


def _replace_zeros_with_one(sums: FloatArray) -> FloatArray:
    """Make `sums` safe to divide by. Where a sum is 0, its numerators are 0 too."""
    return np.where(sums > 0, sums, 1)


def _zero_rounding_errors(values: FloatArray, scale: FloatArray) -> FloatArray:
    """Set to 0 the values that are negligible relative to `scale`."""
    return np.where(np.abs(values) > _RELATIVE_TOLERANCE * scale, values, 0.0)
