"""Match the rows of the outputs to the rows of `y`, by their pandas indexes.

An input without row labels is matched by position. If the labelled inputs differ in
order, or a default index may or may not hold labels, there are several ways to do so.
The members' accuracy must then single one out.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ..utils.errors import InputError
from ..utils.types import IntArray
from .labels import EncodedLabels
from .members import EnsembleOutputs

RowOrders = list[IntArray | None]
"""For each input, its row that matches each row of y; None if the orders are equal."""

_MAX_CANDIDATE_INDEXES = 3
# An alignment is chosen if it is more accurate than all others by this many standard
# errors.
_Z_THRESHOLD = 3


def list_row_orders(inputs: Sequence[object], y: object) -> list[RowOrders]:
    """List the possible alignments of `inputs` with `y`.

    Parameters
    ----------
    inputs : sequence
        Arrays, series or data frames with as many rows as `y`.
    y : array-like of shape (n_samples,)
        True labels.

    Returns
    -------
    list of RowOrders
        One alignment, unless the order of the unlabelled inputs is ambiguous.

    Raises
    ------
    InputError
        If two indexes differ other than by a permutation of unique labels.
    """
    n_samples = np.shape(y)[0]  # type: ignore[call-overload]
    indexes = [_get_index(table, n_samples) for table in [y, *inputs]]
    has_default_index = any(map(_is_default_index, indexes))
    indexes = [None if _is_default_index(index) else index for index in indexes]
    labelled = [index for index in indexes if index is not None]
    if not labelled:
        return [[None] * len(inputs)]

    candidates = labelled[:1]
    for index in labelled[1:]:
        if len(candidates) < _MAX_CANDIDATE_INDEXES:
            _append_distinct(candidates, index)
    default_index = pd.RangeIndex(n_samples)
    if has_default_index and default_index.isin(labelled[0]).all():
        _append_distinct(candidates, default_index)
    elif len(candidates) > 1:
        _append_distinct(candidates, labelled[0].sort_values(key=_get_sort_keys))
    if len(labelled) == len(indexes):
        candidates = candidates[:1]

    alignments = []
    for candidate in candidates:
        y_index, *others = [candidate if index is None else index for index in indexes]
        alignments.append([_find_row_order(index, y_index) for index in others])
    return alignments


def select_row_orders(
    alignments: list[RowOrders],
    read_aligned: Callable[[RowOrders], EnsembleOutputs],
    labels: EncodedLabels,
) -> RowOrders:
    """Select the alignment under which the members are significantly most accurate.

    Parameters
    ----------
    alignments : list of RowOrders
        The result of `list_row_orders`.
    read_aligned : callable
        Returns the outputs under an alignment.
    labels : EncodedLabels
        True labels.

    Returns
    -------
    RowOrders

    Raises
    ------
    InputError
        If no alignment is significantly more accurate than all others.
    """
    if len(alignments) == 1:
        return alignments[0]
    correct_counts = []
    for alignment in alignments:
        ensemble = read_aligned(alignment)
        y = labels.to_class_indices(ensemble.classes)
        correct_counts.append(ensemble.count_correct_members(y))
    best_index = int(np.argmax([counts.sum() for counts in correct_counts]))
    best_counts = correct_counts.pop(best_index)
    for counts in correct_counts:
        gains = best_counts - counts
        if gains.sum() <= _Z_THRESHOLD * math.sqrt(gains @ gains):
            raise InputError(
                "the inputs' pandas indexes differ in order, and it is unclear which "
                "order those with no index or a default one follow; give every input "
                "the same index, or pass NumPy arrays to match rows by position"
            )
    return alignments[best_index]


def _get_index(table: object, n_samples: int) -> pd.Index | None:
    """Return the index. A wrong length is left for the shape checks to report."""
    if isinstance(table, pd.Series | pd.DataFrame) and len(table) == n_samples:
        return table.index
    return None


def _is_default_index(index: pd.Index | None) -> bool:
    if index is None or index.name is not None:
        return False
    return bool(index.equals(pd.RangeIndex(len(index))))


def _get_sort_keys(index: pd.Index) -> pd.Index:
    """Compare labels of mixed types as strings."""
    return index.map(str) if index.dtype == object else index


def _append_distinct(indexes: list[pd.Index], index: pd.Index) -> None:
    if not any(index.equals(other) for other in indexes):
        indexes.append(index)


def _find_row_order(index: pd.Index, y_index: pd.Index) -> IntArray | None:
    """Return the position in `index` of each label of `y_index`."""
    if index.equals(y_index):
        return None
    for checked_index in (index, y_index):
        if not checked_index.is_unique:
            label = checked_index[checked_index.duplicated()].tolist()[0]
            raise InputError(
                f"the inputs' pandas indexes differ, and the row label {label!r} is "
                "repeated; use unique labels, or NumPy arrays to match rows by position"
            )
    order: IntArray = index.get_indexer(y_index)
    if np.any(order < 0):
        label = y_index[order < 0].tolist()[0]
        raise InputError(
            f"the row label {label!r} is in one input's pandas index and not in "
            "another's; pass the same rows, or NumPy arrays to match rows by position"
        )
    return order
