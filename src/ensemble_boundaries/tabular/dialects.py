"""Detect the dialect of a delimited text file."""

import io
import itertools
import re
from collections.abc import Sequence
from statistics import fmean

from clevercsv import Detector

from ..utils.errors import InputError
from .delimited import (
    LONG_CELL_LENGTH,
    Dialect,
    Record,
    find_modal_length,
    read_head_records,
)

SEPARATORS = ",;\t| "

_MAX_SAMPLE_LINES = 60
_MAX_SAMPLE_LINE_LENGTH = 1000
# Dialect detection is slow, and a sample of this many characters is sufficient.
_MAX_SAMPLE_LENGTH = 4000


def detect_dialect(content: bytes) -> Dialect:
    """Detect the dialect from the first rows.

    CleverCSV sees only a sample, which may lie inside long cells and so show the
    separators and apostrophes of their prose. A dialect with such cells replaces its
    result if more rows then have the same length, and no row loses that length.

    Parameters
    ----------
    content : bytes
        UTF-8 text in which every line ends with a line feed.

    Returns
    -------
    Dialect
        The detected dialect, which defaults to commas and double quotes.
    """
    sample_dialect = _detect_from_sample(content)
    sample_fits = _compare_lengths(_try_read_records(content, sample_dialect))
    best_dialect = sample_dialect
    best_score = fmean(sample_fits.values() or [0])
    for separator in SEPARATORS:
        if best_score == 1:
            break
        dialect = Dialect(separator, '"', None)
        records = _try_read_records(content, dialect)
        if not _has_long_cell(records):
            continue
        fits = _compare_lengths(records)
        breaks_row = any(sample_fits.get(line) and not fits[line] for line in fits)
        if fmean(fits.values()) > best_score and not breaks_row:
            best_dialect, best_score = dialect, fmean(fits.values())
    return best_dialect


def _detect_from_sample(content: bytes) -> Dialect:
    """Detect the dialect with CleverCSV, from the start of the first lines."""
    lines = (line.decode().rstrip("\n") for line in io.BytesIO(content))
    nonempty_lines = (line for line in lines if line.strip(SEPARATORS))
    head = []
    for line in itertools.islice(nonempty_lines, _MAX_SAMPLE_LINES):
        head.append(re.sub(" +", " ", line[:_MAX_SAMPLE_LINE_LENGTH].strip(" ")))
    # Skip the first third, which may be a title without separators.
    sample = head[len(head) // 3 :]
    while sum(map(len, sample)) > _MAX_SAMPLE_LENGTH:
        del sample[0]
    detected = Detector().detect("\n".join(sample), list(SEPARATORS))
    if detected is None:
        return Dialect(",", '"', None)
    # Rows after the sample may be quoted even if the sample is not.
    quote = detected.quotechar or '"'
    return Dialect(detected.delimiter or ",", quote, detected.escapechar or None)


def _try_read_records(content: bytes, dialect: Dialect) -> list[Record]:
    """Return the first records, or none if the quotes are invalid in `dialect`."""
    try:
        return read_head_records(content, dialect, _MAX_SAMPLE_LINES)
    except InputError:
        return []


def _compare_lengths(records: Sequence[Record]) -> dict[int, bool]:
    """Return whether each record has the most common length above 1, by line number."""
    split_records = [record for record in records if len(record.cells) > 1]
    length = find_modal_length(split_records) if split_records else None
    return {line_number: len(cells) == length for line_number, cells in records}


def _has_long_cell(records: Sequence[Record]) -> bool:
    cells = itertools.chain.from_iterable(record.cells for record in records)
    return any(len(cell) >= LONG_CELL_LENGTH for cell in cells)
