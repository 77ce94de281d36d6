"""Temperature scaling of the output code's scores into class probabilities.

Linear decoding spreads each column's uncertainty over all classes, so with many classes
its probabilities are strongly underconfident. This module sums the columns' log-odds
instead, and scales the sum by one fitted inverse temperature.
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from ..utils.types import FloatArray, IntArray

# Scores are shrunk to this magnitude, so that no column can outweigh all the others.
_MAX_ABS_SCORE = 0.97
# Probability mass that is spread uniformly, so that no class has probability 0.
_UNIFORM_MASS = 0.005
_LOG_INVERSE_TEMPERATURE_BOUNDS = (-3, 3)


def compute_calibrated_probabilities(
    code: IntArray, scores: FloatArray, inverse_temperature: float
) -> FloatArray:
    """Convert the columns' scores to temperature-scaled class probabilities.

    Parameters
    ----------
    code : ndarray of shape (n_classes, n_columns)
        Output code, with entries ±1.
    scores : ndarray of shape (n_samples, n_columns)
        Mean member output in each column, in [−1, 1].
    inverse_temperature : float
        Positive factor on the logits. Larger values give more confident probabilities.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
        Probabilities, strictly between 0 and 1.
    """
    logits = sum_column_log_odds(code, _MAX_ABS_SCORE * scores)
    return _compute_smoothed_softmax(inverse_temperature * logits)


def fit_inverse_temperature(
    code: IntArray, scores: FloatArray, classes: IntArray, sample_weight: FloatArray
) -> float:
    """Find the inverse temperature that minimises the regularised log-loss.

    Parameters
    ----------
    code : ndarray of shape (n_classes, n_columns)
        Output code, with entries ±1.
    scores : ndarray of shape (n_samples, n_columns)
        Out-of-bag scores in [−1, 1]: each must come from members that were not trained
        on that sample. Samples with a NaN are skipped.
    classes : ndarray of shape (n_samples,)
        Class indices.
    sample_weight : ndarray of shape (n_samples,)
        Weight of each sample in the loss.

    Returns
    -------
    float
        A value in [e⁻³, e³], or 1 if every sample is skipped.
    """
    has_scores = ~np.isnan(scores).any(axis=1)
    if not has_scores.any():
        return 1.0
    logits = sum_column_log_odds(code, _MAX_ABS_SCORE * scores[has_scores])
    sample_indices = np.arange(len(logits))

    def compute_loss(log_inverse_temperature: float) -> float:
        scaled_logits = np.exp(log_inverse_temperature) * logits
        probabilities = _compute_smoothed_softmax(scaled_logits)
        log_losses = -np.log(probabilities[sample_indices, classes[has_scores]])
        # The penalty keeps the inverse temperature near 1 when there are few samples.
        penalty = log_inverse_temperature**2 / 2
        return float(sample_weight[has_scores] @ log_losses + penalty)

    optimum = minimize_scalar(
        compute_loss, bounds=_LOG_INVERSE_TEMPERATURE_BOUNDS, method="bounded"
    )
    return float(np.exp(optimum.x))


def sum_column_log_odds(code: IntArray, scores: FloatArray) -> FloatArray:
    """Compute each class's logit from the log-odds of the code's columns.

    The sum over columns is scaled down because they are strongly dependent: M − 1
    columns carry only log₂ M bits.

    Parameters
    ----------
    code : ndarray of shape (n_classes, n_columns)
        Output code, with entries ±1.
    scores : ndarray of shape (..., n_columns)
        Scores strictly between −1 and 1.

    Returns
    -------
    ndarray of shape (..., n_classes)
    """
    n_code_words = code.shape[1] + 1
    half_log_odds = np.arctanh(scores)
    return half_log_odds @ code.T * (2 * np.log2(n_code_words) / n_code_words)


def _compute_smoothed_softmax(logits: FloatArray) -> FloatArray:
    """Mix the softmax of `logits` with the uniform distribution."""
    n_classes = logits.shape[1]
    return (1 - _UNIFORM_MASS) * softmax(logits, axis=1) + _UNIFORM_MASS / n_classes
