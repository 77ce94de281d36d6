"""Measure ensembles on the 2-D problem, and stack the measurements for storage.

A *design* is one ensemble configuration. Each design is measured in several independent
*groups*, and the members of a group share a training set.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ....utils.types import FloatArray, NamedArrays
from .rays import CIRCLE_RAYS

# Column indices of `DesignMeasurements.added_errors`. `mean_squared_errors` has only
# the first two.
SINGLE_COLUMN = 0
"""The mean over the individual members."""
AVERAGED_COLUMN = 1
"""The classifier that averages the members' outputs."""
NEAREST_COLUMN = 2
"""As `SINGLE_COLUMN`, with only each ray's crossing nearest to the Bayes boundary."""

_POINT_MASSES = CIRCLE_RAYS.mass_density * np.gradient(CIRCLE_RAYS.grid_offsets)
"""Probability mass that each grid point represents, of shape (n_pieces, n_offsets)."""


class Design(NamedTuple):
    """Key of an ensemble configuration: three columns of `boundaries.csv`.

    Attributes
    ----------
    study : str
        One of the studies listed in `circle_networks`.
    group : str
        "mlp", a key of `MEMBER_TYPES`, or Windeatt's k in the study "windeatt".
    x : int
        Number of hidden nodes h, or 0 if it varies between groups.
    """

    study: str
    group: str
    x: int


VALIDATED_DESIGN = Design("validated", "mlp", 0)
"""Baseline MLPs whose h is selected on each group's validation set."""


class DesignMeasurements(NamedTuple):
    """Measurements of one design. For a single group, the first axis is absent.

    Attributes
    ----------
    offsets : ndarray of shape (n_groups, n_members, n_pieces)
        Offset b by Eq. 4, from the margin's error at x*.
    added_errors : ndarray of shape (n_groups, 3)
        True added error rate, indexed by the `*_COLUMN` constants.
    mean_squared_errors : ndarray of shape (n_groups, 2)
        Mean squared error of the margin over the whole plane, indexed likewise.
    """

    offsets: FloatArray
    added_errors: FloatArray
    mean_squared_errors: FloatArray


def measure_ensembles(ensembles: Iterable[tuple[Design, FloatArray]]) -> NamedArrays:
    """Measure each ensemble from its members' margins, and stack the results.

    Parameters
    ----------
    ensembles : iterable of (Design, ndarray)
        One item per design and group. The array holds the margins on `CIRCLE_RAYS`,
        of shape (n_pieces, n_offsets, n_members).

    Returns
    -------
    dict of str to ndarray
        The fields of `Design` ("study", "group", "x") and of `DesignMeasurements`
        ("offsets", "added", "squares"). Axis 0 is the design, in order of first
        appearance.
    """
    groups_by_design: dict[Design, list[DesignMeasurements]] = defaultdict(list)
    for design, margins in ensembles:
        groups_by_design[design].append(_measure_group(margins))

    offsets = []
    added_errors = []
    mean_squared_errors = []
    for groups in groups_by_design.values():
        offsets.append([group.offsets for group in groups])
        added_errors.append([group.added_errors for group in groups])
        mean_squared_errors.append([group.mean_squared_errors for group in groups])
    return {
        "study": np.array([design.study for design in groups_by_design]),
        "group": np.array([design.group for design in groups_by_design]),
        "x": np.array([design.x for design in groups_by_design]),
        "offsets": np.array(offsets),
        "added": np.array(added_errors),
        "squares": np.array(mean_squared_errors),
    }


def unstack_designs(arrays: NamedArrays) -> dict[Design, DesignMeasurements]:
    """Split stacked measurements by design.

    Parameters
    ----------
    arrays : dict of str to ndarray
        Result of `measure_ensembles`.

    Returns
    -------
    dict of Design to DesignMeasurements
        The measurements of each design, in stored order.
    """
    designs = {}
    for index, study in enumerate(arrays["study"]):
        design = Design(
            str(study), str(arrays["group"][index]), int(arrays["x"][index])
        )
        designs[design] = DesignMeasurements(
            offsets=arrays["offsets"][index],
            added_errors=arrays["added"][index],
            mean_squared_errors=arrays["squares"][index],
        )
    return designs


def _measure_group(margins: FloatArray) -> DesignMeasurements:
    """Measure one group from `margins` of shape (n_pieces, n_offsets, n_members)."""
    # The average is appended to the members as one more classifier.
    margins_with_average = np.dstack([margins, margins.mean(axis=2)])
    boundaries = CIRCLE_RAYS.measure_boundaries(margins_with_average)
    single_error = boundaries.added_error[:-1].mean()
    averaged_error = boundaries.added_error[-1]
    nearest_losses = CIRCLE_RAYS.rescale_offsets(boundaries.offsets[:, :-1]) ** 2
    nearest_error = nearest_losses.sum(axis=0).mean()

    margin_errors = margins - CIRCLE_RAYS.true_margins[..., None]
    errors_at_boundary = margin_errors[:, CIRCLE_RAYS.boundary_index].T
    single_squared_errors = np.mean(margin_errors**2, axis=2)
    averaged_squared_errors = margin_errors.mean(axis=2) ** 2
    return DesignMeasurements(
        offsets=-errors_at_boundary / CIRCLE_RAYS.boundary.slopes,
        added_errors=np.array([single_error, averaged_error, nearest_error]),
        mean_squared_errors=np.tensordot(
            [single_squared_errors, averaged_squared_errors], _POINT_MASSES, axes=2
        ),
    )
