"""Tests of the formatting of intervals."""

import math

import pytest

from ensemble_boundaries.reporting.markup import format_interval


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "0.0 (−1.5 to ∞)"),
        ({"unit": "%"}, "0.0 % (−1.5 to ∞)"),
        ({"layout": "bounds"}, "−1.5 to ∞"),
        (
            {"layout": "compact", "latex": True},
            r"\ensuremath{0.0} (\ensuremath{-1.5},~\ensuremath{\infty})",
        ),
        (
            {"layout": "stacked", "latex": True},
            r"\ensuremath{0.0}\par (\ensuremath{-1.5},~\ensuremath{\infty})",
        ),
    ],
)
def test_format_interval(options, expected):
    assert format_interval(-0.01, -1.5, math.inf, 1, **options) == expected
