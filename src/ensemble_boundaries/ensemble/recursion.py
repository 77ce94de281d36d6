"""Windeatt's recursion.

One recursion trains an ensemble and finds its inconsistently classified set (ICS). Each
member of the next ensemble excludes a part of that set from its training. A sequence of
recursions is a chain.
"""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np

from ..networks import MLP, Ensemble, nguyen_widrow, train
from ..networks.architecture import Architecture
from ..networks.ensemble import estimate_epoch_cost
from ..spectral import Partition, partition
from ..spectral.sensitivities import estimate_pair_cost
from ..utils.parallel import progress_scope
from ..utils.seeds import Seed
from ..utils.types import BoolArray, FloatArray, IntArray, Patterns
from .combiners import predict_majority_vote
from .exclusion import ICS, ExclusionStrategy, SelectionContext, make_exclusion_mask

WeightInitialiser = Callable[[FloatArray, int, int, np.random.Generator], FloatArray]
"""Maps (inputs, hidden, n_members, rng) to weights of shape (n_members, n_weights)."""

# Fixed overhead of one recursion, in the units of `Complexity.estimate_work`.
_OVERHEAD_WORK = 1e6


@dataclass(frozen=True)
class Complexity:
    """Size and training length of one recursion's members.

    Attributes
    ----------
    hidden : int
        Number of hidden nodes, h.
    epochs : int
        Number of accepted training steps.
    """

    hidden: int
    epochs: int

    def count_weights(self, n_features: int) -> int:
        """Count one member's weights, including its biases.

        Parameters
        ----------
        n_features : int
            Number of input features.

        Returns
        -------
        int
        """
        return self.hidden * (n_features + 2) + 1

    def estimate_work(
        self, n_samples: int, n_features: int, n_members: int, exact: bool | None
    ) -> float:
        """Estimate an upper bound on the cost of training and partitioning once.

        Parameters
        ----------
        n_samples, n_features : int
            Shape of the training inputs.
        n_members : int
            Ensemble size.
        exact : bool or None
            Whether training steps are exact, as in `networks.train`.

        Returns
        -------
        float
            Work, in units of about one nanosecond.
        """
        n_weights = self.count_weights(n_features)
        epoch_cost = estimate_epoch_cost(n_samples, n_weights, exact)
        training_cost = n_members * (self.epochs + 1) * epoch_cost
        partition_cost = estimate_pair_cost(n_samples**2 / 4, n_members)
        return _OVERHEAD_WORK + training_cost + partition_cost


@dataclass(frozen=True)
class Reading:
    """One interpretation of the details that Windeatt's paper leaves unspecified.

    The defaults are the standard reading.

    Attributes
    ----------
    name : str
        Value of the `reading` column in result tables.
    architecture : Architecture, default=MLP()
        The members' network.
    initial_weights : callable, default=nguyen_widrow
        Called as ``initial_weights(inputs, hidden, n_members, rng)``.
    partition : callable, default=spectral.partition
        Called as ``partition(decisions, labels)``.
    """

    name: str
    architecture: Architecture = field(default_factory=MLP)
    initial_weights: WeightInitialiser = nguyen_widrow
    partition: Callable[[BoolArray, BoolArray], Partition] = partition


STANDARD = Reading("standard")


class RecursionSummary(TypedDict):
    """Training-set statistics of one recursion.

    Attributes
    ----------
    recursion : int
        Position in the chain, from 1.
    hidden, epochs : int
        The members' complexity.
    train_base, train_vote : float
        Mean error rate of the members, and error rate of the majority vote.
    ics_fraction : float
        Fraction of the training patterns in the ICS.
    ics_overlap : float
        Jaccard index of this ICS and the previous one.
    stopped : int
        Number of members that stopped before their last epoch.
    collapsed : int
        Number of members that predict the same label for every pattern.
    """

    recursion: int
    hidden: int
    epochs: int
    train_base: float
    train_vote: float
    ics_fraction: float
    ics_overlap: float
    stopped: int
    collapsed: int


