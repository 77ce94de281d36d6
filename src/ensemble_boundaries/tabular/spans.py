"""Find the distinct byte strings among many spans of one buffer.

A column often has few distinct cells, so only those become Python objects.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..utils.types import BoolArray, IntArray

# With fewer or longer spans, it is faster to create one `bytes` object for each.
_MIN_VECTORISED_SPANS = 1000
_MAX_VECTORISED_BYTES = 256
_BYTES_PER_WORD = 8


def factorise_spans(
    content: bytes, starts: IntArray, ends: IntArray
) -> tuple[IntArray, bytes]:
    """Dictionary-encode the byte strings `content[start:end]`.

    Parameters
    ----------
    content : bytes
        Buffer without null bytes.
    starts, ends : ndarray of shape (n_spans,)
        Offsets of disjoint spans, none of which contains a line feed.

    Returns
    -------
    codes : ndarray of shape (n_spans,)
        Index of each span's line in `unique_lines`.
    unique_lines : bytes
        The distinct spans in order of first occurrence, each followed by a line feed.
    """
    sizes = ends - starts
    if len(sizes) >= _MIN_VECTORISED_SPANS and sizes.max() < _MAX_VECTORISED_BYTES:
        padded_spans = _pad_spans(content, starts, sizes)
        codes, _ = pd.factorize(_hash_rows(padded_spans))
        unique_spans = padded_spans.compress(find_first_occurrences(codes), axis=0)
        has_collision = np.any(unique_spans.take(codes, axis=0) != padded_spans)
        if not has_collision:
            unique_spans[:, -1] = ord("\n")
            return codes, unique_spans[unique_spans != 0].tobytes()

    slices = map(slice, starts.tolist(), ends.tolist())
    spans = np.fromiter(map(content.__getitem__, slices), object, len(starts))
    codes, unique_spans = pd.factorize(spans)
    return codes, b"\n".join([*unique_spans, b""])


def find_first_occurrences(codes: IntArray) -> BoolArray:
    """Find the first occurrence of each code, without sorting.

    Parameters
    ----------
    codes : ndarray of shape (n_values,)
        Codes from `pandas.factorize`, which numbers them in order of first occurrence.

    Returns
    -------
    ndarray of bool of shape (n_values,)
        Mask of the codes that exceed all earlier ones.
    """
    return np.diff(np.maximum.accumulate(codes), prepend=-1) > 0


def _pad_spans(content: bytes, starts: IntArray, sizes: IntArray) -> NDArray[np.uint8]:
    """Copy each span to a row of whole words that ends with at least one null byte."""
    width = (sizes.max() // _BYTES_PER_WORD + 1) * _BYTES_PER_WORD
    # Overlapping windows of one element each, which NumPy copies faster than rows.
    windows = np.ndarray(len(content) - width + 1, f"V{width}", content, strides=(1,))
    window_starts = np.minimum(starts, len(windows) - 1)
    padded_spans = windows[window_starts].view(np.uint8).reshape(-1, width)
    # A span at the end of the buffer starts inside the last window.
    for index in np.flatnonzero(window_starts < starts):
        shift = window_starts[index] - starts[index]
        padded_spans[index] = np.roll(padded_spans[index], shift)
    masks_by_size = np.tri(width, k=-1, dtype=np.uint8)
    padded_spans *= masks_by_size.take(sizes, axis=0)
    return padded_spans


def _hash_rows(padded_spans: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each row."""
    hashes, *other_words = padded_spans.view(np.uint64).T
    for words in other_words:
        hashes = pd.util.hash_array(hashes) ^ words
    return hashes
