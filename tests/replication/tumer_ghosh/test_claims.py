"""Test Tumer and Ghosh's claims on synthetic evidence with known values."""

import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies_helpers import MARGINS

from ensemble_boundaries import theory
from ensemble_boundaries.replication.tumer_ghosh.claims import TUMER_GHOSH
from ensemble_boundaries.replication.tumer_ghosh.claims.evidence import Evidence
from ensemble_boundaries.replication.tumer_ghosh.studies.members import (
    FAMILIES,
    MEMBER_TYPES,
)

# Each check's closed form is 2, and its quadrature is 8.
SIMULATED_VALUES = {
    "variance_unbiased": 2.04,
    "shape_unbiased": 0.68,
    "variance_10": 1.96,
    "added_1": 2.06,
    "added_10": 1.94,
    "printed_0.5": 8,
    "noise_0.05": 2.02,
    "noise_0.1": 2.04,
    "noise_0.15": 2.2,
    "noise_0.2": 2.4,
    "eq16_alike": 2.08,
    "eq16_opposed": 2.02,
    "eq17_alike": 1.92,
    "eq17_opposed": 1.98,
    "eq18_alike": 1.5,
    "eq18_opposed": 1.7,
    "over_n_alike": 0.5,
    "over_n_opposed": 3,
}
MEASURED_VALUES = {
    "variance_over_stated": 1.1,
    "within_one_deviation": 0.69,
    "variance_over_line": 1.11,
    "variance_over_correlated": 1.15,
    "added_over_eq12": 1.12,
    "added_over_line": 1.13,
    "added_over_predicted": 1.14,
    "added_over_correlated": 1.16,
    "reduction_over_bound": 1.6,
    "reduction_over_n": 0.6,
    "over_half_as_many": 0.9,
    "gain_over_validated_average": 0.01,
    "gain_over_well_sized_average": 0.02,
    "correlation_given_training": 0.8,
    "over_better_half": 1.4,
}
ENSEMBLE_SIZES = (1, 2, 3, 10, 12)
HIDDEN_SIZES = (2, 3, 4, 6, 20)


def make_evidence(
    get_standard_error=lambda x: 0, max_area_ratio=1.3, oversized_hidden=6
):
    """Build evidence in which every design has all of `MEASURED_VALUES`.

    `get_standard_error` maps the column `x` (N or h) to the standard error of a row.
    """
    designs = [
        *product(["line"], FAMILIES, ENSEMBLE_SIZES),
        *product(["size"], ["mlp"], HIDDEN_SIZES),
        *product(["mixed"], MEMBER_TYPES, HIDDEN_SIZES),
    ]
    rows = []
    for study, group, x in designs:
        standard_error = get_standard_error(x)
        for measure, value in MEASURED_VALUES.items():
            rows.append((study, group, x, measure, value, standard_error, math.inf))
    columns = ["study", "group", "x", "measure", "estimate", "error", "freedom"]
    boundaries = pd.DataFrame(rows, columns=columns)

    checks = pd.DataFrame(SIMULATED_VALUES.items(), columns=["check", "estimate"])
    checks = checks.assign(closed_form=2, quadrature=8, error=0, freedom=math.inf)
    curves = pd.DataFrame(
        {"curve": ["area", "area", "rate"], "y": [0.5, max_area_ratio, 2]}
    )
    circle_settings = {"well_sized": 3, "oversized": oversized_hidden}
    return Evidence(checks, curves, boundaries, circle_settings)


@pytest.fixture(scope="module")
def findings():
    return TUMER_GHOSH.build_findings_table(make_evidence(), MARGINS)


GAUSSIAN_PERCENTAGE = 100 * (1 - 2 * stats.norm.sf(1))

