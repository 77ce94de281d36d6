"""Cross-validated votes and ICS membership for each row of a user's table."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..datasets.sources import Sample
from ..datasets.stratified import assign_folds, get_group_ids
from ..ensemble.output_codes import (
    OutputCodeTrainer,
    decode_probabilities,
    predict_classes,
)
from ..ensemble.recursion import Complexity, Recursion
from ..estimator.outliers import soft_clip_and_standardise
from ..estimator.work_limits import estimate_and_check_work
from ..networks import Ensemble
from ..utils.seeds import Seed
from ..utils.types import BoolArray, FloatArray, IntArray
from .stored_types import RowVotes
from .validation import N_FOLDS

# Cost of one XLA compilation, in work units of about a nanosecond on one core.
_COMPILATION_WORK = 5 * 10**8


@dataclass(frozen=True)
class _ColumnResult:
    """Results of one recursion in one column of the output code."""

    ensemble: Ensemble
    ics: BoolArray
    correct_counts: IntArray
    n_collapsed: int


def compute_row_votes(
    sample: Sample, schedule: Sequence[Complexity], k: float, n_members: int, seed: Seed
) -> RowVotes:
    """Compute each row's out-of-fold votes, and the ICS of a chain trained on all rows.

    Out-of-fold votes reveal a wrong label, which members that are trained on it often
    memorise. The ICS is returned with the votes of the members that define it.

    Parameters
    ----------
    sample : Sample
        All rows of the table, unscaled. No fold divides one of its groups.
    schedule : sequence of Complexity
        Hidden nodes and epochs of each recursion.
    k : float
        Each member excludes 1/k of the previous recursion's ICS.
    n_members : int
        Number of networks per ensemble.
    seed : Seed
        Parent seed of the folds and of every chain.

    Returns
    -------
    RowVotes
        Results of the last recursion.
    """
    n_samples = len(sample.classes)
    n_classes = sample.count_classes()
    # For a small table, padding each fold to the full length is cheaper than compiling
    # the trainer for the fold's own length.
    work = estimate_and_check_work(sample.inputs.shape, n_classes, n_members, schedule)
    padded_length = n_samples if work < _COMPILATION_WORK else 0

    def train_chains(
        inputs: FloatArray, classes: IntArray, chain_seed: Seed
    ) -> tuple[IntArray, Sequence[_ColumnResult]]:
        """Return the output code, and the last recursion of each of its columns."""
        seeds = map(chain_seed.child, itertools.count())
        trainer = OutputCodeTrainer(
            inputs, classes, n_classes, n_members, seeds, padded_length=padded_length
        )
        return trainer.code, trainer.run(schedule, k, _extract_column_result)[-1]

    inputs = soft_clip_and_standardise(sample.inputs, np.arange(n_samples))
    code, full_results = train_chains(inputs, sample.classes, seed.child("all rows"))
    ics_votes, ics_predicted_classes = _count_votes(code, full_results, inputs)
    in_any_ics = np.logical_or.reduce([result.ics for result in full_results])
    mean_collapsed = float(np.mean([result.n_collapsed for result in full_results]))

    rng = seed.child("folds").make_rng()
    folds = assign_folds(get_group_ids(sample), sample.classes, N_FOLDS, rng)
    votes = np.empty((n_samples, n_classes), np.int64)
    predicted_classes = np.empty(n_samples, np.int64)
    probabilities = np.empty((n_samples, n_classes))
    for fold in np.unique(folds):
        test_indices = np.flatnonzero(folds == fold)
        train_indices = np.flatnonzero(folds != fold)
        inputs = soft_clip_and_standardise(sample.inputs, train_indices)
        code, fold_results = train_chains(
            inputs[train_indices],
            sample.classes[train_indices],
            seed.child("fold", fold),
        )

        test_inputs = inputs[test_indices]
        fold_votes, fold_classes = _count_votes(code, fold_results, test_inputs)
        votes[test_indices] = fold_votes
        predicted_classes[test_indices] = fold_classes
        ensembles = [result.ensemble for result in fold_results]
        mean_outputs = np.column_stack(
            [ensemble.outputs(test_inputs).mean(axis=1) for ensemble in ensembles]
        )
        probabilities[test_indices] = decode_probabilities(code, mean_outputs)

    return {
        "votes": votes,
        "answers": predicted_classes,
        "probabilities": probabilities,
        "ics": in_any_ics,
        "ics_votes": ics_votes,
        "ics_answers": ics_predicted_classes,
        "ics_correct_counts": _select_ics_correct_counts(full_results, n_members),
        "collapsed": mean_collapsed / n_members,
        "folds": N_FOLDS,
    }


def _count_votes(
    code: IntArray, results: Sequence[_ColumnResult], inputs: FloatArray
) -> tuple[IntArray, IntArray]:
    """Return the members' votes as (n_rows, n_classes), and the majority's classes."""
    ensembles = [result.ensemble for result in results]
    predictions = predict_classes(code, ensembles, inputs)
    votes = [
        np.sum(predictions.by_member == index, axis=1) for index in range(len(code))
    ]
    return np.column_stack(votes), predictions.by_combiner["vote"]


def _select_ics_correct_counts(
    results: Sequence[_ColumnResult], n_members: int
) -> IntArray:
    """Count the correct members in the most divided column whose ICS has the row."""
    counts = np.column_stack([result.correct_counts for result in results])
    in_ics = np.column_stack([result.ics for result in results])
    vote_margins = np.where(in_ics, np.abs(2 * counts - n_members), np.inf)
    return counts[np.arange(len(counts)), vote_margins.argmin(axis=1)]


def _extract_column_result(column: int, recursion: Recursion) -> _ColumnResult:
    is_correct = (recursion.outputs > 0) == recursion.labels[:, None]
    return _ColumnResult(
        recursion.ensemble,
        recursion.partition.ics,
        is_correct.sum(axis=1),
        recursion.summarise()["collapsed"],
    )
