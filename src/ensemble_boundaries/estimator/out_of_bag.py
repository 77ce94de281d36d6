"""Out-of-bag scores, to which the "calibrated" combiner is fitted."""

from dataclasses import replace

import numpy as np

from ..ensemble.exclusion import ALL
from ..ensemble.output_codes import OutputCodeTrainer
from ..ensemble.recursion import Complexity, Recursion
from ..utils.types import FloatArray

# Each member of an auxiliary ensemble excludes 1/k of the samples.
_AUXILIARY_K = 5
_MAX_AUXILIARY_MEMBERS = 20


def compute_oob_scores(recursion: Recursion) -> FloatArray:
    """Average each sample's outputs over the members that excluded it.

    Parameters
    ----------
    recursion : Recursion
        A trained ensemble, with its outputs on the training set.

    Returns
    -------
    ndarray of shape (n_samples,)
        Scores in [−1, 1], or NaN for a sample that no member excluded.
    """
    output_sums = np.sum(recursion.outputs, axis=1, where=recursion.exclusion_mask)
    n_oob_members = recursion.exclusion_mask.sum(axis=1)
    return output_sums / np.where(n_oob_members > 0, n_oob_members, np.nan)


def count_auxiliary_members(n_members: int) -> int:
    """Choose the size of an ensemble that is trained only for its out-of-bag scores.

    Parameters
    ----------
    n_members : int
        Size of the ensemble that predicts.

    Returns
    -------
    int
        A size at which some member excludes each sample.
    """
    return max(_AUXILIARY_K, min(n_members, _MAX_AUXILIARY_MEMBERS))


def train_auxiliary_ensembles(
    trainer: OutputCodeTrainer, complexity: Complexity
) -> FloatArray:
    """Train one ensemble per code column, and return only the out-of-bag scores.

    Parameters
    ----------
    trainer : OutputCodeTrainer
        Trainer whose number of members is from `count_auxiliary_members`.
    complexity : Complexity
        Hidden nodes and epochs of the ensemble that predicts.

    Returns
    -------
    ndarray of shape (n_samples, n_columns)
        Scores in [−1, 1].
    """
    (column_scores,) = trainer.run(
        [complexity],
        _AUXILIARY_K,
        lambda _, recursion: compute_oob_scores(recursion),
        strategy=replace(ALL, first_k=_AUXILIARY_K),
    )
    return np.column_stack(column_scores)
