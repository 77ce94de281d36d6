"""Format the report's numbers and LaTeX tables on Tumer and Ghosh's theory."""

from functools import partial

import numpy as np
import pandas as pd

from ....reporting.markup import (
    ReportValues,
    format_half_width,
    format_list,
    format_longtable,
    format_number,
    format_percent,
    format_scientific,
    format_tabular,
    typeset_math,
)
from ....stats.estimates import Estimate
from ....utils.types import NamedArrays
from ..claims.evidence import Evidence
from ..studies.checks import MAX_STANDARD_ERRORS, QUADRATURE_TOLERANCE
from ..studies.members import FAMILIES

# The report quotes the s σ_b at which Eq. 12 divided by the true area reaches this.
_OVERESTIMATE_THRESHOLD = 1.05


def describe_diagram(diagrams: NamedArrays) -> ReportValues:
    """Format the relative excess of Figure 3's triangle over the true added area.

    Parameters
    ----------
    diagrams : dict of str to ndarray
        Result of `compute_diagram_arrays`.

    Returns
    -------
    ReportValues
        LaTeX for the key "diagram.excess".
    """
    excess = diagrams["triangle_area"] / diagrams["added_area"] - 1
    return {"diagram.excess": format_percent(excess)}


def describe_checks(checks: pd.DataFrame) -> ReportValues:
    """Format the table of theory checks, and the values that the text quotes from it.

    Parameters
    ----------
    checks : DataFrame
        The table `theory_checks.csv`.

    Returns
    -------
    ReportValues
        LaTeX for the keys "table.checks" and "checks.*".
    """
    valid_checks = checks[checks.expected]
    counterexamples = checks[~checks.expected]
    header = [
        "Quantity (Eq.)",
        "Setting",
        "Closed form",
        "Quadrature",
        "Simulation",
        "Error",
        "Agree",
    ]
    table = format_longtable(
        "@{}llrrrrl@{}",
        header,
        _format_check_rows(valid_checks),
        _format_check_rows(counterexamples),
    )
    checks_by_name = checks.set_index("check")
    unweighted_rate = checks_by_name.loc["rate_bare"]
    printed_form = checks_by_name.loc["printed_2"]
    density_factor = unweighted_rate.closed_form / unweighted_rate.quadrature
    return {
        "table.checks": table,
        "checks.tolerance": format_percent(QUADRATURE_TOLERANCE, 2),
        "checks.errors": format_number(MAX_STANDARD_ERRORS),
        "checks.density": format_number(density_factor, 1),
        "checks.printed": format_number(printed_form.closed_form, 4),
        "checks.correct": format_number(printed_form.quadrature, 4),
        "checks.held": format_number(len(valid_checks)),
        "checks.held.agree": format_number(valid_checks.agree.sum()),
    }


def _format_check_rows(checks: pd.DataFrame) -> list[list[str]]:
    """Return the LaTeX cells of each row of `checks`."""
    table_rows = []
    for check in checks.itertuples():
        cells = [
            typeset_math(check.quantity),
            typeset_math(check.setting),
            format_scientific(check.closed_form),
            format_scientific(check.quadrature),
            format_scientific(check.estimate),
            format_percent(check.error / abs(check.estimate), 2),
            "yes" if check.agree else r"\textbf{no}",
        ]
        table_rows.append(cells)
    return table_rows


def describe_triangle(curves: pd.DataFrame) -> ReportValues:
    """Format the s σ_b at which Eq. 12 overestimates the true area by 5 %.

    Parameters
    ----------
    curves : DataFrame
        The table `theory_curves.csv`.

    Returns
    -------
    ReportValues
        LaTeX for the key "triangle.area".
    """
    area_curve = curves[curves.curve == "area"]
    # `y` is the true area divided by Eq. 12.
    overestimate_ratios = 1 / area_curve.y
    scaled_std = np.interp(_OVERESTIMATE_THRESHOLD, overestimate_ratios, area_curve.x)
    return {"triangle.area": format_number(scaled_std, 2)}


def describe_networks(evidence: Evidence) -> ReportValues:
    """Format the numbers and tables on the trained networks.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.

    Returns
    -------
    ReportValues
        LaTeX by key, for both the 1-D and the 2-D problem.
    """
    return {
        **_describe_circle_networks(evidence),
        **_describe_line_networks(evidence),
        "table.families": _format_families_table(evidence),
        "table.rest": _format_error_fractions_table(evidence),
    }


