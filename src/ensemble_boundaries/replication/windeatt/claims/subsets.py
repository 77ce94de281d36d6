"""W5, W6 and W10: properties of the ICS, the subsets and the Gaussian problem."""

from dataclasses import replace

import pandas as pd

from ....datasets.gaussian import CIRCLE_PROBLEM
from ....experiments.gains import select_finite_k
from ....stats.claims import Finding, Findings
from ....stats.decision_rules import DecisionRule
from ....stats.estimates import Estimate, estimate_ratio
from ....stats.margins import Margin
from ..studies.readings import STANDARD_READING
from ..tables.reading_fit import find_best_fitting_class
from ..tables.subset_statistics import (
    PAPER_SUBSET_SIZES,
    estimate_relative_distance,
    estimate_subset_accuracy,
    estimate_subset_size,
)
from . import WINDEATT
from .evidence import POOLED, Evidence, is_trained, iter_pooled_and_datasets

# "Unambiguously" is interpreted as nearer to 100 % or to 0 % than to 50 %.
_HIGH_TARGET_PERCENT = 75
_LOW_TARGET_PERCENT = 25
_FIGURE_1_QUERY = "experiment == 'gaussian_recursions' and recursion == 1"

_SUBSETS_SOURCE = "Section 3, before Figure 1"
_ACCURACY_STATISTIC = (
    "The share of the members' decisions on those subsets that are right. The main "
    "test is on diabetes at the setting that we assume for Figure 1, which his words "
    "describe. The other tests show how far that holds under our reconstruction."
)
_SIZE_STATISTIC = (
    "Its size after the first recursion, for 400 Gaussian training patterns. The main "
    "test is the kindest: the reading that fits his text best, and whichever class "
    "fits his sizes better. A miss counts against our reconstruction more than against "
    "his paper."
)
_SEPARABILITY_STATISTIC = (
    "The share of cases in which linear programming finds a separating hyperplane in "
    "the members' decisions. The second round leaves out what the first one took."
)


@WINDEATT.register_claim(
    5,
    wording="The ICS clusters round the Bayes boundary",
    quote="patterns in ICS clustered around the Bayes boundary",
    source=_SUBSETS_SOURCE,
    statistic="The ICS's mean distance from the Bayes circle, over that of all "
    "training patterns.",
    unit="× the mean distance",
)
def evaluate_ics_boundary_distance(evidence: Evidence, margin: Margin) -> Findings:
    """Test W5: ICS patterns are nearer to the Bayes boundary than the mean pattern.

    Parameters
    ----------
    evidence : Evidence
        `distances` is read.
    margin : Margin
        Margin on the ratio of the mean distances.

    Yields
    ------
    Finding
        The main test, on the basis "calibration".
    """
    rows = evidence.distances.query(_FIGURE_1_QUERY)
    yield Finding(
        "",
        estimate_relative_distance(rows),
        DecisionRule("below", 1, margin.value),
        "gaussian",
        basis="calibration",
        main=True,
        rows={"distances": rows},
    )


@WINDEATT.register_claim(
    6,
    "a",
    wording="The members get the first subsets unambiguously right",
    quote="The first two … extracted subsets contain unambiguously correctly and "
    "incorrectly classified patterns respectively",
    source=_SUBSETS_SOURCE,
    statistic=_ACCURACY_STATISTIC,
    unit="% right",
)
def evaluate_first_subset_accuracy(evidence: Evidence, margin: Margin) -> Findings:
    """Test W6a: the members' accuracy on the first subsets is above 75 %.

    Parameters
    ----------
    evidence : Evidence
        `contrasts`, `designs` and `subsets` are read.
    margin : Margin
        Margin in percentage points.

    Returns
    -------
    iterable of Finding
        The tests on real data, then those on Gaussian data (basis "calibration").
    """
    return _iter_accuracy_findings(evidence, margin, "first")


@WINDEATT.register_claim(
    6,
    "b",
    wording="The members get the second subsets unambiguously wrong",
    quote="The first two … extracted subsets contain unambiguously correctly and "
    "incorrectly classified patterns respectively",
    source=_SUBSETS_SOURCE,
    statistic=_ACCURACY_STATISTIC,
    unit="% right",
)
def evaluate_second_subset_accuracy(evidence: Evidence, margin: Margin) -> Findings:
    """Test W6b: the members' accuracy on the second subsets is below 25 %.

    Parameters
    ----------
    evidence : Evidence
        `contrasts`, `designs` and `subsets` are read.
    margin : Margin
        Margin in percentage points.

    Returns
    -------
    iterable of Finding
        The tests on real data, then those on Gaussian data (basis "calibration").
    """
    return _iter_accuracy_findings(evidence, margin, "second")


