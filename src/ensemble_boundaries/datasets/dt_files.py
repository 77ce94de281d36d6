"""Parse Proben1's `.dt` format: seven `key=value` lines, then one pattern per line."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..utils.errors import InputError
from ..utils.types import FloatArray, IntArray

_INPUT_KEYS = ("bool_in", "real_in")
_OUTPUT_KEYS = ("bool_out", "real_out")
_PATTERN_KEYS = ("training_examples", "validation_examples", "test_examples")


class DtFile(NamedTuple):
    """Parsed content of a `.dt` file.

    Attributes
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Input columns.
    outputs : ndarray of shape (n_samples, n_outputs)
        Output columns.
    line_numbers : ndarray of shape (n_samples,)
        One-based line number of each pattern.
    """

    inputs: FloatArray
    outputs: FloatArray
    line_numbers: IntArray


def read_dt_file(path: Path) -> FloatArray:
    """Read a `.dt` file into one array.

    Parameters
    ----------
    path : Path
        File to read.

    Returns
    -------
    ndarray of shape (n_samples, n_features + n_outputs)
        The inputs, followed by the outputs.

    Raises
    ------
    InputError
        If the file is unreadable or malformed. The message starts with `path`.
    """
    try:
        dt_file = parse_dt_text(path.read_text("utf-8-sig", errors="replace"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return np.hstack([dt_file.inputs, dt_file.outputs])


def parse_dt_text(text: str) -> DtFile:
    """Parse the content of a `.dt` file.

    Parameters
    ----------
    text : str
        Decoded content of the file.

    Returns
    -------
    DtFile
        The patterns, in file order.

    Raises
    ------
    InputError
        If the patterns do not match the header, or a value is infinite or not numeric.
    """
    try:
        return _parse_patterns(text)
    except ValueError as error:
        # `int` and NumPy also raise ValueError, and quote the non-numeric token.
        raise InputError(str(error)) from None


def decode_classes(outputs: FloatArray) -> IntArray:
    """Convert one-hot outputs, or a single binary output, to class indices.

    The values are checked because the header is unreliable: the regression dataset
    `hearta` declares a boolean output.

    Parameters
    ----------
    outputs : ndarray of shape (n_samples, n_outputs)
        Output columns of a `.dt` file.

    Returns
    -------
    ndarray of shape (n_samples,)
        Zero-based class indices.

    Raises
    ------
    InputError
        If `outputs` is neither one-hot nor a single binary column.
    """
    if np.isin(outputs, (0, 1)).all():
        if outputs.shape[1] == 1:
            return outputs[:, 0].astype(np.int64)
        if (outputs.sum(axis=1) == 1).all():
            return outputs.argmax(axis=1)
    raise InputError(
        "the outputs are a regression target, not one-hot classes; "
        "use a classification dataset"
    )


def _parse_patterns(text: str) -> DtFile:
    """Parse a `.dt` file's text, and raise ValueError if it is malformed."""
    header = {}
    rows_by_line = {}
    for line_number, line in enumerate(text.splitlines(), start=1):
        if "=" in line:
            key, value = line.split("=", maxsplit=1)
            header[key.strip().lower()] = int(value)
        elif line.strip():
            rows_by_line[line_number] = line.split()

    n_features = _sum_header_counts(header, _INPUT_KEYS)
    n_columns = n_features + _sum_header_counts(header, _OUTPUT_KEYS)
    n_declared = _sum_header_counts(header, _PATTERN_KEYS)
    n_rows = len(rows_by_line)
    if n_rows != n_declared or n_rows == 0:
        raise ValueError(
            f"the header declares {n_declared} patterns, but the file has {n_rows}"
        )
    for line_number, row in rows_by_line.items():
        if len(row) != n_columns:
            raise ValueError(
                f"line {line_number} has {len(row)} values, expected {n_columns}"
            )

    values = np.array(list(rows_by_line.values()), dtype=float)
    line_numbers = np.array(list(rows_by_line))
    has_infinity = np.isinf(values).any(axis=1)
    if has_infinity.any():
        raise ValueError(f"line {line_numbers[has_infinity][0]} has an infinite value")
    return DtFile(values[:, :n_features], values[:, n_features:], line_numbers)


def _sum_header_counts(header: dict[str, int], keys: tuple[str, ...]) -> int:
    """Sum the header's values for `keys`, and raise ValueError if one is missing."""
    for key in keys:
        if key not in header:
            raise ValueError(f"not a Proben1 file: the header has no line {key}=")
    return sum(header[key] for key in keys)
