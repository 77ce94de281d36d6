"""Train ensembles on the 2-D problem, to test the advice in the paper's Discussion.

The advice is to average larger networks, different architectures, or networks with
different features. The members of a group share a training set, as they do in practice.
`Design.study` takes these values:

    size        baseline MLPs with `Design.x` hidden nodes
    validated   baseline MLPs of the size with the lowest mean validation error
    kind        members of one entry of `MEMBER_TYPES`
    mixed       half baseline MLPs, and half members of that type
    windeatt    the ensembles of Windeatt's chains, which are trained elsewhere
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ....datasets.gaussian import CIRCLE_PROBLEM
from ....networks import MLP, Ensemble, train
from ....utils.seeds import Seed
from ....utils.types import FloatArray, NamedArrays, Patterns
from .circle_observations import VALIDATED_DESIGN, Design, measure_ensembles
from .members import BASELINE_MLP, MEMBER_TYPES, MemberType
from .rays import CIRCLE_RAYS

_N_FEATURES = 2


@dataclass(frozen=True)
class CircleSettings:
    """The config section `theory.circle`.

    Attributes
    ----------
    groups : int
        Number of independent groups, each with its own training set.
    members : int
        Number of members N in each ensemble.
    epochs : int
        Number of training epochs.
    hidden : sequence of int
        Numbers of hidden nodes h in the study "size", besides the next two.
    well_sized : int
        The h that the problem needs. The studies "kind" and "mixed" use it.
    oversized : int
        The h that represents a larger network than necessary.
    """

    groups: int
    members: int
    epochs: int
    hidden: Sequence[int]
    well_sized: int
    oversized: int


def measure_designs(
    settings: CircleSettings, n_samples: int, seed: Seed
) -> NamedArrays:
    """Train and measure every design in every group.

    Parameters
    ----------
    settings : CircleSettings
        Numbers of groups, members, epochs and hidden nodes.
    n_samples : int
        Size of each group's training set, and of its validation set.
    seed : Seed
        Parent seed of the groups' data and initial weights.

    Returns
    -------
    dict of str to ndarray
        Stacked measurements, as returned by `measure_ensembles`.
    """

    def iter_ensembles() -> Iterator[tuple[Design, FloatArray]]:
        for group_index in range(settings.groups):
            group_seed = seed.child("circle", group_index)
            yield from _train_group(settings, n_samples, group_seed)

    return measure_ensembles(iter_ensembles())


def measure_chains(chains: Iterable[tuple[float, int, FloatArray]]) -> NamedArrays:
    """Measure the trained ensembles of Windeatt's chains on the 2-D problem.

    Parameters
    ----------
    chains : iterable of (float, int, ndarray)
        One item per ensemble: Windeatt's k, the number of hidden nodes h, and the
        MLP weights, of shape (n_members, n_weights).

    Returns
    -------
    dict of str to ndarray
        Stacked measurements, as returned by `measure_ensembles`. Each pair (k, h) is a
        design of the study "windeatt", and each of its repeats is a group.
    """

    def iter_ensembles() -> Iterator[tuple[Design, FloatArray]]:
        for k, h, weights in chains:
            ensemble = Ensemble(MLP(), weights, _N_FEATURES)
            margins = CIRCLE_RAYS.compute_margins(ensemble.outputs(CIRCLE_RAYS.points))
            yield Design("windeatt", f"{k:g}", h), margins

    return measure_ensembles(iter_ensembles())


def _train_group(
    settings: CircleSettings, n_samples: int, seed: Seed
) -> Iterator[tuple[Design, FloatArray]]:
    """Train every design on one training set, and yield each with its margins."""
    training_set = CIRCLE_PROBLEM.sample_patterns(n_samples, seed.child("t").make_rng())
    validation_set = CIRCLE_PROBLEM.sample_patterns(
        n_samples, seed.child("v").make_rng()
    )

    hidden_sizes = sorted({*settings.hidden, settings.well_sized, settings.oversized})
    baseline_margins = {}
    validation_errors = []
    for h in hidden_sizes:
        ensemble = _train_ensemble(
            BASELINE_MLP, h, training_set, settings, seed.child("mlp", h)
        )
        baseline_margins[h] = _compute_margins(ensemble, BASELINE_MLP)
        predicts_class_i = ensemble.outputs(validation_set.inputs) > 0
        is_misclassified = predicts_class_i != validation_set.labels[:, None]
        validation_errors.append(is_misclassified.mean())
        yield Design("size", "mlp", h), baseline_margins[h]

    # `argmin` breaks ties in favour of the smaller h.
    selected_h = hidden_sizes[np.argmin(validation_errors)]
    yield VALIDATED_DESIGN, baseline_margins[selected_h]

    h = settings.well_sized
    n_baseline_members = settings.members // 2
    for name, member_type in MEMBER_TYPES.items():
        ensemble = _train_ensemble(
            member_type, h, training_set, settings, seed.child(name, h)
        )
        margins = _compute_margins(ensemble, member_type)
        yield Design("kind", name, h), margins
        baseline_half = baseline_margins[h][..., :n_baseline_members]
        alternative_half = margins[..., n_baseline_members:]
        yield Design("mixed", name, h), np.dstack([baseline_half, alternative_half])


def _train_ensemble(
    member_type: MemberType,
    hidden: int,
    training_set: Patterns,
    settings: CircleSettings,
    seed: Seed,
) -> Ensemble:
    """Train members of `member_type` that differ only in their initial weights."""
    inputs = member_type.feature_transform(training_set.inputs)
    weights = member_type.weight_initialiser(
        inputs, hidden, settings.members, seed.make_rng()
    )
    targets = np.where(training_set.labels, 1, -1)
    return train(
        member_type.architecture, weights, inputs, targets, settings.epochs, exact=True
    )


def _compute_margins(ensemble: Ensemble, member_type: MemberType) -> FloatArray:
    """Return the margins on `CIRCLE_RAYS`, shaped (n_pieces, n_offsets, n_members)."""
    outputs = ensemble.outputs(member_type.feature_transform(CIRCLE_RAYS.points))
    return CIRCLE_RAYS.compute_margins(outputs)
