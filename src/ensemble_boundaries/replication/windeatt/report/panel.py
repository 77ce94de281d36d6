"""Report values on the panel of benchmark data sets."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ....datasets.panel import CLASSIC_GROUP, PanelDataset
from ....reporting.escaping import escape_latex
from ....reporting.markup import (
    ReportValues,
    describe_estimate,
    format_longtable,
    format_number,
    format_tabular,
)
from ....stats.estimates import Estimate
from ..tables.labels import CLASSIC_LABELS, STRATEGY_LABELS
from ..tables.panel import LOW_ERROR_PERCENT


def describe_panel(
    gains: pd.DataFrame,
    pooled: pd.DataFrame,
    panel_datasets: Sequence[PanelDataset],
    picked: str,
) -> ReportValues:
    """Build the pooled gains on the panel's two halves, and the table of its data sets.

    The halves are the data sets that were seen during exploration, as opposed to the
    classic sets.

    Parameters
    ----------
    gains : DataFrame
        The table ``panel.csv``.
    pooled : DataFrame
        The table ``panel_pooled.csv``.
    panel_datasets : sequence of PanelDataset
        Every entry of ``config/panel.csv``.
    picked : str
        Name of the exclusion strategy in the setting `panel.picked`. Its values are
        repeated under the key "picked".

    Returns
    -------
    ReportValues
    """
    datasets = gains.drop_duplicates("dataset").set_index("dataset")
    exploratory = gains[gains.half != CLASSIC_GROUP]
    logistic = exploratory[exploratory.method == "logistic"]
    values = {
        "panel.sets": format_number(len(logistic)),
        "panel.many": format_number(np.sum(datasets.classes > 2)),
        "panel.splits": format_number(exploratory.freedom.max() + 1),
        "panel.logistic.ahead": format_number(np.sum(logistic.estimate >= 0)),
        "panel.picked": STRATEGY_LABELS[picked],
        "table.panel": _format_panel_table(panel_datasets, datasets.classes),
    }
    means = pooled[pooled.half != CLASSIC_GROUP]
    # A run with only one half uses that half's rows.
    if exploratory.half.nunique() > 1:
        means = means[means.half == "both"]
    for _, row in means.iterrows():
        values.update(_describe_pooled_gain(f"panel.both.{row.method}", row))
        if row.method == picked:
            values.update(_describe_pooled_gain("panel.both.picked", row))
    return values


def describe_classic(
    gains: pd.DataFrame, pooled: pd.DataFrame, contrasts: pd.DataFrame
) -> ReportValues:
    """Build the pooled gains and contrasts on the classic benchmark sets.

    Parameters
    ----------
    gains : DataFrame
        The table ``panel.csv``.
    pooled : DataFrame
        The table ``panel_pooled.csv``.
    contrasts : DataFrame
        The table ``panel_contrasts.csv``.

    Returns
    -------
    ReportValues
        Empty if the run has no classic set. The keys name the two levels of label noise
        `clean` and `noisy`.
    """
    pooled = pooled[pooled.half == CLASSIC_GROUP]
    if pooled.empty:
        return {}
    values = {
        "classic.sets": format_number(pooled.datasets.max()),
        "classic.low.error": format_number(LOW_ERROR_PERCENT),
    }
    for _, row in pooled.iterrows():
        key = f"classic.{_get_noise_key(row.noise)}.{row.method}"
        values.update(_describe_pooled_gain(key, row))
    for _, row in contrasts[contrasts.sets == CLASSIC_GROUP].iterrows():
        key = f"classic.{_get_noise_key(row.noise)}.{row.method}.over.{row.against}"
        values.update(_describe_pooled_gain(key, row))
    for _, row in contrasts[contrasts.sets == "low error"].iterrows():
        key = f"low.{_get_noise_key(row.noise)}.{row.method}"
        values.update(_describe_pooled_gain(key, row))
        values["classic.low.sets"] = format_number(row.datasets)
    logistic = gains[(gains.half == CLASSIC_GROUP) & (gains.method == "logistic")]
    for noise, rows in logistic.groupby("noise"):
        key = f"classic.{_get_noise_key(noise)}.logistic.ahead"
        values[key] = format_number(np.sum(rows.estimate >= 0))
    values["table.classic"] = _format_classic_table(values)
    return values


def _get_noise_key(noise: float) -> str:
    return "noisy" if noise > 0 else "clean"


def _describe_pooled_gain(key: str, row: pd.Series) -> ReportValues:
    values = describe_estimate(key, Estimate.from_row(row))
    values[f"{key}.better"] = format_number(row.better)
    values[f"{key}.worse"] = format_number(row.worse)
    return values


def _format_classic_table(values: ReportValues) -> str:
    rows = []
    for method, label in CLASSIC_LABELS.items():
        cells = [label]
        for level in ("clean", "noisy"):
            prefix = f"classic.{level}.{method}"
            # The oracle runs only where labels are flipped.
            for key in (prefix, f"{prefix}.better", f"{prefix}.worse"):
                cells.append(values.get(key, "--"))
        rows.append(cells)
    count_titles = ["Better", "Worse"]
    header = ["", "Clean labels", *count_titles, "Flipped labels", *count_titles]
    return format_tabular("@{}lrrrrrr@{}", header, rows)


def _format_panel_table(
    panel_datasets: Sequence[PanelDataset], n_classes: pd.Series
) -> str:
    rows = []
    included_datasets = [
        dataset for dataset in panel_datasets if dataset.name in n_classes.index
    ]
    for dataset in included_datasets:
        cells = [
            escape_latex(dataset.name.replace("_", " ")),
            format_number(n_classes[dataset.name]),
            dataset.half,
            escape_latex(dataset.item),
            escape_latex(dataset.credit),
        ]
        rows.append(cells)
    header = ["Name", "$C$", "Group", "Collection and item", "Source"]
    return format_longtable(
        "@{}P{0.135}R{0.03}P{0.095}P{0.225}P{0.46}@{}", header, rows
    )
