"""The tables that test Windeatt's claims, with shared row filters and rules."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from ....datasets.catalogue import WINDEATT_DATASETS
from ....experiments.gains import (
    align_repeats,
    compute_percent_by_repeat,
    estimate_gain,
    select_finite_k,
    select_infinite_k,
)
from ....stats.claims import Finding, Precondition
from ....stats.decision_rules import DecisionRule
from ....stats.estimates import Estimate, estimate_mean
from ....stats.margins import Margin
from ..studies.designs import ContrastDesign
from ..tables.selection import select_later_recursions

POOLED = "the paper's sets"
"""Value of `dataset` for a test that pools the paper's data sets."""

MIN_TRAINED_EPOCHS = 8
"""Rows with fewer epochs are tested separately: many members have not yet learnt."""

MIN_ICS_PERCENT = 0.5
"""ICS size that W2 must exceed: 2 of 400 patterns, one per part at k = 2."""


def get_dataset_margin(margin: Margin, dataset: str) -> float:
    """Return a claim's margin on one data set.

    Parameters
    ----------
    margin : Margin
        The claim's config entry.
    dataset : str
        Name of the data set. `POOLED` reads the key "pooled", and a data set that is
        not in the paper reads "other".

    Returns
    -------
    float
        The margin, in the claim's unit.
    """
    if dataset == POOLED:
        return margin.get_value_for("pooled")
    if dataset in WINDEATT_DATASETS:
        return margin.get_value_for(dataset)
    return margin.get_value_for("other")


def make_effect_rule(margin: Margin, dataset: str) -> DecisionRule:
    """Make the decision rule for a claim that a difference is positive.

    Parameters
    ----------
    margin : Margin
        The claim's config entry.
    dataset : str
        Name of the data set, or `POOLED`.

    Returns
    -------
    DecisionRule
        Rule of kind "above", with target 0.
    """
    return DecisionRule("above", 0, get_dataset_margin(margin, dataset))


def make_equivalence_rule(margin: Margin, dataset: str) -> DecisionRule:
    """Make the decision rule for a claim that a difference is zero.

    Parameters
    ----------
    margin : Margin
        The claim's config entry.
    dataset : str
        Name of the data set, or `POOLED`.

    Returns
    -------
    DecisionRule
        Rule of kind "equivalence", with target 0.
    """
    return DecisionRule("equivalence", 0, get_dataset_margin(margin, dataset))


def is_trained(rows: pd.DataFrame) -> pd.Series:
    """Flag the rows with at least `MIN_TRAINED_EPOCHS` epochs.

    If a data set has no such row, its rows with the most epochs are flagged.

    Parameters
    ----------
    rows : DataFrame
        Must have the columns `dataset` and `epochs`.

    Returns
    -------
    Series of bool
        Mask with the index of `rows`.
    """
    max_epochs = rows.groupby("dataset").epochs.transform("max")
    return rows.epochs >= max_epochs.clip(upper=MIN_TRAINED_EPOCHS)


def select_paper_datasets(rows: pd.DataFrame) -> pd.DataFrame:
    """Select the rows for a pooled test, which never includes a user's data sets.

    Parameters
    ----------
    rows : DataFrame
        Must have the columns `dataset` and `repeat`.

    Returns
    -------
    DataFrame
        Rows of `WINDEATT_DATASETS`, with `repeat` renumbered by `align_repeats`.
    """
    return align_repeats(rows[rows.dataset.isin(WINDEATT_DATASETS)])


