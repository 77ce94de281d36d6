"""Locate the title, header and first data row of a delimited file."""

import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..utils.errors import InputError
from .delimited import LONG_CELL_LENGTH, Record, find_modal_length, get_trimmed_length
from .literals import (
    compute_numeric_fraction,
    is_missing_number,
    is_number,
    parse_number,
)

TARGET_NAME_PATTERN = re.compile(
    r"(class|label|target)(e?s|[ _]?(label|class|name))?", re.IGNORECASE
)
# Header detection inspects only this many columns at each end of a wide table.
_N_EDGE_COLUMNS = 50
# With at least this many rows, distinct numbers in a first column may be R's row names.
_MIN_ROWS_FOR_ROW_NAMES = 10


class Layout(NamedTuple):
    """Position and header of a table within its file.

    Attributes
    ----------
    header : list of str
        Header cell of each column, which is empty if the column has no name.
    first_line : int
        One-based line on which the data rows start.
    title_lines : list of int
        Line numbers of the non-empty rows above the table.
    """

    header: list[str]
    first_line: int
    title_lines: list[int]

    def get_column_names(self) -> list[str]:
        """Return the normalised names, with positional names for unnamed columns."""
        return [
            normalise_name(name) or make_positional_name(index)
            for index, name in enumerate(self.header)
        ]


def normalise_name(name: str) -> str:
    """Normalise the whitespace in a column name.

    Parameters
    ----------
    name : str
        Header cell, or a name from the user.

    Returns
    -------
    str
        The stripped name, with each run of whitespace replaced by one space.
    """
    return " ".join(name.split())


def make_positional_name(column_index: int) -> str:
    """Generate the name of an unnamed column.

    Parameters
    ----------
    column_index : int
        Zero-based index of the column.

    Returns
    -------
    str
        A one-based name: "column 1" for index 0.
    """
    return f"column {column_index + 1}"


def is_positional_name(name: str) -> bool:
    """Test whether a name has the form that `make_positional_name` generates.

    Parameters
    ----------
    name : str
        Column name.

    Returns
    -------
    bool
        True for a name such as "column 3".
    """
    return re.fullmatch(r"column \d+", name) is not None


