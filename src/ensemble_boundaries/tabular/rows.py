"""Store a file's rows and cells as byte offsets into one buffer.

One Python string per cell would take ten times the memory, and even one per row takes
longer to create than pandas needs to read the whole file.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..utils.types import BoolArray, IntArray
from .spans import factorise_spans

Item = TypeVar("Item")
Result = TypeVar("Result")

UNIT_SEPARATOR = "\x1f"
"""ASCII unit separator, used to delimit cells that may contain any other separator."""

# Small enough that temporary buffers are reused and the blocks spread across threads.
_BYTES_PER_BLOCK = 2**21
_CELLS_PER_BLOCK = 2**19
_N_THREADS = min(4, os.cpu_count() or 1)
_LINE_FEED = ord("\n")


class IrregularQuotesError(ValueError):
    """A quotation mark does not enclose exactly one single-line cell."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Sequence of delimited rows. Iterating yields each row's bytes.

    Attributes
    ----------
    content : bytes
        UTF-8 text in which every line ends with a line feed.
    separator : str
        Character between cells. It occurs inside a cell only between quotes.
    quote : str
        Quotation mark, which is doubled inside a cell, or "" if no cell is quoted.
    cell_starts : ndarray of shape (n_cells + 1,)
        Offset of the first byte of each cell in `content`, and then its length.
    first_cell_indices : ndarray of shape (n_rows,)
        Index in `cell_starts` of each row's first cell.
    cell_counts : ndarray of shape (n_rows,)
        Number of cells in each row.
    line_numbers : ndarray of shape (n_rows,)
        One-based line of the user's file on which each row starts.
    """

    content: bytes
    separator: str
    quote: str
    cell_starts: NDArray[np.uint32]
    first_cell_indices: IntArray
    cell_counts: IntArray
    line_numbers: IntArray

    @staticmethod
    def from_bytes(content: bytes, separator: str, quote: str = "") -> Rows:
        """Index a buffer, with one row per line.

        Parameters
        ----------
        content : bytes
            UTF-8 text in which every line ends with a line feed.
        separator : str
            Character between cells.
        quote : str, default=""
            Quotation mark, or "" if no cell is quoted.

        Returns
        -------
        Rows
            All lines of `content`, numbered from 1.

        Raises
        ------
        IrregularQuotesError
            If a `quote` is unpaired, is inside an unquoted cell, or spans lines.
        """
        index_block = partial(_index_block, content, separator, quote)
        # A growing buffer takes half the memory of concatenating the blocks' offsets.
        cell_starts = bytearray(np.zeros(1, np.uint32))
        counts_by_block = [np.zeros(0, np.int64)]
        for starts, counts in map_in_threads(index_block, _iter_line_blocks(content)):
            cell_starts += starts.data
            counts_by_block.append(counts)
        cell_counts = np.concatenate(counts_by_block)
        return Rows(
            content,
            separator,
            quote,
            cell_starts=np.frombuffer(cell_starts, np.uint32),
            first_cell_indices=np.cumsum(cell_counts) - cell_counts,
            cell_counts=cell_counts,
            line_numbers=np.arange(1, len(cell_counts) + 1),
        )

    @staticmethod
    def from_strings(rows_by_line: Mapping[int, str]) -> Rows:
        """Build rows from strings.

        Parameters
        ----------
        rows_by_line : mapping of int to str
            Output of `join_cells` for each row, keyed by its line number.

        Returns
        -------
        Rows
            The rows, delimited by `UNIT_SEPARATOR`.
        """
        content = "\n".join([*rows_by_line.values(), ""]).encode()
        rows = Rows.from_bytes(content, UNIT_SEPARATOR)
        return replace(rows, line_numbers=np.array(list(rows_by_line), np.int64))

    @cached_property
    def starts(self) -> NDArray[np.uint32]:
        """Offset in `content` of each row's first byte."""
        return self.cell_starts[self.first_cell_indices]

    @cached_property
    def ends(self) -> NDArray[np.uint32]:
        """Offset in `content` of each row's final delimiter."""
        return self.cell_starts[self.first_cell_indices + self.cell_counts] - 1

    def __len__(self) -> int:
        return len(self.line_numbers)

    def __iter__(self) -> Iterator[bytes]:
        spans = map(slice, self.starts.tolist(), self.ends.tolist())
        return map(self.content.__getitem__, spans)

    def select_rows(self, selection: BoolArray | IntArray | slice) -> Rows:
        """Select rows without copying the buffer.

        Parameters
        ----------
        selection : ndarray or slice
            Boolean mask of shape (n_rows,), row indices, or a slice.

        Returns
        -------
        Rows
            The selected rows.
        """
        return replace(
            self,
            first_cell_indices=self.first_cell_indices[selection],
            cell_counts=self.cell_counts[selection],
            line_numbers=self.line_numbers[selection],
        )

    def truncate_rows(self, n_cells: int) -> Rows:
        """Remove the last cells of the longer rows, without copying the buffer.

        Parameters
        ----------
        n_cells : int
            Maximum number of cells in a row.

        Returns
        -------
        Rows
            The same rows, each with at most `n_cells` cells.
        """
        return replace(self, cell_counts=np.minimum(self.cell_counts, n_cells))

    def get_cells(self, row_index: int) -> list[str]:
        """Split one row into cells.

        Parameters
        ----------
        row_index : int
            Zero-based index of the row.

        Returns
        -------
        list of str
            The unquoted cells, stripped of surrounding whitespace.
        """
        text = self.content[self.starts[row_index] : self.ends[row_index]].decode()
        if not self.quote:
            return [cell.strip() for cell in text.split(self.separator)]
        segments = text.split(self.quote)
        segments[::2] = [part.replace(self.separator, "\n") for part in segments[::2]]
        # Nothing between a closing and an opening quote means a doubled quote.
        segments[2:-1:2] = [part or self.quote for part in segments[2:-1:2]]
        return [cell.strip() for cell in "".join(segments).split("\n")]

    def factorise_column(self, column_index: int) -> tuple[IntArray, list[str]]:
        """Dictionary-encode one cell of each row.

        Parameters
        ----------
        column_index : int
            Zero-based index of the cell, which must exist in every row.

        Returns
        -------
        codes : ndarray of shape (n_rows,)
            Index of each row's cell in `unique_cells`.
        unique_cells : list of str
            The distinct cells in order of first occurrence, unquoted and stripped of
            surrounding whitespace.
        """
        cell_indices = self.first_cell_indices + column_index
        starts = self.cell_starts[cell_indices].astype(np.int64)
        ends = self.cell_starts[cell_indices + 1].astype(np.int64) - 1
        is_quoted = self._is_quote(starts)
        codes, lines = factorise_spans(
            self.content, starts + is_quoted, ends - is_quoted
        )
        text = lines.decode().replace(2 * self.quote, self.quote)
        raw_cells = text.split("\n")[:-1]
        cells = list(map(str.strip, raw_cells))
        if cells == raw_cells:
            return codes, cells
        merged_codes, unique_cells = pd.factorize(np.array(cells, object))
        return merged_codes[codes], unique_cells.tolist()

    def _is_quote(self, offsets: IntArray | NDArray[np.uint32]) -> BoolArray:
        """Return a mask of the `offsets` at which `content` has a quotation mark."""
        if not self.quote:
            return np.zeros(len(offsets), bool)
        return np.frombuffer(self.content, np.uint8)[offsets] == ord(self.quote)

    def find_by_first_byte(self, characters: str) -> IntArray:
        """Find rows by their first byte, after any opening quote.

        Parameters
        ----------
        characters : str
            Characters whose UTF-8 bytes are matched. A line feed matches empty rows.

        Returns
        -------
        ndarray of shape (n_matches,)
            Indices of the matching rows, and of those that start with two quotes.
        """
        offsets = self.starts + self._is_quote(self.starts)
        first_bytes = np.frombuffer(self.content, np.uint8)[offsets]
        expected_bytes = list((characters + self.quote).encode())
        return np.flatnonzero(np.isin(first_bytes, expected_bytes))

    def find_empty_rows(self) -> BoolArray:
        """Return a mask of the rows whose cells have only spaces and tabs, if any."""
        padding = f"{self.separator}{self.quote} \t\n"
        is_empty = np.zeros(len(self), bool)
        indices = self.find_by_first_byte(padding)
        for row_index, row in zip(indices, self.select_rows(indices), strict=True):
            if not row.strip(padding.encode()):
                is_empty[row_index] = not any(self.get_cells(row_index))
        return is_empty

    def to_bytes(self) -> bytes:
        """Concatenate the rows, each followed by a line feed."""
        is_contiguous = np.array_equal(self.starts[1:], self.ends[:-1] + 1)
        # A truncated row ends with a separator.
        if is_contiguous and self and self.content[self.ends[-1]] == _LINE_FEED:
            return self.content[self.starts[0] : self.ends[-1] + 1]
        return b"\n".join([*self, b""])

    def split_into_blocks(self) -> list[slice]:
        """Return consecutive slices of row indices, with a bounded size in memory."""
        n_bytes = np.sum(self.ends - self.starts + 1, dtype=np.int64)
        n_blocks = max(
            1, n_bytes / _BYTES_PER_BLOCK, self.cell_counts.sum() / _CELLS_PER_BLOCK
        )
        rows_per_block = max(1, int(len(self) / n_blocks))
        starts = range(0, len(self), rows_per_block)
        return [slice(start, start + rows_per_block) for start in starts]


