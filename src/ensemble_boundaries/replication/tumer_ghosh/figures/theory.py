"""Plot the limits of Tumer and Ghosh's approximations, and the predicted reductions."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from .... import theory
from ....reporting.plotting import (
    LINE_STYLES,
    create_subplots,
    draw_horizontal_guide,
    label_panels,
    make_level_styles,
    set_log_ticks,
)

_APPROXIMATION_LABELS = {
    "bounded": "Eq. 14, integrated",
    "printed": "Eq. 14, as printed",
    "area": "true area",
    "rate": "true rate / density",
}
_REDUCTION_CONTOURS = [1, 1.5, 2, 3, 5, 10, 20, 40, 70]


def plot_theory_limits(curves: pd.DataFrame) -> Figure:
    """Plot the added error divided by Eq. 12, against s σ_b.

    Parameters
    ----------
    curves : DataFrame
        The table `theory_curves.csv`.

    Returns
    -------
    Figure
        Two panels: formulas and true values for Gaussian offsets, and the true area
        for each offset distribution.
    """
    figure, axes = create_subplots(1, 2, height=2.3)
    approximation_ax, density_ax = axes
    labelled_curves = curves.replace({"curve": _APPROXIMATION_LABELS})
    _draw_curves(approximation_ax, labelled_curves, "approximation")
    _draw_curves(density_ax, curves, "density")
    for ax in axes:
        draw_horizontal_guide(ax, 1)
        ax.set(
            xscale="log",
            xlabel="$s$ times the offset's deviation",
            ylabel="Added error / Eq. 12",
        )
        set_log_ticks(ax.xaxis)
    label_panels(axes, "Gaussian offsets", "The true area under other densities of $b$")
    return figure


def plot_theory_reduction(curves: pd.DataFrame) -> Figure:
    """Plot the factor by which combining N members divides the added error.

    Parameters
    ----------
    curves : DataFrame
        The table `theory_curves.csv`.

    Returns
    -------
    Figure
        Two panels: averaging with bias β = σ_b, and each combiner without bias.
    """
    figure, axes = create_subplots(1, 2, height=2.4)
    bias_ax, combiner_ax = axes
    _draw_reduction_with_bias(figure, bias_ax)
    _draw_curves(combiner_ax, curves, "combiner")
    combiner_ax.set_ylabel("Reduction of the added error")
    for ax in axes:
        ax.set(xscale="log", yscale="log", xlabel="Members $N$")
        set_log_ticks(ax.xaxis, ax.yaxis)
    label_panels(axes, "With a bias of one deviation", "Combiners, without bias")
    return figure


def _draw_reduction_with_bias(figure: Figure, ax: Axes) -> None:
    """Draw contours of the reduction over N and z, and z = √N, where it equals N."""
    ensemble_sizes = np.geomspace(1, 50, 100)
    bias_reductions = np.geomspace(1, 10, 100)
    n, z = np.meshgrid(ensemble_sizes, bias_reductions)
    reduction = theory.error_reduction(sigma_b=1, n=n, beta=1, z=z)
    contours = ax.contourf(
        n, z, reduction, _REDUCTION_CONTOURS, norm=LogNorm(), cmap="gray"
    )
    colorbar = figure.colorbar(
        contours, ticks=_REDUCTION_CONTOURS, format="%g", label="Reduction"
    )
    colorbar.minorticks_off()
    ax.plot(ensemble_sizes, np.sqrt(ensemble_sizes), "w--")
    ax.text(1.15, 8.5, "above $N$", color="white", va="top")
    ax.text(45, 1.1, "below $N$", color="white", ha="right")
    ax.set_ylabel("Bias reduction $z$")


def _draw_curves(ax: Axes, curves: pd.DataFrame, topic: str) -> None:
    """Draw each curve of `topic`, with colours from dark to light."""
    curve_groups = curves[curves.topic == topic].groupby("curve", sort=False)
    styles = reversed(make_level_styles(curve_groups.ngroups))
    for (name, points), style, linestyle in zip(
        curve_groups, styles, LINE_STYLES, strict=False
    ):
        sns.lineplot(
            points,
            x="x",
            y="y",
            ax=ax,
            linestyle=linestyle,
            color=style["color"],
            label=name,
        )
    ax.legend()
