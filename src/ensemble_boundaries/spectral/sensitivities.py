"""Sensitivity: the analogue of the spectrum for a sparse, noisy set of vertices.

Pattern m is a vertex Xₘ of the binary hypercube. Its bit xₘⱼ is the decision of
member j, and f(Xₘ) is its label. Class 1 is called positive, and class 0 negative.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..utils.parallel import map_parallel, report_progress
from ..utils.types import BoolArray, FloatArray, IntArray

# The distance matrix is computed in square tiles of this side, so that memory use is
# linear in the number of patterns.
_TILE_SIZE = 512


class _UniqueVertices(NamedTuple):
    """The distinct vertices of one class, often far fewer than its patterns.

    Attributes
    ----------
    bits : ndarray of bool of shape (n_vertices, n_members)
        The vertices.
    counts : ndarray of int of shape (n_vertices,)
        Number of patterns at each vertex.
    inverse : ndarray of int of shape (n_class_samples,)
        Index of each pattern's vertex.
    """

    bits: BoolArray
    counts: IntArray
    inverse: IntArray


class _Tile(NamedTuple):
    """A block of the distance matrix: positive vertices by negative vertices."""

    rows: slice
    columns: slice


def sensitivity(
    decisions: ArrayLike,
    labels: ArrayLike,
    *,
    nearest_only: bool = False,
    power: int = 1,
) -> tuple[FloatArray, FloatArray]:
    """Compute the excitatory and inhibitory sensitivities σ⁺ and σ⁻ (Eq. 4).

    The equation is reconstructed from the paper's text. The evidence of pattern m about
    member j is a sum over the patterns n of the other class:

        σₘⱼ = Σₙ [xₘⱼ ≠ xₙⱼ] / Hamming(Xₘ, Xₙ).

    It is assigned to σₘⱼ⁺ if xₘⱼ = f(Xₘ), and to σₘⱼ⁻ otherwise.

    Parameters
    ----------
    decisions : array-like of shape (n_samples, n_members)
        Decision of each member, 0 or 1.
    labels : array-like of shape (n_samples,)
        True class, 0 or 1.
    nearest_only : bool, default=False
        If True, count only the pairs at Hamming distance 1. For a completely specified
        function, this gives the first-order spectrum.
    power : int, default=1
        Exponent of the Hamming distance. Other values are alternative readings of the
        paper.

    Returns
    -------
    excitatory, inhibitory : ndarray of shape (n_samples, n_members)
        σ⁺ and σ⁻. Both are zero if `labels` has only one class.
    """
    decisions, labels = check_binary_arrays(decisions, labels)
    evidence = np.zeros(decisions.shape)
    has_both_classes = labels.any() and not labels.all()
    if has_both_classes:
        positives = _find_unique_vertices(decisions[labels])
        negatives = _find_unique_vertices(decisions[~labels])
        positive_evidence, negative_evidence = _sum_over_pairs(
            positives, negatives, nearest_only, power
        )
        evidence[labels] = positive_evidence[positives.inverse]
        evidence[~labels] = negative_evidence[negatives.inverse]

    is_correct = decisions == labels[:, None]
    excitatory = evidence * is_correct
    inhibitory = np.subtract(evidence, excitatory, out=evidence)  # Reuses the buffer.
    return excitatory, inhibitory


def is_one_monotonic(
    decisions: ArrayLike, labels: ArrayLike, *, nearest_only: bool = True
) -> BoolArray:
    """Test whether the labels are monotonic in each member's decision.

    Parameters
    ----------
    decisions : array-like of shape (n_samples, n_members)
        Decision of each member, 0 or 1.
    labels : array-like of shape (n_samples,)
        True class, 0 or 1.
    nearest_only : bool, default=True
        If True, compare only patterns at Hamming distance 1. A single False in the
        result then proves that the patterns are not linearly separable. The paper
        compares pairs at all distances (False), which is evidence but not proof: it
        also rejects f(x₁, x₂) = x₁.

    Returns
    -------
    ndarray of bool of shape (n_members,)
        False for member j if both Σₘ σₘⱼ⁺ > 0 and Σₘ σₘⱼ⁻ > 0.
    """
    excitatory, inhibitory = sensitivity(decisions, labels, nearest_only=nearest_only)
    is_never_excitatory = excitatory.sum(axis=0) == 0
    is_never_inhibitory = inhibitory.sum(axis=0) == 0
    return is_never_excitatory | is_never_inhibitory


def check_binary_arrays(
    decisions: ArrayLike, labels: ArrayLike
) -> tuple[BoolArray, BoolArray]:
    """Validate decisions and labels, and convert them to boolean arrays.

    Parameters
    ----------
    decisions : array-like of shape (n_samples, n_members)
        Decision of each member, 0 or 1.
    labels : array-like of shape (n_samples,)
        True class, 0 or 1.

    Returns
    -------
    decisions, labels : ndarray of bool
        Copies of the arguments.

    Raises
    ------
    ValueError
        If a shape is wrong, there are no members, or a value is neither 0 nor 1.
    """
    decisions = np.asarray(decisions)
    labels = np.asarray(labels)
    has_members = decisions.ndim == 2 and decisions.shape[1] > 0
    if not has_members or labels.shape != (len(decisions),):
        raise ValueError(
            "decisions and labels must have shapes (n_samples, n_members) and "
            f"(n_samples,), with n_members >= 1; got {decisions.shape} and "
            f"{labels.shape}"
        )
    for name, values in (("decisions", decisions), ("labels", labels)):
        if values.dtype == bool:
            continue
        is_binary = (values == 0) | (values == 1)
        if not is_binary.all():
            raise ValueError(
                f"{name} must contain only 0 and 1, got {values[~is_binary].item(0)!r}"
            )
    return decisions.astype(bool), labels.astype(bool)


def estimate_pair_cost(n_pairs: float, n_members: int) -> float:
    """Estimate the time that `sensitivity` takes to compare pairs of patterns.

    Parameters
    ----------
    n_pairs : float
        Number of pairs of patterns from opposite classes.
    n_members : int
        Number of members.

    Returns
    -------
    float
        Approximate time in nanoseconds.
    """
    return n_pairs * (n_members + 10) / 8


def _find_unique_vertices(decisions: BoolArray) -> _UniqueVertices:
    """Group the identical rows of `decisions`."""
    # Rows packed into byte strings sort much faster than rows of booleans.
    packed = np.ascontiguousarray(np.packbits(decisions, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first_indices, inverse, counts = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    return _UniqueVertices(decisions[first_indices], counts, inverse)


def _sum_over_pairs(
    positives: _UniqueVertices,
    negatives: _UniqueVertices,
    nearest_only: bool,
    power: int,
) -> tuple[FloatArray, FloatArray]:
    """Return σ, of shape (n_vertices, n_members), for `positives` and `negatives`.

    Let wₘₙ = 1 / Hamming(Xₘ, Xₙ), and let cₙ be the number of patterns at vertex n. A
    matrix product gives Σₙ wₘₙ cₙ xₙⱼ for each member j, and Σₙ wₘₙ cₙ in a last
    column. `_compute_evidence` converts these to σₘⱼ = Σₙ wₘₙ cₙ [xₘⱼ ≠ xₙⱼ].
    """
    n_members = positives.bits.shape[1]
    left, right = _factorise_distances(positives.bits, negatives.bits)
    weighted_positives = _weight_by_counts(positives)
    weighted_negatives = _weight_by_counts(negatives)
    positive_sums = np.zeros(weighted_positives.shape)
    negative_sums = np.zeros(weighted_negatives.shape)

    def accumulate_tile(tile: _Tile) -> None:
        distances = left[tile.rows] @ right[tile.columns].T
        weights = _compute_pair_weights(distances, nearest_only, power)
        positive_sums[tile.rows] += weights @ weighted_negatives[tile.columns]
        negative_sums[tile.columns] += weights.T @ weighted_positives[tile.rows]
        report_progress(estimate_pair_cost(weights.size, n_members))

    for diagonal in _iter_tile_diagonals(len(positives.bits), len(negatives.bits)):
        map_parallel(accumulate_tile, diagonal)
    return (
        _compute_evidence(positive_sums, positives.bits, power),
        _compute_evidence(negative_sums, negatives.bits, power),
    )


def _append_ones_column(bits: BoolArray) -> BoolArray:
    """Append a column of True to `bits`."""
    return np.column_stack([bits, np.ones(len(bits), bool)])


def _weight_by_counts(vertices: _UniqueVertices) -> FloatArray:
    """Return cₙ xₙⱼ for each vertex n and member j, with cₙ in a last column."""
    return _append_ones_column(vertices.bits) * vertices.counts[:, None].astype(float)


def _factorise_distances(
    positive_bits: BoolArray, negative_bits: BoolArray
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return `left` and `right` such that `left @ right.T` is the Hamming distances.

    With b bits coded ±1, Hamming(Xₘ, Xₙ) = b/2 − Xₘ·Xₙ/2. The appended column supplies
    the term b/2. All values are multiples of ½, so float32 represents them exactly.
    """
    n_members = positive_bits.shape[1]
    left = np.where(_append_ones_column(positive_bits), np.float32(1), np.float32(-1))
    right = np.where(_append_ones_column(negative_bits), np.float32(1), np.float32(-1))
    left[:, :-1] *= -0.5
    left[:, -1] *= n_members / 2
    return left, right


