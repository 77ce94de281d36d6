"""Simulate classifiers as posteriors plus errors, and integrate their added error."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import elementwise

from .....theory import BayesBoundary
from .....utils.types import FloatArray

_MAX_OFFSET = 1.5
"""Half-width of the root finder's bracket around the Bayes boundary."""
_LEGENDRE_NODES, _LEGENDRE_WEIGHTS = np.polynomial.legendre.leggauss(6)


class SimulationResult(NamedTuple):
    """Boundary offsets and added errors of simulated classifiers.

    Attributes
    ----------
    offsets : ndarray of shape (n_draws,)
        Offset b of each classifier's boundary from the Bayes boundary.
    areas : ndarray of shape (n_draws,)
        A(b), the area between the true posteriors from the Bayes boundary to b.
    rates : ndarray of shape (n_draws,)
        Added error rate. The draws cycle through the boundary's pieces, and are
        multiplied by the number of pieces so that their mean covers the whole boundary.
    """

    offsets: FloatArray
    areas: FloatArray
    rates: FloatArray


def simulate_classifiers(
    boundary: BayesBoundary, errors: FloatArray
) -> SimulationResult:
    """Add `errors` to the exact posteriors, and measure each resulting classifier.

    The posteriors are not linearised.

    Parameters
    ----------
    boundary : BayesBoundary
        Bayes boundary of the problem.
    errors : ndarray of shape (n_draws, n_classes)
        Error ε of each output, constant in x.

    Returns
    -------
    SimulationResult
        One offset, area and rate per draw. Offsets are clipped to ±1.5.
    """
    n_pieces = len(boundary.points)
    pieces = np.arange(len(errors)) % n_pieces
    error_i, error_j = np.take_along_axis(errors, boundary.classes[pieces], axis=1).T

    def compute_margin(
        b: FloatArray, piece: FloatArray, shift: FloatArray
    ) -> FloatArray:
        # The root finder casts every argument to float.
        return boundary.compute_posterior_gap(piece.astype(int), b) + shift

    offsets = _find_roots(compute_margin, _MAX_OFFSET, args=(pieces, error_j - error_i))
    nodes, weights = _make_gauss_legendre_rule(offsets)
    areas = weights * boundary.compute_posterior_gap(pieces, nodes)
    rates = areas * boundary.compute_mass_density(pieces, nodes) * n_pieces
    return SimulationResult(offsets, areas.sum(axis=0), rates.sum(axis=0))


def simulate_ramp_areas(s: float, errors: FloatArray) -> FloatArray:
    """Simulate the added area A(b) under the assumptions of Eq. 14.

    The outputs are linear in b, and the posterior gap is s b clipped to [−1, 1].

    Parameters
    ----------
    s : float
        Slope of the posterior gap at the Bayes boundary (Eq. 5). Must be positive.
    errors : ndarray of shape (n_draws, 2)
        Errors εᵢ and εⱼ of the two outputs.

    Returns
    -------
    ndarray of shape (n_draws,)
        A(b) of each draw.
    """

    def compute_margin(b: FloatArray, shift: FloatArray) -> FloatArray:
        return s * b + shift

    # Twice an upper bound on |b|, so the bracket contains every root.
    max_offset = 2 * np.abs(errors).sum(axis=1).max() / s
    error_i, error_j = errors.T
    offsets = _find_roots(compute_margin, max_offset, args=(error_j - error_i,))

    def integrate_gap(starts: FloatArray | float, lengths: FloatArray) -> FloatArray:
        nodes, weights = _make_gauss_legendre_rule(lengths)
        gaps = np.clip(s * (starts + nodes), -1, 1)
        return np.sum(weights * gaps, axis=0)

    # The gap is linear on each side of its breakpoint, so the quadrature is exact.
    breakpoints = np.clip(offsets, -1 / s, 1 / s)
    linear_areas = integrate_gap(0, breakpoints)
    saturated_areas = integrate_gap(breakpoints, offsets - breakpoints)
    return linear_areas + saturated_areas


def _find_roots(
    compute_margin: Callable[..., FloatArray],
    max_offset: float,
    args: tuple[object, ...],
) -> FloatArray:
    """Return, for each draw, the root b of the increasing `compute_margin(b, *args)`.

    A root outside ±`max_offset` is clipped to that range.
    """
    result = elementwise.find_root(
        compute_margin, (-max_offset, max_offset), args=args, tolerances={"xrtol": 1e-9}
    )
    margin_at_lower_bound, _ = result.f_bracket
    clipped_roots = -max_offset * np.sign(margin_at_lower_bound)
    return np.where(result.success, result.x, clipped_roots)


def _make_gauss_legendre_rule(lengths: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return nodes and weights (n_nodes, n_draws) to integrate from 0 to `lengths`."""
    nodes = np.outer((_LEGENDRE_NODES + 1) / 2, lengths)
    weights = np.outer(_LEGENDRE_WEIGHTS / 2, lengths)
    return nodes, weights
