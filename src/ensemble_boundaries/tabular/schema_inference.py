"""Step 3: infer whether each used column contains numbers, dates, times or text."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..utils.types import FloatArray
from .cells import Cells, Column, NumericColumn
from .dates import is_date_like
from .declared_types import DeclaredType
from .identifiers import is_mostly_unique
from .literals import THOUSANDS_SEPARATOR_BY_MARK, normalise_category
from .options import TableOptions
from .schema import ColumnType, Date, Number, Text, Time
from .times import parse_time, parse_time_column
from .units import infer_unit
from .values import (
    AMBIGUOUS_DECIMAL_MESSAGE,
    find_ambiguous_parentheses,
    parse_date_column,
    parse_numeric_values,
)

RangedType = TypeVar("RangedType", Number, Date, Time)

# A measurement that does not parse as a number, such as "<5", "12 kg" or "98O".
_QUANTITY_PATTERN = re.compile(r"[<>≤≥~]?=?\s*+[+-]?\d[\d.,]*+\s*+[^\d\s]*+")
_PARENTHESISED_CODE_PATTERN = re.compile(r"\(\d+\)")
_MAX_ORDINAL_LEVELS = 10
# Above this fraction of codes such as "QX 4330", a column's integers are codes too.
_MAX_ALPHANUMERIC_FRACTION = 0.1


def infer_column_types(
    columns: Mapping[str, Column | NumericColumn],
    cells: Cells,
    keep: Collection[str],
    options: TableOptions,
) -> dict[str, ColumnType]:
    """Infer the type, format and range of each column.

    Parameters
    ----------
    columns : mapping of str to Column or NumericColumn
        Candidate feature columns.
    cells : Cells
        The table, for its declared types and its default decimal mark.
    keep : collection of str
        Columns from `--keep`. In these, text among numbers makes the column `Text`
        instead of raising an error.
    options : TableOptions
        The user's decimal mark and date order. Declared types take precedence.

    Returns
    -------
    dict of str to ColumnType
        The type of each column, in the order of `columns`.

    Raises
    ------
    InputError
        If a cell is invalid for its column's type, or a format is ambiguous.
    """
    column_classes = {}
    for name, column in columns.items():
        declared_type = cells.declared_types.get(name)
        column_classes[name] = _classify_column(column, declared_type, name in keep)
    inferred_marks = set()
    for name, column in columns.items():
        if column_classes[name] is Number:
            inferred_marks.add(column.infer_decimal_mark())
    inferred_marks.discard(None)
    table_mark = inferred_marks.pop() if len(inferred_marks) == 1 else None

    column_types: dict[str, ColumnType] = {}
    for name, column in columns.items():
        declared_type = cells.declared_types.get(name)
        if isinstance(column, NumericColumn):
            number_type = Number(column.decimal_mark, unit="")
            column_types[name] = _add_range(number_type, column.values)
        elif column_classes[name] is Number:
            explicit_mark = "." if declared_type else options.get_decimal_mark()
            mark = explicit_mark or column.infer_decimal_mark() or table_mark
            default_mark = cells.default_decimal_mark
            column_types[name] = _infer_number_type(column, mark, default_mark)
        elif column_classes[name] is Date:
            pattern = declared_type.pattern if declared_type else ""
            column_types[name] = _infer_date_type(column, pattern, options.dates)
        elif column_classes[name] is Time:
            column_types[name] = _add_range(Time(), parse_time_column(column))
        elif declared_type is None and name not in keep and is_mostly_unique(column):
            # The reader drops such a column, so its categories are not collected.
            column_types[name] = Text([])
        else:
            column_types[name] = _infer_text_type(column, declared_type)
    return column_types


def _classify_column(
    column: Column | NumericColumn, declared_type: DeclaredType | None, keep: bool
) -> type[ColumnType]:
    """Return the class `Number`, `Date`, `Time` or `Text` for a column."""
    if isinstance(column, NumericColumn):
        return Number
    if declared_type is not None:
        if declared_type.kind == "date":
            return Date
        return Number if declared_type.kind == "number" else Text
    if _has_parenthesised_codes(column, keep):
        return Text
    if not column.is_text.any():
        return Number if column.is_number.any() else Text

    n_text_cells = column.is_text.sum()
    candidates = column.select_unique_cells(column.is_text & ~column.is_word)
    n_dates = sum(map(is_date_like, candidates))
    if n_dates == n_text_cells and not column.is_number.any():
        return Date
    n_times = sum(not math.isnan(parse_time(cell)) for cell in candidates)
    if n_times == n_text_cells and not column.is_number.any():
        return Time
    if keep:
        return Text
    n_values = n_text_cells + column.is_number.sum()
    if 2 * n_dates > n_values:
        return Date
    # A few levels of which only some are like times are ratios, such as 1:40 and 1:80.
    if 2 * n_times > n_values > _MAX_ORDINAL_LEVELS:
        return Time
    return Number if _is_mostly_numeric(column) else Text


def _has_parenthesised_codes(column: Column, keep: bool) -> bool:
    """Test whether numbers in parentheses are categories, such as (1), (2) and (3)."""
    if keep and find_ambiguous_parentheses(column).any():
        return True
    if not 0 < column.is_number.sum() <= _MAX_ORDINAL_LEVELS:
        return False
    numbers = column.select_unique_cells(column.is_number)
    return all(_PARENTHESISED_CODE_PATTERN.fullmatch(cell) for cell in numbers)


def _is_mostly_numeric(column: Column) -> bool:
    """Test whether a column's text cells are errors in numeric data, not categories."""
    text_counts = column.counts[column.is_text]
    if len(column.unique_cells) <= _MAX_ORDINAL_LEVELS and text_counts.min() > 1:
        # A few recurring levels, such as 0, 1, 2 and 3+.
        return False
    text_cells = column.select_unique_cells(column.is_text)
    n_numbers = column.is_number.sum()
    if n_numbers == 0:
        are_quantities = all(map(_QUANTITY_PATTERN.fullmatch, text_cells))
        return are_quantities and is_mostly_unique(column)

    is_quantity = np.array(
        [bool(_QUANTITY_PATTERN.fullmatch(cell)) for cell in text_cells]
    )
    has_digit = np.array([bool(re.search(r"\d", cell)) for cell in text_cells])
    n_alphanumeric = text_counts[has_digit & ~is_quantity].sum()
    max_alphanumeric = max(2, _MAX_ALPHANUMERIC_FRACTION * len(column.codes))
    if n_alphanumeric > max_alphanumeric and column.infer_decimal_mark() is None:
        return False
    return bool(n_numbers + is_quantity.sum() >= np.sum(~is_quantity))


