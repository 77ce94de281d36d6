"""Validate plain arrays of member outputs and convert them to `EnsembleOutputs`."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..utils.errors import InputError
from ..utils.types import BoolArray
from .column_order import list_column_orders
from .combiners import (
    NO_PREDICTION,
    AverageCombiner,
    Outputs,
    VoteCombiner,
    select_index_dtype,
)
from .frames import has_float_dtype
from .labels import EncodedLabels, format_classes, sort_unique_labels, validate_classes
from .members import EnsembleOutputs, check_output_shape, iter_blocks

ACCEPTED_FORMATS = (
    "labels of shape (rows, members), probabilities of shape (rows, members, classes), "
    "or a list with one array per member"
)
# Wide enough to accept probabilities that were rounded when written to a file.
_PROBABILITY_SUM_TOLERANCE = 0.02


def read_stacked_array(
    array: Outputs, labels: EncodedLabels, classes: list[Any] | None
) -> EnsembleOutputs:
    """Validate and convert a possibly masked array, in blocks that bound the memory.

    Parameters
    ----------
    array : ndarray of shape (n_samples, n_members[, n_columns])
        Labels, sigmoid outputs or probabilities.
    labels : EncodedLabels
        True labels, used to identify the sample axis and to infer the classes.
    classes : list or None
        The classes in column order, if they are known.

    Returns
    -------
    EnsembleOutputs
        With a vote as the combiner for labels, and an average otherwise. If `classes`
        is None, an average's classes are the sorted labels, in a provisional order.
    """
    n_samples = len(labels)
    if array.shape[1:2] == (n_samples,) and len(array) != n_samples:
        raise InputError(
            f"outputs of shape {array.shape} have the members on axis 0; "
            "pass list(outputs)"
        )
    if array.ndim not in (2, 3) or len(array) != n_samples:
        raise InputError(
            f"outputs must be {ACCEPTED_FORMATS}; got shape {array.shape}, "
            f"and y has {n_samples} rows"
        )
    transposed = np.atleast_3d(array).transpose(1, 2, 0)
    check_output_shape(*transposed.shape)
    present = _compute_presence_mask(transposed)
    outputs = np.asarray(np.ma.getdata(transposed))
    known_classes = classes or labels.uniques

    n_columns = outputs.shape[1]
    if n_columns > 1:
        _check_probabilities(outputs, present)
    elif _is_score_array(outputs, present, known_classes):
        _check_sigmoid_outputs(outputs, present, known_classes)
        n_columns = 2
    else:
        return _read_votes(outputs, present, classes, labels.uniques)
    if classes is None:
        classes = list_column_orders(n_columns, labels)[0]
    elif len(classes) != n_columns:
        raise InputError(
            f"outputs have {n_columns} columns, but `classes=` names {len(classes)}; "
            "pass one class per column"
        )
    return EnsembleOutputs(outputs, classes, AverageCombiner(), present)


def _compute_presence_mask(outputs: Outputs) -> BoolArray | None:
    """Return the unmasked entries as (n_members, n_samples), or None if all are."""
    if not np.ma.is_masked(outputs):
        return None
    mask = np.ma.getmaskarray(outputs)
    present = np.logical_not(mask[:, 0], order="C")
    if any(
        np.any(mask[:, :, block] == present[:, None, block])
        for block in iter_blocks(mask.shape[2], mask[:, :, 0].size)
    ):
        raise InputError(
            "outputs are partly masked along the class axis; "
            "mask all of a member's probabilities for a row, or none"
        )
    if not present.any():
        raise InputError(
            "all of the outputs are masked; mask only the entries to be ignored"
        )
    return present


def _iter_values(outputs: Outputs, present: BoolArray | None) -> Iterator[Outputs]:
    """Yield non-empty blocks of the unmasked outputs, with the columns on axis 1."""
    for block in iter_blocks(outputs.shape[2], outputs[:, :, 0].size):
        values = outputs[:, :, block]
        if present is not None:
            values = values.transpose(0, 2, 1)[present[:, block]]
        if has_float_dtype(values) and values.dtype.itemsize < 4:
            values = values.astype(np.float32)
        if values.dtype.kind not in "biu" and pd.isna(values).any():
            raise InputError(
                "outputs contain NaN; if NaN marks a member with no prediction for a "
                "row, pass np.ma.masked_invalid(outputs)"
            )
        if values.size:
            yield values


def _is_score_array(
    outputs: Outputs, present: BoolArray | None, classes: list[Any]
) -> bool:
    """Return whether single-column outputs are continuous scores rather than labels."""
    if not has_float_dtype(outputs):
        return False
    numeric_classes = [float(label) for label in classes if isinstance(label, Real)]
    if not numeric_classes:
        return True
    if all(np.all(block == block.round()) for block in _iter_values(outputs, present)):
        return False
    blocks = _iter_values(outputs, present)
    return not all(np.isin(block, numeric_classes).all() for block in blocks)


def _check_sigmoid_outputs(
    outputs: Outputs, present: BoolArray | None, classes: list[Any]
) -> None:
    for values in _iter_values(outputs, present):
        if values.min() < 0 or values.max() > 1:
            raise InputError(
                f"outputs look like scores, but reach from {values.min():.3g} to "
                f"{values.max():.3g}, outside [0, 1]; for logits, apply a sigmoid"
            )
    if len(classes) > 2:
        raise InputError(
            f"outputs look like scores for two classes, but there are {len(classes)}; "
            f"pass {ACCEPTED_FORMATS}"
        )


def _check_probabilities(outputs: Outputs, present: BoolArray | None) -> None:
    tolerance = _PROBABILITY_SUM_TOLERANCE
    if has_float_dtype(outputs):
        one, two = np.array([1, 2], outputs.dtype)
        tolerance = max(tolerance, float(np.nextafter(one, two)) - 1)
    elif outputs.dtype.kind not in "biu":
        raise InputError(
            f"outputs with {outputs.shape[1]} columns must be probabilities, got dtype "
            f"{outputs.dtype}; pass only the classes' numeric columns"
        )
    for values in _iter_values(outputs, present):
        sums = np.einsum("mc...->m...", values, dtype=np.float32, casting="same_kind")
        if values.min() < 0:
            raise InputError(
                f"outputs hold the negative probability {values.min():.3g}; "
                "for logits or log-probabilities, apply a softmax"
            )
        worst_sum = max(sums.min(), sums.max(), key=lambda total: abs(total - 1))
        if abs(worst_sum - 1) > tolerance:
            raise InputError(
                f"a member's probabilities for a row sum to {worst_sum:.3g}, not to 1 "
                f"within {tolerance:g}; pass one column per class and no other, and "
                "divide by the sum or, for logits, apply a softmax"
            )


def _read_votes(
    votes: Outputs,
    present: BoolArray | None,
    classes: list[Any] | None,
    true_classes: list[Any],
) -> EnsembleOutputs:
    """Convert labels of shape (n_members, 1, n_samples); `true_classes` occur in y."""
    # Each block is factorised once, and recoded when all the classes are known.
    blocks = []
    for values in _iter_values(votes, present):
        # Following the memory layout avoids a slow transposition of wide values.
        order: Literal["C", "F"] = (
            "F" if values.strides[0] < values.strides[-1] else "C"
        )
        codes, uniques = pd.factorize(values.ravel(order))
        codes = codes.astype(select_index_dtype(len(uniques)))
        codes = codes.reshape(values.shape, order=order)[:, 0]
        blocks.append((codes, uniques.tolist()))
    predicted_classes = list(
        dict.fromkeys(label for _, uniques in blocks for label in uniques)
    )
    if classes is None:
        classes = _infer_vote_classes(predicted_classes, true_classes)
    class_to_index = {label: index for index, label in enumerate(classes)}
    unknown = [label for label in predicted_classes if label not in class_to_index]
    if unknown:
        raise InputError(
            f"the label {unknown[0]!r} in outputs is not among the classes "
            f"{format_classes(classes)}; add it to `classes=`"
        )

    outputs = np.full(votes.shape, NO_PREDICTION, select_index_dtype(len(classes)))
    for block in iter_blocks(votes.shape[2], len(votes)):
        is_present = True if present is None else present[:, block]
        if np.any(is_present):
            codes, uniques = blocks.pop(0)
            class_indices = np.array(
                [class_to_index[label] for label in uniques], outputs.dtype
            )
            block_outputs = outputs[:, 0, block]
            if present is None:
                block_outputs[:] = class_indices.take(codes)
            else:
                block_outputs[is_present] = class_indices.take(codes)
    return EnsembleOutputs(outputs, classes, VoteCombiner(len(classes)), present)


def _infer_vote_classes(
    predicted_classes: list[Any], true_classes: list[Any]
) -> list[Any]:
    """Return the sorted union, or raise if the two may use different encodings."""
    only_predicted = set(predicted_classes) - set(true_classes)
    never_predicted = set(true_classes) - set(predicted_classes)
    if len(only_predicted) > len(true_classes) or (only_predicted and never_predicted):
        example = min(only_predicted, key=repr)
        raise InputError(
            f"outputs have the label {example!r} and y does not; "
            "use the same labels in both, or pass `classes=`"
        )
    return validate_classes(sort_unique_labels(predicted_classes + true_classes))
