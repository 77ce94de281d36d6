import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ensemble_boundaries.stats.decision_rules import (
    VERDICTS,
    DecisionRule,
    compute_half_width,
)
from ensemble_boundaries.stats.estimates import Estimate, estimate_mean

EFFECT_RULE = DecisionRule("above", 0, 0.5)


@pytest.mark.parametrize(
    ("value", "half_width", "above", "below", "equivalence"),
    [
        (12.5, 0.5, "reproduced", "contradicted", "contradicted"),
        (11.5, 1, "reproduced", "contradicted", "inconclusive"),
        (10.8, 0.5, "inconclusive", "negligible", "inconclusive"),
        (10.5, 0.3, "negligible", "negligible", "reproduced"),
        (10, 0.5, "negligible", "negligible", "reproduced"),
        (11.5, 2, "inconclusive", "negligible", "inconclusive"),
        (7.5, 0.5, "contradicted", "reproduced", "contradicted"),
        # An interval may touch the margin from inside, but not from outside.
        (10.5, 0.5, "negligible", "negligible", "reproduced"),
        (11.5, 0.5, "reproduced", "contradicted", "inconclusive"),
        # An effect's interval may not touch the target, nor its value the margin.
        (12, 2, "inconclusive", "negligible", "inconclusive"),
        (11, 0.5, "inconclusive", "negligible", "inconclusive"),
        (0, math.inf, "inconclusive", "inconclusive", "inconclusive"),
    ],
)
def test_verdicts_match_reference_values(value, half_width, above, below, equivalence):
    expected = {
        "above": above,
        "below": below,
        "equivalence": equivalence,
        "exact": equivalence,
    }
    actual = {
        kind: DecisionRule(kind, 10, 1).compute_verdict(value, half_width)
        for kind in expected
    }
    assert actual == expected


@given(
    st.sampled_from(["above", "below", "equivalence"]),
    st.floats(-3, 3),
    st.floats(0, 2),
)
def test_wider_interval_never_strengthens_verdict(kind, value, half_width):
    rule = DecisionRule(kind, 0, 1)
    half_widths = half_width + np.linspace(0, 4, 50)
    narrowest_verdict, *wider_verdicts = rule.compute_verdict(value, half_widths)
    allowed_verdicts = {narrowest_verdict, "inconclusive"}
    if narrowest_verdict == "contradicted" and kind != "equivalence":
        allowed_verdicts.add("negligible")
    assert set(wider_verdicts) <= allowed_verdicts


@given(st.sampled_from(["above", "below"]), st.floats(0, 3), st.floats(0, 2))
def test_verdict_is_monotonic_in_estimate(kind, half_width, margin):
    values = np.linspace(9, -9, 400) * (1 if kind == "above" else -1)
    order = ["reproduced", "inconclusive", "negligible", "contradicted"]
    verdicts = DecisionRule(kind, 0, margin).compute_verdict(values, half_width)
    ranks = [order.index(verdict) for verdict in verdicts]
    assert ranks == sorted(ranks)
    assert (ranks[0], ranks[-1]) == (0, 3)


def compute_mean_verdict(rule, samples):
    mean = estimate_mean(samples)
    return rule.compute_verdict(mean.value, compute_half_width(mean))


@pytest.mark.parametrize("rule", [EFFECT_RULE, DecisionRule("equivalence", 0, 0.5)])
@pytest.mark.slow
def test_verdict_probability_matches_simulated_reruns(rng, rule):
    probabilities = []
    is_repeated = []
    for true_mean in rng.uniform(-2, 2, 700):
        run, rerun = rng.normal(true_mean, 1, (2, 30))
        verdict = compute_mean_verdict(rule, run)
        probability = rule.compute_verdict_probability(verdict, estimate_mean(run))
        probabilities.append(probability)
        is_repeated.append(compute_mean_verdict(rule, rerun) == verdict)
    probabilities = np.array(probabilities)
    is_repeated = np.array(is_repeated)

    is_uncertain = probabilities < 0.9
    expected_rate = probabilities[is_uncertain].mean()
    assert is_repeated[is_uncertain].mean() == pytest.approx(expected_rate, abs=0.06)
    assert is_repeated[probabilities >= 0.95].mean() > 0.97


@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        (EFFECT_RULE, "reproduced"),
        (DecisionRule("above", 0, 0.01), "reproduced"),
        (DecisionRule("equivalence", 0, 0.5), "contradicted"),
    ],
)
def test_detectable_effect_has_80_percent_power(rng, rule, verdict):
    true_mean = rule.compute_detectable_effect(Estimate(0, 1 / np.sqrt(50), 49))
    runs = rng.normal(true_mean, 1, (1500, 50))
    verdict_counts = Counter(compute_mean_verdict(rule, run) for run in runs)
    assert verdict_counts[verdict] / len(runs) == pytest.approx(0.8, abs=0.035)


