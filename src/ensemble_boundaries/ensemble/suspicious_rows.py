"""Find rows whose labels disagree strongly with held-out predictions."""

import numpy as np

from ..utils.types import FloatArray, IntArray

_MIN_ODDS = 2
_MIN_BALANCED_ODDS = 1.5


def find_suspicious_rows(probabilities: FloatArray, classes: IntArray) -> IntArray:
    """Find the rows that are probably mislabelled.

    A row is suspicious if the predicted class is more than twice as probable as the
    labelled class, and still more than 1.5 times as probable after each probability is
    divided by its class frequency. Without the second condition, most rows of a rare
    class would be suspicious.

    Parameters
    ----------
    probabilities : ndarray of shape (n_samples, n_classes)
        Held-out class probabilities.
    classes : ndarray of int, shape (n_samples,)
        Labelled class indices.

    Returns
    -------
    ndarray of int, shape (n_suspicious,)
        Row indices, the most suspicious first.
    """
    row_indices = np.arange(len(classes))
    predicted_classes = probabilities.argmax(axis=1)
    labelled = probabilities[row_indices, classes]
    predicted = probabilities[row_indices, predicted_classes]
    exceeds_odds = predicted > _MIN_ODDS * labelled

    class_sizes = np.bincount(classes, minlength=probabilities.shape[1])
    balanced = probabilities / np.maximum(1, class_sizes)
    balanced /= balanced.sum(axis=1, keepdims=True)
    balanced_labelled = balanced[row_indices, classes]
    balanced_predicted = balanced[row_indices, predicted_classes]
    exceeds_balanced_odds = balanced_predicted > _MIN_BALANCED_ODDS * balanced_labelled

    is_suspicious = exceeds_odds & exceeds_balanced_odds
    order = np.argsort(balanced_labelled - balanced_predicted, kind="stable")
    return order[is_suspicious[order]]
