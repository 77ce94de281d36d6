"""Check the paper's equations, and demonstrate where their assumptions fail."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy import special
from scipy.stats import norm

from ..... import theory
from .....stats.estimates import estimate_mean, estimate_ratio
from .....utils.types import FloatArray
from .context import (
    SLOPE,
    SMALL_NOISE_STD,
    TWO_CLASS_BOUNDARY,
    TheoryCheck,
    compute_offset_std,
    integrate_triangle_area,
    simulate_average,
)
from .simulation import simulate_ramp_areas

_LARGE_NOISE_STD = 0.15
"""Noise standard deviation at which the linearised posteriors are inaccurate."""

EQ12_SCALED_STDS = (0.05, 0.1, 0.15, 0.2)
"""Values of the scaled standard deviation s σ_b at which Eq. 12 is checked."""

# Values of s σ_b at which Eq. 14 is checked, and the subset at which two incorrect
# formulas for it are evaluated too.
_EQ14_SCALED_STDS = (1e-6, 0.5, 2, 1e3)
_COUNTEREXAMPLE_SCALED_STDS = (0.5, 2)


def check_offsets(n_draws: int, rng: Generator) -> Iterator[TheoryCheck]:
    """Check one classifier's offset, without and with bias (Eqs. 4, 5 and 8).

    Parameters
    ----------
    n_draws : int
        Number of classifiers drawn in each simulation.
    rng : numpy.random.Generator
        Source of the simulated noise.

    Yields
    ------
    TheoryCheck
        The offset's mean (biased case only), variance and probability within ±σ_b.
    """
    yield from _check_offset("unbiased", "no bias", 0, n_draws, rng)
    yield from _check_offset("biased", "with bias", 2 * SMALL_NOISE_STD, n_draws, rng)


def _check_offset(
    case: str, setting: str, bias_i: float, n_draws: int, rng: Generator
) -> Iterator[TheoryCheck]:
    """Check the offset's mean, variance and shape, with unequal noise per class."""
    bias_j = -bias_i / 2
    sigma_i = SMALL_NOISE_STD
    sigma_j = 1.5 * SMALL_NOISE_STD
    single = simulate_average(
        [norm(bias_i, sigma_i)], [norm(bias_j, sigma_j)], n_draws, rng
    )
    b = single.simulation.offsets

    beta = theory.boundary_offset(SLOPE, bias_i, bias_j)
    # Agreement uses a relative tolerance, so a mean of 0 cannot be checked.
    if bias_i != 0:
        yield TheoryCheck(
            "mean",
            "Mean of b (8)",
            setting,
            closed_form=beta,
            quadrature=single.offset_distribution.mean(),
            simulated=estimate_mean(b),
        )

    variance = theory.boundary_variance(SLOPE, sigma_i**2, sigma_j**2)
    yield single.check_variance(
        f"variance_{case}", "Variance of b (4, 5)", setting, variance
    )

    sigma_b = np.sqrt(variance)
    cdf = single.offset_distribution.cdf
    yield TheoryCheck(
        f"shape_{case}",
        "b within one deviation",
        setting,
        closed_form=special.erf(0.5**0.5),
        quadrature=cdf(beta + sigma_b) - cdf(beta - sigma_b),
        simulated=estimate_mean((b - beta) ** 2 < variance),
    )


