"""Test T1 to T3: the boundary's offset and the added error of unbiased members."""

from scipy import special

from ....stats.claims import Findings
from ....stats.decision_rules import DecisionRule
from ....stats.margins import Margin
from ..studies.members import FAMILIES
from . import TUMER_GHOSH
from .evidence import Evidence, make_ratio_equivalence_rule

# One network per class satisfies the paper's assumption of independent noise between
# classes, so this family provides the main tests.
_MAIN_FAMILY = "per_class"

_UNBIASED_FAMILIES = {
    name: family for name, family in FAMILIES.items() if not family.is_biased
}
_INDEPENDENT_FAMILIES = {
    name: family
    for name, family in _UNBIASED_FAMILIES.items()
    if not family.shared_training_set
}


@TUMER_GHOSH.register_claim(
    1,
    "a",
    wording="The boundary's offset has the stated variance",
    quote="b is a Gaussian random variable with zero-mean and variance …",
    source="Section 2, after Eq. 5",
    statistic="The offset's variance over the stated one. With one output the classes' "
    "noises are equal and opposite, so Eq. 4 gives twice the stated variance, and that "
    "is used.",
    unit="× predicted",
)
def evaluate_offset_variance(evidence: Evidence, margin: Margin) -> Findings:
    """Compare the variance of one member's offset with the paper's σ_b².

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Equivalence margin around a ratio of 1, for each basis.

    Yields
    ------
    Finding
        The variance ratio in simulation, then for each independent, unbiased family.
        For single-output networks ηᵢ = −ηⱼ, so the prediction is doubled.
    """
    simulation_rule = make_ratio_equivalence_rule(margin, "assumptions")
    network_rule = make_ratio_equivalence_rule(margin, "networks")
    ratio = evidence.get_simulated_ratio("variance_unbiased")
    yield ratio.make_finding("variance", simulation_rule, main=True)

    for name, family in _INDEPENDENT_FAMILIES.items():
        ratio = evidence.get_measured_estimate("line", name, 1, "variance_over_stated")
        if not family.network_per_class:
            ratio = ratio.scale(1 / 2)
        part = f"{family.label}, variance"
        yield ratio.make_finding(part, network_rule, main=name == _MAIN_FAMILY)


@TUMER_GHOSH.register_claim(
    1,
    "b",
    wording="The boundary's offset is Gaussian",
    quote="b is a Gaussian random variable",
    source="Section 2, after Eq. 5",
    statistic="The share of offsets within one standard deviation of their mean.",
    unit="% within",
)
def evaluate_offset_normality(evidence: Evidence, margin: Margin) -> Findings:
    """Compare the percentage of offsets within ±σ_b with the Gaussian 68.3 %.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Equivalence margin, in percentage points.

    Yields
    ------
    Finding
        The percentage in simulation, then for each independent, unbiased family.
    """
    gaussian_percentage = 100 * special.erf(0.5**0.5)
    rule = DecisionRule("equivalence", target=gaussian_percentage, margin=margin.value)

    percentage = evidence.get_simulated_estimate("shape_unbiased").scale(100)
    yield percentage.make_finding("shape", rule, main=True)

    for name, family in _INDEPENDENT_FAMILIES.items():
        fraction = evidence.get_measured_estimate(
            "line", name, 1, "within_one_deviation"
        )
        part = f"{family.label}, shape"
        yield fraction.scale(100).make_finding(part, rule, main=name == _MAIN_FAMILY)


