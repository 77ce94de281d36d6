"""Compare the networks on the 1-D problem N(∓1, 1) with the theory's predictions.

Predictions use only the individual members' noise at x*. A *stray* is a boundary with
|b| > 1/s, where the paper's linearised posteriors leave [0, 1]. Strays are counted and
contribute to the added error, but are excluded from the offsets' variances.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .... import theory
from ....stats.estimates import estimate_by_jackknife
from ....utils.types import FloatArray, IntArray, NamedArrays
from ..studies.line_networks import make_sub_ensembles
from ..studies.members import FAMILIES
from ..studies.rays import LINE_RAYS

_SLOPE = LINE_RAYS.boundary.slopes.item()
_BOUNDARY_DENSITY = LINE_RAYS.boundary.masses.item()
"""p(x*), the factor that converts the paper's area to an error rate."""

# Lower bound on (1 + δ(N − 1)) / N, which is a divisor and can be 0 for a sampled δ.
_MIN_VARIANCE_FACTOR = 1e-9


@dataclass(frozen=True)
class _NoiseModel:
    """Moments of the offset b that Eq. 4 derives from the members' noise at x*.

    Attributes
    ----------
    betas : ndarray of shape (n_members,)
        Bias β of each member.
    variance : float
        σ_b², about each member's bias.
    delta : float
        δ, the mean correlation between two members of a group.
    stated_variance : float
        σ_b² by the paper's formula, which assumes independent noise between classes.
    """

    betas: FloatArray
    variance: float
    delta: float
    stated_variance: float


@dataclass(frozen=True)
class _SizeMeasurements:
    """Measurements of all the ensembles of one size.

    Attributes
    ----------
    n_members : int
        Ensemble size N.
    offsets : masked array of shape (n_groups, n_ensembles)
        Boundary offsets, with the strays masked.
    added_error : float
        Mean added error rate, strays included.
    """

    n_members: int
    offsets: Any
    added_error: float


def iter_averaging_rows(line_arrays: NamedArrays) -> Iterator[dict[str, Any]]:
    """Yield the rows of `boundaries.csv` for the study "line".

    Parameters
    ----------
    line_arrays : dict of str to ndarray
        Result of `line_networks.measure_families`.

    Yields
    ------
    dict
        One measure of one family (`group`) at one ensemble size N (`x`), with its
        jackknife interval over the independent groups.
    """
    for family_index, (name, family) in enumerate(FAMILIES.items()):
        estimates = estimate_by_jackknife(
            partial(_compute_family_measures, n_biases=len(family.class_weights)),
            noise=line_arrays["noise"][family_index],
            offsets=line_arrays["offsets"][family_index],
            n_crossings=line_arrays["crossings"][family_index],
            added_error=line_arrays["added_error"][family_index],
        )
        for (n, measure), estimate in estimates.items():
            yield estimate.to_row(study="line", group=name, x=n, measure=measure)


