"""Reduce a multiclass problem to binary ones with an error-correcting output code.

Each column of the code is one binary problem with its own ensemble. Two classes need a
single column, in which class 1 has label 1.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..networks import Ensemble
from ..spectral import hadamard
from ..utils.parallel import map_parallel
from ..utils.seeds import Seed
from ..utils.types import FloatArray, IntArray, Patterns
from .combiners import compute_vote_score
from .exclusion import ICS, ExclusionStrategy
from .recursion import STANDARD, ChainTrainer, Complexity, Reading, Recursion

ResultT = TypeVar("ResultT")

ScoreFunction = Callable[[FloatArray], FloatArray]
"""A combiner: maps outputs (n_samples, n_members) to scores (n_samples,) in [−1, 1]."""

# Bounds the working memory of `predict_classes`, for any number of samples.
_MAX_OUTPUTS_PER_BLOCK = 2**21


class Predictions(NamedTuple):
    """Predicted class indices of each member and each combiner.

    Attributes
    ----------
    by_member : ndarray of int, shape (n_samples, n_members)
        Member i is decoded from the i-th network of every code column.
    by_combiner : mapping of str to ndarray of shape (n_samples,)
        Predictions by combiner name.
    """

    by_member: NDArray[np.integer]
    by_combiner: Mapping[str, IntArray]

    @staticmethod
    def from_single_classifier(classes: IntArray) -> "Predictions":
        """Wrap one classifier's predictions as those of a one-member ensemble.

        Parameters
        ----------
        classes : ndarray of int, shape (n_samples,)
            Predicted class indices.

        Returns
        -------
        Predictions
            With `classes` as both the only member and the combiner "vote".
        """
        return Predictions(classes[:, None], {"vote": classes})


def count_code_columns(n_classes: int) -> int:
    """Count the columns of the output code: 2^⌈log₂ n_classes⌉ − 1.

    Parameters
    ----------
    n_classes : int
        Number of classes.

    Returns
    -------
    int
    """
    return 2 ** (n_classes - 1).bit_length() - 1


def make_output_code(n_classes: int) -> IntArray:
    """Make the output code from a Hadamard matrix without its constant column.

    Any two code words differ in more than half of the columns.

    Parameters
    ----------
    n_classes : int
        Number of classes.

    Returns
    -------
    ndarray of shape (n_classes, n_columns)
        One code word of ±1 per class.
    """
    return -hadamard((n_classes - 1).bit_length())[:n_classes, 1:]


def decode_probabilities(code: IntArray, scores: FloatArray) -> FloatArray:
    """Convert the scores of the code's columns to class probabilities.

    The code is orthogonal, so the result is exact if each score is the expected value
    of its column.

    Parameters
    ----------
    code : ndarray of shape (n_classes, n_columns)
        Output code from `make_output_code`.
    scores : ndarray of shape (..., n_columns)
        Scores in [−1, 1].

    Returns
    -------
    ndarray of shape (..., n_classes)
        Positive probabilities that sum to 1 along the last axis.
    """
    unnormalised = np.maximum(1 + scores @ code.T, np.finfo(float).tiny)
    return unnormalised / unnormalised.sum(axis=-1, keepdims=True)


def predict_classes(
    code: IntArray,
    ensembles: Sequence[Ensemble],
    inputs: FloatArray,
    combiners: Mapping[str, Sequence[ScoreFunction]] | None = None,
) -> Predictions:
    """Predict class indices with each member and each combiner.

    Parameters
    ----------
    code : ndarray of shape (n_classes, n_columns)
        Output code from `make_output_code`.
    ensembles : sequence of Ensemble
        One ensemble per code column, all of the same size.
    inputs : ndarray of shape (n_samples, n_features)
        Inputs, scaled as in training.
    combiners : mapping of str to sequence of callable, optional
        For each combiner name, one score function per code column. The default is the
        majority vote, named "vote".

    Returns
    -------
    Predictions
    """
    if combiners is None:
        combiners = {"vote": [compute_vote_score] * len(ensembles)}
    n_members = len(ensembles[0].weights)
    by_member = np.empty((len(inputs), n_members), np.uint8, order="F")
    by_combiner = {name: np.empty(len(inputs), np.int64) for name in combiners}

    block_size = math.ceil(_MAX_OUTPUTS_PER_BLOCK / (n_members * len(ensembles)))
    for start in range(0, len(inputs), block_size):
        block = slice(start, start + block_size)
        column_outputs = [ensemble.outputs(inputs[block]) for ensemble in ensembles]
        by_member[block] = _decode_member_classes(code, column_outputs)
        for name, scorers in combiners.items():
            column_scores = [
                scorer(outputs)
                for scorer, outputs in zip(scorers, column_outputs, strict=True)
            ]
            by_combiner[name][block] = _decode_combiner_classes(code, column_scores)
    return Predictions(by_member, by_combiner)


def _decode_member_classes(
    code: IntArray, column_outputs: Sequence[FloatArray]
) -> NDArray[np.generic]:
    """Return the class whose code word best matches each member's outputs."""
    if len(column_outputs) == 1:
        # Fast path for two classes, equivalent to the general case.
        return column_outputs[0] > 0
    return (np.dstack(column_outputs) @ code.T).argmax(axis=2)


