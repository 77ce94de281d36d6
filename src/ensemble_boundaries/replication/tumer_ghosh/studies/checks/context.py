"""Define the test problem, result type and computations that the checks share."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..... import theory
from .....datasets.gaussian import GaussianProblem
from .....stats.estimates import Estimate, estimate_mean
from .....utils.types import FloatArray
from ..noise_distributions import Distribution
from .simulation import SimulationResult, simulate_classifiers

# The slope s differs from 1, so a formula with a wrong power of s fails its check.
TWO_CLASS_BOUNDARY = theory.BayesBoundary.on_line(
    GaussianProblem(means=((-1.0,), (1.0,)), deviations=(0.8, 0.8))
)
SLOPE = TWO_CLASS_BOUNDARY.slopes.item()
SMALL_NOISE_STD = 0.01
"""Noise standard deviation at which the linearised posteriors are accurate."""


@dataclass(frozen=True)
class TheoryCheck:
    """One quantity, computed in closed form, by quadrature and by simulation.

    Attributes
    ----------
    name : str
        Unique key, stored in the column `check` of `theory_checks.csv`.
    quantity : str
        Label of the quantity, with the paper's equation numbers in parentheses.
    setting : str
        Label of the parameter values.
    closed_form : float or 0-d ndarray
        Value of the formula under test. Must not be 0.
    quadrature : float or 0-d ndarray
        Value by numerical integration.
    simulated : Estimate
        Monte Carlo estimate.
    expected : bool, default=True
        Whether the values should agree: the assumptions hold, and the formula is
        correct.
    """

    name: str
    quantity: str
    setting: str
    closed_form: ArrayLike
    quadrature: ArrayLike
    simulated: Estimate
    expected: bool = True


@dataclass(frozen=True)
class SimulatedAverage:
    """Average of independent members on `TWO_CLASS_BOUNDARY`.

    Attributes
    ----------
    offset_distribution : Distribution
        Distribution of the average's offset b, computed by convolution.
    simulation : SimulationResult
        Simulated offsets and added errors of the average.
    """

    offset_distribution: Distribution
    simulation: SimulationResult

    def check_variance(
        self,
        name: str,
        quantity: str,
        setting: str,
        closed_form: ArrayLike,
        expected: bool = True,
    ) -> TheoryCheck:
        """Build the check of a formula for the variance of the average's offset.

        Parameters
        ----------
        name, quantity, setting : str
            Key and labels of the check, as in `TheoryCheck`.
        closed_form : float or 0-d ndarray
            σ_b² according to the formula.
        expected : bool, default=True
            Whether the three values should agree.

        Returns
        -------
        TheoryCheck
            `closed_form`, with the values by quadrature and by simulation.
        """
        offsets = self.simulation.offsets
        quadrature = self.offset_distribution.var()
        simulated = estimate_mean((offsets - offsets.mean()) ** 2)
        return TheoryCheck(
            name, quantity, setting, closed_form, quadrature, simulated, expected
        )

    def check_added_error(
        self,
        name: str,
        quantity: str,
        setting: str,
        closed_form: ArrayLike,
        expected: bool = True,
    ) -> TheoryCheck:
        """Build the check of a formula for the average's added error.

        Parameters
        ----------
        name, quantity, setting : str
            Key and labels of the check, as in `TheoryCheck`.
        closed_form : float or 0-d ndarray
            E_add, an area, according to the formula.
        expected : bool, default=True
            Whether the three values should agree.

        Returns
        -------
        TheoryCheck
            `closed_form`, with the values by quadrature and by simulation.
        """
        quadrature = integrate_triangle_area(self.offset_distribution)
        simulated = estimate_mean(self.simulation.areas)
        return TheoryCheck(
            name, quantity, setting, closed_form, quadrature, simulated, expected
        )


def simulate_average(
    noises_i: list[Distribution],
    noises_j: list[Distribution],
    n_draws: int,
    rng: Generator,
) -> SimulatedAverage:
    """Simulate the average of independent members on `TWO_CLASS_BOUNDARY`.

    Parameters
    ----------
    noises_i, noises_j : list of Distribution, of length n_members
        Distribution of each member's output error for class i and for class j.
    n_draws : int
        Number of ensembles to draw.
    rng : numpy.random.Generator
        Source of the output errors.

    Returns
    -------
    SimulatedAverage
        The distribution of the average's offset, and the simulated draws.
    """
    errors_i = np.mean([noise.rvs(n_draws, rng) for noise in noises_i], axis=0)
    errors_j = np.mean([noise.rvs(n_draws, rng) for noise in noises_j], axis=0)
    errors = np.column_stack([errors_i, errors_j])
    return SimulatedAverage(
        offset_distribution=theory.offset_distribution(SLOPE, noises_i, noises_j),
        simulation=simulate_classifiers(TWO_CLASS_BOUNDARY, errors),
    )


def integrate_triangle_area(offset_distribution: Distribution) -> float:
    """Compute Eq. 9 by quadrature, with A(b) = s b² / 2 (Eq. 10) and s = `SLOPE`.

    Parameters
    ----------
    offset_distribution : Distribution
        Distribution of the offset b.

    Returns
    -------
    float
        Expected added error E_add, as an area.
    """
    compute_area = partial(theory.triangle_area, SLOPE)
    return theory.expected_added_error(compute_area, offset_distribution)


def compute_offset_std(sigma: float, s: ArrayLike = SLOPE) -> FloatArray:
    """Compute σ_b = √2 σ / s, for independent noise of equal variance in both classes.

    Parameters
    ----------
    sigma : float
        Standard deviation σ of each output's noise.
    s : float or array-like, default=SLOPE
        Slope of the posterior gap at the Bayes boundary (Eq. 5).

    Returns
    -------
    ndarray
        Standard deviation of the offset b, with the shape of `s`.
    """
    return np.sqrt(theory.boundary_variance(s, sigma**2, sigma**2))
