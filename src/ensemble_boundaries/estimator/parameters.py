"""Validate the estimator's parameters and convert them to training inputs."""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_sample_weight

from ..ensemble.exclusion import ALL, ICS, OUT_OF_BAG, ExclusionStrategy
from ..ensemble.recursion import Complexity
from ..utils.errors import InputError
from ..utils.limits import LIMITS
from ..utils.types import BoolArray, FloatArray, IntArray

# These options select rows from the previous recursion's outputs.
_RECURSIVE_LEAVE_OUT_OPTIONS = ("ics", "out_of_bag")
_LEAVE_OUT_OPTIONS = ("all", *_RECURSIVE_LEAVE_OUT_OPTIONS, "nothing")


class ChainSpec(NamedTuple):
    """Specification of the chain of recursions that `fit` trains.

    Attributes
    ----------
    schedule : list of Complexity
        Hidden nodes and epochs of each recursion, or one entry for all of them.
    n_repetitions : int
        Number of times that the chain repeats `schedule`. It can be too large for a
        list until the work has been checked against its limit.
    k : float
        Each member excludes 1/k of the selected rows. `math.inf` excludes none.
    exclusion_strategy : ExclusionStrategy
        Selects those rows.
    """

    schedule: list[Complexity]
    n_repetitions: int
    k: float
    exclusion_strategy: ExclusionStrategy


def build_chain_spec(
    hidden: int | Sequence[int],
    epochs: int | Sequence[int],
    recursions: int | None,
    k: float,
    leave_out: str,
) -> ChainSpec:
    """Validate the estimator's chain parameters and combine them.

    Parameters
    ----------
    hidden, epochs : int or sequence of int
        Hidden nodes and training epochs: one value, or one per recursion.
    recursions : int or None
        Number of recursions. None means the length of the sequences, or without any, 2
        for "ics" and "out_of_bag" and otherwise 1.
    k : int or math.inf
        Each member excludes 1/k of the selected rows. At least 2.
    leave_out : {"all", "ics", "out_of_bag", "nothing"}
        Name of the exclusion strategy.

    Returns
    -------
    ChainSpec

    Raises
    ------
    InputError
        If a value is invalid, or the numbers of recursions disagree.
    """
    check_option("leave_out", leave_out, _LEAVE_OUT_OPTIONS)
    if k != math.inf:
        # Beyond the number of rows, a larger k excludes the same rows.
        validate_integer("k", k, 2, LIMITS["rows"].maximum, " or math.inf")
    default_length = 2 if leave_out in _RECURSIVE_LEAVE_OUT_OPTIONS else 1
    n_recursions = _count_recursions(hidden, epochs, recursions, default_length)
    schedule = _build_schedule(hidden, epochs)
    n_repetitions = n_recursions // len(schedule)

    if leave_out == "nothing" or k == math.inf:
        return ChainSpec(schedule, n_repetitions, math.inf, ICS)
    if leave_out == "all":
        return ChainSpec(schedule, n_repetitions, k, replace(ALL, first_k=k))
    if leave_out == "out_of_bag" and n_recursions > 1:
        return ChainSpec(schedule, n_repetitions, k, OUT_OF_BAG)
    return ChainSpec(schedule, n_repetitions, k, ICS)


def _count_recursions(
    hidden: int | Sequence[int],
    epochs: int | Sequence[int],
    recursions: int | None,
    default_length: int,
) -> int:
    """Return the number of recursions, on which all three parameters must agree."""
    lengths = {np.size(values) for values in (hidden, epochs) if np.ndim(values) > 0}
    if recursions is not None:
        lengths.add(validate_integer("recursions", recursions))
    if len(lengths) > 1 or 0 in lengths:
        raise InputError(
            f"hidden={hidden}, epochs={epochs} and recursions={recursions} "
            "must agree on the number of recursions, which must be at least 1"
        )
    return lengths.pop() if lengths else default_length


def _build_schedule(
    hidden: int | Sequence[int], epochs: int | Sequence[int]
) -> list[Complexity]:
    """Broadcast `hidden` and `epochs` against each other."""
    length = max(np.size(hidden), np.size(epochs))
    hidden_schedule = np.broadcast_to(hidden, length).tolist()
    epoch_schedule = np.broadcast_to(epochs, length).tolist()
    return [
        Complexity(
            validate_integer("hidden", n_hidden), validate_integer("epochs", n_epochs)
        )
        for n_hidden, n_epochs in zip(hidden_schedule, epoch_schedule, strict=True)
    ]


