"""Tests of the comparison of a run's verdicts with the published ones."""

import pandas as pd
import pytest

from ensemble_boundaries.provenance.comparison import (
    compare_verdicts,
    format_config_differences,
    format_verdict_changes,
)


@pytest.fixture
def published():
    return pd.DataFrame({"claim": ["W2", "W1"], "basis": "networks"}).assign(
        wording="It helps",
        unit="points",
        verdict="negligible",
        marginal=False,
        estimate=0.1,
        low=0.05,
        high=0.15,
        margin=0.2,
        recurrence=0.96,
    )


def unwrap_lines(text):
    return " ".join(text.split())


def test_changed_verdict_is_listed(published):
    run = published.assign(
        verdict=["inconclusive", "negligible"], marginal=True, estimate=0.3
    )
    assert unwrap_lines(format_verdict_changes(run, published)) == (
        "1 of 2 verdicts are the same as the published ones. "
        "W2 (networks), “It helps”, was negligible (0.1 points at the margin 0.2) in "
        "the published run and is inconclusive (marginal; 0.3 points at the margin "
        "0.2) here. The published verdict had a chance of 96% to recur."
    )


def test_comparison_includes_unmatched_claims(published):
    run = published.assign(claim=["W2", "W11"])

    comparison = compare_verdicts(run, published)
    assert comparison.claim.tolist() == ["W2", "W11", "W1"]
    assert comparison.same.tolist() == [True, False, False]

    text = unwrap_lines(format_verdict_changes(run, published))
    assert "W11 (networks), “It helps”, was not tested in the published run" in text
    assert "and is not tested here" in text
    assert "nan" not in text


def test_config_differences_are_listed():
    differences = pd.DataFrame({"setting": ["seed"], "value": [7], "published": [1]})
    assert format_config_differences(differences).endswith("\n  seed is 7, not 1")
    assert "has the published settings" in format_config_differences(differences[:0])
