"""The forest plot of the results that the abstract quotes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from numpy.typing import ArrayLike

from ..datasets.catalogue import WINDEATT_DATASETS
from ..reporting.plotting import (
    create_figure,
    draw_intervals,
    draw_placeholder,
    draw_vertical_guide,
    label_forest_rows,
    label_panels,
    set_log_ticks,
)
from .windeatt.claims.main_results import MainResults
from .windeatt.studies.readings import FORCED_SIGN
from .windeatt.tables.labels import ICS_PART_LABELS, READING_LABELS

_GAIN_AXIS_LABEL = "Gain (points)"
# Vertical distance between the chains of one reading, in rows.
_CHAIN_OFFSET = 0.3


def plot_main_results(*tables: pd.DataFrame) -> Figure:
    """Plot the main results of both papers, each with its 95 % interval.

    Parameters
    ----------
    *tables : DataFrame
        The result tables, in the order of the fields of `MainResults`.

    Returns
    -------
    Figure
    """
    results = MainResults(*tables)
    figure = create_figure(height=3.35)
    grid = figure.add_gridspec(2, height_ratios=[1.35, 2.25])
    top_figure = figure.add_subfigure(grid[0])
    bottom_figure = figure.add_subfigure(grid[1])
    top_axes = _draw_readings(top_figure, results)
    bottom_axes = list(bottom_figure.subplots(2, 2, height_ratios=[2, 1]).flat)
    classic_ax, parts_ax, combining_ax, law_ax = bottom_axes
    _draw_classic_sets(classic_ax, results)
    _draw_ics_parts(parts_ax, results)
    _draw_combining(combining_ax, results)
    _draw_averaging_law(law_ax, results)
    label_panels(
        top_axes + bottom_axes,
        "Cancer",
        "Diabetes",
        "Gaussian",
        "Overfitting, cancer",
        "New benchmark sets",
        "Gaussian: leaving out",
        "Vote over mean member",
        "The law of $1/N$",
    )
    return figure


def _draw_readings(figure: SubFigure, results: MainResults) -> list[Axes]:
    """Draw W2 on each of Windeatt's data sets, and W3 on cancer, by reading."""
    axes = list(figure.subplots(1, 4, sharey=True))
    *gain_axes, overfitting_ax = axes
    for ax, dataset in zip(gain_axes, WINDEATT_DATASETS, strict=True):
        _draw_by_reading(ax, results.select_windeatt_chain_gains(dataset))
        ax.set_xlabel(_GAIN_AXIS_LABEL, labelpad=1)
    for ax in gain_axes[1:]:
        ax.sharex(gain_axes[0])
    gain_axes[0].autoscale(axis="x")
    _draw_by_reading(overfitting_ax, results.select_overfitting_reductions("cancer"))
    overfitting_ax.set_xlabel("Removed (%)", labelpad=1)
    return axes


def _draw_by_reading(ax: Axes, tests: pd.DataFrame) -> None:
    chains = tests.groupby("chain")
    for index, (_, rows) in enumerate(chains):
        offset = _CHAIN_OFFSET * (index - (chains.ngroups - 1) / 2)
        positions = np.arange(len(READING_LABELS)) + offset
        _draw_against_null(ax, positions, rows.loc[list(READING_LABELS)])
    label_forest_rows(ax, len(READING_LABELS), READING_LABELS.values())


def _draw_classic_sets(ax: Axes, results: MainResults) -> None:
    clean = results.select_classic_gains(flipped=False)
    flipped = results.select_classic_gains(flipped=True)
    if clean.empty:
        draw_placeholder(ax)
        return
    rows_by_label = {
        "first reading": clean.loc["ics"],
        "forced sign": clean.loc[FORCED_SIGN],
        "noisy labels: out of bag": flipped.loc["out_of_bag"],
        "noisy labels: bagging": flipped.loc["bagging"],
    }
    _draw_labelled_rows(ax, rows_by_label, _GAIN_AXIS_LABEL)


def _draw_ics_parts(ax: Axes, results: MainResults) -> None:
    gains = results.select_exclusion_strategy_gains()
    rows_by_label = {
        label: gains.loc[strategy]
        for strategy, label in reversed(ICS_PART_LABELS.items())
    }
    _draw_labelled_rows(ax, rows_by_label, _GAIN_AXIS_LABEL)


def _draw_combining(ax: Axes, results: MainResults) -> None:
    rows_by_label = {
        "tanh output": results.get_main_test("W1"),
        "linear output": results.get_linear_combining_gain(),
    }
    _draw_labelled_rows(ax, rows_by_label, _GAIN_AXIS_LABEL)


def _draw_averaging_law(ax: Axes, results: MainResults) -> None:
    rows_by_label = {
        "a training set each": results.get_main_test("T3b"),
        "one training set": results.get_main_test("T8"),
    }
    _draw_labelled_rows(ax, rows_by_label, "Added error over the law's", null_value=1)
    ax.set_xscale("log")
    set_log_ticks(ax.xaxis, steps=(1, 3))


def _draw_labelled_rows(
    ax: Axes, rows_by_label: dict[str, pd.Series], x_label: str, null_value: float = 0
) -> None:
    rows = pd.DataFrame(list(rows_by_label.values()))
    _draw_against_null(ax, range(len(rows)), rows, null_value)
    label_forest_rows(ax, len(rows_by_label), list(rows_by_label))
    ax.set_xlabel(x_label, labelpad=1)
    ax.locator_params(axis="x", nbins=4)


def _draw_against_null(
    ax: Axes, positions: ArrayLike, rows: pd.DataFrame, null_value: float = 0
) -> None:
    """Draw black intervals, with a hollow marker if one includes `null_value`."""
    estimates = rows[["estimate", "low", "high"]]
    includes_null = (estimates.low <= null_value) & (null_value <= estimates.high)
    draw_intervals(
        ax, positions, estimates.assign(marginal=includes_null), horizontal=True
    )
    draw_vertical_guide(ax, null_value)
