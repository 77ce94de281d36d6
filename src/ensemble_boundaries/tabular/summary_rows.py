"""Detect summary rows, which contain units, totals or means instead of data.

A row qualifies only if it cannot be valid data: no other row has its label, or it has
text in a numeric column. A data row for the US state SD is therefore never dropped.
"""

import re
from collections.abc import Collection, Sequence

import numpy as np

from ..utils.types import BoolArray, FloatArray
from .cells import Cells, Column, NumericColumn
from .literals import compute_numeric_fraction, is_missing_number, is_number

_SUMMARY_PATTERN = re.compile(
    r"(?i)((.* |sub-?)?totals?|sum|mean|average|avg|median|sd|std)\W*(\(.*\))?"
)
# `_SUMMARY_PATTERN` takes quadratic time, so it is not applied to longer cells.
_MAX_KEYWORD_CELL_LENGTH = 200
# With more rows than this that have a unique label, the target is not categorical.
_MAX_SINGLETON_ROWS = 100
# Sums and means without a keyword are detected only in this many rows at the end.
_N_FOOTER_ROWS = 3
_MAX_AGGREGATED_COLUMNS = 6
_MIN_AGGREGATED_ROWS = 8
# Allowed rounding error of a sum or mean, in standard deviations of its column.
_AGGREGATE_TOLERANCE = 0.01


def find_training_summary_rows(
    cells: Cells, target: Column, feature_names: Sequence[str]
) -> BoolArray:
    """Find the summary rows of a training table, among the rows with a unique label.

    Parameters
    ----------
    cells : Cells
        The unparsed table.
    target : Column
        Target column, with the same rows as `cells`.
    feature_names : sequence of str
        Candidate feature columns. No other column is inspected, except the target.

    Returns
    -------
    ndarray of bool of shape (n_rows,)
        Mask of the summary rows.
    """
    is_summary = np.zeros(len(cells.rows), bool)
    singleton_indices = np.flatnonzero(target.counts[target.codes] == 1).tolist()
    if not 0 < len(singleton_indices) <= _MAX_SINGLETON_ROWS:
        return is_summary

    numeric_names = []
    for name, column in cells.sample_rows().extract_text_columns(feature_names).items():
        if compute_numeric_fraction(column.unique_cells) > 0.5:
            numeric_names.append(name)
    for row_index in singleton_indices:
        row = cells.get_row(row_index, [*feature_names, target.name])
        if any(_is_summary_keyword(cell) for cell in row.values()):
            is_summary[row_index] = True
        elif row_index == 0:
            is_summary[row_index] = _is_units_row([row[name] for name in numeric_names])
        elif row_index >= len(cells.rows) - _N_FOOTER_ROWS:
            names = numeric_names[-_MAX_AGGREGATED_COLUMNS:]
            is_summary[row_index] = _is_aggregate_row(cells, row_index, names)
    return is_summary


def find_prediction_summary_rows(
    cells: Cells, numeric_columns: Collection[Column | NumericColumn]
) -> BoolArray:
    """Find the summary rows of a table to predict, from text in its numeric columns.

    Parameters
    ----------
    cells : Cells
        The unparsed table.
    numeric_columns : collection of Column or NumericColumn
        Columns of `cells` that have the type `Number` in the schema.

    Returns
    -------
    ndarray of bool of shape (n_rows,)
        Mask of the summary rows.
    """
    is_summary = np.zeros(len(cells.rows), bool)
    for column in numeric_columns:
        if isinstance(column, Column):
            is_keyword = np.zeros(len(column.unique_cells), bool)
            is_keyword[column.is_text] = [
                _is_summary_keyword(cell)
                for cell in column.select_unique_cells(column.is_text)
            ]
            is_summary |= is_keyword[column.codes]
    if cells.has_header and len(cells.rows) > 1:
        first_row = cells.get_row(0, [column.name for column in numeric_columns])
        is_summary[0] |= _is_units_row(first_row.values())
    return is_summary


def _is_summary_keyword(cell: str) -> bool:
    """Test whether a cell names an aggregate, as "Grand total" and "Mean (kg)" do."""
    if len(cell) > _MAX_KEYWORD_CELL_LENGTH:
        return False
    return _SUMMARY_PATTERN.fullmatch(cell) is not None


def _is_units_row(cells: Collection[str]) -> bool:
    """Test whether a row's cells in the numeric columns have text, and no number."""
    present_cells = [cell for cell in cells if not is_missing_number(cell)]
    return len(present_cells) > 0 and not any(map(is_number, present_cells))


def _is_aggregate_row(cells: Cells, row_index: int, names: Sequence[str]) -> bool:
    """Test whether a row equals the sum or mean of the rows above, in these columns."""
    if len(names) < 2 or row_index < _MIN_AGGREGATED_ROWS:
        return False
    columns = cells.extract_columns(names, numeric_candidates=names).values()
    values = np.column_stack([_coerce_to_numbers(column) for column in columns])
    values = np.ma.masked_invalid(values)
    # Try several ends of the data, since a row of sums may precede a row of means.
    for end in range(row_index - _N_FOOTER_ROWS + 1, row_index + 1):
        data_rows = values[:end]
        for aggregate in (data_rows.sum(axis=0), data_rows.mean(axis=0)):
            errors = np.ma.abs(values[row_index] - aggregate) / data_rows.std(axis=0)
            if errors.count() > 1 and errors.max() < _AGGREGATE_TOLERANCE:
                return True
    return False


def _coerce_to_numbers(column: Column | NumericColumn) -> FloatArray:
    """Return one value per row, with NaN for any cell that is not a number."""
    if isinstance(column, NumericColumn):
        return column.values
    return column.parse_unique_numbers()[column.codes]
