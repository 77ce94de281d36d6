"""Plot the bias, variance and correlation of ensembles on the 2-D problem."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....reporting.plotting import (
    ENSEMBLE_STYLE,
    GREY,
    MEMBER_STYLE,
    TERM_COLORS,
    SeriesStyle,
    create_subplots,
    draw_forest_plot,
    draw_intervals,
    format_count,
    label_panels,
    make_legend_handle,
    make_level_styles,
)
from ..studies.members import MEMBER_TYPES
from .series import select_series, select_series_in_points


class _CurveSpec(NamedTuple):
    """A measure of `boundaries.csv` to plot against h, with its label and style."""

    measure: str
    label: str
    style: SeriesStyle


_ERROR_CURVES = (
    _CurveSpec("single", "one network", MEMBER_STYLE),
    _CurveSpec("averaged", "average", ENSEMBLE_STYLE),
)
_TERM_CURVES = (
    _CurveSpec(
        "own_variance",
        "each member's own variance",
        {"color": TERM_COLORS["variance"], "marker": "^"},
    ),
    _CurveSpec("common_variance", "variance in common", {"color": GREY, "marker": "s"}),
    _CurveSpec("bias", "squared bias", {"color": TERM_COLORS["bias"], "marker": "o"}),
)


def plot_network_advice(boundaries: pd.DataFrame) -> Figure:
    """Plot the effect of network size and member type on the added error.

    Parameters
    ----------
    boundaries : DataFrame
        The table `boundaries.csv`.

    Returns
    -------
    Figure
        Four panels: the added error and its terms against h, each member type's
        correlation with the baseline MLPs, and the mixed ensembles' added error.
    """
    figure, axes = create_subplots(2, 2, height=3.6, height_ratios=[1.4, 1])
    error_ax, term_ax, correlation_ax, mixed_ax = axes
    _draw_size_curves(error_ax, boundaries, _ERROR_CURVES)
    _draw_size_curves(term_ax, boundaries, _TERM_CURVES)
    _draw_bias_correlations(correlation_ax, boundaries)
    _draw_mixed_errors(mixed_ax, boundaries)
    # The two lower panels share their y axis, which is labelled on the left one.
    mixed_ax.set(yticks=[], ylim=correlation_ax.get_ylim())
    label_panels(
        axes,
        "True added error",
        "Its parts, by Eq. 16",
        "Other kinds of network",
        "Mixing them with MLPs",
    )
    return figure


def _draw_size_curves(
    ax: Axes, boundaries: pd.DataFrame, curves: Sequence[_CurveSpec]
) -> None:
    """Draw each of `curves` against the number of hidden nodes h."""
    curve_rows = [
        select_series_in_points(boundaries, "size", "mlp", curve.measure)
        for curve in curves
    ]
    for curve, rows in zip(curves, curve_rows, strict=True):
        draw_intervals(ax, rows.index, rows, curve.style, connect=True)
    ax.set(xscale="log", xlabel="Hidden nodes $h$", ylabel="Added error (points)")
    hidden_sizes = curve_rows[0].index
    ax.set_xticks(hidden_sizes, [format_count(size) for size in hidden_sizes])
    ax.minorticks_off()
    # Pad the axis so that the legend does not cover the data.
    _, top = ax.get_ylim()
    ax.set_ylim(0, 1.3 * top)
    legend_handles = [
        make_legend_handle(curve.label, **curve.style) for curve in curves
    ]
    ax.legend(
        handles=legend_handles, loc="upper center", borderaxespad=0, labelspacing=0.2
    )


def _draw_bias_correlations(ax: Axes, boundaries: pd.DataFrame) -> None:
    """Draw each member type's bias correlation with the baseline MLPs."""
    correlations = _select_by_member_type(
        boundaries, "mixed", "correlation_given_training"
    )
    labels = [
        member_type.label.replace(" ", "\n") for member_type in MEMBER_TYPES.values()
    ]
    draw_forest_plot(ax, correlations, labels)
    ax.axvline(1, color=GREY, linestyle=":")
    ax.set_xlabel("Correlation with the MLPs' bias")
    left, _ = ax.get_xlim()
    ax.set_xlim(left=min(0, left))


def _draw_mixed_errors(ax: Axes, boundaries: pd.DataFrame) -> None:
    """Draw, per member type, the added error of its unmixed, mixed and MLP averages."""
    mixed_errors = 100 * _select_by_member_type(boundaries, "mixed", "averaged")
    baseline_errors = select_series_in_points(boundaries, "size", "mlp", "averaged")
    errors_by_label = {
        "other kind": 100 * _select_by_member_type(boundaries, "kind", "averaged"),
        "half of each": mixed_errors,
        "MLPs": baseline_errors.loc[mixed_errors.index],
    }
    legend_handles = []
    positions = np.arange(len(MEMBER_TYPES))
    styles = make_level_styles(len(errors_by_label))
    for (label, rows), style in zip(errors_by_label.items(), styles, strict=True):
        draw_intervals(ax, positions, rows, style, horizontal=True)
        legend_handles.append(make_legend_handle(label, linestyle="", **style))
    ax.set_xlabel("Added error of the average (points)")
    # Pad the axis so that the legend does not cover the data.
    _, right = ax.get_xlim()
    ax.set_xlim(0, 1.7 * right)
    ax.legend(
        handles=legend_handles, loc="center right", handlelength=0.8, borderaxespad=0
    )


def _select_by_member_type(
    boundaries: pd.DataFrame, study: str, measure: str
) -> pd.DataFrame:
    """Return the row of `measure` in `study` for each of `MEMBER_TYPES`."""
    return pd.concat(
        [
            select_series(boundaries, study, type_name, measure)
            for type_name in MEMBER_TYPES
        ]
    )