@dataclass(frozen=True)
class Recursion:
    """One trained ensemble and its partition of the training set.

    Attributes
    ----------
    number : int
        Position in the chain, from 1. `partition.ics` is the paper's ICS(number).
    complexity : Complexity
        The members' hidden nodes and epochs.
    ensemble : Ensemble
        The trained members.
    outputs : ndarray of shape (n_samples, n_members)
        Member outputs on every training pattern, including the excluded ones.
    labels : ndarray of bool, shape (n_samples,)
        Training labels.
    partition : Partition
        Subsets and ICS, computed from `outputs`.
    previous_ics : ndarray of bool, shape (n_samples,)
        The previous recursion's ICS; all False in the first recursion.
    selected : ndarray of bool, shape (n_samples,)
        The patterns that the strategy selected. Each member excluded 1/k of them.
    exclusion_mask : ndarray of bool, shape (n_samples, n_members)
        True where a member was trained without a pattern.
    """

    number: int
    complexity: Complexity
    ensemble: Ensemble
    outputs: FloatArray
    labels: BoolArray
    partition: Partition
    previous_ics: BoolArray
    selected: BoolArray
    exclusion_mask: BoolArray

    def summarise(self) -> RecursionSummary:
        """Compute the ensemble's statistics on its training set."""
        decisions = self.outputs > 0
        is_collapsed = decisions.all(axis=0) | ~decisions.any(axis=0)
        is_stopped = self.ensemble.epochs_run < self.complexity.epochs
        return RecursionSummary(
            recursion=self.number,
            hidden=self.complexity.hidden,
            epochs=self.complexity.epochs,
            train_base=np.mean(decisions != self.labels[:, None]),
            train_vote=np.mean(predict_majority_vote(self.outputs) != self.labels),
            ics_fraction=self.partition.ics.mean(),
            ics_overlap=_compute_jaccard_index(self.partition.ics, self.previous_ics),
            stopped=int(is_stopped.sum()),
            collapsed=int(is_collapsed.sum()),
        )


def _compute_jaccard_index(mask_a: BoolArray, mask_b: BoolArray) -> float:
    """Compute |A ∩ B| / |A ∪ B|, or 1 if both sets are empty."""
    union_size = np.sum(mask_a | mask_b)
    if union_size == 0:
        return 1.0
    return np.sum(mask_a & mask_b) / union_size


