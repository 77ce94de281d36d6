"""Split a delimited text file into rows."""

import csv
import inspect
import io
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np

from ..utils.errors import InputError
from ..utils.limits import check_limit
from .rows import UNIT_SEPARATOR, IrregularQuotesError, Rows, join_cells

LONG_CELL_LENGTH = 200
"""A cell with at least this many characters is taken to be free text."""

# Number of leading records from which a file's layout is inferred.
_N_HEAD_RECORDS = 200
# The largest value that `csv.field_size_limit` accepts on every platform.
_MAX_FIELD_SIZE = 2**31 - 1
# A cell with this many lines that look like rows is an error even if some do not.
_MIN_LINES_FOR_MAJORITY = 100


class Dialect(NamedTuple):
    """Special characters of a delimited file.

    Attributes
    ----------
    separator : str
        Character between cells. A space stands for any run of spaces.
    quote : str
        Quotation mark.
    escape : str or None
        Escape character, if there is one.
    """

    separator: str
    quote: str
    escape: str | None

    def get_default_decimal_mark(self) -> str:
        """Return the conventional decimal mark: "," with semicolons, otherwise "."."""
        return "," if self.separator == ";" else "."


class Record(NamedTuple):
    """One parsed row of a delimited file.

    Attributes
    ----------
    line_number : int
        One-based line on which the row starts.
    cells : list of str
        Unquoted cells, stripped of surrounding whitespace.
    """

    line_number: int
    cells: list[str]


@contextmanager
def _lift_field_size_limit() -> Iterator[None]:
    """Let `csv` read cells of any length. Its limit is global, so it is restored."""
    previous_limit = csv.field_size_limit(_MAX_FIELD_SIZE)
    try:
        yield
    finally:
        csv.field_size_limit(previous_limit)


@_lift_field_size_limit()
def split_rows(content: bytes, dialect: Dialect) -> Rows:
    """Split a file into rows, using the slow `csv` module only where it is needed.

    Parameters
    ----------
    content : bytes
        UTF-8 text in which every line ends with a line feed.
    dialect : Dialect
        Dialect of the file.

    Returns
    -------
    Rows
        Every row, including titles, headers and blank lines.

    Raises
    ------
    InputError
        If a stray quotation mark joins several rows.
    """
    quote = dialect.quote if dialect.quote.encode() in content else ""
    if dialect.separator != " " and not (quote and dialect.escape):
        with suppress(IrregularQuotesError):
            return Rows.from_bytes(content, dialect.separator, quote)
    return Rows.from_strings(dict(_iter_csv_rows(content, dialect)))


def _iter_csv_rows(content: bytes, dialect: Dialect) -> Iterator[tuple[int, str]]:
    """Yield each row's first line number, and its cells joined by `UNIT_SEPARATOR`."""
    lines = (line.decode() for line in io.BytesIO(content))
    if dialect.separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(
        lines,
        delimiter=dialect.separator,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=True,
    )
    line_number = 1
    try:
        for cells in reader:
            if reader.line_num > line_number:
                is_unclosed = inspect.getgeneratorstate(lines) == inspect.GEN_CLOSED
                _check_multiline_row(cells, dialect.separator, is_unclosed)
            yield line_number, join_cells(cells)
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line_number}: {error}; check for an unclosed quotation mark"
        ) from None


def _check_multiline_row(
    cells: Sequence[str], separator: str, is_unclosed: bool
) -> None:
    """Raise `csv.Error` if the row is several rows joined by a stray quote.

    `is_unclosed` is True if the end of the file, and no quote, ended the last cell.
    """
    lines = separator.join(cells).rstrip("\n").split("\n")
    if len(lines) == 1:
        return
    n_full_lines = sum(line.count(separator) == len(cells) - 1 for line in lines)
    is_majority = n_full_lines > max(len(lines) / 2, _MIN_LINES_FOR_MAJORITY)
    if is_unclosed or is_majority or n_full_lines == len(lines):
        raise csv.Error(f"one cell spans {len(lines)} rows")


