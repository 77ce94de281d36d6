"""List the rows of a user's table that are in the ICS, or may be mislabelled."""

import numpy as np
import pandas as pd

from ..ensemble.suspicious_rows import find_suspicious_rows
from ..tabular.schema import Date, Number, Schema, Text, Time
from ..utils.types import FloatArray, IntArray
from .sanitization import escape_formula
from .stored_types import RowVotes, TableData, TableMetadata


def build_flagged_row_tables(
    data: TableData, row_votes: RowVotes, metadata: TableMetadata
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Build the tables for `ics_rows.csv` and `hard_rows.csv`.

    Both are indexed by row index, and give each row's line number, label and values,
    with the votes that put it in the table. Text is escaped for spreadsheets.

    Parameters
    ----------
    data : TableData
        The table's encoded rows.
    row_votes : RowVotes
        Result of `compute_row_votes`.
    metadata : TableMetadata
        Supplies the class labels and the schema.

    Returns
    -------
    ics_rows : DataFrame
        Rows in the ICS, with the votes of the ensemble that defines it, the most evenly
        divided first. With over two classes, `code_column_right` counts the correct
        members in the code column whose ICS contains the row.
    suspicious_rows : DataFrame
        Rows that may be mislabelled, with their out-of-fold votes, the most suspicious
        first.
    """
    ics_votes = _build_vote_table(
        data, row_votes["ics_votes"], row_votes["ics_answers"], metadata
    )
    if len(metadata["classes"]) > 2:
        ics_votes["code_column_right"] = row_votes["ics_correct_counts"]
    ics_indices = np.flatnonzero(row_votes["ics"])
    minority_sizes = count_ics_minority(row_votes)[ics_indices]
    ics_indices = ics_indices[np.argsort(-minority_sizes, kind="stable")]

    out_of_fold_votes = _build_vote_table(
        data, row_votes["votes"], row_votes["answers"], metadata
    )
    suspicious_indices = find_suspicious_rows(
        row_votes["probabilities"], data["classes"]
    )

    def join_feature_values(votes: pd.DataFrame, row_indices: IntArray) -> pd.DataFrame:
        values = decode_rows(data["inputs"], row_indices, metadata)
        cells = values.map(escape_formula).rename(columns=escape_formula)
        cells = cells.rename(columns={name: f"{name} in the table" for name in votes})
        return votes.iloc[row_indices].join(cells)

    return (
        join_feature_values(ics_votes, ics_indices),
        join_feature_values(out_of_fold_votes, suspicious_indices),
    )


def count_ics_minority(row_votes: RowVotes) -> IntArray:
    """Count the members on the smaller side of the vote that defines the ICS.

    Parameters
    ----------
    row_votes : RowVotes
        Result of `compute_row_votes`.

    Returns
    -------
    ndarray of shape (n_rows,)
        0 where all members agree. Meaningful only for the rows in the ICS.
    """
    n_members = row_votes["ics_votes"].sum(axis=1)
    correct_counts = row_votes["ics_correct_counts"]
    return np.minimum(correct_counts, n_members - correct_counts)


def _build_vote_table(
    data: TableData,
    votes: IntArray,
    predicted_classes: IntArray,
    metadata: TableMetadata,
) -> pd.DataFrame:
    """Tabulate each row's line number and label, and the members' votes on it."""
    correct_votes = votes[np.arange(len(votes)), data["classes"]]
    escaped_labels = np.array(
        [escape_formula(label) for label in metadata["classes"]], dtype=object
    )
    columns = {
        "row": data["lines"],
        "label": escaped_labels[data["classes"]],
        "vote": escaped_labels[predicted_classes],
        "members_right": correct_votes,
        "members_wrong": votes.sum(axis=1) - correct_votes,
    }
    for class_index, label in enumerate(metadata["classes"]):
        columns[f"votes for {label}"] = votes[:, class_index]
    return pd.DataFrame(columns)


def decode_rows(
    inputs: FloatArray, row_indices: IntArray, metadata: TableMetadata
) -> pd.DataFrame:
    """Decode rows of features back to the columns of the user's table.

    Parameters
    ----------
    inputs : ndarray of shape (n_rows, n_features)
        Encoded, unscaled features.
    row_indices : ndarray of shape (n_selected,)
        Rows to decode.
    metadata : TableMetadata
        Supplies the schema.

    Returns
    -------
    DataFrame of shape (n_selected, n_columns)
        Categories, numbers and formatted dates and times, indexed by `row_indices`. A
        missing value is an empty string.
    """
    schema = Schema.from_json(metadata["schema"])
    columns = {}
    for name, column_type, feature_slice in schema.iter_feature_slices():
        features = inputs[row_indices, feature_slice]
        if isinstance(column_type, Text):
            category_indices = features.argmax(axis=1)
            columns[name] = [column_type.values[index] for index in category_indices]
        else:
            values = features[:, 0].tolist()
            columns[name] = [_decode_value(column_type, value) for value in values]
    return pd.DataFrame(columns, row_indices, dtype=object)


def _decode_value(column_type: Number | Date | Time, value: float) -> str | float:
    if np.isnan(value):
        return ""
    return value if isinstance(column_type, Number) else column_type.format_value(value)