class ChainTrainer:
    """Train paired chains of recursions on one binary training set.

    All chains start from the same weights at the same recursion number and hidden size.
    An ensemble that several chains have in common, such as the first, is cached and
    trained once.

    Parameters
    ----------
    patterns : Patterns
        Training inputs (n_samples, n_features) and boolean labels (n_samples,).
    n_members : int
        Number of members per ensemble.
    seed : Seed
        Seed for initial weights, exclusion masks and bootstrap samples.
    exact : bool or None, default=True
        Whether training steps are exact, as in `networks.train`.
    sample_weight : ndarray of shape (n_samples,), optional
        Weight of each pattern in the training loss.
    mislabelled : ndarray of bool, shape (n_samples,), optional
        True where a label is known to be wrong. Only oracle strategies read it.
    groups : ndarray of int, shape (n_samples,), optional
        Group index of each pattern. If a strategy selects all patterns, members exclude
        whole groups.
    padded_length : int, default=0
        Pad the training set to this many rows with zero-weight rows. Trainers with the
        same padded length share their compiled programs.

    Attributes
    ----------
    targets : ndarray of shape (n_samples,)
        The labels as ±1.
    """

    def __init__(
        self,
        patterns: Patterns,
        n_members: int,
        seed: Seed,
        exact: bool | None = True,
        sample_weight: FloatArray | None = None,
        mislabelled: BoolArray | None = None,
        groups: IntArray | None = None,
        padded_length: int = 0,
    ) -> None:
        if mislabelled is None:
            mislabelled = np.zeros_like(patterns.labels)
        self.patterns = patterns
        self.targets = np.where(patterns.labels, 1.0, -1.0)
        self.n_members = n_members
        self.seed = seed
        self.exact = exact
        self.sample_weight = sample_weight
        self.mislabelled = mislabelled
        self.groups = groups
        self.padded_length = padded_length
        self._ensemble_cache: dict[object, Ensemble] = {}
        self._partition_cache: dict[object, Partition] = {}

    def run(
        self,
        schedule: Sequence[Complexity],
        k: float,
        reading: Reading = STANDARD,
        strategy: ExclusionStrategy = ICS,
    ) -> Iterator[Recursion]:
        """Train one chain.

        The first recursion excludes nothing unless `strategy.first_k` is finite. In
        each later one, `strategy` selects patterns from the previous recursion.

        Parameters
        ----------
        schedule : sequence of Complexity
            Hidden nodes and epochs of each recursion.
        k : int or math.inf
            Each member excludes 1/k of the selected patterns.
        reading : Reading, default=STANDARD
            Architecture, weight initialisation and partition function.
        strategy : ExclusionStrategy, default=ICS
            Selects the patterns to exclude.

        Yields
        ------
        Recursion
            One per entry of `schedule`.
        """
        inputs, labels = self.patterns
        n_samples, n_features = inputs.shape
        context = None
        for number, complexity in enumerate(schedule, 1):
            rng = self.seed.child("leave out", number, float(k)).make_rng()
            if context is None:
                previous_ics = np.zeros_like(labels)
                selected = np.full(len(labels), strategy.first_k != math.inf)
                exclusion_mask = self._make_mask(selected, strategy.first_k, rng)
            else:
                previous_ics = context.partition.ics
                selected = strategy.select(context._replace(rng=rng))
                exclusion_mask = self._make_mask(selected, k, rng)

            work = complexity.estimate_work(
                n_samples, n_features, self.n_members, self.exact
            )
            with progress_scope(work):
                ensemble = self._train_cached(
                    number, complexity, exclusion_mask, reading
                )
                outputs = ensemble.outputs(inputs)
                subsets = self._partition_cached(ensemble, outputs, reading)
            yield Recursion(
                number=number,
                complexity=complexity,
                ensemble=ensemble,
                outputs=outputs,
                labels=labels,
                partition=subsets,
                previous_ics=previous_ics,
                selected=selected,
                exclusion_mask=exclusion_mask,
            )
            context = SelectionContext(
                subsets, outputs, exclusion_mask, labels, self.mislabelled, rng
            )

    def train_bagging(self, recursion_number: int, complexity: Complexity) -> Ensemble:
        """Train a bagging ensemble that is paired with one recursion.

        Each member weights a pattern by its count in that member's bootstrap sample.

        Parameters
        ----------
        recursion_number : int
            The recursion, from 1, whose initial weights are used.
        complexity : Complexity
            The members' hidden nodes and epochs.

        Returns
        -------
        Ensemble
        """
        n_samples = len(self.targets)
        rng = self.seed.child("bagging").make_rng()
        probabilities = np.full(n_samples, 1 / n_samples)
        counts = rng.multinomial(n_samples, probabilities, self.n_members).T
        initial_weights = self.draw_initial_weights(recursion_number, complexity.hidden)
        return self._train(MLP(), initial_weights, complexity.epochs, counts)

    def draw_initial_weights(
        self, recursion_number: int, hidden: int, reading: Reading = STANDARD
    ) -> FloatArray:
        """Draw the initial weights that all chains use in one recursion.

        Parameters
        ----------
        recursion_number : int
            Position in the chain, from 1.
        hidden : int
            Number of hidden nodes.
        reading : Reading, default=STANDARD
            Supplies the weight initialiser.

        Returns
        -------
        ndarray of shape (n_members, n_weights)
            The same values on every call with the same arguments.
        """
        rng = self.seed.child("weights", recursion_number).make_rng()
        inputs = self.patterns.inputs
        return reading.initial_weights(inputs, hidden, self.n_members, rng)

    def _make_mask(
        self, selected: BoolArray, k: float, rng: np.random.Generator
    ) -> BoolArray:
        """Make the exclusion mask, by whole groups if every pattern is selected."""
        if self.groups is None or not selected.all():
            return make_exclusion_mask(selected, k, self.n_members, rng)
        unique_groups, group_indices = np.unique_inverse(self.groups)
        all_groups = np.ones(len(unique_groups), bool)
        group_mask = make_exclusion_mask(all_groups, k, self.n_members, rng)
        return group_mask[group_indices]

    def _train_cached(
        self,
        recursion_number: int,
        complexity: Complexity,
        exclusion_mask: BoolArray,
        reading: Reading,
    ) -> Ensemble:
        """Train a recursion's ensemble, or reuse an identical one of another chain."""
        key = (
            recursion_number,
            complexity,
            reading.architecture,
            reading.initial_weights,
            hashlib.sha256(exclusion_mask.data).digest(),
        )
        if key not in self._ensemble_cache:
            initial_weights = self.draw_initial_weights(
                recursion_number, complexity.hidden, reading
            )
            self._ensemble_cache[key] = self._train(
                reading.architecture,
                initial_weights,
                complexity.epochs,
                ~exclusion_mask,
            )
        return self._ensemble_cache[key]

    def _partition_cached(
        self, ensemble: Ensemble, outputs: FloatArray, reading: Reading
    ) -> Partition:
        """Partition the training set, once per ensemble and partition function."""
        key = (ensemble, reading.partition)
        if key not in self._partition_cache:
            labels = self.patterns.labels
            self._partition_cache[key] = reading.partition(outputs > 0, labels)
        return self._partition_cache[key]

    def _train(
        self,
        architecture: Architecture,
        initial_weights: FloatArray,
        epochs: int,
        counts: BoolArray | IntArray,
    ) -> Ensemble:
        """Weight the patterns by `counts` (n_samples, n_members), and train."""
        pattern_weights: BoolArray | IntArray | FloatArray = counts
        if self.sample_weight is not None:
            pattern_weights = counts * self.sample_weight[:, None]
        # The padding rows get a pattern weight of 0, so they do not enter the loss.
        return train(
            architecture,
            initial_weights,
            _pad_rows(self.patterns.inputs, self.padded_length),
            _pad_rows(self.targets, self.padded_length),
            epochs,
            _pad_rows(pattern_weights, self.padded_length),
            exact=self.exact,
        )


def _pad_rows(array: np.ndarray, padded_length: int) -> np.ndarray:
    """Zero-pad `array` along axis 0 to at least `padded_length` rows."""
    if len(array) >= padded_length:
        return array
    padding = np.zeros((padded_length - len(array), *array.shape[1:]), array.dtype)
    return np.concatenate([array, padding])
