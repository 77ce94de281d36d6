"""Extract member outputs, classes and predictions from fitted models."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.utils.validation import check_is_fitted

from ..estimator.classifier import PartitionEnsembleClassifier
from ..utils.errors import InputError
from .bags import list_members
from .combiners import AverageCombiner, Combiner, VoteCombiner, select_index_dtype
from .forests import (
    FOREST_TYPES,
    predict_trees,
    resolve_near_ties,
    validate_ensemble_input,
)
from .labels import format_classes, validate_classes
from .member_lists import MemberOutput
from .members import EnsembleOutputs, Model, ModelInput, check_output_shape
from .out_of_bag import mask_in_bag_outputs
from .partition_estimator import read_partition_ensemble
from .wrappers import UnwrappedModel, read_threshold

_SUPPORTED_TYPES = (
    *FOREST_TYPES,
    BaggingClassifier,
    VotingClassifier,
    PartitionEnsembleClassifier,
)


def read_model(model: UnwrappedModel, out_of_bag: bool = False) -> EnsembleOutputs:
    """Compute the member outputs of a fitted ensemble.

    Parameters
    ----------
    model : UnwrappedModel
        A fitted ensemble, with the samples to predict.
    out_of_bag : bool, default=False
        Whether the samples are the training set and in-bag outputs are to be masked.

    Returns
    -------
    EnsembleOutputs
        Its `predictions` equal the model's, including how ties are broken.

    Raises
    ------
    TypeError
        If the type of `model` is unsupported.
    InputError
        If `out_of_bag` is set and out-of-bag outputs are unavailable.
    """
    estimator, X, _, thresholder = model
    _check_supported_type(estimator)
    check_is_fitted(estimator)
    if isinstance(estimator, (*FOREST_TYPES, BaggingClassifier)):
        model = model._replace(X=validate_ensemble_input(estimator, X))
    elif out_of_bag:
        raise InputError(
            f"out_of_bag=True is not supported for {type(estimator).__name__}, which "
            "does not record each member's training rows; use held-out rows"
        )

    ensemble = _predict_members(estimator, model.X)
    if thresholder:
        threshold = read_threshold(*thresholder)
        ensemble.combiner = replace(ensemble.combiner, threshold=threshold)  # type: ignore[type-var]
    if out_of_bag:
        ensemble = mask_in_bag_outputs(ensemble, model)

    if isinstance(estimator, FOREST_TYPES) and not thresholder:
        resolve_near_ties(ensemble, estimator, model.X)
    elif not out_of_bag:
        predictor, X = thresholder or (estimator, X)
        predictions = predictor.predict(X)
        ensemble.predictions = pd.Index(estimator.classes_).get_indexer(predictions)
    return ensemble


def predict_member_outputs(
    models: Sequence[Model], X: ModelInput
) -> list[MemberOutput]:
    """Predict with each model in a list.

    Parameters
    ----------
    models : sequence of estimators
        Fitted classifiers or Keras models.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        Samples to predict.

    Returns
    -------
    list of MemberOutput
        Probabilities if every model provides them, otherwise labels.
    """
    for model in models:
        _check_classifier(model)
    if all(_has_probabilities(model) for model in models):
        return [_predict_probabilities(model, X) for model in models]
    if any(_is_keras_model(model) for model in models):
        raise InputError(
            "model mixes Keras models, which predict no labels, with classifiers that "
            "have no predict_proba; pass a list of their predicted labels to diagnose"
        )
    return [MemberOutput(model.predict(X)) for model in models]


def _predict_members(model: Model, X: ModelInput) -> EnsembleOutputs:
    if isinstance(model, FOREST_TYPES):
        return predict_trees(model, X)
    if isinstance(model, BaggingClassifier):
        return _predict_bagged_members(model, X)
    if isinstance(model, VotingClassifier):
        return _read_voting(model, X)
    return read_partition_ensemble(model, X)


def _check_supported_type(model: Model) -> None:
    type_name = type(model).__name__
    if any(marker in type_name for marker in ("Boost", "XGB", "LGBM")):
        raise TypeError(
            f"{type_name} is a boosting model, whose members are not exchangeable: "
            "each corrects the previous ones, so a random subset of them is not a "
            "smaller ensemble"
        )
    base_types = [base for base in _SUPPORTED_TYPES if isinstance(model, base)]
    if not base_types:
        raise TypeError(
            f"{type_name} is not a forest, bagging or voting classifier, nor a "
            "PartitionEnsembleClassifier; pass its members' outputs to diagnose"
        )
    for method_name in ("predict", "predict_proba"):
        defining_class = _find_defining_class(type(model), method_name)
        if defining_class != _find_defining_class(base_types[0], method_name):
            raise TypeError(
                f"{type_name} overrides {method_name}, so its combiner is unknown; "
                "pass its members' outputs to diagnose"
            )


def _find_defining_class(model_type: type, method_name: str) -> type:
    return next(base for base in model_type.__mro__ if method_name in vars(base))


def _predict_bagged_members(bagging: Model, X: ModelInput) -> EnsembleOutputs:
    """Predict with members fitted on class indices, possibly on a subset of them."""
    classes = validate_classes(bagging.classes_)
    shape = (len(bagging.estimators_), len(classes), X.shape[0])
    check_output_shape(*shape)
    members = list_members(bagging)
    if not hasattr(bagging.estimators_[0], "predict_proba"):
        votes = np.empty(
            (len(members), 1, X.shape[0]), select_index_dtype(len(classes))
        )
        for member_index, (member, features) in enumerate(members):
            votes[member_index] = member.predict(X[:, features])
        return EnsembleOutputs(votes, classes, VoteCombiner(len(classes)))

    outputs = np.zeros(shape)
    for member_index, (member, features) in enumerate(members):
        class_indices = member.classes_.astype(int)
        outputs[member_index, class_indices] = member.predict_proba(X[:, features]).T
    return EnsembleOutputs(outputs, classes, AverageCombiner())


def _read_voting(voting: Model, X: ModelInput) -> EnsembleOutputs:
    members = voting.estimators_
    weights = None
    if voting.weights is not None:
        is_active = [member != "drop" for _, member in voting.estimators]
        active_weights = np.array(voting.weights, dtype=float)[is_active]
        members = list(compress(members, active_weights != 0))
        weights = active_weights[active_weights != 0]

    classes = validate_classes(voting.classes_)
    combiner: Combiner
    if voting.voting == "hard":
        _check_members_predict_indices(voting)
        outputs = np.array([member.predict(X) for member in members])[:, None]
        combiner = VoteCombiner(len(classes), weights)
    else:
        # `VotingClassifier` sums columns by position, ignoring the members' `classes_`.
        outputs = np.array([member.predict_proba(X).T for member in members])
        combiner = AverageCombiner(weights)
    check_output_shape(*outputs.shape)
    return EnsembleOutputs(outputs, classes, combiner)


def _check_members_predict_indices(voting: Model) -> None:
    """Raise if hard voting would misread its members' labels as class indices."""
    class_indices = set(range(len(voting.classes_)))
    for member in voting.estimators_:
        if not class_indices.issuperset(getattr(member, "classes_", [])):
            member_classes = format_classes(np.asarray(member.classes_).tolist())
            raise InputError(
                "voting='hard' reads its members' labels as class indices from 0, but "
                f"a frozen member has the classes {member_classes}, so the model's "
                "predictions are wrong; pass a list of the members' predictions to "
                "diagnose"
            )


def _is_keras_model(model: Model) -> bool:
    return hasattr(model, "layers") and hasattr(model, "predict")


def _has_probabilities(model: Model) -> bool:
    return _is_keras_model(model) or hasattr(model, "predict_proba")


def _check_classifier(model: Model) -> None:
    if not _has_probabilities(model) and not hasattr(model, "classes_"):
        raise TypeError(
            f"{type(model).__name__} is not a fitted classifier or a Keras model; "
            "for any other type, pass a list of the members' outputs to diagnose"
        )


def _predict_probabilities(model: Model, X: ModelInput) -> MemberOutput:
    if _is_keras_model(model):
        return MemberOutput(model.predict(X, verbose=0))
    probabilities = model.predict_proba(X)
    if hasattr(model, "classes_"):
        return MemberOutput(probabilities, np.asarray(model.classes_).tolist())
    return MemberOutput(probabilities)
