"""Extract and combine the member outputs of a `PartitionEnsembleClassifier`."""

import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..ensemble.combiners import compute_median_score, compute_vote_score
from ..ensemble.output_codes import ScoreFunction, decode_probabilities
from ..estimator.classifier import PartitionEnsembleClassifier
from ..utils.types import BoolArray, FloatArray
from .combiners import ClassIndices, DecisionThreshold, Outputs, find_top_class
from .labels import validate_classes
from .members import EnsembleOutputs, check_output_shape

_DISPLAY_NAMES = {"vote": "vote", "median": "median", "weighted": "weighted combiner"}


def read_partition_ensemble(
    model: PartitionEnsembleClassifier, X: ArrayLike
) -> EnsembleOutputs:
    """Compute the member outputs of a `PartitionEnsembleClassifier`.

    Parameters
    ----------
    model : PartitionEnsembleClassifier
        A fitted model.
    X : array-like of shape (n_samples, n_features)
        Samples to predict.

    Returns
    -------
    EnsembleOutputs
        Outputs in [−1, 1], with one column per column of the output code. Any logits
        that the combiner adds follow as further columns, equal for all members.
    """
    n_columns, n_members, _ = model.weights_.shape
    linear_logits = model.compute_linear_logits(X).T
    check_output_shape(n_members, n_columns, linear_logits.shape[1])
    outputs = np.atleast_3d(model.member_outputs(X)).transpose(1, 2, 0)
    if linear_logits.size:
        shared_logits = np.broadcast_to(
            linear_logits, (n_members, *linear_logits.shape)
        )
        outputs = np.concatenate([outputs, shared_logits], axis=1)
    classes = validate_classes(model.classes_)
    # Copy the model, so that a later `fit` or `set_params` cannot change the decoding.
    return EnsembleOutputs(outputs, classes, OutputCodeCombiner(copy.copy(model)))


@dataclass(frozen=True)
class OutputCodeCombiner:
    """Combines members within each column of the output code, then decodes.

    Attributes
    ----------
    model : PartitionEnsembleClassifier
        Supplies the output code, the combiner and the decoding.
    threshold : DecisionThreshold or None
        Decision threshold on the decoded probability.
    """

    model: PartitionEnsembleClassifier
    threshold: DecisionThreshold | None = None

    @property
    def name(self) -> str:
        """Display name. The calibrated and smoothed combiners count as "average"."""
        return _DISPLAY_NAMES.get(self.model.combiner, "average")

    @property
    def relative_cost(self) -> int:
        """Run time per output value, as a multiple of `AverageCombiner`'s."""
        return 40 if self.model.combiner in ("median", "vote") else 10

    def compute_probabilities(self, outputs: Outputs) -> FloatArray:
        """Decode each member's outputs separately.

        Parameters
        ----------
        outputs : ndarray of shape (n_members, n_columns, n_samples)
            Member outputs in [−1, 1].

        Returns
        -------
        ndarray of shape (n_members, n_classes, n_samples)
        """
        code = self.model.code_
        column_outputs = outputs[:, : code.shape[1]]
        decoded = decode_probabilities(code, column_outputs.transpose(0, 2, 1))
        return decoded.transpose(0, 2, 1)

    def predict_subsets(self, outputs: Outputs, subsets: BoolArray) -> ClassIndices:
        """Predict a class index for each subset, using the model's combiner.

        Parameters
        ----------
        outputs : ndarray of shape (n_members, n_columns, n_samples)
            Member outputs in [−1, 1].
        subsets : ndarray of bool, shape (n_subsets, n_members)
            The members in each subset.

        Returns
        -------
        ndarray of shape (n_subsets, n_samples)
        """
        scores = self._compute_scores(outputs, subsets)
        flat_scores = scores.transpose(0, 2, 1).reshape(-1, scores.shape[1])
        probabilities = self.model.decode_scores(flat_scores)
        predictions = find_top_class(probabilities.T, self.threshold)
        return predictions.reshape(len(subsets), -1)

    def _compute_scores(self, outputs: Outputs, subsets: BoolArray) -> FloatArray:
        """Return combined scores of shape (n_subsets, n_columns, n_samples)."""
        if self.model.combiner == "median":
            return _score_subsets(compute_median_score, outputs, subsets)
        if self.model.combiner == "vote":
            return _score_subsets(compute_vote_score, outputs, subsets)
        if self.model.combiner == "weighted":
            # The weights are not refitted. A subset's weighted sum is rescaled to
            # estimate the sum over all members.
            weights = self.model.perceptrons_[:, :-1].T[:, :, None]
            biases = self.model.perceptrons_[:, -1:]
            weighted_means = _average_subsets(weights * outputs, subsets)
            return np.tanh(len(outputs) * weighted_means + biases)
        return _average_subsets(outputs, subsets)


def _average_subsets(outputs: Outputs, subsets: BoolArray) -> FloatArray:
    weights = subsets / subsets.sum(axis=1, keepdims=True)
    return np.tensordot(weights, outputs, 1)


def _score_subsets(
    score_function: ScoreFunction, outputs: Outputs, subsets: BoolArray
) -> FloatArray:
    flat_outputs = outputs.reshape(len(outputs), -1)
    scores = [score_function(flat_outputs[subset].T) for subset in subsets]
    return np.reshape(scores, (len(subsets), *outputs.shape[1:]))
