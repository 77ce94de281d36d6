"""Extract a scikit-learn forest's tree outputs, at about the cost of one prediction."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.utils.validation import validate_data

from ..utils.errors import InputError
from .combiners import TIE_TOLERANCE, AverageCombiner
from .labels import validate_classes
from .members import EnsembleOutputs, Model, ModelInput, check_output_shape

FOREST_TYPES = (RandomForestClassifier, ExtraTreesClassifier)


def validate_ensemble_input(model: Model, X: ModelInput) -> ModelInput:
    """Convert samples to the format in which a model passes them to its members.

    Parameters
    ----------
    model : estimator
        A fitted forest or bagging classifier.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        Samples, as passed to `model.predict`.

    Returns
    -------
    {ndarray, sparse matrix} of shape (n_samples, n_features)
    """
    is_forest = isinstance(model, FOREST_TYPES)
    return validate_data(
        model,
        X,
        reset=False,
        dtype=np.float32 if is_forest else None,
        accept_sparse="csr",
        ensure_all_finite="allow-nan" if is_forest else False,
    )


def predict_trees(forest: Model, X: ModelInput) -> EnsembleOutputs:
    """Compute each tree's probabilities.

    Parameters
    ----------
    forest : RandomForestClassifier or ExtraTreesClassifier
        A fitted single-output forest.
    X : {ndarray, sparse matrix} of shape (n_samples, n_features)
        Validated samples.

    Returns
    -------
    EnsembleOutputs
        With float32 outputs.
    """
    if forest.n_outputs_ > 1:
        raise InputError(
            "multi-output forests are not supported, got n_outputs_="
            f"{forest.n_outputs_}; fit one forest per target"
        )
    # The first tree runs the remaining checks for all, such as whether NaN is allowed.
    forest.estimators_[0].apply(X)
    classes = validate_classes(forest.classes_)
    shape = (len(forest.estimators_), len(classes), X.shape[0])
    check_output_shape(*shape)
    outputs = np.empty(shape, np.float32)
    for tree_index, tree in enumerate(forest.estimators_):
        leaves = tree.tree_.apply(X)
        node_probabilities = tree.tree_.value[:, 0].T.astype(np.float32)
        # Equivalent to `tree.predict_proba`, without an intermediate copy.
        node_probabilities.take(leaves, axis=1, out=outputs[tree_index], mode="clip")
    return EnsembleOutputs(outputs, classes, AverageCombiner())


def resolve_near_ties(ensemble: EnsembleOutputs, forest: Model, X: ModelInput) -> None:
    """Recompute near-tied predictions in place, in float64 as the forest does.

    Parameters
    ----------
    ensemble : EnsembleOutputs
        The result of `predict_trees`, possibly masked.
    forest : RandomForestClassifier or ExtraTreesClassifier
        The forest that produced it.
    X : {ndarray, sparse matrix} of shape (n_samples, n_features)
        Validated samples.
    """
    second_highest, highest = np.sort(ensemble.summary.means, axis=0)[-2:]
    is_near_tie = highest - second_highest < TIE_TOLERANCE
    tied_indices = np.flatnonzero(is_near_tie & (ensemble.n_present > 0))
    if tied_indices.size == 0:
        return
    X_tied = X[tied_indices]
    totals = np.zeros((len(tied_indices), len(ensemble.classes)))
    for tree_index, tree in enumerate(forest.estimators_):
        probabilities = tree.tree_.predict(X_tied)
        if ensemble.present is not None:
            probabilities *= ensemble.present[tree_index, tied_indices, None]
        totals += probabilities
    means = totals / ensemble.n_present[tied_indices, None]
    ensemble.predictions[tied_indices] = means.argmax(axis=1)
