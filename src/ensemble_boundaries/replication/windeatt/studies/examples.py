"""Compute the per-pattern arrays for Windeatt's Figures 1 and 5.

Result rows hold only aggregates, so the first repeat of two experiments is retrained.
"""

import numpy as np

from ....ensemble.combiners import predict_majority_vote
from ....ensemble.recursion import Recursion
from ....experiments.trials import Trial, TrialRunner
from ....utils.types import FloatArray, NamedArrays

_N_PLOTTED_MEMBERS = 5


def compute_example_arrays(runner: TrialRunner, trial: Trial) -> NamedArrays:
    """Train a two-class trial, and return the arrays that the figures plot.

    Parameters
    ----------
    runner : TrialRunner
        Supplies the split and the seeds of one repeat.
    trial : Trial
        The chain to train.

    Returns
    -------
    dict of str to ndarray
        `DATASET_h` (n_samples, 2), the first recursion's h in both rounds, and
        `DATASET_labels` (n_samples,). The Gaussian data add the last ensemble's outputs
        on a grid, and the ICS from which its members excluded patterns.
    """
    context = runner.get_context(trial)
    (trainer,) = context.trainer.column_trainers
    chain = list(
        trainer.run(trial.schedule, trial.k, trial.reading, trial.exclusion_strategy)
    )

    dataset = trial.data.name
    partition = chain[0].partition
    arrays = {
        f"{dataset}_h": np.column_stack([partition.first.h, partition.second.h]),
        f"{dataset}_labels": chain[0].labels,
    }
    if dataset == "gaussian":
        arrays.update(_compute_boundary_arrays(chain[-1], context.train.inputs))
    return arrays


def _compute_boundary_arrays(recursion: Recursion, inputs: FloatArray) -> NamedArrays:
    """Return the ensemble's outputs on a grid, and the previous recursion's ICS."""
    x = np.linspace(-5, 7, 241)
    y = np.linspace(-5, 5, 201)
    grid = np.dstack(np.meshgrid(x, y))
    outputs = recursion.ensemble.outputs(grid.reshape(-1, 2))
    vote_signs = np.where(predict_majority_vote(outputs), 1, -1)
    # A continuous magnitude lets the zero contour interpolate between grid points.
    vote_scores = vote_signs * np.abs(np.median(outputs, axis=1))
    return {
        "x": x,
        "y": y,
        "members": outputs[:, :_N_PLOTTED_MEMBERS].reshape(len(y), len(x), -1),
        "vote": vote_scores.reshape(len(y), len(x)),
        "gaussian_inputs": inputs,
        "ics": recursion.previous_ics,
        "ics_number": recursion.number - 1,
    }
