"""Decision rules, which map an interval estimate to a verdict."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from ..utils.types import FloatArray
from .estimates import CONFIDENCE_LEVEL, Estimate

VERDICTS = ("reproduced", "negligible", "inconclusive", "contradicted", "not testable")
POWER = 0.8
"""Statistical power at which the detectable effect is computed."""

# Error rates are discrete, so a few repeats can tie by chance. A standard error of 0
# is accepted only with at least this many degrees of freedom.
_MIN_DOF_FOR_ZERO_ERROR = 9

# Rerun probabilities are averages over evenly spaced quantiles, so they are
# deterministic: 1,000 for the point estimate, and 20 of those for the interval width.
_VALUE_QUANTILES = (np.arange(1000) + 0.5) / 1000
_WIDTH_QUANTILES = _VALUE_QUANTILES[25::50]

DecisionRuleKind = Literal["above", "below", "equivalence", "exact", "not below"]


def compute_half_width(estimate: Estimate, level: float = CONFIDENCE_LEVEL) -> float:
    """Compute the half-width of the confidence interval that a verdict uses.

    Parameters
    ----------
    estimate : Estimate
        The estimated statistic.
    level : float, default=0.95
        Confidence level, in (0, 1).

    Returns
    -------
    float
        Half-width of the Student's t interval. Infinite if the standard error is 0 with
        fewer than 9 degrees of freedom.
    """
    has_few_samples = estimate.degrees_of_freedom < _MIN_DOF_FOR_ZERO_ERROR
    if estimate.standard_error == 0 and has_few_samples:
        return math.inf
    _, high = estimate.compute_interval(level)
    return high - estimate.value


@dataclass(frozen=True)
class DecisionRule:
    """Hypothesis that a claim makes about its statistic.

    Attributes
    ----------
    kind : {"above", "below", "equivalence", "exact", "not below"}
        - "above", "below": the statistic differs from `target` in that direction by
          more than `margin` (a directional effect).
        - "equivalence": it is within `margin` of `target`.
        - "exact": as "equivalence", with the precision of the published number as
          `margin`.
        - "not below": it is at least `target` − `margin` (non-inferiority).
    target : float
        Reference value, in the statistic's unit.
    margin : float
        Largest negligible deviation from `target`, ≥ 0.
    """

    kind: DecisionRuleKind
    target: float
    margin: float

    @property
    def is_directional(self) -> bool:
        """Whether the rule claims an effect above or below the target."""
        return self.kind in ("above", "below")

    def compute_verdict(self, value: ArrayLike, half_width: ArrayLike) -> Any:  # noqa: ANN401
        """Compute the verdict on the interval `value` ± `half_width`.

        For a directional rule, an effect is detected if the interval excludes the
        target and `value` is beyond the margin. A detected effect is reproduced in the
        claimed direction, and contradicted in the opposite one. Otherwise the verdict
        is negligible if the interval excludes any effect beyond the margin in the
        claimed direction. As `value` moves against the claim, the verdicts are
        therefore ordered: reproduced, inconclusive, negligible, contradicted.

        An "equivalence" or "exact" rule is reproduced if the whole interval is within
        the margin, and contradicted if the whole interval is beyond it. "not below" is
        the one-sided form, in which only values below the target count.

        Every other case is inconclusive.

        Parameters
        ----------
        value : float or array-like
            Point estimates.
        half_width : float or array-like
            Half-widths of their intervals, broadcast against `value`.

        Returns
        -------
        str or list
            One verdict for scalar inputs, else a list of the broadcast shape.
        """
        return self._compute_verdict_array(value, half_width).tolist()

    def _compute_verdict_array(
        self, value: ArrayLike, half_width: ArrayLike
    ) -> NDArray[np.str_]:
        """Return the verdicts of `compute_verdict` as an array."""
        half_width = np.asarray(half_width)
        deviation = self._compute_deviation(value)

        if self.is_directional:
            detection_threshold = np.maximum(half_width, self.margin)
            conditions = {
                "reproduced": deviation > detection_threshold,
                "contradicted": deviation < -detection_threshold,
                "negligible": deviation + half_width <= self.margin,
            }
        else:
            conditions = {
                "reproduced": deviation + half_width <= self.margin,
                "contradicted": deviation - half_width > self.margin,
            }

        return np.select(
            condlist=list(conditions.values()),
            choicelist=list(conditions.keys()),
            default="inconclusive",
        )

    def compute_margin_range(
        self, value: float, half_width: float
    ) -> tuple[float, float]:
        """Compute the range of margins that give the same verdict as `margin`.

        Parameters
        ----------
        value : float
            Point estimate.
        half_width : float
            Half-width of its interval.

        Returns
        -------
        margin_from, margin_to : float
            Bounds of the range. A margin equal to a nonzero bound may give a different
            verdict.
        """
        if not math.isfinite(half_width):
            return 0, math.inf
        deviation = float(self._compute_deviation(value))
        upper_bound = max(0, deviation + half_width)
        verdict = self.compute_verdict(value, half_width)

        if self.is_directional:
            # With a margin below this size, the effect is detected in either direction.
            detected_size = abs(deviation) if abs(deviation) > half_width else 0
            ranges = {
                "reproduced": (0, detected_size),
                "contradicted": (0, detected_size),
                "inconclusive": (detected_size, upper_bound),
                "negligible": (max(detected_size, upper_bound), math.inf),
            }
        else:
            lower_bound = max(0, deviation - half_width)
            ranges = {
                "contradicted": (0, lower_bound),
                "inconclusive": (lower_bound, upper_bound),
                "reproduced": (upper_bound, math.inf),
            }
        return ranges[verdict]

    def _compute_deviation(self, value: ArrayLike) -> FloatArray:
        """Return `value` − `target`, oriented for comparison with `margin`."""
        difference = np.asarray(value) - self.target
        if self.kind == "above":
            return difference
        if self.kind in ("below", "not below"):
            return -difference
        return np.abs(difference)

    def compute_detectable_effect(self, estimate: Estimate) -> float:
        """Compute the smallest true deviation that is detected with 80 % power.

        Detection means "reproduced" for a directional rule, and "contradicted" for the
        other kinds, from a 95 % interval.

        Parameters
        ----------
        estimate : Estimate
            Supplies the standard error and the degrees of freedom.

        Returns
        -------
        float
            Deviation from the target, in the statistic's unit.
        """
        half_width = compute_half_width(estimate)
        if self.is_directional:
            detection_threshold = max(half_width, self.margin)
        else:
            detection_threshold = half_width + self.margin
        power_quantile = special.stdtrit(estimate.degrees_of_freedom, POWER)
        return detection_threshold + power_quantile * estimate.standard_error

    def compute_verdict_probability(
        self,
        verdict: str,
        estimate: Estimate,
        level: float = CONFIDENCE_LEVEL,
        rerun_estimate: Estimate | None = None,
    ) -> float:
        """Compute the probability of `verdict` in a rerun with new random draws.

        Both runs have sampling error, so their point estimates differ by √2 standard
        errors times a Student's t variate, and the ratio of their squared standard
        errors follows Fisher's F distribution.

        Parameters
        ----------
        verdict : str
            One of `VERDICTS`.
        estimate : Estimate
            The estimate from this run.
        level : float, default=0.95
            Confidence level of the interval, in (0, 1).
        rerun_estimate : Estimate or None, default=None
            For a rerun that resamples only some sources of variation: the estimate with
            the standard error of those sources alone. The interval width is then held
            fixed.

        Returns
        -------
        float
            Probability, in [0, 1].
        """
        half_width = compute_half_width(estimate, level)
        if not math.isfinite(half_width):
            return 1.0 if verdict == "inconclusive" else 0.0

        resampled = estimate if rerun_estimate is None else rerun_estimate
        t_quantiles = special.stdtrit(resampled.degrees_of_freedom, _VALUE_QUANTILES)
        values = estimate.value + math.sqrt(2) * resampled.standard_error * t_quantiles

        half_widths = np.array([half_width])
        dof = estimate.degrees_of_freedom
        if rerun_estimate is None and math.isfinite(dof):
            variance_ratios = special.fdtri(dof, dof, _WIDTH_QUANTILES)
            half_widths = half_width * np.sqrt(variance_ratios)

        # Broadcasts to shape (n_values, n_half_widths).
        verdicts = self._compute_verdict_array(values[:, None], half_widths)
        return float(np.mean(verdicts == verdict))
