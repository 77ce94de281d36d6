"""Refuse training rows that are passed as held-out rows."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    VotingClassifier,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, NuSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import _safe_indexing, check_array, indexable

from ..estimator.classifier import PartitionEnsembleClassifier
from ..utils.errors import InputError
from ..utils.types import BoolArray, FloatArray, IntArray
from .bags import BaggedMember, iter_bags, list_members
from .forests import FOREST_TYPES, validate_ensemble_input
from .members import Model, ModelInput
from .memorisation import (
    has_bag_error_patterns,
    has_copied_rows,
    has_in_bag_advantage,
    hash_rows,
)
from .tree_traces import has_leaf_traces, has_split_midpoints
from .wrappers import FittedStep, UnwrappedModel, unwrap_model

_MAX_BAGS_TO_TEST = 100
_MAX_SAMPLES_TO_TEST = 2000
_MAX_SAMPLES_FOR_MIDPOINTS = 10_000
_MAX_MEMBERS_TO_TEST = 20
_MIN_LEAVES_TO_TEST = 20
# The members' outputs identify a row. A coarse grid makes rounding errors rare.
_N_IDENTIFYING_OUTPUTS = 8
_OUTPUT_GRID_SIZE = 1e4


def check_held_out(models: Iterable[UnwrappedModel], y: np.ndarray) -> None:
    """Check that no model shows a trace of having been trained on the samples.

    Parameters
    ----------
    models : iterable of UnwrappedModel
        Fitted models, each with the samples. Only the first few are tested.
    y : ndarray of shape (n_samples,)
        The samples' labels.

    Raises
    ------
    InputError
        If there is such a trace.
    """
    if any(_is_trained_on(model, y) for model in islice(models, _MAX_MEMBERS_TO_TEST)):
        raise InputError(
            "X holds rows that the model was trained on, so the error would be "
            "underestimated; use held-out rows or, for a forest or bagging with "
            "bootstrap=True, pass all training rows in their order to diagnose_model "
            "with out_of_bag=True"
        )


def _is_trained_on(unwrapped: UnwrappedModel, y: np.ndarray) -> bool:
    model, X, steps, _ = unwrapped
    if any(map(_has_scaler_statistics, steps)):
        return True
    if isinstance(model, (*FOREST_TYPES, BaggingClassifier)):
        return _is_bagged_on(model, validate_ensemble_input(model, X), y)
    if isinstance(model, VotingClassifier):
        return _is_voter_trained_on(model, X, y)
    if isinstance(model, DecisionTreeClassifier):
        class_indices = pd.Index(model.classes_).get_indexer(y)
        trees = [BaggedMember(model, slice(None))]
        return _has_tree_traces(trees, _convert_tree_input(X), class_indices)
    if isinstance(model, AdaBoostClassifier | GradientBoostingClassifier):
        return _is_boosted_on(model, X)
    if isinstance(model, PartitionEnsembleClassifier):
        return _has_training_outputs(model, X)
    if isinstance(model, KNeighborsClassifier):
        return _has_stored_rows(model._fit_X, X)
    if isinstance(model, SVC | NuSVC):
        return _has_stored_rows(model.support_vectors_, X)
    return False


def _is_voter_trained_on(voting: Model, X: ModelInput, y: np.ndarray) -> bool:
    """Test each member. It was fitted on class indices, unless it is frozen."""
    class_indices = pd.Index(voting.classes_).get_indexer(y)
    for member in voting.estimators_[:_MAX_MEMBERS_TO_TEST]:
        has_labels = np.array_equal(getattr(member, "classes_", []), voting.classes_)
        if _is_trained_on(unwrap_model(member, X), y if has_labels else class_indices):
            return True
    return False


def _is_bagged_on(model: Model, X: ModelInput, y: np.ndarray) -> bool:
    members = list_members(model)[:_MAX_BAGS_TO_TEST]
    class_indices = pd.Index(model.classes_).get_indexer(y)
    if isinstance(members[0].estimator, DecisionTreeClassifier):
        X = _convert_tree_input(X)
        if _has_tree_traces(members[:_MAX_MEMBERS_TO_TEST], X, class_indices):
            return True
    bags = list(islice(iter_bags(model), len(members)))
    if not bags:
        return False
    in_bag = _build_bag_mask(bags)
    if in_bag.all():
        estimator, features = members[0]
        return _is_trained_on(unwrap_model(estimator, X[:, features]), class_indices)

    first_samples = slice(_MAX_SAMPLES_TO_TEST)
    label_probabilities = np.array(
        [
            _predict_label_probabilities(
                member, X[first_samples], class_indices[first_samples]
            )
            for member in members
        ]
    )
    if has_in_bag_advantage(label_probabilities, in_bag):
        return True
    return has_bag_error_patterns(label_probabilities, in_bag)


def _build_bag_mask(bags: list[IntArray]) -> BoolArray:
    in_bag = np.zeros((len(bags), max(map(np.max, bags)) + 1), dtype=bool)
    for index, bag in enumerate(bags):
        in_bag[index, bag] = True
    return in_bag


def _predict_label_probabilities(
    member: BaggedMember, X: ModelInput, y: IntArray
) -> FloatArray:
    """Return the probability of each sample's class index, or 1 for a right vote."""
    estimator, features = member
    if isinstance(estimator, DecisionTreeClassifier) and y.max() < estimator.n_classes_:
        # Equivalent to `predict_proba`, without its validation of each call.
        leaves = estimator.tree_.apply(_select_features(X, features))
        return estimator.tree_.value[leaves, 0, y] * (y >= 0)
    if not hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict(X[:, features]) == y, dtype=float)
    is_label = y[:, None] == estimator.classes_
    return np.sum(estimator.predict_proba(X[:, features]) * is_label, axis=1)