def _iter_accuracy_findings(
    evidence: Evidence, margin: Margin, subset: str
) -> Findings:
    """Test the accuracy on `subset` for the real data, then for the Gaussian data.

    The Gaussian tests have the basis "calibration", because the standard reading was
    selected on that data.
    """
    contrasts = evidence.contrasts
    is_standard = contrasts.variant == STANDARD_READING
    chain_rows = contrasts[(contrasts.study == "chain") & is_standard]
    chain_rows = select_finite_k(chain_rows[is_trained(chain_rows)])

    real_rows = chain_rows[chain_rows.dataset != "gaussian"]
    for dataset, rows in iter_pooled_and_datasets(real_rows):
        yield make_accuracy_finding(rows, subset, margin, dataset)

    setting = evidence.designs["diabetes"].setting
    figure_1_key = ("diabetes", setting.hidden, setting.epochs)
    first_rows = pd.concat(
        [real_rows[real_rows.recursion == 1], select_first_recursion(contrasts)]
    )
    first_rows = first_rows[first_rows.dataset != "gaussian"]
    for key, rows in first_rows.groupby(["dataset", "hidden", "epochs"]):
        dataset, hidden, epochs = key
        part_suffix = f", h = {hidden}, {epochs} epochs"
        finding = make_accuracy_finding(rows, subset, margin, dataset, part_suffix)
        yield replace(finding, main=key == figure_1_key, rows={"contrasts": rows})

    rows = evidence.subsets.query(_FIGURE_1_QUERY)
    finding = make_accuracy_finding(rows, subset, margin, "gaussian")
    yield replace(finding, basis="calibration", main=True, rows={"subsets": rows})

    rows = chain_rows[chain_rows.dataset == "gaussian"]
    finding = make_accuracy_finding(rows, subset, margin, "gaussian", ", chain")
    yield replace(finding, basis="calibration")


def select_first_recursion(
    contrasts: pd.DataFrame, variant: str = STANDARD_READING
) -> pd.DataFrame:
    """Select recursion 1 of the study "setting".

    Parameters
    ----------
    contrasts : DataFrame
        Rows of `contrasts.csv`.
    variant : str, default="standard"
        Name of the reading.

    Returns
    -------
    DataFrame
        One row per data set and repeat. The control's identical row is dropped.
    """
    is_selected = (contrasts.study == "setting") & (contrasts.variant == variant)
    return select_finite_k(contrasts[is_selected & (contrasts.recursion == 1)])


def make_accuracy_finding(
    rows: pd.DataFrame,
    subset: str,
    margin: Margin,
    dataset: str,
    part_suffix: str = "",
) -> Finding:
    """Make the test of the members' accuracy on one round's subsets.

    Parameters
    ----------
    rows : DataFrame
        Rows with the subset counts of `subsets.csv` or `contrasts.csv`.
    subset : {"first", "second"}
        The accuracy must be above 75 % for "first", and below 25 % for "second".
    margin : Margin
        Margin in percentage points.
    dataset : str
        Name of the data set, or `POOLED`.
    part_suffix : str, default=""
        Appended to `Finding.part`.

    Returns
    -------
    Finding
        A supporting test, with `subset` as its topic.
    """
    part = f"{subset} subsets' accuracy{part_suffix}"
    accuracy = estimate_subset_accuracy(rows, subset)
    if subset == "first":
        rule = DecisionRule("above", _HIGH_TARGET_PERCENT, margin.value)
    else:
        rule = DecisionRule("below", _LOW_TARGET_PERCENT, margin.value)
    return Finding(part, accuracy, rule, dataset, topic=subset)


@WINDEATT.register_claim(
    6,
    "c",
    wording=f"Class 1's first subset has about {PAPER_SUBSET_SIZES['first']} patterns",
    quote="thresholding the larger class 1 peak at approx. 150 patterns",
    source=_SUBSETS_SOURCE,
    statistic=_SIZE_STATISTIC,
    unit="patterns",
)
def evaluate_first_subset_size(evidence: Evidence, margin: Margin) -> Findings:
    """Test W6c: the first subset of class 1 has the size that the paper reports.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `subsets` are read.
    margin : Margin
        Margin as a number of patterns.

    Returns
    -------
    iterable of Finding
        The main test under the best-fitting reading, then one test per class under the
        standard reading.
    """
    return _iter_size_findings(evidence, margin, "first")


@WINDEATT.register_claim(
    6,
    "d",
    wording="Class 1's second subset has about "
    f"{PAPER_SUBSET_SIZES['second']} patterns",
    quote="the second extracted subset for class 1 … contains approx. 50 patterns",
    source=_SUBSETS_SOURCE,
    statistic=_SIZE_STATISTIC,
    unit="patterns",
)
def evaluate_second_subset_size(evidence: Evidence, margin: Margin) -> Findings:
    """Test W6d: the second subset of class 1 has the size that the paper reports.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `subsets` are read.
    margin : Margin
        Margin as a number of patterns.

    Returns
    -------
    iterable of Finding
        The main test under the best-fitting reading, then one test per class under the
        standard reading.
    """
    return _iter_size_findings(evidence, margin, "second")


