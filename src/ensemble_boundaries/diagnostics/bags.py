"""Recover the training rows of each member of a forest or bagging classifier."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import BaggingClassifier

from ..utils.types import IntArray
from .members import Model


class BaggedMember(NamedTuple):
    """A member, with the columns of X that it was fitted on."""

    estimator: Model
    features: IntArray | slice


def list_members(model: Model) -> list[BaggedMember]:
    """List the members of a forest or bagging classifier.

    Parameters
    ----------
    model : estimator
        A fitted ensemble with `estimators_`.

    Returns
    -------
    list of BaggedMember
    """
    all_features = [slice(None)] * len(model.estimators_)
    features = getattr(model, "estimators_features_", all_features)
    return list(map(BaggedMember, model.estimators_, features))


def iter_bags(model: Model) -> Iterator[IntArray]:
    """Iterate over the members' bags, without holding all of a forest's in memory.

    Parameters
    ----------
    model : estimator
        A fitted forest or bagging classifier.

    Yields
    ------
    ndarray of int
        One member's training row indices, possibly repeated. Bagging yields none
        after a warm start, which discards the record of the earlier members.
    """
    if isinstance(model, BaggingClassifier):
        bags = model.estimators_samples_
        if len(bags) == len(model.estimators_):
            yield from bags
    elif hasattr(model, "samplers_"):
        yield from _list_resampled_bags(model)
    else:
        single_tree_forest = copy.copy(model)
        for tree in model.estimators_:
            single_tree_forest.estimators_ = [tree]
            yield single_tree_forest.estimators_samples_[0]


def _list_resampled_bags(forest: Model) -> list[IntArray]:
    """Return the bags of imbalanced-learn's forest, which has a sampler per tree."""
    sampled_rows = [sampler.sample_indices_ for sampler in forest.samplers_]
    if not forest.bootstrap:
        return sampled_rows
    bags = []
    for tree, rows in zip(forest.estimators_, sampled_rows, strict=True):
        n_draws = round(tree.tree_.weighted_n_node_samples[0])
        draws = np.random.RandomState(tree.random_state).randint(0, len(rows), n_draws)
        bag = rows[np.unique(draws)]
        if len(bag) != tree.tree_.n_node_samples[0]:
            # The bootstrap was weighted. The sampled rows include every bag.
            return sampled_rows
        bags.append(bag)
    return bags