def infer_layout(records: Sequence[Record], known_names: Collection[str]) -> Layout:
    """Infer the layout of a training table.

    Parameters
    ----------
    records : sequence of Record
        First non-empty rows of the file. At least one must have several cells.
    known_names : collection of str
        Column names from the user's options. If the first row below the title contains
        one, it is the header, unless any of its cells recurs in its column.

    Returns
    -------
    Layout
        The inferred layout.

    Raises
    ------
    InputError
        If there are too few rows, or the header's length does not match the rows.
    """
    length = find_modal_length([record for record in records if len(record.cells) > 1])
    typical_rows = [record.cells for record in records if len(record.cells) == length]
    # A trailing separator on every row does not add a column.
    n_columns = max(get_trimmed_length(cells) for cells in typical_rows)
    n_nonempty_columns = sum(any(column) for column in zip(*typical_rows, strict=True))
    max_title_cells = max(1, n_nonempty_columns // 2)

    def is_title(record: Record) -> bool:
        fits_table = get_trimmed_length(record.cells) <= n_columns <= len(record.cells)
        return not fits_table or _count_nonempty_cells(record) <= max_title_cells

    title = list(itertools.takewhile(is_title, records))
    body = records[len(title) :]
    if len(body) < 3:
        raise InputError("the file has fewer than two rows below its header")
    title_lines = [record.line_number for record in title]

    first_row = body[0].cells[:n_columns]
    other_rows = [
        record.cells[:n_columns]
        for record in body[1:]
        if len(record.cells) >= n_columns
    ]
    is_named = _contains_any_name(first_row, known_names)
    is_named_header = is_named and not _has_recurring_cell(first_row, other_rows)
    if is_named_header or _is_header(first_row, other_rows):
        return Layout(first_row, body[0].line_number + 1, title_lines)
    if title and _count_nonempty_cells(title[-1]) > 1:
        header = _parse_r_header(title[-1], [first_row, *other_rows])
        return Layout(header, body[0].line_number, title_lines[:-1])
    return Layout([""] * n_columns, body[0].line_number, title_lines)


def find_layout_by_names(
    records: Sequence[Record], expected_names: Collection[str]
) -> Layout | None:
    """Find the layout of a table whose column names are known.

    Parameters
    ----------
    records : sequence of Record
        First non-empty rows of the file.
    expected_names : collection of str
        Names to look for, regardless of case. The header is the first record with the
        largest number of them.

    Returns
    -------
    Layout or None
        The layout, or None if no record contains any of the names.
    """
    expected_keys = {name.casefold() for name in expected_names}
    match_counts = [
        len(expected_keys & _casefold_names(record.cells)) for record in records
    ]
    if not any(match_counts):
        return None
    header_index = match_counts.index(max(match_counts))
    line_number, header = records[header_index]
    data_rows = [record.cells for record in records[header_index + 1 :]]
    if data_rows and _has_r_row_names(header, data_rows):
        header = ["", *header]
    # Keep an unnamed last column only if some row has a value in it.
    n_columns = max(
        get_trimmed_length(record.cells) for record in records[header_index:]
    )
    title_lines = [record.line_number for record in records[:header_index]]
    return Layout(header[:n_columns], line_number + 1, title_lines)


def _count_nonempty_cells(record: Record) -> int:
    return sum(cell != "" for cell in record.cells)


def _casefold_names(names: Collection[str]) -> set[str]:
    return {normalise_name(name).casefold() for name in names}


def _contains_any_name(cells: Sequence[str], names: Collection[str]) -> bool:
    return not _casefold_names(cells).isdisjoint(_casefold_names(names))


def _has_recurring_cell(
    first_row: Sequence[str], other_rows: Sequence[Sequence[str]]
) -> bool:
    """Test whether a cell of `first_row` recurs in its column, as a label does."""
    # A copy of the whole row may be a repeated header.
    distinct_rows = [row for row in other_rows if row != first_row]
    return any(
        first_cell != "" and first_cell in other_cells
        for first_cell, *other_cells in zip(first_row, *distinct_rows, strict=True)
    )


def _is_header(first_row: Sequence[str], other_rows: Sequence[Sequence[str]]) -> bool:
    """Test whether `first_row` is a header, allowing for numeric column names."""
    columns = list(zip(first_row, *other_rows, strict=True))
    if len(columns) > 2 * _N_EDGE_COLUMNS:
        columns = columns[:_N_EDGE_COLUMNS] + columns[-_N_EDGE_COLUMNS:]

    numeric_first_cells = []
    # One flag per low-cardinality column: whether its first cell occurs nowhere below.
    unique_flags = []
    for first_cell, *other_cells in columns:
        if is_missing_number(first_cell):
            continue
        is_unique = first_cell not in other_cells
        if is_unique and TARGET_NAME_PATTERN.fullmatch(first_cell):
            return True
        # Skip the second row, which may contain units.
        is_numeric = compute_numeric_fraction(other_cells[1:]) == 1
        if is_numeric and not is_number(first_cell):
            return True
        if is_numeric:
            numeric_first_cells.append(first_cell)
        if len(first_cell) >= LONG_CELL_LENGTH:
            # Free text is unique in any row, so it does not suggest a header.
            continue
        min_rows_per_value = 10 if is_numeric else 1
        if len(set(other_cells)) * min_rows_per_value < len(other_cells):
            unique_flags.append(is_unique)

    if _is_default_pandas_header(first_row):
        return any(column[0] not in column[1:] for column in columns)
    if numeric_first_cells:
        return _is_increasing(numeric_first_cells) and any(unique_flags)
    return any(unique_flags) or not unique_flags


def _is_default_pandas_header(cells: Sequence[str]) -> bool:
    """Test whether the non-empty cells before the last are 0, 1, 2 and so on."""
    names = [cell for cell in cells if cell][:-1]
    return len(names) > 1 and names == [str(index) for index in range(len(names))]


def _is_increasing(cells: Sequence[str]) -> bool:
    """Test whether two or more numeric cells strictly increase, as years do."""
    values = [parse_number(cell.replace(",", "."))[0] for cell in cells]
    pairs = itertools.pairwise(values)
    return len(values) > 1 and all(left < right for left, right in pairs)


def _parse_r_header(record: Record, rows: Sequence[Sequence[str]]) -> list[str]:
    """Pad a header that omits R's row names. Raise InputError on another mismatch."""
    if _has_r_row_names(record.cells, rows):
        return ["", *record.cells]
    raise InputError(
        f"line {record.line_number} has {_count_nonempty_cells(record)} names, "
        f"but the rows have {len(rows[0])} cells; correct the header, or quote any "
        "cell that contains the separator"
    )


def _has_r_row_names(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Test whether `rows` start with row names, for which R writes no header cell."""
    if any(len(row) != len(header) + 1 for row in rows):
        return False
    if not any(row[-1] for row in rows):
        return False
    first_cells = [row[0] for row in rows]
    if len(set(first_cells)) < len(first_cells):
        return False
    is_counter = first_cells == [str(index + 1) for index in range(len(first_cells))]
    return (
        is_counter
        or len(first_cells) >= _MIN_ROWS_FOR_ROW_NAMES
        or compute_numeric_fraction(first_cells) < 0.5
    )
