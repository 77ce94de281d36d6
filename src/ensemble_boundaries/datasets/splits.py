"""Train/test splits, input scaling and label noise for one repeat."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..ensemble.scaling import Standardiser
from ..utils.types import FloatArray, IntArray
from .sources import Sample


class Split(NamedTuple):
    """Row indices of a train/test split.

    Attributes
    ----------
    train : ndarray of shape (n_train,)
        Indices of the training rows.
    test : ndarray of shape (n_test,)
        Indices of the test rows.
    """

    train: IntArray
    test: IntArray


Splitter = Callable[[Sample, np.random.Generator], Split]
"""Function of (sample, rng) that splits the sample's rows."""

Scaler = Callable[[FloatArray, IntArray], FloatArray]
"""Function of (inputs, train_indices) that scales all rows by training statistics."""


@dataclass(frozen=True)
class RandomHalfSplit:
    """Random, unstratified 50/50 `Splitter`. An odd row goes to the training set.

    Attributes
    ----------
    group_duplicates : bool
        Whether rows with identical inputs, or with the same ID in `Sample.groups`, stay
        on the same side of the split.
    max_train_size, max_test_size : int or None
        Maximum number of rows on each side. Larger halves are subsampled at random.
    """

    group_duplicates: bool = False
    max_train_size: int | None = None
    max_test_size: int | None = None

    def __call__(self, sample: Sample, rng: np.random.Generator) -> Split:
        train, test = np.array_split(rng.permutation(len(sample.classes)), 2)
        if self.group_duplicates:
            train, test = _split_groups_in_half(sample, rng)
        return Split(train[: self.max_train_size], test[: self.max_test_size])


def _split_groups_in_half(sample: Sample, rng: np.random.Generator) -> Split:
    """Add random groups to the training set until it has at least half of the rows."""
    n_samples = len(sample.inputs)
    if sample.groups is None:
        group_ids = find_duplicate_rows(sample.inputs)
    else:
        _, group_ids = np.unique(sample.groups, return_inverse=True)
    group_sizes = np.bincount(group_ids)
    group_order = rng.permutation(len(group_sizes))
    cumulative_sizes = np.cumsum(group_sizes[group_order])
    n_train_groups = int(np.searchsorted(cumulative_sizes, n_samples / 2)) + 1
    # Reserve at least one group for the test set.
    n_train_groups = min(n_train_groups, len(group_sizes) - 1)
    is_train = np.isin(group_ids, group_order[:n_train_groups])
    # Shuffle, so that truncating either side gives a random subset of a sorted file.
    indices = rng.permutation(n_samples)
    return Split(indices[is_train[indices]], indices[~is_train[indices]])


def find_duplicate_rows(inputs: FloatArray) -> IntArray:
    """Assign the same group ID to identical rows.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Rows to compare. Two NaNs count as equal.

    Returns
    -------
    ndarray of shape (n_samples,)
        Consecutive group IDs, starting at 0.
    """
    nan_free_inputs = np.nan_to_num(inputs, nan=np.inf)
    _, group_ids = np.unique(nan_free_inputs, axis=0, return_inverse=True)
    return group_ids


@dataclass(frozen=True)
class PredefinedSplit:
    """`Splitter` for generated data, in which the training rows come first.

    Attributes
    ----------
    n_train : int
        Number of training rows. The remaining rows are the test set.
    """

    n_train: int

    def __call__(self, sample: Sample, rng: np.random.Generator) -> Split:
        indices = np.arange(len(sample.classes))
        return Split(indices[: self.n_train], indices[self.n_train :])


def skip_scaling(inputs: FloatArray, train_indices: IntArray) -> FloatArray:
    """Apply no scaling, as the paper's datasets are already imputed and scaled.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training and test rows.
    train_indices : ndarray of shape (n_train,)
        Ignored.

    Returns
    -------
    ndarray of shape (n_samples, n_features)
        `inputs` itself.
    """
    return inputs


def standardise_inputs(inputs: FloatArray, train_indices: IntArray) -> FloatArray:
    """Impute and standardise all rows with the statistics of the training rows.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training and test rows, with NaN for missing values.
    train_indices : ndarray of shape (n_train,)
        Rows on which the `Standardiser` is fitted.

    Returns
    -------
    ndarray of shape (n_samples, n_features)
        Transformed rows.
    """
    return Standardiser.from_inputs(inputs[train_indices]).transform(inputs)


def flip_labels(
    classes: IntArray, n_classes: int, fraction: float, rng: np.random.Generator
) -> IntArray:
    """Replace a random subset of the labels with other, uniformly drawn classes.

    For the same state of `rng`, the flips at a larger `fraction` include those at a
    smaller one.

    Parameters
    ----------
    classes : ndarray of shape (n_samples,)
        Class indices in [0, n_classes).
    n_classes : int
        Number of classes, at least 2.
    fraction : float
        Fraction of the labels to flip, in [0, 1].
    rng : numpy.random.Generator
        Source of randomness.

    Returns
    -------
    ndarray of shape (n_samples,)
        Noisy labels, of which `round(fraction * n_samples)` differ from `classes`.
    """
    n_samples = len(classes)
    ranks = rng.permutation(n_samples)
    wrong_classes = (classes + rng.integers(1, n_classes, n_samples)) % n_classes
    return np.where(ranks < round(fraction * n_samples), wrong_classes, classes)
