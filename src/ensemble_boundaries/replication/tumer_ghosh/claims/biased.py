"""Test T5: the effect of averaging on the added error of biased members.

Averaging divides the members' bias by z. The simulation has two cases: mostly aligned
biases with z² < N (checks named `*_alike`), and nearly cancelling biases with z² > N
(checks named `*_opposed`).
"""

from ....stats.claims import Findings
from ....stats.decision_rules import DecisionRule
from ....stats.margins import Margin
from . import TUMER_GHOSH
from .evidence import Evidence, make_ratio_equivalence_rule


@TUMER_GHOSH.register_claim(
    5,
    "a",
    wording="With bias, the added error follows Eqs. 16 and 17",
    quote="we compute the expected error in the presence of a bias",
    source="Section 4.2",
    statistic="The true added error over Eq. 17 for an average, and over Eq. 16 for "
    "one member.",
    unit="× predicted",
)
def evaluate_biased_added_error(evidence: Evidence, margin: Margin) -> Findings:
    """Compare an average's added error with Eq. 17, and a member's with Eq. 16.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Equivalence margin around a ratio of 1, for each basis.

    Yields
    ------
    Finding
        The true added error divided by the formula, in simulation and on networks.
    """
    simulation_rule = make_ratio_equivalence_rule(margin, "assumptions")
    network_rule = make_ratio_equivalence_rule(margin, "networks")
    aligned = evidence.get_simulated_ratio("eq17_alike")
    yield aligned.make_finding("Eq. 17, z² < N", simulation_rule, main=True)
    cancelling = evidence.get_simulated_ratio("eq17_opposed")
    yield cancelling.make_finding("Eq. 17, z² > N", simulation_rule)
    n = evidence.n_members
    measured = evidence.get_measured_estimate(
        "line", "biased", n, "added_over_predicted"
    )
    yield measured.make_finding(
        f"biased members, Eq. 17, N = {n}", network_rule, main=True
    )

    aligned = evidence.get_simulated_ratio("eq16_alike")
    yield aligned.make_finding("Eq. 16, z² < N", simulation_rule)
    cancelling = evidence.get_simulated_ratio("eq16_opposed")
    yield cancelling.make_finding("Eq. 16, z² > N", simulation_rule)
    measured = evidence.get_measured_estimate(
        "line", "biased", 1, "added_over_predicted"
    )
    yield measured.make_finding("biased members, Eq. 16, N = 1", network_rule)

    hidden_sizes = [evidence.well_sized_hidden]
    if evidence.oversized_hidden != evidence.well_sized_hidden:
        hidden_sizes.append(evidence.oversized_hidden)
    for h in hidden_sizes:
        measured = evidence.get_measured_estimate(
            "size", "mlp", h, "added_over_predicted"
        )
        yield measured.make_finding(f"two dimensions, Eq. 16, h = {h}", network_rule)


@TUMER_GHOSH.register_claim(
    5,
    "b",
    wording="With bias, averaging divides the added error by at least z²",
    quote="Equation 18 quantifies the error reduction in the presence of network bias",
    source="Section 4.2, Eq. 18",
    statistic="The true reduction over min(z², N).",
    unit="× the bound",
)
def evaluate_reduction_lower_bound(evidence: Evidence, margin: Margin) -> Findings:
    """Test whether the reduction of the added error exceeds Eq. 18's lower bound.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Largest negligible difference of the ratio from 1.

    Yields
    ------
    Finding
        The reduction divided by min(z², N), in simulation and on networks.
    """
    lower_bound_rule = DecisionRule("above", target=1, margin=margin.value)
    aligned = evidence.get_simulated_estimate("eq18_alike")
    yield aligned.make_finding("Eq. 18, z² < N", lower_bound_rule, main=True)
    cancelling = evidence.get_simulated_estimate("eq18_opposed")
    yield cancelling.make_finding("Eq. 18, z² > N", lower_bound_rule)

    n = evidence.max_n_members
    measured = evidence.get_measured_estimate(
        "line", "biased", n, "reduction_over_bound"
    )
    yield measured.make_finding(
        f"biased members, Eq. 18, N = {n}", lower_bound_rule, main=True
    )


@TUMER_GHOSH.register_claim(
    5,
    "c",
    wording="With bias, and z² up to N, the reduction is at most N",
    quote="In the presence of network bias, the reductions are less than or equal to N",
    source="Section 4.2, and Section 5, paragraph 1",
    statistic="The true reduction over N.",
    unit="× N",
)
def evaluate_reduction_upper_bound(evidence: Evidence, margin: Margin) -> Findings:
    """Test whether the reduction is below N, for biases that do not cancel.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Largest negligible difference of the ratio from 1.

    Yields
    ------
    Finding
        The reduction divided by N, in simulation and on networks.
    """
    upper_bound_rule = DecisionRule("below", target=1, margin=margin.value)
    aligned = evidence.get_simulated_estimate("over_n_alike")
    yield aligned.make_finding("at most N, z² < N", upper_bound_rule, main=True)

    n = evidence.max_n_members
    measured = evidence.get_measured_estimate("line", "biased", n, "reduction_over_n")
    yield measured.make_finding(
        f"biased members, at most N, N = {n}", upper_bound_rule, main=True
    )


@TUMER_GHOSH.register_claim(
    5,
    "d",
    wording="With bias, the actual reduction is min(z², N)",
    quote="The actual reduction is given by min(z², N)",
    source="Section 4.2, after Eq. 18, and footnote 5",
    statistic="The true reduction over min(z², N). The main tests keep to the paper's "
    "own range, z² up to N. Its footnote extends the claim to biases that cancel.",
    unit="× min(z², N)",
)
def evaluate_actual_reduction(evidence: Evidence, margin: Margin) -> Findings:
    """Test whether the reduction equals min(z², N), rather than being bounded by it.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Equivalence margin around a ratio of 1, for each basis.

    Yields
    ------
    Finding
        The reduction divided by min(z², N), in simulation and on networks. The tests of
        footnote 5, where z² > N, are supporting tests.
    """
    simulation_rule = make_ratio_equivalence_rule(margin, "assumptions")
    network_rule = make_ratio_equivalence_rule(margin, "networks")
    aligned = evidence.get_simulated_estimate("eq18_alike")
    yield aligned.make_finding("z² < N", simulation_rule, main=True)
    cancelling = evidence.get_simulated_estimate("eq18_opposed")
    part = "footnote 5, z² > N"
    yield cancelling.make_finding(part, simulation_rule, topic="footnote")

    n = evidence.max_n_members
    measured = evidence.get_measured_estimate(
        "line", "biased", n, "reduction_over_bound"
    )
    yield measured.make_finding(f"biased members, N = {n}", network_rule, main=True)
    # Trained members alternate between two opposite biases, so a pair has one of each.
    pair_reduction = evidence.get_measured_estimate(
        "line", "biased", 2, "reduction_over_n"
    )
    yield pair_reduction.make_finding("biased members, footnote 5, N = 2", network_rule)
