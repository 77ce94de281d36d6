"""Estimate the training work of a fit, and check it against the limits.

One unit of work is about a nanosecond on one core.
"""

from collections.abc import Sequence

from ..ensemble.output_codes import count_code_columns
from ..ensemble.recursion import Complexity
from ..utils.limits import check_limit


def check_work_limit(work: float) -> None:
    """Check an amount of work against the limit on estimated run time.

    Parameters
    ----------
    work : float
        Estimated work, in units of about a nanosecond on one core.

    Raises
    ------
    InputError
        If `work` exceeds the limit.
    """
    check_limit("seconds of estimated work", round(work / 1e9))


def estimate_and_check_work(
    input_shape: Sequence[int],
    n_classes: int,
    n_members: int,
    schedule: Sequence[Complexity],
    exact: bool | None = None,
    n_repetitions: int = 1,
) -> float:
    """Estimate the work of one chain per code column, and check all size limits.

    Parameters
    ----------
    input_shape : sequence of int
        (n_samples, n_features) of the training set.
    n_classes : int
        Number of classes, which determines the number of code columns.
    n_members : int
        Number of networks per ensemble.
    schedule : sequence of Complexity
        Hidden nodes and epochs of each recursion.
    exact : bool or None, default=None
        Whether training steps are solved exactly. None decides by the network's size.
    n_repetitions : int, default=1
        Number of times that the chain repeats `schedule`.

    Returns
    -------
    float
        Estimated work, in units of about a nanosecond on one core.

    Raises
    ------
    InputError
        If a size or the work exceeds its limit.
    """
    n_samples, n_features = input_shape
    n_columns = count_code_columns(n_classes)
    n_weights = max(complexity.count_weights(n_features) for complexity in schedule)
    n_stored_values = (n_samples + n_weights) * n_members * n_columns
    sizes = {
        "rows": n_samples,
        "features": n_features,
        "cells": n_samples * n_features,
        "classes": n_classes,
        "members": n_members,
        "weights in a member": n_weights,
        "rows × members": n_samples * n_members,
        "(rows + weights) × members × columns": n_stored_values,
    }
    for quantity, size in sizes.items():
        check_limit(quantity, size)

    work_per_column = sum(
        complexity.estimate_work(n_samples, n_features, n_members, exact)
        for complexity in schedule
    )
    total_work = n_columns * n_repetitions * work_per_column
    check_work_limit(total_work)
    return total_work
