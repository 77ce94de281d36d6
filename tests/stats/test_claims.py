import math
from dataclasses import replace

import pytest
from scipy import stats

from ensemble_boundaries.stats.claims import (
    PUBLIC_COLUMNS,
    ClaimRegistry,
    Finding,
    Precondition,
    build_verdicts_table,
    compute_bonferroni_level,
    format_setting,
)
from ensemble_boundaries.stats.decision_rules import DecisionRule
from ensemble_boundaries.stats.estimates import Estimate, estimate_mean
from ensemble_boundaries.stats.margins import Margins

EFFECT_RULE = DecisionRule("above", 0, 0.5)
MARGINS = Margins(dict.fromkeys(["W1", "W2", "W4b", "W10a"], 0.5))
EMPTY_METADATA = {"wording": "", "source": "", "statistic": ""}


def test_only_supporting_tests_are_bonferroni_corrected():
    registry = ClaimRegistry("W")
    supporting = Finding("", Estimate(0, 1), EFFECT_RULE)
    main = replace(supporting, main=True)
    findings = [main, *[supporting] * 5, replace(main, basis="panel")]
    registry.register_claim(10, "a", **EMPTY_METADATA)(lambda *_: findings)
    registry.register_claim(2, **EMPTY_METADATA)(lambda *_: [main])

    table = registry.build_findings_table(None, MARGINS)
    assert table.claim.unique().tolist() == ["W2", "W10"]
    tail_probabilities = [0.025] * 2 + [0.005] * 5 + [0.025]
    assert table.high.tolist() == pytest.approx(stats.norm.isf(tail_probabilities))
    verdicts = build_verdicts_table(table)
    assert verdicts.claim.tolist() == ["W2", "W10a", "W10a"]
    assert verdicts.basis.tolist() == ["networks", "networks", "panel"]


def test_duplicate_claim_raises():
    registry = ClaimRegistry("W")
    registry.register_claim(2, **EMPTY_METADATA)(lambda *_: [])
    with pytest.raises(ValueError, match="Claim W2 is already registered"):
        registry.register_claim(2, **EMPTY_METADATA)


def test_three_tied_repeats_are_inconclusive():
    row = Finding("", estimate_mean([0, 0, 0]), EFFECT_RULE).to_verdict_row()
    assert row["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("size", "verdict", "marginal"),
    [
        (0, "not testable", False),
        (0.95, "not testable", True),
        (1.05, "reproduced", True),
        (2, "reproduced", False),
    ],
)
def test_precondition_determines_testability(size, verdict, marginal):
    precondition = Precondition("size", Estimate(size, 0.1), 1)
    finding = Finding("", Estimate(3, 0.1), EFFECT_RULE, precondition=precondition)
    row = finding.to_verdict_row()
    assert (row["verdict"], row["marginal"]) == (verdict, marginal)


def test_negligible_effect_reports_excludes_target():
    rows = [
        Finding("", Estimate(0.2, error), EFFECT_RULE).to_verdict_row()
        for error in (0.05, 0.12)
    ]
    assert [(row["verdict"], row["excludes_target"]) for row in rows] == [
        ("negligible", True),
        ("negligible", False),
    ]


def test_smaller_rerun_error_removes_marginal_flag():
    finding = Finding("", Estimate(0.1, 0.15, 15), EFFECT_RULE)
    assert finding.to_verdict_row()["marginal"]
    finding = replace(finding, rerun_estimate=Estimate(0.1, 0.02))
    assert not finding.to_verdict_row()["marginal"]


def build_table(*findings):
    """Return the findings table of a claim W4b that yields `findings`."""
    registry = ClaimRegistry("W")
    register_evaluator = registry.register_claim(
        4, "b", wording="says", source="p. 2", statistic="gain", unit="%"
    )
    register_evaluator(lambda *_: findings)
    return registry.build_findings_table(None, MARGINS)


def test_main_test_is_selected_by_flag_not_position():
    finding = Finding("", Estimate(0, 1), EFFECT_RULE)
    table = build_table(finding, replace(finding, main=True), finding)
    assert table.main.tolist() == [False, True, False]
    assert table.high.tolist() == pytest.approx(stats.norm.isf([0.0125, 0.025, 0.0125]))


@pytest.mark.parametrize("n_main_tests", [0, 2])
def test_each_basis_requires_exactly_one_main_test(n_main_tests):
    main = Finding("", Estimate(0, 1), EFFECT_RULE, main=True)
    panel_finding = replace(main, basis="panel", main=n_main_tests > 0)
    message = f"W4b has {n_main_tests} main tests on .* 'panel'"
    with pytest.raises(ValueError, match=message):
        build_table(main, panel_finding, panel_finding)


@pytest.mark.parametrize(("n_tests", "expected"), [(0, 0.95), (1, 0.95), (2, 0.975)])
def test_bonferroni_level(n_tests, expected):
    assert compute_bonferroni_level(n_tests) == pytest.approx(expected)


