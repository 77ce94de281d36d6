"""W1, W7 and W13: the gain from combining, the combiner, and multiclass codes."""

import math

import pandas as pd

from ....experiments.gains import (
    estimate_excess_error,
    pool_gains,
    select_finite_k,
    select_infinite_k,
)
from ....stats.claims import Finding, Findings
from ....stats.decision_rules import DecisionRule
from ....stats.estimates import Estimate
from ....stats.margins import Margin
from ..tables import sweeps
from ..tables.selection import select_later_recursions
from . import WINDEATT
from .evidence import (
    POOLED,
    Evidence,
    is_trained,
    iter_pooled_and_datasets,
    make_equivalence_rule,
    mark_worst_as_main,
    select_paper_datasets,
)


@WINDEATT.register_claim(
    1,
    wording="Combining improves dramatically on the mean member, for every k",
    quote="What ever value is chosen for k, including k = ∞, improvement as a result "
    "of combining compared with mean base classifier performance is quite "
    "dramatic",
    source="Discussion, paragraph 2",
    statistic="The mean member's test error less the vote's. The main test takes the "
    "smaller of this gain with the finite k and with k = ∞.",
    unit="points",
)
def evaluate_combining_gain(evidence: Evidence, margin: Margin) -> Findings:
    """Test W1: the vote has a lower test error than the mean member, for every k.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `partition` are read.
    margin : Margin
        Margin in percentage points.

    Yields
    ------
    Finding
        The pooled main test, the tests with a linear output node, then one test per
        data set and k.
    """
    rule = DecisionRule("above", 0, margin.value)
    rows = select_paper_datasets(select_later_recursions(evidence.contrasts, "setting"))
    infinite_k_gain = estimate_excess_error(select_infinite_k(rows), "test_base")
    finite_k_gain = estimate_excess_error(select_finite_k(rows), "test_base")
    min_gain = min(infinite_k_gain, finite_k_gain, key=lambda gain: gain.value)
    yield Finding("", min_gain, rule, POOLED, main=True, rows={"contrasts": rows})

    linear_rows = select_later_recursions(
        evidence.contrasts, "setting", "linear_output"
    )
    for dataset, rows in iter_pooled_and_datasets(select_finite_k(linear_rows)):
        gain = estimate_excess_error(rows, "test_base")
        yield Finding("linear output", gain, rule, dataset, topic="linear")

    for (dataset, k), rows in _select_k_sweeps(evidence).groupby(["dataset", "k"]):
        part = "k = ∞" if k == math.inf else f"k = {k:g}"
        yield Finding(part, estimate_excess_error(rows, "test_base"), rule, dataset)


def _select_k_sweeps(evidence: Evidence) -> pd.DataFrame:
    """Select the rows of panel (d) in Windeatt's Figures 2 and 6, which varies k.

    The other data sets take their values of k from recursion 2 of the contrasts.
    """
    sweep_slices = []
    for default_sweep in (sweeps.CANCER_SWEEP, sweeps.GAUSSIAN_SWEEP):
        sweep, rows = default_sweep.match_table(evidence.partition)
        sweep_slices.append(rows[rows[sweep.recursion_column] == sweep.slice_value])
    figure_rows = pd.concat(sweep_slices)

    setting_rows = select_later_recursions(evidence.contrasts, "setting")
    candidate_rows = select_later_recursions(evidence.contrasts, "choose_k")
    contrast_rows = pd.concat([setting_rows, candidate_rows])
    has_figure = contrast_rows.dataset.isin(figure_rows.dataset)
    contrast_rows = contrast_rows[~has_figure & (contrast_rows.recursion == 2)]
    return pd.concat([figure_rows, contrast_rows])


@WINDEATT.register_claim(
    7,
    wording="The weighted combiner and the majority vote do not differ",
    quote="we found no significant difference in the mean values of the two combiners",
    source="Results, paragraph 2",
    statistic="The weighted combiner's test error less the vote's, averaged along the "
    "chains. It must hold on each of his sets, so the least favourable one gives the "
    "verdict.",
    unit="points",
)
def evaluate_weighted_combiner(evidence: Evidence, margin: Margin) -> Findings:
    """Test W7: the weighted combiner and the vote have equivalent test errors.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` is read.
    margin : Margin
        Margin per data set, in percentage points.

    Yields
    ------
    Finding
        One test per data set on the trained ensembles, then on the undertrained ones.
        The main test is the least favourable of the former on the paper's data sets.
    """
    chain_rows = select_finite_k(select_later_recursions(evidence.contrasts, "chain"))
    trained_mask = is_trained(chain_rows)
    findings = []
    for dataset, rows in chain_rows[trained_mask].groupby("dataset"):
        estimate = estimate_excess_error(rows, "test_weighted")
        rule = make_equivalence_rule(margin, dataset)
        finding = Finding("trained", estimate, rule, dataset, rows={"contrasts": rows})
        findings.append(finding)
    yield from mark_worst_as_main(findings)
    for dataset, rows in chain_rows[~trained_mask].groupby("dataset"):
        estimate = estimate_excess_error(rows, "test_weighted")
        rule = make_equivalence_rule(margin, dataset)
        yield Finding("barely trained", estimate, rule, dataset, topic="dead")


@WINDEATT.register_claim(
    13,
    wording="Output codes should let the method handle many classes",
    quote="it should be possible to use ECOC codes to handle the multi-class case",
    source="Discussion, paragraph 5",
    statistic="On the panel's sets with more than two classes: the test error of a "
    "plain ensemble for each class against the rest, less that of the coded ensembles "
    "with the ICS left out. They must not be worse by more than the margin.",
    unit="points",
)
def evaluate_multiclass_codes(evidence: Evidence, margin: Margin) -> Findings:
    """Test W13: output codes are not inferior to one-vs-rest on multiclass data.

    Parameters
    ----------
    evidence : Evidence
        `panel_contrasts` and `panel` are read.
    margin : Margin
        Margin in percentage points.

    Yields
    ------
    Finding
        The main test, then the gain over predicting the majority class.
    """
    contrast = evidence.panel_contrasts.query("sets == 'many classes'")
    (row,) = contrast.itertuples()
    yield Finding(
        "over one against the rest",
        Estimate.from_row(row),
        DecisionRule("not below", 0, margin.value),
        basis="panel",
        rerun_estimate=Estimate(row.estimate, row.split_error, row.split_freedom),
        main=True,
        rows={"panel_contrasts": contrast},
    )

    rows = evidence.panel.query("classes > 2 and method == 'ics' and noise == 0")
    gain_over_majority = pool_gains(
        rows.assign(estimate=rows.over_majority, error=rows.over_majority_error)
    )
    yield Finding(
        "over the commonest class",
        gain_over_majority.over_datasets,
        DecisionRule("above", 0, margin.value),
        basis="panel",
        topic="commonest",
        rerun_estimate=gain_over_majority.over_splits,
    )