# Decision rules, as (kind, target, margin).
SIMULATION_RULE = ("equivalence", 1, 0.05)
NETWORK_RULE = ("equivalence", 1, 0.2)
NORMALITY_RULE = ("equivalence", pytest.approx(GAUSSIAN_PERCENTAGE), 3)
NO_EXCESS_RULE = ("exact", 0, 1e-9)
CLOSED_FORM_RULE = ("exact", 1, 1e-4)
LOWER_BOUND_RULE = ("above", 1, 0.05)
UPPER_BOUND_RULE = ("below", 1, 0.05)
GAIN_RULE = ("above", 0, 0.2)
LOW_CORRELATION_RULE = ("below", 0.7, 0)
BELOW_ONE_RULE = ("below", 1, 0.1)
ERROR_FLOOR_RULE = ("above", 1, 0.2)

MAIN = True
SUPPORTING = False
MIXED_ERROR_LABEL = "error over the better half's"

# Every finding of each claim, in order, as (setting, estimate, rule, is_main).
EXPECTED_FINDINGS = {
    "T1a": [
        ("variance (assumptions)", 1.02, SIMULATION_RULE, MAIN),
        ("a network for each class, variance", 1.1, NETWORK_RULE, MAIN),
        ("one output, variance", 0.55, NETWORK_RULE, SUPPORTING),
        ("one tanh output, variance", 0.55, NETWORK_RULE, SUPPORTING),
    ],
    "T1b": [
        ("shape (assumptions)", 68, NORMALITY_RULE, MAIN),
        ("a network for each class, shape", 69, NORMALITY_RULE, MAIN),
        ("one output, shape", 69, NORMALITY_RULE, SUPPORTING),
        ("one tanh output, shape", 69, NORMALITY_RULE, SUPPORTING),
    ],
    "T2": [
        ("N = 10 (assumptions)", 0.98, SIMULATION_RULE, MAIN),
        ("a network for each class, N = 10", 1.11, NETWORK_RULE, MAIN),
        ("one output, N = 10", 1.11, NETWORK_RULE, SUPPORTING),
        ("one tanh output, N = 10", 1.11, NETWORK_RULE, SUPPORTING),
        ("shared training set, N = 10", 1.15, NETWORK_RULE, SUPPORTING),
    ],
    "T3a": [
        ("Eq. 12 (assumptions)", 1.03, SIMULATION_RULE, MAIN),
        ("a network for each class, Eq. 12", 1.12, NETWORK_RULE, MAIN),
        ("one output, Eq. 12", 1.12, NETWORK_RULE, SUPPORTING),
        ("one tanh output, Eq. 12", 1.12, NETWORK_RULE, SUPPORTING),
    ],
    "T3b": [
        ("N = 10 (assumptions)", 0.97, SIMULATION_RULE, MAIN),
        ("a network for each class, N = 10", 1.13, NETWORK_RULE, MAIN),
        ("one output, N = 10", 1.13, NETWORK_RULE, SUPPORTING),
        ("one tanh output, N = 10", 1.13, NETWORK_RULE, SUPPORTING),
        ("shared training set, N = 10", 1.16, NETWORK_RULE, SUPPORTING),
    ],
    "T4a": [
        ("Eq. 12 bounds the truth (assumptions)", 0.3, NO_EXCESS_RULE, MAIN),
        ("Eq. 12 bounds Eq. 14 (assumptions)", 0, NO_EXCESS_RULE, SUPPORTING),
    ],
    "T4b": [
        ("s σb = 0.05 (assumptions)", 1.01, SIMULATION_RULE, SUPPORTING),
        ("s σb = 0.1 (assumptions)", 1.02, SIMULATION_RULE, MAIN),
        ("s σb = 0.15 (assumptions)", 1.1, SIMULATION_RULE, SUPPORTING),
        ("s σb = 0.2 (assumptions)", 1.2, SIMULATION_RULE, SUPPORTING),
    ],
    "T4c": [
        (
            "the closed form as printed, s σb = 0.5 (assumptions)",
            0.25,
            CLOSED_FORM_RULE,
            MAIN,
        )
    ],
    "T5a": [
        ("Eq. 17, z² < N (assumptions)", 0.96, SIMULATION_RULE, MAIN),
        ("Eq. 17, z² > N (assumptions)", 0.99, SIMULATION_RULE, SUPPORTING),
        ("biased members, Eq. 17, N = 10", 1.14, NETWORK_RULE, MAIN),
        ("Eq. 16, z² < N (assumptions)", 1.04, SIMULATION_RULE, SUPPORTING),
        ("Eq. 16, z² > N (assumptions)", 1.01, SIMULATION_RULE, SUPPORTING),
        ("biased members, Eq. 16, N = 1", 1.14, NETWORK_RULE, SUPPORTING),
        ("two dimensions, Eq. 16, h = 3", 1.14, NETWORK_RULE, SUPPORTING),
        ("two dimensions, Eq. 16, h = 6", 1.14, NETWORK_RULE, SUPPORTING),
    ],
    "T5b": [
        ("Eq. 18, z² < N (assumptions)", 1.5, LOWER_BOUND_RULE, MAIN),
        ("Eq. 18, z² > N (assumptions)", 1.7, LOWER_BOUND_RULE, SUPPORTING),
        ("biased members, Eq. 18, N = 12", 1.6, LOWER_BOUND_RULE, MAIN),
    ],
    "T5c": [
        ("at most N, z² < N (assumptions)", 0.5, UPPER_BOUND_RULE, MAIN),
        ("biased members, at most N, N = 12", 0.6, UPPER_BOUND_RULE, MAIN),
    ],
    "T5d": [
        ("z² < N (assumptions)", 1.5, SIMULATION_RULE, MAIN),
        ("footnote 5, z² > N (assumptions)", 1.7, SIMULATION_RULE, SUPPORTING),
        ("biased members, N = 12", 1.6, NETWORK_RULE, MAIN),
        ("biased members, footnote 5, N = 2", 0.6, NETWORK_RULE, SUPPORTING),
    ],
    "T6": [
        ("h = 6, against the validated size", 1, GAIN_RULE, MAIN),
        ("h = 4, against h = 3", 2, GAIN_RULE, SUPPORTING),
        ("h = 6, against h = 3", 2, GAIN_RULE, SUPPORTING),
        ("h = 20, against h = 3", 2, GAIN_RULE, SUPPORTING),
    ],
    "T7a": [
        ("MLP mixed with RBF", 0.8, LOW_CORRELATION_RULE, MAIN),
        (f"MLP mixed with RBF, {MIXED_ERROR_LABEL}", 1.4, BELOW_ONE_RULE, SUPPORTING),
    ],
    "T7b": [
        ("MLP mixed with polar features", 0.8, BELOW_ONE_RULE, MAIN),
        (
            f"MLP mixed with polar features, {MIXED_ERROR_LABEL}",
            1.4,
            BELOW_ONE_RULE,
            SUPPORTING,
        ),
        ("MLP mixed with distance features", 0.8, BELOW_ONE_RULE, SUPPORTING),
        (
            f"MLP mixed with distance features, {MIXED_ERROR_LABEL}",
            1.4,
            BELOW_ONE_RULE,
            SUPPORTING,
        ),
    ],
    "T8": [
        ("shared training set, N = 12", 1.13, ERROR_FLOOR_RULE, MAIN),
        ("shared training set, flatness", 0.9, NETWORK_RULE, SUPPORTING),
        ("two dimensions, h = 6", 1.13, ERROR_FLOOR_RULE, SUPPORTING),
    ],
}