def _decode_combiner_classes(
    code: IntArray, column_scores: Sequence[FloatArray]
) -> NDArray[np.generic]:
    """Return each sample's most probable class, given one score per code column."""
    if len(column_scores) == 1:
        # Fast path for two classes, equivalent to the general case.
        return column_scores[0] > 0
    return decode_probabilities(code, np.column_stack(column_scores)).argmax(axis=1)


class OutputCodeTrainer:
    """Train paired chains for every column of the output code, on one training set.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training inputs.
    classes : ndarray of int, shape (n_samples,)
        Class indices, from 0 to `n_classes` − 1.
    n_classes : int
        Number of classes.
    n_members : int
        Number of members per ensemble.
    seeds : iterable of Seed
        One seed is consumed per code column. The iterable may be infinite.
    exact : bool or None, default=None
        Whether training steps are exact, as in `networks.train`.
    sample_weight : ndarray of shape (n_samples,), optional
        Weight of each pattern in the training loss.
    true_classes : ndarray of int, shape (n_samples,), optional
        Noise-free class indices, for the oracle strategies. Defaults to `classes`.
    groups : ndarray of int, shape (n_samples,), optional
        Group index of each pattern; see `ChainTrainer`.
    padded_length : int, default=0
        Number of rows to which the training set is padded; see `ChainTrainer`.

    Attributes
    ----------
    code : ndarray of shape (n_classes, n_columns)
        The output code.
    column_trainers : list of ChainTrainer
        One trainer per code column.
    """

    def __init__(
        self,
        inputs: FloatArray,
        classes: IntArray,
        n_classes: int,
        n_members: int,
        seeds: Iterable[Seed],
        exact: bool | None = None,
        sample_weight: FloatArray | None = None,
        true_classes: IntArray | None = None,
        groups: IntArray | None = None,
        padded_length: int = 0,
    ) -> None:
        if true_classes is None:
            true_classes = classes
        self.code = make_output_code(n_classes)
        self.column_trainers = []
        for column, seed in zip(self.code.T, seeds, strict=False):
            patterns = Patterns(inputs, column[classes] > 0)
            mislabelled = column[classes] != column[true_classes]
            trainer = ChainTrainer(
                patterns,
                n_members,
                seed,
                exact,
                sample_weight,
                mislabelled,
                groups,
                padded_length,
            )
            self.column_trainers.append(trainer)

    def run(
        self,
        schedule: Sequence[Complexity],
        k: float,
        extract: Callable[[int, Recursion], ResultT],
        reading: Reading = STANDARD,
        strategy: ExclusionStrategy = ICS,
    ) -> list[tuple[ResultT, ...]]:
        """Train one chain per code column, in parallel.

        Parameters
        ----------
        schedule : sequence of Complexity
            Hidden nodes and epochs of each recursion.
        k : int or math.inf
            Each member excludes 1/k of the selected patterns.
        extract : callable
            Called as ``extract(column_index, recursion)``. Only its result is retained,
            since the outputs of all columns would not fit in memory.
        reading : Reading, default=STANDARD
            Architecture, weight initialisation and partition function.
        strategy : ExclusionStrategy, default=ICS
            Selects the patterns to exclude.

        Returns
        -------
        list of tuple
            The results of `extract`, indexed by recursion and then by code column.
        """

        def run_column(column_index: int) -> list[ResultT]:
            trainer = self.column_trainers[column_index]
            recursions = trainer.run(schedule, k, reading, strategy)
            return [extract(column_index, recursion) for recursion in recursions]

        column_indices = range(len(self.column_trainers))
        results_by_column = map_parallel(run_column, column_indices, nested=True)
        return list(zip(*results_by_column, strict=True))