def test_findings_row_matches_reference_values():
    """The interval is 12 ± 0.98, and the precondition holds in about 92 % of reruns."""
    finding = Finding(
        "h = 3",
        Estimate(12, 0.5),
        DecisionRule("above", 10, 0.25),
        dataset="cancer",
        basis="panel",
        topic="sizes",
        precondition=Precondition("size {:.1f} %", Estimate(1.2, 0.1), 1),
        main=True,
    )
    half_width = 0.5 * stats.norm.isf(0.025)
    testable_probability = stats.norm.sf(1, loc=1.2, scale=0.1 * math.sqrt(2))
    verdict_probability = stats.norm.sf(
        10 + half_width, loc=12, scale=0.5 * math.sqrt(2)
    )
    expected = {
        "setting": "cancer, h = 3 (panel)",
        "estimate": 12,
        "low": pytest.approx(12 - half_width),
        "high": pytest.approx(12 + half_width),
        "verdict": "reproduced",
        "recurrence": pytest.approx(
            testable_probability * verdict_probability, abs=0.001
        ),
        "marginal": True,
        "excludes_target": True,
        "detectable": pytest.approx(half_width + 0.5 * stats.norm.ppf(0.8)),
        "precondition": "size 1.2 %",
        "kind": "above",
        "target": 10,
        "margin": 0.25,
        "margin_from": 0,
        "margin_to": 2,
        "dataset": "cancer",
        "part": "h = 3",
        "basis": "panel",
        "topic": "sizes",
        "claim": "W4",
        "lettered": "W4b",
        "paper": "W",
        "unit": "%",
        "wording": "says",
        "quote": "",
        "source": "p. 2",
        "statistic": "gain",
        "main": True,
        "tables": "",
        "file": "stats/test_claims.py",
        "function": "<lambda>",
        "rows": {},
    }
    table = build_table(finding)
    assert table.to_dict("records") == [expected]
    assert list(table.columns) == list(expected)

    public_columns = table[PUBLIC_COLUMNS].columns
    assert ",".join(public_columns) == "claim,setting,estimate,low,high,verdict"
    assert ",".join(build_verdicts_table(table).columns) == (
        "claim,basis,verdict,estimate,low,high,recurrence,marginal,excludes_target,"
        "detectable,kind,target,margin,unit,setting,precondition,wording,source,quote,"
        "margin_from,margin_to,tables,file,function"
    )


def test_recurrence_uses_requested_level():
    row = Finding("", Estimate(2, 0.5), EFFECT_RULE).to_verdict_row(0.99)
    half_width = 0.5 * stats.norm.isf(0.005)
    expected = stats.norm.sf(half_width, loc=2, scale=0.5 * math.sqrt(2))
    assert row["recurrence"] == pytest.approx(expected, abs=0.001)


def test_optional_text_fields_default_to_empty():
    registry = ClaimRegistry("W")
    registry.register_claim(1, **EMPTY_METADATA)(
        lambda *_: [Finding("", Estimate(2), EFFECT_RULE, main=True)]
    )
    row = registry.build_findings_table(None, MARGINS).iloc[0]
    assert set(row[["setting", "precondition", "dataset", "topic", "unit"]]) == {""}
    assert format_setting("cancer", "h = 3") == "cancer, h = 3"


def test_inconclusive_verdict_is_always_marginal():
    row = Finding("", Estimate(3, math.inf), EFFECT_RULE).to_verdict_row()
    assert (row["recurrence"], row["marginal"]) == (1, True)


def test_recurrence_of_exactly_95_percent_is_not_marginal():
    value = EFFECT_RULE.margin + 0.1 * math.sqrt(2) * stats.norm.ppf(0.95)
    row = Finding("", Estimate(value, 0.1), EFFECT_RULE).to_verdict_row()
    assert (row["recurrence"], row["marginal"]) == (0.95, False)


def test_value_equal_to_target_does_not_exclude_it():
    row = Finding("", Estimate(1), DecisionRule("exact", 1, 0.1)).to_verdict_row()
    assert not row["excludes_target"]


@pytest.mark.parametrize(
    "size",
    [Estimate(1), Estimate(1.5, 1)],
    ids=["equals threshold", "interval includes 0"],
)
def test_precondition_must_exceed_threshold_and_exclude_zero(size):
    assert not Precondition("size", size, 1).is_satisfied()


def test_not_testable_recurrence_is_precondition_failure_rate():
    precondition = Precondition("size", Estimate(0.9, 0.1), 1)
    finding = Finding("", Estimate(3, 0.1), EFFECT_RULE, precondition=precondition)
    expected = stats.norm.cdf(1, loc=0.9, scale=0.1 * math.sqrt(2))
    assert finding.to_verdict_row()["recurrence"] == pytest.approx(expected, abs=0.001)