def _compute_family_measures(
    noise: FloatArray,
    offsets: FloatArray,
    n_crossings: IntArray,
    added_error: FloatArray,
    n_biases: int,
) -> dict[tuple[int, str], float]:
    """Return one family's measures, keyed by ensemble size N and measure name.

    `noise` has shape (n_groups, n_members, 2), and the other arrays have shape
    (n_groups, n_ensembles). The members cycle through `n_biases` distinct biases.
    """
    n_members = noise.shape[1]
    sizes = make_sub_ensembles(n_members).sizes
    noise_model = _fit_noise_model(noise, n_biases)

    is_stray = np.abs(offsets) > 1 / _SLOPE
    masked_offsets: Any = np.ma.masked_array(offsets, mask=is_stray)
    measurements_by_size = {}
    for n in range(1, n_members + 1):
        has_size = sizes == n
        measurements_by_size[n] = _SizeMeasurements(
            n, masked_offsets[:, has_size], added_error[:, has_size].mean()
        )
    single = measurements_by_size[1]

    member_measures = _compute_member_measures(
        single, n_crossings[:, sizes == 1], noise_model
    )
    measures = {(1, measure): value for measure, value in member_measures.items()}

    full_size_error = measurements_by_size[n_members].added_error
    half_size_error = measurements_by_size[n_members // 2].added_error
    measures[n_members, "over_half_as_many"] = full_size_error / half_size_error

    for n, ensembles in measurements_by_size.items():
        average_measures = _compute_average_measures(ensembles, single, noise_model)
        for measure, value in average_measures.items():
            measures[n, measure] = value
    # A measure is masked if all its offsets are strays. Report it as NaN.
    return {key: float(np.ma.filled(value, np.nan)) for key, value in measures.items()}


def _fit_noise_model(noise: FloatArray, n_biases: int) -> _NoiseModel:
    """Estimate the offsets' biases, variance and correlation from `noise` at x*."""
    n_members = noise.shape[1]
    offsets = theory.boundary_offset(_SLOPE, noise[..., 0], noise[..., 1])

    biases = [offsets[:, start::n_biases].mean() for start in range(n_biases)]
    betas = np.resize(biases, n_members)
    centred_offsets = offsets - betas
    variance = np.mean(centred_offsets**2)

    # The variance of a group's mean is σ_b² (1 + δ(N − 1)) / N. Solve for δ.
    variance_of_mean = np.mean(centred_offsets.mean(axis=1) ** 2)
    delta = (n_members * variance_of_mean / variance - 1) / (n_members - 1)

    variance_i, variance_j = noise.var(axis=(0, 1))
    stated_variance = theory.boundary_variance(_SLOPE, variance_i, variance_j).item()
    return _NoiseModel(betas, float(variance), delta, stated_variance)


def _compute_member_measures(
    single: _SizeMeasurements, n_crossings: IntArray, noise_model: _NoiseModel
) -> dict[str, Any]:
    """Return the measures that are defined only for individual members (N = 1)."""
    b = single.offsets
    return {
        "correlation": noise_model.delta,
        "within_one_deviation": np.mean(np.abs(b - b.mean()) < b.std()),
        "variance_over_stated": b.var() / noise_model.stated_variance,
        "strays": b.mask.mean(),
        "no_crossing": np.mean(n_crossings == 0),
        "several_crossings": np.mean(n_crossings > 1),
    }


def _compute_average_measures(
    ensembles: _SizeMeasurements, single: _SizeMeasurements, noise_model: _NoiseModel
) -> dict[str, Any]:
    """Return the measured and predicted values for the averages of one size."""
    n = ensembles.n_members
    variance = ensembles.offsets.var()
    added_error = ensembles.added_error
    single_variance = single.offsets.var()
    single_error = single.added_error

    # Averaging divides the members' root-mean-square bias β by z.
    sizes, weights = make_sub_ensembles(len(noise_model.betas))
    beta = _compute_root_mean_square(noise_model.betas)
    averaged_beta = _compute_root_mean_square(
        noise_model.betas @ weights[:, sizes == n]
    )
    z = max(1, beta / averaged_beta)

    # With correlation δ, the factor (1 + δ(N − 1)) / N replaces the 1/N of Eq. 17.
    variance_factor = theory.correlated_factor(n, noise_model.delta).item()
    variance_factor = max(_MIN_VARIANCE_FACTOR, variance_factor)
    sigma_b = np.sqrt(noise_model.variance)
    correlated_sigma = np.sqrt(noise_model.variance * variance_factor)
    eq17 = _BOUNDARY_DENSITY * theory.averaged_added_error(_SLOPE, sigma_b, n, beta, z)
    eq17_correlated = _BOUNDARY_DENSITY * theory.added_error(
        _SLOPE, correlated_sigma, beta / z
    )
    eq12 = _BOUNDARY_DENSITY * theory.added_error(_SLOPE, ensembles.offsets.std())

    # "over_line" means divided by the 1/N line, which is a single member's value / N.
    return {
        "variance": variance,
        "stated_variance": noise_model.stated_variance / n,
        "variance_over_line": n * variance / single_variance,
        "variance_over_correlated": variance / single_variance / variance_factor,
        "added_over_correlated": added_error / single_error / variance_factor,
        "added_error": added_error,
        "added_over_line": n * added_error / single_error,
        "predicted": eq17,
        "predicted_correlated": eq17_correlated,
        "added_over_predicted": added_error / eq17,
        "added_over_eq12": added_error / eq12,
        "reduction_over_n": single_error / added_error / n,
        "bias_left": 1 / z**2,
        "reduction_over_bound": single_error / added_error / min(z**2, n),
    }


def _compute_root_mean_square(values: FloatArray) -> float:
    return np.sqrt(np.mean(values**2))
