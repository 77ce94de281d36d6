"""Read a table to predict, using the schema of the model's training table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..utils.errors import InputError
from ..utils.types import BoolArray, FloatArray, IntArray
from .cells import Cells, Column, NumericColumn, format_line_numbers
from .columns import find_column
from .declared_types import DeclaredType
from .files import read_prediction_cells
from .literals import THOUSANDS_SEPARATOR_BY_MARK
from .options import TableOptions
from .reader import prefix_errors_with_path
from .schema import ColumnType, Date, Number, Schema, Text, Time
from .summary_rows import find_prediction_summary_rows
from .units import adapt_unit
from .values import (
    AMBIGUOUS_DECIMAL_MESSAGE,
    check_encoded_size,
    describe_missing_values,
    encode_features,
)

# A value is reported if it is outside the training range by this fraction of its width.
_RANGE_MARGIN_FRACTION = 0.5
# A positive value is also reported if it is below the training minimum by this factor,
# which suggests a change of unit.
_UNIT_CHANGE_FACTOR = 100
# With at least this many values, of which most are outside the training range, all of
# those are reported.
_MIN_VALUES_FOR_SHIFT = 10


class PredictionInput(NamedTuple):
    """An encoded table to predict.

    Attributes
    ----------
    line_numbers : ndarray of shape (n_rows,)
        One-based line of each row in the file, including summary rows.
    is_data : ndarray of bool of shape (n_rows,)
        False for summary rows, which contain units, totals or means.
    features : ndarray of shape (n_samples, n_features)
        Features of the rows where `is_data` is True, with NaN for missing values.
    notes : list of str
        Messages about out-of-range values, skipped rows and missing values.
    """

    line_numbers: IntArray
    is_data: BoolArray
    features: FloatArray
    notes: list[str]


def read_prediction_input(
    path: Path, schema: Schema, options: TableOptions
) -> PredictionInput:
    """Read a table, and encode it as the training table was encoded.

    Parameters
    ----------
    path : Path
        File with the schema's columns, in any order and among any other columns.
    schema : Schema
        Schema of the training table.
    options : TableOptions
        The user's options, of which only `decimal` and `dates` are used.

    Returns
    -------
    PredictionInput
        The encoded rows.

    Raises
    ------
    InputError
        If the file is unreadable, invalid, ambiguous or above a size limit, or lacks a
        column of `schema`.
    """
    with prefix_errors_with_path(path):
        all_cells = _rename_to_schema(read_prediction_cells(path, schema), schema)
        if not all_cells.rows:
            raise InputError("the file has no rows below its header")
        check_encoded_size(schema, len(all_cells.rows))

        columns = _extract_schema_columns(all_cells, schema, options)
        numeric_columns = [columns[name] for name in _select_number_types(schema)]
        is_data = ~find_prediction_summary_rows(all_cells, numeric_columns)
        cells = all_cells.select_rows(is_data)
        if not is_data.all():
            columns = _extract_schema_columns(cells, schema, options)
        file_schema = _adapt_schema_to_file(schema, columns, cells, options)
        features = encode_features(columns, file_schema)

    notes = []
    for name, column_type, feature_slice in schema.iter_feature_slices():
        if not isinstance(column_type, Text):
            values = features.iloc[:, feature_slice.start].to_numpy()
            notes += _describe_out_of_range_values(name, column_type, values, cells)
    if not is_data.all():
        lines = format_line_numbers(all_cells.line_numbers[~is_data])
        notes.append(f"Not predicted, as units, totals or means: {lines}.")
    notes += cells.notes
    for name, column_type, feature_slice in schema.iter_feature_slices():
        notes += describe_missing_values(
            name, column_type, columns[name], features.iloc[:, feature_slice.start]
        )
    return PredictionInput(all_cells.line_numbers, is_data, features.to_numpy(), notes)


def _rename_to_schema(cells: Cells, schema: Schema) -> Cells:
    """Rename the used columns to their training names, and all others to ""."""
    schema_names = {find_column(cells.names, name): name for name in schema.features}
    if len(schema_names) < len(schema.features):
        raise InputError(
            "the file lacks one of two training columns whose names differ only in "
            "case; include both, with their exact names"
        )
    names = [schema_names.get(name, "") for name in cells.names]
    declared_types = {
        schema_names.get(name, ""): declared_type
        for name, declared_type in cells.declared_types.items()
    }
    return replace(cells, names=names, declared_types=declared_types)


def _select_number_types(schema: Schema) -> dict[str, Number]:
    """Return the entries of `schema.features` that have the type `Number`."""
    return {
        name: column_type
        for name, column_type in schema.features.items()
        if isinstance(column_type, Number)
    }


def _extract_schema_columns(
    cells: Cells, schema: Schema, options: TableOptions
) -> dict[str, Column | NumericColumn]:
    """Extract the schema's columns, using the numeric fast path where it is safe."""
    # If training had a thousands separator, the fast path could misread 55.000 as 55.
    # If it had percent signs, `adapt_unit` must check the numbers that have none.
    numeric_candidates = [
        name
        for name, number_type in _select_number_types(schema).items()
        if number_type.thousands is None and number_type.unit != "%"
    ]
    return cells.extract_columns(
        list(schema.features), numeric_candidates, options.get_decimal_mark()
    )