def _iter_size_findings(evidence: Evidence, margin: Margin, subset: str) -> Findings:
    """Test the best-fitting reading and class, then the standard reading by class."""
    best_fit_rows = evidence.contrasts[evidence.contrasts.study == "sizes"]
    best_class = find_best_fitting_class(best_fit_rows)
    finding = make_size_finding(best_fit_rows, subset, margin, best_class)
    part = f"{finding.part}, best-fitting reading, our class {best_class}"
    rows = {"contrasts": best_fit_rows}
    yield replace(finding, part=part, basis="calibration", main=True, rows=rows)

    standard_rows = evidence.subsets.query(_FIGURE_1_QUERY)
    for class_number in (1, 2):
        finding = make_size_finding(standard_rows, subset, margin, class_number)
        part = f"{finding.part}, our reading, our class {class_number}"
        topic = f"class{class_number}"
        yield replace(finding, part=part, topic=topic, basis="calibration")


def make_size_finding(
    rows: pd.DataFrame, subset: str, margin: Margin, class_number: int = 1
) -> Finding:
    """Make the test that a subset's size is equivalent to the size in the paper.

    Parameters
    ----------
    rows : DataFrame
        Rows for the Gaussian data, with the subset counts of `subsets.csv` or
        `contrasts.csv`.
    subset : {"first", "second"}
        Round in which the subset is extracted.
    margin : Margin
        Margin as a number of patterns.
    class_number : {1, 2}, default=1
        Class of the subset.

    Returns
    -------
    Finding
        A supporting test, with the topic "first_size" or "second_size".
    """
    return Finding(
        f"{subset} subset's size",
        estimate_subset_size(rows, subset, class_number),
        DecisionRule("equivalence", PAPER_SUBSET_SIZES[subset], margin.value),
        "gaussian",
        topic=f"{subset}_size",
    )


@WINDEATT.register_claim(
    6,
    "e",
    wording="A round's two subsets are separable from each other",
    quote="four separable subsets (two class 1 and two class 2) are extracted",
    source="Section 3, paragraph 1",
    statistic=_SEPARABILITY_STATISTIC,
    unit="% separable",
)
def evaluate_subset_separability(evidence: Evidence, margin: Margin) -> Findings:
    """Test W6e: a round's two subsets are linearly separable in over 75 % of cases.

    Parameters
    ----------
    evidence : Evidence
        `separability` is read.
    margin : Margin
        Margin in percentage points.

    Yields
    ------
    Finding
        The pooled main test, then one test per data set.
    """
    part = "separable from the other subset"
    for finding in _iter_separability_findings(evidence, margin, "subset", "separable"):
        yield replace(finding, part=part, main=finding.dataset == POOLED)


@WINDEATT.register_claim(
    6,
    "f",
    wording="A subset approximates one that is separable from the whole other class",
    quote="a half-space consistent with all patterns of one class and a maximal "
    "subset of the other class … Various ways of approximating the algorithm "
    "can be found",
    source="Section 3, paragraph 1",
    statistic="The share of a subset's patterns that one hyperplane separates from all "
    "that remains of the other class, by linear programming. That is a lower bound. He "
    "claims no more than an approximation, so exact separability only supports it.",
    unit="% separable",
)
def evaluate_class_separability(evidence: Evidence, margin: Margin) -> Findings:
    """Test W6f: over 75 % of a subset is linearly separable from the other class.

    Parameters
    ----------
    evidence : Evidence
        `separability` is read.
    margin : Margin
        Margin in percentage points.

    Yields
    ------
    Finding
        The tests of the separable fraction of patterns, of which the pooled one is the
        main test, then the tests of exact separability.
    """
    for finding in _iter_separability_findings(evidence, margin, "class", "share"):
        is_main = finding.dataset == POOLED
        yield replace(
            finding, part="share of the patterns", topic="share", main=is_main
        )
    for finding in _iter_separability_findings(evidence, margin, "class", "separable"):
        yield replace(finding, part="whole subsets")


def _iter_separability_findings(
    evidence: Evidence, margin: Margin, against: str, column: str
) -> Findings:
    """Test `column` as a percentage of `tested`, pooled and per data set.

    `against` selects separability from the other "subset" or from the other "class".
    """
    rule = DecisionRule("above", _HIGH_TARGET_PERCENT, margin.value)
    selected_rows = evidence.separability[evidence.separability.against == against]
    for dataset, rows in iter_pooled_and_datasets(selected_rows):
        totals = rows.groupby("repeat")[[column, "tested"]].sum()
        percent = estimate_ratio(100 * totals[column], totals.tested)
        yield Finding("", percent, rule, dataset, rows={"separability": rows})


@WINDEATT.register_claim(
    10,
    wording="The Gaussian problem's Bayes error is 18.49 %",
    quote="Bayes error rate of 18.49 %",
    source="Results, Experiment 3",
    statistic="The Bayes error, from the non-central chi-squared distribution.",
    unit="%",
)
def evaluate_bayes_error(evidence: Evidence, margin: Margin) -> Findings:
    """Test W10: the Bayes error of the Gaussian problem is 18.49 %.

    Parameters
    ----------
    evidence : Evidence
        Unused, because the Bayes error is computed analytically.
    margin : Margin
        Precision of the published number, in percentage points.

    Yields
    ------
    Finding
        The main test.
    """
    bayes_error = Estimate(100 * CIRCLE_PROBLEM.compute_bayes_error())
    rule = DecisionRule("exact", 18.49, margin.value)
    yield Finding("", bayes_error, rule, "gaussian", main=True)
