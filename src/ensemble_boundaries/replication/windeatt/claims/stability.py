"""W11: the stability of the ICS as a criterion for selecting h, k or the epochs."""

import pandas as pd

from ....experiments.gains import estimate_gain
from ....stats.claims import Finding, Findings
from ....stats.estimates import Estimate
from ....stats.margins import Margin
from ..tables.selection import select_later_recursions
from . import WINDEATT
from .evidence import (
    POOLED,
    Evidence,
    is_trained,
    iter_pooled_and_datasets,
    make_effect_rule,
)

_SOURCE = "Discussion, paragraph 4, citing its reference 9"
_STATISTIC = (
    "The candidates' mean test error less that of the one whose ICS is most stable. "
    "Stability is the Jaccard overlap of successive sets over three recursions. Tied "
    "candidates share the choice."
)


@WINDEATT.register_claim(
    11,
    "a",
    wording="The ICS's stability may help to choose h",
    quote="the stability of the ICS estimate may give information on selecting h",
    source=_SOURCE,
    statistic=_STATISTIC,
    unit="points",
)
def evaluate_hidden_selection(evidence: Evidence, margin: Margin) -> Findings:
    """Test W11a: the h with the most stable ICS beats the mean candidate.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` is read.
    margin : Margin
        Margin per data set, in percentage points.

    Returns
    -------
    iterable of Finding
        The pooled main test, then the tests per data set.
    """
    return _iter_selection_findings(evidence, margin, "hidden", symbol="h")


@WINDEATT.register_claim(
    11,
    "b",
    wording="The ICS's stability may help to choose k",
    quote="the stability of the ICS estimate may give information on selecting … k",
    source=_SOURCE,
    statistic=_STATISTIC,
    unit="points",
)
def evaluate_k_selection(evidence: Evidence, margin: Margin) -> Findings:
    """Test W11b: the k with the most stable ICS beats the mean candidate.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` is read.
    margin : Margin
        Margin per data set, in percentage points.

    Returns
    -------
    iterable of Finding
        The pooled main test, then the tests per data set.
    """
    return _iter_selection_findings(evidence, margin, "k", symbol="k")


@WINDEATT.register_claim(
    11,
    "c",
    wording="The ICS's stability may help to choose epochs",
    quote="the stability of the ICS estimate may give information on selecting … "
    "nepochs",
    source=_SOURCE,
    statistic=_STATISTIC,
    unit="points",
)
def evaluate_epochs_selection(evidence: Evidence, margin: Margin) -> Findings:
    """Test W11c: the epoch count with the most stable ICS beats the mean candidate.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` is read.
    margin : Margin
        Margin per data set, in percentage points.

    Returns
    -------
    iterable of Finding
        The pooled main test, then the tests per data set, first without and then with
        the undertrained candidates.
    """
    return _iter_selection_findings(evidence, margin, "epochs", symbol="epochs")


def _iter_selection_findings(
    evidence: Evidence, margin: Margin, parameter: str, symbol: str
) -> Findings:
    """Test the selection of `parameter` among trained candidates, then among all."""
    candidates = select_later_recursions(evidence.contrasts, f"choose_{parameter}")
    for dataset, rows in iter_pooled_and_datasets(candidates[is_trained(candidates)]):
        yield Finding(
            symbol,
            _estimate_selection_gain(rows, parameter),
            make_effect_rule(margin, dataset),
            dataset,
            main=dataset == POOLED,
            rows={"contrasts": rows},
        )
    for dataset, rows in candidates.groupby("dataset"):
        if not is_trained(rows).all():
            yield Finding(
                "epochs, with barely trained candidates",
                _estimate_selection_gain(rows, parameter),
                make_effect_rule(margin, dataset),
                dataset,
                topic="dead",
            )


def _estimate_selection_gain(rows: pd.DataFrame, parameter: str) -> Estimate:
    """Estimate the gain of each repeat's most stable candidates over the mean one."""
    groups = rows.groupby(["dataset", "repeat", parameter], as_index=False)
    candidates = groups[["ics_overlap", "test_vote"]].mean()
    max_overlap = candidates.groupby(["dataset", "repeat"]).ics_overlap.transform("max")
    most_stable = candidates[candidates.ics_overlap == max_overlap]
    return estimate_gain(most_stable, candidates)
