"""Register a paper's claims, evaluate them, and build the tables of verdicts."""

import math
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal, TypedDict

import pandas as pd

from .decision_rules import DecisionRule, DecisionRuleKind, compute_half_width
from .estimates import CONFIDENCE_LEVEL, Estimate
from .margins import Margin, Margins

PUBLIC_COLUMNS = ["claim", "setting", "estimate", "low", "high", "verdict"]
RULE_COLUMNS = ["kind", "target", "margin"]
_VERDICTS_TABLE_COLUMNS = [
    "claim",
    "basis",
    "verdict",
    "estimate",
    "low",
    "high",
    "recurrence",
    "marginal",
    "excludes_target",
    "detectable",
    *RULE_COLUMNS,
    "unit",
    "setting",
    "precondition",
    "wording",
    "source",
    "quote",
    "margin_from",
    "margin_to",
    "tables",
    "file",
    "function",
]

MIN_FIRM_RECURRENCE = 0.95
"""A verdict is marginal if it is inconclusive, or its recurrence is below this."""

_FAMILYWISE_ERROR_RATE = 0.05
"""Bound on the probability that any supporting interval of a claim misses."""

Basis = Literal["networks", "assumptions", "calibration", "panel"]
"""Kind of evidence. A claim gets one verdict on each basis that it is tested on."""


@dataclass(frozen=True)
class Precondition:
    """Condition without which a finding is "not testable".

    Attributes
    ----------
    label_template : str
        Format string for the estimated value, such as "size {:.1f} %".
    estimate : Estimate
        The quantity that must exceed `threshold`.
    threshold : float
        Exclusive lower bound, in the unit of `estimate`.
    """

    label_template: str
    estimate: Estimate
    threshold: float

    def format_label(self) -> str:
        """Return `label_template` formatted with the estimated value."""
        return self.label_template.format(self.estimate.value)

    def is_satisfied(self) -> bool:
        """Return whether the value exceeds `threshold` and its interval excludes 0."""
        half_width = compute_half_width(self.estimate)
        return self.estimate.value > max(self.threshold, half_width)

    def compute_rerun_probability(self) -> float:
        """Return the probability that the precondition is satisfied in a rerun."""
        # This rule gives "reproduced" exactly when `is_satisfied` is true.
        rule = DecisionRule("above", target=0, margin=self.threshold)
        return rule.compute_verdict_probability("reproduced", self.estimate)


class VerdictRow(TypedDict):
    """Table row with a finding and its verdict.

    Attributes
    ----------
    setting : str
        Label from `format_setting`.
    estimate, low, high : float
        Point estimate and the bounds of its interval, in the claim's unit.
    verdict : str
        One of `VERDICTS`.
    recurrence : float
        Probability of the same verdict in a rerun.
    marginal : bool
        Whether the verdict is inconclusive, or `recurrence` is below
        `MIN_FIRM_RECURRENCE`.
    excludes_target : bool
        Whether the interval excludes `target`.
    detectable : float
        Smallest true deviation from `target` that is detected with 80 % power.
    precondition : str
        Label of the precondition, or "" if there is none.
    kind, target, margin
        Fields of the `DecisionRule`.
    margin_from, margin_to : float
        Range of margins that give the same verdict.
    dataset, part, basis, topic : str
        Fields of the `Finding`.
    """

    setting: str
    estimate: float
    low: float
    high: float
    verdict: str
    recurrence: float
    marginal: bool
    excludes_target: bool
    detectable: float
    precondition: str
    kind: DecisionRuleKind
    target: float
    margin: float
    margin_from: float
    margin_to: float
    dataset: str
    part: str
    basis: Basis
    topic: str