def join_cells(cells: Sequence[str]) -> str:
    """Join a row's cells with `UNIT_SEPARATOR`.

    Parameters
    ----------
    cells : sequence of str
        Unquoted cells.

    Returns
    -------
    str
        One line, in which line feeds inside cells are replaced with spaces.
    """
    return UNIT_SEPARATOR.join(cells).replace("\n", " ")


def map_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Apply a function to each item in a thread pool.

    Parameters
    ----------
    function : callable
        Function of one item, which gains only where it releases the GIL.
    items : iterable
        Arguments for `function`.

    Yields
    ------
    object
        The result for each item, in order.
    """
    with ThreadPoolExecutor(_N_THREADS) as pool:
        yield from pool.map(function, items)


def _iter_line_blocks(content: bytes) -> Iterator[slice]:
    """Yield consecutive slices of whole lines, of about `_BYTES_PER_BLOCK` bytes."""
    start = 0
    while start < len(content):
        min_end = min(start + _BYTES_PER_BLOCK, len(content))
        end = content.index(b"\n", min_end - 1) + 1
        yield slice(start, end)
        start = end


def _index_block(
    content: bytes, separator: str, quote: str, block: slice
) -> tuple[NDArray[np.uint32], IntArray]:
    """Return the offset after each cell's delimiter, and each line's cell count."""
    byte_values = np.frombuffer(content, np.uint8)[block]
    is_delimiter = byte_values == _LINE_FEED
    line_ends = np.flatnonzero(is_delimiter)
    is_delimiter |= byte_values == ord(separator)
    if quote:
        is_delimiter &= ~_find_quoted_bytes(byte_values == ord(quote), is_delimiter)
        if not is_delimiter[line_ends].all():
            raise IrregularQuotesError
    cell_ends = np.flatnonzero(is_delimiter)
    cell_counts = np.diff(np.searchsorted(cell_ends, line_ends), prepend=-1)
    next_starts = cell_ends.astype(np.uint32)
    next_starts += block.start + 1
    return next_starts, cell_counts


def _find_quoted_bytes(is_quote: BoolArray, is_delimiter: BoolArray) -> BoolArray:
    """Return a mask of the bytes from each opening quote to just before its pair."""
    quote_offsets = np.flatnonzero(is_quote)
    # An opening quote at offset 0 wraps around to the block's final line feed.
    outer_offsets = np.append(quote_offsets[0::2] - 1, quote_offsets[1::2] + 1)
    if not np.all(is_delimiter[outer_offsets] | is_quote[outer_offsets]):
        raise IrregularQuotesError
    segment_sizes = np.diff(quote_offsets, prepend=0, append=len(is_quote))
    return np.repeat(np.arange(len(segment_sizes)) % 2 == 1, segment_sizes)
