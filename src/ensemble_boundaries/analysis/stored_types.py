"""Types of the intermediate files that the workflow stores for a user's table."""

from typing import Any, TypedDict

from ..utils.types import BoolArray, FloatArray, IntArray


class TableData(TypedDict):
    """The encoded rows of a table.

    Attributes
    ----------
    inputs : ndarray of shape (n_rows, n_features)
        Unscaled features. NaN marks a missing value.
    classes : ndarray of shape (n_rows,)
        Indices into the `classes` of `TableMetadata`.
    groups : ndarray of shape (n_rows,)
        Group labels. No train/test split divides a group.
    lines : ndarray of shape (n_rows,)
        Line numbers in the user's file, from 1.
    """

    inputs: FloatArray
    classes: IntArray
    groups: IntArray
    lines: IntArray


class TableMetadata(TypedDict):
    """Description of a table and of how it was read.

    Attributes
    ----------
    file : str
        Name of the user's file.
    target : str
        Name of the target column.
    features : list of str
        Names of the encoded features.
    classes : list
        Sorted class labels.
    counts : list of int
        Number of rows of each class.
    notes : list of str
        Data warnings, the reader's notes, and the notes on groups.
    schema : dict
        Result of `Schema.to_json`.
    """

    file: str
    target: str
    features: list[str]
    classes: list[object]
    counts: list[int]
    notes: list[str]
    schema: dict[str, Any]


class RowVotes(TypedDict):
    """Out-of-fold predictions and ICS membership of each row.

    Attributes
    ----------
    votes : ndarray of shape (n_rows, n_classes)
        Number of members that predict each class. None of them was trained on the row.
    answers : ndarray of shape (n_rows,)
        Class index that the vote of those members predicts.
    probabilities : ndarray of shape (n_rows, n_classes)
        Class probabilities, decoded from the mean output of those members.
    ics : ndarray of shape (n_rows,)
        Mask of the rows in the ICS of any code column, after training on all rows.
    ics_votes : ndarray of shape (n_rows, n_classes)
        Number of members that predict each class, among those trained on all rows.
    ics_answers : ndarray of shape (n_rows,)
        Class index that the vote of those members predicts.
    ics_correct_counts : ndarray of shape (n_rows,)
        Number of those members that are correct in the most divided code column whose
        ICS contains the row. It has no meaning for a row outside the ICS.
    collapsed : float
        Fraction of the networks trained on all rows whose prediction is constant.
    folds : int
        Number of cross-validation folds.
    """

    votes: IntArray
    answers: IntArray
    probabilities: FloatArray
    ics: BoolArray
    ics_votes: IntArray
    ics_answers: IntArray
    ics_correct_counts: IntArray
    collapsed: float
    folds: int
