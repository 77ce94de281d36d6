"""Report values on the paired contrasts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ....experiments.labels import METHOD_LABELS
from ....reporting.escaping import escape_latex
from ....reporting.markup import (
    ReportValues,
    format_half_width,
    format_list,
    format_number,
    format_numbers,
    format_tabular,
    typeset_math,
)
from ....stats.estimates import Estimate
from ....stats.margins import Margin
from ..claims.evidence import MIN_ICS_PERCENT, MIN_TRAINED_EPOCHS, get_dataset_margin
from ..studies.designs import ChainGrid, ContrastDesign
from ..studies.readings import BEST_FITTING_READINGS, NAMED_READINGS, STANDARD_READING

# A data set's name may come from the user. Only these characters are safe in a key.
_SAFE_KEY_PATTERN = r"[a-z' ]*"


def describe_protocol(
    designs: Mapping[str, ContrastDesign], contrasts: pd.DataFrame, margin: Margin
) -> ReportValues:
    """Build the table of each data set's chains, and the protocol's constants.

    Parameters
    ----------
    designs : mapping of str to ContrastDesign
        Design by data set name.
    contrasts : DataFrame
        The table ``contrasts.csv``.
    margin : Margin
        The margin of W2, in percentage points.

    Returns
    -------
    ReportValues
    """
    groups = []
    for name, design in designs.items():
        rows = contrasts[contrasts.dataset == name]
        groups.append(
            _format_design_rows(design, rows, get_dataset_margin(margin, name))
        )
    other_readings = [
        reading.description
        for name, reading in NAMED_READINGS.items()
        if name != STANDARD_READING
    ]
    header = ["Data", "Chain", "$h$", "Epochs", "$k$", "Repeats", "Margin"]
    return {
        "table.contrasts": format_tabular(
            "@{}P{0.09}lP{0.19}P{0.18}rrr@{}", header, *groups
        ),
        "trained.epochs": format_number(MIN_TRAINED_EPOCHS),
        "ics.smallest": format_number(MIN_ICS_PERCENT, 1),
        "named.readings": typeset_math(format_list(other_readings)),
    }


def _format_design_rows(
    design: ContrastDesign, rows: pd.DataFrame, margin: float
) -> list[list[str]]:
    label = escape_latex(design.dataset.label)
    setting = ChainGrid(design.setting.hidden, design.setting.epochs, design.chain.k)
    return [
        [
            label,
            "the paper's chain",
            *_format_grid(design.chain),
            _format_repeats(rows, "chain"),
            f"{margin:g}",
        ],
        [
            "",
            "made to overfit",
            *_format_grid(design.overfitting),
            _format_repeats(rows, "overfitting"),
            "",
        ],
        ["", "setting", *_format_grid(setting), _format_repeats(rows, "setting"), ""],
    ]


def _format_repeats(rows: pd.DataFrame, study: str) -> str:
    """Format the repeats of the standard and, in brackets, the best-fitting reading."""
    n_repeats = rows[rows.study == study].groupby("variant").repeat.nunique()
    best_reading = BEST_FITTING_READINGS[0]
    standard_text = format_number(n_repeats[STANDARD_READING])
    if best_reading not in n_repeats:
        return standard_text
    return f"{standard_text} ({format_number(n_repeats[best_reading])})"


def _format_grid(grid: ChainGrid) -> list[str]:
    values = (grid.hidden, grid.epochs, grid.k)
    return [format_numbers(np.atleast_1d(value)) for value in values]


def describe_methods(
    comparisons: pd.DataFrame, labels: Mapping[str, str]
) -> ReportValues:
    """Build the table of each method's test error on each data set.

    Parameters
    ----------
    comparisons : DataFrame
        The table ``comparisons.csv``.
    labels : mapping of str to str
        Display label by data set name.

    Returns
    -------
    ReportValues
    """
    errors = comparisons[comparisons.measure == "error"]
    table_rows = []
    for dataset, rows in errors.groupby("dataset"):
        cells = [
            format_half_width(Estimate.from_row(row), 2) for row in rows.itertuples()
        ]
        table_rows.append([escape_latex(labels[dataset]), *cells])
    methods = [typeset_math(label) for label in METHOD_LABELS.values()]
    column_spec = "@{}P{0.1}" + "R{0.12}" * len(methods) + "@{}"
    return {
        "table.methods": format_tabular(column_spec, ["Data", *methods], table_rows)
    }


def describe_supporting_tests(findings: pd.DataFrame) -> ReportValues:
    """Build the report values of the tests that have a `topic`.

    Parameters
    ----------
    findings : DataFrame
        The table ``findings.csv``.

    Returns
    -------
    ReportValues
        Each estimate under ``support.CLAIM.TOPIC.DATASET``, and its verdict under that
        key followed by ``.verdict``.
    """
    with_topic = findings[findings.topic != ""]
    quotable = with_topic[with_topic.dataset.str.fullmatch(_SAFE_KEY_PATTERN)]
    values = {}
    # Iterate in reverse, so that the first of several tests with the same key wins.
    for test in quotable.iloc[::-1].itertuples():
        key = f"support.{test.lettered}.{test.topic}.{test.dataset}"
        decimals = 0 if test.unit.startswith(("%", "patterns")) else 2
        values[key] = format_number(test.estimate, decimals)
        values[f"{key}.verdict"] = test.verdict
    return values
