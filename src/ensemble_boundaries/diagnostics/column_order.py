"""Infer and check which class each column of a probability array belongs to."""

import math
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..utils.errors import InputError
from .combiners import NO_PREDICTION, ClassIndices
from .labels import EncodedLabels, format_classes, sort_unique_labels

# A column order is rejected if another is more accurate by this many standard errors.
_Z_THRESHOLD = 2
_REMEDY = "name the columns in `classes=`, such as classes=model.classes_"


def list_column_orders(n_columns: int, labels: EncodedLabels) -> list[list[Any]]:
    """List the orders of the classes that unnamed probability columns may follow.

    The candidate order is the sorted labels. A pandas Categorical adds its
    categories, both sorted and as declared.

    Parameters
    ----------
    n_columns : int
        Number of probability columns.
    labels : EncodedLabels
        True labels.

    Returns
    -------
    list of list
        The distinct candidates of length `n_columns`.

    Raises
    ------
    InputError
        If there is none.
    """
    orders = [sort_unique_labels(labels.uniques)]
    if labels.categories is not None:
        orders.append(sort_unique_labels(labels.categories))
        orders.append(labels.categories)
    candidates = dict.fromkeys(
        tuple(order) for order in orders if len(order) == n_columns
    )
    if not candidates:
        raise InputError(
            f"outputs have {n_columns} columns for {len(labels.uniques)} classes in y; "
            f"{_REMEDY}"
        )
    return list(map(list, candidates))


def select_column_order(
    orders: list[list[Any]], predictions: ClassIndices, labels: EncodedLabels
) -> list[Any]:
    """Select the order of the classes that no permutation significantly improves on.

    Parameters
    ----------
    orders : list of list
        Candidates for the class of each column.
    predictions : ndarray of shape (n_samples,)
        Column index predicted by the ensemble, or `NO_PREDICTION`.
    labels : EncodedLabels
        True labels.

    Returns
    -------
    list
        The classes in column order.

    Raises
    ------
    InputError
        If no candidate is consistent with `predictions`, or more than one is.
    """
    consistent_orders = [
        order for order in orders if not _is_order_rejected(order, predictions, labels)
    ]
    if not consistent_orders:
        raise InputError(
            "the columns of outputs do not seem to be the classes "
            f"{format_classes(orders[0])}, since another order is significantly more "
            f"accurate; {_REMEDY}"
        )
    if len(consistent_orders) > 1:
        raise InputError(
            f"the columns of outputs may be {format_classes(consistent_orders[0])} or "
            f"{format_classes(consistent_orders[1])}; {_REMEDY}"
        )
    return consistent_orders[0]


def _is_order_rejected(
    classes: list[Any], predictions: ClassIndices, labels: EncodedLabels
) -> bool:
    """Apply McNemar's test to `classes` against the most accurate permutation."""
    true_indices = labels.to_class_indices(classes)
    is_valid = (predictions != NO_PREDICTION) & (true_indices < len(classes))
    confusion = np.zeros((len(classes), len(classes)), dtype=np.int64)
    np.add.at(confusion, (predictions[is_valid], true_indices[is_valid]), 1)

    columns, best_classes = linear_sum_assignment(confusion, maximize=True)
    is_permuted = columns != best_classes
    n_gained = confusion[columns[is_permuted], best_classes[is_permuted]].sum()
    n_lost = confusion.diagonal()[is_permuted].sum()
    return bool(n_gained - n_lost > _Z_THRESHOLD * math.sqrt(n_gained + n_lost))
