"""Statistical tests of whether a model was trained on given samples.

High accuracy is no evidence, since a problem may be easy. Nor is a row that equals a
training row, which is ordinary in categorical data. Each test looks instead for a trace
of the training sample itself, which another sample of the same population would lack.
"""

import math

import numpy as np
import pandas as pd
from scipy import special

from ..utils.types import BoolArray, FloatArray, IntArray

_MIN_IN_BAG_Z_SCORE = 5
_PATTERN_LEVEL = 1e-3
_MAX_PATTERNS = 200
_N_PATTERN_SHUFFLES = 2
# Bound on the fraction of held-out error patterns that fit a training row, as that of
# a near neighbour with the same label does.
_CHANCE_MATCH_RATE = 0.6
_COPY_LEVEL = 1e-6
_MAX_COPY_COUNT = 3
_MIN_COPIED_FRACTION = 0.1


def has_in_bag_advantage(label_probabilities: FloatArray, in_bag: BoolArray) -> bool:
    """Test whether sample i is predicted better by the members trained on row i.

    This finds training rows in their original positions, for any type of member.

    Parameters
    ----------
    label_probabilities : ndarray of shape (n_members, n_samples)
        Each member's probability of each sample's label.
    in_bag : ndarray of bool, shape (n_members, n_training_samples)
        Which training rows are in each member's bag.

    Returns
    -------
    bool
    """
    n_samples = min(label_probabilities.shape[1], in_bag.shape[1])
    residuals = _centre_both_axes(label_probabilities[:, :n_samples])
    products = residuals * _centre_both_axes(in_bag[:, :n_samples])
    return bool(products.sum() > _MIN_IN_BAG_Z_SCORE * np.linalg.norm(products) > 0)


def has_bag_error_patterns(label_probabilities: FloatArray, in_bag: BoolArray) -> bool:
    """Test whether the members that rule out a label all lack one training row.

    A tree or a nearest-neighbour member gives a positive probability to the label of
    each row in its bag. This finds training rows in any order, and subsets of them.

    Parameters
    ----------
    label_probabilities : ndarray of shape (n_members, n_samples)
        Each member's probability of each sample's label.
    in_bag : ndarray of bool, shape (n_members, n_training_samples)
        Which training rows are in each member's bag.

    Returns
    -------
    bool
    """
    rules_out = label_probabilities == 0
    _, first_indices, copy_counts = np.unique(
        np.packbits(rules_out, axis=0), axis=1, return_index=True, return_counts=True
    )
    packed_bags = np.packbits(in_bag, axis=1)
    # A row that is in no bag would fit any pattern.
    candidates = np.packbits(in_bag.any(axis=0))

    def has_matching_training_row(pattern: BoolArray) -> bool:
        return bool(np.any(candidates & ~np.bitwise_or.reduce(packed_bags[pattern])))

    rng = np.random.default_rng(0)
    n_ruling_out = rules_out[:, first_indices].sum(axis=0)
    matched_copy_counts = []
    n_unmatched = 0
    for index in np.argsort(-n_ruling_out, kind="stable")[:_MAX_PATTERNS]:
        pattern = rules_out[:, first_indices[index]]
        shuffles = (rng.permutation(pattern) for _ in range(_N_PATTERN_SHUFFLES))
        if any(map(has_matching_training_row, shuffles)):
            continue
        if has_matching_training_row(pattern):
            matched_copy_counts.append(copy_counts[index])
        else:
            n_unmatched += copy_counts[index]
    if not matched_copy_counts:
        return False

    # Where rows repeat, a held-out row is likelier to have a copy among the training
    # rows. Its expected number of them follows from its copies among the samples.
    size_ratio = in_bag.shape[1] / label_probabilities.shape[1]
    expected_copies = (np.mean(matched_copy_counts) - 1) * size_ratio
    chance_rate = 1 - (1 - _CHANCE_MATCH_RATE) * math.exp(-expected_copies)
    n_matched = len(matched_copy_counts)
    p_value = special.bdtrc(n_matched - 1, n_matched + n_unmatched, chance_rate)
    return bool(p_value < _PATTERN_LEVEL)


def has_copied_rows(rows: FloatArray, training_rows: FloatArray) -> bool:
    """Test whether equal rows lie on opposite sides more often than by chance.

    In two samples of one population, the copies of a row are split between them at
    random. A training row that is passed again has equally many on each side.

    Parameters
    ----------
    rows : ndarray of shape (n_samples, n_columns)
        The samples, or values that identify them.
    training_rows : ndarray of shape (n_training_samples, n_columns)
        The same for the training samples.

    Returns
    -------
    bool
    """
    hashes = np.concatenate([hash_rows(rows), hash_rows(training_rows)])
    codes, _ = pd.factorize(hashes)
    totals = np.bincount(codes)
    counts = np.bincount(codes[: len(rows)], minlength=len(totals))
    is_tested = (totals % 2 == 0) & (totals <= 2 * _MAX_COPY_COUNT)
    halves = totals[is_tested] // 2
    is_even_split = counts[is_tested] == halves
    if halves[is_even_split].sum() < _MIN_COPIED_FRACTION * len(rows):
        return False
    fraction = len(rows) / len(codes)
    chances = special.comb(2 * halves, halves) * (fraction * (1 - fraction)) ** halves
    p_value = special.bdtrc(is_even_split.sum() - 1, len(halves), chances.mean())
    return bool(p_value < _COPY_LEVEL)


def hash_rows(rows: object) -> IntArray:
    """Hash each row of a dense table.

    Parameters
    ----------
    rows : array-like of shape (n_samples, n_columns)
        Any values.

    Returns
    -------
    ndarray of shape (n_samples,)
    """
    frame = pd.DataFrame(np.asarray(rows), copy=False)
    hashes: IntArray = pd.util.hash_pandas_object(frame, index=False).to_numpy()
    return hashes


def _centre_both_axes(values: FloatArray | BoolArray) -> FloatArray:
    centred = values - values.mean(axis=0)
    return centred - centred.mean(axis=1, keepdims=True)
