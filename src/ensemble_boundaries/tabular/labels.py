"""Validate and parse the target column, without merging or rewriting any label."""

import re
from collections.abc import Sequence

import numpy as np

from ..utils.errors import InputError
from ..utils.limits import check_limit
from ..utils.types import BoolArray
from .cells import Column, format_names
from .identifiers import MAX_CATEGORICAL_LEVELS, is_mostly_unique
from .literals import parse_literal

_MAX_NUMERIC_CLASSES = 30
_WORD_SEPARATOR_PATTERN = re.compile(r"(?<=[a-z])[ _-](?=[a-z])")
_INTEGER_PATTERN = re.compile(r"0|-?[1-9]\d{0,17}")
_INTEGRAL_FLOAT_PATTERN = re.compile(r"(0|-?[1-9]\d{0,14})\.0")
# Missing-value markers that are also plausible class names.
_AMBIGUOUS_MISSING_MARKERS = ("na", "null")


def find_unlabelled_rows(target: Column, verbatim: bool) -> BoolArray:
    """Find the rows whose label is missing.

    Parameters
    ----------
    target : Column
        Target column.
    verbatim : bool
        If True, only an empty cell is missing, and a marker such as NA is a class.

    Returns
    -------
    ndarray of bool of shape (n_rows,)
        Mask of the unlabelled rows.

    Raises
    ------
    InputError
        If `verbatim` is False and a marker could be a class, like NA beside EU.
    """
    if verbatim:
        is_empty = np.array([cell == "" for cell in target.unique_cells], bool)
        return is_empty[target.codes]

    labels = target.select_unique_cells(~target.is_missing)
    is_ambiguous = [_is_ambiguous_marker(cell, labels) for cell in target.unique_cells]
    target.reject_cells(
        np.array(is_ambiguous, bool),
        "may be a class or a missing label; if it is a class, use "
        f"--keep {target.name!r}, and otherwise empty those cells",
    )
    return target.is_missing[target.codes]


def _is_ambiguous_marker(cell: str, labels: Sequence[str]) -> bool:
    """Test whether `cell` is a marker such as NA in the same case as all `labels`."""
    if cell.lower() not in _AMBIGUOUS_MISSING_MARKERS:
        return False
    if cell.isupper():
        is_boolean = {"TRUE", "FALSE"}.issuperset(labels)
        return all(label.isupper() for label in labels) and not is_boolean
    return all(label.islower() == cell.islower() for label in labels)


def parse_labels(target: Column, verbatim: bool) -> np.ndarray:
    """Validate the target column, and convert it to an array of labels.

    Parameters
    ----------
    target : Column
        Target column, without unlabelled rows.
    verbatim : bool
        If True, every distinct cell is accepted as a class, because the file declares
        the classes or the user passed `--keep`.

    Returns
    -------
    ndarray of shape (n_rows,)
        Integers or floats if every label converts back to the same text, and otherwise
        strings with the object dtype.

    Raises
    ------
    InputError
        If there are fewer than two classes or more than the limit. Unless `verbatim`,
        also if the labels look like measurements, identifiers or typos.
    """
    labels = target.unique_cells
    if not verbatim:
        _check_classification_target(target)
    if len(labels) < 2:
        raise InputError(
            f"the target {target.name!r} has a single class or none: {labels}; "
            "choose another --target"
        )
    check_limit("classes", len(labels))

    if all(_INTEGER_PATTERN.fullmatch(label) for label in labels):
        return np.array([int(label) for label in labels])[target.codes]
    if all(_INTEGRAL_FLOAT_PATTERN.fullmatch(label) for label in labels):
        return np.array([float(label) for label in labels])[target.codes]
    return np.array(labels, object)[target.codes]


def _check_classification_target(target: Column) -> None:
    """Raise InputError if the labels look like measurements, identifiers or typos."""
    keep_hint = f"use --keep {target.name!r}"
    n_labels = len(target.unique_cells)
    if target.is_number.all():
        numbers = target.parse_unique_numbers()
        if n_labels > _MAX_NUMERIC_CLASSES or np.any(numbers % 1 > 0):
            raise InputError(
                f"column {target.name!r} looks like a regression target, with "
                f"{n_labels} distinct numbers; choose another --target or, if they are "
                f"classes, {keep_hint}"
            )
    if is_mostly_unique(target):
        raise InputError(
            f"the target {target.name!r} has {n_labels:,} distinct labels in "
            f"{len(target.codes):,} rows, too many for classes; choose another --target"
        )

    similar_labels = _find_similar_labels(target.unique_cells)
    if similar_labels:
        raise InputError(
            f"the labels {format_names(similar_labels)} differ only in case or "
            f"spelling; unify them or, if they are distinct classes, {keep_hint}"
        )

    if len(target.codes) > MAX_CATEGORICAL_LEVELS:
        target.reject_cells(
            target.counts == 1,
            "is the only row of its class; correct the label, remove the line or, "
            f"to fit a model with it, {keep_hint}",
        )


def _find_similar_labels(labels: Sequence[str]) -> list[str]:
    """Return the labels that equal another up to case, punctuation or number format."""
    labels_by_key: dict[object, list[str]] = {}
    for label in sorted(labels):
        key = parse_literal(_remove_likely_typos(label.casefold()))
        labels_by_key.setdefault(key, []).append(label)
    similar_labels = []
    for variants in labels_by_key.values():
        if len(variants) > 1:
            similar_labels += variants
    return similar_labels


def _remove_likely_typos(label: str) -> str:
    """Remove stray quotes, trailing punctuation, and the separators between words."""
    label = label.lstrip("'\"")
    label = label[:1] + label[1:].rstrip(".,;:!'\"")
    return _WORD_SEPARATOR_PATTERN.sub("", label)
