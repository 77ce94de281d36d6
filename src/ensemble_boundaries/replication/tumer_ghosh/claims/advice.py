"""Test T6 to T8: the Discussion's advice on which members to average, and how many."""

import numpy as np

from ....stats.claims import Findings
from ....stats.decision_rules import DecisionRule
from ....stats.margins import Margin
from ..studies.members import BASELINE_MLP, MEMBER_TYPES
from . import TUMER_GHOSH
from .evidence import Evidence, make_ratio_equivalence_rule

_CORRELATION_STATISTIC = (
    "The correlation, along the Bayes boundary, between two kinds' mean errors on one "
    "training set. It is 1 for two ensembles of one kind."
)


@TUMER_GHOSH.register_claim(
    6,
    wording="Averaging larger networks than needed lowers the error",
    quote="By keeping the bias very small for each classifier, achieved by using "
    "larger networks than necessary, combining reduces the errors, mainly due "
    "to variance, significantly",
    source="Section 3, last paragraph, and Section 5, paragraph 4",
    statistic="The true error of an average of networks of the needed size, less that "
    "of an average of larger ones. The needed size is the one that a validation set "
    "picks for a single network, or else the fewest nodes that can enclose a region.",
    unit="points",
)
def evaluate_oversized_networks(evidence: Evidence, margin: Margin) -> Findings:
    """Test whether averaging oversized networks beats averaging well-sized ones.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Largest negligible gain, in percentage points.

    Yields
    ------
    Finding
        The gain over the size selected by validation (main), then the gain of each
        larger h over `evidence.well_sized_hidden`.
    """
    rule = DecisionRule("above", target=0, margin=margin.value)

    h = evidence.oversized_hidden
    gain = evidence.get_measured_estimate(
        "size", "mlp", h, "gain_over_validated_average"
    )
    part = f"h = {h}, against the validated size"
    yield gain.scale(100).make_finding(part, rule, main=True)

    hidden_sizes = np.unique(evidence.select_measurements("size", "mlp").x)
    for h in hidden_sizes[hidden_sizes > evidence.well_sized_hidden]:
        gain = evidence.get_measured_estimate(
            "size", "mlp", h, "gain_over_well_sized_average"
        )
        part = f"h = {h}, against h = {evidence.well_sized_hidden}"
        yield gain.scale(100).make_finding(part, rule)


@TUMER_GHOSH.register_claim(
    7,
    "a",
    wording="MLPs and radial basis networks have biases that are not highly correlated",
    quote="using multi-layered perceptrons and radial basis function networks "
    "provides both global and local information processing, ensuring that the "
    "biases are not highly correlated",
    source="Section 5, paragraph 5",
    statistic=f"{_CORRELATION_STATISTIC} From 0.7, at which half of the variance is "
    "shared, it is high. The whole interval must lie below that.",
    unit="correlation",
)
def evaluate_mixed_architectures(evidence: Evidence, margin: Margin) -> Findings:
    """Test whether different architectures have a bias correlation below 0.7.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Margins below the target, for the keys "correlation" and "mix".

    Yields
    ------
    Finding
        For each such type in `MEMBER_TYPES`: its correlation with the baseline MLPs,
        then the mixed ensemble's relative added error. The main test is on "rbf".
    """
    rule = DecisionRule("below", target=0.7, margin=margin.get_value_for("correlation"))
    for name, member_type in MEMBER_TYPES.items():
        if member_type.architecture != BASELINE_MLP.architecture:
            yield from _evaluate_mixed_ensemble(
                evidence, margin, name, rule, main=name == "rbf"
            )


@TUMER_GHOSH.register_claim(
    7,
    "b",
    wording="Other features make the biases less correlated",
    quote="train similar networks on different features … the biases will be less "
    "correlated",
    source="Section 5, paragraph 5",
    statistic=_CORRELATION_STATISTIC,
    unit="correlation",
)
def evaluate_mixed_features(evidence: Evidence, margin: Margin) -> Findings:
    """Test whether MLPs on different features have a bias correlation below 1.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Margins below the target, for the keys "correlation" and "mix".

    Yields
    ------
    Finding
        For each such type in `MEMBER_TYPES`: its correlation with the baseline MLPs,
        then the mixed ensemble's relative added error. The main test is on "polar".
    """
    rule = DecisionRule("below", target=1, margin=margin.get_value_for("correlation"))
    for name, member_type in MEMBER_TYPES.items():
        if member_type.architecture == BASELINE_MLP.architecture:
            yield from _evaluate_mixed_ensemble(
                evidence, margin, name, rule, main=name == "polar"
            )


@TUMER_GHOSH.register_claim(
    8,
    wording="At large N the added error stops falling as 1/N",
    quote="For large N, the assumption that the errors were i.i.d. breaks down, "
    "reducing the improvements due to each extra classifier",
    source="Section 5, paragraph 6",
    statistic="For members that share a training set, the added error over the 1/N "
    "line; and, for flatness, over that of half as many members.",
    unit="× the 1/N line",
)
def evaluate_error_floor(evidence: Evidence, margin: Margin) -> Findings:
    """Test whether the added error of the largest averages exceeds the 1/N line.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Largest negligible difference of a ratio from 1.

    Yields
    ------
    Finding
        For members that share a training set: the ratio to the 1/N line in 1-D (main),
        the ratio to the added error at N/2, and the ratio to the 1/N line in 2-D.
    """
    above_line_rule = DecisionRule("above", target=1, margin=margin.value)

    n = evidence.max_n_members
    ratio = evidence.get_measured_estimate("line", "shared", n, "added_over_line")
    yield ratio.make_finding(
        f"shared training set, N = {n}", above_line_rule, main=True
    )

    ratio = evidence.get_measured_estimate("line", "shared", n, "over_half_as_many")
    flatness_rule = make_ratio_equivalence_rule(margin, "networks")
    yield ratio.make_finding("shared training set, flatness", flatness_rule)

    h = evidence.oversized_hidden
    ratio = evidence.get_measured_estimate("size", "mlp", h, "added_over_line")
    yield ratio.make_finding(f"two dimensions, h = {h}", above_line_rule)


def _evaluate_mixed_ensemble(
    evidence: Evidence,
    margin: Margin,
    type_name: str,
    correlation_rule: DecisionRule,
    main: bool,
) -> Findings:
    """Yield one type's correlation with baseline MLPs, then the effect of mixing them.

    `main` applies to the correlation only.
    """
    h = evidence.well_sized_hidden
    part = f"MLP mixed with {MEMBER_TYPES[type_name].label}"

    correlation = evidence.get_measured_estimate(
        "mixed", type_name, h, "correlation_given_training"
    )
    yield correlation.make_finding(part, correlation_rule, main=main)

    ratio = evidence.get_measured_estimate("mixed", type_name, h, "over_better_half")
    lower_error_rule = DecisionRule(
        "below", target=1, margin=margin.get_value_for("mix")
    )
    yield ratio.make_finding(f"{part}, error over the better half's", lower_error_rule)
