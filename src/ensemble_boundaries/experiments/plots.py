"""Plots of trials' error rates, shared by the replication and the `analyse` command."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..reporting.plotting import (
    ENSEMBLE_STYLE,
    GREY,
    MEMBER_STYLE,
    SeriesStyle,
    create_subplots,
    draw_forest_plot,
    format_count,
    label_panels,
    make_legend_handle,
)
from .labels import METHOD_LABELS

_AXIS_LABELS = {
    "epochs": "Epochs",
    "hidden": "Hidden nodes $h$",
    "k": "Parts of the ICS, $k$",
    "recursion": "Recursion",
}
_N_SUBPLOT_COLUMNS = 3
ERROR_BAR_OFFSET = 0.05
"""Horizontal offset of the test curves, so that their error bars do not overlap."""
COMBINING_LEGEND_HANDLES = [
    make_legend_handle("mean member", linestyle="", **MEMBER_STYLE),
    make_legend_handle("vote", linestyle="", **ENSEMBLE_STYLE),
    make_legend_handle("training", color=GREY, linestyle="--"),
    make_legend_handle("test", color=GREY),
]


def draw_member_and_vote_errors(ax: Axes, rows: pd.DataFrame, x_column: str) -> None:
    """Draw the training and test error curves of the mean member and of the vote.

    Parameters
    ----------
    ax : Axes
        Axes to draw on.
    rows : DataFrame
        Trial rows with the error rates `train_base`, `test_base`, `train_vote` and
        `test_vote`, in [0, 1].
    x_column : {"epochs", "hidden", "k", "recursion"}
        Column for the x-axis.
    """
    series = (
        ("train_base", "test_base", MEMBER_STYLE, -ERROR_BAR_OFFSET),
        ("train_vote", "test_vote", ENSEMBLE_STYLE, ERROR_BAR_OFFSET),
    )
    for train_column, test_column, style, x_offset in series:
        draw_error_curve(ax, rows, x_column, train_column, style)
        draw_error_curve(
            ax, rows, x_column, test_column, style, error_bars=True, x_offset=x_offset
        )


def draw_error_curve(
    ax: Axes,
    rows: pd.DataFrame,
    x_column: str,
    y_column: str,
    style: SeriesStyle,
    *,
    error_bars: bool = False,
    x_offset: float = 0,
) -> None:
    """Draw the mean of a rate over repeats, in per cent.

    Parameters
    ----------
    ax : Axes
        Axes to draw on.
    rows : DataFrame
        Trial rows. Those with equal values of `x_column` are averaged.
    x_column : {"epochs", "hidden", "k", "recursion"}
        Column for the x-axis. Epochs are on a log2 scale, and values of k are evenly
        spaced.
    y_column : str
        Column with a rate in [0, 1]. The curve is dashed if the name starts with
        "train".
    style : SeriesStyle
        Colour and marker of the curve.
    error_bars : bool, default=False
        Whether to draw bars of ± one standard deviation.
    x_offset : float, default=0
        Horizontal offset of the curve, in data coordinates after the scaling of
        `x_column`.
    """
    x_values, x_indices = np.unique(rows[x_column], return_inverse=True)
    if x_column == "k":
        # A categorical axis can show k = ∞.
        ticks = np.arange(len(x_values))
    elif x_column == "epochs":
        ticks = np.log2(x_values)
    else:
        ticks = x_values

    line_kwargs = dict(style, markeredgecolor=style["color"], errorbar=None)
    if y_column.startswith("train"):
        line_kwargs.update(linestyle="--", markerfacecolor="white")
    if error_bars:
        line_kwargs.update(errorbar="sd", err_style="bars", err_kws={"elinewidth": 0.6})
    percentages = 100 * rows[y_column].to_numpy()
    sns.lineplot(x=ticks[x_indices] + x_offset, y=percentages, ax=ax, **line_kwargs)

    ax.set_xticks(ticks, [format_count(value) for value in x_values])
    ax.set(xlabel=_AXIS_LABELS[x_column], ylabel="Error (%)")
    ax.set_xlim(ticks[0] - 0.5, ticks[-1] + 0.5)


def plot_methods_by_dataset(
    estimates: pd.DataFrame, labels: Mapping[str, str], xlabel: str
) -> Figure:
    """Plot one forest plot of the methods per data set, three to a row.

    Parameters
    ----------
    estimates : DataFrame
        One row per data set and method, with the columns `dataset`, `method`,
        `estimate`, `low` and `high`.
    labels : mapping of str to str
        Display label of each data set.
    xlabel : str
        Label of the shared x-axis.

    Returns
    -------
    Figure
        The grid of forest plots.
    """
    dataset_groups = estimates.groupby("dataset")
    n_rows = math.ceil(dataset_groups.ngroups / _N_SUBPLOT_COLUMNS)
    height = 0.3 + 1.3 * n_rows
    figure, axes = create_subplots(n_rows, _N_SUBPLOT_COLUMNS, height=height)
    titles = []
    for index, (dataset, rows) in enumerate(dataset_groups):
        is_first_column = index % _N_SUBPLOT_COLUMNS == 0
        method_labels = rows.method.map(METHOD_LABELS) if is_first_column else []
        draw_forest_plot(axes[index], rows, method_labels)
        titles.append(labels[dataset])
    for unused_ax in axes[dataset_groups.ngroups :]:
        unused_ax.remove()
    figure.supxlabel(xlabel, fontsize="medium")
    label_panels(figure.axes, *titles)
    return figure
