"""Read a training table: its features, labels and schema, with notes for the user."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..utils.errors import InputError
from ..utils.types import FloatArray, IntArray
from . import identifiers
from .cells import Cells, Column, NumericColumn, format_line_numbers
from .columns import ColumnRoles, assign_column_roles, is_unnamed
from .files import read_training_cells
from .labels import find_unlabelled_rows, parse_labels
from .literals import normalise_text
from .options import TableOptions
from .schema import ColumnPositions, ColumnType, Date, Number, Schema, Text, Time
from .schema_inference import check_declared_values, infer_column_types
from .summary_rows import find_training_summary_rows
from .values import (
    check_encoded_size,
    describe_missing_values,
    encode_features,
    parse_numeric_values,
)


class Table(NamedTuple):
    """An encoded training table.

    Attributes
    ----------
    features : DataFrame of shape (n_samples, n_features)
        Numeric features, with NaN for missing values.
    labels : ndarray of shape (n_samples,)
        Class labels.
    line_numbers : ndarray of shape (n_samples,)
        One-based line of each row in the file.
    target : str
        Name of the target column.
    schema : Schema
        Encoding of the columns, to be applied again at prediction.
    group_ids : dict of str to ndarray of shape (n_samples,)
        Group ID of each row, for each column that identifies subjects.
    is_group_requested : bool
        Whether the option `group` gave `group_ids`. Otherwise they are inferred.
    notes : list of str
        Messages about the layout, the column types and the missing values.
    exclusion_notes : list of str
        Messages about the rows and columns that were dropped automatically.
    row_weights : ndarray of shape (n_samples,) or None
        Weights that the file declares for its rows, or None if it declares none.
    """

    features: pd.DataFrame
    labels: np.ndarray
    line_numbers: IntArray
    target: str
    schema: Schema
    group_ids: dict[str, IntArray]
    is_group_requested: bool
    notes: list[str]
    exclusion_notes: list[str]
    row_weights: FloatArray | None = None


def load_table(
    path: str | Path,
    target: str | None = None,
    keep: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    decimal: str | None = None,
    dates: str | None = None,
    return_weights: bool = False,
) -> tuple[Any, ...]:
    """Load a classification table as numeric features and labels.

    Parameters
    ----------
    path : str or Path
        Delimited text, ARFF or Proben1 `.dt` file.
    target : str or None, default=None
        Column of class labels. None selects the last column.
    keep : str or sequence of str, default=()
        Columns to use even if they look like identifiers. If the target is among them,
        each of its distinct labels is accepted as a class.
    drop : str or sequence of str, default=()
        Columns to ignore.
    decimal : {"point", "comma"} or None, default=None
        Decimal mark. None infers it from the used columns.
    dates : {"dmy", "mdy"} or None, default=None
        Order of day and month in a date such as 01/02/2024. None infers it per column.
    return_weights : bool, default=False
        Whether to return `sample_weight` too.

    Returns
    -------
    X : DataFrame of shape (n_samples, n_features)
        Features. Text is one-hot encoded, dates are days since 1970-01-01, times of
        day are hours, and missing numbers are NaN.
    y : ndarray of shape (n_samples,)
        Class labels.
    sample_weight : ndarray of shape (n_samples,)
        Weight that an ARFF file declares for each row, or else 1. Only returned if
        `return_weights` is True.

    Raises
    ------
    InputError
        If the file is unreadable, invalid, ambiguous or above a size limit.

    Warns
    -----
    UserWarning
        If rows or columns are dropped automatically, or if the file declares row
        weights and `return_weights` is False.
    """
    options = TableOptions(
        target,
        keep=np.atleast_1d(keep).tolist(),
        drop=np.atleast_1d(drop).tolist(),
        decimal=decimal,
        dates=dates,
    )
    table = read_table(Path(path), options)
    for note in table.exclusion_notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    if return_weights:
        weights = table.row_weights
        if weights is None:
            weights = np.ones(len(table.labels))
        return table.features, table.labels, weights
    if table.row_weights is not None:
        warnings.warn(
            f"{path}: the file declares row weights, which X and y omit; use "
            "return_weights=True, and pass them to fit as sample_weight",
            stacklevel=2,
        )
    return table.features, table.labels


def read_table(path: Path, options: TableOptions | None = None) -> Table:
    """Read a training table, infer its schema and encode it.

    Parameters
    ----------
    path : Path
        Delimited text, ARFF or Proben1 `.dt` file.
    options : TableOptions or None, default=None
        The user's options. None uses the defaults.

    Returns
    -------
    Table
        The encoded table.

    Raises
    ------
    InputError
        If the file is unreadable, invalid, ambiguous or above a size limit. The message
        is one line that starts with `path`.
    """
    if options is None:
        options = TableOptions()
    with prefix_errors_with_path(path):
        cells = read_training_cells(path, options.list_named_columns())
        roles = assign_column_roles(cells, options)
        cells, labels, exclusion_notes = _select_labelled_rows(cells, roles)

        identifier_columns = _find_identifiers_by_name(cells, roles)
        for name in identifier_columns:
            if is_unnamed(cells, name):
                reason = "it is the first column and has no name"
            else:
                reason = "its name suggests an identifier"
            exclusion_notes.append(_describe_dropped_column(name, reason))
        names = [name for name in roles.candidates if name not in identifier_columns]
        columns = cells.extract_columns(
            names, _select_numeric_candidates(cells, names), options.get_decimal_mark()
        )
        column_types = infer_column_types(columns, cells, roles.keep, options)
        column_types, column_notes = _select_features(
            columns, column_types, cells, roles, labels
        )
        exclusion_notes += column_notes
        if not column_types:
            message = "no column is left to use as a feature."
            raise InputError(" ".join([message, *exclusion_notes]))

        positions = None
        if not cells.has_header:
            positions = ColumnPositions(len(cells.names), roles.target)
        schema = Schema(column_types, positions)
        check_encoded_size(schema, len(labels))
        features = encode_features(columns, schema)
        group_ids = _find_group_ids(cells, roles, identifier_columns)
        row_weights = _collect_row_weights(cells)

    notes = list(cells.notes)
    for name, column_type, feature_slice in schema.iter_feature_slices():
        notes += _describe_column_type(name, column_type)
        notes += describe_missing_values(
            name, column_type, columns[name], features.iloc[:, feature_slice.start]
        )
    return Table(
        features,
        labels,
        cells.line_numbers,
        roles.target,
        schema,
        group_ids,
        roles.group is not None,
        notes,
        exclusion_notes,
        row_weights,
    )


@contextmanager
def prefix_errors_with_path(path: Path) -> Iterator[None]:
    """Name a file in the errors that are raised while reading it.

    Parameters
    ----------
    path : Path
        File that the `with` block reads.

    Raises
    ------
    InputError
        For any `OSError` or `InputError` in the block, with `path` before its message.
    """
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _select_labelled_rows(
    cells: Cells, roles: ColumnRoles
) -> tuple[Cells, np.ndarray, list[str]]:
    """Drop unlabelled and summary rows. Return the rest, their labels, and notes."""
    target = cells.extract_column(roles.target)
    declared_type = cells.declared_types.get(roles.target)
    verbatim = roles.target in roles.keep
    if declared_type is not None and declared_type.kind == "nominal":
        check_declared_values(target, declared_type)
        verbatim = True

    notes = []
    is_unlabelled = find_unlabelled_rows(target, verbatim)
    if is_unlabelled.any():
        lines = format_line_numbers(cells.line_numbers[is_unlabelled])
        notes.append(f"Dropped rows with no label: {lines}.")
        cells = cells.select_rows(~is_unlabelled)
        target = target.select_rows(~is_unlabelled)

    if declared_type is None:
        is_summary = find_training_summary_rows(cells, target, roles.candidates)
        if is_summary.any():
            lines = format_line_numbers(cells.line_numbers[is_summary])
            notes.append(f"Dropped rows of units, totals or means: {lines}.")
            cells = cells.select_rows(~is_summary)
            target = target.select_rows(~is_summary)
    return cells, parse_labels(target, verbatim), notes


def _collect_row_weights(cells: Cells) -> FloatArray | None:
    """Return each row's declared weight or else 1, or None if no row declares one."""
    if not cells.weights_by_line:
        return None
    line_numbers = cells.line_numbers.tolist()
    weights = np.array([cells.weights_by_line.get(line, 1.0) for line in line_numbers])
    if not weights.any():
        raise InputError("every row has the weight 0; correct or remove the weights")
    return weights


