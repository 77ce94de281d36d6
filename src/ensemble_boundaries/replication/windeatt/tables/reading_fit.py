"""Score how well a reading's subsets match their description in Windeatt's text."""

import math
from functools import partial

import numpy as np
import pandas as pd

from .subset_statistics import (
    PAPER_SUBSET_SIZES,
    estimate_relative_distance,
    estimate_subset_accuracy,
    estimate_subset_size,
)

_CHANCE_PERCENT = 50


def score_reading_fit(rows: pd.DataFrame) -> dict[str, float]:
    """Score one reading against four statements of the paper.

    The scores use training-set statistics only, and never a gain.

    Parameters
    ----------
    rows : DataFrame
        Result rows of the reading's first recursions, on the paper's data sets.

    Returns
    -------
    dict of str to float
        Scores in [0, 1], where 1 matches the paper: `fit_sizes` (the subsets have the
        reported sizes), `fit_first` (the first subsets are classified correctly),
        `fit_second` (the second are misclassified), `fit_boundary` (the ICS lies on the
        Bayes boundary), and their mean, `fit`.
    """
    gaussian_rows = rows[rows.dataset == "gaussian"]
    class_number = find_best_fitting_class(gaussian_rows)
    scores = {
        "fit_sizes": 1 - _compute_size_error(gaussian_rows, class_number),
        "fit_first": _score_accuracy(rows, "first", expected_percent=100),
        "fit_second": _score_accuracy(rows, "second", expected_percent=0),
        "fit_boundary": _score_boundary_proximity(gaussian_rows),
    }
    return {"fit": float(np.mean(list(scores.values()))), **scores}


def find_best_fitting_class(gaussian_rows: pd.DataFrame) -> int:
    """Find the class whose subset sizes are closer to the paper's.

    The paper reports sizes for its class 1, which may be either of the two classes.

    Parameters
    ----------
    gaussian_rows : DataFrame
        Result rows of first recursions on the Gaussian data.

    Returns
    -------
    {1, 2}
    """
    return min((1, 2), key=partial(_compute_size_error, gaussian_rows))


def _compute_size_error(rows: pd.DataFrame, class_number: int) -> float:
    """Average the two subsets' relative size errors, each capped at 1."""
    relative_errors = []
    for subset, expected_size in PAPER_SUBSET_SIZES.items():
        actual_size = estimate_subset_size(rows, subset, class_number).value
        relative_errors.append(min(1, abs(actual_size / expected_size - 1)))
    return float(np.mean(relative_errors))


def _score_accuracy(rows: pd.DataFrame, subset: str, expected_percent: int) -> float:
    """Rescale a subset's accuracy: chance scores 0 and `expected_percent` scores 1."""
    expected_excess = expected_percent - _CHANCE_PERCENT
    scores = []
    for _, dataset_rows in rows.groupby("dataset"):
        accuracy = estimate_subset_accuracy(dataset_rows, subset)
        if math.isfinite(accuracy.standard_error):
            scores.append((accuracy.value - _CHANCE_PERCENT) / expected_excess)
        else:
            # The subset was empty in every repeat.
            scores.append(0)
    return np.clip(scores, 0, 1).mean()


def _score_boundary_proximity(rows: pd.DataFrame) -> float:
    """Return 1 for an ICS on the Bayes circle, and 0 if no closer than all patterns."""
    distance = estimate_relative_distance(rows)
    if not math.isfinite(distance.standard_error):
        # The ICS was empty in every repeat.
        return 0
    return max(0, 1 - distance.value)
