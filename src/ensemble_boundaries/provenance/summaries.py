"""Reduction of a run's tables to the estimates that `verify` compares."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from ..stats.estimates import Estimate, estimate_mean, estimate_ratio

_ERROR_RATE_COLUMNS = ("train_base", "test_base", "test_vote", "test_weighted")
_SUBSETS = ("first", "second", "ics")
# The columns that identify a row in each table of gains.
_GAIN_TABLE_KEYS = {
    "leave_out": ["noise", "left_out", "k"],
    "readings": ["dataset", "reading"],
    "panel": ["dataset", "noise", "method"],
}
SUMMARISED_TABLES = (
    *("partition", "subsets", "contrasts", "baselines", "by_reading"),
    *("theory_checks", "boundaries", *_GAIN_TABLE_KEYS),
)
"""The tables that `build_summary_table` reads."""
# The one-dimensional ("line") study is compared at these numbers of members.
_LINE_ENSEMBLE_SIZES = (1, 2, 10, 50)
_PERCENTAGE_POINT = 0.01
# Error rates are discrete, so zero variance over a few repeats does not make one exact.
_RATE_RESOLUTION = 5e-4
_RELATIVE_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Summary:
    """One estimate of a run, matched with another run's by `kind` and `name`.

    Attributes
    ----------
    kind : str
        Category, such as "error rates".
    name : str
        Unique within `kind`.
    estimate : Estimate
        Error rates and gains are fractions, not percentages.
    slack : float
        Absolute tolerance in addition to the sampling error, in the estimate's unit.
    """

    kind: str
    name: str
    estimate: Estimate
    slack: float = _RATE_RESOLUTION
    """The difference that is tolerated beside the sampling error."""


def build_summary_table(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Build `summaries.csv`.

    Parameters
    ----------
    tables : mapping of str to DataFrame
        The run's result tables, by name.

    Returns
    -------
    DataFrame
        As from `tabulate_summaries`.
    """
    sweeps = tables["partition"].merge(tables["subsets"])
    contrasts = tables["contrasts"]

    summaries: list[Summary] = []
    summaries += iter_chain_summaries(sweeps, ["experiment", "chain"])
    summaries += iter_chain_summaries(
        contrasts, ["dataset", "study", "variant", "chain"]
    )
    summaries += _iter_baseline_summaries(tables["baselines"])
    for name, key_columns in _GAIN_TABLE_KEYS.items():
        summaries += _iter_gain_summaries(name, tables[name], key_columns)
    by_reading = tables["by_reading"]
    summaries += _iter_gain_summaries(
        "by_reading",
        by_reading[by_reading.claim == "W2"],
        ["dataset", "chain", "reading"],
    )
    summaries += _iter_theory_summaries(tables["theory_checks"])
    summaries += _iter_boundary_summaries(tables["boundaries"])
    return tabulate_summaries(summaries)


def tabulate_summaries(summaries: Iterable[Summary]) -> pd.DataFrame:
    """Convert summaries to a table.

    Parameters
    ----------
    summaries : iterable of Summary
        Each becomes one row.

    Returns
    -------
    DataFrame
        Has the columns `kind`, `name`, `estimate`, `error` (the standard error),
        `freedom` (its degrees of freedom) and `slack`.
    """
    rows = [
        {
            "kind": summary.kind,
            "name": summary.name,
            "estimate": summary.estimate.value,
            "error": summary.estimate.standard_error,
            "freedom": summary.estimate.degrees_of_freedom,
            "slack": summary.slack,
        }
        for summary in summaries
    ]
    return pd.DataFrame(rows)


def iter_chain_summaries(
    table: pd.DataFrame, key_columns: list[str]
) -> Iterator[Summary]:
    """Summarise each chain at each k.

    A chain's recursions are averaged first, so that each repeat is one independent
    sample.

    Parameters
    ----------
    table : DataFrame
        One row per ensemble, with `k`, `repeat`, the error rates and the subset counts.
    key_columns : list of str
        The string columns that identify a chain.

    Yields
    ------
    Summary
        Error rates, subset sizes and accuracies, and paired differences from k = ∞.
    """
    for names, rows in table.groupby(key_columns):
        means = rows.groupby(["k", "repeat"]).mean(numeric_only=True)
        for k in means.index.unique("k"):
            chain = f"{' '.join(names)} k={k:g}"
            repeats = means.loc[k]
            yield from _iter_rate_summaries(chain, repeats)
            yield from _iter_subset_summaries(chain, repeats)
            if k != math.inf and math.inf in means.index:
                yield from _iter_effect_summaries(chain, repeats, means.loc[math.inf])


def _iter_rate_summaries(chain: str, repeats: pd.DataFrame) -> Iterator[Summary]:
    for rate in _ERROR_RATE_COLUMNS:
        yield Summary("error rates", f"{chain} {rate}", estimate_mean(repeats[rate]))


def _iter_subset_summaries(chain: str, repeats: pd.DataFrame) -> Iterator[Summary]:
    sizes = {
        subset: repeats[f"{subset}_class1"] + repeats[f"{subset}_class2"]
        for subset in _SUBSETS
    }
    n_patterns = sum(sizes.values())
    for subset, size in sizes.items():
        fraction = estimate_mean(size / n_patterns)
        accuracy = estimate_ratio(repeats[f"{subset}_correct"], size)
        yield Summary("subset sizes", f"{chain} {subset} size", fraction)
        yield Summary("subset accuracies", f"{chain} {subset} accuracy", accuracy)


def _iter_effect_summaries(
    chain: str, repeats: pd.DataFrame, controls: pd.DataFrame
) -> Iterator[Summary]:
    """Summarise each repeat's difference from its control, which has k = ∞.

    Pairing removes most of the noise, so these detect whether patterns were excluded.
    """
    for rate in ("train_base", "test_base"):
        effect = estimate_mean(repeats[rate] - controls[rate])
        yield Summary("effects of k", f"{chain} {rate} less k=inf", effect)


def _iter_baseline_summaries(baselines: pd.DataFrame) -> Iterator[Summary]:
    for dataset, rows in baselines.groupby("dataset"):
        for method in ("bagging", "adaboost"):
            yield Summary(
                "error rates", f"{dataset} {method}", estimate_mean(rows[method])
            )


def _iter_gain_summaries(
    name: str, gains: pd.DataFrame, key_columns: list[str]
) -> Iterator[Summary]:
    for _, row in gains.iterrows():
        setting = " ".join(str(row[column]) for column in key_columns)
        gain = Estimate.from_row(row).rescale(_PERCENTAGE_POINT)
        yield Summary("gains", f"{name} {setting}", gain)


def _iter_theory_summaries(checks: pd.DataFrame) -> Iterator[Summary]:
    for row in checks.itertuples():
        slack = _RELATIVE_TOLERANCE * abs(row.closed_form)
        closed_form = Estimate(row.closed_form)
        yield Summary("theory", f"{row.check} closed form", closed_form, slack)
        yield Summary("theory", f"{row.check} simulated", Estimate.from_row(row), slack)


def _iter_boundary_summaries(boundaries: pd.DataFrame) -> Iterator[Summary]:
    for row in boundaries.itertuples():
        if row.study == "line" and row.x not in _LINE_ENSEMBLE_SIZES:
            continue
        name = f"{row.study} {row.group} {row.x} {row.measure}"
        slack = _RELATIVE_TOLERANCE * abs(row.estimate)
        yield Summary("boundaries", name, Estimate.from_row(row), slack)
