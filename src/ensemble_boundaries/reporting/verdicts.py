"""Formatting of a test's verdict and effect, and the report's tables of verdicts."""

from math import inf, log10
from pathlib import Path
from typing import Protocol

import pandas as pd

from ..stats.claims import format_setting
from .escaping import escape_latex
from .markup import (
    ReportValues,
    format_colored_verdict,
    format_file_name,
    format_interval,
    format_longtable,
    format_number,
    format_tabular,
    format_unicode_number,
    typeset_math,
)


class VerdictRow(Protocol):
    """One statistical test: a row of `findings.csv` or of `verdicts.csv`.

    Attributes
    ----------
    wording : str
        The claim, in one sentence.
    basis : str
        What the claim was tested on; a key of `BASIS_LABELS`.
    kind : {"above", "below", "equivalence", "exact", "not below"}
        The claimed relation of the estimate to `target`.
    target : float
        The reference value of the claim, in `unit`.
    unit : str
        Unit of the estimate. It may be empty.
    estimate, low, high : float
        The estimate, and the bounds of its interval.
    excludes_target : bool
        Whether `target` lies outside the interval.
    verdict : str
        Such as "reproduced" or "negligible".
    marginal : bool
        Whether the verdict is inconclusive, or may well change with another seed.
    margin : float
        The largest effect that would not matter, in `unit`.
    margin_from, margin_to : float
        Bounds of the margins that give the same verdict.
    """

    wording: str
    basis: str
    kind: str
    target: float
    unit: str
    estimate: float
    low: float
    high: float
    excludes_target: bool
    verdict: str
    marginal: bool
    margin: float
    margin_from: float
    margin_to: float


class FindingRow(VerdictRow, Protocol):
    """A row of `findings.csv`, which extends `VerdictRow`.

    Attributes
    ----------
    lettered : str
        The claim's full code, such as "W4a".
    quote : str
        The paper's own words. It may be empty.
    main : bool
        Whether the test gives the claim's verdict, rather than supporting it.
    dataset, part : str
        The data set and the part of the study that were tested. Each may be empty.
    setting : str
        A label that combines `dataset` and `part`.
    precondition : str
        The measured precondition, as text. It may be empty.
    detectable : float
        The smallest effect that the test can detect, in `unit`.
    tables : str
        Space-separated names of the tables that the test reads.
    file, function : str
        The evaluating function's path, relative to the package, and its name.
    """

    lettered: str
    quote: str
    main: bool
    dataset: str
    part: str
    setting: str
    precondition: str
    detectable: float
    tables: str
    file: str
    function: str


BASIS_LABELS = {
    "networks": "on trained networks",
    "assumptions": "under its assumptions",
    "calibration": "as calibration",
    "panel": "on the panel",
}
_RELATION_SYMBOLS = {
    "above": ">",
    "below": "<",
    "equivalence": r"\approx",
    "exact": "=",
    "not below": r"\ge",
}
# Smaller magnitudes round to 0.00.
_ROUNDING_THRESHOLD = 0.005


def format_verdict(test: VerdictRow) -> str:
    """Format a verdict with its qualifiers, as in "negligible (a small effect)".

    Parameters
    ----------
    test : VerdictRow
        The test to format.

    Returns
    -------
    str
        The verdict, with a note if it is marginal or if the interval shows an effect.
    """
    qualifiers = []
    if _has_small_effect(test):
        is_as_claimed = (test.estimate > test.target) == (test.kind == "above")
        qualifiers.append(
            "a small effect" if is_as_claimed else "a small opposite effect"
        )
    if test.marginal:
        qualifiers.append("marginal")
    if not qualifiers:
        return test.verdict
    return f"{test.verdict} ({'; '.join(qualifiers)})"


def _has_small_effect(test: VerdictRow) -> bool:
    """Return whether the interval shows an effect that the verdict does not state."""
    return (
        test.kind in ("above", "below")
        and test.verdict in ("negligible", "inconclusive")
        and test.excludes_target
    )


def _choose_decimals(test: VerdictRow) -> int:
    """Return the number of decimal places for a test's estimate and bounds."""
    is_coarse = test.unit.startswith(("%", "patterns")) and test.kind != "exact"
    decimals = 1 if is_coarse else 2
    # A bound close to zero gets one more decimal, so that it keeps its sign.
    smallest_bound = min(abs(test.low), abs(test.high))
    if test.excludes_target and 0 < smallest_bound < _ROUNDING_THRESHOLD:
        decimals += 1
    return decimals


