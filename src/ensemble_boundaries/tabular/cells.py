"""Containers for a table's unparsed cells, and for the columns extracted from them."""

from __future__ import annotations

import csv
import io
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..utils.errors import InputError
from ..utils.types import BoolArray, FloatArray, IntArray
from .dates import MONTH_PREFIXES, normalise_date
from .declared_types import DeclaredType
from .literals import (
    LITERAL_PREFIXES,
    is_missing_marker,
    is_missing_number,
    parse_number,
)
from .rows import Rows, map_in_threads
from .spans import find_first_occurrences

_N_SAMPLE_ROWS = 60
_MIN_PARALLEL_ROWS = 10_000
# No cell contains this character, so with it as `decimal` pandas parses only integers.
_INTEGER_ONLY_MARK = "\x1e"
_COMMON_MISSING_MARKERS = ["", "?", "NA", "N/A", "NaN", "nan", "null", "NULL"]
_MAX_LISTED_LINES = 10
_MAX_LISTED_NAMES = 20
_MAX_QUOTED_CELL_LENGTH = 60
_NON_WORD_PREFIXES = LITERAL_PREFIXES | set(MONTH_PREFIXES)


@dataclass(frozen=True, eq=False)
class Column:
    """Dictionary-encoded column of unparsed cells.

    The array properties have one entry per unique cell. Index them with `codes` to get
    one entry per row.

    Attributes
    ----------
    name : str
        Column name.
    unique_cells : list of str of length n_unique
        Distinct cells, stripped of surrounding whitespace.
    codes : ndarray of shape (n_rows,)
        Index of each row's cell in `unique_cells`.
    line_numbers : ndarray of shape (n_rows,)
        One-based line of each row in the file.
    """

    name: str
    unique_cells: list[str]
    codes: IntArray
    line_numbers: IntArray

    @cached_property
    def counts(self) -> IntArray:
        """Number of rows that contain each unique cell."""
        return np.bincount(self.codes, minlength=len(self.unique_cells))

    @cached_property
    def is_word(self) -> BoolArray:
        """Mask of the unique cells whose first three characters show them to be text.

        They are not numbers, missing-value markers, dates or times, so a column of
        names needs no parsing.
        """
        code_points = np.array(self.unique_cells, "U3").view(np.uint32).reshape(-1, 3)
        # A code point has 21 bits, so three fit in one integer.
        codes, _ = pd.factorize(code_points @ np.array([1, 2**21, 2**42]))
        prefixes = [
            self.unique_cells[index][:3].casefold()
            for index in np.flatnonzero(find_first_occurrences(codes))
        ]
        is_word = [
            prefix[:1].isalpha() and prefix not in _NON_WORD_PREFIXES
            for prefix in prefixes
        ]
        return np.array(is_word, bool)[codes]

    @cached_property
    def numbers_by_mark(self) -> dict[str, FloatArray]:
        """Value of each unique cell under each decimal mark, or NaN where invalid."""
        pairs = [parse_number(cell) for cell in self.select_unique_cells(~self.is_word)]
        numbers = np.full((2, len(self.unique_cells)), np.nan)
        numbers[:, ~self.is_word] = np.reshape(pairs, (-1, 2)).T
        return {".": numbers[0], ",": numbers[1]}

    @cached_property
    def normalised_dates(self) -> list[str]:
        """Result of `normalise_date` for each unique cell."""
        return [normalise_date(cell) for cell in self.unique_cells]

    @cached_property
    def is_number(self) -> BoolArray:
        """Mask of the unique cells that are numbers under either decimal mark."""
        point_values, comma_values = self.numbers_by_mark.values()
        return ~np.isnan(point_values) | ~np.isnan(comma_values)

    @cached_property
    def is_text(self) -> BoolArray:
        """Mask of the unique cells that are neither numbers nor missing numbers."""
        is_candidate = ~self.is_word & ~self.is_number
        return ~self.is_number & ~self._test_cells(is_missing_number, is_candidate)

    @cached_property
    def is_missing(self) -> BoolArray:
        """Mask of the unique cells that are empty, or a marker such as NA."""
        return self._test_cells(is_missing_marker, ~self.is_word)

    @cached_property
    def is_ambiguous(self) -> BoolArray:
        """Mask of the unique cells, such as 1,234, whose value depends on the mark."""
        point_values, comma_values = self.numbers_by_mark.values()
        # Unlike !=, these comparisons are False where either value is NaN.
        return (point_values < comma_values) | (point_values > comma_values)

    def infer_decimal_mark(self) -> str | None:
        """Infer the decimal mark from the cells that are valid under only one mark.

        Returns
        -------
        {".", ","} or None
            The mark that most such cells require, as 0,5 requires the comma. A tie
            gives ".". None if there are no such cells.
        """
        point_values, comma_values = self.numbers_by_mark.values()
        n_point_rows = self.counts[self.is_number & np.isnan(comma_values)].sum()
        n_comma_rows = self.counts[self.is_number & np.isnan(point_values)].sum()
        if n_point_rows == 0 and n_comma_rows == 0:
            return None
        return "." if n_point_rows >= n_comma_rows else ","

    def parse_unique_numbers(self) -> FloatArray:
        """Return each unique cell's value under the inferred mark, or else a point."""
        return self.numbers_by_mark[self.infer_decimal_mark() or "."]

    def select_rows(self, row_mask: BoolArray) -> Column:
        """Select rows, and discard the unique cells that no longer occur.

        Parameters
        ----------
        row_mask : ndarray of bool of shape (n_rows,)
            Rows to keep.

        Returns
        -------
        Column
            The re-encoded column.
        """
        codes, old_codes = pd.factorize(self.codes[row_mask])
        unique_cells = [self.unique_cells[code] for code in old_codes]
        return Column(self.name, unique_cells, codes, self.line_numbers[row_mask])

    def select_unique_cells(self, mask: BoolArray) -> list[str]:
        """Select unique cells with a mask.

        Parameters
        ----------
        mask : ndarray of bool of shape (n_unique,)
            Unique cells to select.

        Returns
        -------
        list of str
            The selected cells.
        """
        return list(itertools.compress(self.unique_cells, mask.tolist()))

    def reject_cells(self, is_invalid: BoolArray, reason: str) -> None:
        """Raise an error for the first row with an invalid cell, if there is one.

        Parameters
        ----------
        is_invalid : ndarray of bool of shape (n_unique,)
            Mask of the invalid unique cells.
        reason : str
            Text that follows the quoted cell in the message, such as "is infinite".

        Raises
        ------
        InputError
            If any cell is invalid. The message names the line, the column and the cell.
        """
        if not is_invalid.any():
            return
        row_index = np.argmax(is_invalid[self.codes])
        cell = self.unique_cells[self.codes[row_index]]
        if len(cell) > _MAX_QUOTED_CELL_LENGTH:
            cell = cell[:_MAX_QUOTED_CELL_LENGTH] + "…"
        location = f"line {self.line_numbers[row_index]}, column {self.name!r}"
        raise InputError(f"{location}: {cell!r} {reason}")

    def _test_cells(
        self, predicate: Callable[[str], bool], is_candidate: BoolArray
    ) -> BoolArray:
        """Return a mask of the candidate unique cells that satisfy `predicate`."""
        candidates = self.select_unique_cells(is_candidate)
        mask = is_candidate.copy()
        mask[is_candidate] = list(map(predicate, candidates))
        return mask


