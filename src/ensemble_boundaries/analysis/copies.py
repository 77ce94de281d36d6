"""Distinguish copies of a row from rows that are equal by chance.

A copy in the test set leaks its label from the training set. Independent rows that are
equal by chance, as is ordinary in categorical data, leak nothing. Keeping those
together would test the model only on values that it has never seen.
"""

import numpy as np
import pandas as pd

from ..tabular.reader import Table
from ..tabular.schema import Text
from ..utils.types import FloatArray, IntArray

MAX_GROUP_FRACTION = 0.1
"""Largest fraction of the rows in a group that the user did not request."""

# Copies outnumber the matches that are expected by chance by more than this factor.
_MIN_EXCESS_RATIO = 4
_MAX_EXPECTED_MATCHES = 1
# One label among the copies may have been corrected or mistyped.
_MAX_MINORITY_LABELS = 1
# Largest fraction of the sets of copies that may have more minority labels than that.
_MAX_CONFLICTING_FRACTION = 0.1
# So many counts share a divisor by chance with a probability of about 2⁻²⁰.
_MIN_COUNTS_FOR_DIVISOR = 20


def find_table_copies(table: Table) -> IntArray:
    """Apply `find_copies` to a table, with each text column as one variable.

    Parameters
    ----------
    table : Table
        The user's table.

    Returns
    -------
    ndarray of shape (n_rows,)
        For each row, the index of the first row of its group.
    """
    inputs = table.features.to_numpy(float)
    columns = {}
    for name, column_type, feature_slice in table.schema.iter_feature_slices():
        if isinstance(column_type, Text):
            columns[name] = inputs[:, feature_slice].argmax(axis=1)
        else:
            columns[name] = inputs[:, feature_slice.start]
    return find_copies(pd.DataFrame(columns, copy=False), table.labels)


def find_copies(features: pd.DataFrame, labels: np.ndarray) -> IntArray:
    """Group the equal rows whose equality chance does not explain.

    Let λ be the number of rows that would have a set's values if each column were
    shuffled independently. A set of m equal rows is a set of copies if
    λ < min(1, (m − 1) / 4) and it holds at most `MAX_GROUP_FRACTION` of the rows.
    Dependent columns make λ too low. Copies share their label, so the test is
    discarded if the labels within those sets often conflict.

    If the whole table is repeated r times, as after a join, the other equal rows form
    groups of r.

    Parameters
    ----------
    features : DataFrame of shape (n_rows, n_columns)
        Values to compare. Two NaNs count as equal.
    labels : ndarray of shape (n_rows,)
        Class labels.

    Returns
    -------
    ndarray of shape (n_rows,)
        For each row, the index of the first row of its group.
    """
    n_rows = len(features)
    row_hashes = pd.util.hash_pandas_object(features, index=False).to_numpy()
    _, first_rows, set_ids, set_sizes = np.unique_all(row_hashes)
    if len(first_rows) == n_rows:
        return np.arange(n_rows)

    expected_matches = _compute_expected_matches(features, first_rows)
    max_matches = np.minimum(_MAX_EXPECTED_MATCHES, (set_sizes - 1) / _MIN_EXCESS_RATIO)
    is_small = set_sizes <= MAX_GROUP_FRACTION * n_rows
    is_copied = (expected_matches < max_matches) & is_small

    rows = pd.DataFrame({"set": set_ids, "label": labels, "row": np.arange(n_rows)})
    label_counts = rows.groupby(["set", "label"]).size()
    n_minority_labels = set_sizes - label_counts.groupby("set").max().to_numpy()
    has_conflicts = is_copied & (n_minority_labels > _MAX_MINORITY_LABELS)
    if has_conflicts.sum() > _MAX_CONFLICTING_FRACTION * is_copied.sum():
        is_copied[:] = False

    n_repetitions = _count_table_repetitions(label_counts.to_numpy())
    rows["chunk"] = rows.groupby(["set", "label"]).cumcount() // n_repetitions
    chunk_first_rows = rows.groupby(["set", "label", "chunk"]).row.transform("first")
    return np.where(is_copied[set_ids], first_rows[set_ids], chunk_first_rows)


def _count_table_repetitions(row_counts: IntArray) -> int:
    """Return how often the table is repeated, from each distinct row's count."""
    # Equal counts are also what a balanced experimental design gives.
    if len(row_counts) < _MIN_COUNTS_FOR_DIVISOR or np.ptp(row_counts) == 0:
        return 1
    return int(np.gcd.reduce(row_counts))


def _compute_expected_matches(
    features: pd.DataFrame, row_indices: IntArray
) -> FloatArray:
    """Compute how many rows would equal each given row if columns were independent."""
    n_rows = len(features)
    expected_matches = np.full(len(row_indices), float(n_rows))
    for _, values in features.items():
        codes, _ = pd.factorize(values, use_na_sentinel=False)
        frequencies = np.bincount(codes) / n_rows
        expected_matches *= frequencies[codes[row_indices]]
    return expected_matches