def evaluate_claim(claim, evidence):
    """Return the findings of `claim` under its margin in `MARGINS`."""
    return list(claim.evaluator(evidence, MARGINS.get_margin(claim.full_code)))


def test_findings_have_expected_estimates_and_rules(findings):
    actual = {}
    for row in findings.itertuples():
        rule = (row.kind, row.target, row.margin)
        finding = (row.setting, round(row.estimate, 9), rule, row.main)
        actual.setdefault(row.lettered, []).append(finding)
    assert actual == EXPECTED_FINDINGS


def test_violated_claims_are_not_reproduced(findings):
    failures = findings[findings.main & (findings.verdict != "reproduced")]
    assert set(failures.lettered) == {"T4a", "T4c", "T5d", "T7a", "T8"}


def test_settings_are_unique_within_claim(findings):
    assert not findings.duplicated(["claim", "setting"]).any()


def test_large_noise_is_not_testable(findings):
    verdicts = findings[findings.lettered == "T4b"].verdict.tolist()
    assert verdicts == ["reproduced", "reproduced", "not testable", "not testable"]


@pytest.mark.parametrize(
    ("standard_error", "expected_verdict"),
    [(0.001, "reproduced"), (0.02, "inconclusive")],
)
def test_low_correlation_requires_interval_below_threshold(
    monkeypatch, standard_error, expected_verdict
):
    monkeypatch.setitem(MEASURED_VALUES, "correlation_given_training", 0.68)
    evidence = make_evidence(get_standard_error=lambda _: standard_error)
    main_row, _ = TUMER_GHOSH.claims[7, "a"].compute_verdict_rows(evidence, MARGINS)
    assert main_row["verdict"] == expected_verdict