@TUMER_GHOSH.register_claim(
    2,
    wording="Averaging N independent members divides that variance by N",
    quote="if the network errors are zero-mean i.i.d. Gaussian, then the reduction "
    "in variance boundary location is by a factor of N",
    source="Section 5, paragraph 1, and Eq. 7",
    statistic="N times the variance of the average's offset, over that of one member. "
    "For a shared training set, N / (1 + δ(N − 1)) takes the place of N.",
    unit="× predicted",
)
def evaluate_averaged_variance(evidence: Evidence, margin: Margin) -> Findings:
    """Compare the variance of an average's offset with σ_b² / N (Eq. 7).

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Equivalence margin around a ratio of 1, for each basis.

    Yields
    ------
    Finding
        The ratio to the prediction in simulation, then for each unbiased family.
    """
    simulation_rule = make_ratio_equivalence_rule(margin, "assumptions")
    ratio = evidence.get_simulated_ratio("variance_10")
    yield ratio.make_finding("N = 10", simulation_rule, main=True)
    yield from _evaluate_trained_averages(
        evidence,
        margin,
        independent_measure="variance_over_line",
        shared_measure="variance_over_correlated",
    )


@TUMER_GHOSH.register_claim(
    3,
    "a",
    wording="The added error is s σb² / 2",
    quote="In the absence of classifier bias, the error is shown to be proportional "
    "to the boundary variance",
    source="Abstract, and Section 4.1, Eq. 12",
    statistic="The true added error over Eq. 12, which for networks is multiplied by "
    "p(x*).",
    unit="× predicted",
)
def evaluate_added_error(evidence: Evidence, margin: Margin) -> Findings:
    """Compare one member's added error with s σ_b² / 2 (Eq. 12).

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Equivalence margin around a ratio of 1, for each basis.

    Yields
    ------
    Finding
        The ratio to Eq. 12 in simulation, then for each independent, unbiased family.
    """
    simulation_rule = make_ratio_equivalence_rule(margin, "assumptions")
    network_rule = make_ratio_equivalence_rule(margin, "networks")
    ratio = evidence.get_simulated_ratio("added_1")
    yield ratio.make_finding("Eq. 12", simulation_rule, main=True)

    for name, family in _INDEPENDENT_FAMILIES.items():
        ratio = evidence.get_measured_estimate("line", name, 1, "added_over_eq12")
        part = f"{family.label}, Eq. 12"
        yield ratio.make_finding(part, network_rule, main=name == _MAIN_FAMILY)


@TUMER_GHOSH.register_claim(
    3,
    "b",
    wording="Averaging N independent members divides the added error by N",
    quote="Under the assumptions of Section 2, combining in output space reduces "
    "added error regions by a factor of N",
    source="Section 4.1, Eq. 13",
    statistic="N times the average's added error over one member's. For a shared "
    "training set, N / (1 + δ(N − 1)) takes the place of N.",
    unit="× predicted",
)
def evaluate_averaged_added_error(evidence: Evidence, margin: Margin) -> Findings:
    """Compare an average's added error with E_add / N (Eq. 13).

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Equivalence margin around a ratio of 1, for each basis.

    Yields
    ------
    Finding
        The ratio to the prediction in simulation, then for each unbiased family.
    """
    simulation_rule = make_ratio_equivalence_rule(margin, "assumptions")
    ratio = evidence.get_simulated_ratio("added_10")
    yield ratio.make_finding("N = 10", simulation_rule, main=True)
    yield from _evaluate_trained_averages(
        evidence,
        margin,
        independent_measure="added_over_line",
        shared_measure="added_over_correlated",
    )


def _evaluate_trained_averages(
    evidence: Evidence, margin: Margin, independent_measure: str, shared_measure: str
) -> Findings:
    """Yield the ratio of measured to predicted value for each unbiased family.

    The paper expects the 1/N law to fail for correlated members, so a family with a
    shared training set is tested on `shared_measure`, which accounts for δ.
    """
    network_rule = make_ratio_equivalence_rule(margin, "networks")
    n = evidence.n_members
    for name, family in _UNBIASED_FAMILIES.items():
        measure = shared_measure if family.shared_training_set else independent_measure
        ratio = evidence.get_measured_estimate("line", name, n, measure)
        part = f"{family.label}, N = {n}"
        yield ratio.make_finding(
            part, network_rule, topic=name, main=name == _MAIN_FAMILY
        )
