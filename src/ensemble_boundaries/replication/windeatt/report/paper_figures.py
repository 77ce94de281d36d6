"""Report values that accompany the replicas of Windeatt's figures."""

import numpy as np
import pandas as pd

from ....reporting.markup import (
    ReportValues,
    format_mean_std,
    format_number,
    format_percent,
    format_tabular,
)
from ....utils.types import NamedArrays
from ..tables import sweeps

_SUBSET_EXPERIMENTS = ("gaussian_recursions", "diabetes_recursions", "cancer_epochs")
_SUBSET_LABELS = {"first": "first", "second": "second", "ics": "ICS"}


def describe_error_curves(partition: pd.DataFrame) -> ReportValues:
    """Build the error rates that the text quotes from Windeatt's Figures 2, 3, 4 and 6.

    Parameters
    ----------
    partition : DataFrame
        The table ``partition.csv``.

    Returns
    -------
    ReportValues
    """
    return {
        **_describe_focus_errors("cancer", sweeps.CANCER_SWEEP, partition),
        **_describe_focus_errors("diabetes", sweeps.DIABETES_SWEEP, partition),
        **_describe_gaussian_votes(partition),
        **_describe_first_and_last_recursion(partition),
    }


def _describe_focus_errors(
    dataset: str, planned_sweep: sweeps.Sweep, partition: pd.DataFrame
) -> ReportValues:
    """Build the test errors at the setting that panels (c) and (d) share."""
    sweep, rows = planned_sweep.match_table(partition)
    slice_rows = rows[rows[sweep.recursion_column] == sweep.slice_value]
    focus_rows = slice_rows[slice_rows[sweep.chain_column] == sweep.focus_value]
    return {
        f"{dataset}.focus": format_number(sweep.focus_value),
        f"{dataset}.at": format_number(sweep.slice_value),
        f"{dataset}.member": format_percent(focus_rows.test_base.mean()),
        f"{dataset}.vote": format_percent(focus_rows.test_vote.mean()),
    }


def _describe_gaussian_votes(partition: pd.DataFrame) -> ReportValues:
    """Build the variation of the vote's test error across repeats and chains."""
    sweep, rows = sweeps.GAUSSIAN_SWEEP.match_table(partition)
    slice_rows = rows[rows[sweep.recursion_column] == sweep.slice_value]
    focus_rows = slice_rows[slice_rows[sweep.chain_column] == sweep.focus_value]
    chain_means = slice_rows.groupby(sweep.chain_column).test_vote.mean()
    return {
        "gaussian.vote.sd": format_number(100 * focus_rows.test_vote.std(), 1),
        "gaussian.vote.low": format_percent(chain_means.min(), 2),
        "gaussian.vote.high": format_percent(chain_means.max(), 2),
    }


def _describe_first_and_last_recursion(partition: pd.DataFrame) -> ReportValues:
    rows = partition[partition.experiment == "diabetes_recursions"]
    means = rows.groupby("recursion")[["test_vote", "ics_fraction"]].mean()
    first = means.iloc[0]
    last = means.iloc[-1]
    return {
        "recursions.first.vote": format_percent(first.test_vote),
        "recursions.first.ics": format_percent(first.ics_fraction),
        "recursions.last.vote": format_percent(last.test_vote),
        "recursions.last.ics": format_percent(last.ics_fraction),
    }


def describe_subsets(subsets: pd.DataFrame) -> ReportValues:
    """Build the table of subset sizes and accuracies in the first recursion.

    That recursion excludes no patterns.

    Parameters
    ----------
    subsets : DataFrame
        The table ``subsets.csv``.

    Returns
    -------
    ReportValues
    """
    gaussian = _select_first_recursion(subsets, "gaussian_recursions")
    remainder = gaussian.second_class1 + gaussian.ics_class1
    groups = [
        _format_subset_rows(_select_first_recursion(subsets, experiment))
        for experiment in _SUBSET_EXPERIMENTS
    ]
    header = ["Ensemble", "Subset", "Class 1", "Class 2", "Members' accuracy"]
    return {
        "gaussian.remainder": format_number(remainder.mean()),
        "table.subsets": format_tabular("llrrr", header, *groups),
    }


def _select_first_recursion(subsets: pd.DataFrame, experiment: str) -> pd.DataFrame:
    """Select one row per repeat: the first recursion of its first chain."""
    rows = subsets[(subsets.experiment == experiment) & (subsets.recursion == 1)]
    return rows.drop_duplicates("repeat")


def _format_subset_rows(rows: pd.DataFrame) -> list[list[str]]:
    first = rows.iloc[0]
    title = f"{first.dataset.capitalize()}, $h = {first.hidden}$, {first.epochs} epochs"
    table_rows = []
    for index, (subset, label) in enumerate(_SUBSET_LABELS.items()):
        class_1 = rows[f"{subset}_class1"]
        class_2 = rows[f"{subset}_class2"]
        n_patterns = class_1.sum() + class_2.sum()
        accuracy = (
            rows[f"{subset}_correct"].sum() / n_patterns if n_patterns else np.nan
        )
        heading = title if index == 0 else ""
        table_rows.append(
            [
                heading,
                label,
                format_mean_std(class_1),
                format_mean_std(class_2),
                format_percent(accuracy),
            ]
        )
    return table_rows


def describe_members(
    subsets: pd.DataFrame, baselines: pd.DataFrame, n_members: int
) -> ReportValues:
    """Build the percentages of members that were discarded, stopped or collapsed.

    Parameters
    ----------
    subsets : DataFrame
        The table ``subsets.csv``, with the counts `stopped` and `collapsed`.
    baselines : DataFrame
        The table ``baselines.csv``, with AdaBoost's count `discarded`.
    n_members : int
        Number of members per ensemble.

    Returns
    -------
    ReportValues
    """
    return {
        "adaboost.discarded": format_percent(baselines.discarded.mean() / n_members),
        "members.stopped": format_percent(subsets.stopped.mean() / n_members),
        "members.collapsed": format_percent(subsets.collapsed.mean() / n_members),
    }


def describe_example(examples: NamedArrays) -> ReportValues:
    """Build the values on the example ensemble in the replica of Figure 5.

    Parameters
    ----------
    examples : NamedArrays
        Has `ics_number`, and `vote`, a 2-D grid whose sign is the predicted class.

    Returns
    -------
    ReportValues
        Which ICS is plotted, and whether the vote's decision boundary is open, meaning
        that both classes reach the edge of the grid.
    """
    vote = examples["vote"] > 0
    edge = np.concatenate([vote[0], vote[-1], vote[:, 0], vote[:, -1]])
    is_open = edge.any() and not edge.all()
    return {
        "example.ics.number": format_number(examples["ics_number"]),
        "example.open": str(is_open),
    }