class NumericColumn(NamedTuple):
    """Column of plain numbers, which pandas parses many times faster than a `Column`.

    Attributes
    ----------
    name : str
        Column name.
    decimal_mark : {".", ","} or None
        Decimal mark of the cells, or None if they are all integers.
    values : ndarray of shape (n_rows,)
        Parsed values, with NaN for missing ones.
    """

    name: str
    decimal_mark: str | None
    values: FloatArray

    def infer_decimal_mark(self) -> str | None:
        """Return `decimal_mark`, with the same interface as `Column`."""
        return self.decimal_mark


@dataclass(frozen=True, eq=False)
class Cells:
    """A table that is split into cells, which are not yet parsed.

    Attributes
    ----------
    names : list of str
        Column names.
    rows : Rows
        Body of the table, with one cell per name in each row.
    default_decimal_mark : {".", ","}
        Conventional decimal mark for the file's separator.
    has_header : bool
        Whether the file names its columns.
    declared_types : mapping of str to DeclaredType
        Type of each column. Empty for a delimited file.
    notes : sequence of str
        Messages for the user about the file's layout.
    weights_by_line : mapping of int to float
        Row weights that an ARFF file declares, by line number. Other rows weigh 1.
    """

    names: list[str]
    rows: Rows
    default_decimal_mark: str = "."
    has_header: bool = True
    declared_types: Mapping[str, DeclaredType] = field(default_factory=dict)
    notes: Sequence[str] = ()
    weights_by_line: Mapping[int, float] = field(default_factory=dict)

    @property
    def line_numbers(self) -> IntArray:
        """One-based line of each row in the file."""
        return self.rows.line_numbers

    def select_rows(self, selection: BoolArray | slice) -> Cells:
        """Select rows of the table.

        Parameters
        ----------
        selection : ndarray of bool of shape (n_rows,), or slice
            Rows to keep.

        Returns
        -------
        Cells
            The table with only these rows.
        """
        return replace(self, rows=self.rows.select_rows(selection))

    def get_row(self, row_index: int, names: Iterable[str]) -> dict[str, str]:
        """Return some cells of one row.

        Parameters
        ----------
        row_index : int
            Zero-based index of the row.
        names : iterable of str
            Columns to return.

        Returns
        -------
        dict of str to str
            Stripped cells, by column name.
        """
        cells = dict(zip(self.names, self.rows.get_cells(row_index), strict=True))
        return {name: cells[name] for name in names}

    def sample_rows(self) -> Cells:
        """Return 60 to 119 evenly spaced rows, or all rows of a smaller table."""
        step = max(1, len(self.rows) // _N_SAMPLE_ROWS)
        return self.select_rows(slice(None, None, step))

    def extract_column(self, name: str) -> Column:
        """Extract one column as text.

        Parameters
        ----------
        name : str
            Exact column name.

        Returns
        -------
        Column
            The column's unparsed cells.
        """
        codes, unique_cells = self.rows.factorise_column(self.names.index(name))
        return Column(name, unique_cells, codes, self.line_numbers)

    def extract_text_columns(self, names: Sequence[str]) -> dict[str, Column]:
        """Extract several columns as text, in parallel.

        Parameters
        ----------
        names : sequence of str
            Exact column names.

        Returns
        -------
        dict of str to Column
            The columns, in the order of `names`.
        """
        map_names = map if len(self.rows) < _MIN_PARALLEL_ROWS else map_in_threads
        return dict(zip(names, map_names(self.extract_column, names), strict=True))

    def extract_columns(
        self,
        names: Sequence[str],
        numeric_candidates: Sequence[str],
        decimal_mark: str | None = None,
    ) -> dict[str, Column | NumericColumn]:
        """Extract columns, using the numeric fast path where possible.

        Parameters
        ----------
        names : sequence of str
            Exact column names.
        numeric_candidates : sequence of str
            Subset of `names` that may take the fast path.
        decimal_mark : {".", ","} or None, default=None
            Mark that the user specified. A column with the other mark is extracted as
            text.

        Returns
        -------
        dict of str to Column or NumericColumn
            The columns, in the order of `names`. A candidate is a `NumericColumn` if it
            has only plain, finite, unambiguous numbers and common missing markers.
        """
        sampled_columns = self.sample_rows().extract_text_columns(numeric_candidates)
        names_by_mark: dict[str | None, list[str]] = {}
        for name, column in sampled_columns.items():
            mark = column.infer_decimal_mark()
            if mark is None and column.is_ambiguous.any():
                continue
            if mark is not None and decimal_mark not in (None, mark):
                continue
            if column.is_number.any() and not column.is_text.any():
                names_by_mark.setdefault(mark, []).append(name)

        columns: dict[str, Column | NumericColumn] = {}
        for mark, numeric_names in names_by_mark.items():
            columns.update(self._extract_numeric_columns(numeric_names, mark))
        remaining_names = [name for name in names if name not in columns]
        columns.update(self.extract_text_columns(remaining_names))
        return {name: columns[name] for name in names}

    def _extract_numeric_columns(
        self, names: Sequence[str], decimal_mark: str | None
    ) -> dict[str, NumericColumn]:
        """Parse `names`, and keep the columns with only finite or missing values."""
        # pandas returns the columns in file order.
        column_indices = sorted(map(self.names.index, names))
        names = [self.names[index] for index in column_indices]
        values = np.empty((len(names), len(self.rows)))

        def parse_block(block: slice) -> BoolArray:
            frame = pd.read_csv(
                io.BytesIO(self.rows.select_rows(block).to_bytes()),
                sep=self.rows.separator,
                names=range(len(self.names)),
                usecols=column_indices,
                quotechar=self.rows.quote or None,
                quoting=csv.QUOTE_MINIMAL if self.rows.quote else csv.QUOTE_NONE,
                skip_blank_lines=False,
                decimal=decimal_mark or _INTEGER_ONLY_MARK,
                na_values=_COMMON_MISSING_MARKERS,
                keep_default_na=False,
                low_memory=False,
            )
            is_numeric = np.zeros(len(names), bool)
            for index, (_, numbers) in enumerate(frame.items()):
                if numbers.dtype.kind in "if":
                    values[index, block] = numbers.to_numpy()
                    is_numeric[index] = True
            return is_numeric & ~np.isinf(values[:, block]).any(axis=1)

        masks = list(map_in_threads(parse_block, self.rows.split_into_blocks()))
        return {
            names[index]: NumericColumn(names[index], decimal_mark, values[index])
            for index in np.flatnonzero(np.all(masks, axis=0)).tolist()
        }


def format_line_numbers(line_numbers: Sequence[int] | IntArray) -> str:
    """Format line numbers for a message.

    Parameters
    ----------
    line_numbers : array-like of shape (n_lines,)
        At least one line number.

    Returns
    -------
    str
        Text such as "lines 2, 7". Lines after the first ten are only counted.
    """
    listing = ", ".join(map(str, line_numbers[:_MAX_LISTED_LINES]))
    if len(line_numbers) == 1:
        return f"line {listing}"
    if len(line_numbers) > _MAX_LISTED_LINES:
        return f"lines {listing} and {len(line_numbers) - _MAX_LISTED_LINES:,} more"
    return f"lines {listing}"


def format_names(names: Sequence[str]) -> str:
    """Format column names or labels for a message.

    Parameters
    ----------
    names : sequence of str
        Names to list.

    Returns
    -------
    str
        The first 20 names, quoted, with an ellipsis if there are more.
    """
    listing = ", ".join(repr(name) for name in names[:_MAX_LISTED_NAMES])
    if len(names) > _MAX_LISTED_NAMES:
        return f"{listing}, …"
    return listing
