"""Measure a classifier's boundary and true added error from its outputs along rays.

A *ray* is the normal through one piece of the Bayes boundary. It is sampled at a grid
of offsets from that boundary, and a *cell* is the interval between two adjacent grid
offsets. The Bayes class is i at negative offsets, and j at positive ones.

A *margin* is fⱼ − fᵢ. It is interpolated linearly within a cell.
"""

from typing import NamedTuple

import numpy as np

from ....datasets.gaussian import CIRCLE_PROBLEM, LINE_PROBLEM
from ....theory import BayesBoundary
from ....utils.types import BoolArray, FloatArray, IntArray

# Grid offsets follow sinh(t) for t from 0 to this value. The grid is then about ten
# times finer at the Bayes boundary, where accurate classifiers cross, than at its ends.
_MAX_SINH_ARGUMENT = 3


class BoundaryMeasurements(NamedTuple):
    """Boundary positions and added errors of several classifiers.

    Attributes
    ----------
    offsets : ndarray of shape (n_pieces, n_classifiers)
        Offset of the zero crossing nearest to the Bayes boundary. For a ray with no
        crossing, the end of the ray beyond which the boundary must lie.
    n_crossings : ndarray of int, of shape (n_pieces, n_classifiers)
        Number of times that the predicted class changes along the ray.
    added_error : ndarray of shape (n_classifiers,)
        True error rate minus the Bayes error, with every crossing included.
    """

    offsets: FloatArray
    n_crossings: IntArray
    added_error: FloatArray


class _Crossings(NamedTuple):
    """Sign changes of the margins. Each field has shape (n_crossings,).

    Attributes
    ----------
    piece, cell, classifier : ndarray of int
        Indices of the crossing.
    fraction : ndarray
        Position of the crossing within its cell, from 0 to 1.
    """

    piece: IntArray
    cell: IntArray
    classifier: IntArray
    fraction: FloatArray


