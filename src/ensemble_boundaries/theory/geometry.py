"""Sum the added error over a discretised Bayes boundary.

This extends the theory to more than two classes and more than one dimension.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from ..utils.types import FloatArray, IntArray
from .boundary import slope_difference
from .closed_forms import added_error

# The grid that brackets boundaries on a line extends this far beyond the class means.
_SEARCH_MARGIN_IN_STDS = 8
_N_SEARCH_POINTS = 4000
_ROOT_TOLERANCE = 1e-14


class Problem(Protocol):
    """A classification problem whose density and posteriors are known exactly.

    `datasets.gaussian.GaussianProblem` implements this protocol.
    """

    @property
    def means(self) -> tuple[tuple[float, ...], ...]:
        """Mean vector of each class."""

    @property
    def deviations(self) -> tuple[float, ...]:
        """Standard deviation of each class."""

    def compute_density(self, points: ArrayLike) -> FloatArray:
        """Compute the marginal density p(x).

        Parameters
        ----------
        points : array-like of shape (..., n_features)
            Points x.

        Returns
        -------
        ndarray of shape (...)
        """

    def compute_posteriors(self, points: ArrayLike) -> FloatArray:
        """Compute the posteriors p(class | x).

        Parameters
        ----------
        points : array-like of shape (..., n_features)
            Points x.

        Returns
        -------
        ndarray of shape (..., n_classes)
        """

    def compute_posterior_gradients(self, points: ArrayLike) -> FloatArray:
        """Compute the gradients ∇p(class | x).

        Parameters
        ----------
        points : array-like of shape (..., n_features)
            Points x.

        Returns
        -------
        ndarray of shape (..., n_classes, n_features)
        """

    def compute_bayes_circle(self) -> tuple[FloatArray, float]:
        """Return the centre and radius of the Bayes decision region of class 0."""


@dataclass(frozen=True)
class BayesBoundary:
    """A Bayes boundary, discretised into pieces: points on a line, or arcs of a circle.

    Create one with `on_line` or `on_circle`.

    Attributes
    ----------
    problem : Problem
        The problem whose boundary this is.
    points : ndarray of shape (n_pieces, n_features)
        Location x* of each piece.
    normals : ndarray of shape (n_pieces, n_features)
        Unit normal of each piece, pointing from its class i to its class j.
    classes : ndarray of int of shape (n_pieces, 2)
        Classes i and j of each piece.
    size : float, default=1
        Arc length of one piece; 1 for a point.
    curvature : float, default=0
        Reciprocal of the circle's radius; 0 for a point.
    """

    problem: Problem
    points: FloatArray
    normals: FloatArray
    classes: IntArray
    size: float = 1
    curvature: float = 0

    @staticmethod
    def on_line(problem: Problem) -> BayesBoundary:
        """Find every point on a line at which the most probable class changes.

        The search extends 8 standard deviations beyond the outermost class means.

        Parameters
        ----------
        problem : Problem
            A problem with one feature.

        Returns
        -------
        BayesBoundary
            One piece per boundary point, in ascending order.
        """
        search_margin = _SEARCH_MARGIN_IN_STDS * max(problem.deviations)
        low = np.min(problem.means) - search_margin
        high = np.max(problem.means) + search_margin
        grid = np.linspace(low, high, _N_SEARCH_POINTS)
        bayes_classes = problem.compute_posteriors(grid[:, None]).argmax(axis=1)
        changes = np.flatnonzero(np.diff(bayes_classes))
        classes = np.column_stack([bayes_classes[changes], bayes_classes[changes + 1]])

        def compute_gap(point: float, i: int, j: int) -> float:
            posteriors = problem.compute_posteriors([point])
            return float(posteriors[j] - posteriors[i])

        points = []
        for index, (i, j) in zip(changes, classes, strict=True):
            left, right = grid[index], grid[index + 1]
            x_star = optimize.brentq(
                compute_gap, left, right, args=(i, j), xtol=_ROOT_TOLERANCE
            )
            points.append([x_star])
        normals = np.ones((len(changes), 1))
        return BayesBoundary(problem, np.array(points), normals, classes)

    @staticmethod
    def on_circle(problem: Problem, pieces: int = 48) -> BayesBoundary:
        """Divide a circular Bayes boundary into equal arcs, with outward normals.

        Parameters
        ----------
        problem : Problem
            A problem with two features and two classes, with class 0 inside the circle.
        pieces : int, default=48
            Number of arcs.

        Returns
        -------
        BayesBoundary
        """
        centre, radius = problem.compute_bayes_circle()
        angles = 2 * np.pi * np.arange(pieces) / pieces
        normals = np.column_stack([np.cos(angles), np.sin(angles)])
        return BayesBoundary(
            problem,
            points=centre + radius * normals,
            normals=normals,
            classes=np.tile([0, 1], (pieces, 1)),
            size=2 * np.pi * radius / pieces,
            curvature=1 / radius,
        )

    @property
    def slopes(self) -> FloatArray:
        """Slope difference s (Eq. 5) along each normal, of shape (n_pieces,)."""
        gradients = self.problem.compute_posterior_gradients(self.points)
        normal_slopes = np.einsum("pcf,pf->pc", gradients, self.normals)
        slope_i, slope_j = np.take_along_axis(normal_slopes, self.classes, axis=1).T
        return slope_difference(slope_i, slope_j)

    @property
    def masses(self) -> FloatArray:
        """p(x*) · size, of shape (n_pieces,), which converts an area to a rate."""
        return self.size * self.problem.compute_density(self.points)

    def added_error_rate(self, sigma_b: ArrayLike, beta: ArrayLike = 0) -> FloatArray:
        """Compute Σ p(x*) · size · s (σ_b² + β²) / 2, summed over the pieces.

        Parameters
        ----------
        sigma_b : float or array-like of shape (..., n_pieces)
            Standard deviation of the offset along each normal; at least 0.
        beta : float or array-like of shape (..., n_pieces), default=0
            Mean of the offset along each normal.

        Returns
        -------
        ndarray of shape (...)
            Error rate above the Bayes rate, as a probability.
        """
        return added_error(self.slopes, sigma_b, beta) @ self.masses

    def compute_offset_points(
        self, pieces: IntArray, offsets: FloatArray
    ) -> FloatArray:
        """Compute the points x* + offset · normal.

        Parameters
        ----------
        pieces : ndarray of int
            Indices of boundary pieces.
        offsets : ndarray
            Signed distances along the pieces' normals; broadcast against `pieces`.

        Returns
        -------
        ndarray of shape (..., n_features)
            The leading axes have the broadcast shape of the arguments.
        """
        return self.points[pieces] + offsets[..., None] * self.normals[pieces]

    def compute_posterior_gap(
        self, pieces: IntArray, offsets: FloatArray
    ) -> FloatArray:
        """Compute pⱼ − pᵢ at offsets from the boundary.

        Parameters
        ----------
        pieces : ndarray of int
            Indices of boundary pieces.
        offsets : ndarray
            Signed distances along the pieces' normals; broadcast against `pieces`.

        Returns
        -------
        ndarray
            Difference of the posteriors, in the broadcast shape of the arguments.
        """
        one_hot = np.eye(len(self.problem.means))
        signs = one_hot[self.classes[:, 1]] - one_hot[self.classes[:, 0]]
        points = self.compute_offset_points(pieces, offsets)
        return np.vecdot(self.problem.compute_posteriors(points), signs[pieces])

    def compute_mass_density(self, pieces: IntArray, offsets: FloatArray) -> FloatArray:
        """Compute p(x) times the arc length of a piece at an offset from the boundary.

        Parameters
        ----------
        pieces : ndarray of int
            Indices of boundary pieces.
        offsets : ndarray
            Signed distances along the pieces' normals; broadcast against `pieces`.

        Returns
        -------
        ndarray
            Probability per unit of offset, in the broadcast shape of the arguments.
        """
        arc_length = self.size * (1 + self.curvature * offsets)
        points = self.compute_offset_points(pieces, offsets)
        return arc_length * self.problem.compute_density(points)
