"""Stack a list with one array or data frame per member, aligning rows and columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..utils.errors import InputError
from .arrays import ACCEPTED_FORMATS, read_stacked_array
from .combiners import Outputs
from .frames import (
    convert_to_array,
    get_column_names,
    has_float_dtype,
    match_column_classes,
)
from .labels import EncodedLabels, format_classes, sort_unique_labels, validate_classes
from .members import EnsembleOutputs, check_output_shape
from .row_order import RowOrders


class MemberOutput(NamedTuple):
    """One member's outputs.

    Attributes
    ----------
    outputs : array-like of shape (n_samples,) or (n_samples, n_columns)
        Labels, sigmoid outputs or probabilities.
    classes : list or None
        The class of each column, if the member names its columns.
    """

    outputs: ArrayLike
    classes: list[Any] | None = None


def is_member_list(outputs: object, n_samples: int) -> bool:
    """Return whether `outputs` is a list with one entry per member, not per sample.

    Parameters
    ----------
    outputs : object
        The argument of `diagnose`.
    n_samples : int
        Length of y.

    Returns
    -------
    bool

    Raises
    ------
    InputError
        If it may be either.
    """
    if not isinstance(outputs, list | tuple):
        return False
    if len(outputs) != n_samples:
        return True
    first_entry = outputs[0]
    if hasattr(first_entry, "shape") and first_entry.shape[:1] == (n_samples,):
        raise InputError(
            f"outputs is a list of {n_samples} arrays of length {n_samples}, which may "
            "be by member or by row; stack it into one array with the rows on axis 0"
        )
    return False


def read_column_names(tables: Sequence[Any], classes: list[Any]) -> list[MemberOutput]:
    """Identify the columns of the members that are data frames.

    Parameters
    ----------
    tables : sequence of array-like
        The outputs of each member.
    classes : list
        The known classes.

    Returns
    -------
    list of MemberOutput
        Columns whose names are not classes, such as "p_cat" and "p_dog", are put in
        the order of the first member that has the same names. The default names
        0, 1, … are sorted.
    """
    members = []
    first_orders: dict[frozenset[Any], list[Any]] = {}
    for table in tables:
        names = get_column_names(table)
        if names is None:
            members.append(MemberOutput(table))
            continue
        if len(set(names)) < len(names):
            raise InputError(
                f"a member's columns {format_classes(names)} repeat a name; "
                "name each column after its class"
            )
        column_classes = match_column_classes(names, classes)
        first_order = first_orders.setdefault(frozenset(names), names)
        if set(names) == set(range(len(names))):
            first_order = sorted(names)
        if column_classes is None and names != first_order:
            column_indices = pd.Index(names).get_indexer(first_order)
            members.append(MemberOutput(convert_to_array(table)[:, column_indices]))
        else:
            members.append(MemberOutput(table, column_classes))
    return members


def read_member_list(
    members: Sequence[MemberOutput],
    labels: EncodedLabels,
    classes: list[Any] | None,
    row_orders: RowOrders,
) -> EnsembleOutputs:
    """Stack one array per member, aligning named columns by class.

    Parameters
    ----------
    members : sequence of MemberOutput
        The outputs of each member, on the same samples.
    labels : EncodedLabels
        True labels.
    classes : list or None
        The classes in column order. If None, the sorted union of the members'
        column names is used, if there are any.
    row_orders : RowOrders
        Each member's row for each label.

    Returns
    -------
    EnsembleOutputs
        See `read_stacked_array`.
    """
    column_names = [name for member in members for name in member.classes or []]
    if column_names and classes is None:
        classes = validate_classes(sort_unique_labels(column_names))
    check_output_shape(
        len(members), len(classes) if column_names and classes else 1, len(labels)
    )

    arrays = [_align_columns(member, classes or []) for member in members]
    if len({array.shape for array in arrays}) > 1:
        arrays = [_expand_member_sigmoid(array) for array in arrays]
    shapes = list(dict.fromkeys(array.shape for array in arrays))
    if len(shapes) > 1:
        raise InputError(
            f"the members' outputs differ in shape: {shapes[0]} and {shapes[1]}; "
            "every member must have the same rows and columns"
        )
    check_output_shape(len(arrays), arrays[0][:1].size, len(labels))
    stacked = _stack_members(arrays)
    for member_index, order in enumerate(row_orders):
        if order is not None:
            stacked[member_index] = stacked[member_index, order]
    return read_stacked_array(stacked.swapaxes(0, 1), labels, classes)


def _stack_members(arrays: list[Outputs]) -> Outputs:
    """Stack along a new first axis, with a mask only if some member has one."""
    if len({array.dtype for array in arrays}) > 1:
        # NumPy cannot promote bfloat16 with float16.
        arrays = [
            array.astype(np.float32) if array.dtype.kind == "V" else array
            for array in arrays
        ]
    if any(map(np.ma.is_masked, arrays)):
        return np.ma.stack(arrays)
    return np.stack([np.asarray(array) for array in arrays])


def _align_columns(member: MemberOutput, classes: list[Any]) -> Outputs:
    """Reorder named columns to match `classes`, filling absent classes with zeros."""
    outputs = convert_to_array(member.outputs)
    if outputs.ndim == 0:
        raise InputError(
            f"outputs must be {ACCEPTED_FORMATS}, got a list of "
            f"{type(member.outputs).__name__}; for fitted models, call diagnose_model"
        )
    if member.classes is None or member.classes == classes:
        return outputs
    column_indices = pd.Index(classes).get_indexer(member.classes)
    if np.any(column_indices < 0):
        raise InputError(
            f"a member's classes {format_classes(member.classes)} are not all among "
            f"{format_classes(classes)}; list every class in `classes=`"
        )
    aligned = np.zeros((len(outputs), len(classes)))
    aligned[:, column_indices] = outputs
    return aligned


def _expand_member_sigmoid(outputs: Outputs) -> Outputs:
    """Expand a single float column p to (1 − p, p); return other arrays unchanged."""
    if outputs.shape[1:] in ((), (1,)) and has_float_dtype(outputs):
        return np.ma.column_stack([1 - outputs, outputs])
    return outputs