class RayGrid:
    """Evaluation points along the normal to each piece of a Bayes boundary.

    Parameters
    ----------
    boundary : BayesBoundary
        Bayes boundary of the problem.
    inward_length : float
        Extent of each ray into the region of class i, in input units.
    outward_length : float
        Extent of each ray into the region of class j, in input units.
    n_cells_per_side : int
        Number of cells on each side of the Bayes boundary.

    Attributes
    ----------
    grid_offsets : ndarray of shape (n_offsets,)
        Increasing offsets along a ray. `n_offsets` is 2 * `n_cells_per_side` + 1.
    boundary_index : int
        Index of offset 0 in `grid_offsets`.
    points : ndarray of shape (n_pieces * n_offsets, n_features)
        Inputs at which to evaluate a classifier.
    true_margins : ndarray of shape (n_pieces, n_offsets)
        Posterior gap pⱼ − pᵢ at each point.
    mass_density : ndarray of shape (n_pieces, n_offsets)
        Probability mass per unit of offset at each point.
    """

    def __init__(
        self,
        boundary: BayesBoundary,
        inward_length: float,
        outward_length: float,
        n_cells_per_side: int,
    ) -> None:
        self.boundary = boundary
        sinh_arguments = np.linspace(0, _MAX_SINH_ARGUMENT, n_cells_per_side + 1)
        unit_offsets = np.sinh(sinh_arguments) / np.sinh(_MAX_SINH_ARGUMENT)
        inward_offsets = -inward_length * np.flip(unit_offsets[1:])
        outward_offsets = outward_length * unit_offsets
        self.grid_offsets = np.concatenate([inward_offsets, outward_offsets])
        self.boundary_index = n_cells_per_side

        n_pieces, n_features = boundary.points.shape
        pieces = np.arange(n_pieces)[:, None]
        points = boundary.compute_offset_points(pieces, self.grid_offsets)
        self.points = points.reshape(-1, n_features)
        self.true_margins = boundary.compute_posterior_gap(pieces, self.grid_offsets)
        self.mass_density = boundary.compute_mass_density(pieces, self.grid_offsets)

        # Predicting the non-Bayes class adds `_loss_density` to the error rate per unit
        # of offset. `_cell_losses` integrates it over each cell by the trapezoid rule.
        self._loss_density = np.abs(self.true_margins) * self.mass_density
        self._cell_widths = np.diff(self.grid_offsets)
        endpoint_sums = self._loss_density[:, :-1] + self._loss_density[:, 1:]
        self._cell_losses = self._cell_widths * endpoint_sums / 2

    def compute_margins(self, outputs: FloatArray) -> FloatArray:
        """Convert network outputs at `points` to margins fⱼ − fᵢ.

        Parameters
        ----------
        outputs : ndarray of shape (n_pieces * n_offsets, n_members)
            Outputs of networks trained with target +1 for class i and −1 for class j.

        Returns
        -------
        ndarray of shape (n_pieces, n_offsets, n_members)
            Margins, clipped to [−1, 1] because they estimate a posterior difference.
        """
        n_pieces, n_offsets = self.true_margins.shape
        return -np.clip(outputs, -1, 1).reshape(n_pieces, n_offsets, -1)

    def rescale_offsets(self, offsets: FloatArray) -> FloatArray:
        """Map each boundary offset to the signed square root of its added error rate.

        The added error is A(b) of Eq. 9, weighted by the input density and without the
        triangular approximation, so it stays exact far from the Bayes boundary.

        Parameters
        ----------
        offsets : ndarray of shape (n_pieces, n_classifiers)
            Boundary offsets, in input units.

        Returns
        -------
        ndarray of shape (n_pieces, n_classifiers)
            Values with the sign of `offsets`, whose squares are added error rates.
        """
        loss_from_start = np.pad(np.cumsum(self._cell_losses, axis=1), ((0, 0), (1, 0)))
        loss_from_boundary = loss_from_start - loss_from_start[:, [self.boundary_index]]
        rescaled_grid = np.sign(self.grid_offsets) * np.sqrt(np.abs(loss_from_boundary))
        rescaled_offsets = [
            np.interp(ray_offsets, self.grid_offsets, ray_grid)
            for ray_offsets, ray_grid in zip(offsets, rescaled_grid, strict=True)
        ]
        return np.array(rescaled_offsets)

    def measure_boundaries(self, margins: FloatArray) -> BoundaryMeasurements:
        """Locate each classifier's boundary, and integrate its true added error.

        Parameters
        ----------
        margins : ndarray of shape (n_pieces, n_offsets, n_classifiers)
            fⱼ − fᵢ at each grid point.

        Returns
        -------
        BoundaryMeasurements
            Offsets and crossing counts per ray, and added error per classifier.
        """
        predicts_j = margins > 0
        piece, cell, classifier = np.nonzero(predicts_j[:, :-1] != predicts_j[:, 1:])
        start_margins = margins[piece, cell, classifier]
        end_margins = margins[piece, cell + 1, classifier]
        fraction = start_margins / (start_margins - end_margins)
        crossings = _Crossings(piece, cell, classifier, fraction)

        offsets = self._find_nearest_offsets(predicts_j, crossings)
        n_crossings = np.zeros(offsets.shape, dtype=np.int64)
        np.add.at(n_crossings, (piece, classifier), 1)
        added_error = self._integrate_added_error(predicts_j, crossings)
        return BoundaryMeasurements(offsets, n_crossings, added_error)

    def _find_nearest_offsets(
        self, predicts_j: BoolArray, crossings: _Crossings
    ) -> FloatArray:
        """Return the offset of each ray's crossing nearest to 0, or the ray's end."""
        piece, cell, classifier, fraction = crossings
        # Default for a ray with no crossing: if it predicts j throughout, the boundary
        # lies before its start, and otherwise after its end.
        offsets = np.where(
            predicts_j[:, 0], self.grid_offsets[0], self.grid_offsets[-1]
        )

        positions = self.grid_offsets[cell] + fraction * self._cell_widths[cell]
        distances = np.abs(positions)
        min_distances = np.full(offsets.shape, np.inf)
        np.minimum.at(min_distances, (piece, classifier), distances)
        is_nearest = distances == min_distances[piece, classifier]
        offsets[piece[is_nearest], classifier[is_nearest]] = positions[is_nearest]
        return offsets

    def _integrate_added_error(
        self, predicts_j: BoolArray, crossings: _Crossings
    ) -> FloatArray:
        """Integrate the loss density where each classifier differs from Bayes."""
        # Sum the loss of every cell whose start has the non-Bayes prediction.
        is_bayes_class_j = self.grid_offsets[:-1] >= 0
        is_wrong_at_start = predicts_j[:, :-1] != is_bayes_class_j[:, None]
        added_error = np.tensordot(self._cell_losses, is_wrong_at_start, axes=2)

        # Correct for the remainder of each cell after a crossing.
        piece, cell, classifier, fraction = crossings
        loss_at_start = self._loss_density[piece, cell]
        loss_at_end = self._loss_density[piece, cell + 1]
        loss_at_crossing = loss_at_start + fraction * (loss_at_end - loss_at_start)
        remainder_width = self._cell_widths[cell] * (1 - fraction)
        remainder_loss = remainder_width * (loss_at_crossing + loss_at_end) / 2
        is_remainder_correct = is_wrong_at_start[piece, cell, classifier]
        corrections = np.where(is_remainder_correct, -remainder_loss, remainder_loss)
        np.add.at(added_error, classifier, corrections)
        return added_error


LINE_RAYS = RayGrid(
    BayesBoundary.on_line(LINE_PROBLEM),
    inward_length=5,
    outward_length=5,
    n_cells_per_side=100,
)

# The inward end of every ray is the centre of the circle.
_, _CIRCLE_RADIUS = CIRCLE_PROBLEM.compute_bayes_circle()
CIRCLE_RAYS = RayGrid(
    BayesBoundary.on_circle(CIRCLE_PROBLEM),
    inward_length=_CIRCLE_RADIUS,
    outward_length=9,
    n_cells_per_side=40,
)
