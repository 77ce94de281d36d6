"""Tests that the summary text and the README reflect the verdicts."""

import re
from dataclasses import fields

import pytest
from helpers import ROOT, extract_pdf_text

from ensemble_boundaries.provenance.result_files import read_result
from ensemble_boundaries.replication.summary_text import (
    UNITS_NOTE,
    format_summary_paragraphs,
)
from ensemble_boundaries.replication.windeatt.claims.main_results import MainResults
from ensemble_boundaries.reporting.readme import update_readme


@pytest.fixture
def results():
    """A fresh copy of the published tables, which a test may modify."""
    names = [field.name for field in fields(MainResults)]
    return MainResults(
        *[read_result(ROOT / f"data/reference/{name}.csv") for name in names]
    )


def format_summary(results):
    return " ".join(format_summary_paragraphs(results))


def set_gains(results, condition):
    tests = results.by_reading
    tests["gains"] = tests.eval(condition)
    tests["estimate"] = 0.25


@pytest.mark.parametrize(
    ("condition", "expected_phrases", "absent_phrases"),
    [
        (
            "reading == 'forced_sign' and dataset == 'cancer'",
            [
                "depends on",
                "under one of five",
                "decides the outcome",
                "only with the sign forced",
            ],
            [],
        ),
        (
            "reading == 'nobody'",
            ["under none of five", "no reading clearly lowers", "clearly removes any"],
            ["depends on", "decides the outcome", "sign removes"],
        ),
        (
            "dataset == 'cancer'",
            ["under five of five", "removed on the cancer data.", "sign removes"],
            ["depends on", "decides the outcome"],
        ),
        (
            "reading == 'standard' and dataset != 'gaussian'",
            [
                "diabetes data one reading gains, by 0.25",
                "Gaussian data no reading",
                "the cancer and diabetes data",
            ],
            ["decides the outcome"],
        ),
    ],
)
def test_summary_reflects_gaining_readings(
    results, condition, expected_phrases, absent_phrases
):
    set_gains(results, condition)
    text = format_summary(results)
    assert [phrase for phrase in expected_phrases if phrase not in text] == []
    assert [phrase for phrase in absent_phrases if phrase in text] == []


@pytest.mark.parametrize("high", [-1, 1])
def test_summary_reports_loss_on_diabetes(results, high):
    results.by_reading["high"] = high
    assert ("at least one raises it" in format_summary(results)) == (high < 0)


@pytest.mark.parametrize("low", [-1, 1])
def test_summary_reflects_panel_and_ics_parts(results, low):
    results.panel_pooled["low"] = low
    results.panel_contrasts["low"] = low
    results.leave_out["low"] = low
    results.leave_out["high"] = -1
    text = format_summary(results)
    assert ("do not confirm" in text) == (low < 0)
    assert ("not clearly more than bagging" in text) == (low < 0)
    assert ("With clean labels it gains too" in text) == (low > 0)
    assert ("whose removal hurts" in text) == (low > 0)


@pytest.mark.parametrize(
    ("verdict", "marginal"), [("contradicted", False), ("reproduced", True)]
)
def test_summary_uses_fallback_for_other_verdict(results, verdict, marginal):
    assert "a training set of its own" in format_summary(results)
    is_t3b = results.verdicts.claim == "T3b"
    results.verdicts.loc[is_t3b, ["verdict", "marginal", "estimate"]] = (
        verdict,
        marginal,
        7,
    )
    text = format_summary(results)
    assert "a training set of its own" not in text
    assert "on trained networks in this run, at 7.00" in text


def test_published_abstract_has_at_most_twenty_numbers():
    page = extract_pdf_text(ROOT / "docs/report.pdf", n_pages=1)
    abstract = re.search(r"Abstract\.(.*)prediction\.", page, re.DOTALL)[1]
    assert 5 < len(re.findall(r"\d+(?:\.\d+)?", abstract)) <= 20


def test_readme_matches_published_results(results):
    readme = (ROOT / "README.md").read_text("utf-8")
    regenerated = update_readme(
        readme, f"{format_summary(results)} {UNITS_NOTE}", results.verdicts
    )
    assert regenerated.split() == readme.split()
    n_verdict_rows = readme.count("\n| W") + readme.count("\n| T")
    assert 10 < n_verdict_rows <= 16
    contradicted = results.verdicts.query("verdict == 'contradicted'")
    assert [code for code in contradicted.claim if f"| {code} |" not in readme] == []
