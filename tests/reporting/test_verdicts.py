"""Tests of the formatting of verdicts."""

import pandas as pd

from ensemble_boundaries.reporting.verdicts import format_verdict


def test_format_verdict_reports_small_effect_direction():
    tests = pd.DataFrame(
        {
            "estimate": [0.1, -0.1, 0.1],
            "excludes_target": [True, True, False],
            "verdict": "negligible",
            "kind": "above",
            "target": 0,
            "marginal": False,
        }
    )
    assert [format_verdict(test) for test in tests.itertuples()] == [
        "negligible (a small effect)",
        "negligible (a small opposite effect)",
        "negligible",
    ]
