"""Validate true labels and encode them as indices into an ensemble's classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..utils.errors import InputError
from .combiners import ClassIndices, select_index_dtype

_MAX_CLASSES_IN_MESSAGE = 12


class EncodedLabels:
    """Validated, factorised labels. The label of sample i is `uniques[codes[i]]`.

    Parameters
    ----------
    y : array-like of shape (n_samples,) or (n_samples, 1)
        True labels, without missing values.

    Attributes
    ----------
    codes : ndarray of shape (n_samples,)
        Index of each label in `uniques`.
    uniques : list
        Distinct labels, in order of appearance.
    categories : list or None
        The categories in their declared order, if `y` is a pandas Categorical.
    """

    def __init__(self, y: ArrayLike) -> None:
        values = np.asarray(y)
        if np.ma.is_masked(y) or pd.isna(values).any():
            raise InputError("y contains NaN or a masked label; drop those rows")
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1 or values.size == 0:
            raise InputError(
                f"y must hold one label per row, got shape {values.shape}; "
                "for one-hot rows, pass y.argmax(axis=1)"
            )
        self.codes, uniques = pd.factorize(values)
        self.uniques: list[Any] = uniques.tolist()
        self.categories: list[Any] | None = None
        if isinstance(getattr(y, "dtype", None), pd.CategoricalDtype):
            self.categories = pd.Categorical(y).categories.tolist()

    def __len__(self) -> int:
        return len(self.codes)

    def to_class_indices(self, classes: Sequence[Any]) -> ClassIndices:
        """Encode the labels as indices into `classes`.

        Parameters
        ----------
        classes : sequence of length n_classes
            The ensemble's classes.

        Returns
        -------
        ndarray of shape (n_samples,)
            A label that is not in `classes` gets the index `n_classes`. No member
            predicts it, so its samples count as errors, as in a model's `score`.

        Raises
        ------
        InputError
            If no label is in `classes`, or a label differs from a class only in
            type, case or surrounding whitespace.
        """
        class_to_index = {label: index for index, label in enumerate(classes)}
        normalised_classes = {normalise_label(label) for label in classes}
        unknown = [label for label in self.uniques if label not in class_to_index]
        near_matches = [
            label for label in unknown if normalise_label(label) in normalised_classes
        ]
        if near_matches or len(unknown) == len(self.uniques):
            example = (near_matches or unknown)[0]
            raise InputError(
                f"the label {example!r} in y is not among the classes "
                f"{format_classes(classes)}; use the same type and spelling in both"
            )
        indices = [class_to_index.get(label, len(classes)) for label in self.uniques]
        return np.array(indices, select_index_dtype(len(classes)))[self.codes]


def validate_classes(classes: ArrayLike) -> list[Any]:
    """Convert classes to a list of Python scalars.

    Parameters
    ----------
    classes : array-like of shape (n_classes,)
        Class labels.

    Returns
    -------
    list

    Raises
    ------
    InputError
        If there are fewer than two classes, or duplicates.
    """
    class_list: list[Any] = pd.Index(classes).tolist()
    if len(class_list) < 2 or len(set(class_list)) < len(class_list):
        raise InputError(
            "two or more distinct classes are needed, got "
            f"{format_classes(class_list)}; list each once in `classes=`"
        )
    return class_list


def sort_unique_labels(labels: Sequence[Any]) -> list[Any]:
    """Return the distinct labels in sorted order.

    Parameters
    ----------
    labels : sequence
        Labels, possibly repeated.

    Returns
    -------
    list

    Raises
    ------
    InputError
        If the labels are not mutually comparable.
    """
    try:
        return sorted(set(labels))
    except TypeError:
        examples = format_classes(list(dict.fromkeys(labels)))
        raise InputError(
            f"the labels mix text and numbers: {examples}; convert them to one type"
        ) from None


def format_classes(classes: Sequence[Any]) -> str:
    """Format classes for an error message.

    Parameters
    ----------
    classes : sequence
        Class labels.

    Returns
    -------
    str
        A bracketed list, truncated after 12 items.
    """
    items = [repr(label) for label in classes[:_MAX_CLASSES_IN_MESSAGE]]
    if len(classes) > _MAX_CLASSES_IN_MESSAGE:
        items.append("…")
    return f"[{', '.join(items)}]"


def normalise_label(label: object) -> str:
    """Map 1, 1.0 and "1" to the same string, and likewise "Yes" and "yes ".

    Parameters
    ----------
    label : object
        A class label.

    Returns
    -------
    str
    """
    return str(label).strip().casefold().removesuffix(".0")
