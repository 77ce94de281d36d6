"""Figure of each exclusion strategy's gain, split into Tumer and Ghosh's terms."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from ....reporting.plotting import (
    ENSEMBLE_STYLE,
    GREY,
    TERM_COLORS,
    SeriesStyle,
    create_figure,
    draw_identity_line,
    draw_intervals,
    draw_markers,
    draw_vertical_guide,
    label_panels,
    make_legend_handle,
)
from ..tables.boundary_terms import pivot_terms
from ..tables.labels import STRATEGY_LABELS, format_noise_label
from .leave_out import make_noise_styles

_TERM_HATCHES = {"bias": "xxxxx", "variance": "", "correlation": "////"}
_VOTE_STYLE: SeriesStyle = {"color": "black", "marker": "^"}
# Panel titles of the terms that are measured rather than predicted.
_MEASURED_TERM_TITLES = {
    "boundary": "Average's boundary",
    "average": "Average",
    "vote": "Vote",
}


def plot_joint_theory(terms: pd.DataFrame) -> Figure:
    """Plot the decomposition of the predicted gains, and compare the measured gains.

    Parameters
    ----------
    terms : DataFrame
        The table `leave_out_terms.csv`.

    Returns
    -------
    Figure
        Top row: the terms of each strategy's gain at k = 2, per noise level. Bottom
        row: each measured gain against the predicted gain.
    """
    figure = create_figure(height=4.9)
    grid = figure.add_gridspec(2, height_ratios=[1.25, 1])
    top_figure = figure.add_subfigure(grid[0])
    bottom_figure = figure.add_subfigure(grid[1])
    top_axes = _draw_decompositions(top_figure, terms[terms.k == 2])
    bottom_axes = _draw_measured_against_predicted(bottom_figure, terms)
    titles = [format_noise_label(noise) for noise in sorted(set(terms.noise))]
    titles.extend(_MEASURED_TERM_TITLES.values())
    label_panels(top_axes + bottom_axes, *titles)
    return figure


def _draw_decompositions(figure: SubFigure, terms: pd.DataFrame) -> list[Axes]:
    """Draw one decomposition per noise level, and return the axes."""
    noise_groups = terms.groupby("noise")
    axes = list(figure.subplots(1, noise_groups.ngroups, squeeze=False).flat)
    for ax, (_, rows) in zip(axes, noise_groups, strict=True):
        _draw_decomposition(ax, rows, show_labels=ax is axes[0])

    handles: list[Artist] = [
        Patch(facecolor=color, edgecolor=GREY, hatch=_TERM_HATCHES[term], label=term)
        for term, color in TERM_COLORS.items()
    ]
    handles += [
        make_legend_handle(
            "their sum", color="black", marker="|", markersize=9, linestyle=""
        ),
        make_legend_handle("measured: average", **ENSEMBLE_STYLE),
        make_legend_handle(
            "vote", markerfacecolor="white", linestyle="", **_VOTE_STYLE
        ),
    ]
    figure.legend(
        handles=handles,
        loc="outside lower center",
        ncols=len(handles),
        handlelength=1.6,
    )
    return axes


def _draw_decomposition(ax: Axes, terms: pd.DataFrame, show_labels: bool) -> None:
    """Draw each strategy's predicted gain as stacked bars, above its measured gains."""
    positions = np.arange(len(STRATEGY_LABELS))
    bar_positions = positions - 0.2
    _draw_stacked_terms(ax, bar_positions, terms)
    predicted_gains = _select_term(terms, "predicted").estimate
    ax.plot(predicted_gains, bar_positions, "k|", markersize=9, markeredgewidth=1.4)
    average_rows = _select_term(terms, "average")
    draw_intervals(ax, positions + 0.15, average_rows, horizontal=True)
    vote_gains = _select_term(terms, "vote").estimate
    draw_markers(ax, vote_gains, positions + 0.36, _VOTE_STYLE, hollow=True)
    draw_vertical_guide(ax)
    ax.set_yticks(positions, STRATEGY_LABELS.values() if show_labels else [])
    ax.set(ylim=(len(positions) - 0.4, -0.6), xlabel="Gain (points)")
    ax.use_sticky_edges = False


def _draw_stacked_terms(
    ax: Axes, positions: NDArray[np.floating], terms: pd.DataFrame
) -> None:
    """Stack the positive terms to the right of 0, and the negative ones to the left."""
    positive_totals = np.zeros(len(positions))
    negative_totals = np.zeros(len(positions))
    for term, color in TERM_COLORS.items():
        values = _select_term(terms, term).estimate.to_numpy()
        ax.barh(
            positions,
            width=values,
            height=0.36,
            left=np.where(values > 0, positive_totals, negative_totals),
            color=color,
            edgecolor=GREY,
            hatch=_TERM_HATCHES[term],
            linewidth=0.4,
        )
        positive_totals += values.clip(min=0)
        negative_totals += values.clip(max=0)


def _select_term(terms: pd.DataFrame, term: str) -> pd.DataFrame:
    """Select the row of `term` for each strategy, in the order of `STRATEGY_LABELS`."""
    return terms[terms.term == term].set_index("left_out").loc[list(STRATEGY_LABELS)]


def _draw_measured_against_predicted(
    figure: SubFigure, terms: pd.DataFrame
) -> list[Axes]:
    """Draw one scatter plot per measured term, and return the axes."""
    axes = list(
        figure.subplots(1, len(_MEASURED_TERM_TITLES), sharex=True, sharey=True)
    )
    wide_terms = pivot_terms(terms)
    noise_styles = make_noise_styles(terms)
    for ax, term in zip(axes, _MEASURED_TERM_TITLES, strict=True):
        for noise, rows in wide_terms.groupby("noise"):
            draw_markers(ax, rows.predicted, rows[term], noise_styles[noise])
        _draw_regression_line(ax, wide_terms, term)
        ax.set(xlabel="Predicted gain (points)", ylabel="")
    axes[0].set_ylabel("Measured gain (points)")
    # The axes share their limits, which are final only after all data are drawn.
    for ax in axes:
        draw_identity_line(ax)

    handles = [
        make_legend_handle(format_noise_label(noise), linestyle="", **style)
        for noise, style in noise_styles.items()
    ]
    handles.append(make_legend_handle("fit", color="black"))
    handles.append(make_legend_handle("equality", color=GREY, linestyle=":"))
    figure.legend(
        handles=handles,
        loc="outside lower center",
        ncols=5,
        handlelength=1.4,
        columnspacing=1,
    )
    return axes


def _draw_regression_line(ax: Axes, wide_terms: pd.DataFrame, term: str) -> None:
    """Draw the least-squares line of `term` on the predicted gain."""
    sns.regplot(
        wide_terms, x="predicted", y=term, ax=ax, ci=None, scatter=False, color="black"
    )