def iter_pooled_and_datasets(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Iterate over the paper's pooled data sets, then over every single data set.

    Parameters
    ----------
    rows : DataFrame
        Must have the columns `dataset` and `repeat`.

    Yields
    ------
    dataset : str
        `POOLED`, then each data set's name in sorted order.
    dataset_rows : DataFrame
        The corresponding rows.
    """
    yield POOLED, select_paper_datasets(rows)
    yield from rows.groupby("dataset")


def make_ics_precondition(ics_percent: Estimate) -> Precondition:
    """Make the precondition that the ICS is large enough to exclude patterns from.

    Parameters
    ----------
    ics_percent : Estimate
        Size of the ICS, as a percentage of the training set.

    Returns
    -------
    Precondition
        Requires a size above `MIN_ICS_PERCENT`.
    """
    return Precondition("ICS {:.1f} %", ics_percent, MIN_ICS_PERCENT)


def make_exclusion_finding(
    rows: pd.DataFrame,
    rule: DecisionRule,
    dataset: str,
    part: str = "",
    topic: str = "",
) -> Finding:
    """Make the test of the gain of a finite k over its control.

    Parameters
    ----------
    rows : DataFrame
        Trial rows with a finite k, and those of their controls with k = ∞.
    rule : DecisionRule
        Rule for the gain, in percentage points.
    dataset : str
        Name of the data set, or `POOLED`.
    part, topic : str, default=""
        Labels of the `Finding`.

    Returns
    -------
    Finding
        The paired gain, with the precondition on the size of the ICS.
    """
    finite_k_rows = select_finite_k(rows)
    gain = estimate_gain(finite_k_rows, select_infinite_k(rows))
    ics_percent = estimate_mean(compute_percent_by_repeat(finite_k_rows, "shared_out"))
    precondition = make_ics_precondition(ics_percent)
    return Finding(part, gain, rule, dataset, topic=topic, precondition=precondition)


def mark_worst_as_main(findings: Sequence[Finding]) -> list[Finding]:
    """Mark the least favourable of the paper's data sets as the main test.

    An equivalence must hold on each data set, since differences of opposite sign would
    cancel in a pooled mean.

    Parameters
    ----------
    findings : sequence of Finding
        Equivalence tests with target 0, one per data set.

    Returns
    -------
    list of Finding
        Copies in the same order, of which exactly one has `main=True`.
    """
    candidates = [
        finding for finding in findings if finding.dataset in WINDEATT_DATASETS
    ]
    worst = max(candidates, key=_compute_nonequivalence_key)
    return [replace(finding, main=finding is worst) for finding in findings]


def _compute_nonequivalence_key(finding: Finding) -> tuple[bool, float]:
    """Return the sort key (is contradicted, largest absolute bound / margin)."""
    row = finding.to_verdict_row()
    relative_bound = math.inf
    if row["margin"] > 0:
        relative_bound = max(row["high"], -row["low"]) / row["margin"]
    return row["verdict"] == "contradicted", relative_bound


class PairedChain(NamedTuple):
    """Rows of one of Windeatt's chains with a finite k, and of its control.

    Attributes
    ----------
    dataset : str
        Name of the data set.
    name : str
        Label such as "h = 2". Empty unless the config gives the data set a list of
        chains.
    rows : DataFrame
        Every recursion after the first.
    highest_complexity_rows : DataFrame
        A second recursion that is trained at the chain's highest complexity.
    moderate_complexity_rows : DataFrame
        The recursion whose complexity is nearest to the design's `moderate`.
    """

    dataset: str
    name: str
    rows: pd.DataFrame
    highest_complexity_rows: pd.DataFrame
    moderate_complexity_rows: pd.DataFrame

    def format_part(self, part: str) -> str:
        """Prefix a test's label with the chain's name, if it has one.

        Parameters
        ----------
        part : str
            Label of the test.

        Returns
        -------
        str
            Value for `Finding.part`.
        """
        if self.name:
            return f"{self.name}, {part}"
        return part


@dataclass(frozen=True)
class Evidence:
    """Inputs of Windeatt's claims. Each DataFrame is `results/tables/<name>.csv`.

    Attributes
    ----------
    partition, subsets, distances : DataFrame
        The paper's experiments: error rates, subset counts, and distances from the
        Bayes boundary.
    contrasts, baselines, separability : DataFrame
        The paired contrasts: error rates of the chains, error rates of bagging and
        AdaBoost, and tests of linear separability.
    leave_out : DataFrame
        Gain of each exclusion strategy on the Gaussian data.
    panel, panel_contrasts : DataFrame
        Gains on the panel of public data sets, and pooled contrasts between methods.
    designs : mapping of str to ContrastDesign
        Design of each data set in `contrasts`.
    """

    partition: pd.DataFrame
    subsets: pd.DataFrame
    distances: pd.DataFrame
    contrasts: pd.DataFrame
    baselines: pd.DataFrame
    separability: pd.DataFrame
    leave_out: pd.DataFrame
    panel: pd.DataFrame
    panel_contrasts: pd.DataFrame
    designs: Mapping[str, ContrastDesign]

    def iter_chains(self) -> Iterator[PairedChain]:
        """Yield each of Windeatt's chains in `contrasts`, on every data set."""
        keys = ["dataset", "chain"]
        highest_groups = select_later_recursions(self.contrasts, "high").groupby(keys)
        chain_groups = select_later_recursions(self.contrasts, "chain").groupby(keys)
        for (dataset, chain), rows in chain_groups:
            design = self.designs[dataset]
            parameter = design.chain.varying_parameter
            name = ""
            if parameter == "epochs" and isinstance(design.chain.hidden, list):
                name = f"h = {rows.hidden.iloc[0]}"
            distance = (rows[parameter] - design.moderate).abs()
            moderate_rows = rows[distance == distance.min()]
            highest_rows = highest_groups.get_group((dataset, chain))
            yield PairedChain(dataset, name, rows, highest_rows, moderate_rows)