def _select_numeric_candidates(cells: Cells, names: Sequence[str]) -> list[str]:
    """Return the `names` whose type is undeclared, or is declared as numeric."""
    declared_types = cells.declared_types
    return [
        name
        for name in names
        if name not in declared_types or declared_types[name].kind == "number"
    ]


def _find_identifiers_by_name(cells: Cells, roles: ColumnRoles) -> dict[str, Column]:
    """Find the columns with an identifier's name, and an unnamed first column."""
    identifier_columns = {}
    for name in roles.candidates:
        if name in roles.keep:
            continue
        if name == cells.names[0] and is_unnamed(cells, name):
            identifier_columns[name] = cells.extract_column(name)
        elif identifiers.is_identifier_name(name):
            column = cells.extract_column(name)
            is_categorical = (
                len(column.counts)
                <= identifiers.MAX_CATEGORICAL_LEVELS
                < len(cells.rows)
            )
            if not is_categorical and not identifiers.has_fractional_values(column):
                identifier_columns[name] = column
    return identifier_columns


def _select_features(
    columns: Mapping[str, Column | NumericColumn],
    column_types: Mapping[str, ColumnType],
    cells: Cells,
    roles: ColumnRoles,
    labels: np.ndarray,
) -> tuple[dict[str, ColumnType], list[str]]:
    """Drop empty and identifier-valued columns. Return the other types, and notes."""
    classes, _ = pd.factorize(labels)
    feature_types = {}
    notes = []
    for name, column_type in column_types.items():
        reason = None
        if name not in roles.keep:
            reason = _find_reason_to_drop(columns[name], column_type, cells, classes)
        if reason is None:
            feature_types[name] = column_type
        else:
            notes.append(_describe_dropped_column(name, reason))
    return feature_types, notes


