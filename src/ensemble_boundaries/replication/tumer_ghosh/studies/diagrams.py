"""Compute the curves and areas of Tumer and Ghosh's three diagrams, on N(∓1, 1)."""

import numpy as np
from scipy import integrate
from scipy.optimize import elementwise

from .... import theory
from ....datasets.gaussian import LINE_PROBLEM
from ....utils.seeds import Seed
from ....utils.types import FloatArray, NamedArrays

# Illustrative values: large enough to be visible, and small enough that the outputs
# cross only once.
_ERRORS_AT_BOUNDARY = np.array([0.25, -0.25])
_NOISE_STD = 0.12

_N_MEMBERS = 3
_N_CLASSES = 2
_N_SINUSOIDS = 4

# The margin is fⱼ − fᵢ.
_MARGIN_COEFFICIENTS = [-1, 1]


def compute_diagram_arrays(seed: Seed) -> NamedArrays:
    """Compute the curves and the shaded areas of Figures 1 to 3.

    Parameters
    ----------
    seed : Seed
        Parent seed of the members' noise in Figure 1.

    Returns
    -------
    dict of str to ndarray
        x : (n_points,)
            Input grid.
        posteriors : (n_points, 2)
            True posteriors of classes i and j.
        members : (n_points, n_members, 2)
            Outputs of the noisy classifiers of Figure 1.
        outputs : (n_points, 2)
            Outputs of the perturbed classifier of Figures 2 and 3.
        s, b : scalar
            Slope of the posterior gap (Eq. 5), and that classifier's boundary offset.
        bayes_area, added_area, triangle_area : scalar
            Areas of the Bayes error region, of A(b), and of Eq. 10's triangle.
    """
    x = np.linspace(-3, 3, 601)
    posteriors = LINE_PROBLEM.compute_posteriors(x[:, None])
    noise = _draw_smooth_noise(x, seed.child("diagrams").make_rng())

    slope_i, slope_j = LINE_PROBLEM.compute_posterior_gradients([0.0])[:, 0]
    s = theory.slope_difference(slope_i, slope_j)
    b = elementwise.find_root(_compute_perturbed_margin, (x[0], x[-1])).x

    # The Bayes area lies under the smaller posterior, and is symmetric about x* = 0.
    half_bayes_area, _ = integrate.quad(
        lambda x: LINE_PROBLEM.compute_posteriors([x])[0], 0, np.inf
    )
    return {
        "x": x,
        "posteriors": posteriors,
        "members": posteriors[:, None] + noise,
        "outputs": _compute_perturbed_outputs(x),
        "s": s,
        "b": b,
        "bayes_area": 2 * half_bayes_area,
        "added_area": theory.added_area(_compute_true_margin, b),
        "triangle_area": theory.triangle_area(s, b),
    }


def _compute_perturbed_outputs(x: FloatArray) -> FloatArray:
    """Return the posteriors plus an error that equals `_ERRORS_AT_BOUNDARY` at x*.

    The error decays with distance from x*, so that the outputs stay in [0, 1].
    """
    posteriors = LINE_PROBLEM.compute_posteriors(x[..., None])
    return posteriors + _ERRORS_AT_BOUNDARY * 4 * posteriors * (1 - posteriors)


def _compute_perturbed_margin(x: FloatArray) -> FloatArray:
    """Return fⱼ − fᵢ of the perturbed classifier."""
    return _compute_perturbed_outputs(x) @ _MARGIN_COEFFICIENTS


def _compute_true_margin(x: FloatArray) -> FloatArray:
    """Return the posterior gap pⱼ − pᵢ."""
    return LINE_PROBLEM.compute_posteriors(x[..., None]) @ _MARGIN_COEFFICIENTS


def _draw_smooth_noise(x: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Draw noise η of shape (n_points, n_members, n_classes).

    It is smooth in x, and independent between members and between classes.
    """
    shape = (_N_MEMBERS, _N_CLASSES, _N_SINUSOIDS)
    frequencies = rng.normal(size=shape)
    phases = rng.uniform(0, 2 * np.pi, shape)
    sinusoids = np.cos(np.multiply.outer(x, frequencies) + phases)
    # Each sinusoid has variance ½.
    return _NOISE_STD * np.sqrt(2 / _N_SINUSOIDS) * sinusoids.sum(axis=-1)
