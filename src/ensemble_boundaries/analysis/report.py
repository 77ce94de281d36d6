"""Format the LaTeX values for the report section on a user's table."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..provenance.config_validation import FULL_RUN_SIZES
from ..reporting.escaping import escape_latex
from ..reporting.markup import (
    ReportValues,
    format_half_width,
    format_interval,
    format_longtable,
    format_number,
    format_numbers,
    format_percent,
    format_tabular,
    typeset_math,
)
from ..stats.estimates import Estimate
from ..utils.types import IntArray, Settings
from .differences import describe_difference
from .flagged_rows import build_flagged_row_tables, count_ics_minority, decode_rows
from .stored_types import RowVotes, TableData, TableMetadata
from .summary import METHOD_DISPLAY_NAMES, pivot_class_errors

_MAX_FEATURE_NAMES = 60
_MAX_PREVIEW_ROWS = 10
_MAX_PREVIEW_VALUES = 5
_MAX_PREVIEW_CLASSES = 3


def build_report_results(
    data: TableData,
    row_votes: RowVotes,
    metadata: TableMetadata,
    comparison: pd.DataFrame,
    settings: Settings,
) -> ReportValues:
    """Build the values that `paper/sections/own_table.tex` reads for one table.

    Parameters
    ----------
    data : TableData
        The table's encoded rows.
    row_votes : RowVotes
        Result of `compute_row_votes`.
    metadata : TableMetadata
        The table's names, class counts, notes and schema.
    comparison : DataFrame
        Result of `judge_differences`, including the errors per class.
    settings : mapping
        The config's `analysis` section, plus `members`.

    Returns
    -------
    ReportValues
        LaTeX text, under keys that start with `own.`. The section of each table
        redefines the same keys.
    """
    values = {}
    for name in ("hidden", "epochs", "k", "repeats", "members"):
        values[name] = format_numbers(np.atleast_1d(settings[name]))
    values.update(_describe_table(metadata))

    class_errors = pivot_class_errors(comparison, metadata["classes"])
    values["by.class"] = _format_class_error_table(class_errors)
    values["folds"] = format_number(int(row_votes["folds"]))
    values["collapsed"] = format_percent(float(row_votes["collapsed"]))
    values["methods"] = _format_method_table(comparison)

    ics_rows, suspicious_rows = build_flagged_row_tables(data, row_votes, metadata)
    values["hard.count"] = format_number(len(suspicious_rows))
    values["hard.rows"] = _format_suspicious_rows(
        suspicious_rows, data, row_votes, metadata
    )
    values.update(_describe_ics(ics_rows, data, row_votes, metadata))
    if settings["members"] < FULL_RUN_SIZES["members"]:
        values["quick"] = ""
    return {f"own.{name}": value for name, value in values.items()}


def _describe_table(metadata: TableMetadata) -> ReportValues:
    """Format the table's name, size, classes, features and notes."""
    class_descriptions = [
        f"{escape_latex(str(label))} ({format_number(count)})"
        for label, count in zip(metadata["classes"], metadata["counts"], strict=True)
    ]
    feature_names = metadata["features"]
    feature_list = ", ".join(map(escape_latex, feature_names[:_MAX_FEATURE_NAMES]))
    if len(feature_names) > _MAX_FEATURE_NAMES:
        feature_list += ", and others"
    notes = " ".join(escape_latex(note) for note in metadata["notes"])
    if not notes:
        notes = "Nothing had to be encoded, imputed or excluded."
    return {
        "file": escape_latex(metadata["file"]),
        "target": escape_latex(metadata["target"]),
        "rows": format_number(sum(metadata["counts"])),
        "classes": ", ".join(class_descriptions),
        "features": format_number(len(feature_names)),
        "names": feature_list,
        "notes": notes,
    }


