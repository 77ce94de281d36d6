"""The common representation of member outputs, from arrays or from fitted models."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..utils.errors import InputError
from ..utils.limits import check_limit
from ..utils.types import BoolArray, FloatArray, IntArray
from .combiners import (
    NO_PREDICTION,
    AverageCombiner,
    ClassIndices,
    Combiner,
    Outputs,
    VoteCombiner,
    find_top_class,
    select_index_dtype,
)

Model = Any
"""A fitted model from any library."""
ModelInput = Any
"""Samples in any format that the model accepts."""

MIN_MEMBERS = 3
_MAX_VALUES_PER_BLOCK = 2**20


class OutputSummary(NamedTuple):
    """Statistics computed in a single pass over the members' probabilities.

    Attributes
    ----------
    member_predictions : ndarray of shape (n_members, n_samples)
        Class index predicted by each member, or `NO_PREDICTION` where masked.
    means : ndarray of shape (n_classes, n_samples)
        Unweighted mean of the probabilities over the members present.
    variances : ndarray of shape (n_samples,)
        Variance of the probabilities across those members, summed over classes.
    """

    member_predictions: ClassIndices
    means: FloatArray
    variances: FloatArray


class EnsembleOutputs:
    """Member outputs on a set of samples, with their classes and combiner.

    Parameters
    ----------
    outputs : ndarray of shape (n_members, n_columns, n_samples)
        Member outputs, in the encoding that `combiner` expects, or a single column
        of sigmoid outputs if it averages two classes. They are never written to or
        copied whole, and masked entries may hold any value.
    classes : list of length n_classes
        Class labels, in index order.
    combiner : Combiner
        Decodes and combines `outputs`.
    present : ndarray of bool, shape (n_members, n_samples), default=None
        Which members take part in predicting each sample. None means all.

    Attributes
    ----------
    n_members, n_samples : int
        Lengths of the first and last axes of `outputs`.
    """

    def __init__(
        self,
        outputs: Outputs,
        classes: list[Any],
        combiner: Combiner,
        present: BoolArray | None = None,
    ) -> None:
        self.outputs = outputs
        self.classes = classes
        self.combiner = combiner
        self.present = present
        self.n_members, _, self.n_samples = outputs.shape

    @cached_property
    def n_present(self) -> IntArray:
        """Number of members present for each sample, of shape (n_samples,)."""
        if self.present is None:
            return np.broadcast_to(np.int64(self.n_members), self.n_samples)
        return self.present.sum(axis=0)

    @cached_property
    def predictions(self) -> ClassIndices:
        """The full ensemble's class index for each sample, or `NO_PREDICTION`.

        It defaults to the class with the highest mean probability. The readers of
        fitted models overwrite it with the model's predictions.
        """
        return self.predict_from_means(self.summary.means)

    @cached_property
    def summary(self) -> OutputSummary:
        """Each member's predictions, and each sample's mean and variance."""
        index_dtype = select_index_dtype(len(self.classes))
        predictions = np.empty((self.n_members, self.n_samples), index_dtype)
        means = np.empty((len(self.classes), self.n_samples))
        variances = np.empty(self.n_samples)
        for block in self.iter_blocks():
            probabilities = self.combiner.compute_probabilities(self.read_block(block))
            top_classes = find_top_class(probabilities, self.combiner.threshold)
            if self.present is not None:
                top_classes = np.where(
                    self.present[:, block], top_classes, NO_PREDICTION
                )
            predictions[:, block] = top_classes

            n_present = self.n_present[block]
            sums = probabilities.sum(axis=0)
            means[:, block] = sums / np.maximum(1, n_present)
            sums_of_squares = np.einsum("mcr,mcr->r", probabilities, probabilities)
            squared_deviations = sums_of_squares - np.sum(
                sums * means[:, block], axis=0
            )
            variances[block] = squared_deviations / np.maximum(1, n_present - 1)
        return OutputSummary(predictions, means, variances)

    def predict_from_means(self, means: FloatArray) -> ClassIndices:
        """Apply the decision rule to mean probabilities.

        Parameters
        ----------
        means : ndarray of shape (n_classes, n_samples)
            Mean probabilities over the members present.

        Returns
        -------
        ndarray of shape (n_samples,)
            Class indices, or `NO_PREDICTION` for a sample that has no member.
        """
        top_classes = find_top_class(means, self.combiner.threshold)
        return np.where(self.n_present > 0, top_classes, NO_PREDICTION)

    def count_correct_members(self, y: ClassIndices) -> IntArray:
        """Count the members that predict each sample's class.

        Parameters
        ----------
        y : ndarray of shape (n_samples,)
            True class indices.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        counts = np.empty(self.n_samples, np.int64)
        for block in self.iter_blocks():
            is_correct = self.summary.member_predictions[:, block] == y[block]
            counts[block] = is_correct.sum(axis=0, dtype=np.int32)
        return counts

    def read_block(self, block: slice | IntArray) -> Outputs:
        """Return some samples' outputs, in the encoding that `combiner` expects.

        Parameters
        ----------
        block : slice or ndarray of int
            The samples.

        Returns
        -------
        ndarray of shape (n_members, n_columns, n_block_samples)
            Masked entries are `NO_PREDICTION` for votes, and otherwise 0.
        """
        outputs = self.outputs[:, :, block]
        fill_value = 0
        if isinstance(self.combiner, VoteCombiner):
            fill_value = NO_PREDICTION
        elif isinstance(self.combiner, AverageCombiner) and outputs.shape[1] == 1:
            sigmoids = outputs[:, 0]
            outputs = np.empty((self.n_members, 2, sigmoids.shape[1]))
            outputs[:, 1] = sigmoids
            np.subtract(1, outputs[:, 1], out=outputs[:, 0])
        if self.present is None:
            return outputs
        return np.where(self.present[:, None, block], outputs, fill_value)

    def reorder_samples(self, order: IntArray | None) -> "EnsembleOutputs":
        """Return the outputs with their samples in another order.

        Parameters
        ----------
        order : ndarray of shape (n_samples,) or None
            The current index of each sample of the result. None keeps the order.

        Returns
        -------
        EnsembleOutputs
        """
        if order is None:
            return self
        present = None if self.present is None else self.present[:, order]
        outputs = self.outputs.take(order, axis=2)
        reordered = EnsembleOutputs(outputs, self.classes, self.combiner, present)
        reordered.predictions = self.predictions[order]
        return reordered

    def iter_blocks(self, n_subsets: int = 0) -> Iterator[slice]:
        """Split the sample axis into blocks that bound the size of temporary arrays.

        Parameters
        ----------
        n_subsets : int, default=0
            Number of member subsets that are combined at once for each block.

        Returns
        -------
        iterator of slice
            Consecutive ranges of samples.
        """
        values_per_sample = len(self.classes) * max(self.n_members, n_subsets)
        return iter_blocks(self.n_samples, values_per_sample)


def iter_blocks(n_samples: int, values_per_sample: int) -> Iterator[slice]:
    """Split a sample axis into blocks that bound the size of temporary arrays.

    Parameters
    ----------
    n_samples : int
        Length of the axis.
    values_per_sample : int
        Size of the temporary arrays, per sample.

    Yields
    ------
    slice
        Consecutive ranges of samples.
    """
    block_size = math.ceil(_MAX_VALUES_PER_BLOCK / values_per_sample)
    for start in range(0, n_samples, block_size):
        yield slice(start, start + block_size)


def check_output_shape(n_members: int, n_columns: int, n_samples: int) -> None:
    """Check the dimensions of member outputs against the size limits.

    Parameters
    ----------
    n_members : int
        Number of members.
    n_columns : int
        Number of output values per member and sample.
    n_samples : int
        Number of samples.

    Raises
    ------
    InputError
        If there are fewer than `MIN_MEMBERS` members, or a limit is exceeded.
    """
    if n_members < MIN_MEMBERS:
        raise InputError(f"at least {MIN_MEMBERS} members are needed, got {n_members}")
    check_limit("members to diagnose", n_members)
    check_limit("outputs to diagnose", n_members * n_columns * n_samples)