def _infer_number_type(column: Column, mark: str | None, default_mark: str) -> Number:
    """Infer a `Number`. `mark` is the specified or inferred decimal mark, if any."""
    if mark is None:
        # If all non-zero numbers are like 1.234, a wrong mark only rescales the column.
        is_nonzero = column.is_number & (column.numbers_by_mark["."] != 0)
        has_unambiguous_values = (is_nonzero & ~column.is_ambiguous).any()
        ambiguous_cells = column.select_unique_cells(column.is_ambiguous)
        uses_default_mark = all(default_mark in cell for cell in ambiguous_cells)
        if has_unambiguous_values or not uses_default_mark:
            column.reject_cells(column.is_ambiguous, AMBIGUOUS_DECIMAL_MESSAGE)
        mark = default_mark

    number_type = infer_unit(column, Number(mark))
    values = parse_numeric_values(column, number_type)
    characters = "".join(column.select_unique_cells(column.is_number))
    thousands_separator = THOUSANDS_SEPARATOR_BY_MARK[mark]
    if thousands_separator in characters:
        number_type = replace(number_type, thousands=thousands_separator)
    elif mark not in characters:
        number_type = replace(number_type, decimal=None)
    return _add_range(number_type, values)


def _infer_date_type(column: Column, pattern: str, order: str | None) -> Date:
    """Infer a `Date` from the declared `pattern`, or from `order` and the cells."""
    if pattern:
        date_type = Date(pattern=pattern)
        return _add_range(date_type, parse_numeric_values(column, date_type))
    order, values = parse_date_column(column, order)
    return _add_range(Date(order, pattern=""), values)


def _infer_text_type(column: Column, declared_type: DeclaredType | None) -> Text:
    """Collect a column's categories, including blanks and markers such as NA.

    Undeclared cells that are equal after `normalise_category` form one category, which
    is named by its most frequent spelling.
    """
    if declared_type is not None:
        check_declared_values(column, declared_type)
        return Text(sorted(column.unique_cells))
    categories_by_key: dict[str, str] = {}
    for index in np.argsort(-column.counts, kind="stable").tolist():
        cell = column.unique_cells[index]
        categories_by_key.setdefault(normalise_category(cell), cell)
    # Sort regardless of case. The inner sort breaks ties between spellings like a, A.
    categories = sorted(sorted(categories_by_key.values()), key=str.casefold)
    return Text(categories, ignores_punctuation=True)


def check_declared_values(column: Column, declared_type: DeclaredType) -> None:
    """Check that a nominal column contains only its declared values.

    Parameters
    ----------
    column : Column
        Column to check. Empty cells are allowed.
    declared_type : DeclaredType
        Declared type of the column. Nothing is checked unless it is nominal.

    Raises
    ------
    InputError
        If a cell is not in `declared_type.values`.
    """
    if declared_type.kind == "nominal":
        allowed_values = {"", *declared_type.values}
        is_undeclared = [cell not in allowed_values for cell in column.unique_cells]
        column.reject_cells(
            np.array(is_undeclared),
            "is not a declared value; correct it, or add it to the @attribute line",
        )


def _add_range(column_type: RangedType, values: FloatArray) -> RangedType:
    """Return `column_type` with `low` and `high` set, unless all `values` are NaN."""
    if np.isnan(values).all():
        return column_type
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    return replace(column_type, low=low, high=high)