def _format_method_table(comparison: pd.DataFrame) -> str:
    """Tabulate each method's test error and its difference from the ICS method."""
    estimates = comparison.set_index(["method", "measure"])
    table_rows = []
    for method in comparison.method[comparison.measure == "error"]:
        error = Estimate.from_row(estimates.loc[method, "error"])
        cells = [
            typeset_math(METHOD_DISPLAY_NAMES[method]),
            format_half_width(error, 1),
        ]
        if method == "ics":
            cells += ["", ""]
        else:
            difference = estimates.loc[method, "over_ics"]
            interval = format_interval(
                difference.estimate, difference.low, difference.high, 1, latex=True
            )
            cells += [interval, describe_difference(difference)]
        table_rows.append(cells)
    difference_title = "Difference from ``ICS left out'' (points)"
    header = ["Method", r"Test error (\%)", difference_title, "Outcome"]
    return format_tabular("lrrl", header, table_rows)


def _format_class_error_table(class_errors: pd.DataFrame) -> str:
    """Tabulate the test errors, with a row per class and a column per method."""
    table_rows = []
    for label, errors in class_errors.iterrows():
        cells = [format_number(error, 1) for error in errors]
        table_rows.append([escape_latex(label), *cells])
    method_names = [
        typeset_math(METHOD_DISPLAY_NAMES[method]) for method in class_errors.columns
    ]
    column_spec = "P{0.2}" + "R{0.11}" * len(method_names)
    return format_longtable(column_spec, ["Class", *method_names], table_rows)


def _format_suspicious_rows(
    suspicious_rows: pd.DataFrame,
    data: TableData,
    row_votes: RowVotes,
    metadata: TableMetadata,
) -> str:
    """Tabulate the most suspicious rows, with their out-of-fold votes."""
    class_labels = [escape_latex(str(label)) for label in metadata["classes"]]
    votes_by_row = {
        index: _format_vote_counts(row_votes["votes"][index], class_labels)
        for index in suspicious_rows.index[:_MAX_PREVIEW_ROWS]
    }
    return _format_row_preview("Members' votes", votes_by_row, data, metadata)


def _describe_ics(
    ics_rows: pd.DataFrame,
    data: TableData,
    row_votes: RowVotes,
    metadata: TableMetadata,
) -> ReportValues:
    """Count the rows of the ICS, and tabulate those that divide the members most."""
    is_divided = count_ics_minority(row_votes)[ics_rows.index] > 0
    n_members = row_votes["ics_votes"][0].sum()
    votes_by_row = {
        index: f"{row_votes['ics_correct_counts'][index]} of {n_members}"
        for index in ics_rows.index[is_divided][:_MAX_PREVIEW_ROWS]
    }
    n_unanimous = np.sum(~is_divided)
    return {
        "ics.count": format_number(len(ics_rows)),
        "ics.unanimous": format_number(n_unanimous) if n_unanimous else "none",
        "ics.rows": _format_row_preview("Members right", votes_by_row, data, metadata),
    }


def _format_row_preview(
    votes_title: str,
    votes_by_row: Mapping[int, str],
    data: TableData,
    metadata: TableMetadata,
) -> str:
    """Tabulate rows with their formatted votes, or return "" if there are none."""
    if not votes_by_row:
        return ""
    row_indices = np.array(list(votes_by_row))
    table_rows = []
    for index, values in decode_rows(data["inputs"], row_indices, metadata).iterrows():
        label = metadata["classes"][data["classes"][index]]
        cells = [
            str(data["lines"][index]),
            escape_latex(str(label)),
            votes_by_row[index],
            _format_value_preview(values),
        ]
        table_rows.append(cells)
    header = ["Line", "Label", votes_title, "Values"]
    return format_tabular("rP{0.14}P{0.22}P{0.46}", header, table_rows)


def _format_vote_counts(votes: IntArray, class_labels: Sequence[str]) -> str:
    """List the classes with the most votes, as "label: count"."""
    top_classes = np.argsort(-votes, kind="stable")[:_MAX_PREVIEW_CLASSES]
    return ", ".join(
        f"{class_labels[index]}: {votes[index]}"
        for index in top_classes
        if votes[index] > 0
    )


def _format_value_preview(values: pd.Series) -> str:
    """List the first few values of a row, as "column: value"."""
    entries = []
    for column_name, value in values.head(_MAX_PREVIEW_VALUES).items():
        text = f"{value:g}" if isinstance(value, float) else str(value)
        entries.append(f"{column_name}: {text}")
    if len(values) > _MAX_PREVIEW_VALUES:
        entries.append("…")
    return escape_latex(", ".join(entries))
