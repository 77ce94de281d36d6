"""Combiners, which turn the outputs of any subset of members into a prediction.

Throughout this package, member outputs have shape (n_members, n_columns, n_samples),
so that the longest axis is last. A subset is one row of a boolean mask of shape
(n_subsets, n_members).
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..utils.types import BoolArray, FloatArray

Outputs = NDArray[Any]
ClassIndices = NDArray[np.integer[Any]]
"""Labels encoded as indices into a list of classes."""

NO_PREDICTION = -1
"""Sentinel class index for a sample that a member, or every member, is masked on."""

# Well above the float32 rounding error of a probability.
TIE_TOLERANCE = 1e-6


class DecisionThreshold(NamedTuple):
    """Predict class `positive_index` of two if its probability is at least `value`."""

    positive_index: int
    value: float


class Combiner(Protocol):
    """Interface for decoding and combining member outputs."""

    @property
    def name(self) -> str:
        """Display name, such as "average"."""

    @property
    def relative_cost(self) -> int:
        """Run time per output value, as a multiple of `AverageCombiner`'s."""

    @property
    def threshold(self) -> DecisionThreshold | None:
        """Decision threshold. None predicts the most probable class."""

    def compute_probabilities(self, outputs: Outputs) -> FloatArray:
        """Convert each member's outputs to class probabilities.

        Parameters
        ----------
        outputs : ndarray of shape (n_members, n_columns, n_samples)
            Member outputs.

        Returns
        -------
        ndarray of shape (n_members, n_classes, n_samples)
        """

    def predict_subsets(self, outputs: Outputs, subsets: BoolArray) -> ClassIndices:
        """Predict a class index for each subset of members and each sample.

        Parameters
        ----------
        outputs : ndarray of shape (n_members, n_columns, n_samples)
            Member outputs.
        subsets : ndarray of bool, shape (n_subsets, n_members)
            The members in each subset.

        Returns
        -------
        ndarray of shape (n_subsets, n_samples)
        """


@dataclass(frozen=True)
class AverageCombiner:
    """Average of probabilities. A masked member's probabilities are all 0.

    Attributes
    ----------
    weights : ndarray of shape (n_members,) or None
        Member weights; None means equal weights.
    threshold : DecisionThreshold or None
        Decision threshold on the average.
    """

    weights: FloatArray | None = None
    threshold: DecisionThreshold | None = None
    name = "average"
    relative_cost = 1

    def compute_probabilities(self, outputs: Outputs) -> FloatArray:
        """Return `outputs` as float64.

        Parameters
        ----------
        outputs : ndarray of shape (n_members, n_classes, n_samples)
            Member probabilities.

        Returns
        -------
        ndarray of shape (n_members, n_classes, n_samples)
        """
        return np.asarray(outputs, dtype=np.float64)

    def predict_subsets(self, outputs: Outputs, subsets: BoolArray) -> ClassIndices:
        """Predict the class with the highest total probability in each subset.

        Parameters
        ----------
        outputs : ndarray of shape (n_members, n_classes, n_samples)
            Member probabilities.
        subsets : ndarray of bool, shape (n_subsets, n_members)
            The members in each subset.

        Returns
        -------
        ndarray of shape (n_subsets, n_samples)
        """
        return _predict_by_weighted_sum(outputs, subsets, self.weights, self.threshold)


@dataclass(frozen=True)
class VoteCombiner:
    """Majority vote over outputs whose single column holds a class index.

    Attributes
    ----------
    n_classes : int
        Number of classes.
    weights : ndarray of shape (n_members,) or None
        Member weights; None means equal weights.
    threshold : DecisionThreshold or None
        Decision threshold on the fraction of votes.
    """

    n_classes: int
    weights: FloatArray | None = None
    threshold: DecisionThreshold | None = None
    name = "vote"
    relative_cost = 1

    def compute_probabilities(self, outputs: Outputs) -> FloatArray:
        """One-hot encode the votes.

        Parameters
        ----------
        outputs : ndarray of shape (n_members, 1, n_samples)
            Class indices. `NO_PREDICTION` is encoded as all zeros.

        Returns
        -------
        ndarray of shape (n_members, n_classes, n_samples)
        """
        return (outputs == np.arange(self.n_classes)[:, None]).astype(np.float64)

    def predict_subsets(self, outputs: Outputs, subsets: BoolArray) -> ClassIndices:
        """Predict the class with the most votes in each subset.

        Parameters
        ----------
        outputs : ndarray of shape (n_members, 1, n_samples)
            Class indices, or `NO_PREDICTION`.
        subsets : ndarray of bool, shape (n_subsets, n_members)
            The members in each subset.

        Returns
        -------
        ndarray of shape (n_subsets, n_samples)
        """
        one_hot_votes = self.compute_probabilities(outputs)
        return _predict_by_weighted_sum(
            one_hot_votes, subsets, self.weights, self.threshold
        )


def select_index_dtype(n_classes: int) -> np.dtype[Any]:
    """Select the smallest signed integer dtype for class indices.

    Parameters
    ----------
    n_classes : int
        Number of classes.

    Returns
    -------
    numpy.dtype
        Holds every value from `NO_PREDICTION` to `n_classes`, the index of an
        unknown class.
    """
    return np.min_scalar_type(-n_classes - 1)


def find_top_class(
    scores: Outputs, threshold: DecisionThreshold | None = None
) -> ClassIndices:
    """Find the highest-scoring class. Ties go to the first, as in scikit-learn.

    Parameters
    ----------
    scores : ndarray of shape (..., n_classes, n_samples)
        Class scores.
    threshold : DecisionThreshold, default=None
        If given, it decides instead, on the positive class's share of the scores.

    Returns
    -------
    ndarray of shape (..., n_samples)
        Class indices.
    """
    if threshold is not None:
        min_scores = (threshold.value - TIE_TOLERANCE) * scores.sum(axis=-2)
        is_positive = scores[..., threshold.positive_index, :] >= min_scores
        return (is_positive == threshold.positive_index).view(np.int8)
    if scores.shape[-2] == 2:
        # Binary fast path: equivalent to `argmax`, and many times faster.
        return (scores[..., 1, :] > scores[..., 0, :]).view(np.int8)
    return scores.argmax(axis=-2)


def _predict_by_weighted_sum(
    probabilities: Outputs,
    subsets: BoolArray,
    weights: FloatArray | None,
    threshold: DecisionThreshold | None,
) -> ClassIndices:
    subset_weights = subsets.astype(np.float32)
    if weights is not None:
        subset_weights *= weights
    if probabilities.shape[1] == 2 and threshold is None:
        # Binary fast path: summing only the difference of the classes halves the work.
        margins = np.subtract(
            probabilities[:, 1], probabilities[:, 0], dtype=np.float32
        )
        return (subset_weights @ margins > 0).view(np.int8)
    totals = np.tensordot(subset_weights, probabilities.astype(np.float32), 1)
    return find_top_class(totals, threshold)
