"""Windeatt's Figures 2, 3, 4 and 6.

Error bars of one standard deviation are drawn where the paper's curves have them.
"""

import pandas as pd
from matplotlib.figure import Figure

from ....datasets.gaussian import CIRCLE_PROBLEM
from ....experiments.plots import (
    COMBINING_LEGEND_HANDLES,
    draw_error_curve,
    draw_member_and_vote_errors,
)
from ....reporting.plotting import (
    ENSEMBLE_STYLE,
    GREY,
    add_legend_below,
    create_subplots,
    format_count,
    label_panels,
    make_legend_handle,
    make_level_styles,
)
from ..tables.sweeps import (
    CANCER_SWEEP,
    DIABETES_SWEEP,
    GAUSSIAN_SWEEP,
    PARAMETER_SYMBOLS,
    Sweep,
)

_FIGURE_HEIGHT_INCHES = 4.15


def plot_windeatt_fig2(partition: pd.DataFrame) -> Figure:
    """Plot the error rates on the cancer data against the epochs and k.

    Parameters
    ----------
    partition : DataFrame
        The table `partition.csv`.

    Returns
    -------
    Figure
        The four panels of Windeatt's Figure 2.
    """
    return _plot_sweep(CANCER_SWEEP, partition)


def plot_windeatt_fig3(partition: pd.DataFrame) -> Figure:
    """Plot the error rates on the diabetes data against the epochs and h.

    Parameters
    ----------
    partition : DataFrame
        The table `partition.csv`.

    Returns
    -------
    Figure
        The four panels of Windeatt's Figure 3.
    """
    return _plot_sweep(DIABETES_SWEEP, partition)


def plot_windeatt_fig4(partition: pd.DataFrame) -> Figure:
    """Plot the error rates and the ICS size on the diabetes data, by recursion.

    Parameters
    ----------
    partition : DataFrame
        The table `partition.csv`.

    Returns
    -------
    Figure
        The four panels of Windeatt's Figure 4.
    """
    rows = partition[partition.experiment == "diabetes_recursions"]
    figure, axes = create_subplots(2, 2, _FIGURE_HEIGHT_INCHES)
    train_ax, test_ax, combining_ax, ics_ax = axes
    _, weighted_style, _ = make_level_styles(3)
    draw_error_curve(train_ax, rows, "recursion", "train_vote", ENSEMBLE_STYLE)
    draw_error_curve(test_ax, rows, "recursion", "test_vote", ENSEMBLE_STYLE)
    draw_error_curve(test_ax, rows, "recursion", "test_weighted", weighted_style)
    draw_member_and_vote_errors(combining_ax, rows, "recursion")
    draw_error_curve(
        ics_ax, rows, "recursion", "ics_fraction", ENSEMBLE_STYLE, error_bars=True
    )
    ics_ax.set(ylabel="Patterns (%)", ylim=(0, None))
    weighted_handle = make_legend_handle("weighted combiner", **weighted_style)
    add_legend_below(figure, [*COMBINING_LEGEND_HANDLES, weighted_handle])
    label_panels(
        axes,
        "Training error of the vote",
        "Test error",
        "Before and after combining",
        "ICS",
    )
    return figure


def plot_windeatt_fig6(partition: pd.DataFrame) -> Figure:
    """Plot the error rates on the Gaussian data against h and k.

    Parameters
    ----------
    partition : DataFrame
        The table `partition.csv`.

    Returns
    -------
    Figure
        The four panels of Windeatt's Figure 6, with the Bayes error as a dotted line.
    """
    figure = _plot_sweep(GAUSSIAN_SWEEP, partition)
    bayes_error = 100 * CIRCLE_PROBLEM.compute_bayes_error()
    for ax in figure.axes:
        ax.axhline(bayes_error, color=GREY, linestyle=":", zorder=0)
    return figure


def _plot_sweep(default_sweep: Sweep, partition: pd.DataFrame) -> Figure:
    """Plot the four-panel layout that Figures 2, 3 and 6 share."""
    sweep, rows = default_sweep.match_table(partition)
    chain_column, x_column = sweep.chain_column, sweep.recursion_column
    figure, axes = create_subplots(2, 2, _FIGURE_HEIGHT_INCHES)
    train_ax, test_ax, focus_ax, slice_ax = axes

    handles = []
    styles = make_level_styles(len(sweep.curve_values))
    for value, style in zip(sweep.curve_values, styles, strict=True):
        chain_rows = rows[rows[chain_column] == value]
        draw_error_curve(train_ax, chain_rows, x_column, "train_vote", style)
        draw_error_curve(test_ax, chain_rows, x_column, "test_vote", style)
        label = _format_parameter(chain_column, value)
        handles.append(make_legend_handle(label, **style))

    focus_rows = rows[rows[chain_column] == sweep.focus_value]
    slice_rows = rows[rows[x_column] == sweep.slice_value]
    draw_member_and_vote_errors(focus_ax, focus_rows, x_column)
    draw_member_and_vote_errors(slice_ax, slice_rows, chain_column)

    add_legend_below(figure, handles + COMBINING_LEGEND_HANDLES)
    focus_label = _format_parameter(chain_column, sweep.focus_value)
    slice_label = _format_parameter(x_column, sweep.slice_value)
    label_panels(
        axes,
        "Training error of the vote",
        "Test error of the vote",
        f"Before and after combining, {focus_label}",
        f"Before and after combining, {slice_label}",
    )
    return figure


def _format_parameter(column: str, value: float) -> str:
    """Return the label "<symbol> = <value>" for the parameter in `column`."""
    return f"{PARAMETER_SYMBOLS[column]} = {format_count(value)}"
