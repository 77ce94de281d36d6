"""Strategies that select the training patterns to exclude from the members.

A strategy selects one set of patterns, given the previous recursion. That set is then
split among the members, so that each excludes 1/k of it. Windeatt's strategy selects
the ICS. The oracle and the random control are strategies too, so they run the same
code.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..spectral import Partition
from ..utils.types import BoolArray, FloatArray


class SelectionContext(NamedTuple):
    """Outputs of the previous recursion, passed to `ExclusionStrategy.select`.

    Attributes
    ----------
    partition : Partition
        The previous recursion's subsets and ICS.
    outputs : ndarray of shape (n_samples, n_members)
        Its members' outputs on the training set.
    exclusion_mask : ndarray of bool, shape (n_samples, n_members)
        True where one of its members was trained without a pattern.
    labels : ndarray of bool, shape (n_samples,)
        Training labels.
    mislabelled : ndarray of bool, shape (n_samples,)
        True where a label is known to be wrong. Only oracle strategies read it.
    rng : numpy.random.Generator
        Generator for strategies that select at random.
    """

    partition: Partition
    outputs: FloatArray
    exclusion_mask: BoolArray
    labels: BoolArray
    mislabelled: BoolArray
    rng: np.random.Generator


@dataclass(frozen=True)
class ExclusionStrategy:
    """A named function that selects the patterns to exclude.

    Attributes
    ----------
    name : str
        Value of the `method` column in result tables.
    select : callable
        Maps a `SelectionContext` to a boolean mask of shape (n_samples,).
    first_k : float, default=inf
        In the first recursion, each member excludes 1/first_k of all patterns.
    """

    name: str
    select: Callable[[SelectionContext], BoolArray]
    first_k: float = math.inf

    def make_random_control(self, name: str) -> "ExclusionStrategy":
        """Make a strategy that selects the same number of patterns at random.

        Parameters
        ----------
        name : str
            Name of the new strategy.

        Returns
        -------
        ExclusionStrategy
        """
        return replace(self, name=name, select=partial(_select_shuffled, self.select))


def _select_shuffled(
    select: Callable[[SelectionContext], BoolArray], context: SelectionContext
) -> BoolArray:
    return context.rng.permutation(select(context))


def _select_ics(context: SelectionContext) -> BoolArray:
    return context.partition.ics


def _select_mislabelled_ics(context: SelectionContext) -> BoolArray:
    return context.partition.ics & context.mislabelled


def _select_correctly_labelled_ics(context: SelectionContext) -> BoolArray:
    return context.partition.ics & ~context.mislabelled


def _select_out_of_bag_errors(context: SelectionContext) -> BoolArray:
    """Select the patterns that most of their out-of-bag members misclassify."""
    is_wrong = (context.outputs > 0) != context.labels[:, None]
    n_errors = np.sum(is_wrong & context.exclusion_mask, axis=1)
    n_out_of_bag_members = np.sum(context.exclusion_mask, axis=1)
    return n_errors > n_out_of_bag_members / 2


def _select_mislabelled(context: SelectionContext) -> BoolArray:
    return context.mislabelled


def _select_second_subsets(context: SelectionContext) -> BoolArray:
    return context.partition.second.taken


def _select_ics_and_second_subsets(context: SelectionContext) -> BoolArray:
    return context.partition.ics | context.partition.second.taken


def _select_all(context: SelectionContext) -> BoolArray:
    return np.ones_like(context.partition.ics)


ICS = ExclusionStrategy("ics", _select_ics)
RANDOM = ICS.make_random_control("random")
ORACLE = ExclusionStrategy("oracle", _select_mislabelled)
SECOND = ExclusionStrategy("second", _select_second_subsets)
ICS_AND_SECOND = ExclusionStrategy("ics_and_second", _select_ics_and_second_subsets)
ALL = ExclusionStrategy("all", _select_all)
ICS_MISLEADING = ExclusionStrategy("ics_misleading", _select_mislabelled_ics)
ICS_SOUND = ExclusionStrategy("ics_sound", _select_correctly_labelled_ics)
OUT_OF_BAG = ExclusionStrategy("out_of_bag", _select_out_of_bag_errors, first_k=2)
OUT_OF_BAG_RANDOM = OUT_OF_BAG.make_random_control("out_of_bag_random")


def make_exclusion_mask(
    selected: BoolArray, k: float, n_members: int, rng: np.random.Generator
) -> BoolArray:
    """Assign 1/k of the selected patterns to each member for exclusion.

    The selected patterns are shuffled into k near-equal folds, one for each of k
    consecutive members, and are reshuffled for the next k members.

    Parameters
    ----------
    selected : ndarray of bool, shape (n_samples,)
        The patterns to split among the members.
    k : int or math.inf
        Number of folds, at least 1. With infinity, nothing is excluded.
    n_members : int
        Ensemble size.
    rng : numpy.random.Generator
        Generator for the shuffles.

    Returns
    -------
    ndarray of bool, shape (n_samples, n_members)
        True where a member excludes a pattern.

    Raises
    ------
    ValueError
        If `k` is neither a positive integer nor infinity.
    """
    exclusion_mask = np.zeros((len(selected), n_members), dtype=bool)
    if k == math.inf:
        return exclusion_mask
    if k < 1 or k != int(k):
        raise ValueError(f"k must be an integer >= 1 or math.inf, got {k}")
    n_folds = int(k)
    for first_member in range(0, n_members, n_folds):
        shuffled_indices = rng.permutation(np.flatnonzero(selected))
        for fold in range(min(n_folds, n_members - first_member)):
            exclusion_mask[shuffled_indices[fold::n_folds], first_member + fold] = True
    return exclusion_mask
