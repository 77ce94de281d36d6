"""Test T4: Eq. 12 as a bound on the added error, and the closed form of Eq. 14."""

import numpy as np

from .... import theory
from ....stats.claims import Finding, Findings, Precondition
from ....stats.decision_rules import DecisionRule
from ....stats.estimates import Estimate
from ....stats.margins import Margin
from ....utils.types import FloatArray
from ..studies.checks.equations import EQ12_SCALED_STDS
from . import TUMER_GHOSH
from .evidence import Evidence, make_ratio_equivalence_rule

# Offsets count as small up to this s σ_b, at which 1/s is ten standard deviations.
_MAX_SMALL_SCALED_STD = 0.1


@TUMER_GHOSH.register_claim(
    4,
    "a",
    wording="For a Gaussian offset, Eq. 12 is a conservative bound",
    quote="Equation 12 will generally tend to be a conservative bound on the added "
    "error",
    source="Section 4.1, after Eq. 13",
    statistic="The largest relative excess over Eq. 12 of the true added error, for "
    "s σb from 0.02 to 5; and of Eq. 14, for s σb from 0.000001 to 1000.",
    unit="in excess",
)
def evaluate_eq12_bound(evidence: Evidence, margin: Margin) -> Findings:
    """Test whether the true added error, or Eq. 14, exceeds Eq. 12 at any s σ_b.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Numerical tolerance on the relative excess.

    Yields
    ------
    Finding
        The largest relative excess of the true added error (main), then of Eq. 14.
    """
    rule = DecisionRule("exact", target=0, margin=margin.value)

    area_curve = evidence.curves[evidence.curves.curve == "area"]
    excess = _compute_max_excess(area_curve.y)
    rows = {"theory_curves": area_curve}
    part = "Eq. 12 bounds the truth"
    yield Finding(part, excess, rule, basis="assumptions", main=True, rows=rows)

    # The ratio depends on s σb alone, so s can be 1.
    sigma_b = np.geomspace(1e-6, 1e3, 1000)
    eq14 = theory.bounded_added_error(1, sigma_b)
    eq12 = theory.added_error(1, sigma_b)
    excess = _compute_max_excess(eq14 / eq12)
    yield Finding("Eq. 12 bounds Eq. 14", excess, rule, basis="assumptions")


@TUMER_GHOSH.register_claim(
    4,
    "b",
    wording="For small offsets, Eq. 12 is sufficient",
    quote="we can expect the triangular region to reasonably represent the added "
    "error area for most likely (i.e. small) values of b",
    source="Section 4.1, before Eq. 10 and after Eq. 14",
    statistic="The true added error over Eq. 12, with the variance that Eq. 4 gives "
    "the offset. We take small to mean that the posteriors' tangents reach their "
    "limits at least ten deviations away. Larger noise shows where the theory stops.",
    unit="× Eq. 12",
)
def evaluate_small_offset_approximation(evidence: Evidence, margin: Margin) -> Findings:
    """Compare the simulated added error with Eq. 12 at increasing noise levels.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Equivalence margin around a ratio of 1.

    Yields
    ------
    Finding
        The ratio at each s σ_b in `EQ12_SCALED_STDS`. Above 0.1 the precondition of
        small offsets fails, and the verdict is "not testable".
    """
    simulation_rule = make_ratio_equivalence_rule(margin, "assumptions")
    for scaled_std in EQ12_SCALED_STDS:
        precondition = None
        if scaled_std > _MAX_SMALL_SCALED_STD:
            stds_to_saturation = Estimate(1 / scaled_std)
            label_template = "limit at {:.0f} deviations"
            precondition = Precondition(
                label_template, stds_to_saturation, 1 / _MAX_SMALL_SCALED_STD
            )
        ratio = evidence.get_simulated_ratio(f"noise_{scaled_std:g}")
        yield ratio.make_finding(
            f"s σb = {scaled_std:g}",
            simulation_rule,
            topic=f"{scaled_std:g}",
            precondition=precondition,
            main=scaled_std == _MAX_SMALL_SCALED_STD,
        )


@TUMER_GHOSH.register_claim(
    4,
    "c",
    wording="Eq. 14 has the closed form that is printed",
    quote="If Equation 14 needs to be explicitly computed, the following procedure "
    "can be followed",
    source="Section 4.1, after Eq. 14",
    statistic="The printed closed form over Eq. 14 by quadrature.",
    unit="× the true value",
)
def evaluate_printed_closed_form(evidence: Evidence, margin: Margin) -> Findings:
    """Compare the printed closed form of Eq. 14 with the integral by quadrature.

    Parameters
    ----------
    evidence : Evidence
        The stored result tables.
    margin : Margin
        Numerical tolerance around a ratio of 1.

    Yields
    ------
    Finding
        Their ratio at s σ_b = 0.5.
    """
    check = evidence.select_check("printed_0.5")
    ratio = Estimate(check.closed_form.item() / check.quadrature.item())
    rows = {"theory_checks": check}
    rule = DecisionRule("exact", target=1, margin=margin.value)
    part = "the closed form as printed, s σb = 0.5"
    yield Finding(part, ratio, rule, basis="assumptions", main=True, rows=rows)


def _compute_max_excess(ratios: FloatArray) -> Estimate:
    """Return the largest value of `ratios` minus 1, or 0 if none exceeds 1."""
    return Estimate(max(0, ratios.max() - 1))
