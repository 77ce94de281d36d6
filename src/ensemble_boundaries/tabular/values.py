"""Step 4: encode a table's columns as numeric features, according to a schema."""

import re
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from ..utils.errors import InputError
from ..utils.limits import check_limit
from ..utils.types import BoolArray, FloatArray, IntArray
from .cells import Column, NumericColumn
from .date_patterns import compile_date_pattern, parse_dates_by_pattern
from .dates import DATE_ORDERS, has_ambiguous_century, normalise_date, parse_dates
from .literals import (
    BOOLEAN_VALUES,
    MISSING_MARKERS,
    normalise_category,
    normalise_text,
    parse_literal,
)
from .schema import ColumnType, Date, Number, Schema, Text, Time
from .times import parse_time_column
from .units import find_cells_with_sign

AMBIGUOUS_DECIMAL_MESSAGE = (
    "may have a decimal mark or a thousands separator; "
    "specify the decimal mark with --decimal point or --decimal comma"
)
_AMBIGUOUS_DATE_MESSAGE = (
    "may start with the day or the month; specify --dates dmy or --dates mdy"
)
_AMBIGUOUS_CENTURY_MESSAGE = "has an ambiguous century; write the year with four digits"
_ISO_DATE_PATTERN = re.compile(r"\d{4}-\d\d-\d\d")
_UNKNOWN_CATEGORY = -1
_MAX_LISTED_CATEGORIES = 5


def encode_features(
    columns: Mapping[str, Column | NumericColumn], schema: Schema
) -> pd.DataFrame:
    """Encode columns as numeric features.

    Parameters
    ----------
    columns : mapping of str to Column or NumericColumn
        Extracted columns, which must include all of `schema.features`.
    schema : Schema
        Type and format of each column to encode.

    Returns
    -------
    DataFrame of shape (n_rows, n_features)
        The features, with NaN for missing values and for unseen categories.
    """
    features = []
    for name, column_type in schema.features.items():
        column = columns[name]
        if isinstance(column_type, Text):
            assert isinstance(column, Column), f"text column {name!r} parsed as numeric"
            features += _encode_one_hot(column, column_type)
        else:
            features.append(parse_numeric_values(column, column_type))
    # Keep one array per feature, because consolidating them would copy the data.
    frame = pd.DataFrame(dict(enumerate(features)), copy=False)
    return frame.set_axis(schema.get_feature_names(), axis=1)


def check_encoded_size(schema: Schema, n_rows: int) -> None:
    """Check the size of the encoded table against the limits, before encoding it.

    Parameters
    ----------
    schema : Schema
        Schema of the table.
    n_rows : int
        Number of rows.

    Raises
    ------
    InputError
        If there are too many features or cells. The message names the text column with
        the most categories, if there is one.
    """
    feature_counts = {
        name: feature_slice.stop - feature_slice.start
        for name, _, feature_slice in schema.iter_feature_slices()
    }
    widest_name = max(feature_counts, key=feature_counts.__getitem__)
    n_features = sum(feature_counts.values())
    try:
        check_limit("features", n_features)
        check_limit("cells", n_features * n_rows)
    except InputError as error:
        if feature_counts[widest_name] == 1:
            raise
        raise InputError(
            f"{error}. Column {widest_name!r} gives {feature_counts[widest_name]:,} "
            "features, one per category"
        ) from None


