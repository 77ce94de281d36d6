"""Check the comparison of closed forms with quadrature and simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from ensemble_boundaries import theory
from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM, LINE_PROBLEM
from ensemble_boundaries.replication.tumer_ghosh.studies import checks
from ensemble_boundaries.replication.tumer_ghosh.studies.checks.simulation import (
    simulate_classifiers,
)
from ensemble_boundaries.utils.seeds import Seed


def test_checks_agree_exactly_where_expected():
    table = checks.build_theory_checks_table(20_000, Seed(0))
    # At these two noise levels, 20,000 draws cannot resolve the error of Eq. 12.
    resolved = table[~table.check.isin(["noise_0.05", "noise_0.1"])]
    assert resolved[resolved.agree != resolved.expected].check.tolist() == []
    assert 0 < table.expected.sum() < len(table)


def test_seeds_depend_on_group_keys_not_function_names(monkeypatch):
    def run_renamed_checks(n_draws, rng):
        return checks.equations.check_offsets(n_draws, rng)

    monkeypatch.setattr(checks, "CHECK_GROUPS", {"_offsets": run_renamed_checks})
    rng = Seed(0).child("checks", "_offsets").make_rng()
    offset_checks = checks.equations.check_offsets(200, rng)
    expected = [check.simulated.value for check in offset_checks]
    assert checks.build_theory_checks_table(200, Seed(0)).estimate.tolist() == expected


def test_wrong_power_of_s_is_detected(monkeypatch):
    monkeypatch.setattr(theory, "boundary_variance", lambda s, i, j: (i + j) / s)
    check = next(checks.equations.check_offsets(2000, np.random.default_rng(0)))
    assert check.closed_form != pytest.approx(check.quadrature, rel=0.1)


def test_simulated_circle_error_matches_chi_squared_distribution():
    centre, radius = CIRCLE_PROBLEM.compute_bayes_circle()
    boundary = theory.BayesBoundary.on_circle(CIRCLE_PROBLEM)
    errors = np.tile([0.3, 0], (48, 1))
    offsets, _, rates = simulate_classifiers(boundary, errors)
    perturbed_radius = radius + offsets[0]

    def compute_mass_inside(mean, variance):
        noncentrality = np.sum((centre - mean) ** 2) / variance
        return stats.ncx2.cdf(perturbed_radius**2 / variance, 2, noncentrality)

    error = (1 - compute_mass_inside([0, 0], 1) + compute_mass_inside([2, 0], 4)) / 2
    assert rates.mean() == pytest.approx(error - CIRCLE_PROBLEM.compute_bayes_error())


def test_offset_without_crossing_is_clipped_to_search_range():
    boundary = theory.BayesBoundary.on_line(LINE_PROBLEM)
    errors = np.array([[2.0, 0], [0, 2], [0.5, 0]])
    simulation = simulate_classifiers(boundary, errors)
    assert_allclose(simulation.offsets, [1.5, -1.5, np.arctanh(0.5)])
