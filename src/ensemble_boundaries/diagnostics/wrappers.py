"""Find the ensemble inside pipelines, searches and other meta-estimators."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.validation import check_is_fitted

from ..utils.errors import InputError
from .combiners import DecisionThreshold
from .members import Model, ModelInput


class FittedStep(NamedTuple):
    """A pipeline's transformer or sampler, with the samples that reach it."""

    estimator: Model
    X: ModelInput


class UnwrappedModel(NamedTuple):
    """The innermost estimator of a model, and what surrounds it.

    Attributes
    ----------
    estimator : estimator
        The innermost estimator.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The samples as `estimator` receives them.
    steps : tuple of FittedStep
        The pipeline steps before `estimator`.
    thresholder : FittedStep or None
        The outermost meta-estimator that sets a decision threshold.
    """

    estimator: Model
    X: ModelInput
    steps: tuple[FittedStep, ...] = ()
    thresholder: FittedStep | None = None

    def copy_estimators(self) -> "UnwrappedModel":
        """Copy the estimator and the steps shallowly, so that a refit leaves them."""
        steps = tuple(FittedStep(copy.copy(step), X) for step, X in self.steps)
        return self._replace(estimator=copy.copy(self.estimator), steps=steps)


def unwrap_model(model: Model, X: ModelInput) -> UnwrappedModel:
    """Find the innermost estimator, and apply any pipeline transforms to `X`.

    Parameters
    ----------
    model : estimator
        A fitted model.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        Samples, as passed to `model.predict`.

    Returns
    -------
    UnwrappedModel

    Raises
    ------
    InputError
        If a search has no best estimator.
    """
    if isinstance(model, FrozenEstimator):
        return unwrap_model(model.estimator, X)
    if isinstance(model, Pipeline):
        steps = []
        for _, step in model.steps[:-1]:
            steps.append(FittedStep(step, X))
            # Samplers and "passthrough" have no `transform`.
            if hasattr(step, "transform"):
                X = step.transform(X)
        inner = unwrap_model(model.steps[-1][1], X)
        return inner._replace(steps=(*steps, *inner.steps))
    if isinstance(model, TunedThresholdClassifierCV):
        check_is_fitted(model)
    if isinstance(model, FixedThresholdClassifier | TunedThresholdClassifierCV):
        inner = unwrap_model(getattr(model, "estimator_", model.estimator), X)
        return inner._replace(thresholder=FittedStep(model, X))
    if hasattr(model, "refit") and hasattr(model, "cv") and hasattr(model, "scoring"):
        if hasattr(model, "best_estimator_"):
            return unwrap_model(model.best_estimator_, X)
        if hasattr(model, "estimator"):
            raise InputError(
                f"this {type(model).__name__} has no best_estimator_; "
                "fit it with refit=True"
            )
    return UnwrappedModel(model, X)


def read_threshold(thresholder: Model, X: ModelInput) -> DecisionThreshold:
    """Read the decision threshold of a meta-estimator.

    Parameters
    ----------
    thresholder : FixedThresholdClassifier or TunedThresholdClassifierCV
        A fitted model.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        Samples, as passed to `thresholder.predict`.

    Returns
    -------
    DecisionThreshold

    Raises
    ------
    TypeError
        If the threshold does not apply to a probability.
    """
    uses_scores = thresholder.response_method == "decision_function"
    if uses_scores or not hasattr(thresholder, "predict_proba"):
        raise TypeError(
            f"this {type(thresholder).__name__} thresholds decision_function, and only "
            "a threshold on predict_proba is supported; diagnose the model inside it"
        )
    if isinstance(thresholder, TunedThresholdClassifierCV):
        value = thresholder.best_threshold_
    else:
        value = 0.5 if thresholder.threshold == "auto" else thresholder.threshold
    # A tuned threshold's positive class has no public attribute, so it is inferred.
    is_predicted = thresholder.predict(X)[:, None] == thresholder.classes_
    n_agreements = np.sum(is_predicted == (thresholder.predict_proba(X) >= value), 0)
    return DecisionThreshold(int(n_agreements[1] >= n_agreements[0]), float(value))


def iter_transformers(step: Model) -> Iterator[Model]:
    """Iterate over the fitted transformers that make up a pipeline step.

    Parameters
    ----------
    step : estimator or str
        A fitted step. A frozen one is not entered, as the pipeline did not fit it.

    Yields
    ------
    estimator
        The transformers and samplers that are not themselves composite.
    """
    if isinstance(step, ColumnTransformer):
        parts = step.transformers_
    elif isinstance(step, FeatureUnion):
        parts = step.transformer_list
    elif isinstance(step, Pipeline):
        parts = step.steps
    else:
        parts = []
        if hasattr(step, "fit") and not isinstance(step, FrozenEstimator):
            yield step
    for _, transformer, *_ in parts:
        yield from iter_transformers(transformer)
