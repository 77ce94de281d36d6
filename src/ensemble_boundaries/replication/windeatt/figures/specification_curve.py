"""Specification curve: the dependence of the gain on the reading of the paper."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....reporting.plotting import (
    ENSEMBLE_STYLE,
    add_legend_below,
    create_subplots,
    draw_horizontal_guide,
    draw_intervals,
    draw_markers,
    make_verdict_handles,
)
from ..studies.readings import READING_CHOICES, STANDARD_READING

# Labels of the options in which a reading can differ from the standard reading.
_OPTION_LABELS = {
    "squared_distance": "Eq. 4 with squared distance",
    "total_sum": "Eq. 5 over the total sum",
    "unnormalised": "Eq. 5 with no denominator",
    "near_peak": "subsets end short of the peak",
    "forced_sign": "second round's sign forced",
    "against_all": "second round against all",
    "class_1_first": "class 1 removed first",
    "class_2_first": "class 2 removed first",
    "linear_output": "linear output node",
    "plain_weights": "plain initial weights",
}


def plot_specification_curve(readings: pd.DataFrame) -> Figure:
    """Plot each reading's gains, its fit to the paper's text and its options.

    Parameters
    ----------
    readings : DataFrame
        The table `readings.csv`, with three data sets.

    Returns
    -------
    Figure
        Five stacked panels with one x position per reading, sorted by mean gain.
    """
    figure, axes = create_subplots(
        5, 1, height=4.4, sharex=True, height_ratios=[1, 1, 1, 0.6, 2]
    )
    *gain_axes, fit_ax, options_ax = axes
    mean_gains = readings.groupby("reading").estimate.mean()
    order = mean_gains.sort_values(kind="stable").index

    dataset_groups = readings.groupby("dataset")
    for ax, (dataset, rows) in zip(gain_axes, dataset_groups, strict=True):
        _draw_gains(ax, dataset, rows.set_index("reading").loc[order])
    # A reading's fit and options are the same for every data set.
    reading_rows = readings.drop_duplicates("reading").set_index("reading").loc[order]
    _draw_fit_scores(fit_ax, reading_rows.fit)
    _draw_option_matrix(options_ax, reading_rows[list(READING_CHOICES)])

    standard_index = order.get_loc(STANDARD_READING)
    options_ax.set_xticks([standard_index], ["our reading"])
    options_ax.set_xlabel("Readings, from the lowest mean gain to the highest")
    for ax in axes:
        ax.axvline(standard_index, color="0.88", linewidth=6, zorder=-1)
    add_legend_below(figure, make_verdict_handles(readings.verdict))
    return figure


def _draw_gains(ax: Axes, dataset: str, rows: pd.DataFrame) -> None:
    """Draw each reading's gain on `dataset`, with its interval."""
    draw_intervals(ax, np.arange(len(rows)), rows)
    draw_horizontal_guide(ax)
    _set_horizontal_ylabel(ax, f"{dataset.capitalize()}:\ngain (points)")


def _draw_fit_scores(ax: Axes, fit_scores: pd.Series) -> None:
    """Draw each reading's fit to the paper's text, in [0, 1]."""
    draw_markers(ax, np.arange(len(fit_scores)), fit_scores, ENSEMBLE_STYLE)
    _set_horizontal_ylabel(ax, "Fit to the\npaper's text")
    ax.set_ylim(0, 1)


def _draw_option_matrix(ax: Axes, choices: pd.DataFrame) -> None:
    """Mark the non-standard options of each reading, which is a row of `choices`."""
    has_option = [(choices == option).any(axis=1) for option in _OPTION_LABELS]
    option_indices, reading_indices = np.nonzero(has_option)
    draw_markers(ax, reading_indices, option_indices, {"color": "black", "marker": "s"})
    ax.set_yticks(range(len(_OPTION_LABELS)), _OPTION_LABELS.values())
    ax.set(ylim=(len(_OPTION_LABELS) - 0.5, -0.5), xlim=(-1, len(choices)))
    ax.grid(axis="y", color="0.9")


def _set_horizontal_ylabel(ax: Axes, label: str) -> None:
    """Set an unrotated y-axis label."""
    ax.set_ylabel(label, rotation=0, ha="right", va="center")
