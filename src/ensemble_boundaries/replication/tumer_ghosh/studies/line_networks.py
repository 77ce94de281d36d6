"""Train networks on the 1-D problem N(∓1, 1), and measure averages of 1 to N of them.

In one dimension a boundary is a scalar. A *group* is N members of one family, and the
groups are mutually independent.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ....datasets.gaussian import LINE_PROBLEM
from ....networks import nguyen_widrow, train
from ....utils.seeds import Seed
from ....utils.types import FloatArray, IntArray, NamedArrays
from .members import FAMILIES, MemberFamily
from .rays import LINE_RAYS

# Initial weights are scaled to this fixed range rather than to the data, so that no
# member depends on another member's training set.
_INPUT_RANGE = np.array([[-4.0], [4.0]])


@dataclass(frozen=True)
class LineSettings:
    """The config section `theory.line`.

    Attributes
    ----------
    groups : int
        Number of independent groups per family.
    patterns : int
        Number of samples in each training set.
    hidden : int
        Number of hidden nodes h in each network.
    epochs : int
        Number of training epochs.
    """

    groups: int
    patterns: int
    hidden: int
    epochs: int


class SubEnsembles(NamedTuple):
    """Ensembles formed from subsets of one group's members.

    Attributes
    ----------
    sizes : ndarray of int, of shape (n_ensembles,)
        Number of members N in each ensemble.
    weights : ndarray of shape (n_members, n_ensembles)
        Averaging weights: 1/N where the member belongs to the ensemble, otherwise 0.
    """

    sizes: IntArray
    weights: FloatArray


@cache
def make_sub_ensembles(n_members: int) -> SubEnsembles:
    """Split a group into disjoint ensembles of size N, for N from 1 to `n_members`.

    Parameters
    ----------
    n_members : int
        Number of members in the group.

    Returns
    -------
    SubEnsembles
        `n_members // N` ensembles of consecutive members for each N, by increasing N.
        The result is cached, so do not modify its arrays.
    """
    sizes = []
    columns = []
    for n in range(1, n_members + 1):
        for start in range(0, n_members - n + 1, n):
            column = np.zeros(n_members)
            column[start : start + n] = 1 / n
            sizes.append(n)
            columns.append(column)
    return SubEnsembles(np.array(sizes), np.column_stack(columns))


def measure_families(settings: LineSettings, n_members: int, seed: Seed) -> NamedArrays:
    """Train and measure every group of every family in `FAMILIES`.

    Parameters
    ----------
    settings : LineSettings
        Numbers of groups, training samples, hidden nodes and epochs.
    n_members : int
        Number of members in each group.
    seed : Seed
        Parent seed of the groups' data and initial weights.

    Returns
    -------
    dict of str to ndarray
        noise : (n_families, n_groups, n_members, 2)
            Error of each class's output at x*.
        offsets, crossings, added_error : (n_families, n_groups, n_ensembles)
            The fields of `BoundaryMeasurements`, for each ensemble of
            `make_sub_ensembles`.
    """
    group_measurements = []
    for name, family in FAMILIES.items():
        for group_index in range(settings.groups):
            rng = seed.child("line", name, group_index).make_rng()
            group_measurements.append(_measure_group(family, settings, n_members, rng))

    arrays = {}
    for key in group_measurements[0]:
        values = np.array([measurements[key] for measurements in group_measurements])
        arrays[key] = values.reshape(len(FAMILIES), settings.groups, *values.shape[1:])
    return arrays


def _measure_group(
    family: MemberFamily,
    settings: LineSettings,
    n_members: int,
    rng: np.random.Generator,
) -> NamedArrays:
    """Train one group, and return its members' noise and its ensembles' boundaries."""
    margins_i = _train_margins(family, settings, n_members, rng)
    if family.network_per_class:
        # Negating its output makes a second network equal to one trained for class j.
        margins_j = _train_margins(family, settings, n_members, rng)
    else:
        margins_j = margins_i

    # A margin m corresponds to outputs fᵢ = (1 − m) / 2 and fⱼ = (1 + m) / 2, and both
    # posteriors are ½ at x*. Index 0 is the only ray of the 1-D problem.
    noise_i = -0.5 * margins_i[0, LINE_RAYS.boundary_index]
    noise_j = 0.5 * margins_j[0, LINE_RAYS.boundary_index]

    member_margins = (margins_i + margins_j) / 2
    ensemble_margins = member_margins @ make_sub_ensembles(n_members).weights
    boundaries = LINE_RAYS.measure_boundaries(ensemble_margins)
    return {
        "noise": np.column_stack([noise_i, noise_j]),
        "offsets": boundaries.offsets.ravel(),
        "crossings": boundaries.n_crossings.ravel(),
        "added_error": boundaries.added_error,
    }


def _train_margins(
    family: MemberFamily,
    settings: LineSettings,
    n_members: int,
    rng: np.random.Generator,
) -> FloatArray:
    """Train one network per member, and return margins (1, n_offsets, n_members)."""
    if family.shared_training_set:
        shared_set = LINE_PROBLEM.sample_patterns(settings.patterns, rng)
        training_sets = [shared_set] * n_members
    else:
        training_sets = [
            LINE_PROBLEM.sample_patterns(settings.patterns, rng)
            for _ in range(n_members)
        ]
    inputs = np.stack([patterns.inputs for patterns in training_sets], axis=1)
    is_class_i = np.stack([patterns.labels for patterns in training_sets], axis=1)

    # `np.resize` repeats `class_weights` cyclically to length `n_members`.
    class_i_weights = np.resize(family.class_weights, n_members)
    ensemble = train(
        family.architecture,
        nguyen_widrow(_INPUT_RANGE, settings.hidden, n_members, rng),
        inputs,
        targets=np.where(is_class_i, 1, -1),
        epochs=settings.epochs,
        pattern_weights=np.where(is_class_i, class_i_weights, 1),
        exact=True,
    )
    return LINE_RAYS.compute_margins(ensemble.outputs(LINE_RAYS.points))
