"""Plot the networks trained on N(∓1, 1) against the theory's predictions."""

from textwrap import fill

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....reporting.plotting import (
    ENSEMBLE_STYLE,
    GREY,
    add_legend_below,
    create_subplots,
    draw_intervals,
    label_panels,
    make_legend_handle,
    set_log_ticks,
)
from ....utils.types import FloatArray
from ..studies.members import FAMILIES
from .series import select_series_in_points

# Ensemble sizes at which the measured added error is plotted, besides the largest.
_PLOTTED_SIZES = (1, 2, 4, 10, 25)


def plot_network_offsets(histograms: pd.DataFrame) -> Figure:
    """Plot offset histograms of members and averages, with two predicted Gaussians.

    Parameters
    ----------
    histograms : DataFrame
        The table `line_offsets.csv`.

    Returns
    -------
    Figure
        One column of panels per family, and one row per ensemble size.
    """
    families = histograms.family.unique()
    figure, axes = create_subplots(2, len(families), height=3.4)
    histogram_groups = histograms.groupby(["n", "family"], sort=False)
    titles = []
    for ax, ((n, family), bins) in zip(axes, histogram_groups, strict=True):
        _draw_offsets(ax, bins)
        is_first_column = family == families[0]
        ax.set(xlabel="Offset $b$", ylabel="Density" if is_first_column else "")
        titles.append(f"{FAMILIES[family].label},\n$N$ = {n}")
    difference_label = "with the variance of the two noises' difference"
    legend_handles = [
        make_legend_handle("measured", color="0.8", linewidth=6),
        make_legend_handle("the paper's Gaussian", color="black", linestyle=":"),
        make_legend_handle(difference_label, color="black", linestyle="--"),
    ]
    add_legend_below(figure, legend_handles)
    label_panels(axes, *titles)
    return figure


def _draw_offsets(ax: Axes, bins: pd.DataFrame) -> None:
    """Draw the offsets' histogram, and a Gaussian with each of the two variances."""
    edges = [*bins.left, bins.right.iloc[-1]]
    # `total` includes the offsets outside the range of the bins.
    fractions = bins["count"] / bins.total
    ax.stairs(fractions / (bins.right - bins.left), edges, fill=True, color="0.8")
    b = np.linspace(edges[0], edges[-1], 200)
    for variance_column, linestyle in (
        ("stated_variance", ":"),
        ("difference_variance", "--"),
    ):
        density = _compute_gaussian_density(b, bins[variance_column].iloc[0])
        ax.plot(b, density, linestyle, color="black")
    outside_fraction = 1 - bins["count"].sum() / bins.total.iloc[0]
    annotation = f"{100 * outside_fraction:.1f} % lie\noutside"
    ax.text(1, 1, annotation, transform=ax.transAxes, ha="right", va="top", fontsize=7)


def _compute_gaussian_density(b: FloatArray, variance: float) -> FloatArray:
    """Return the density of N(0, `variance`) at `b`."""
    return np.exp(-(b**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


def plot_network_averaging(boundaries: pd.DataFrame) -> Figure:
    """Plot each family's measured and predicted added error against N.

    Parameters
    ----------
    boundaries : DataFrame
        The table `boundaries.csv`.

    Returns
    -------
    Figure
        One log-log panel per family, in percentage points.
    """
    figure, axes = create_subplots(
        1, len(FAMILIES), height=2.4, sharex=True, sharey=True
    )
    for ax, family in zip(axes, FAMILIES, strict=True):
        _draw_added_error(ax, boundaries, family)
        ax.set(xlabel="Members $N$", ylabel="")
        ax.set_title(fill(FAMILIES[family].label, width=16), loc="center")
    axes[0].set(xscale="log", yscale="log", ylabel="Added error (points)")
    set_log_ticks(axes[0].xaxis, axes[0].yaxis, steps=(1,))
    legend_handles = [
        make_legend_handle("measured", linestyle="", **ENSEMBLE_STYLE),
        make_legend_handle("Eq. 17", color=GREY, linestyle=":"),
        make_legend_handle("with correlation", color=GREY, linestyle="--"),
    ]
    add_legend_below(figure, legend_handles)
    return figure


def _draw_added_error(ax: Axes, boundaries: pd.DataFrame, family: str) -> None:
    """Draw one family's added error, and Eq. 17 without and with correlation."""
    added_errors = select_series_in_points(boundaries, "line", family, "added_error")
    plotted_errors = added_errors[
        added_errors.index.isin([*_PLOTTED_SIZES, added_errors.index.max()])
    ]
    draw_intervals(ax, plotted_errors.index, plotted_errors)
    for measure, linestyle in (("predicted", ":"), ("predicted_correlated", "--")):
        predicted = select_series_in_points(boundaries, "line", family, measure)
        sns.lineplot(
            x=predicted.index.to_numpy(),
            y=predicted.estimate.to_numpy(),
            color=GREY,
            linestyle=linestyle,
            ax=ax,
        )
