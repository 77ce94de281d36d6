"""Out-of-bag outputs of forests and bagging."""

from collections.abc import Iterator, Sequence
from typing import NoReturn

import numpy as np
from sklearn.feature_selection import SelectorMixin, VarianceThreshold
from sklearn.preprocessing import TargetEncoder
from sklearn.utils import get_tags

from ..utils.errors import InputError
from ..utils.types import IntArray
from .bags import iter_bags, list_members
from .members import EnsembleOutputs, Model
from .wrappers import UnwrappedModel, iter_transformers

_MAX_TREES_TO_CHECK = 10
# These choose rows regardless of their features, and record which they chose.
_RANDOM_SAMPLER_NAMES = ("RandomUnderSampler", "RandomOverSampler")
# With fewer rows per input column, a step that is fitted to y overfits noticeably.
_MIN_SAMPLES_PER_SUPERVISED_FEATURE = 20


def mask_in_bag_outputs(
    ensemble: EnsembleOutputs, model: UnwrappedModel
) -> EnsembleOutputs:
    """Mask each member's outputs on the samples that it was trained on.

    Parameters
    ----------
    ensemble : EnsembleOutputs
        Outputs on `model.X`.
    model : UnwrappedModel
        The fitted forest or bagging classifier that produced them, with the validated
        training samples in their original order.

    Returns
    -------
    EnsembleOutputs
        The out-of-bag outputs.

    Raises
    ------
    InputError
        If the model has no out-of-bag samples or has lost their record, if a pipeline
        step leaks the labels, or if `model.X` is not verifiably the training set.
    """
    transformers = [
        transformer
        for step in model.steps
        for transformer in iter_transformers(step.estimator)
    ]
    for transformer in transformers:
        _check_no_label_leak(transformer, ensemble.n_samples)
    samplers = [step for step in transformers if hasattr(step, "fit_resample")]

    present = np.ones((ensemble.n_members, ensemble.n_samples), dtype=bool)
    first_bags = []
    for index, bag in enumerate(_iter_original_bags(model.estimator, samplers)):
        if bag.max() >= ensemble.n_samples:
            _raise_training_set_mismatch(model)
        present[index, bag] = False
        if index < _MAX_TREES_TO_CHECK:
            first_bags.append(bag)
    if not first_bags:
        raise InputError(
            "out_of_bag=True needs every member's training rows, which bagging "
            "discards after a warm start; use held-out rows"
        )
    if not present.any():
        raise InputError(
            "out_of_bag=True, but every member was trained on every row; "
            "fit with bootstrap=True, or use held-out rows"
        )
    masked = EnsembleOutputs(
        ensemble.outputs, ensemble.classes, ensemble.combiner, present
    )
    _check_training_set(masked, model, first_bags, is_resampled=bool(samplers))
    return masked


def _check_no_label_leak(transformer: Model, n_samples: int) -> None:
    """Raise if a row's label reaches the members that lack it, through a step."""
    cause = _describe_label_leak(transformer, n_samples)
    if cause:
        raise InputError(
            f"out_of_bag=True would underestimate the error, since the pipeline's "
            f"{type(transformer).__name__} {cause}; use held-out rows, or make the "
            "pipeline the member of a BaggingClassifier with oob_score=True"
        )


def _describe_label_leak(transformer: Model, n_samples: int) -> str | None:
    if hasattr(transformer, "fit_resample"):
        is_random = type(transformer).__name__ in _RANDOM_SAMPLER_NAMES
        if is_random and not getattr(transformer, "shrinkage", None):
            return None
        return "made or chose the members' training rows from all rows and their labels"
    if isinstance(transformer, TargetEncoder):
        return "encodes each training row with its own label"
    if not hasattr(transformer, "__sklearn_tags__"):
        return None
    is_supervised = get_tags(transformer).target_tags.required
    # A selector's tags do not require y, since some score functions ignore it.
    if isinstance(transformer, SelectorMixin):
        is_supervised = not isinstance(transformer, VarianceThreshold)
    n_features = getattr(transformer, "n_features_in_", 0)
    is_wide = n_samples < _MIN_SAMPLES_PER_SUPERVISED_FEATURE * n_features
    if is_wide and is_supervised:
        return f"fitted {n_features:,} columns to the labels of all {n_samples:,} rows"
    return None


def _iter_original_bags(model: Model, samplers: Sequence[Model]) -> Iterator[IntArray]:
    """Yield the bags as indices of the rows before a pipeline's random samplers."""
    for bag in iter_bags(model):
        rows = bag
        for sampler in reversed(samplers):
            rows = sampler.sample_indices_[rows]
        yield rows


def _check_training_set(
    masked: EnsembleOutputs,
    model: UnwrappedModel,
    bags: list[IntArray],
    is_resampled: bool,
) -> None:
    """Verify the samples against the model's record, and adopt its tie breaking."""
    estimator = model.estimator
    # After resampling, `oob_decision_function_` describes other rows or other bags.
    is_resampled = is_resampled or hasattr(estimator, "samplers_")
    if hasattr(estimator, "oob_decision_function_") and not is_resampled:
        means = masked.summary.means.T
        recorded = np.nan_to_num(estimator.oob_decision_function_)
        if recorded.shape != means.shape or not np.allclose(recorded, means, atol=1e-6):
            _raise_training_set_mismatch(model)
        masked.predictions = masked.predict_from_means(recorded.T)
    elif not hasattr(estimator.estimators_[0], "tree_"):
        remedy = "use held-out rows" if is_resampled else "fit with oob_score=True"
        raise InputError(
            "out_of_bag=True cannot verify that X is the training set of members that "
            f"are not trees; {remedy}"
        )
    elif not _has_matching_leaf_counts(model, bags):
        _raise_training_set_mismatch(model)


def _has_matching_leaf_counts(model: UnwrappedModel, bags: list[IntArray]) -> bool:
    """Return whether `X[bag]` gives every leaf at least its training sample count."""
    members = list_members(model.estimator)
    for (tree, features), bag in zip(members, bags, strict=False):
        nodes = tree.tree_
        # A tree that received repeated rows as weights counts each of them once.
        distinct_rows = np.unique(bag)
        rows = distinct_rows if len(distinct_rows) == nodes.n_node_samples[0] else bag
        leaves = tree.apply(model.X[rows][:, features])
        node_counts = np.bincount(leaves, minlength=nodes.node_count)
        is_leaf = nodes.children_left < 0
        if np.any(node_counts[is_leaf] < nodes.n_node_samples[is_leaf]):
            return False
    return True


def _raise_training_set_mismatch(model: UnwrappedModel) -> NoReturn:
    message = (
        "X differs from what the members were trained on; out_of_bag=True needs the "
        "rows that the model was fitted on, in the same order and with the same values"
    )
    if model.thresholder and not getattr(model.thresholder.estimator, "refit", True):
        message += ", and refit=False fits it on only a part of them"
    elif model.steps:
        message += ", and pipeline steps whose transform repeats their fit_transform"
    raise InputError(message)