def check_averages(n_draws: int, rng: Generator) -> Iterator[TheoryCheck]:
    """Check the averages of unbiased members (Eqs. 6, 7 and 9 to 13).

    Parameters
    ----------
    n_draws : int
        Number of classifiers drawn in each simulation.
    rng : numpy.random.Generator
        Source of the simulated noise.

    Yields
    ------
    TheoryCheck
        The variance of an average's offset, or its added error.
    """
    sigmas = SMALL_NOISE_STD * np.array([0.5, 1, 3])
    unequal_noises = [norm(0, sigma) for sigma in sigmas]
    average = simulate_average(unequal_noises, unequal_noises, n_draws, rng)
    noise_variance = theory.averaged_noise_variance(sigmas**2)
    eq6 = theory.boundary_variance(SLOPE, noise_variance, noise_variance)
    yield average.check_variance("unequal", "Variance of b (6)", "N = 3, unequal", eq6)

    sigma_b = compute_offset_std(SMALL_NOISE_STD)
    for n_members in (1, 10):
        setting = f"N = {n_members}"
        equal_noises = [norm(0, SMALL_NOISE_STD)] * n_members
        average = simulate_average(equal_noises, equal_noises, n_draws, rng)
        eq7 = theory.averaged_boundary_variance(sigma_b, n_members)
        yield average.check_variance(
            f"variance_{n_members}", "Variance of b (7)", setting, eq7
        )
        eq13 = theory.averaged_added_error(SLOPE, sigma_b, n_members)
        yield average.check_added_error(
            f"added_{n_members}", "Added error (9–13)", setting, eq13
        )


def check_biases(n_draws: int, rng: Generator) -> Iterator[TheoryCheck]:
    """Check the averages of biased members (Eqs. 15 to 18).

    The case "alike" has mostly aligned biases, with z² < N. The case "opposed" has
    biases that nearly cancel, with z² > N.

    Parameters
    ----------
    n_draws : int
        Number of classifiers drawn in each simulation.
    rng : numpy.random.Generator
        Source of the simulated noise.

    Yields
    ------
    TheoryCheck
        For each case: Eq. 16, Eq. 17, and the reduction divided by min(z², N) and by N.
    """
    aligned_biases = SMALL_NOISE_STD * np.array([3, 2, 2, -1])
    yield from _check_biased_members("alike", aligned_biases, n_draws, rng)
    cancelling_biases = SMALL_NOISE_STD * np.array([3, -2, 2, -2])
    yield from _check_biased_members("opposed", cancelling_biases, n_draws, rng)


def _check_biased_members(
    case: str, biases_i: FloatArray, n_draws: int, rng: Generator
) -> Iterator[TheoryCheck]:
    """Check members whose class-i outputs have biases `biases_i`, and their average."""
    n_members = len(biases_i)
    sigma_b = compute_offset_std(SMALL_NOISE_STD)
    betas = theory.boundary_offset(SLOPE, biases_i, 0)
    beta = np.sqrt(np.mean(betas**2))
    z = theory.bias_reduction(betas)
    setting = f"N = {n_members}, z = {z:.2f}"

    noises_i = [norm(bias, SMALL_NOISE_STD) for bias in biases_i]
    noise_j = norm(0, SMALL_NOISE_STD)
    members = [
        simulate_average([noise_i], [noise_j], n_draws, rng) for noise_i in noises_i
    ]
    average = simulate_average(noises_i, [noise_j] * n_members, n_draws, rng)

    single_quadrature = np.mean(
        [integrate_triangle_area(member.offset_distribution) for member in members]
    )
    single_areas = np.mean([member.simulation.areas for member in members], axis=0)
    yield TheoryCheck(
        f"eq16_{case}",
        "Mean member (15, 16)",
        setting,
        closed_form=theory.added_error(SLOPE, sigma_b, beta),
        quadrature=single_quadrature,
        simulated=estimate_mean(single_areas),
    )

    eq17 = theory.averaged_added_error(SLOPE, sigma_b, n_members, beta, z)
    yield average.check_added_error(f"eq17_{case}", "Added error (17)", setting, eq17)

    average_quadrature = integrate_triangle_area(average.offset_distribution)
    closed_form_reduction = theory.error_reduction(sigma_b, n_members, beta, z)
    simulated_reduction = estimate_ratio(single_areas, average.simulation.areas)

    def check_reduction(divisor: float, name: str, quantity: str) -> TheoryCheck:
        return TheoryCheck(
            f"{name}_{case}",
            quantity,
            setting,
            closed_form=closed_form_reduction / divisor,
            quadrature=single_quadrature / average_quadrature / divisor,
            simulated=simulated_reduction.rescale(1 / divisor),
        )

    bound = min(float(z) ** 2, n_members)
    yield check_reduction(bound, "eq18", "Reduction / min(z², N) (18)")
    yield check_reduction(n_members, "over_n", "Reduction / N")