@dataclass(frozen=True)
class Finding:
    """One test of a claim: an estimate and the decision rule to apply to it.

    Attributes
    ----------
    part : str
        Label that distinguishes the test from the claim's others on the same data.
    estimate : Estimate
        The test statistic, in the claim's unit.
    rule : DecisionRule
        Maps `estimate` to a verdict.
    dataset : str, default=""
        Name of the data set.
    basis : Basis, default="networks"
        Kind of evidence.
    topic : str, default=""
        Key by which figures and the report select the finding.
    precondition : Precondition or None, default=None
        If it is not satisfied, the verdict is "not testable".
    rerun_estimate : Estimate or None, default=None
        The estimate with only the standard error that a rerun resamples. None if a
        rerun resamples every source of variation.
    main : bool, default=False
        Whether the test gives the claim's verdict on `basis`. The others are supporting
        tests.
    rows : mapping of str to DataFrame
        Source rows of a main test, keyed by table name.
    """

    part: str
    estimate: Estimate
    rule: DecisionRule
    dataset: str = ""
    basis: Basis = "networks"
    topic: str = ""
    precondition: Precondition | None = None
    rerun_estimate: Estimate | None = None
    main: bool = False
    rows: Mapping[str, pd.DataFrame] = field(default_factory=dict, compare=False)

    def to_verdict_row(self, level: float = CONFIDENCE_LEVEL) -> VerdictRow:
        """Apply the precondition and the decision rule.

        Parameters
        ----------
        level : float, default=0.95
            Confidence level of the interval, in (0, 1).

        Returns
        -------
        VerdictRow
            The verdict, with the values that determine it.
        """
        value = self.estimate.value
        half_width = compute_half_width(self.estimate, level)

        if self.precondition is None or self.precondition.is_satisfied():
            verdict = self.rule.compute_verdict(value, half_width)
            margin_from, margin_to = self.rule.compute_margin_range(value, half_width)
        else:
            verdict = "not testable"
            margin_from, margin_to = 0, math.inf
        recurrence = self._compute_recurrence(verdict, level)

        precondition_label = ""
        if self.precondition is not None:
            precondition_label = self.precondition.format_label()

        return VerdictRow(
            setting=format_setting(self.dataset, self.part, self.basis),
            estimate=value,
            low=value - half_width,
            high=value + half_width,
            verdict=verdict,
            recurrence=recurrence,
            marginal=verdict == "inconclusive" or recurrence < MIN_FIRM_RECURRENCE,
            excludes_target=abs(value - self.rule.target) > half_width,
            detectable=self.rule.compute_detectable_effect(self.estimate),
            precondition=precondition_label,
            kind=self.rule.kind,
            target=self.rule.target,
            margin=self.rule.margin,
            margin_from=margin_from,
            margin_to=margin_to,
            dataset=self.dataset,
            part=self.part,
            basis=self.basis,
            topic=self.topic,
        )

    def _compute_recurrence(self, verdict: str, level: float) -> float:
        """Return the probability that a rerun gives `verdict` again."""
        testable_probability = 1.0
        if self.precondition is not None:
            testable_probability = self.precondition.compute_rerun_probability()
        if verdict == "not testable":
            return 1 - testable_probability
        verdict_probability = self.rule.compute_verdict_probability(
            verdict, self.estimate, level, self.rerun_estimate
        )
        return testable_probability * verdict_probability


Findings = Iterable[Finding]
ClaimEvaluator = Callable[[Any, Margin], Findings]
"""Function from a paper's evidence and a claim's margin to the claim's findings."""


