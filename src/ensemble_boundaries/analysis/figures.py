"""Figures for a user's table and for Proben1's multiclass data sets."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from ..experiments.labels import METHOD_LABELS
from ..experiments.plots import (
    COMBINING_LEGEND_HANDLES,
    ERROR_BAR_OFFSET,
    draw_error_curve,
    draw_member_and_vote_errors,
    plot_methods_by_dataset,
)
from ..reporting.plotting import (
    add_legend_below,
    create_subplots,
    label_panels,
    make_legend_handle,
    make_level_styles,
)
from .stored_types import TableMetadata

# The plotted methods, with horizontal offsets that keep their error bars apart.
_X_OFFSETS = {"bagging": ERROR_BAR_OFFSET, "infinite": 0, "ics": -ERROR_BAR_OFFSET}


def plot_own_table_errors(errors: pd.DataFrame, metadata: TableMetadata) -> Figure:
    """Plot the error rates on a user's table against the recursion.

    Parameters
    ----------
    errors : DataFrame
        Result of `build_errors_table`.
    metadata : TableMetadata
        Supplies the file name and the target column for the title.

    Returns
    -------
    Figure
        Two panels: each method's test error, and the errors of the mean member and the
        vote with the ICS excluded.
    """
    figure, axes = create_subplots(1, 2, height=2.8)
    methods_ax, combining_ax = axes
    styles = make_level_styles(len(_X_OFFSETS))
    legend_handles = []
    for (method, x_offset), style in zip(_X_OFFSETS.items(), styles, strict=True):
        draw_error_curve(
            methods_ax,
            errors[errors.method == method],
            "recursion",
            "test_vote",
            style,
            error_bars=True,
            x_offset=x_offset,
        )
        legend_handles.append(make_legend_handle(METHOD_LABELS[method], **style))
    ics_errors = errors[errors.method == "ics"]
    draw_member_and_vote_errors(combining_ax, ics_errors, "recursion")

    epochs = ics_errors.groupby("recursion").epochs.first()
    for ax in axes:
        ax.set_xticks(epochs.index, epochs.astype(str))
        ax.set_xlabel("Epochs, recursion by recursion")
    add_legend_below(figure, legend_handles + COMBINING_LEGEND_HANDLES, n_columns=4)
    label_panels(
        axes, "Test error of the vote", "Before and after combining, ICS left out"
    )
    # The title is user text, so a dollar sign in it must not start mathtext.
    title = f"{metadata['file']}: {metadata['target']}"
    figure.suptitle(title, parse_math=False, fontsize="medium")
    return figure


def plot_multiclass_errors(
    comparison: pd.DataFrame, dataset_labels: Mapping[str, str]
) -> Figure:
    """Plot each method's test error on each multiclass data set.

    Parameters
    ----------
    comparison : DataFrame
        The table `multiclass`, from `build_multiclass_tables`.
    dataset_labels : mapping of str to str
        Display label of each data set.

    Returns
    -------
    Figure
    """
    errors = comparison[comparison.measure == "error"]
    return plot_methods_by_dataset(errors, dataset_labels, "Test error (%)")
