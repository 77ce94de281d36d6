"""The Walsh spectrum of a completely specified Boolean function (Windeatt's Section 2).

A truth table lists f at the vertices 0…00, 0…01, …, 1…11, with x₁ as the most
significant bit. Bits and function values are both coded 0 → +1 and 1 → −1.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..utils.types import IntArray

_HADAMARD_2X2 = np.array([[1, 1], [1, -1]], dtype=np.int64)


def hadamard(n: int) -> IntArray:
    """Build the matrix Tⁿ = [[Tⁿ⁻¹, Tⁿ⁻¹], [Tⁿ⁻¹, −Tⁿ⁻¹]], with T⁰ = 1 (Eq. 1).

    Parameters
    ----------
    n : int
        Number of Boolean variables; at least 0.

    Returns
    -------
    ndarray of int of shape (2ⁿ, 2ⁿ)
    """
    if n < 0:
        raise ValueError(f"n must not be negative, got {n}")
    matrix = np.ones((1, 1), dtype=np.int64)
    for _ in range(n):
        matrix = np.block([[matrix, matrix], [matrix, -matrix]])
    return matrix


def spectrum(truth_table: ArrayLike) -> IntArray:
    """Compute the spectrum S = TⁿY by the fast transform, in O(n·2ⁿ) operations.

    Parameters
    ----------
    truth_table : array-like of shape (2ⁿ,)
        Value of f, 0 or 1, at each vertex.

    Returns
    -------
    ndarray of int of shape (2ⁿ,)
        Entry i is the unnormalised correlation of f with the exclusive-or of the
        variables whose bits are set in i.
    """
    table = np.asarray(truth_table)
    if table.ndim != 1 or table.size.bit_count() != 1:
        raise ValueError(
            "truth_table must be a vector whose length is a power of 2, "
            f"got shape {table.shape}"
        )
    is_binary = np.isin(table, (0, 1))
    if not is_binary.all():
        raise ValueError(
            f"truth_table must contain only 0 and 1, got {table[~is_binary].item(0)!r}"
        )
    n_variables = table.size.bit_length() - 1
    coefficients = 1 - 2 * table.astype(np.int64)
    for bit in range(n_variables):
        # Apply T¹ to each pair of entries whose indices differ only in this bit.
        pairs = coefficients.reshape(-1, 2, 2**bit)
        coefficients = _HADAMARD_2X2 @ pairs
    return coefficients.ravel()


def chow_parameters(truth_table: ArrayLike) -> IntArray:
    """Compute the spectral coefficients of order zero and one (Eq. 2).

    Parameters
    ----------
    truth_table : array-like of shape (2ⁿ,)
        Value of f, 0 or 1, at each vertex.

    Returns
    -------
    ndarray of int of shape (n + 1,)
        s₀, s₁, …, sₙ: the unnormalised correlations of f with a constant and with each
        variable xⱼ.
    """
    coefficients = spectrum(truth_table)
    n_variables = coefficients.size.bit_length() - 1
    first_order_indices = [2 ** (n_variables - j) for j in range(1, n_variables + 1)]
    return coefficients[[0, *first_order_indices]]
