"""Step 1: decode a file, detect its format and split it into cells."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from bs4 import UnicodeDammit

from ..utils.errors import InputError
from ..utils.limits import check_limit
from ..utils.types import BoolArray
from .cells import Cells, format_line_numbers, format_names
from .declared_formats import ARFF_DATA_PATTERN, parse_arff_cells, parse_dt_cells
from .delimited import (
    Dialect,
    Record,
    extract_table_rows,
    find_modal_length,
    get_trimmed_length,
    read_head_records,
    split_rows,
)
from .dialects import SEPARATORS, detect_dialect
from .headers import Layout, find_layout_by_names, infer_layout
from .rows import Rows
from .schema import Schema

_SUPPORTED_FORMATS_MESSAGE = (
    "supported formats are text delimited by commas, semicolons, tabs, pipes or "
    "spaces; ARFF; and Proben1's .dt"
)
_JSON_XML_OR_PDF_PATTERN = re.compile(r"\s*(\[\s*[{\[]|\{\s*\"|<[?!a-z]\w+[ >]|%PDF)")
_LIBSVM_PATTERN = re.compile(
    r"(#.*\n|\s)*[+-]?[\d.]+( qid:\d+)?([ \t]+\d+:[-+.\deE]+)+\s*\n"
)
_OPENING_FENCE_PATTERN = re.compile(rb"\s*+(```\w*)[ \t]*\n")
_MAX_HEADER_BYTES = 2**20
_ENCODINGS = ["utf-8", "windows-1252"]


def read_training_cells(path: Path, known_names: Collection[str]) -> Cells:
    """Split a training table into cells, and skip its empty rows.

    Parameters
    ----------
    path : Path
        Delimited text, ARFF or `.dt` file.
    known_names : collection of str
        Column names from the user's options, which help to identify the header.

    Returns
    -------
    Cells
        The unparsed table.
    """
    return _read_cells(path, partial(_split_training_table, known_names=known_names))


def read_prediction_cells(path: Path, schema: Schema) -> Cells:
    """Split a table to predict into cells, and keep its rows of empty cells.

    Parameters
    ----------
    path : Path
        Delimited text, ARFF or `.dt` file.
    schema : Schema
        Schema of the training table, which identifies the header or names the columns.

    Returns
    -------
    Cells
        The unparsed table.
    """
    return _read_cells(path, partial(_split_prediction_table, schema=schema))


def _read_cells(path: Path, split_delimited: Callable[[bytes], Cells]) -> Cells:
    """Detect the file's format, and use `split_delimited` if it is delimited text."""
    content = _remove_code_fence(_read_as_utf8(path))
    head = content[:_MAX_HEADER_BYTES].decode(errors="ignore")
    if b"\0" in content or _JSON_XML_OR_PDF_PATTERN.match(head):
        raise InputError(
            f"the file is not a plain-text table; {_SUPPORTED_FORMATS_MESSAGE}"
        )
    if _LIBSVM_PATTERN.match(head):
        raise InputError(f"the file is in LIBSVM format; {_SUPPORTED_FORMATS_MESSAGE}")
    if path.suffix.lower() == ".dt":
        return parse_dt_cells(content.decode())
    if ARFF_DATA_PATTERN.search(head):
        return parse_arff_cells(content.decode())
    return split_delimited(content)


def _read_as_utf8(path: Path) -> bytes:
    """Return a file's text as UTF-8, with a line feed at the end of every line."""
    check_limit("bytes", path.stat().st_size)
    content = path.read_bytes()
    # ASCII is valid UTF-8, so skip the two slow copies that transcoding makes.
    if not content.isascii():
        text = UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup
        content = unicodedata.normalize("NFC", text or "").encode()
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not content.endswith(b"\n"):
        content += b"\n"
    return content


def _remove_code_fence(content: bytes) -> bytes:
    """Blank the two lines of a Markdown code fence that encloses the whole file."""
    opening = _OPENING_FENCE_PATTERN.match(content)
    if opening is None:
        return content
    body, _, last_line = content[opening.end(1) :].rstrip().rpartition(b"\n")
    if last_line.strip() != b"```":
        return content
    return content[: opening.start(1)] + body + b"\n"


