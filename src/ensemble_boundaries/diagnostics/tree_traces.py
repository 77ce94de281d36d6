"""Tests of whether given samples are those that decision trees were grown on.

See `memorisation` for what counts as evidence.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import special

from ..utils.types import FloatArray, IntArray
from .bags import BaggedMember
from .combiners import ClassIndices
from .members import Model

_MIN_COVERAGE_EVIDENCE = 12
_MIN_SOLE_SAMPLES = 20
_MIDPOINT_LEVEL = 1e-8
_MAX_SPLITS = 1000
# In a column with more repeated values, held-out samples often reproduce a threshold.
_MAX_REPEATED_FRACTION = 0.2


def has_leaf_traces(
    trees: Sequence[Model], leaves: Iterable[IntArray], y: ClassIndices
) -> bool:
    """Test whether the samples fill the trees' smallest leaves as training rows do.

    Either every class of every leaf has a sample, as with the whole training set in
    any order. Or many samples meet a single training row of their class in a leaf, and
    none meets zero, as with a subset of the rows that every tree was trained on.

    Parameters
    ----------
    trees : sequence of sklearn.tree._tree.Tree
        The `tree_` of classification trees that have the same classes.
    leaves : iterable of ndarray of shape (n_samples,)
        The leaf of each sample in each tree.
    y : ndarray of shape (n_samples,)
        The samples' indices into the trees' classes.

    Returns
    -------
    bool
    """
    coverage_evidence = 0.0
    is_sole_sample = np.zeros(len(y), dtype=bool)
    covers_leaves = True
    is_supported = True
    for tree, tree_leaves in zip(trees, leaves, strict=True):
        training_counts = _estimate_class_counts(tree)
        if y.max() >= training_counts.shape[1]:
            return False
        cells = np.ravel_multi_index((tree_leaves, y), training_counts.shape)
        counts = np.bincount(cells, minlength=training_counts.size)
        covers_leaves &= bool(counts[training_counts.ravel() > 0].all())
        supports = training_counts.ravel()[cells]
        is_supported &= bool(supports.all())
        if not covers_leaves and not is_supported:
            return False
        if covers_leaves:
            coverage_evidence += _compute_coverage_evidence(training_counts, y)
        is_sole_sample |= (counts[cells] == 1) & (np.round(supports) == 1)

    # The trees share training rows, so their evidence is not independent.
    min_evidence = _MIN_COVERAGE_EVIDENCE * math.sqrt(len(trees))
    if covers_leaves and coverage_evidence > min_evidence:
        return True
    return is_supported and bool(is_sole_sample.sum() >= _MIN_SOLE_SAMPLES)


def has_split_midpoints(trees: Sequence[BaggedMember], X: FloatArray) -> bool:
    """Test whether thresholds lie exactly midway between the nearest samples.

    A threshold is the midpoint of two training values. With continuous features, this
    finds any large part of the training set, whatever the trees' number and depth.

    Parameters
    ----------
    trees : sequence of BaggedMember
        Classification or regression trees.
    X : ndarray of float32, shape (n_samples, n_features)
        Samples.

    Returns
    -------
    bool
    """
    is_tie = np.diff(np.sort(X, axis=0), axis=0) == 0
    chances = 2 * (1 + is_tie.sum(axis=0)) / len(X)
    is_continuous = chances <= _MAX_REPEATED_FRACTION
    if not is_continuous.any():
        return False
    # Trees may share a split, which counts once.
    matches: dict[tuple[int, float], bool] = {}
    for tree, features in trees:
        nodes = tree.tree_
        split_nodes, midpoints = _find_midpoints(nodes, X[:, features])
        columns = np.arange(X.shape[1])[features][nodes.feature[split_nodes]]
        thresholds = nodes.threshold[split_nodes]
        for index in np.flatnonzero(is_continuous[columns]):
            split = (columns[index], thresholds[index])
            matches[split] = midpoints[index] == thresholds[index]
        if len(matches) >= _MAX_SPLITS:
            break
    if not matches:
        return False
    chance = chances[[column for column, _ in matches]].mean()
    p_value = special.bdtrc(sum(matches.values()) - 1, len(matches), chance)
    return bool(p_value < _MIDPOINT_LEVEL)


def _find_midpoints(tree: Model, X: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return the nodes that split the samples, and the middle of each one's gap."""
    rows, nodes = tree.decision_path(X).nonzero()
    is_split = tree.feature[nodes] >= 0
    rows, nodes = rows[is_split], nodes[is_split]
    values = X[rows, tree.feature[nodes]].astype(np.float64)
    goes_left = values <= tree.threshold[nodes]
    lower, upper = np.full((2, tree.node_count), np.nan)
    np.fmax.at(lower, nodes[goes_left], values[goes_left])
    np.fmin.at(upper, nodes[~goes_left], values[~goes_left])
    midpoints = lower / 2 + upper / 2
    split_nodes = np.flatnonzero(~np.isnan(midpoints))
    return split_nodes, midpoints[split_nodes]


def _estimate_class_counts(tree: Model) -> FloatArray:
    """Return the leaves' training rows as (n_nodes, n_classes), exact where pure."""
    leaf_sizes = tree.n_node_samples * (tree.children_left < 0)
    fractions = tree.value[:, 0]
    counts = np.maximum(1, fractions * leaf_sizes[:, None])
    return counts * (fractions > 0) * (leaf_sizes > 0)[:, None]


def _compute_coverage_evidence(training_counts: FloatArray, y: ClassIndices) -> float:
    """Return −log P(held-out samples reach every class of every leaf).

    The mass around k training rows is Gamma(k)-distributed, so the number of held-out
    samples there is negative binomial.
    """
    class_sizes = training_counts.sum(axis=0)
    pooled_sizes = class_sizes + np.bincount(y, minlength=len(class_sizes))
    training_fractions = class_sizes / np.maximum(1, pooled_sizes)
    empty_chances = (training_fractions**training_counts)[training_counts > 0]
    return -float(np.log1p(-empty_chances).sum())