@_lift_field_size_limit()
def read_head_records(
    content: bytes, dialect: Dialect, max_records: int = _N_HEAD_RECORDS
) -> list[Record]:
    """Parse the first non-empty rows of a file.

    Parameters
    ----------
    content : bytes
        UTF-8 text in which every line ends with a line feed.
    dialect : Dialect
        Dialect of the file.
    max_records : int, default=200
        Maximum number of records.

    Returns
    -------
    list of Record
        The records, in file order.
    """
    rows = _iter_csv_rows(content, dialect)
    nonempty_rows = ((line_number, row) for line_number, row in rows if row.strip())
    return [
        Record(line_number, [cell.strip() for cell in row.split(UNIT_SEPARATOR)])
        for line_number, row in itertools.islice(nonempty_rows, max_records)
    ]


def find_modal_length(records: Sequence[Record]) -> int:
    """Find the most common number of cells per record.

    Parameters
    ----------
    records : sequence of Record
        At least one record.

    Returns
    -------
    int
        The mode, or the largest of several modes.
    """
    length_counts = Counter(len(record.cells) for record in records)
    return max(length_counts, key=lambda length: (length_counts[length], length))


def get_trimmed_length(cells: Sequence[str]) -> int:
    """Return the length of a row without its trailing empty cells.

    Parameters
    ----------
    cells : sequence of str
        Cells of one row.

    Returns
    -------
    int
        One-based position of the last non-empty cell, or 0 if there is none.
    """
    length = len(cells)
    while length > 0 and not cells[length - 1].strip():
        length -= 1
    return length


def extract_table_rows(
    rows: Rows, first_line: int, n_columns: int, keep_empty: bool
) -> Rows:
    """Extract the body of a table, with exactly `n_columns` cells in each row.

    Parameters
    ----------
    rows : Rows
        All rows of the file.
    first_line : int
        One-based line on which the body starts.
    n_columns : int
        Number of columns. Empty cells after the last column are removed.
    keep_empty : bool
        Whether a line of only separators is a row of empty cells. Blank lines are
        skipped either way, except that `keep_empty` keeps those above the last row of a
        one-column table.

    Returns
    -------
    Rows
        The rows of the body.

    Raises
    ------
    InputError
        If a row has too few or too many cells, or the row limit is exceeded.
    """
    rows = rows.select_rows(rows.line_numbers >= first_line)
    is_empty = rows.find_empty_rows()
    is_body = ~is_empty
    if keep_empty and n_columns > 1:
        is_body |= rows.cell_counts > 1
    elif keep_empty and is_body.any():
        # With one column, a blank line above the last row is an empty cell.
        is_body[: np.flatnonzero(is_body)[-1]] = True
    check_limit("rows", is_body.sum())
    rows = rows.select_rows(is_body)
    is_empty = is_empty[is_body]

    table_rows = rows.truncate_rows(n_columns)
    is_short = rows.cell_counts < n_columns
    # An empty excess cell takes one byte, for its separator.
    has_excess = rows.ends - table_rows.ends > rows.cell_counts - table_rows.cell_counts
    for index in np.flatnonzero((is_short | has_excess) & ~is_empty).tolist():
        _check_row_length(rows.get_cells(index), n_columns, rows.line_numbers[index])
    if not is_short.any():
        return table_rows

    rows_by_line = {}
    for index, line_number in enumerate(rows.line_numbers.tolist()):
        cells = [""] * n_columns if is_empty[index] else table_rows.get_cells(index)
        rows_by_line[line_number] = join_cells(cells)
    return Rows.from_strings(rows_by_line)


def _check_row_length(cells: Sequence[str], n_columns: int, line_number: int) -> None:
    """Raise InputError unless a row has `n_columns` cells, plus only empty ones."""
    message = f"line {line_number} has {len(cells)} cells, expected {n_columns}"
    if len(cells) < n_columns:
        raise InputError(f"{message}; check whether the file is truncated")
    if get_trimmed_length(cells) > n_columns:
        raise InputError(f"{message}; quote any cell that contains the separator")
