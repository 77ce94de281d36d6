"""Figure of the exclusion strategies, which shows whether an effect is detectable."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....reporting.plotting import (
    SeriesStyle,
    add_legend_below,
    create_subplots,
    draw_horizontal_guide,
    draw_intervals,
    label_panels,
    make_legend_handle,
    make_level_styles,
)
from ..tables.labels import STRATEGY_LABELS, format_noise_label

# Horizontal offset between noise levels, so that their intervals do not overlap.
_NOISE_X_OFFSET = 0.025


def plot_exclusion_gains(gains: pd.DataFrame) -> Figure:
    """Plot each strategy's gain against 1/k, the fraction that a member excludes.

    Parameters
    ----------
    gains : DataFrame
        The table `leave_out.csv`.

    Returns
    -------
    Figure
        One panel per exclusion strategy, with one curve per level of label noise.
    """
    figure, axes = create_subplots(2, 3, height=3.3, sharex=True, sharey=True)
    noise_styles = make_noise_styles(gains)
    k_values = gains.k.unique()
    tick_labels = [f"1/{k}" if k > 1 else "all" for k in k_values]
    for ax, strategy in zip(axes, STRATEGY_LABELS, strict=True):
        _draw_strategy_gains(ax, gains[gains.left_out == strategy], noise_styles)
        ax.set_xticks(1 / k_values, tick_labels)
    bottom_middle_ax = axes[-2]
    bottom_middle_ax.set_xlabel("Share of the set that each member leaves out, $1/k$")
    figure.supylabel("Gain over leaving nothing out (points)", fontsize="medium")
    handles = [
        make_legend_handle(format_noise_label(noise), **style)
        for noise, style in noise_styles.items()
    ]
    add_legend_below(figure, handles)
    # `str.capitalize` would turn "ICS" into "ics".
    titles = [label[0].upper() + label[1:] for label in STRATEGY_LABELS.values()]
    label_panels(axes, *titles)
    return figure


def make_noise_styles(table: pd.DataFrame) -> dict[float, SeriesStyle]:
    """Assign a series style to each level of label noise.

    Parameters
    ----------
    table : DataFrame
        Must have the column `noise`, the fraction of flipped labels.

    Returns
    -------
    dict of float to SeriesStyle
        Styles keyed by noise level, in ascending order.
    """
    noise_levels = sorted(set(table.noise))
    return dict(zip(noise_levels, make_level_styles(len(noise_levels)), strict=True))


def _draw_strategy_gains(
    ax: Axes, gains: pd.DataFrame, noise_styles: Mapping[float, SeriesStyle]
) -> None:
    """Draw one strategy's gains against 1/k, with one curve per noise level."""
    for index, (noise, rows) in enumerate(gains.groupby("noise")):
        positions = 1 / rows.k + _NOISE_X_OFFSET * (index - 1)
        draw_intervals(ax, positions, rows, noise_styles[noise], connect=True)
    draw_horizontal_guide(ax)