@pytest.mark.parametrize(
    ("kind", "verdicts"),
    [
        ("above", ["contradicted", "reproduced"]),
        ("below", ["reproduced", "contradicted"]),
    ],
)
def test_small_effect_keeps_its_direction(kind, verdicts):
    assert DecisionRule(kind, 0, 0.1).compute_verdict([-0.5, 0.5], 0.1) == verdicts


@pytest.mark.parametrize(
    ("standard_error", "degrees_of_freedom", "expected"),
    [(0, 8, math.inf), (0, 9, 0), (1, 8, stats.t.isf(0.025, 8))],
)
def test_zero_standard_error_requires_ten_samples(
    standard_error, degrees_of_freedom, expected
):
    estimate = Estimate(5, standard_error, degrees_of_freedom)
    assert compute_half_width(estimate) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("kind", "margin", "threshold"),
    [
        ("above", 5, 5),
        ("below", 0.1, 0.5 * stats.t.isf(0.025, 7)),
        ("equivalence", 5, 5 + 0.5 * stats.t.isf(0.025, 7)),
    ],
)
def test_detectable_effect_matches_reference_values(kind, margin, threshold):
    rule = DecisionRule(kind, 0, margin)
    actual = rule.compute_detectable_effect(Estimate(0, 0.5, 7))
    assert actual == pytest.approx(threshold + 0.5 * stats.t.ppf(0.8, 7))


@pytest.mark.parametrize("level", [0.95, 0.99])
def test_probability_with_known_error_matches_normal_tail(level):
    half_width = 0.5 * stats.norm.isf((1 - level) / 2)
    expected = stats.norm.sf(half_width, loc=1.5, scale=0.5 * math.sqrt(2))
    actual = EFFECT_RULE.compute_verdict_probability(
        "reproduced", Estimate(1.5, 0.5), level
    )
    # 1,000 quantiles resolve a probability to 0.001.
    assert actual == round(expected, 3)


def test_probability_with_estimated_error_averages_over_widths():
    """The reference uses the same 20 quantiles of F, and the exact tail of t."""
    quantiles = np.linspace(0.0255, 0.9755, 20)
    widths = 0.5 * stats.t.isf(0.025, 4) * np.sqrt(stats.f.ppf(quantiles, 4, 4))
    probabilities = stats.t.sf(
        np.maximum(widths, 0.5), 4, loc=2, scale=0.5 * math.sqrt(2)
    )
    actual = EFFECT_RULE.compute_verdict_probability("reproduced", Estimate(2, 0.5, 4))
    assert actual == pytest.approx(probabilities.round(3).mean())


def test_probability_with_rerun_estimate_keeps_width():
    half_width = 0.5 * stats.t.isf(0.025, 4)
    expected = stats.t.sf(half_width, 9, loc=1.6, scale=0.2 * math.sqrt(2))
    rerun_estimate = Estimate(1.6, 0.2, 9)
    actual = EFFECT_RULE.compute_verdict_probability(
        "reproduced", Estimate(1.6, 0.5, 4), rerun_estimate=rerun_estimate
    )
    assert actual == round(expected, 3)


def test_infinite_interval_is_always_inconclusive():
    estimate = Estimate(3, math.inf)
    probabilities = {
        verdict: EFFECT_RULE.compute_verdict_probability(verdict, estimate)
        for verdict in VERDICTS
    }
    assert probabilities == {
        "reproduced": 0,
        "negligible": 0,
        "inconclusive": 1,
        "contradicted": 0,
        "not testable": 0,
    }


@pytest.mark.parametrize(
    ("value", "verdict"),
    [
        (9, "reproduced"),
        (0, "reproduced"),
        (-0.4, "inconclusive"),
        (-1, "contradicted"),
    ],
)
def test_not_below_rule_is_one_sided(value, verdict):
    assert DecisionRule("not below", 0, 0.5).compute_verdict(value, 0.25) == verdict


@given(
    st.sampled_from(["above", "below", "equivalence", "exact", "not below"]),
    st.floats(-4, 4),
    st.one_of(st.floats(0, 3), st.just(math.inf)),
    st.floats(0, 4),
)
def test_margin_range_matches_grid_search(kind, value, half_width, margin):
    rule = DecisionRule(kind, 1, margin)
    verdict = rule.compute_verdict(value, half_width)
    margin_from, margin_to = rule.compute_margin_range(value, half_width)
    assert margin_from <= margin <= margin_to
    for grid_margin in np.linspace(0, 9, 91):
        if grid_margin not in (margin_from, margin_to):
            grid_rule = DecisionRule(kind, 1, grid_margin)
            is_unchanged = grid_rule.compute_verdict(value, half_width) == verdict
            assert is_unchanged == (margin_from < grid_margin < margin_to)
