"""Layout helpers and series styles shared by all figures."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator
from numpy.typing import ArrayLike

SeriesStyle = dict[str, Any]
"""The Matplotlib keywords `color` and `marker` of one series."""

# A colour has one meaning in all figures. Most are from Okabe and Ito's
# colour-blind-safe palette. The markers distinguish the series in greyscale print.
GREY = "0.45"
ENSEMBLE_STYLE: SeriesStyle = {"color": "black", "marker": "o"}
MEMBER_STYLE: SeriesStyle = {"color": "#E69F00", "marker": "v"}
CLASS_COLORS = ("#7F3B08", "#8FA3B0")
TERM_COLORS = {"bias": "#CC79A7", "variance": "#56B4E9", "correlation": "#F0E442"}
VERDICT_STYLES: dict[str, SeriesStyle] = {
    "reproduced": {"color": "#0072B2", "marker": "o"},
    "negligible": {"color": "#009E73", "marker": "s"},
    "inconclusive": {"color": GREY, "marker": "D"},
    "contradicted": {"color": "#D55E00", "marker": "v"},
    "not testable": {"color": "0.75", "marker": "^"},
}
LINE_STYLES = ("-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)))
_LEVEL_PALETTE = "blend:#B9A9DC,#2D0A5E"
_LEVEL_MARKERS = "o^sDv<"


def make_level_styles(n_levels: int) -> list[SeriesStyle]:
    """Make a style for each level of an ordered factor, from light to dark purple.

    Parameters
    ----------
    n_levels : int
        Number of levels, at least 1. A single level gets the darkest colour.

    Returns
    -------
    list of SeriesStyle
    """
    colors = sns.color_palette(_LEVEL_PALETTE, max(2, n_levels))[-n_levels:]
    return [
        {"color": color, "marker": _LEVEL_MARKERS[index % len(_LEVEL_MARKERS)]}
        for index, color in enumerate(colors)
    ]


def create_figure(height: float) -> Figure:
    """Create an empty figure with the width set by the Matplotlib style.

    Parameters
    ----------
    height : float
        In inches.

    Returns
    -------
    Figure
    """
    width, _ = mpl.rcParams["figure.figsize"]
    return Figure(figsize=(width, height))


def save_figure(figure: Figure, pdf_path: Path, png_path: Path) -> None:
    """Save a figure as PDF and as PNG.

    Parameters
    ----------
    figure : Figure
        Its layout engine is turned off as a side effect.
    pdf_path, png_path : Path
        Destinations.
    """
    # Omitting the date makes the PDF byte-for-byte reproducible.
    figure.savefig(pdf_path, metadata={"CreationDate": None})
    # Computing the layout is slow, so the PNG reuses the PDF's.
    figure.set_layout_engine("none")
    figure.savefig(png_path)


def create_subplots(
    n_rows: int,
    n_columns: int,
    height: float,
    **subplot_options: Any,  # noqa: ANN401
) -> tuple[Figure, list[Axes]]:
    """Create a figure with a grid of panels.

    Parameters
    ----------
    n_rows, n_columns : int
        Shape of the grid.
    height : float
        Height of the figure, in inches.
    **subplot_options : dict
        Passed to `Figure.subplots`.

    Returns
    -------
    figure : Figure
    axes : list of Axes
        In row-major order.
    """
    figure = create_figure(height)
    axes = figure.subplots(n_rows, n_columns, squeeze=False, **subplot_options)
    return figure, list(axes.flat)


def label_panels(axes: Iterable[Axes], *titles: str) -> None:
    """Set the panels' titles, prefixed with (a), (b) and so on.

    Parameters
    ----------
    axes : iterable of Axes
        Panels beyond the last title are left untitled.
    *titles : str
        In the order of `axes`.
    """
    for ax, letter, title in zip(axes, ascii_lowercase, titles, strict=False):
        ax.set_title(f"({letter}) {title}")


def make_legend_handle(label: str, **line_options: Any) -> Line2D:  # noqa: ANN401
    """Make a proxy artist for a legend entry.

    Parameters
    ----------
    label : str
        Text of the entry.
    **line_options : dict
        Passed to `Line2D`.

    Returns
    -------
    Line2D
    """
    return Line2D([], [], label=label, **line_options)


def make_verdict_handles(verdicts: Iterable[str]) -> list[Line2D]:
    """Make the legend handles for a figure of verdicts.

    Parameters
    ----------
    verdicts : iterable of str
        The verdicts that are plotted. Duplicates are ignored.

    Returns
    -------
    list of Line2D
        One handle per verdict, in the order of `VERDICT_STYLES`, then one that
        explains the hollow marker.
    """
    plotted_verdicts = set(verdicts)
    handles = [
        make_legend_handle(verdict, **style)
        for verdict, style in VERDICT_STYLES.items()
        if verdict in plotted_verdicts
    ]
    marginal_handle = make_legend_handle(
        "hollow: marginal", color=GREY, marker="o", markerfacecolor="white"
    )
    return [*handles, marginal_handle]


def add_legend_below(
    figure: Figure, handles: Sequence[Artist], n_columns: int | None = None
) -> None:
    """Add a centred legend below the panels.

    Parameters
    ----------
    figure : Figure
        Must use constrained layout.
    handles : sequence of Artist
        The legend's entries.
    n_columns : int, optional
        By default, all entries are in one row.
    """
    if n_columns is None:
        n_columns = len(handles)
    figure.legend(handles=handles, loc="outside lower center", ncols=n_columns)


def format_count(value: float) -> str:
    """Format a count for a label.

    Parameters
    ----------
    value : float
        Infinity is printed as "∞".

    Returns
    -------
    str
    """
    return "∞" if value == math.inf else f"{value:g}"


def set_log_ticks(*axes: Axis, steps: tuple[float, ...] = (1, 2, 5)) -> None:
    """Label logarithmic axes in decimal notation, with no minor ticks.

    Parameters
    ----------
    *axes : Axis
        Such as ``ax.xaxis``.
    steps : tuple of float, default=(1, 2, 5)
        Multiples of each power of ten that get a tick.
    """
    for axis in axes:
        axis.set(major_locator=LogLocator(subs=steps), minor_locator=NullLocator())
        axis.set_major_formatter("{x:g}")


def draw_horizontal_guide(ax: Axes, y: float = 0) -> None:
    """Draw a thin horizontal reference line behind the data.

    Parameters
    ----------
    ax : Axes
        Target axes.
    y : float, default=0
        Position, in data coordinates.
    """
    ax.axhline(y, color=GREY, linewidth=0.5, zorder=0)


def draw_vertical_guide(ax: Axes, x: float = 0) -> None:
    """Draw a thin vertical reference line behind the data.

    Parameters
    ----------
    ax : Axes
        Target axes.
    x : float, default=0
        Position, in data coordinates.
    """
    ax.axvline(x, color=GREY, linewidth=0.5, zorder=0)


def draw_placeholder(ax: Axes) -> None:
    """Replace a panel by the text "not in this run".

    Parameters
    ----------
    ax : Axes
        A panel whose data sets the config omits.
    """
    ax.set_axis_off()
    ax.text(0.5, 0.5, "not in this run", ha="center", transform=ax.transAxes)


def draw_identity_line(ax: Axes) -> None:
    """Draw the line y = x, and give both axes the same limits.

    Parameters
    ----------
    ax : Axes
        Target axes, with the data already drawn.
    """
    current_limits = ax.get_xlim() + ax.get_ylim()
    limits = (min(current_limits), max(current_limits))
    ax.plot(limits, limits, ":", color=GREY, zorder=0)
    ax.set(xlim=limits, ylim=limits)


def draw_markers(
    ax: Axes, x: ArrayLike, y: ArrayLike, style: SeriesStyle, hollow: bool = False
) -> None:
    """Draw a scatter plot of one series.

    Parameters
    ----------
    ax : Axes
        Target axes.
    x, y : array-like of shape (n_points,)
        Data coordinates.
    style : SeriesStyle
        Colour and marker.
    hollow : bool, default=False
        Whether to fill the markers with white.
    """
    sns.scatterplot(
        x=np.asarray(x),
        y=np.asarray(y),
        ax=ax,
        marker=style["marker"],
        edgecolor=style["color"],
        facecolor="white" if hollow else style["color"],
        linewidth=0.8,
        zorder=3,
    )


def draw_intervals(
    ax: Axes,
    positions: ArrayLike,
    rows: pd.DataFrame,
    style: SeriesStyle = ENSEMBLE_STYLE,
    *,
    connect: bool = False,
    horizontal: bool = False,
) -> None:
    """Draw each row's estimate as a marker, and its interval as an error bar.

    Parameters
    ----------
    ax : Axes
        Target axes.
    positions : array-like of shape (n_rows,)
        The x coordinate of each row, or its y coordinate if `horizontal`.
    rows : DataFrame
        Has the columns `estimate`, `low` and `high`. An optional `verdict` selects
        the style from `VERDICT_STYLES`. An optional `marginal` makes a marker hollow.
    style : SeriesStyle, default=ENSEMBLE_STYLE
        Style of the rows without a verdict, and colour of the connecting line.
    connect : bool, default=False
        Whether to draw a line through the estimates. For vertical error bars only.
    horizontal : bool, default=False
        Whether the error bars are horizontal.
    """
    rows = rows.assign(
        position=np.asarray(positions),
        verdict=rows.get("verdict", ""),
        marginal=rows.get("marginal", False),
    )
    for (verdict, marginal), group in rows.groupby(["verdict", "marginal"]):
        group_style = VERDICT_STYLES.get(verdict, style)
        color = group_style["color"]
        if horizontal:
            ax.hlines(group.position, group.low, group.high, color=color, linewidth=0.8)
            x, y = group.estimate, group.position
        else:
            ax.vlines(group.position, group.low, group.high, color=color, linewidth=0.8)
            x, y = group.position, group.estimate
        draw_markers(ax, x, y, group_style, hollow=marginal)
    if connect:
        sns.lineplot(
            x=rows.position.to_numpy(),
            y=rows.estimate.to_numpy(),
            color=style["color"],
            ax=ax,
        )


def draw_forest_plot(ax: Axes, rows: pd.DataFrame, labels: Iterable[str] = ()) -> None:
    """Draw a forest plot, with the first row at the top.

    Parameters
    ----------
    ax : Axes
        Target axes.
    rows : DataFrame
        As for `draw_intervals`.
    labels : iterable of str, default=()
        One tick label per row, or none.
    """
    draw_intervals(ax, range(len(rows)), rows, horizontal=True)
    label_forest_rows(ax, len(rows), labels)


def label_forest_rows(ax: Axes, n_rows: int, labels: Iterable[str]) -> None:
    """Set the y limits and tick labels of a forest plot, with row 0 at the top.

    Parameters
    ----------
    ax : Axes
        Target axes.
    n_rows : int
        Number of rows, which lie at y = 0, 1, ….
    labels : iterable of str
        One tick label per row, or none.
    """
    ax.set_ylim(n_rows - 0.5, -0.5)
    ax.set_yticks(range(n_rows), labels)
    ax.tick_params(axis="y", length=0)
