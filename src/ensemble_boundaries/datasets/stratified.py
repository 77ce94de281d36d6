"""Stratified splits that keep each group of rows together."""

import numpy as np

from ..utils.types import IntArray
from .sources import Sample
from .splits import Split


def split_stratified_halves(sample: Sample, rng: np.random.Generator) -> Split:
    """Assign a random half of each class's groups to the training set.

    Parameters
    ----------
    sample : Sample
        Rows to split.
    rng : numpy.random.Generator
        Source of randomness.

    Returns
    -------
    Split
        Sorted indices of the training and test rows.
    """
    folds = assign_folds(get_group_ids(sample), sample.classes, 2, rng)
    return Split(np.flatnonzero(folds == 0), np.flatnonzero(folds == 1))


def get_group_ids(sample: Sample) -> IntArray:
    """Return the group ID of each row.

    Parameters
    ----------
    sample : Sample
        Rows, with or without groups.

    Returns
    -------
    ndarray of shape (n_samples,)
        `sample.groups`, or a distinct ID for each row if that is None.
    """
    if sample.groups is None:
        return np.arange(len(sample.classes))
    return sample.groups


def assign_folds(
    groups: IntArray, classes: IntArray, n_folds: int, rng: np.random.Generator
) -> IntArray:
    """Assign each class's groups to folds, round-robin and in random order.

    The assignment starts at fold 0 for every class, so that fold contains even the
    rarest class. A group with several classes is stratified by the rarest of them.

    Parameters
    ----------
    groups : ndarray of shape (n_samples,)
        Group IDs in [0, n_samples).
    classes : ndarray of shape (n_samples,)
        Zero-based class indices.
    n_folds : int
        Number of folds.
    rng : numpy.random.Generator
        Source of randomness.

    Returns
    -------
    ndarray of shape (n_samples,)
        Fold index of each row, in [0, n_folds).
    """
    # Order the rows by decreasing class size, so the rarest class is written last.
    row_order = np.argsort(-np.bincount(classes)[classes], kind="stable")
    group_classes = np.full(len(groups), -1)
    group_classes[groups[row_order]] = classes[row_order]

    group_folds = np.zeros(len(groups), np.int64)
    for class_index in np.unique(classes):
        shuffled_groups = rng.permutation(np.flatnonzero(group_classes == class_index))
        group_folds[shuffled_groups] = np.arange(len(shuffled_groups)) % n_folds
    return group_folds[groups]
