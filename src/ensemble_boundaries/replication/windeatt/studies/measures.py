"""Values for `Trial.combiners` and `Trial.measures`, which add result columns.

Every Snakemake command imports this module and SciPy is slow to load, so all that
depends on SciPy is imported lazily.
"""

from dataclasses import dataclass

import numpy as np

from ....ensemble.combiners import (
    compute_average_score,
    compute_weighted_score,
    fit_perceptron,
)
from ....ensemble.output_codes import ScoreFunction
from ....ensemble.recursion import Recursion
from ....utils.types import BoolArray, FloatArray, IntArray

_SOLVER_TOLERANCE = 1e-6


@dataclass(frozen=True)
class _Perceptron:
    """A fitted weighted combiner, hashable by value so that its errors are cached."""

    weights: tuple[float, ...]
    bias: float

    def __call__(self, outputs: FloatArray) -> FloatArray:
        return compute_weighted_score(outputs, np.array(self.weights), self.bias)


def fit_weighted_combiner(recursion: Recursion) -> ScoreFunction:
    """Fit Windeatt's weighted combiner on the training set.

    Parameters
    ----------
    recursion : Recursion
        Supplies the outputs, the labels and the first round's member orientation.

    Returns
    -------
    callable
        Maps outputs (n_samples, n_members) to scores (n_samples,).
    """
    orientation = recursion.partition.first.orientation
    weights, bias = fit_perceptron(recursion.outputs, recursion.labels, orientation)
    return _Perceptron(tuple(weights), bias)


def get_average_combiner(recursion: Recursion) -> ScoreFunction:
    """Return the unweighted average, which needs no fitting.

    Parameters
    ----------
    recursion : Recursion
        Unused; required by `CombinerFactory`.

    Returns
    -------
    callable
        Maps outputs (n_samples, n_members) to scores (n_samples,).
    """
    return compute_average_score


def count_subsets(recursion: Recursion, inputs: FloatArray) -> dict[str, float]:
    """Count the patterns in the first subsets, the second subsets and the ICS.

    Parameters
    ----------
    recursion : Recursion
        The ensemble and its partition.
    inputs : ndarray of shape (n_samples, n_features)
        Unused; required by `Measure`.

    Returns
    -------
    dict of str to float
        `SUBSET_class1` and `SUBSET_class2` count patterns by class. `SUBSET_correct`
        counts correctly classified patterns, averaged over the members. They are counts
        rather than ratios because a subset may be empty.
    """
    labels = recursion.labels
    is_correct = (recursion.outputs > 0) == labels[:, None]
    pattern_accuracies = is_correct.mean(axis=1)
    subset_masks = {
        "first": recursion.partition.first.taken,
        "second": recursion.partition.second.taken,
        "ics": recursion.partition.ics,
    }
    counts = {}
    for name, mask in subset_masks.items():
        counts[f"{name}_class1"] = float(np.sum(mask & labels))
        counts[f"{name}_class2"] = float(np.sum(mask & ~labels))
        counts[f"{name}_correct"] = float(pattern_accuracies[mask].sum())
    return counts


def measure_distances(recursion: Recursion, inputs: FloatArray) -> dict[str, float]:
    """Measure the training patterns' distances from the Gaussian data's Bayes circle.

    Parameters
    ----------
    recursion : Recursion
        Supplies the ICS.
    inputs : ndarray of shape (n_samples, 2)
        Unscaled training inputs.

    Returns
    -------
    dict of str to float
        `ics_distance_sum` over the ICS, and `mean_distance` over all patterns.
    """
    from ....datasets.gaussian import CIRCLE_PROBLEM

    distances = CIRCLE_PROBLEM.compute_boundary_distances(inputs)
    return {
        "ics_distance_sum": distances[recursion.partition.ics].sum(),
        "mean_distance": distances.mean(),
    }


