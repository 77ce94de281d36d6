"""Combine the members' outputs into one score per pattern.

Outputs and scores lie in [−1, 1]. A value above 0 is a decision for label 1. Any other
value, including 0, is a decision for label 0.
"""

import numpy as np

from ..utils.types import BoolArray, FloatArray

# The curvature of the loss is below 2, so a step of this size always descends.
_BIAS_STEP_SIZE = 1.0
_MAX_BIAS_STEPS = 500
_MIN_BIAS_GRADIENT = 1e-7
# Far below the value of one vote, and far above the rounding error of a probability.
_TIE_BREAK_SCORE = 1e-9


def predict_majority_vote(outputs: FloatArray) -> BoolArray:
    """Predict each pattern's label by majority vote.

    Parameters
    ----------
    outputs : ndarray of shape (n_samples, n_members)
        Member outputs in [−1, 1].

    Returns
    -------
    ndarray of bool, shape (n_samples,)
        True for label 1. Ties are broken as in `compute_vote_score`.
    """
    return compute_vote_score(outputs) > 0


def compute_vote_score(outputs: FloatArray) -> FloatArray:
    """Compute (votes for label 1 − votes for label 0) / n_members.

    A tie gets a tiny score with the sign of the mean output (an assumed rule).

    Parameters
    ----------
    outputs : ndarray of shape (n_samples, n_members)
        Member outputs in [−1, 1].

    Returns
    -------
    ndarray of shape (n_samples,)
        Scores in [−1, 1].
    """
    n_members = outputs.shape[1]
    n_positive_votes = np.count_nonzero(outputs > 0, axis=1)
    scores = 2 * n_positive_votes / n_members - 1
    is_tied = scores == 0
    scores[is_tied] = _TIE_BREAK_SCORE * np.sign(outputs[is_tied].sum(axis=1))
    return scores


def compute_average_score(outputs: FloatArray) -> FloatArray:
    """Compute the mean of the members' outputs.

    Parameters
    ----------
    outputs : ndarray of shape (n_samples, n_members)
        Member outputs in [−1, 1].

    Returns
    -------
    ndarray of shape (n_samples,)
    """
    return outputs.mean(axis=1)


def compute_median_score(outputs: FloatArray) -> FloatArray:
    """Compute the median of the members' outputs.

    Parameters
    ----------
    outputs : ndarray of shape (n_samples, n_members)
        Member outputs in [−1, 1].

    Returns
    -------
    ndarray of shape (n_samples,)
    """
    return np.median(outputs, axis=1)


def compute_weighted_score(
    outputs: FloatArray, weights: FloatArray, bias: float
) -> FloatArray:
    """Compute tanh(w·o + bias), the output of the perceptron from `fit_perceptron`.

    Parameters
    ----------
    outputs : ndarray of shape (n_samples, n_members)
        Member outputs o, in [−1, 1].
    weights : ndarray of shape (n_members,)
        The perceptron's weights w.
    bias : float
        The perceptron's bias.

    Returns
    -------
    ndarray of shape (n_samples,)
        Scores in [−1, 1].
    """
    return np.tanh(outputs @ weights + bias)


def fit_perceptron(
    outputs: FloatArray, labels: BoolArray, orientation: FloatArray
) -> tuple[FloatArray, float]:
    """Fit Windeatt's weighted combiner, a perceptron with fixed weights.

    Only the bias is learned: by gradient descent from 0, on the squared error of
    tanh(w·o + bias) against targets of ±1. The scale of w and the loss are assumed.

    Parameters
    ----------
    outputs : ndarray of shape (n_samples, n_members)
        Member outputs o on the training set, in [−1, 1].
    labels : ndarray of bool, shape (n_samples,)
        Training labels.
    orientation : ndarray of shape (n_members,)
        Unnormalised signed member weights, from `spectral.partition`.

    Returns
    -------
    weights : ndarray of shape (n_members,)
        w: `orientation` scaled to unit L1 norm, or all 0 if `orientation` is.
    bias : float
    """
    l1_norm = np.abs(orientation).sum()
    if l1_norm == 0:
        l1_norm = 1.0
    weights = orientation / l1_norm
    targets = np.where(labels, 1.0, -1.0)
    return weights, _fit_bias(outputs @ weights, targets)


def _fit_bias(net_inputs: FloatArray, targets: FloatArray) -> float:
    """Minimise mean (tanh(net_inputs + bias) − targets)² / 2 by descent from bias 0."""
    bias = 0.0
    for _ in range(_MAX_BIAS_STEPS):
        activations = np.tanh(net_inputs + bias)
        residuals = activations - targets
        derivatives = 1 - activations**2
        gradient = float(residuals @ derivatives) / len(targets)
        bias -= _BIAS_STEP_SIZE * gradient
        if abs(gradient) < _MIN_BIAS_GRADIENT:
            break
    return bias