@dataclass(frozen=True)
class Claim:
    """A statement from a paper, with the function that tests it.

    Attributes
    ----------
    paper : str
        The paper's initial, such as "W".
    number : int
        Number of the claim within the paper.
    letter : str
        Part of a compound claim, such as "a". Empty for a simple claim.
    wording : str
        One-line paraphrase of the claim.
    source : str
        Location of the claim in the paper.
    statistic : str
        Description of the test statistic, for the report.
    unit : str
        Unit of the statistic and of the margin.
    evaluator : ClaimEvaluator
        Function that yields the findings.
    quote : str, default=""
        Verbatim quotation from the paper.
    """

    paper: str
    number: int
    letter: str
    wording: str
    source: str
    statistic: str
    unit: str
    evaluator: ClaimEvaluator
    quote: str = ""

    @property
    def code(self) -> str:
        """Identifier without the letter, such as "W4"."""
        return f"{self.paper}{self.number}"

    @property
    def full_code(self) -> str:
        """Identifier with the letter, such as "W4a"."""
        return self.code + self.letter

    @property
    def file(self) -> str:
        """Path of the module that defines `evaluator`, relative to the package."""
        _, *path_parts = self.evaluator.__module__.split(".")
        return "/".join(path_parts) + ".py"

    def compute_verdict_rows(
        self, evidence: object, margins: Margins
    ) -> list[dict[str, object]]:
        """Run the evaluator, and compute the verdict of each finding.

        A main test uses an uncorrected 95 % interval. The supporting tests of all bases
        use Bonferroni-corrected intervals with a simultaneous level of 95 %.

        Parameters
        ----------
        evidence : object
            The paper's evidence, passed to `evaluator`.
        margins : Margins
            Must have an entry for `full_code`.

        Returns
        -------
        list of dict
            One row per finding, in the evaluator's order: the `VerdictRow`, the claim's
            metadata and the finding's source rows.

        Raises
        ------
        ValueError
            Unless each basis has exactly one main test.
        """
        findings = list(self.evaluator(evidence, margins.get_margin(self.full_code)))
        self._check_main_tests(findings)
        n_supporting = sum(not finding.main for finding in findings)
        supporting_level = compute_bonferroni_level(n_supporting)

        rows: list[dict[str, object]] = []
        for finding in findings:
            level = CONFIDENCE_LEVEL if finding.main else supporting_level
            rows.append(
                {
                    **finding.to_verdict_row(level),
                    "claim": self.code,
                    "lettered": self.full_code,
                    "paper": self.paper,
                    "unit": self.unit,
                    "wording": self.wording,
                    "quote": self.quote,
                    "source": self.source,
                    "statistic": self.statistic,
                    "main": finding.main,
                    "tables": " ".join(finding.rows),
                    "file": self.file,
                    "function": self.evaluator.__name__,
                    "rows": finding.rows,
                }
            )
        return rows

    def _check_main_tests(self, findings: list[Finding]) -> None:
        """Raise `ValueError` unless each basis in `findings` has one main test."""
        bases = {finding.basis for finding in findings}
        main_bases = [finding.basis for finding in findings if finding.main]
        for basis in sorted(bases):
            n_main_tests = main_bases.count(basis)
            if n_main_tests != 1:
                raise ValueError(
                    f"{self.full_code} has {n_main_tests} main tests on the basis "
                    f"'{basis}'. Set main=True on exactly one finding of that basis."
                )


