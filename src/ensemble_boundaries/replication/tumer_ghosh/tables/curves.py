"""Tabulate the error of the paper's approximations, and each combiner's reduction."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy import interpolate

from .... import theory
from ....datasets.gaussian import LINE_PROBLEM
from ....utils.types import FloatArray
from ..studies.noise_distributions import NOISE_DISTRIBUTIONS

# Offsets at which the true area is tabulated. The spacing is finest near 0.
_OFFSET_GRID = np.sinh(np.linspace(-12, 12, 4801))
_OFFSET_STDS = np.geomspace(0.02, 5, 41)
_CORRELATIONS = (0, 0.1, 0.5)
# Odd sizes only, so that the median is a single order statistic.
_ENSEMBLE_SIZES = range(1, 50, 2)

_AreaFunction = Callable[[FloatArray], FloatArray]


def build_theory_curves_table() -> pd.DataFrame:
    """Build `theory_curves.csv`.

    Returns
    -------
    DataFrame
        One row per point, with the columns `topic`, `curve`, `x` and `y`. For the
        topics "approximation" and "density", `x` is s σ_b and `y` is an added error
        divided by Eq. 12. For "combiner", `x` is N and `y` is the reduction factor.
    """
    return pd.concat([*_iter_approximation_curves(), *_iter_combiner_curves()])


def _iter_approximation_curves() -> Iterator[pd.DataFrame]:
    """Yield added errors divided by Eq. 12, against s σ_b, on the problem N(∓1, 1).

    The topic "approximation" compares formulas with the true value for a Gaussian
    offset. The topic "density" has the true value for each distribution of the offset.
    """
    boundary = theory.BayesBoundary.on_line(LINE_PROBLEM)
    s = boundary.slopes.item()
    piece_index = np.array(0)
    gap = boundary.compute_posterior_gap(piece_index, _OFFSET_GRID)
    true_area = _make_area_function(gap)
    # The error rate weights the gap by p(x). Dividing by p(x*) scales it as an area.
    mass_density = boundary.compute_mass_density(piece_index, _OFFSET_GRID)
    weighted_gap = gap * mass_density / boundary.masses
    true_rate = _make_area_function(weighted_gap)

    eq12 = theory.added_error(s, _OFFSET_STDS)
    added_errors = {
        "bounded": theory.bounded_added_error(s, _OFFSET_STDS),
        "printed": theory.printed_bounded_added_error(s, _OFFSET_STDS),
        "area": _compute_expected_areas(true_area, "Gaussian"),
        "rate": _compute_expected_areas(true_rate, "Gaussian"),
    }
    scaled_stds = s * _OFFSET_STDS
    for name, added_error in added_errors.items():
        yield _make_curve("approximation", name, scaled_stds, added_error / eq12)
    for name in NOISE_DISTRIBUTIONS:
        added_error = _compute_expected_areas(true_area, name)
        yield _make_curve("density", name, scaled_stds, added_error / eq12)


def _iter_combiner_curves() -> Iterator[pd.DataFrame]:
    """Yield the factor by which each combiner divides the added error, against N."""
    sizes = np.array(_ENSEMBLE_SIZES, dtype=float)
    for delta in _CORRELATIONS:
        variance_factors = theory.correlated_factor(sizes, delta)
        yield _make_curve(
            "combiner", f"average, δ = {delta}", sizes, 1 / variance_factors
        )

    median_factors = [
        theory.order_statistic_factor(n, (n + 1) // 2) for n in _ENSEMBLE_SIZES
    ]
    yield _make_curve("combiner", "median", sizes, 1 / np.array(median_factors))
    extreme_factors = [theory.order_statistic_factor(n, n) for n in _ENSEMBLE_SIZES]
    yield _make_curve("combiner", "min or max", sizes, 1 / np.array(extreme_factors))


def _make_area_function(integrand: FloatArray) -> _AreaFunction:
    """Return the function b ↦ ∫₀ᵇ `integrand`, which is sampled at `_OFFSET_GRID`."""
    antiderivative = interpolate.CubicSpline(_OFFSET_GRID, integrand).antiderivative()

    def compute_area(b: FloatArray) -> FloatArray:
        clipped_offsets = np.clip(b, _OFFSET_GRID[0], _OFFSET_GRID[-1])
        return antiderivative(clipped_offsets) - antiderivative(0)

    return compute_area


def _compute_expected_areas(
    compute_area: _AreaFunction, distribution_name: str
) -> FloatArray:
    """Return Eq. 9 at each of `_OFFSET_STDS`, for the named offset distribution."""
    make_distribution = NOISE_DISTRIBUTIONS[distribution_name]
    expected_areas = [
        theory.expected_added_error(compute_area, make_distribution(sigma_b))
        for sigma_b in _OFFSET_STDS
    ]
    return np.array(expected_areas)


def _make_curve(topic: str, name: str, x: FloatArray, y: FloatArray) -> pd.DataFrame:
    """Return the rows of `theory_curves.csv` for one curve."""
    return pd.DataFrame({"topic": topic, "curve": name, "x": x, "y": y})
