"""Statistical comparison of a run's summaries with the published ones."""

import math

import numpy as np
import pandas as pd
from scipy import special

from ..utils.types import FloatArray

FAMILYWISE_ERROR_RATE = 0.01
"""Probability that a correct run fails at least one comparison."""

_MAX_LISTED_MISMATCHES = 10


def compare_summaries(run: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Compare two runs' summaries by Welch's test, with Bonferroni's correction.

    Parameters
    ----------
    run, reference : DataFrame
        The `summaries.csv` of this run and of the published one.

    Returns
    -------
    DataFrame
        One row per summary in either run, with `kind`, `name`, `estimate_reference`,
        `estimate`, `tolerance` and `used`. `used` is the absolute difference divided by
        `tolerance`, and is infinite if one run lacks the summary.
    """
    merged = reference.merge(
        run, how="outer", on=["kind", "name"], suffixes=("_reference", "")
    )
    variances = merged[["error_reference", "error"]].to_numpy() ** 2
    degrees_of_freedom = merged[["freedom_reference", "freedom"]].to_numpy()
    standard_error = np.sqrt(variances.sum(axis=1))
    tail_probability = FAMILYWISE_ERROR_RATE / 2 / len(merged)
    quantile = special.stdtrit(
        _compute_welch_degrees_of_freedom(variances, degrees_of_freedom),
        1 - tail_probability,
    )
    merged["tolerance"] = quantile * standard_error + merged.slack_reference

    difference = (merged.estimate - merged.estimate_reference).abs()
    ratio = difference / merged.tolerance
    # Equal values agree, even where the tolerance is 0.
    ratio[difference == 0] = 0
    merged["used"] = ratio.fillna(math.inf)
    return merged[
        ["kind", "name", "estimate_reference", "estimate", "tolerance", "used"]
    ]


def select_mismatches(comparison: pd.DataFrame) -> pd.DataFrame:
    """Select the summaries whose difference exceeds its tolerance.

    Parameters
    ----------
    comparison : DataFrame
        From `compare_summaries`.

    Returns
    -------
    DataFrame
        The rows with ``used > 1``.
    """
    return comparison[comparison.used > 1]


def format_verification(comparison: pd.DataFrame) -> str:
    """Format the outcome of `verify` for the console.

    Parameters
    ----------
    comparison : DataFrame
        From `compare_summaries`.

    Returns
    -------
    str
        Counts for each kind of summary, then the largest mismatches, if any.
    """
    overview = _format_overview(comparison)
    mismatches = select_mismatches(comparison).nlargest(_MAX_LISTED_MISMATCHES, "used")
    if mismatches.empty:
        outcome = "Verified: every difference lies within its sampling error."
    else:
        outcome = (
            f"Not verified. The largest differences:\n{_format_mismatches(mismatches)}"
        )
    return f"{overview}\n\n{outcome}"


def _compute_welch_degrees_of_freedom(
    variances: FloatArray, degrees_of_freedom: FloatArray
) -> FloatArray:
    """Compute the Welch–Satterthwaite (Σ v)² / Σ (v² / ν) for each row.

    Both arrays have shape (n_summaries, 2). The result is infinite where neither run
    has a finite, nonzero sampling error.
    """
    numerator = variances.sum(axis=1) ** 2
    finite_variances = np.where(np.isfinite(variances), variances, 0)
    denominator = (finite_variances**2 / degrees_of_freedom).sum(axis=1)
    result = np.full(len(variances), np.inf)
    return np.divide(numerator, denominator, out=result, where=denominator > 0)


def _format_overview(comparison: pd.DataFrame) -> str:
    """Format a table with one row per kind of summary."""
    ratios_by_kind = comparison.groupby("kind").used
    table = pd.DataFrame(
        {
            "compared": ratios_by_kind.size(),
            "differ": ratios_by_kind.agg(lambda ratios: (ratios > 1).sum()),
            "max difference / tolerance": ratios_by_kind.max(),
        }
    )
    return table.rename_axis(None).to_string(float_format="{:.2f}".format)


def _format_mismatches(mismatches: pd.DataFrame) -> str:
    table = pd.DataFrame(
        {
            "summary": mismatches["name"],
            "reference": mismatches.estimate_reference,
            "this run": mismatches.estimate,
            "tolerance": mismatches.tolerance,
        }
    )
    return table.to_string(index=False, float_format="{:.4g}".format)
