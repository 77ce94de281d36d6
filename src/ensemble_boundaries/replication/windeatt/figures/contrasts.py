"""Figures of the paired contrasts: overfitting, baselines and named readings."""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....datasets.catalogue import WINDEATT_DATASETS
from ....experiments.gains import select_finite_k, select_infinite_k
from ....experiments.plots import draw_error_curve, plot_methods_by_dataset
from ....reporting.plotting import (
    add_legend_below,
    create_subplots,
    draw_forest_plot,
    draw_vertical_guide,
    label_panels,
    make_legend_handle,
    make_level_styles,
    make_verdict_handles,
)
from ..studies.readings import FORCED_SIGN, NAMED_READINGS, STANDARD_READING
from ..tables.labels import READING_LABELS
from ..tables.selection import select_later_recursions


class _TopicColumn(NamedTuple):
    """One column of `plot_assumptions_forest`, for the findings of one topic."""

    topic: str
    title: str
    xlabel: str


_TOPIC_COLUMNS = (
    _TopicColumn("combining", "Combining", "Gain (points)"),
    _TopicColumn("leaving out", "Leaving out", "Gain (points)"),
    _TopicColumn("first", "First subsets", "Right (%)"),
    _TopicColumn("second", "Second subsets", "Right (%)"),
)


def plot_overfitting_curves(
    contrasts: pd.DataFrame, labels: Mapping[str, str]
) -> Figure:
    """Plot the vote's test error along the chains that are designed to overfit.

    Parameters
    ----------
    contrasts : DataFrame
        The table `contrasts.csv`.
    labels : mapping of str to str
        Display label of each data set.

    Returns
    -------
    Figure
        One column per data set of the paper. The top row is the standard reading, and
        the bottom row the reading `forced_sign`.
    """
    readings = (STANDARD_READING, FORCED_SIGN)
    figure, axes = create_subplots(len(readings), len(WINDEATT_DATASETS), height=3.3)
    control_style, ics_style = make_level_styles(2)
    titles = []
    grid_keys = itertools.product(readings, WINDEATT_DATASETS)
    for ax, (reading, dataset) in zip(axes, grid_keys, strict=True):
        chain_rows = select_later_recursions(contrasts, "overfitting", reading)
        rows = chain_rows[chain_rows.dataset == dataset]
        if rows.epochs.nunique() > 1:
            x_column = "epochs"
            titles.append(f"{labels[dataset]}, $h$ = {rows.hidden.max()}")
        else:
            x_column = "hidden"
            titles.append(f"{labels[dataset]}, {rows.epochs.max()} epochs")
        controls = select_infinite_k(rows)
        draw_error_curve(ax, controls, x_column, "test_vote", control_style)
        draw_error_curve(ax, select_finite_k(rows), x_column, "test_vote", ics_style)
        ax.set_ylabel("")
        if dataset == WINDEATT_DATASETS[0]:
            ax.set_ylabel(f"{READING_LABELS[reading].capitalize()}:\ntest error (%)")
    handles = [
        make_legend_handle("nothing left out", **control_style),
        make_legend_handle("ICS left out", **ics_style),
    ]
    add_legend_below(figure, handles)
    label_panels(axes, *titles)
    return figure


def plot_method_comparison(
    comparisons: pd.DataFrame, labels: Mapping[str, str]
) -> Figure:
    """Plot each method's test error minus that of the ICS method.

    Parameters
    ----------
    comparisons : DataFrame
        The table `comparisons.csv`.
    labels : mapping of str to str
        Display label of each data set.

    Returns
    -------
    Figure
        One forest plot per data set, in percentage points.
    """
    differences = comparisons[comparisons.measure == "over_ics"]
    differences = differences[differences.method != "ics"]
    xlabel = "Test error difference from leaving out the ICS (points)"
    figure = plot_methods_by_dataset(differences, labels, xlabel)
    for ax in figure.axes:
        draw_vertical_guide(ax)
    return figure


def plot_assumptions_forest(
    findings: pd.DataFrame, labels: Mapping[str, str]
) -> Figure:
    """Plot the findings on W1, W2 and W6 under each named reading.

    Parameters
    ----------
    findings : DataFrame
        Output of `build_assumptions_table`.
    labels : mapping of str to str
        Display label of each data set.

    Returns
    -------
    Figure
        Grid of forest plots, with one row per data set and one column per topic.
    """
    datasets = findings.dataset.unique()
    n_columns = len(_TOPIC_COLUMNS)
    height = 0.7 + len(datasets) * (0.15 + 0.17 * len(NAMED_READINGS))
    figure, axes = create_subplots(len(datasets), n_columns, height, sharex="col")
    groups = findings.groupby(["dataset", "topic"])
    for row_index, dataset in enumerate(datasets):
        for column_index, column in enumerate(_TOPIC_COLUMNS):
            ax = axes[row_index * n_columns + column_index]
            rows = groups.get_group((dataset, column.topic))
            _draw_readings(ax, rows, show_labels=column_index == 0)
            if row_index == 0:
                ax.set_title(column.title)
            if row_index == len(datasets) - 1:
                ax.set_xlabel(column.xlabel)
            if column_index == 0:
                ax.set_ylabel(labels[dataset], weight="bold")
    is_plotted = findings.topic.isin([column.topic for column in _TOPIC_COLUMNS])
    add_legend_below(figure, make_verdict_handles(findings[is_plotted].verdict))
    return figure


def _draw_readings(ax: Axes, rows: pd.DataFrame, show_labels: bool) -> None:
    """Draw one test's interval per reading, and shade target ± margin."""
    reading_labels = [NAMED_READINGS[name].label for name in rows.variant]
    draw_forest_plot(ax, rows, reading_labels if show_labels else [])
    target = rows.target.iloc[0]
    margin = rows.margin.iloc[0]
    ax.axvspan(target - margin, target + margin, color="0.92", linewidth=0, zorder=0)
    draw_vertical_guide(ax, target)
    ax.use_sticky_edges = False
