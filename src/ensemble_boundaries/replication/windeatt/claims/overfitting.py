"""W3, W4 and W12: overfitting, and its reduction by excluding ICS patterns."""

import pandas as pd

from ....stats.claims import Finding, Findings
from ....stats.estimates import estimate_mean
from ....stats.margins import Margin
from ..tables.selection import select_later_recursions
from . import WINDEATT
from .evidence import (
    POOLED,
    Evidence,
    iter_pooled_and_datasets,
    make_effect_rule,
    select_paper_datasets,
)
from .overfitting_statistics import (
    ChainEndpoints,
    estimate_sensitivity_reduction,
    select_endpoints,
)


@WINDEATT.register_claim(
    3,
    wording="A smaller k appears to let members be more complex without overfitting",
    quote="It appears that as k is decreased the neural net base classifier can "
    "become more complex, without overfitting",
    source="Discussion, paragraph 2",
    statistic="Overfitting is the rise in the vote's test error with k = ∞, from a low "
    "complexity to a high one. This is the share of it that the finite k removes at "
    "the high one.",
    unit="% removed",
)
def evaluate_overfitting_reduction(evidence: Evidence, margin: Margin) -> Findings:
    """Test W3: a finite k reduces the overfitting at a high complexity.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `designs` are read.
    margin : Margin
        Margin as a percentage of the overfitting.

    Yields
    ------
    Finding
        The tests on the chains designed to overfit, of which the pooled one is the main
        test, then one test on each of Windeatt's chains.
    """
    overfitting_rows = select_later_recursions(evidence.contrasts, "overfitting")
    for dataset, rows in iter_pooled_and_datasets(overfitting_rows):
        endpoints = select_endpoints(rows)
        yield Finding(
            "made to overfit",
            endpoints.estimate_overfitting_reduction(),
            make_effect_rule(margin, dataset),
            dataset,
            precondition=endpoints.make_overfitting_precondition(),
            main=dataset == POOLED,
            rows={"contrasts": pd.concat([endpoints.high, endpoints.low])},
        )
    for chain in evidence.iter_chains():
        endpoints = ChainEndpoints(
            chain.highest_complexity_rows, chain.moderate_complexity_rows
        )
        yield Finding(
            chain.format_part("his range"),
            endpoints.estimate_overfitting_reduction(),
            make_effect_rule(margin, chain.dataset),
            chain.dataset,
            precondition=endpoints.make_overfitting_precondition(),
        )


_SENSITIVITY_STATISTIC = (
    "Along a chain that overfits, the share of the standard deviation of the vote's "
    "mean test error with k = ∞ that the finite k removes. The cost of not tuning is "
    "the curve's mean less the lowest point with k = ∞."
)


@WINDEATT.register_claim(
    4,
    "a",
    wording="A smaller k makes the test error less sensitive to the epochs",
    quote="as k is decreased, generalisation becomes less sensitive to nepochs",
    source="Discussion, paragraph 2, and Figure 2(b)",
    statistic=_SENSITIVITY_STATISTIC,
    unit="% removed",
)
def evaluate_epochs_sensitivity(evidence: Evidence, margin: Margin) -> Findings:
    """Test W4a: a finite k makes the test error less sensitive to the epochs.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `designs` are read.
    margin : Margin
        Margin as a percentage of the control's sensitivity.

    Returns
    -------
    iterable of Finding
        Both statistics of `estimate_sensitivity_reduction`, on the data sets whose
        chains vary the epochs.
    """
    return _iter_sensitivity_findings(evidence, margin, "epochs", symbol="epochs")


@WINDEATT.register_claim(
    4,
    "b",
    wording="A smaller k makes the test error less sensitive to h",
    quote="as k is decreased, generalisation becomes less sensitive to … h",
    source="Discussion, paragraph 2, and Figure 6(b)",
    statistic=_SENSITIVITY_STATISTIC,
    unit="% removed",
)
def evaluate_hidden_sensitivity(evidence: Evidence, margin: Margin) -> Findings:
    """Test W4b: a finite k makes the test error less sensitive to h.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `designs` are read.
    margin : Margin
        Margin as a percentage of the control's sensitivity.

    Returns
    -------
    iterable of Finding
        Both statistics of `estimate_sensitivity_reduction`, on the data sets whose
        chains vary the number of hidden nodes h.
    """
    return _iter_sensitivity_findings(evidence, margin, "hidden", symbol="h")


def _iter_sensitivity_findings(
    evidence: Evidence, margin: Margin, parameter: str, symbol: str
) -> Findings:
    """Test the data sets whose chains vary `parameter`, which is labelled `symbol`.

    The main test is "spread", pooled if there are several such data sets.
    """
    datasets = [
        dataset
        for dataset, design in evidence.designs.items()
        if design.chain.varying_parameter == parameter
    ]
    chain_rows = select_later_recursions(evidence.contrasts, "overfitting")
    chain_rows = chain_rows[chain_rows.dataset.isin(datasets)]

    if len(datasets) == 1:
        main_dataset = datasets[0]
        groups = [(main_dataset, chain_rows)]
    else:
        main_dataset = POOLED
        groups = list(iter_pooled_and_datasets(chain_rows))
    for dataset, rows in groups:
        precondition = select_endpoints(rows).make_overfitting_precondition()
        for statistic, reduction in estimate_sensitivity_reduction(rows).items():
            yield Finding(
                f"{symbol}, {statistic}",
                reduction,
                make_effect_rule(margin, dataset),
                dataset,
                topic=statistic,
                precondition=precondition,
                main=dataset == main_dataset and statistic == "spread",
                rows={"contrasts": rows},
            )


@WINDEATT.register_claim(
    12,
    wording="The Gaussian data appear much harder to overfit than the real data",
    quote="The artificial data … appears much harder to overfit compared with "
    "experiment 1 and 2",
    source="Results, paragraph 1",
    statistic="The overfitting with k = ∞ on cancer and diabetes less that on the "
    "Gaussian data, each from the moderate complexity to the highest that the paper "
    "runs.",
    unit="points",
)
def evaluate_gaussian_overfitting(evidence: Evidence, margin: Margin) -> Findings:
    """Test W12: the control overfits more on the real data than on the Gaussian data.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `designs` are read.
    margin : Margin
        Margin in percentage points.

    Yields
    ------
    Finding
        The main test on the vote's error, then a test on the mean member's.
    """
    chains = list(evidence.iter_chains())
    high_rows = pd.concat([chain.highest_complexity_rows for chain in chains])
    low_rows = pd.concat([chain.moderate_complexity_rows for chain in chains])
    high_rows = select_paper_datasets(high_rows)
    low_rows = select_paper_datasets(low_rows)
    real_endpoints = ChainEndpoints(
        high=high_rows[high_rows.dataset != "gaussian"],
        low=low_rows[low_rows.dataset != "gaussian"],
    )
    gaussian_endpoints = ChainEndpoints(
        high=high_rows[high_rows.dataset == "gaussian"],
        low=low_rows[low_rows.dataset == "gaussian"],
    )
    rule = make_effect_rule(margin, POOLED)
    rows = {"contrasts": pd.concat([high_rows, low_rows])}
    for part, error_column in (("vote", "test_vote"), ("mean member", "test_base")):
        real_overfitting = real_endpoints.compute_overfitting(error_column)
        gaussian_overfitting = gaussian_endpoints.compute_overfitting(error_column)
        estimate = estimate_mean(real_overfitting - gaussian_overfitting)
        yield Finding(part, estimate, rule, POOLED, main=part == "vote", rows=rows)