def parse_numeric_values(
    column: Column | NumericColumn, column_type: Number | Date | Time
) -> FloatArray:
    """Parse a column of numbers, dates or times.

    Parameters
    ----------
    column : Column or NumericColumn
        Column to parse.
    column_type : Number, Date or Time
        Type and format of the column. A `Number` whose range is exactly [0, 1] also
        accepts booleans such as "yes" and "false".

    Returns
    -------
    ndarray of shape (n_rows,)
        The numbers, days since 1970-01-01 or hours, with NaN for missing values.

    Raises
    ------
    InputError
        If a cell is infinite, or is invalid for `column_type`.
    """
    if isinstance(column, NumericColumn):
        return column.values
    if isinstance(column_type, Time):
        return parse_time_column(column)
    if isinstance(column_type, Date) and column_type.pattern:
        return _parse_column_by_pattern(column, column_type.pattern)
    if isinstance(column_type, Date):
        _, days = parse_date_column(column, column_type.order)
        return days

    numbers = column.numbers_by_mark[column_type.decimal or "."].copy()
    if (column_type.low, column_type.high) == (0, 1):
        for index in np.flatnonzero(column.is_text):
            cell = column.unique_cells[index]
            numbers[index] = BOOLEAN_VALUES.get(cell.lower(), np.nan)
    column.reject_cells(np.isinf(numbers), "is infinite; correct it or empty the cell")
    column.reject_cells(
        (column.is_text | column.is_number) & np.isnan(numbers),
        "is not a number in the column's format; correct it, or "
        + _suggest_remedy(column, column_type),
    )
    column.reject_cells(
        find_ambiguous_parentheses(column),
        "may be negative or not, since other cells have a minus sign; write it without "
        "parentheses, or " + _suggest_remedy(column, column_type),
    )
    if column_type.is_fraction:
        numbers[find_cells_with_sign(column, "%")] /= 100
    return numbers[column.codes]


def find_ambiguous_parentheses(column: Column) -> BoolArray:
    """Find the numbers in parentheses, if the column has other negative numbers too.

    Parameters
    ----------
    column : Column
        Column to search.

    Returns
    -------
    ndarray of bool of shape (n_unique,)
        Mask of the unique cells whose parentheses may not mean a negative number.
    """
    has_parentheses = find_cells_with_sign(column, "(")
    if has_parentheses.any():
        has_parentheses &= np.any(column.parse_unique_numbers()[~has_parentheses] < 0)
    return has_parentheses


def _suggest_remedy(column: Column, column_type: Number) -> str:
    """Return the alternatives to correcting an invalid cell in a numeric column."""
    # A finite range means that the schema is fixed, so --drop and --keep do not apply.
    if np.isfinite(column_type.low):
        return "empty the cell"
    return f"use --drop {column.name!r}, or --keep to read the column as text"


def parse_date_column(
    column: Column, order: str | None
) -> tuple[str | None, FloatArray]:
    """Parse a column of dates, and infer the order of day and month if necessary.

    Parameters
    ----------
    column : Column
        Column to parse.
    order : {"dmy", "mdy"} or None
        Order of day and month. None infers it from the column.

    Returns
    -------
    order : {"dmy", "mdy"} or None
        The specified or inferred order. None if both orders give the same dates.
    days : ndarray of shape (n_rows,)
        Days since 1970-01-01, with NaN for missing values.

    Raises
    ------
    InputError
        If a cell is not a date, or the order or a century is ambiguous.
    """
    column.reject_cells(
        np.array([has_ambiguous_century(date) for date in column.normalised_dates]),
        _AMBIGUOUS_CENTURY_MESSAGE,
    )
    is_present = column.is_text | column.is_number
    candidate_orders = DATE_ORDERS if order is None else [order]
    days = {}
    is_invalid = {}
    for candidate in candidate_orders:
        days[candidate] = parse_dates(column.normalised_dates, candidate)
        is_invalid[candidate] = is_present & np.isnan(days[candidate])

    best_order = min(is_invalid, key=lambda candidate: is_invalid[candidate].sum())
    column.reject_cells(
        is_invalid[best_order],
        "is not a date in the column's format; correct it or empty the cell",
    )
    n_valid_orders = sum(not mask.any() for mask in is_invalid.values())
    if n_valid_orders == 1:
        return best_order, days[best_order][column.codes]
    is_ambiguous = is_present & (days["dmy"] != days["mdy"])
    column.reject_cells(is_ambiguous, _AMBIGUOUS_DATE_MESSAGE)
    return None, days[best_order][column.codes]