def _split_training_table(content: bytes, known_names: Collection[str]) -> Cells:
    """Split delimited text with an inferred layout."""
    dialect = detect_dialect(content)
    records = read_head_records(content, dialect)
    if not any(get_trimmed_length(record.cells) > 1 for record in records):
        raise InputError(
            "the file contains no table with at least 2 columns; "
            f"{_SUPPORTED_FORMATS_MESSAGE}"
        )
    layout = infer_layout(records, known_names)
    return _apply_layout(content, dialect, layout, keep_empty=False)


def _split_prediction_table(content: bytes, schema: Schema) -> Cells:
    """Split delimited text, matching the schema's columns by name or by position."""
    detected_dialect = detect_dialect(content)
    # A separator that reveals the expected header overrides the detected one, which a
    # few unusual rows can mislead.
    for separator in [detected_dialect.separator, *SEPARATORS]:
        dialect = detected_dialect._replace(separator=separator)
        try:
            records = read_head_records(content, dialect)
        except InputError:
            if dialect == detected_dialect:
                raise
            # With a wrong separator, the quotes of a multi-line cell look stray.
            continue
        layout = find_layout_by_names(records, schema.features)
        if layout is None:
            continue
        if len(layout.header) == 1:
            # In a one-column table, a comma or a space is part of the cell.
            dialect = dialect._replace(separator="\t")
        return _apply_layout(content, dialect, layout, keep_empty=True)

    records = read_head_records(content, detected_dialect)
    if not records:
        raise InputError("the file has no rows")
    if schema.positions is None:
        # Use the first row as the header, so that the caller reports a missing column.
        line_number, header = records[0]
        layout = Layout(header, first_line=line_number + 1, title_lines=[])
        return _apply_layout(content, detected_dialect, layout, keep_empty=True)

    names = _match_columns_by_position(records, schema)
    layout = Layout([""] * len(names), first_line=1, title_lines=[])
    cells = _apply_layout(content, detected_dialect, layout, keep_empty=True)
    return replace(cells, names=names)


def _match_columns_by_position(records: Sequence[Record], schema: Schema) -> list[str]:
    """Name the columns of a headerless table after a headerless training table's."""
    min_columns = max(get_trimmed_length(record.cells) for record in records)
    max_columns = max(min_columns, find_modal_length(records))
    # Trailing empty cells are either missing values or due to a trailing separator, so
    # try each column count, and require that all matches agree on the used columns.
    matches = []
    for n_columns in range(min_columns, max_columns + 1):
        names = schema.match_positional_names(n_columns)
        if names is not None:
            matches.append(names)
    feature_positions = {tuple(map(names.index, schema.features)) for names in matches}
    if len(feature_positions) != 1:
        raise InputError(
            f"the file has no header, and its {max_columns} columns do not match the "
            "training table's; add a header that names "
            f"{format_names(list(schema.features))}"
        )
    return matches[0]


def _apply_layout(
    content: bytes, dialect: Dialect, layout: Layout, keep_empty: bool
) -> Cells:
    """Extract the table that `layout` describes, without any repeated headers."""
    n_columns = len(layout.header)
    rows = extract_table_rows(
        split_rows(content, dialect), layout.first_line, n_columns, keep_empty
    )
    has_header = any(layout.header)
    notes = []
    if layout.title_lines:
        notes.append(f"Skipped as a title: {format_line_numbers(layout.title_lines)}.")
    if not has_header:
        notes.append("The file has no header, so the columns are numbered from 1.")
    cells = Cells(
        names=layout.get_column_names(),
        rows=rows,
        default_decimal_mark=dialect.get_default_decimal_mark(),
        has_header=has_header,
        notes=notes,
    )
    if has_header:
        return cells.select_rows(~_find_repeated_headers(rows, layout.header))
    return cells


def _find_repeated_headers(rows: Rows, header: list[str]) -> BoolArray:
    """Return a mask of the rows that equal `header`, as in concatenated files."""
    is_header = np.zeros(len(rows), bool)
    first_character = header[0][:1] or rows.separator
    # A quote inside a quoted cell is doubled.
    last_name = header[-1].replace(rows.quote, 2 * rows.quote).encode()
    candidate_indices = rows.find_by_first_byte(f" {first_character}")
    candidate_rows = rows.select_rows(candidate_indices)
    for row_index, row in zip(candidate_indices, candidate_rows, strict=True):
        is_header[row_index] = last_name in row and rows.get_cells(row_index) == header
    return is_header