def _compute_pair_weights(
    distances: NDArray[np.float32], nearest_only: bool, power: int
) -> FloatArray:
    """Return each pair's weight wₘₙ. Overwrites `distances`, for speed."""
    # A pair at distance 0 differs in no bit, so any finite weight gives the same σ.
    np.maximum(distances, 1, out=distances)
    if nearest_only:
        return (distances == 1).astype(float)
    distances **= power
    return np.reciprocal(distances, dtype=float)


def _compute_evidence(sums: FloatArray, bits: BoolArray, power: int) -> FloatArray:
    """Return Σₙ wₘₙ cₙ [xₘⱼ ≠ xₙⱼ]. Overwrites `sums`, to save memory."""
    evidence = sums[:, :-1]  # Σₙ wₘₙ cₙ xₙⱼ
    total = sums[:, -1:]  # Σₙ wₘₙ cₙ
    # Where xₘⱼ = 0, the differing vertices have xₙⱼ = 1, so the sum is already correct.
    # Where xₘⱼ = 1, they are the complement.
    np.subtract(total, evidence, out=evidence, where=bits)

    # Nonzero evidence is at least the weight of a pair at the maximum distance. Values
    # well below that are rounding errors of the subtraction.
    n_members = bits.shape[1]
    min_weight = 1 / n_members**power
    evidence[evidence <= min_weight / 2] = 0
    return evidence


def _iter_tile_diagonals(n_rows: int, n_columns: int) -> Iterator[list[_Tile]]:
    """Yield the tiles of an (n_rows, n_columns) matrix, one cyclic diagonal at a time.

    The tiles of a diagonal share no row or column, so threads can accumulate them
    concurrently.
    """
    starts = range(0, max(n_rows, n_columns), _TILE_SIZE)
    slices = [slice(start, start + _TILE_SIZE) for start in starts]
    for shift in range(len(slices)):
        diagonal = []
        for index, rows in enumerate(slices):
            columns = slices[(index + shift) % len(slices)]
            if rows.start < n_rows and columns.start < n_columns:
                diagonal.append(_Tile(rows, columns))
        yield diagonal
