"""Plot Tumer and Ghosh's Figures 1–3, from exact posteriors and computed areas."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....reporting.plotting import CLASS_COLORS, GREY, create_figure, create_subplots
from ....utils.types import FloatArray, NamedArrays

_Point = tuple[float, float]

# Layout of Figure 1, in figure coordinates from 0 to 1.
_BOX_WIDTH = 0.23
_BOX_HEIGHT = 0.22
_COMBINER_Y = 0.48


def plot_tumer_ghosh_fig1(diagrams: NamedArrays) -> Figure:
    """Plot Figure 1: several classifiers, and the combiner that averages them.

    Parameters
    ----------
    diagrams : dict of str to ndarray
        Result of `compute_diagram_arrays`.

    Returns
    -------
    Figure
        A block diagram whose boxes show each classifier's outputs.
    """
    figure = create_figure(height=3.7)
    figure.set_layout_engine("none")
    layout_ax = figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(0, 1))
    layout_ax.set_axis_off()

    member_outputs = diagrams["members"]
    classifier_ys = np.linspace(0.81, 0.15, member_outputs.shape[1])
    for index, y in enumerate(classifier_ys):
        classifier_ax = _draw_box(
            layout_ax, (0.33, y), diagrams, member_outputs[:, index]
        )
        classifier_ax.set_title(f"Classifier {index + 1}", pad=3)
        layout_ax.text(0.01, y, f"Feature set {index + 1}", va="center")
        _draw_arrow(layout_ax, (0.14, y), (0.215, y), "-")
        # The arrows converge towards the combiner.
        arrow_end_y = _COMBINER_Y + (y - _COMBINER_Y) / 5
        _draw_arrow(layout_ax, (0.445, y), (0.635, arrow_end_y), "--")

    average_outputs = member_outputs.mean(axis=1)
    combiner_ax = _draw_box(layout_ax, (0.75, _COMBINER_Y), diagrams, average_outputs)
    combiner_ax.set_title("Combiner: the average", pad=3)
    _draw_output_arrow(
        layout_ax, (0.445, classifier_ys[0] + 0.05), r"$f^\mathrm{ind}$", "-"
    )
    _draw_output_arrow(layout_ax, (0.865, _COMBINER_Y), r"$f^\mathrm{comb}$", "--")
    handles, labels = combiner_ax.get_legend_handles_labels()
    layout_ax.legend(handles, labels, loc=(0.63, 0.03))
    return figure


def _draw_box(
    layout_ax: Axes, centre: _Point, diagrams: NamedArrays, outputs: FloatArray
) -> Axes:
    """Draw `outputs` and the posteriors in an inset at `centre`, and return it."""
    x, y = centre
    left = x - _BOX_WIDTH / 2
    bottom = y - _BOX_HEIGHT / 2
    inset_ax = layout_ax.inset_axes((left, bottom, _BOX_WIDTH, _BOX_HEIGHT))
    _draw_class_curves(
        inset_ax, diagrams["x"], diagrams["posteriors"], "posterior", ":"
    )
    _draw_class_curves(inset_ax, diagrams["x"], outputs, "output", "-")
    inset_ax.axvline(0, color=GREY, linewidth=0.5)
    inset_ax.set(xticks=[], yticks=[], ylim=(-0.3, 1.3), xmargin=0)
    inset_ax.spines[:].set_visible(True)
    return inset_ax


def _draw_arrow(layout_ax: Axes, start: _Point, end: _Point, linestyle: str) -> None:
    """Draw an arrow from `start` to `end`, in figure coordinates."""
    arrow_props = {"arrowstyle": "-|>", "linestyle": linestyle, "color": "black"}
    layout_ax.annotate("", xy=end, xytext=start, arrowprops=arrow_props)


def _draw_output_arrow(
    layout_ax: Axes, start: _Point, label: str, linestyle: str
) -> None:
    """Draw a horizontal arrow from `start` to `label` at the right edge."""
    _, y = start
    _draw_arrow(layout_ax, start, (0.93, y), linestyle)
    layout_ax.text(0.935, y, label, va="center", fontsize=10)


def plot_tumer_ghosh_fig2(diagrams: NamedArrays) -> Figure:
    """Plot Figure 2: the Bayes error region and the added error region A(b).

    Parameters
    ----------
    diagrams : dict of str to ndarray
        Result of `compute_diagram_arrays`.

    Returns
    -------
    Figure
        One panel, with both areas in the legend.
    """
    figure, (ax,) = create_subplots(1, 1, height=2.6)
    _draw_added_region(ax, diagrams)
    _draw_class_curves(ax, diagrams["x"], diagrams["outputs"], "output", "-")
    ax.fill_between(
        diagrams["x"],
        diagrams["posteriors"].min(axis=1),
        color="0.88",
        linewidth=0,
        label=f"Bayes error region: {diagrams['bayes_area']:.4f}",
        zorder=0,
    )
    ax.set_xlim(-2.5, 2.5)
    ax.legend(loc="center left")
    return figure


def plot_tumer_ghosh_fig3(diagrams: NamedArrays) -> Figure:
    """Plot Figure 3: the triangular approximation s b² / 2 to A(b) (Eq. 10).

    Parameters
    ----------
    diagrams : dict of str to ndarray
        Result of `compute_diagram_arrays`.

    Returns
    -------
    Figure
        One panel, with the true and the approximate area in the legend.
    """
    figure, (ax,) = create_subplots(1, 1, height=2.6)
    _draw_added_region(ax, diagrams)
    s = float(diagrams["s"])
    b = float(diagrams["b"])

    # The posteriors cross at (0, 0.5), and their tangents are s·b apart at the offset.
    lower = 0.5 - s * b / 2
    upper = 0.5 + s * b / 2
    ax.fill(
        [0, b, b],
        [0.5, lower, upper],
        fill=False,
        linewidth=1.2,
        label=f"triangle $sb$²/2: {diagrams['triangle_area']:.4f}",
        zorder=3,
    )
    for slope in (-s / 2, s / 2):
        ax.axline((0, 0.5), slope=slope, color=GREY, linewidth=0.5, zorder=0)
    # An empty proxy line gives both tangents a single legend entry.
    label = f"tangents at $x$*, with $s$ = {s:g}"
    ax.plot([], color=GREY, linewidth=0.5, label=label)

    arrow_x = 1.06 * b
    arrow_props = {"arrowstyle": "<->"}
    ax.annotate(
        "", xy=(arrow_x, lower), xytext=(arrow_x, upper), arrowprops=arrow_props
    )
    ax.text(1.1 * b, 0.5, f"$h(b) = sb$ = {s * b:.3f}", va="center")
    ax.set_xlim(-2.2 * b, 2.2 * b)
    ax.legend(loc="upper center", ncols=2, bbox_to_anchor=(0.5, -0.25))
    return figure


def _draw_added_region(ax: Axes, diagrams: NamedArrays) -> None:
    """Draw the posteriors, and shade between them from x* to the offset b."""
    x = diagrams["x"]
    posteriors = diagrams["posteriors"]
    b = float(diagrams["b"])
    _draw_class_curves(ax, x, posteriors, "posterior", ":")
    shaded_x = np.linspace(0, b)
    ax.fill_between(
        shaded_x,
        np.interp(shaded_x, x, posteriors[:, 0]),
        np.interp(shaded_x, x, posteriors[:, 1]),
        color="0.55",
        linewidth=0,
        label=f"added error region $A(b)$: {diagrams['added_area']:.4f}",
    )
    ax.vlines([0, b], 0, 1, color=GREY, linewidth=0.5)
    ax.text(0, 1.01, "$x^*$", ha="center", va="bottom", size=10)
    ax.text(b, 1.01, f"$x_b = x^*$ + {b:.3f}", ha="left", va="bottom", size=10)
    ax.set(xlabel="$x$", ylabel="Posterior or output", ylim=(0, 1.1))


def _draw_class_curves(
    ax: Axes, x: FloatArray, curves: FloatArray, curve_label: str, linestyle: str
) -> None:
    """Draw a curve for class i, and a thicker one for class j."""
    for class_index, class_name in enumerate(("i", "j")):
        ax.plot(
            x,
            curves[:, class_index],
            linestyle,
            color=CLASS_COLORS[class_index],
            linewidth=1.1 + 0.6 * class_index,
            label=f"{curve_label}, class ${class_name}$",
        )