def _convert_tree_input(X: ModelInput) -> ModelInput:
    """Convert samples to the format that a `tree_` accepts."""
    return check_array(X, "csr", dtype=np.float32, ensure_all_finite="allow-nan")


def _select_features(X: ModelInput, features: IntArray | slice) -> ModelInput:
    """Avoid the copy that slicing all columns of a sparse matrix makes."""
    return X if isinstance(features, slice) else X[:, features]


def _has_tree_traces(trees: list[BaggedMember], X: ModelInput, y: IntArray) -> bool:
    """Test classification trees. A class index of −1 in `y` marks an unknown class."""
    if _has_split_midpoints(trees, X):
        return True
    is_known = y >= 0
    leaves = (
        tree.tree_.apply(_select_features(X, features))[is_known]
        for tree, features in trees
    )
    structures = [tree.tree_ for tree, _ in trees]
    return bool(is_known.any()) and has_leaf_traces(structures, leaves, y[is_known])


def _has_split_midpoints(trees: list[BaggedMember], X: ModelInput) -> bool:
    if sparse.issparse(X):
        return False
    # Among many more samples than training rows, those rows would be a small part.
    n_training_rows = trees[0].estimator.tree_.n_node_samples[0]
    n_samples = min(_MAX_SAMPLES_FOR_MIDPOINTS, 4 * n_training_rows)
    return has_split_midpoints(trees, X[:n_samples])


def _is_boosted_on(boosting: Model, X: ModelInput) -> bool:
    """Test the thresholds, and whether each leaf gets its training sample count."""
    trees = boosting.estimators_[:_MAX_MEMBERS_TO_TEST]
    if isinstance(boosting, GradientBoostingClassifier):
        trees = trees[:, 0]
    if not hasattr(trees[0], "tree_"):
        return False
    X = _convert_tree_input(X)
    if _has_split_midpoints([BaggedMember(tree, slice(None)) for tree in trees], X):
        return True
    n_leaves = 0
    for tree in trees:
        is_leaf = tree.tree_.children_left < 0
        counts = np.bincount(tree.tree_.apply(X), minlength=len(is_leaf))
        if np.any(counts[is_leaf] != tree.tree_.n_node_samples[is_leaf]):
            return False
        n_leaves += is_leaf.sum()
    return n_leaves >= _MIN_LEAVES_TO_TEST and _has_distinct_rows(X)


def _has_training_outputs(model: Model, X: ModelInput) -> bool:
    """Compare the members' outputs with those that `fit` recorded."""
    if not hasattr(model, "member_outputs_"):
        return False  # A model file stores no training rows.
    is_trained = np.atleast_2d(model.subsets_.T)[0] >= 0
    samples = _safe_indexing(*indexable(X), slice(0, _MAX_SAMPLES_TO_TEST))
    return has_copied_rows(
        _round_outputs(model.member_outputs(samples)),
        _round_outputs(model.member_outputs_)[is_trained],
    )


def _round_outputs(outputs: FloatArray) -> FloatArray:
    first_outputs = np.atleast_3d(outputs)[:, :_N_IDENTIFYING_OUTPUTS, 0]
    return np.floor(first_outputs.astype(np.float64) * _OUTPUT_GRID_SIZE + 0.5)


def _has_stored_rows(stored_rows: ModelInput, X: ModelInput) -> bool:
    """Compare the samples with a model's own copy of training rows, by projection."""
    rng = np.random.default_rng(0)
    if stored_rows.shape[1:] != np.shape(X)[1:]:
        return False  # A precomputed kernel or distance matrix.
    direction = rng.normal(size=(stored_rows.shape[1], 1))
    rows, training_rows = (
        (table @ direction).astype(np.float32)
        for table in (X if sparse.issparse(X) else np.asarray(X, float), stored_rows)
    )
    return has_copied_rows(rows, training_rows)


def _has_scaler_statistics(step: FittedStep) -> bool:
    """Return whether a scaler was fitted on exactly these samples, in any order."""
    scaler, X = step
    if not isinstance(scaler, StandardScaler) or scaler.var_ is None:
        return False
    if np.any(scaler.n_samples_seen_ > np.shape(X)[0]):
        return False
    refitted = StandardScaler(with_mean=False).fit(X)
    has_equal_moments = np.allclose(
        [refitted.mean_, refitted.var_], [scaler.mean_, scaler.var_], 1e-9, 1e-12
    )
    # Columns that were standardised beforehand have these moments in any sample.
    is_informative = not np.allclose(scaler.mean_, 0, atol=1e-6)
    return has_equal_moments and is_informative and _has_distinct_rows(X)


def _has_distinct_rows(X: ModelInput) -> bool:
    """Return whether most rows differ. Replicates of a design have equal moments."""
    if sparse.issparse(X):
        X = X @ np.random.default_rng(0).normal(size=(X.shape[1], 1))
    hashes = hash_rows(X)
    return 2 * len(pd.unique(hashes)) > len(hashes)