def test_average_findings_have_family_as_topic(findings):
    topics = findings[findings.lettered == "T3b"].topic.tolist()
    assert topics == ["", "per_class", "independent", "tanh", "shared"]


def test_network_findings_read_expected_sizes():
    """Each row's standard error is its N or h, which identifies the source row."""
    evidence = make_evidence(get_standard_error=lambda x: x)
    sizes_by_claim = {}
    for claim in TUMER_GHOSH.claims.values():
        for finding in evaluate_claim(claim, evidence):
            if finding.basis == "networks":
                size = finding.estimate.standard_error
                sizes_by_claim.setdefault(claim.full_code, []).append(size)
    assert sizes_by_claim == {
        "T1a": [1, 0.5, 0.5],  # The ratio is halved for single-output networks.
        "T1b": [100, 100, 100],  # Fractions are scaled to percentages.
        "T2": [10, 10, 10, 10],
        "T3a": [1, 1, 1],
        "T3b": [10, 10, 10, 10],
        "T5a": [10, 1, 3, 6],
        "T5b": [12],
        "T5c": [12],
        "T5d": [12, 2],
        "T6": [600, 400, 600, 2000],  # Gains are scaled to percentage points.
        "T7a": [3, 3],
        "T7b": [3, 3, 3, 3],
        "T8": [12, 12, 6],
    }


def test_added_error_below_eq12_has_zero_excess():
    evidence = make_evidence(max_area_ratio=0.9)
    main_row, _ = TUMER_GHOSH.claims[4, "a"].compute_verdict_rows(evidence, MARGINS)
    assert main_row["estimate"] == 0
    assert main_row["verdict"] == "reproduced"


@pytest.mark.parametrize("endpoint", [1e-6, 1e3])
def test_eq14_excess_is_detected_at_range_endpoints(monkeypatch, endpoint):
    def compute_inflated_error(s, sigma_b):
        eq12 = s * sigma_b**2 / 2
        return np.where(np.isclose(s * sigma_b, endpoint), 1.25 * eq12, eq12)

    monkeypatch.setattr(theory, "bounded_added_error", compute_inflated_error)
    _, eq14_finding = evaluate_claim(TUMER_GHOSH.claims[4, "a"], make_evidence())
    assert eq14_finding.estimate.value == pytest.approx(0.25)


def test_equal_well_sized_and_oversized_hidden_is_tested_once():
    evidence = make_evidence(oversized_hidden=3)
    claim_findings = evaluate_claim(TUMER_GHOSH.claims[5, "a"], evidence)
    parts = [finding.part for finding in claim_findings]
    assert parts.count("two dimensions, Eq. 16, h = 3") == 1