def format_effect(test: VerdictRow, in_prose: bool = False) -> str:
    """Format an estimate and its interval, as in "0.36 points (−0.02 to 0.75)".

    Parameters
    ----------
    test : VerdictRow
        An exact test's interval is omitted if it has zero width.
    in_prose : bool, default=False
        Whether to reduce the unit to "%", "points", "patterns" or nothing, for a
        sentence that itself says what the quantity is.

    Returns
    -------
    str
        Plain text.
    """
    decimals = _choose_decimals(test)
    unit = _shorten_unit(test.unit) if in_prose else test.unit
    if test.kind == "exact" and test.low == test.high:
        return f"{format_unicode_number(test.estimate, decimals)} {unit}".strip()
    return format_interval(test.estimate, test.low, test.high, decimals, unit=unit)


def _shorten_unit(unit: str) -> str:
    if unit.startswith("%"):
        return "%"
    if unit in ("points", "patterns"):
        return unit
    return ""


def format_margin_range(test: VerdictRow) -> str:
    """Format the range of margins that give a test's verdict, as in "above 0.0855".

    Parameters
    ----------
    test : VerdictRow
        The test to format.

    Returns
    -------
    str
    """
    if test.margin_from == 0 and test.margin_to == inf:
        return "any"
    if test.margin_from == 0:
        return f"below {test.margin_to:.3g}"
    if test.margin_to == inf:
        return f"above {test.margin_from:.3g}"
    return f"{test.margin_from:.3g} to {test.margin_to:.3g}"


def format_verdict_sentence(test: VerdictRow) -> str:
    """Format a neutral sentence with a test's claim, verdict and effect.

    It is the fallback for prose that was written for a verdict other than this run's.

    Parameters
    ----------
    test : VerdictRow
        The test to format.

    Returns
    -------
    str
        Plain text.
    """
    return (
        f"The claim “{test.wording}” is {format_verdict(test)} "
        f"{BASIS_LABELS[test.basis]} in this run, at {format_effect(test)}."
    )


def describe_verdicts(findings: pd.DataFrame) -> ReportValues:
    """Build the report values of each main test, and the tables of verdicts.

    Parameters
    ----------
    findings : DataFrame
        The table ``findings.csv``, with one row per test.

    Returns
    -------
    ReportValues
        ``outcome.CLAIM`` is the verdict of the claim's first main test.
    """
    main_tests = findings[findings.main]
    values: ReportValues = {}
    for test in main_tests.itertuples():
        values.setdefault(f"outcome.{test.lettered}", format_verdict(test))
        values.update(_describe_main_test(test))
    for paper, tests in main_tests.groupby("paper"):
        values[f"table.verdicts.{paper}"] = _format_main_tests_table(tests)
    values["verdicts.count"] = format_number(len(main_tests))
    values["verdicts.marginal"] = format_number(main_tests.marginal.sum())
    values["table.margins"] = _format_margins_table(main_tests)
    values["table.tests"] = _format_all_tests_table(findings)
    return values


def _describe_main_test(test: FindingRow) -> ReportValues:
    """Build a main test's report values, keyed by its full code and its basis."""
    suffix = f"{test.lettered}.{test.basis}"
    decimals = 2 if test.margin < 1 else 0
    return {
        f"quote.{test.lettered}": typeset_math(f"“{test.quote}”"),
        f"verdict.{suffix}": test.verdict,
        f"plain.{suffix}": typeset_math(format_verdict_sentence(test)),
        f"effect.{suffix}": typeset_math(format_effect(test, in_prose=True)),
        f"marginal.{suffix}": r" \marginal{}" if test.marginal else "",
        f"detectable.{suffix}": format_number(test.detectable, decimals),
        f"margin.{suffix}": f"{test.margin:g}",
    }