@dataclass
class ClaimRegistry:
    """The claims of one paper, all evaluated on the same evidence.

    Attributes
    ----------
    initial : str
        Prefix of the claims' codes, such as "W".
    claims : dict
        Registered claims, keyed by (number, letter).
    """

    initial: str
    claims: dict[tuple[int, str], Claim] = field(default_factory=dict)

    def register_claim(
        self,
        number: int,
        letter: str = "",
        *,
        wording: str,
        source: str,
        statistic: str,
        unit: str = "",
        quote: str = "",
    ) -> Callable[[ClaimEvaluator], ClaimEvaluator]:
        """Return a decorator that registers a function as a claim's evaluator.

        The function takes the evidence and the claim's `Margin`, and yields findings.
        On each basis, exactly one finding has `main=True` and gives the verdict. The
        others are supporting tests.

        Parameters
        ----------
        number : int
            Number of the claim within the paper.
        letter : str, default=""
            Part of a compound claim, such as "a".
        wording : str
            One-line paraphrase of the claim.
        source : str
            Location of the claim in the paper.
        statistic : str
            Description of the test statistic, for the report.
        unit : str, default=""
            Unit of the statistic and of the margin.
        quote : str, default=""
            Verbatim quotation from the paper.

        Returns
        -------
        callable
            Decorator that returns the function unchanged.

        Raises
        ------
        ValueError
            If a claim with this `number` and `letter` is already registered.
        """
        if (number, letter) in self.claims:
            raise ValueError(
                f"Claim {self.initial}{number}{letter} is already registered. "
                "Use another number or letter."
            )

        def register_evaluator(evaluator: ClaimEvaluator) -> ClaimEvaluator:
            self.claims[number, letter] = Claim(
                self.initial,
                number,
                letter,
                wording,
                source,
                statistic,
                unit,
                evaluator,
                quote,
            )
            return evaluator

        return register_evaluator

    def import_claim_modules(self, package: str) -> None:
        """Import every module of a package, so that its claims are registered.

        Parameters
        ----------
        package : str
            Absolute dotted name of the package.
        """
        search_path = import_module(package).__path__
        for module in pkgutil.iter_modules(search_path):
            import_module(f"{package}.{module.name}")

    def build_findings_table(self, evidence: object, margins: Margins) -> pd.DataFrame:
        """Evaluate every registered claim.

        Parameters
        ----------
        evidence : object
            The paper's evidence, passed to each evaluator.
        margins : Margins
            Must have an entry for each claim.

        Returns
        -------
        DataFrame
            The rows of `Claim.compute_verdict_rows`, ordered by number and letter.
        """
        rows = []
        for key in sorted(self.claims):
            rows += self.claims[key].compute_verdict_rows(evidence, margins)
        return pd.DataFrame(rows)


def compute_bonferroni_level(n_tests: int) -> float:
    """Compute the per-interval level for a simultaneous confidence level of 95 %.

    Parameters
    ----------
    n_tests : int
        Number of intervals. 0 is treated as 1.

    Returns
    -------
    float
        1 − 0.05 / `n_tests`.
    """
    return 1 - _FAMILYWISE_ERROR_RATE / max(1, n_tests)


def build_verdicts_table(findings: pd.DataFrame) -> pd.DataFrame:
    """Build `verdicts.csv` from the main tests.

    Parameters
    ----------
    findings : DataFrame
        Output of `ClaimRegistry.build_findings_table`.

    Returns
    -------
    DataFrame
        One row per claim and basis. The column `claim` holds the full code.
    """
    main_tests = findings[findings.main]
    return main_tests.assign(claim=main_tests.lettered)[_VERDICTS_TABLE_COLUMNS]


def list_source_rows(findings: pd.DataFrame) -> list[dict[str, object]]:
    """List the table rows from which each main test is computed.

    Parameters
    ----------
    findings : DataFrame
        Output of `ClaimRegistry.build_findings_table`.

    Returns
    -------
    list of dict
        One entry per main test and source table, with the keys `claim`, `basis`,
        `table` and `rows` (sorted zero-based row indices).
    """
    entries: list[dict[str, object]] = []
    for test in findings[findings.main].itertuples():
        for table_name, rows in test.rows.items():
            entries.append(
                {
                    "claim": test.lettered,
                    "basis": test.basis,
                    "table": table_name,
                    "rows": sorted(set(rows.index)),
                }
            )
    return entries


def format_setting(dataset: str, part: str, basis: str = "networks") -> str:
    """Format the label of a test, such as "gaussian, h = 3 (calibration)".

    Parameters
    ----------
    dataset : str
        Name of the data set. Omitted if empty.
    part : str
        Label of the test within the data set. Omitted if empty.
    basis : str, default="networks"
        Appended in parentheses, unless it is "networks".

    Returns
    -------
    str
        Value of the column `setting`.
    """
    label = ", ".join(name for name in (dataset, part) if name)
    if basis == "networks":
        return label
    return f"{label} ({basis})"