def _find_reason_to_drop(
    column: Column | NumericColumn,
    column_type: ColumnType,
    cells: Cells,
    classes: IntArray,
) -> str | None:
    """Return why a column is not a feature, or None. Raise InputError if ambiguous."""
    if isinstance(column, Column) and column.is_missing.all():
        return "it is empty"
    if isinstance(column_type, Number):
        values = parse_numeric_values(column, column_type)
        if identifiers.is_row_counter(values, cells.line_numbers):
            return "it is a row counter"
        identifiers.check_not_suspected_identifier(column.name, values, classes)
    is_text = isinstance(column_type, Text)
    if is_text and isinstance(column, Column) and identifiers.is_mostly_unique(column):
        return "it is text with mostly unique values"
    return None


def _describe_dropped_column(name: str, reason: str) -> str:
    return f"Dropped column “{name}”: {reason}."


def _find_group_ids(
    cells: Cells, roles: ColumnRoles, identifier_columns: Mapping[str, Column]
) -> dict[str, IntArray]:
    """Encode the `--group` column or, without one, each identifier that repeats."""
    if roles.group is not None:
        return {roles.group: _encode_groups(cells.extract_column(roles.group))}
    group_ids = {}
    for name, column in identifier_columns.items():
        if len(column.unique_cells) == len(column.codes):
            continue
        counts = column.counts[~column.is_missing]
        if len(counts) > identifiers.MAX_CATEGORICAL_LEVELS and counts.max() > 1:
            group_ids[name] = _encode_groups(column)
    return group_ids


def _encode_groups(column: Column) -> IntArray:
    """Return each row's group ID. A row with a missing value gets a unique ID."""
    keys = np.array([normalise_text(cell) for cell in column.unique_cells], object)
    cell_ids, _ = pd.factorize(keys)
    group_ids = cell_ids[column.codes]
    is_missing = column.is_missing[column.codes]
    group_ids[is_missing] = len(cell_ids) + np.arange(is_missing.sum())
    return group_ids


def _describe_column_type(name: str, column_type: ColumnType) -> list[str]:
    """Return the notes on a column's encoding, or none for plain numbers."""
    if isinstance(column_type, Text):
        n_categories = len(column_type.values)
        noun = "category" if n_categories == 1 else "categories"
        return [f"Column “{name}” is text, one-hot encoded: {n_categories:,} {noun}."]
    if isinstance(column_type, Date):
        return [f"Column “{name}” is a date, encoded as days since 1970."]
    if isinstance(column_type, Time):
        return [f"Column “{name}” is a time, encoded as hours."]
    notes = []
    if column_type.thousands is not None:
        separator = column_type.thousands
        notes.append(f"Column “{name}” uses {separator!r} as its thousands separator.")
    if column_type.is_fraction:
        notes.append(f"Column “{name}” mixes fractions and percentages: 1% is 0.01.")
    return notes