def _describe_circle_networks(evidence: Evidence) -> ReportValues:
    """Format the 2-D results: Windeatt's chains, network size and mixed ensembles."""
    boundaries = evidence.boundaries
    smallest_k = min(boundaries.group[boundaries.study == "over_h"], key=float)
    get_chain_measure = partial(_get_estimate, evidence, "over_h", smallest_k, 0)
    predicted_over_true_reduction = get_chain_measure("foresight")
    bayes_error = get_chain_measure("recovered_bayes")

    get_size_measure = partial(_get_estimate, evidence, "size", "mlp")
    well_sized_fraction = get_size_measure(
        evidence.well_sized_hidden, "share_predicted"
    )
    oversized_fraction = get_size_measure(evidence.oversized_hidden, "share_predicted")

    size_rows = evidence.select_measurements("size", "mlp")
    averaged_errors = size_rows.query("measure == 'averaged'").set_index("x").estimate
    mixed_rows = boundaries.query("study == 'mixed' and measure == 'over_better_half'")
    return {
        "chains.foresight": format_half_width(predicted_over_true_reduction, 2),
        "chains.recovered_bayes": _format_percent_interval(bayes_error, 2),
        "explained.few": format_percent(well_sized_fraction.value, 0),
        "explained.many": format_percent(oversized_fraction.value, 0),
        "chains.k": format_number(float(smallest_k)),
        "size.best": format_number(averaged_errors.idxmin()),
        "mixes.low": format_number(mixed_rows.estimate.min(), 2),
        "mixes.high": format_number(mixed_rows.estimate.max(), 2),
    }


def _describe_line_networks(evidence: Evidence) -> ReportValues:
    """Format the results of the networks on the 1-D problem."""
    weights = [format_number(weight, 2) for weight in FAMILIES["biased"].class_weights]
    get_line_measure = partial(_get_estimate, evidence, "line")
    variance_ratio = get_line_measure("independent", 1, "variance_over_stated")
    correlation = get_line_measure("shared", 1, "correlation")
    stray_fraction = get_line_measure("tanh", 1, "strays")
    return {
        "line.weights": format_list(weights),
        "line.doubling": format_half_width(variance_ratio, 2),
        "line.correlation": format_half_width(correlation, 2),
        "line.strays": format_percent(stray_fraction.value),
        "line.members": format_number(evidence.n_members),
    }


def _format_families_table(evidence: Evidence) -> str:
    """Tabulate each family's departures from the theory's assumptions and Eq. 17."""
    table_rows = []
    for name, family in FAMILIES.items():
        get_measure = partial(_get_estimate, evidence, "line", name)
        eq17_ratio = get_measure(evidence.max_n_members, "added_over_predicted")
        cells = [
            typeset_math(family.label),
            _format_percent_interval(get_measure(1, "strays"), 2),
            _format_percent_interval(get_measure(1, "several_crossings"), 2),
            format_half_width(get_measure(1, "correlation"), 2),
            format_half_width(eq17_ratio, 2),
        ]
        table_rows.append(cells)
    header = [
        "Members",
        r"Strays (\%)",
        r"Several crossings (\%)",
        r"$\delta$",
        "Over Eq.~17",
    ]
    return format_tabular("lrrrr", header, table_rows)


def _format_error_fractions_table(evidence: Evidence) -> str:
    """Tabulate, by h, the fractions of the added error due to Eq. 16 and the rest."""
    table_rows = []
    for h in np.unique(evidence.select_measurements("size", "mlp").x):
        cells = [format_number(h)]
        for measure in ("share_predicted", "share_displaced", "share_stray"):
            fraction = _get_estimate(evidence, "size", "mlp", h, measure)
            cells.append(_format_percent_interval(fraction, 0))
        table_rows.append(cells)
    header = ["$h$", "Eq.~16 explains", "Displaced boundary", "Further crossings"]
    return format_tabular("rrrr", header, table_rows)


def _get_estimate(
    evidence: Evidence, study: str, group: str, x: int, measure: str
) -> Estimate:
    """Return the estimate in one row of `boundaries.csv`."""
    return evidence.get_measured_estimate(study, group, x, measure).estimate


def _format_percent_interval(rate: Estimate, decimals: int) -> str:
    """Format `rate` and its half-width as percentages, without the % sign."""
    return format_half_width(rate.rescale(100), decimals)
