"""W8 and W9: comparisons with bagging and boosting."""

from ....experiments.gains import estimate_excess_error, select_infinite_k
from ....stats.claims import Finding, Findings
from ....stats.margins import Margin
from ..tables.selection import select_later_recursions
from . import WINDEATT
from .evidence import (
    Evidence,
    make_effect_rule,
    make_equivalence_rule,
    mark_worst_as_main,
)


@WINDEATT.register_claim(
    8,
    wording="Leaving nothing out (k = ∞) is similar to bagging",
    quote="the case k = ∞ uses perturbation by random weight initialisation and is "
    "therefore similar to Bagging",
    source="Discussion, paragraph 3",
    statistic="Bagging's test error less that of k = ∞. It must hold on each of his "
    "sets, so the least favourable one gives the verdict.",
    unit="points",
)
def evaluate_bagging_equivalence(evidence: Evidence, margin: Margin) -> Findings:
    """Test W8: bagging and the control with k = ∞ have equivalent test errors.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `baselines` are read.
    margin : Margin
        Margin per data set, in percentage points.

    Returns
    -------
    list of Finding
        One test per data set. The least favourable of the paper's is the main test.
    """
    setting_rows = select_later_recursions(evidence.contrasts, "setting")
    all_controls = select_infinite_k(setting_rows)
    findings = []
    for dataset, baseline_rows in evidence.baselines.groupby("dataset"):
        controls = all_controls[all_controls.dataset == dataset]
        paired_rows = controls.merge(baseline_rows, on=["dataset", "repeat"])
        finding = Finding(
            "",
            estimate_excess_error(paired_rows, "bagging", over="test_vote"),
            make_equivalence_rule(margin, dataset),
            dataset,
            topic="each",
            rows={"contrasts": controls, "baselines": baseline_rows},
        )
        findings.append(finding)
    return mark_worst_as_main(findings)


@WINDEATT.register_claim(
    9,
    wording="Others found boosting worse than bagging on diabetes",
    quote="performance with Boosting on Diabetes data is shown to be worse than "
    "Bagging",
    source="Discussion, paragraph 3, citing its reference 12",
    statistic="AdaBoost's test error less bagging's, with our networks.",
    unit="points",
)
def evaluate_boosting_against_bagging(evidence: Evidence, margin: Margin) -> Findings:
    """Test W9: AdaBoost has a higher test error than bagging on diabetes.

    Parameters
    ----------
    evidence : Evidence
        `baselines` is read.
    margin : Margin
        Margin in percentage points.

    Yields
    ------
    Finding
        The main test.
    """
    rows = evidence.baselines[evidence.baselines.dataset == "diabetes"]
    estimate = estimate_excess_error(rows, "adaboost", over="bagging")
    rule = make_effect_rule(margin, "diabetes")
    yield Finding("", estimate, rule, "diabetes", main=True, rows={"baselines": rows})
