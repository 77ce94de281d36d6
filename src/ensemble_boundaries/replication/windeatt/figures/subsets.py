"""Windeatt's Figures 1 and 5: the subsets and decision boundaries of one ensemble."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from ....datasets.gaussian import CIRCLE_PROBLEM
from ....reporting.plotting import (
    CLASS_COLORS,
    GREY,
    MEMBER_STYLE,
    create_subplots,
    draw_horizontal_guide,
    label_panels,
    make_level_styles,
)
from ....utils.types import FloatArray, NamedArrays

_CLASS_MARKERS = ("o", "s")


def plot_windeatt_fig1(examples: NamedArrays) -> Figure:
    """Plot the cumulative scores, whose peaks delimit the first and second subsets.

    Parameters
    ----------
    examples : mapping of str to ndarray
        Arrays from `compute_example_arrays`. For "gaussian" and "diabetes",
        `<dataset>_h` has shape (n_samples, 2), with one column of scores per round.
        `<dataset>_labels` has shape (n_samples,), and is True for class 1.

    Returns
    -------
    Figure
        One panel per data set, as in Windeatt's Figure 1.
    """
    figure, axes = create_subplots(1, 2, height=2.5)
    for ax, dataset in zip(axes, ("gaussian", "diabetes"), strict=True):
        scores = examples[f"{dataset}_h"]
        labels = examples[f"{dataset}_labels"]
        for class_index, class_mask in enumerate((labels, ~labels)):
            first_scores, second_scores = scores[class_mask].T
            _draw_cumulative_score(ax, first_scores, class_index, "first")
            _draw_cumulative_score(ax, second_scores, class_index, "second")
        draw_horizontal_guide(ax)
        ax.set(xlabel="Patterns, sorted by falling score", ylabel="Cumulative score")
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25))
    label_panels(axes, "Gaussian", "Diabetes")
    return figure


def _draw_cumulative_score(
    ax: Axes, scores: FloatArray, class_index: int, subset: str
) -> None:
    """Draw the cumulative sum of `scores` in descending order, and mark its peak.

    NaN marks a pattern that is not scored in this round.
    """
    valid_scores = scores[~np.isnan(scores)]
    descending_scores = np.sort(valid_scores)[::-1]
    n_scored = len(valid_scores)
    n_positive = np.sum(descending_scores > 0)
    is_first = subset == "first"
    ax.plot(
        np.cumsum([0, *descending_scores]),
        color=CLASS_COLORS[class_index],
        linestyle="-" if is_first else ":",
        marker=_CLASS_MARKERS[class_index],
        markerfacecolor=None if is_first else "white",
        markevery=[n_positive],
        label=f"class {class_index + 1}, {subset} subset: {n_positive} of {n_scored}",
    )


def plot_windeatt_fig5(examples: NamedArrays) -> Figure:
    """Plot the decision boundaries of the members and the vote on the Gaussian data.

    Parameters
    ----------
    examples : mapping of str to ndarray
        Arrays from `compute_example_arrays`:

        - `x` (n_x,) and `y` (n_y,): coordinates of the grid.
        - `members` (n_y, n_x, n_members) and `vote` (n_y, n_x): outputs on the grid,
          which are 0 on the decision boundary.
        - `gaussian_inputs` (n_samples, 2): training patterns.
        - `ics` (n_samples,): mask of the ICS from the recursion `ics_number`.

    Returns
    -------
    Figure
        The two panels of Windeatt's Figure 5, each with the Bayes boundary.
    """
    figure, axes = create_subplots(1, 2, height=2.8)
    members_ax, vote_ax = axes
    _draw_member_boundaries(members_ax, examples)
    _draw_vote_boundary(vote_ax, examples)
    _draw_patterns(vote_ax, examples)
    _draw_bayes_boundary(members_ax, add_to_legend=False)
    _draw_bayes_boundary(vote_ax, add_to_legend=True)
    x = examples["x"]
    y = examples["y"]
    for ax in axes:
        ax.set(xlim=(x[0], x[-1]), ylim=(y[0], y[-1]), aspect="equal")
        ax.set(xlabel="$x$₁", ylabel="$x$₂")
    figure.legend(loc="outside lower center", ncols=3)
    label_panels(axes, "Individual boundaries", "Combined boundary")
    return figure


def _draw_member_boundaries(ax: Axes, examples: NamedArrays) -> None:
    """Draw the zero contour of each stored member's output."""
    member_outputs = np.moveaxis(examples["members"], 2, 0)
    color = MEMBER_STYLE["color"]
    for outputs in member_outputs:
        ax.contour(
            examples["x"], examples["y"], outputs, [0], colors=color, linewidths=0.7
        )
    # Contours have no legend entry, so an empty line is the proxy artist.
    label = f"the first {len(member_outputs)} members"
    ax.plot([], color=color, linewidth=0.7, label=label)


def _draw_vote_boundary(ax: Axes, examples: NamedArrays) -> None:
    """Draw the decision boundary of the majority vote."""
    ax.contour(
        examples["x"],
        examples["y"],
        examples["vote"],
        levels=[0],
        colors="black",
        linewidths=1.5,
        zorder=3,
    )
    ax.plot([], color="black", linewidth=1.5, label="majority vote")


def _draw_patterns(ax: Axes, examples: NamedArrays) -> None:
    """Draw the ICS as crosses, and the other training patterns as dots."""
    x, y = examples["gaussian_inputs"].T
    ics_mask = examples["ics"]
    _, ics_style, _ = make_level_styles(3)
    ax.plot(
        x[ics_mask],
        y[ics_mask],
        "x",
        color=ics_style["color"],
        markeredgewidth=0.8,
        label=f"ICS({examples['ics_number']})",
    )
    ax.plot(
        x[~ics_mask],
        y[~ics_mask],
        ".",
        color="0.7",
        markersize=2,
        label="other patterns",
        zorder=1,
    )


def _draw_bayes_boundary(ax: Axes, add_to_legend: bool) -> None:
    """Draw the Bayes circle, and a star at each class's mean."""
    centre, radius = CIRCLE_PROBLEM.compute_bayes_circle()
    circle = Circle(
        tuple(centre),
        radius,
        fill=False,
        linestyle=":",
        linewidth=1.3,
        color=GREY,
        zorder=4,
    )
    ax.add_patch(circle)
    x, y = np.transpose(CIRCLE_PROBLEM.means)
    (mean_markers,) = ax.plot(x, y, "k*", markersize=7, zorder=5)
    if add_to_legend:
        circle.set_label("Bayes boundary")
        mean_markers.set_label("class centres")
