"""Detect label leakage and outliers in a user's table."""

from collections.abc import Iterator

import numpy as np

from ..estimator.outliers import compute_median_and_mad
from ..tabular.cells import format_line_numbers
from ..tabular.reader import Table
from ..tabular.schema import Number, Text
from ..utils.types import BoolArray, FloatArray, IntArray
from .copies import find_table_copies

_MAX_SAMPLED_ROWS = 4000
# A column predicts the class if its mismatches are at most this fraction of the number
# expected by chance.
_MAX_MISMATCH_RATIO = 0.03
# With fewer expected mismatches, observing none is no evidence of leakage.
_MIN_EXPECTED_MISMATCHES = 8
# A column may identify subjects if over this fraction of its sorted values are ties.
_MIN_TIE_FRACTION = 1 / 3
# Distance from the median, in median absolute deviations.
_OUTLIER_THRESHOLD_IN_MADS = 20


def collect_data_warnings(table: Table) -> list[str]:
    """Collect the warnings and the reader's notes on a table, most severe first.

    Parameters
    ----------
    table : Table
        The user's table.

    Returns
    -------
    list of str
        Messages on possible label leakage, exclusions and outliers, followed by the
        reader's other notes.
    """
    inputs = table.features.to_numpy(float)
    return [
        *_iter_leakage_warnings(table, inputs),
        *table.exclusion_notes,
        *_iter_outlier_warnings(table, inputs),
        *table.notes,
    ]


def _iter_leakage_warnings(table: Table, inputs: FloatArray) -> Iterator[str]:
    """Yield a warning for each column that predicts the class on its own.

    The rows are sorted by the column, and the classes of adjacent rows are compared.
    """
    _, classes = np.unique_inverse(table.labels)
    row_indices = _sample_original_rows(table, classes)
    all_pairs = np.ones(len(row_indices) - 1, bool)
    for name, column_type, feature_slice in table.schema.iter_feature_slices():
        is_text = isinstance(column_type, Text)
        if is_text:
            values = inputs[row_indices, feature_slice].argmax(axis=1).astype(float)
        else:
            values = np.nan_to_num(inputs[row_indices, feature_slice.start], nan=np.inf)
        order = np.argsort(values, kind="stable")
        sorted_classes = classes[row_indices][order]
        sorted_values = values[order]
        is_tie = sorted_values[1:] == sorted_values[:-1]
        has_many_ties = is_tie.mean() > _MIN_TIE_FRACTION

        warning = (
            f"Column “{name}” alone predicts the class. "
            "If it leaks the label, exclude it with --drop."
        )
        if has_many_ties and _is_class_predictable(sorted_classes, is_tie):
            yield f"{warning} If it identifies subjects, pass it to --group."
        elif not is_text and _is_class_predictable(sorted_classes, all_pairs):
            yield warning


def _is_class_predictable(sorted_classes: IntArray, pair_mask: BoolArray) -> bool:
    """Return whether the adjacent pairs in `pair_mask` nearly always match in class."""
    class_fractions = np.bincount(sorted_classes) / len(sorted_classes)
    expected_mismatches = pair_mask.sum() * (1 - np.sum(class_fractions**2))
    n_mismatches = np.sum(pair_mask & (sorted_classes[1:] != sorted_classes[:-1]))
    if pair_mask.all():
        # Even perfectly separated classes have n_classes − 1 transitions.
        n_mismatches -= len(class_fractions) - 1
    return bool(
        expected_mismatches >= _MIN_EXPECTED_MISMATCHES
        and n_mismatches <= _MAX_MISMATCH_RATIO * expected_mismatches
    )


def _sample_original_rows(table: Table, classes: IntArray) -> IntArray:
    """Sample the indices of rows that are not copies, by class and in random order."""
    is_original = find_table_copies(table) == np.arange(len(classes))
    rng = np.random.default_rng(0)
    max_rows_per_class = _MAX_SAMPLED_ROWS // (classes.max() + 1)
    indices_by_class = []
    for class_index in np.unique(classes):
        class_indices = np.flatnonzero(is_original & (classes == class_index))
        indices_by_class.append(rng.permutation(class_indices)[:max_rows_per_class])
    return rng.permutation(np.concatenate(indices_by_class))


def _iter_outlier_warnings(table: Table, inputs: FloatArray) -> Iterator[str]:
    """Yield a warning for each numeric column with values far from its median."""
    for name, column_type, feature_slice in table.schema.iter_feature_slices():
        if not isinstance(column_type, Number):
            continue
        (median,), (mad,) = compute_median_and_mad(inputs[:, feature_slice])
        values = inputs[:, feature_slice.start]
        is_outlier = np.abs(values - median) > _OUTLIER_THRESHOLD_IN_MADS * mad
        if is_outlier.any():
            example = max(values[is_outlier], key=abs)
            location = format_line_numbers(table.line_numbers[is_outlier])
            yield f"Column “{name}” has outliers, such as {example:g}: {location}."
