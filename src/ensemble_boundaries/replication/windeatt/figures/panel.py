"""Figures of each method's gain on the panel of public data sets."""

from collections.abc import Mapping
from textwrap import fill
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, NullLocator, ScalarFormatter

from ....datasets.panel import CLASSIC_GROUP
from ....reporting.plotting import (
    create_subplots,
    draw_forest_plot,
    draw_placeholder,
    draw_vertical_guide,
)
from ..tables.labels import CLASSIC_LABELS, STRATEGY_LABELS, format_noise_label


class _GridRow(NamedTuple):
    """One row of forest plots: one group of data sets at one level of label noise."""

    title: str
    gains: pd.DataFrame
    pooled_gains: pd.DataFrame


def plot_panel_gains(gains: pd.DataFrame, pooled: pd.DataFrame, picked: str) -> Figure:
    """Plot the gains on the exploring and the confirming half of the panel.

    Parameters
    ----------
    gains : DataFrame
        The table `panel.csv`.
    pooled : DataFrame
        The table `panel_pooled.csv`.
    picked : str
        The config value `panel.picked`: the exclusion strategy that was selected for
        the confirming half.

    Returns
    -------
    Figure
        Grid of forest plots, with one row per half in this run and one column per
        method.
    """
    strategies = ("ics", "random", picked)
    method_titles = {strategy: STRATEGY_LABELS[strategy] for strategy in strategies}
    method_titles["bagging"] = CLASSIC_LABELS["bagging"]
    method_titles["logistic"] = CLASSIC_LABELS["logistic"]
    grid_rows = []
    for half in ("exploring", "confirming"):
        rows = gains[gains.half == half]
        if not rows.empty:
            title = f"{half.capitalize()} half"
            grid_rows.append(_GridRow(title, rows, pooled[pooled.half == half]))
    return _plot_forest_grid(grid_rows, method_titles)


def plot_classic_gains(gains: pd.DataFrame, pooled: pd.DataFrame) -> Figure:
    """Plot the gains on the classic data sets.

    Parameters
    ----------
    gains : DataFrame
        The table `panel.csv`.
    pooled : DataFrame
        The table `panel_pooled.csv`.

    Returns
    -------
    Figure
        Grid of forest plots, with one row per level of label noise and one column per
        method.
    """
    classic_pooled = pooled[pooled.half == CLASSIC_GROUP]
    grid_rows = []
    for noise, rows in gains[gains.half == CLASSIC_GROUP].groupby("noise"):
        pooled_rows = classic_pooled[classic_pooled.noise == noise]
        grid_rows.append(_GridRow(format_noise_label(noise), rows, pooled_rows))
    return _plot_forest_grid(grid_rows, CLASSIC_LABELS)


def _plot_forest_grid(
    grid_rows: list[_GridRow], method_titles: Mapping[str, str]
) -> Figure:
    """Plot one forest plot per grid row and method, or a placeholder if no rows."""
    if not grid_rows:
        figure, (ax,) = create_subplots(1, 1, height=0.5)
        draw_placeholder(ax)
        return figure

    # A forest plot has one interval per data set, and one for the mean.
    interval_counts = [grid_row.gains.dataset.nunique() + 1 for grid_row in grid_rows]
    n_columns = len(method_titles)
    figure, axes = create_subplots(
        len(grid_rows),
        n_columns,
        height=1 + 0.115 * sum(interval_counts),
        sharex=True,
        height_ratios=interval_counts,
    )
    for row_index, (row_title, gains, pooled_gains) in enumerate(grid_rows):
        for column_index, (method, method_title) in enumerate(method_titles.items()):
            ax = axes[row_index * n_columns + column_index]
            rows = gains[gains.method == method]
            pooled_row = pooled_gains[pooled_gains.method == method]
            if rows.empty:
                # The oracle runs only with label noise.
                ax.set_axis_off()
            else:
                _draw_dataset_gains(ax, rows, pooled_row, show_labels=column_index == 0)
            if row_index == 0:
                ax.set_title(fill(method_title, width=11), loc="center")
            if column_index == 0:
                ax.set_ylabel(row_title, weight="bold")
    _set_asinh_xscale(axes[0])
    figure.supxlabel("Gain over leaving nothing out (points)", fontsize="medium")
    return figure


def _draw_dataset_gains(
    ax: Axes, rows: pd.DataFrame, pooled_row: pd.DataFrame, show_labels: bool
) -> None:
    """Draw each data set's gain, then the pooled mean on a grey band."""
    labels = [
        _format_dataset_label(row.dataset, row.classes) for row in rows.itertuples()
    ]
    labels.append("mean")
    estimates = pd.concat([rows, pooled_row])[["estimate", "low", "high"]]
    draw_forest_plot(ax, estimates, labels if show_labels else [])
    mean_index = len(rows)
    ax.axhspan(mean_index - 0.5, mean_index + 0.5, color="0.88", linewidth=0, zorder=-1)
    draw_vertical_guide(ax)


def _format_dataset_label(dataset: str, n_classes: int) -> str:
    """Return the data set's display name, with `n_classes` if it exceeds 2."""
    name = dataset.replace("_", " ")
    if n_classes > 2:
        return f"{name} ({n_classes} classes)"
    return name


def _set_asinh_xscale(ax: Axes) -> None:
    """Make the shared x-axis linear near 0, and logarithmic for large gains."""
    ax.set_xscale("asinh", linear_width=1)
    ax.xaxis.set_major_locator(FixedLocator([-3, 0, 3]))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter(ScalarFormatter())