def _format_main_tests_table(main_tests: pd.DataFrame) -> str:
    rows = []
    for code, tests in main_tests.groupby("lettered", sort=False):
        link = rf"\addlinespace[2.5pt]\hyperref[claim:{code}]{{{code}}}"
        for index, test in enumerate(tests.itertuples()):
            is_first = index == 0
            cells = [
                link if is_first else "",
                typeset_math(test.wording) if is_first else "",
                test.basis,
                typeset_math(format_effect(test)).replace(" to ", "~to~"),
                _format_short_number(test.detectable),
                format_number(test.recurrence, 2),
                format_colored_verdict(test.verdict, format_verdict(test)),
            ]
            rows.append(cells)
    header = [
        "",
        "Claim",
        "Basis",
        r"Estimate (95\,\% interval)",
        "Finds",
        "Recurs",
        "Verdict",
    ]
    column_spec = "@{}P{0.05}P{0.285}P{0.105}P{0.225}R{0.052}R{0.062}P{0.135}@{}"
    return r"\setlength{\tabcolsep}{3pt}" + format_tabular(column_spec, header, rows)


def _format_margins_table(main_tests: pd.DataFrame) -> str:
    """Format each verdict's margins, input tables and function, grouped by paper."""
    groups = []
    for _, tests in main_tests.groupby("paper", sort=False):
        groups.append([_format_margin_row(test) for test in tests.itertuples()])
    header = ["", "Basis", "Verdict", "Margin", "Holds for", "Table", "Code"]
    column_spec = "@{}P{0.05}P{0.11}P{0.11}P{0.07}P{0.125}P{0.145}P{0.305}@{}"
    return format_longtable(column_spec, header, *groups)


def _format_margin_row(test: FindingRow) -> list[str]:
    table_names = [format_file_name(name) for name in test.tables.split()]
    return [
        rf"\hyperref[claim:{test.lettered}]{{{test.lettered}}}",
        test.basis,
        format_colored_verdict(test.verdict),
        _format_short_number(test.margin),
        format_margin_range(test),
        ", ".join(table_names) if table_names else "none",
        format_file_name(f"{Path(test.file).name}:{test.function}"),
    ]


def _format_all_tests_table(findings: pd.DataFrame) -> str:
    groups = []
    for code, tests in findings.groupby("lettered", sort=False):
        claim = tests.iloc[0]
        wording = typeset_math(claim.wording)
        quote = f"“{claim.quote}” " if claim.quote else ""
        statistic = typeset_math(f"{quote}({claim.source}.) {claim.statistic}")
        heading = [rf"\claim{{{code}}}{{{wording}}}{{{statistic}}}"]
        rows = [_format_test_row(test) for test in tests.itertuples()]
        groups.append([heading, *rows])
    header = [
        "Test; its precondition",
        "Claimed",
        "Margin",
        "Estimate",
        "Interval",
        "Verdict",
    ]
    column_spec = "@{}P{0.365}R{0.07}R{0.06}R{0.075}R{0.155}P{0.2}@{}"
    return format_longtable(column_spec, header, *groups)


def _format_test_row(test: FindingRow) -> list[str]:
    decimals = _choose_decimals(test)
    bounds = format_interval(
        test.estimate, test.low, test.high, decimals, layout="bounds"
    )
    return [
        _format_test_name(test),
        f"${_RELATION_SYMBOLS[test.kind]} {test.target:.4g}$",
        _format_short_number(test.margin),
        typeset_math(format_unicode_number(test.estimate, decimals)),
        typeset_math(bounds),
        format_colored_verdict(test.verdict, format_verdict(test)),
    ]


def _format_test_name(test: FindingRow) -> str:
    """Format a test's setting, in bold for a main test, and its precondition."""
    # A data set's name may come from the user, so it is escaped. The rest is trusted.
    dataset = escape_latex(test.dataset)
    name = format_setting(dataset, typeset_math(test.part), test.basis)
    if test.main:
        if not name:
            name = "main test"
        name = rf"\textbf{{{name}}}"
    if test.precondition:
        name += f"; {typeset_math(test.precondition)}"
    return name


def _format_short_number(value: float) -> str:
    """Format a number for a narrow column: below 0.001, as the nearest power of ten."""
    if 0 < value < 1e-3:
        return f"$10^{{{log10(value):.0f}}}$"
    if 0 < value < 1e-2:
        return format_number(value, 3)
    decimals = 2 if value < 10 else 0
    return format_number(value, decimals)
