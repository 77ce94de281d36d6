"""Define the member configurations that the theory is tested on.

`label` is display text only. Pass it by keyword, which excludes it from the cache keys
of the training results.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....datasets.gaussian import CIRCLE_PROBLEM
from ....networks import MLP, RBF, draw_rbf_weights, nguyen_widrow
from ....networks.architecture import Architecture
from ....utils.types import FloatArray

WeightInitialiser = Callable[[FloatArray, int, int, np.random.Generator], FloatArray]
"""A function from (inputs, hidden, n_members, rng) to initial weights."""


class MemberFamily(NamedTuple):
    """Training configuration of members on the 1-D problem N(∓1, 1).

    Attributes
    ----------
    label : str
        Display name in tables and figures.
    architecture : Architecture, default=MLP(linear_output=True)
        Network architecture.
    network_per_class : bool, default=False
        Whether a member is two independent networks, one for each class's output.
    shared_training_set : bool, default=False
        Whether all members of a group are trained on the same samples.
    class_weights : tuple of float, default=(1,)
        Sample weights of class i, assigned to the members cyclically. Class j has
        weight 1.
    """

    label: str
    architecture: Architecture = MLP(linear_output=True)
    network_per_class: bool = False
    shared_training_set: bool = False
    class_weights: tuple[float, ...] = (1,)

    @property
    def is_biased(self) -> bool:
        """Whether the members differ in their weight for class i."""
        return len(self.class_weights) > 1


class MemberType(NamedTuple):
    """Training configuration of members on the 2-D problem.

    Attributes
    ----------
    label : str
        Display name in tables and figures.
    architecture : Architecture, default=MLP(linear_output=True)
        Network architecture.
    weight_initialiser : WeightInitialiser, default=nguyen_widrow
        Function that draws the initial weights.
    feature_transform : callable, default=numpy.asarray
        Function from points of shape (n_samples, 2) to network inputs of shape
        (n_samples, n_features).
    """

    label: str
    architecture: Architecture = MLP(linear_output=True)
    weight_initialiser: WeightInitialiser = nguyen_widrow
    feature_transform: Callable[[FloatArray], FloatArray] = np.asarray


def _compute_polar_features(points: FloatArray) -> FloatArray:
    """Return each point's distance from the origin, and its unsigned angle."""
    x1, x2 = points.T
    return np.column_stack([np.hypot(x1, x2), np.arctan2(np.abs(x2), x1)])


def _compute_distance_features(points: FloatArray) -> FloatArray:
    """Return each point's distance from each class's mean."""
    return np.linalg.norm(points[:, None] - np.array(CIRCLE_PROBLEM.means), axis=2)


FAMILIES = {
    "per_class": MemberFamily(label="a network for each class", network_per_class=True),
    "independent": MemberFamily(label="one output"),
    "tanh": MemberFamily(label="one tanh output", architecture=MLP()),
    "biased": MemberFamily(label="biased members", class_weights=(1.5, 1 / 1.2)),
    "shared": MemberFamily(label="shared training set", shared_training_set=True),
}

BASELINE_MLP = MemberType(label="plain MLPs")

# Each of these types is mixed with `BASELINE_MLP`. The problem is symmetric in x₂, so
# features that discard its sign lose no information about the class.
MEMBER_TYPES = {
    "rbf": MemberType(
        label="RBF", architecture=RBF(), weight_initialiser=draw_rbf_weights
    ),
    "polar": MemberType(
        label="polar features", feature_transform=_compute_polar_features
    ),
    "distances": MemberType(
        label="distance features", feature_transform=_compute_distance_features
    ),
}
