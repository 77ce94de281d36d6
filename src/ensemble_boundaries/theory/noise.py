"""The offset distribution for arbitrary noise, as the paper's Discussion proposes."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy import signal, stats

from ..utils.types import FloatArray
from .validation import check_positive

Distribution: TypeAlias = Any
"""A frozen `scipy.stats` distribution, for which SciPy has no public type."""

_BINS_PER_STD = 400
# A distribution is truncated at this tail probability or this distance from its mean,
# whichever is reached first.
_MIN_TAIL_PROBABILITY = 1e-12
_MAX_HALF_WIDTH_IN_STDS = 300
# Masses below this fraction of the largest are rounding errors of the FFT.
_FFT_TOLERANCE = 1e-15


def offset_distribution(
    s: float, noises_i: Sequence[Distribution], noises_j: Sequence[Distribution]
) -> Distribution:
    """Compute the distribution of b = (η̄ᵢ − η̄ⱼ) / s for averaged independent members.

    The densities are convolved on a grid. The relative error of the variance is about
    1e-5, and larger for tails heavier than those of Student's t with 5 degrees of
    freedom.

    Parameters
    ----------
    s : float
        Difference of the posteriors' slopes at x* (Eq. 5), per unit of x; positive.
    noises_i, noises_j : sequence of frozen scipy.stats distributions
        Output error of each member for classes i and j, both of length n_members. A
        distribution's mean is the member's bias, and its variance must be finite.

    Returns
    -------
    scipy.stats.rv_histogram
        Distribution of the boundary offset, in units of x.
    """
    n_members = len(noises_i)
    if n_members == 0 or len(noises_j) != n_members:
        raise ValueError(
            "noises_i and noises_j must each contain one distribution per member, for "
            f"at least one member; got lengths {n_members} and {len(noises_j)}"
        )
    stds = np.array([noise.std() for noise in (*noises_i, *noises_j)])
    if not np.isfinite(stds).all():
        raise ValueError(
            "every distribution in noises_i and noises_j must have a finite variance, "
            "or the added error is infinite; got a standard deviation of "
            f"{stds.max()}"
        )
    bin_width = np.sqrt(np.mean(stds**2)) / _BINS_PER_STD

    # `masses` is the histogram of Σηᵢ − Σηⱼ, whose first bin is at `first_centre`.
    masses = np.ones(1)
    first_centre = 0.0
    for noise in noises_i:
        noise_masses, half_width = _discretise_distribution(noise, bin_width)
        masses = signal.fftconvolve(masses, noise_masses)
        first_centre += noise.mean() - half_width
    for noise in noises_j:
        noise_masses, half_width = _discretise_distribution(noise, bin_width)
        masses = signal.fftconvolve(masses, np.flip(noise_masses))
        first_centre += -noise.mean() - half_width
    # Rounding errors would matter in the tails, where b² is large.
    masses[masses < _FFT_TOLERANCE * masses.max()] = 0

    sum_edges = first_centre + bin_width * (np.arange(len(masses) + 1) - 0.5)
    offset_edges = sum_edges / check_positive("s", s) / n_members
    return stats.rv_histogram((masses, offset_edges), density=False)


def _discretise_distribution(
    noise: Distribution, bin_width: float
) -> tuple[FloatArray, float]:
    """Discretise `noise` into bins that are symmetric about its mean.

    Return the bins' probabilities, and the distance from the mean to the centres of the
    outermost bins.
    """
    mean = noise.mean()
    lower_tail_distance = mean - noise.ppf(_MIN_TAIL_PROBABILITY)
    upper_tail_distance = noise.isf(_MIN_TAIL_PROBABILITY) - mean
    tail_distance = max(lower_tail_distance, upper_tail_distance)
    half_width = min(tail_distance, _MAX_HALF_WIDTH_IN_STDS * noise.std())
    bins_per_side = np.ceil(half_width / bin_width)
    edges = mean + bin_width * (np.arange(-bins_per_side, bins_per_side + 2) - 0.5)
    return np.diff(noise.cdf(edges)), bins_per_side * bin_width
