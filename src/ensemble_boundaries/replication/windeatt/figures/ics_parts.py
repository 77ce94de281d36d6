"""Figure of the ICS's two parts, which explains its small gain on Gaussian data."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....reporting.plotting import (
    ENSEMBLE_STYLE,
    GREY,
    SeriesStyle,
    add_legend_below,
    create_subplots,
    draw_horizontal_guide,
    draw_identity_line,
    draw_intervals,
    draw_markers,
    label_panels,
    make_legend_handle,
    make_level_styles,
)
from ..tables.boundary_terms import pivot_terms
from ..tables.labels import ICS_PART_LABELS

_LIGHT_STYLE, _DARK_STYLE = make_level_styles(2)
_PART_STYLES: dict[str, SeriesStyle] = {
    "ics_misleading": _DARK_STYLE,
    "ics_sound": _LIGHT_STYLE | {"marker": "v"},
    "ics": ENSEMBLE_STYLE,
}
_OTHER_STRATEGIES_STYLE: SeriesStyle = {"color": GREY, "marker": "s"}
_ORACLE_STYLE: SeriesStyle = {"color": "#E69F00", "marker": "D"}
# Horizontal offset between the parts, so that their intervals do not overlap.
_PART_X_OFFSET = 0.12


def plot_ics_parts(gains: pd.DataFrame, terms: pd.DataFrame) -> Figure:
    """Plot the composition of the ICS, each part's gain, and the predicted gains.

    Parameters
    ----------
    gains : DataFrame
        The table `leave_out.csv`. Only the rows with k = 2 are plotted.
    terms : DataFrame
        The table `leave_out_terms.csv`.

    Returns
    -------
    Figure
        Three panels: the sizes and the gains of the parts by label noise, and the
        measured gain against Tumer and Ghosh's prediction.
    """
    figure, axes = create_subplots(1, 3, height=2.3)
    sizes_ax, gains_ax, theory_ax = axes
    k2_gains = gains[gains.k == 2].sort_values("noise")
    gains_by_strategy = dict(list(k2_gains.groupby("left_out")))
    _draw_part_sizes(sizes_ax, gains_by_strategy)
    _draw_part_gains(gains_ax, gains_by_strategy)
    noise_levels = gains_by_strategy["ics"].noise
    tick_labels = [f"{100 * noise:g}" for noise in noise_levels]
    for ax in (sizes_ax, gains_ax):
        ax.set_xticks(range(len(noise_levels)), tick_labels)
        ax.set_xlabel("Labels flipped (%)")
    _draw_measured_against_predicted(theory_ax, terms)

    handles = [
        make_legend_handle(ICS_PART_LABELS[strategy], **style)
        for strategy, style in _PART_STYLES.items()
    ]
    handles += [
        make_legend_handle("oracle", linestyle="", **_ORACLE_STYLE),
        make_legend_handle("other rules", linestyle="", **_OTHER_STRATEGIES_STYLE),
    ]
    add_legend_below(figure, handles)
    label_panels(
        axes, "What the ICS holds", "Leaving out each part", "The theory's terms"
    )
    return figure


def _draw_part_sizes(ax: Axes, gains_by_strategy: dict[str, pd.DataFrame]) -> None:
    """Draw each part's percentage of the training set, stacked per noise level."""
    misleading_percent = 100 * gains_by_strategy["ics_misleading"].shared_out.to_numpy()
    sound_percent = 100 * gains_by_strategy["ics_sound"].shared_out.to_numpy()
    misleading_color = _PART_STYLES["ics_misleading"]["color"]
    sound_color = _PART_STYLES["ics_sound"]["color"]
    positions = range(len(misleading_percent))
    ax.bar(positions, misleading_percent, 0.6, color=misleading_color)
    ax.bar(positions, sound_percent, 0.6, bottom=misleading_percent, color=sound_color)
    ax.set_ylabel("Share of the training set (%)")


def _draw_part_gains(ax: Axes, gains_by_strategy: dict[str, pd.DataFrame]) -> None:
    """Draw the gain of excluding each part, or the whole ICS, per noise level."""
    for index, (strategy, style) in enumerate(_PART_STYLES.items()):
        rows = gains_by_strategy[strategy]
        positions = np.arange(len(rows)) + _PART_X_OFFSET * (index - 1)
        draw_intervals(ax, positions, rows, style)
    draw_horizontal_guide(ax)
    ax.set_ylabel("Gain (points)")


def _draw_measured_against_predicted(ax: Axes, terms: pd.DataFrame) -> None:
    """Scatter the measured gain of the average combiner against the predicted gain."""
    wide_terms = pivot_terms(terms)
    is_oracle = wide_terms.index.get_level_values("left_out") == "oracle"
    for mask, style in (
        (~is_oracle, _OTHER_STRATEGIES_STYLE),
        (is_oracle, _ORACLE_STYLE),
    ):
        rows = wide_terms[mask]
        draw_markers(ax, rows.predicted, rows.average, style)
    draw_identity_line(ax)
    ax.set(xlabel="Predicted gain (points)", ylabel="Measured gain (points)")