def _adapt_schema_to_file(
    schema: Schema,
    columns: Mapping[str, Column | NumericColumn],
    cells: Cells,
    options: TableOptions,
) -> Schema:
    """Return `schema` with the decimal marks, units and date formats of this file."""
    changed_marks = set()
    for name, number_type in _select_number_types(schema).items():
        inferred_mark = columns[name].infer_decimal_mark()
        if inferred_mark is not None and inferred_mark != number_type.decimal:
            changed_marks.add(inferred_mark)

    explicit_mark = "." if cells.declared_types else options.get_decimal_mark()
    column_types: dict[str, ColumnType] = {}
    for name, column_type in schema.features.items():
        column = columns[name]
        if isinstance(column_type, Number) and isinstance(column, Column):
            mark = explicit_mark or _resolve_decimal_mark(
                column, column_type, changed_marks, cells.default_decimal_mark
            )
            column_type = adapt_unit(column, replace(column_type, decimal=mark))
        elif isinstance(column_type, Date):
            declared_type = cells.declared_types.get(name)
            column_type = _adapt_date_type(column_type, declared_type, options.dates)
        column_types[name] = column_type
    return Schema(column_types)


def _adapt_date_type(
    date_type: Date, declared_type: DeclaredType | None, order: str | None
) -> Date:
    """Prefer this file's declared pattern, then the user's `order`, then training's."""
    date_type = replace(date_type, order=order or date_type.order)
    if date_type.pattern is None:
        return date_type
    if declared_type is not None and declared_type.pattern:
        return replace(date_type, pattern=declared_type.pattern)
    if order is not None:
        return replace(date_type, pattern="")
    return date_type


def _resolve_decimal_mark(
    column: Column,
    number_type: Number,
    changed_marks: Collection[str],
    default_mark: str,
) -> str | None:
    """Return the decimal mark of a column to predict.

    An ambiguous cell such as 55.000 is parsed as in training. Other cells never
    override that: if they contradict it, InputError is raised. `changed_marks` are the
    marks that this file's columns use where training did not.
    """
    inferred_mark = column.infer_decimal_mark()
    characters = "".join(column.select_unique_cells(column.is_ambiguous))
    ambiguous_marks = {
        mark for mark in THOUSANDS_SEPARATOR_BY_MARK if mark in characters
    }
    if not ambiguous_marks:
        return inferred_mark

    candidate_marks = set(changed_marks) if inferred_mark is None else {inferred_mark}
    training_marks = {number_type.decimal, number_type.thousands}
    if number_type.decimal is not None and ambiguous_marks <= training_marks:
        candidate_marks.add(number_type.decimal)
    elif number_type.decimal is None and ambiguous_marks == {default_mark}:
        candidate_marks.add(default_mark)
    if len(candidate_marks) != 1:
        column.reject_cells(column.is_ambiguous, AMBIGUOUS_DECIMAL_MESSAGE)
    return candidate_marks.pop()


def _describe_out_of_range_values(
    name: str, column_type: Number | Date | Time, values: FloatArray, cells: Cells
) -> list[str]:
    """Return one note if `values` are far outside the training range, or else none."""
    low, high = column_type.low, column_type.high
    margin = _RANGE_MARGIN_FRACTION * (high - low)
    is_reported = (values < low - margin) | (values > high + margin)
    is_reported |= (values > 0) & (values < low / _UNIT_CHANGE_FACTOR)
    is_outside = (values < low) | (values > high)
    n_present = np.count_nonzero(~np.isnan(values))
    if n_present >= _MIN_VALUES_FOR_SHIFT and 2 * is_outside.sum() > n_present:
        is_reported = is_outside
    if not is_reported.any():
        return []
    value_range = f"{column_type.format_value(low)} to {column_type.format_value(high)}"
    example = column_type.format_value(values[is_reported][0])
    lines = format_line_numbers(cells.line_numbers[is_reported])
    return [
        f"Column “{name}” has values far outside the training range ({value_range}), "
        f"such as {example}: {lines}."
    ]