def _parse_column_by_pattern(column: Column, pattern: str) -> FloatArray:
    """Return each row's days since 1970-01-01, by a declared pattern or ISO 8601."""
    try:
        regex = compile_date_pattern(pattern)
    except ValueError as error:
        raise InputError(
            f"column {column.name!r}: the date pattern {pattern!r} {error}; "
            "correct the @attribute line"
        ) from None
    days, is_ambiguous = parse_dates_by_pattern(column.unique_cells, regex)
    column.reject_cells(is_ambiguous, _AMBIGUOUS_CENTURY_MESSAGE)

    is_present = column.is_text | column.is_number
    # Beside a pattern such as yyyy-dd-MM, a date is not evidently in ISO 8601.
    if "ydM" not in "".join(regex.groupindex):
        is_iso = [bool(_ISO_DATE_PATTERN.match(cell)) for cell in column.unique_cells]
        is_unparsed_iso = np.isnan(days) & np.array(is_iso, bool)
        iso_cells = column.select_unique_cells(is_unparsed_iso)
        days[is_unparsed_iso] = parse_dates(list(map(normalise_date, iso_cells)), "dmy")
    column.reject_cells(
        is_present & np.isnan(days),
        f"is not a date with the declared pattern {pattern!r}; correct it",
    )
    return days[column.codes]


def _encode_one_hot(column: Column, column_type: Text) -> list[FloatArray]:
    """Return one 0/1 feature per category. An unseen category is NaN in all of them."""
    category_indices = match_categories(column, column_type)[column.codes]
    nan_if_unseen = np.where(category_indices == _UNKNOWN_CATEGORY, np.nan, 0)
    return [
        nan_if_unseen + (category_indices == index)
        for index in range(len(column_type.values))
    ]


def match_categories(column: Column, column_type: Text) -> IntArray:
    """Match a column's unique cells to the categories seen in training.

    The comparisons are tried from strict to loose: exact text, `normalise_text`,
    `normalise_category` if the type ignores punctuation, `parse_literal`, and
    missing-value markers as blanks. The first one that matches exactly one category
    decides.

    Parameters
    ----------
    column : Column
        Column to match.
    column_type : Text
        Categories seen in training.

    Returns
    -------
    ndarray of shape (n_unique,)
        Index of each unique cell in `column_type.values`, or -1 if there is no match.
    """
    category_indices = np.full(len(column.unique_cells), _UNKNOWN_CATEGORY)
    key_functions: list[Callable[[str], object]] = [str, normalise_text]
    if column_type.ignores_punctuation:
        key_functions.append(normalise_category)
    for make_key in (*key_functions, parse_literal, _replace_missing_with_blank):
        indices_by_key: dict[object, int] = {}
        for index, category in enumerate(column_type.values):
            key = make_key(category)
            indices_by_key[key] = _UNKNOWN_CATEGORY if key in indices_by_key else index
        for cell_index in np.flatnonzero(category_indices == _UNKNOWN_CATEGORY):
            key = make_key(column.unique_cells[cell_index])
            category_indices[cell_index] = indices_by_key.get(key, _UNKNOWN_CATEGORY)
    return category_indices


def _replace_missing_with_blank(cell: str) -> str:
    """Return "" for a missing-value marker other than NA, which may be a region."""
    if cell.lower() in MISSING_MARKERS and cell != "NA":
        return ""
    return cell


def describe_missing_values(
    name: str,
    column_type: ColumnType,
    column: Column | NumericColumn,
    first_feature: pd.Series,
) -> list[str]:
    """Describe the values of a column that the estimator will impute.

    Parameters
    ----------
    name : str
        Column name.
    column_type : ColumnType
        Type of the column in the schema.
    column : Column or NumericColumn
        The extracted column.
    first_feature : Series of shape (n_rows,)
        The first encoded feature of the column.

    Returns
    -------
    list of str
        One note for the user, or none if `first_feature` has no NaN.
    """
    n_missing = np.count_nonzero(np.isnan(first_feature.to_numpy()))
    if n_missing == 0:
        return []
    subject = "1 row has" if n_missing == 1 else f"{n_missing:,} rows have"
    problem = "a missing value"
    if isinstance(column_type, Text) and isinstance(column, Column):
        is_unseen = match_categories(column, column_type) == _UNKNOWN_CATEGORY
        examples = column.select_unique_cells(is_unseen)[:_MAX_LISTED_CATEGORIES]
        problem = f"a category not seen in training ({', '.join(map(repr, examples))})"
    return [f"Column “{name}”: {subject} {problem}; imputed with the training median."]
