"""Build the result tables and the text summary for a user's table."""

from collections.abc import Sequence

import pandas as pd

from ..experiments.comparisons import compare_with_ics, substitute_member_error
from ..experiments.gains import compute_percent_by_repeat
from ..experiments.labels import METHOD_LABELS
from ..experiments.trials import NO_EXCLUSION
from ..reporting.markup import format_interval
from ..stats.estimates import estimate_mean
from .differences import describe_difference
from .sanitization import join_printable_lines
from .stored_types import TableMetadata

# The order of the keys is the order of the methods in every table.
METHOD_DISPLAY_NAMES = {
    "majority": "majority class",
    "logistic": "logistic regression",
    "forest": "random forest",
    **METHOD_LABELS,
}
_ERROR_COLUMNS = [
    *("repeat", "method", "recursion", "hidden", "epochs"),
    *("train_base", "train_vote", "test_base", "test_vote"),
]
_METHOD_LEGEND = [
    "“ICS left out” is Windeatt's method: each network trains without a part of the",
    "inconsistently classified set (ICS), the rows that the previous ensemble got",
    "neither clearly right nor clearly wrong. “k = ∞” trains on all training rows.",
    "A positive difference means more errors than “ICS left out”. The intervals hold",
    "together with 95 % confidence, over random splits of these rows.",
]


def build_errors_table(study_rows: pd.DataFrame) -> pd.DataFrame:
    """Build the table for `errors.csv`.

    Parameters
    ----------
    study_rows : DataFrame
        Results of the studies of one table, with a row per repeat, method and
        recursion.

    Returns
    -------
    DataFrame
        The same rows, with the error rates overall and per class, as fractions.
    """
    class_columns = study_rows.filter(like="test_class_").columns
    return _rename_control_method(study_rows)[[*_ERROR_COLUMNS, *class_columns]]


def _rename_control_method(study_rows: pd.DataFrame) -> pd.DataFrame:
    """Give the control (k = ∞) its published method name, "infinite"."""
    return study_rows.assign(method=study_rows.method.replace(NO_EXCLUSION, "infinite"))


def build_comparison_table(
    study_rows: pd.DataFrame, class_labels: Sequence[object] = ()
) -> pd.DataFrame:
    """Compare the methods' test errors at the last recursion.

    Parameters
    ----------
    study_rows : DataFrame
        Results on one data set, with a row per repeat, method and recursion.
    class_labels : sequence, default=()
        Labels in the order of the class indices. If empty, no errors per class are
        reported.

    Returns
    -------
    DataFrame
        An estimate and its interval for each `method` and `measure`. The measures are
        "error" and "error on <label>", in per cent, and "over_ics": the method's error
        minus that with the ICS excluded, in percentage points.
    """
    is_last_recursion = study_rows.recursion == study_rows.recursion.max()
    last_rows = _rename_control_method(study_rows[is_last_recursion])
    rows_by_method = dict(list(last_rows.groupby("method")))
    single_network_rows = substitute_member_error(rows_by_method["infinite"])
    compared_rows = {**rows_by_method, "single": single_network_rows}
    methods = [method for method in METHOD_DISPLAY_NAMES if method in compared_rows]
    records = compare_with_ics({method: compared_rows[method] for method in methods})

    for method, method_rows in rows_by_method.items():
        for class_index, label in enumerate(class_labels):
            errors = compute_percent_by_repeat(method_rows, f"test_class_{class_index}")
            estimate = estimate_mean(errors)
            records.append(estimate.to_row(method=method, measure=f"error on {label}"))
    return pd.DataFrame(records)


def build_multiclass_tables(study_rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Compare the methods on each of Proben1's multiclass data sets.

    Parameters
    ----------
    study_rows : DataFrame
        Results of the study "multiclass".

    Returns
    -------
    dict of str to DataFrame
        Under "multiclass", the data sets' comparison tables with a `dataset` column.
    """
    comparisons = {
        dataset: build_comparison_table(dataset_rows)
        for dataset, dataset_rows in study_rows.groupby("dataset")
    }
    table = pd.concat(comparisons, names=["dataset"]).reset_index("dataset")
    return {"multiclass": table}


def pivot_class_errors(
    comparison: pd.DataFrame, class_labels: Sequence[object]
) -> pd.DataFrame:
    """Pivot the test errors per class into a class-by-method table.

    Parameters
    ----------
    comparison : DataFrame
        Result of `build_comparison_table` for `class_labels`.
    class_labels : sequence
        Class labels, in the order of the result's rows.

    Returns
    -------
    DataFrame of shape (n_classes, n_methods)
        Test errors in per cent. Methods without errors per class are omitted.
    """
    table = comparison.pivot(index="measure", columns="method", values="estimate")
    table = table.loc[[f"error on {label}" for label in class_labels]].dropna(axis=1)
    table = table.set_axis([str(label) for label in class_labels])
    return table[[method for method in METHOD_DISPLAY_NAMES if method in table]]


def format_summary(
    metadata: TableMetadata,
    comparison: pd.DataFrame,
    ics_rows: pd.DataFrame,
    suspicious_rows: pd.DataFrame,
) -> str:
    """Format the text of `summary.txt`, which `analyse` also prints.

    Parameters
    ----------
    metadata : TableMetadata
        The table's names, class counts and notes.
    comparison : DataFrame
        Result of `judge_differences`, including the errors per class.
    ics_rows, suspicious_rows : DataFrame
        Results of `build_flagged_row_tables`. Only their lengths are used.

    Returns
    -------
    str
        Lines of printable characters, each ending in a newline.
    """
    title = (
        f"{metadata['file']}: {sum(metadata['counts']):,} rows, "
        f"{len(metadata['features']):,} features, "
        f"{len(metadata['classes'])} classes of {metadata['target']}"
    )
    lines = [title]
    lines += [f"  {note}" for note in metadata["notes"]]
    lines += ["", *_format_method_lines(comparison)]
    lines += ["", *_METHOD_LEGEND]

    class_errors = pivot_class_errors(comparison, metadata["classes"])
    class_errors = class_errors.rename(columns=METHOD_DISPLAY_NAMES)
    class_errors = class_errors.rename_axis(columns=None)
    lines += ["", "Test error per class (%)"]
    lines += class_errors.to_string(float_format="%.1f").split("\n")

    row_counts = (
        f"Rows in the ICS: {len(ics_rows):,}. "
        f"Suspicious (possibly mislabelled) rows: {len(suspicious_rows):,}."
    )
    lines += ["", row_counts]
    return join_printable_lines(lines) + "\n"


def _format_method_lines(comparison: pd.DataFrame) -> list[str]:
    """Format each method's test error and its difference from the ICS method."""
    estimates = comparison.set_index(["measure", "method"])
    difference_header = "difference from “ICS left out” (points)"
    lines = [f"{'method':<21}test error   {difference_header}"]
    for method, difference in estimates.loc["over_ics"].iterrows():
        error = estimates.estimate["error", method]
        line = f"{METHOD_DISPLAY_NAMES[method]:<20}{error:>9.1f} %"
        if method != "ics":
            interval = format_interval(
                difference.estimate, difference.low, difference.high, decimals=1
            )
            line += f"   {interval:<26}{describe_difference(difference)}"
        lines.append(line)
    return lines