def check_bounded_form(n_draws: int, rng: Generator) -> Iterator[TheoryCheck]:
    """Check the correct closed form of Eq. 14, and refute two alternatives.

    The alternatives are the closed form that the paper prints, and Eq. 12.

    Parameters
    ----------
    n_draws : int
        Number of classifiers drawn in each simulation.
    rng : numpy.random.Generator
        Source of the simulated noise.

    Yields
    ------
    TheoryCheck
        One formula at one s σ_b. The alternatives have `expected=False`.
    """
    s = 2.0
    for scaled_std in _EQ14_SCALED_STDS:
        sigma_b = scaled_std / s
        compute_area = partial(theory.bounded_area, s)
        errors = rng.normal(0, scaled_std / np.sqrt(2), (n_draws, 2))
        check_formula = partial(
            TheoryCheck,
            setting=f"s σb = {scaled_std:g}",
            quadrature=theory.expected_added_error(compute_area, norm(0, sigma_b)),
            simulated=estimate_mean(simulate_ramp_areas(s, errors)),
        )
        yield check_formula(
            f"bounded_{scaled_std:g}",
            "Bounded form (14)",
            closed_form=theory.bounded_added_error(s, sigma_b),
        )
        if scaled_std in _COUNTEREXAMPLE_SCALED_STDS:
            yield check_formula(
                f"printed_{scaled_std:g}",
                "Bounded form as printed",
                closed_form=theory.printed_bounded_added_error(s, sigma_b),
                expected=False,
            )
            yield check_formula(
                f"unbounded_{scaled_std:g}",
                "Eq. 12 for Eq. 14",
                closed_form=theory.added_error(s, sigma_b),
                expected=False,
            )


def check_limits(n_draws: int, rng: Generator) -> Iterator[TheoryCheck]:
    """Show that the formulas fail under large noise, and that Eq. 12 is not a rate.

    Parameters
    ----------
    n_draws : int
        Number of classifiers drawn in each simulation.
    rng : numpy.random.Generator
        Source of the simulated noise.

    Yields
    ------
    TheoryCheck
        Eqs. 4, 5 and 12 under larger noise, then Eq. 12 as an error rate without and
        with the factor p(x*). Only the last has `expected=True`.
    """
    noise = norm(0, _LARGE_NOISE_STD)
    single = simulate_average([noise], [noise], n_draws, rng)
    sigma_b = compute_offset_std(_LARGE_NOISE_STD)
    setting = f"s σb = {SLOPE * sigma_b:.2f}"
    yield single.check_variance(
        "large_variance", "Variance of b (4, 5)", setting, sigma_b**2, expected=False
    )
    for scaled_std in EQ12_SCALED_STDS:
        noise = norm(0, scaled_std / np.sqrt(2))
        single = simulate_average([noise], [noise], n_draws, rng)
        yield single.check_added_error(
            f"noise_{scaled_std:g}",
            "Added error (12)",
            f"s σb = {scaled_std:g}",
            theory.added_error(SLOPE, scaled_std / SLOPE),
            expected=False,
        )

    noise = norm(0, SMALL_NOISE_STD)
    single = simulate_average([noise], [noise], n_draws, rng)
    expected_area = integrate_triangle_area(single.offset_distribution)
    eq12 = theory.added_error(SLOPE, compute_offset_std(SMALL_NOISE_STD))
    density_at_boundary = TWO_CLASS_BOUNDARY.masses.item()
    check_rate = partial(
        TheoryCheck,
        quantity="Added error rate",
        quadrature=density_at_boundary * expected_area,
        simulated=estimate_mean(single.simulation.rates),
    )
    yield check_rate(
        "rate_bare", setting="Eq. 12 as it stands", closed_form=eq12, expected=False
    )
    yield check_rate(
        "rate_weighted", setting="times p(x*)", closed_form=density_at_boundary * eq12
    )
