"""Check the extensions that the paper's Discussion outlines without deriving."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import special, stats

from ..... import theory
from .....datasets.gaussian import CIRCLE_PROBLEM, GaussianProblem
from .....stats.estimates import Estimate, estimate_mean
from .....utils.types import FloatArray
from ..noise_distributions import NOISE_DISTRIBUTIONS
from .context import (
    SLOPE,
    SMALL_NOISE_STD,
    TWO_CLASS_BOUNDARY,
    TheoryCheck,
    compute_offset_std,
    integrate_triangle_area,
    simulate_average,
)
from .simulation import simulate_classifiers

_THREE_CLASS_BOUNDARY = theory.BayesBoundary.on_line(
    GaussianProblem(means=((-2.0,), (0.0,), (3.0,)), deviations=(0.8, 0.8, 0.8))
)

_SINGLE_ADDED_ERROR = float(
    theory.added_error(SLOPE, compute_offset_std(SMALL_NOISE_STD))
)
"""Eq. 12 for one member with noise of standard deviation `SMALL_NOISE_STD`."""
_RELATIVE_ERROR_LABEL = "Share of added error left"

# The variances of standard normal order statistics have closed forms up to N = 5. The
# minimum and the maximum have the same variance.
_SQRT_3 = np.sqrt(3)
_MEAN_OF_MAXIMUM_OF_5 = 5 / (4 * np.sqrt(np.pi)) * (1 + 6 / np.pi * np.arcsin(1 / 3))
_VARIANCE_OF_EXTREME = {
    3: 1 + _SQRT_3 / (2 * np.pi) - 9 / (4 * np.pi),
    5: 1 + 5 * _SQRT_3 / (2 * np.pi**2) * np.arccos(-1 / 4) - _MEAN_OF_MAXIMUM_OF_5**2,
}
_VARIANCE_OF_MEDIAN = {
    3: 1 - _SQRT_3 / np.pi,
    5: 1 - 10 * _SQRT_3 / np.pi * (1 - 3 / np.pi * np.arctan(np.sqrt(5 / 3))),
}


def check_non_gaussian_noise(n_draws: int, rng: Generator) -> Iterator[TheoryCheck]:
    """Check Eq. 12 under non-Gaussian noise.

    Parameters
    ----------
    n_draws : int
        Number of classifiers drawn in each simulation.
    rng : numpy.random.Generator
        Source of the simulated noise.

    Yields
    ------
    TheoryCheck
        The added error under each non-Gaussian entry of `NOISE_DISTRIBUTIONS`.
    """
    for name, make_noise in NOISE_DISTRIBUTIONS.items():
        if name == "Gaussian":
            continue
        noise = make_noise(SMALL_NOISE_STD)
        single = simulate_average([noise], [noise], n_draws, rng)
        yield single.check_added_error(
            f"noise_{name}", "Added error (9)", f"{name} noise", _SINGLE_ADDED_ERROR
        )


def check_geometry(n_draws: int, rng: Generator) -> Iterator[TheoryCheck]:
    """Check the added error rate beyond two classes and one dimension.

    Parameters
    ----------
    n_draws : int
        Number of classifiers drawn in each simulation.
    rng : numpy.random.Generator
        Source of the simulated noise.

    Yields
    ------
    TheoryCheck
        The rate for three classes in 1-D, then for the 2-D problem.
    """
    noises = [stats.norm(0, SMALL_NOISE_STD)]
    variance_at_unit_slope = theory.offset_distribution(1, noises, noises).var()

    def check_rate(
        name: str, setting: str, boundary: theory.BayesBoundary, closed_form: FloatArray
    ) -> TheoryCheck:
        # σ_b² = `variance_at_unit_slope` / s², so a piece's s σ_b² / 2 scales as 1/s.
        mass_over_slope = np.sum(boundary.masses / boundary.slopes)
        n_classes = len(boundary.problem.means)
        errors = rng.normal(0, SMALL_NOISE_STD, (n_draws, n_classes))
        return TheoryCheck(
            name,
            "Added error rate",
            setting,
            closed_form,
            quadrature=variance_at_unit_slope / 2 * mass_over_slope,
            simulated=estimate_mean(simulate_classifiers(boundary, errors).rates),
        )

    sigma_b = compute_offset_std(SMALL_NOISE_STD, _THREE_CLASS_BOUNDARY.slopes)
    closed_form = _THREE_CLASS_BOUNDARY.added_error_rate(sigma_b)
    yield check_rate("classes", "three classes", _THREE_CLASS_BOUNDARY, closed_form)

    circle_boundary = theory.BayesBoundary.on_circle(CIRCLE_PROBLEM)
    closed_form = _compute_circle_error_rate()
    yield check_rate("circle", "the Bayes circle", circle_boundary, closed_form)


def _compute_circle_error_rate() -> FloatArray:
    """Return the added error rate on the Bayes circle, in closed form.

    On this circle s is constant, and the density integrates to a Bessel function.
    """
    centre, radius = CIRCLE_PROBLEM.compute_bayes_circle()
    precision_i, precision_j = np.power(CIRCLE_PROBLEM.deviations, -2)
    s = radius * (precision_i - precision_j) / 2
    centre_distance = np.hypot(centre[0], centre[1])
    gaussian_factor = np.exp(-(radius**2 + centre_distance**2) / 2)
    mass = radius * gaussian_factor * special.i0(radius * centre_distance)
    return mass * theory.added_error(s, compute_offset_std(SMALL_NOISE_STD, s))


def check_combiners(n_draws: int, rng: Generator) -> Iterator[TheoryCheck]:
    """Check the average of correlated members, and the order-statistic combiners.

    Parameters
    ----------
    n_draws : int
        Number of classifiers drawn in each simulation.
    rng : numpy.random.Generator
        Source of the simulated noise.

    Yields
    ------
    TheoryCheck
        A combiner's added error divided by a single member's.
    """
    yield _check_correlated_average(n_members=10, delta=0.3, n_draws=n_draws, rng=rng)
    for n_members in (3, 5):
        yield from _check_order_statistics(n_members, n_draws, rng)


def _check_correlated_average(
    n_members: int, delta: float, n_draws: int, rng: Generator
) -> TheoryCheck:
    """Check the average of `n_members` members with pairwise correlation `delta`."""
    covariance = SMALL_NOISE_STD**2 * (delta + (1 - delta) * np.eye(n_members))
    errors = rng.multivariate_normal(
        np.zeros(n_members), covariance, (n_draws, 2), method="cholesky"
    )

    # The average's noise is a sum of independent sources: one common to all members,
    # and one per member. `theory.offset_distribution` averages its sources, so each is
    # scaled by the number of sources.
    independent_variance = (1 - delta) / n_members**2
    source_stds = SMALL_NOISE_STD * np.sqrt(
        [delta] + [independent_variance] * n_members
    )
    sources = [stats.norm(0, std * len(source_stds)) for std in source_stds]
    offset_distribution = theory.offset_distribution(SLOPE, sources, sources)

    return TheoryCheck(
        "correlated",
        _RELATIVE_ERROR_LABEL,
        f"N = {n_members}, δ = {delta}",
        closed_form=theory.correlated_factor(n_members, delta),
        quadrature=integrate_triangle_area(offset_distribution) / _SINGLE_ADDED_ERROR,
        simulated=_simulate_relative_error(errors.mean(axis=2)),
    )


def _check_order_statistics(
    n_members: int, n_draws: int, rng: Generator
) -> Iterator[TheoryCheck]:
    """Check the minimum, median and maximum of independent members' outputs."""
    sorted_errors = np.sort(
        rng.normal(0, SMALL_NOISE_STD, (n_draws, 2, n_members)), axis=2
    )
    ranks = {"minimum": 1, "median": (n_members + 1) // 2, "maximum": n_members}
    for name, rank in ranks.items():
        variances = _VARIANCE_OF_MEDIAN if name == "median" else _VARIANCE_OF_EXTREME
        yield TheoryCheck(
            f"{name}_{n_members}",
            _RELATIVE_ERROR_LABEL,
            f"{name} of {n_members}",
            closed_form=variances[n_members],
            quadrature=theory.order_statistic_factor(n_members, rank),
            simulated=_simulate_relative_error(sorted_errors[:, :, rank - 1]),
        )


def _simulate_relative_error(errors: FloatArray) -> Estimate:
    """Estimate a combiner's added error divided by a single member's.

    `errors` holds the combiner's output errors, of shape (n_draws, 2).
    """
    areas = simulate_classifiers(TWO_CLASS_BOUNDARY, errors).areas
    return estimate_mean(areas / _SINGLE_ADDED_ERROR)