def compute_training_weights(
    labels: np.ndarray,
    class_weight: Mapping[Any, float] | str | None,
    sample_weight: ArrayLike | None,
) -> FloatArray:
    """Combine class and sample weights into one normalised weight per sample.

    Parameters
    ----------
    labels : ndarray of shape (n_samples,)
        Class labels.
    class_weight : dict, "balanced" or None
        Weight of each label. "balanced" gives every class the same total weight, as in
        scikit-learn's `LogisticRegression`.
    sample_weight : array-like of shape (n_samples,) or None
        Non-negative weights. None means equal weights.

    Returns
    -------
    ndarray of shape (n_samples,)
        Weights whose positive entries have mean 1, the scale that the
        Levenberg–Marquardt damping assumes.

    Raises
    ------
    InputError
        If `sample_weight` has the wrong shape, or the weights are negative or all zero.
    """
    weights = np.ones(len(labels))
    if sample_weight is not None:
        weights = check_array(
            sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight"
        )
        _check_one_value_per_sample("sample_weight", weights, labels)
        _check_weight_range("sample_weight", weights)

    if class_weight == "balanced":
        _, classes = np.unique_inverse(labels)
        class_totals = np.bincount(classes, weights)
        weights = weights / np.where(class_totals > 0, class_totals, 1)[classes]
    elif class_weight is not None:
        weights = weights * compute_sample_weight(class_weight, labels)
        _check_weight_range("class_weight × sample_weight", weights)
    return weights / weights[weights > 0].mean()


def encode_groups(
    groups: ArrayLike | None, labels: np.ndarray, has_weight: BoolArray
) -> IntArray:
    """Encode the trained samples' group labels as consecutive integers from 0.

    Parameters
    ----------
    groups : array-like of shape (n_samples,) or None
        Group label of each sample. None puts each sample in its own group.
    labels : ndarray of shape (n_samples,)
        Class labels. Only their shape is used.
    has_weight : ndarray of bool, shape (n_samples,)
        Mask of the samples that are trained on.

    Returns
    -------
    ndarray of shape (n_trained_samples,)
        Group indices.
    """
    if groups is None:
        return np.arange(has_weight.sum())
    group_labels = np.asarray(groups)
    _check_one_value_per_sample("groups", group_labels, labels)
    return np.unique_inverse(group_labels[has_weight]).inverse_indices


def _check_one_value_per_sample(
    name: str, values: np.ndarray, labels: np.ndarray
) -> None:
    if values.shape != labels.shape:
        raise InputError(
            f"{name} must have one value per sample: "
            f"expected shape {labels.shape}, got {values.shape}"
        )


def _check_weight_range(name: str, weights: FloatArray) -> None:
    if (weights < 0).any() or not weights.any():
        raise InputError(
            f"{name} must not be negative or all zero, "
            f"got values from {weights.min():g} to {weights.max():g}"
        )


def validate_integer(
    name: str,
    value: object,
    minimum: int = 1,
    maximum: int = sys.maxsize,
    message_suffix: str = "",
) -> int:
    """Check that a parameter is an integer from `minimum` to `maximum`.

    Parameters
    ----------
    name : str
        Parameter name, for the error message.
    value : object
        Value to check. A bool is rejected.
    minimum : int, default=1
        Inclusive lower bound.
    maximum : int, default=sys.maxsize
        Inclusive upper bound. The default keeps the estimate of work from overflowing.
    message_suffix : str, default=""
        Text that follows the bound in the error message, to name other valid values.

    Returns
    -------
    int
        `value` as a built-in int.

    Raises
    ------
    InputError
        If `value` is invalid.
    """
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or int(value) < minimum
    ):
        raise InputError(
            f"{name} must be an integer >= {minimum}{message_suffix}, got {value!r}"
        )
    if int(value) > maximum:
        raise InputError(
            f"{name}={value} is more than the limit of {maximum:,}; "
            f"use a smaller value{message_suffix}"
        )
    return int(value)


def check_option(name: str, value: object, options: Sequence[object]) -> None:
    """Check that a parameter has one of the allowed values.

    Parameters
    ----------
    name : str
        Parameter name, for the error message.
    value : object
        Value to check.
    options : sequence
        Allowed values.

    Raises
    ------
    InputError
        If `value` is not in `options`.
    """
    if value not in options:
        raise InputError(f"{name} must be one of {options}, got {value!r}")
