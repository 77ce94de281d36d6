"""Report values on the control experiments and on the specification curve."""

import numpy as np
import pandas as pd

from ....experiments.gains import estimate_gain, select_finite_k, select_infinite_k
from ....reporting.markup import (
    ReportValues,
    describe_estimate,
    format_number,
    format_percent,
)
from ....stats.estimates import Estimate
from ....stats.margins import Margin
from ..claims.evidence import POOLED, make_effect_rule
from ..studies.readings import STANDARD_READING
from ..tables.boundary_terms import pivot_terms
from ..tables.selection import get_random_control_variant, select_later_recursions

# The report quotes the mean gain of this many of the best-fitting readings.
_N_BEST_FITTING = 10


def describe_exclusion_gains(gains: pd.DataFrame, terms: pd.DataFrame) -> ReportValues:
    """Build each exclusion strategy's gain and its terms, at two levels of label noise.

    Parameters
    ----------
    gains : DataFrame
        The table ``leave_out.csv``.
    terms : DataFrame
        The table ``leave_out_terms.csv``.

    Returns
    -------
    ReportValues
        The keys name the lowest level `clean`, and the highest `noisy`.
    """
    values = {"dose.repeats": format_number(gains.freedom.max() + 1)}
    noise_levels = {"clean": gains.noise.min(), "noisy": gains.noise.max()}
    for level, noise in noise_levels.items():
        values[f"dose.{level}"] = format_percent(noise, 0)
        for row in gains[gains.noise == noise].itertuples():
            key = f"dose.{level}.{row.left_out}.{row.k}"
            values.update(describe_estimate(key, Estimate.from_row(row)))
        gains_at_k2 = gains[(gains.noise == noise) & (gains.k == 2)].set_index(
            "left_out"
        )
        misleading_fraction = (
            gains_at_k2.shared_out["ics_misleading"] / gains_at_k2.shared_out["ics"]
        )
        values[f"dose.{level}.misleading"] = format_percent(misleading_fraction, 0)
        values[f"dose.{level}.sound"] = format_percent(1 - misleading_fraction, 0)
        for row in terms[(terms.noise == noise) & (terms.k == 2)].itertuples():
            key = f"term.{level}.{row.left_out}.{row.term}"
            values.update(describe_estimate(key, Estimate.from_row(row)))
    return values


def describe_predicted_gains(terms: pd.DataFrame) -> ReportValues:
    """Build the correlations and slopes of measured gains against predicted ones.

    Parameters
    ----------
    terms : DataFrame
        The table ``leave_out_terms.csv``, with the gains that Tumer and Ghosh's theory
        predicts.

    Returns
    -------
    ReportValues
    """
    cells = pivot_terms(terms)
    correlations = cells.corr().predicted
    slopes = cells.cov().predicted / cells.predicted.var()
    without_oracle = cells.query("left_out != 'oracle'")
    k_at_least_two = without_oracle.query("k >= 2")
    return {
        "terms.boundary.correlation": format_number(correlations.boundary, 2),
        "terms.boundary.slope": format_number(slopes.boundary, 1),
        "terms.average.correlation": format_number(correlations.average, 2),
        "terms.average.slope": format_number(slopes.average, 1),
        "terms.vote.correlation": format_number(correlations.vote, 2),
        "terms.cells": format_number(len(cells)),
        "terms.without.oracle": format_number(
            without_oracle.corr().predicted.average, 2
        ),
        "terms.from.two": format_number(k_at_least_two.corr().predicted.average, 2),
    }


def describe_readings(readings: pd.DataFrame, margin: Margin) -> ReportValues:
    """Build the counts of readings that gain, and their fit to Windeatt's paper.

    Parameters
    ----------
    readings : DataFrame
        The table ``readings.csv``.
    margin : Margin
        The margin of W2, in percentage points.

    Returns
    -------
    ReportValues
    """
    tested = readings[readings.verdict != "not testable"]
    fit_scores = readings.groupby("reading").fit.first().sort_values(ascending=False)
    values = {
        "readings.count": format_number(len(fit_scores)),
        "readings.repeats": format_number(readings.freedom.max() + 1),
        "readings.tests": format_number(len(tested)),
        "readings.reproduced": format_number(np.sum(tested.verdict == "reproduced")),
        "readings.reproduced.cancer": format_number(
            _count_reproduced(tested, "cancer", margin)
        ),
        "readings.above": format_number(np.sum(tested.low > 0)),
        "readings.below": format_number(np.sum(tested.high < 0)),
        "readings.fit": format_number(fit_scores[STANDARD_READING], 2),
        "readings.fit.best": format_number(fit_scores.max(), 2),
        "readings.fitting": format_number(_N_BEST_FITTING),
    }
    best_fitting = readings[readings.reading.isin(fit_scores.index[:_N_BEST_FITTING])]
    for dataset, mean_gain in best_fitting.groupby("dataset").estimate.mean().items():
        values[f"readings.fitting.{dataset}"] = format_number(mean_gain, 2)
    return values


def _count_reproduced(tested: pd.DataFrame, dataset: str, margin: Margin) -> int:
    """Count the readings that reproduce W2 on a data set, at the pooled margin."""
    rows = tested[tested.dataset == dataset]
    rule = make_effect_rule(margin, POOLED)
    verdicts = rule.compute_verdict(rows.estimate, rows.high - rows.estimate)
    return verdicts.count("reproduced")


def describe_plain_weights(
    readings: pd.DataFrame, contrasts: pd.DataFrame
) -> ReportValues:
    """Build the ICS's gain on the Gaussian data under the reading `plain_weights`.

    Parameters
    ----------
    readings : DataFrame
        The table ``readings.csv``.
    contrasts : DataFrame
        The table ``contrasts.csv``.

    Returns
    -------
    ReportValues
        ``weights.gain`` is the gain over k = ∞, and ``weights.control`` that over
        excluding a random set. ``weights.halved`` is the gain at k = `readings.k`.
    """
    gaussian = contrasts[contrasts.dataset == "gaussian"]
    paired = select_later_recursions(gaussian, "setting", "plain_weights")
    random_rows = select_later_recursions(
        gaussian, "setting", get_random_control_variant("plain_weights")
    )
    gain_over_control = estimate_gain(
        select_finite_k(paired), select_infinite_k(paired)
    )
    gain_over_random = estimate_gain(select_finite_k(paired), random_rows)
    reading_rows = readings.query(
        "reading == 'plain_weights' and dataset == 'gaussian'"
    )
    return {
        **describe_estimate("weights.gain", gain_over_control),
        **describe_estimate("weights.halved", Estimate.from_row(reading_rows.iloc[0])),
        **describe_estimate("weights.control", gain_over_random),
    }
