"""Check Tumer and Ghosh's closed forms against quadrature and simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

from ensemble_boundaries import theory
from ensemble_boundaries.datasets.gaussian import LINE_PROBLEM

scales = st.floats(0.05, 20)


def compute_posterior_gap(x):
    """Return pⱼ(x) − pᵢ(x) on the line."""
    return LINE_PROBLEM.compute_posteriors(np.asarray(x)[..., None]) @ [-1, 1]


def test_boundary_offset_matches_perturbed_posterior_crossing():
    slope_i, slope_j = LINE_PROBLEM.compute_posterior_gradients([0.0])[:, 0]
    s = theory.slope_difference(slope_i, slope_j)
    error_i = 0.002
    error_j = -0.001
    crossing = optimize.brentq(
        lambda x: compute_posterior_gap(x) + error_j - error_i, -1, 1
    )
    expected = pytest.approx(crossing, rel=1e-4)
    assert theory.boundary_offset(s, error_i, error_j) == expected

    # Passing class i's error as a bias gives the same offset.
    beta = theory.boundary_offset(s, error_i, 0)
    assert theory.boundary_offset(s, 0, error_j, beta) == expected


def test_variances_match_simulation(rng):
    s = 2.5
    variances = np.array([[1.0, 4, 9], [2, 2, 0.5]])  # (classes, members)
    noise = rng.normal(size=(200_000, 2, 3)) * np.sqrt(variances)
    offsets = (noise[:, 0] - noise[:, 1]).mean(axis=1) / s
    variance_i, variance_j = theory.averaged_noise_variance(variances)
    predicted = theory.boundary_variance(s, variance_i, variance_j)
    assert predicted == pytest.approx(offsets.var(), rel=0.02)

    equal_member_variance = theory.averaged_noise_variance([9] * 5)
    assert theory.averaged_boundary_variance(3, 5) == pytest.approx(
        equal_member_variance
    )


@given(scales, scales, st.floats(-3, 3))
def test_added_error_matches_quadrature(s, sigma, beta):
    def compute_integrand(u):
        b = beta + sigma * u
        density = np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi)
        return s * b**2 / 2 * density

    expected, _ = integrate.quad(compute_integrand, -np.inf, np.inf)
    assert theory.added_error(s, sigma, beta) == pytest.approx(expected)


@pytest.mark.parametrize("s", [0.01, 1, 30])
@pytest.mark.parametrize("product", [1e-6, 1e-3, 0.1, 0.5, 2, 50, 1e3])
def test_bounded_added_error_matches_eq_14_quadrature(s, product):
    sigma = product / s

    # By parts, E[A(|b|)] is the integral of the height times P(|b| > x), for x = σu.
    def compute_integrand(u):
        height = min(product * u, 1)
        return height * 2 * stats.norm.sf(u) * sigma

    breakpoint_u = min(1 / product, 20)
    expected, _ = integrate.quad(
        compute_integrand, 0, 40, points=[breakpoint_u], epsabs=0, epsrel=1e-12
    )
    actual = theory.bounded_added_error(s, sigma)
    assert actual == pytest.approx(expected, rel=1e-10, abs=0)


@given(scales, st.floats(0, 100))
def test_eq_12_bounds_eq_14(s, sigma):
    eq_12 = theory.added_error(s, sigma)
    eq_14 = theory.bounded_added_error(s, sigma)
    assert 0 <= eq_14 <= eq_12 * (1 + 1e-14)


@given(scales, st.integers(1, 100), st.floats(-3, 3), st.floats(1, 20))
def test_error_reduction_is_between_z_squared_and_n(sigma, n, beta, z):
    low, high = sorted([z**2, n])
    reduction = theory.error_reduction(sigma, n, beta, z)
    assert low * (1 - 1e-12) <= reduction <= high * (1 + 1e-12)
    assert theory.error_reduction(sigma, n) == pytest.approx(n)
    bound = theory.added_error_bound(2, sigma, n, beta, z)
    assert theory.averaged_added_error(2, sigma, n, beta, z) <= bound * (1 + 1e-12)


def test_bias_reduction_matches_worked_example():
    z = theory.bias_reduction([[2, 2], [7, -1], [1, -1]])
    assert z.tolist() == [1, 5 / 3, np.inf]


def test_areas_and_expected_area_match_closed_forms():
    b = np.array([-2, 0, 1e-3, 0.7])
    assert theory.added_area(compute_posterior_gap, b) == pytest.approx(
        np.log(np.cosh(b))
    )
    assert theory.bounded_area(2, [-0.25, 3]).tolist() == [1 / 16, 2.75]
    mean = theory.expected_added_error(
        lambda b: theory.triangle_area(2, b), stats.norm(0.3, 0.5)
    )
    assert mean == pytest.approx(theory.added_error(2, 0.5, 0.3))


@pytest.mark.parametrize(("s", "sigma"), [(0, 1), (-1, 1), (1, -1), (np.nan, 1)])
def test_out_of_domain_arguments_raise(s, sigma):
    for formula in (theory.added_error, theory.bounded_added_error):
        with pytest.raises(ValueError, match="must be"):
            formula(s, sigma)


def test_printed_eq_14_form_can_be_negative():
    assert theory.printed_bounded_added_error(2, 1) == pytest.approx(-0.8275, abs=1e-4)
    assert theory.bounded_added_error(2, 1) == pytest.approx(0.5807214799)
