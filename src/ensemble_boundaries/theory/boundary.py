"""The decision boundary of a classifier with outputs fₖ = pₖ + βₖ + ηₖ (Eqs. 4–8).

pₖ is the posterior of class k, βₖ the output's bias and ηₖ its zero-mean noise. Class i
has the larger posterior below the Bayes boundary x*, and class j above it. The offset b
is measured from x*.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..utils.types import FloatArray
from .validation import check_at_least, check_positive


def slope_difference(slope_i: ArrayLike, slope_j: ArrayLike) -> FloatArray:
    """Compute s = p′ⱼ(x*) − p′ᵢ(x*) (Eq. 5).

    Parameters
    ----------
    slope_i, slope_j : array-like
        Derivatives of the posteriors of classes i and j at x*, per unit of x.

    Returns
    -------
    ndarray
        s, per unit of x.
    """
    return np.subtract(slope_j, slope_i, dtype=float)


def boundary_offset(
    s: ArrayLike, error_i: ArrayLike, error_j: ArrayLike, beta: ArrayLike = 0
) -> FloatArray:
    """Compute b = (εᵢ − εⱼ) / s (Eq. 4), or b = (ηᵢ − ηⱼ) / s + β (Eq. 8).

    Parameters
    ----------
    s : array-like
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    error_i, error_j : array-like
        Output errors of classes i and j at the boundary: the total errors ε, or the
        noise η if `beta` is given. Passing the biases βᵢ and βⱼ gives β.
    beta : array-like, default=0
        Mean of one member's boundary offset (its bias), in units of x.

    Returns
    -------
    ndarray
        Offset from x*, in units of x.
    """
    difference = np.subtract(error_i, error_j, dtype=float)
    return difference / check_positive("s", s) + np.asarray(beta, dtype=float)


def boundary_variance(
    s: ArrayLike, variance_i: ArrayLike, variance_j: ArrayLike
) -> FloatArray:
    """Compute σ_b² = (σ²_ηᵢ + σ²_ηⱼ) / s², for classes with independent noise.

    Parameters
    ----------
    s : array-like
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    variance_i, variance_j : array-like
        Variances of the output noise of classes i and j; at least 0.

    Returns
    -------
    ndarray
        Variance of the offset, in squared units of x.
    """
    variance_i = check_at_least(0, "variance_i", variance_i)
    variance_j = check_at_least(0, "variance_j", variance_j)
    s = check_positive("s", s)
    return (variance_i + variance_j) / s**2


def averaged_noise_variance(variances: ArrayLike) -> FloatArray:
    """Compute Σₘ σ²_ηᵐ / N², the noise variance of the average of independent members.

    For equal variances this is σ²_η / N (Eq. 6).

    Parameters
    ----------
    variances : array-like of shape (..., n_members)
        Variance of each member's output noise; at least 0.

    Returns
    -------
    ndarray of shape (...)
    """
    variances = check_at_least(0, "variances", variances)
    n_members = variances.shape[-1]
    return variances.sum(axis=-1) / n_members**2


def averaged_boundary_variance(sigma_b: ArrayLike, n: ArrayLike) -> FloatArray:
    """Compute σ_b² / N, the variance of the boundary offset of an average (Eq. 7).

    Parameters
    ----------
    sigma_b : array-like
        Standard deviation of one member's boundary offset, in units of x; at least 0.
    n : array-like
        Number of members N; at least 1.

    Returns
    -------
    ndarray
        Variance, in squared units of x.
    """
    sigma_b = check_at_least(0, "sigma_b", sigma_b)
    n = check_at_least(1, "n", n)
    return sigma_b**2 / n


def bias_reduction(betas: ArrayLike) -> FloatArray:
    """Compute z = β / β_ave, the factor by which averaging reduces the bias (Eq. 17).

    The paper has one β for all members. Here β is their root mean square, which keeps
    Eq. 16 exact for the mean over members and guarantees z ≥ 1.

    Parameters
    ----------
    betas : array-like of shape (..., n_members)
        Boundary bias of each member, in units of x.

    Returns
    -------
    ndarray of shape (...)
        z, which is infinite where the biases cancel or are all 0.
    """
    betas = np.asarray(betas, dtype=float)
    beta = np.sqrt((betas**2).mean(axis=-1))
    beta_ave = np.abs(betas.mean(axis=-1))
    z = np.full_like(beta, np.inf)
    np.divide(beta, beta_ave, out=z, where=beta_ave > 0)
    return np.maximum(z, 1)  # Rounding could leave z just below 1.