def measure_boundaries(recursion: Recursion, inputs: FloatArray) -> dict[str, float]:
    """Measure the decision boundaries on the Gaussian data, in Tumer and Ghosh's terms.

    On each ray, the boundary is the zero crossing nearest to the Bayes circle. Its
    offset is rescaled so that its square is an added error rate.

    Parameters
    ----------
    recursion : Recursion
        Supplies an ensemble that was trained on the Gaussian data.
    inputs : ndarray of shape (n_samples, 2)
        Unused; required by `Measure`.

    Returns
    -------
    dict of str to float
        `boundary` is the added error of the averaged ensemble. `own_variance` is the
        variance of the members' offsets, summed over the rays. `offset_N` is the
        members' mean offset on ray N.
    """
    from ...tumer_ghosh.studies.rays import CIRCLE_RAYS

    outputs = recursion.ensemble.outputs(CIRCLE_RAYS.points)
    member_margins = CIRCLE_RAYS.compute_margins(outputs)
    # Append the averaged ensemble as the last classifier.
    margins = np.dstack([member_margins, member_margins.mean(axis=2)])
    boundaries = CIRCLE_RAYS.measure_boundaries(margins)
    offsets = CIRCLE_RAYS.rescale_offsets(boundaries.offsets)
    member_offsets = offsets[:, :-1]
    average_offsets = offsets[:, -1]

    metrics = {
        "boundary": float(np.sum(average_offsets**2)),
        "own_variance": float(member_offsets.var(axis=1, ddof=1).sum()),
    }
    for ray_index, mean_offset in enumerate(member_offsets.mean(axis=1)):
        metrics[f"offset_{ray_index}"] = mean_offset
    return metrics


def measure_separability(recursion: Recursion, inputs: FloatArray) -> dict[str, float]:
    """Test whether the "separable subsets" are linearly separable in decision space.

    In each round, the two classes' subsets are tested against each other ("subset"),
    and each against all remaining patterns of the other class ("class"). A test with an
    empty side is skipped.

    Parameters
    ----------
    recursion : Recursion
        The ensemble and its partition.
    inputs : ndarray of shape (n_samples, n_features)
        Unused; required by `Measure`.

    Returns
    -------
    dict of str to float
        `ROUND_AGAINST_tested` counts the tests, `ROUND_AGAINST_separable` counts those
        that pass, and `ROUND_AGAINST_share` sums their separable fractions.
    """
    decisions = recursion.outputs > 0
    labels = recursion.labels
    rounds = {"first": recursion.partition.first, "second": recursion.partition.second}
    metrics: dict[str, float] = {}
    for round_name, extraction in rounds.items():
        is_remaining = ~np.isnan(extraction.h)
        opposing_masks = {"subset": extraction.taken, "class": is_remaining}
        for against, opposing_mask in opposing_masks.items():
            # The test of one subset against the other is symmetric, so it runs once.
            class_masks = [labels] if against == "subset" else [labels, ~labels]
            fractions = []
            for class_mask in class_masks:
                positives = decisions[extraction.taken & class_mask]
                negatives = decisions[opposing_mask & ~class_mask]
                if len(positives) > 0 and len(negatives) > 0:
                    fractions.append(compute_separable_fraction(positives, negatives))
            prefix = f"{round_name}_{against}"
            metrics[f"{prefix}_tested"] = len(fractions)
            metrics[f"{prefix}_separable"] = fractions.count(1)
            metrics[f"{prefix}_share"] = sum(fractions)
    return metrics


def compute_separable_fraction(positives: BoolArray, negatives: BoolArray) -> float:
    """Compute a fraction of `positives` that a hyperplane separates from `negatives`.

    Finding the largest fraction is NP-hard, so this is a lower bound from a linear
    program: minimise the sum of slacks, subject to w·X + b ≥ 1 − slack for the
    positives and w·X + b ≤ 0 for all negatives.

    Parameters
    ----------
    positives : ndarray of bool, shape (n_positives, n_members)
        Member decisions, as vertices of the hypercube.
    negatives : ndarray of bool, shape (n_negatives, n_members)
        Vertices that must all lie outside the half-space.

    Returns
    -------
    float
        In [0, 1], and 1 if and only if the two sets are linearly separable.
    """
    from scipy import optimize

    positive_rows, counts = _build_design_matrix(positives)
    negative_rows, _ = _build_design_matrix(negatives)
    n_slacks, n_weights = positive_rows.shape
    n_negatives = len(negative_rows)

    constraint_matrix = np.block(
        [
            [-positive_rows, -np.eye(n_slacks)],
            [negative_rows, np.zeros((n_negatives, n_slacks))],
        ]
    )
    solution = optimize.linprog(
        c=np.concatenate([np.zeros(n_weights), counts]),
        A_ub=constraint_matrix,
        b_ub=np.concatenate([-np.ones(n_slacks), np.zeros(n_negatives)]),
        bounds=[(None, None)] * n_weights + [(0, None)] * n_slacks,
    )
    is_separated = positive_rows @ solution.x[:n_weights] > _SOLVER_TOLERANCE
    return float(counts[is_separated].sum() / counts.sum())


def _build_design_matrix(vertices: BoolArray) -> tuple[FloatArray, IntArray]:
    """Return the unique vertices with a bias column of ones, and their counts."""
    unique_vertices, counts = np.unique(vertices, axis=0, return_counts=True)
    return np.column_stack([unique_vertices, np.ones(len(unique_vertices))]), counts
