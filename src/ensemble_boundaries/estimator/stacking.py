"""Class probabilities for a training set with a rare class.

The members minimise squared error without regularisation, so they overfit the few
samples of a rare class. They then rank the samples worse than a linear model does, and
no function of their scores can recover that loss. This module therefore stacks them
with a logistic regression:

    logits = a · ensemble logits + b · linear logits + class biases

It fits a, b and the biases to predictions for samples that neither model was trained
on.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax, softmax

from ..datasets.stratified import assign_folds
from ..utils.types import FloatArray, IntArray
from .calibration import sum_column_log_odds

# A class is rare below this fraction of the largest class's size.
_RARE_CLASS_RATIO = 0.25
# Scores are shrunk by this fraction towards the score of the class priors. That bounds
# the evidence against a class at about a tenth of its prior, however rare it is.
_SCORE_SHRINKAGE = 0.1
# Probability mass that follows the class priors, so that no class has probability 0.
_PRIOR_MASS = 0.005
# Added to each class's total weight, so that its log-prior is finite.
_PSEUDO_WEIGHT = 1e-3
_N_FOLDS = 5
# Mean and precision of the Gaussian prior on (a, b), and their lower bound.
_PRIOR_COEFFICIENTS = np.array([0.4, 0.6])
_COEFFICIENT_PRECISION = 5
_MIN_COEFFICIENT = 0.01
_OPTIMISER_OPTIONS = {"maxiter": 100, "ftol": 1e-6}


class Stack(NamedTuple):
    """Fitted parameters of the stacked model.

    Attributes
    ----------
    class_priors : ndarray of shape (n_classes,)
        Each class's fraction of the training weight.
    inverse_temperature : float
        The factor a on the ensemble's logits.
    linear_weights : ndarray of shape (n_features + 1, n_classes)
        The linear model's weights, multiplied by b. The last row holds all the constant
        terms.
    """

    class_priors: FloatArray
    inverse_temperature: float
    linear_weights: FloatArray


def has_rare_class(classes: IntArray, sample_weight: FloatArray) -> bool:
    """Test whether a class is rare, by its number of samples or by its total weight.

    Parameters
    ----------
    classes : ndarray of shape (n_samples,)
        Class indices. A class without samples is ignored.
    sample_weight : ndarray of shape (n_samples,)
        Positive weights.

    Returns
    -------
    bool
    """
    counts = np.bincount(classes)
    sizes = np.array([counts, np.bincount(classes, sample_weight)])[:, counts > 0]
    return bool(np.any(sizes.min(axis=1) < _RARE_CLASS_RATIO * sizes.max(axis=1)))


def fit_stack(
    code: IntArray,
    scores: FloatArray,
    inputs: FloatArray,
    classes: IntArray,
    sample_weight: FloatArray,
    groups: IntArray,
    rng: np.random.Generator,
) -> Stack:
    """Fit the linear model, and its combination with the ensemble.

    Parameters
    ----------
    code : ndarray of shape (n_classes, n_columns)
        Output code, with entries ±1.
    scores : ndarray of shape (n_samples, n_columns)
        Out-of-bag scores in [−1, 1].
    inputs : ndarray of shape (n_samples, n_features)
        Standardised features.
    classes : ndarray of shape (n_samples,)
        Class indices.
    sample_weight : ndarray of shape (n_samples,)
        Positive weight of each sample in the loss.
    groups : ndarray of shape (n_samples,)
        Group indices in [0, n_samples). No cross-validation fold divides a group.
    rng : numpy.random.Generator
        Generator for the folds.

    Returns
    -------
    Stack
    """
    # With weights that sum to the effective sample size (Kish's), heavy weights on a
    # few samples do not weaken the regularisation.
    weights = sample_weight * sample_weight.sum() / (sample_weight @ sample_weight)
    targets = np.multiply(np.eye(len(code))[classes], weights[:, None], order="F")
    class_totals = targets.sum(axis=0) + _PSEUDO_WEIGHT
    class_priors = class_totals / class_totals.sum()
    log_priors = np.log(class_priors)

    folds = assign_folds(groups, classes, _N_FOLDS, rng)
    linear_logits = np.empty_like(targets)
    for fold in np.unique(folds):
        is_held_out = folds == fold
        training_targets = targets * ~is_held_out[:, None]
        fold_weights = _fit_linear_model(inputs, training_targets, log_priors)
        linear_logits[is_held_out] = apply_linear_model(
            inputs[is_held_out], fold_weights
        )

    ensemble_logits = _compute_ensemble_logits(code, scores, class_priors)
    (ensemble_coefficient, linear_coefficient), biases = _fit_combination(
        np.array([ensemble_logits, linear_logits]), targets, log_priors
    )
    linear_weights = linear_coefficient * _fit_linear_model(inputs, targets, log_priors)
    linear_weights[-1] += log_priors + biases
    return Stack(class_priors, float(ensemble_coefficient), linear_weights)


def apply_linear_model(inputs: FloatArray, linear_weights: FloatArray) -> FloatArray:
    """Compute a linear model's logits.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Standardised features.
    linear_weights : ndarray of shape (n_features + 1, n_classes)
        Feature weights, followed by the intercepts.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
    """
    # Sums over a few classes are several times faster in column-major order.
    return np.matmul(inputs, linear_weights[:-1], order="F") + linear_weights[-1]


def compute_stacked_probabilities(
    code: IntArray,
    scores: FloatArray,
    linear_logits: FloatArray,
    stack: Stack,
) -> FloatArray:
    """Combine the columns' scores and the linear logits into class probabilities.

    Parameters
    ----------
    code : ndarray of shape (n_classes, n_columns)
        Output code, with entries ±1.
    scores : ndarray of shape (n_samples, n_columns)
        Mean member output in each column, in [−1, 1].
    linear_logits : ndarray of shape (n_samples, n_classes)
        Result of `apply_linear_model` with `Stack.linear_weights`.
    stack : Stack
        Result of `fit_stack`.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
        Probabilities, strictly between 0 and 1.
    """
    class_priors, inverse_temperature, _ = stack
    ensemble_logits = _compute_ensemble_logits(code, scores, class_priors)
    logits = inverse_temperature * ensemble_logits + linear_logits
    return (1 - _PRIOR_MASS) * softmax(logits, axis=1) + _PRIOR_MASS * class_priors


def _compute_ensemble_logits(
    code: IntArray, scores: FloatArray, class_priors: FloatArray
) -> FloatArray:
    """Compute the ensemble's logits, relative to those of the class priors."""
    prior_scores = class_priors @ code
    shrunk_scores = scores + _SCORE_SHRINKAGE * (prior_scores - scores)
    prior_logits = sum_column_log_odds(code, prior_scores)
    return sum_column_log_odds(code, shrunk_scores) - prior_logits


def _fit_linear_model(
    inputs: FloatArray, targets: FloatArray, log_priors: FloatArray
) -> FloatArray:
    """Fit a multinomial logistic regression whose logits are added to `log_priors`.

    Unlike scikit-learn's, it has a finite logit for a class that a fold lacks, because
    its intercepts have the same standard normal prior as its other weights.
    """
    shape = (inputs.shape[1] + 1, len(log_priors))

    def compute_loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        logits = log_priors + apply_linear_model(inputs, parameters.reshape(shape))
        loss, residuals = _compute_log_loss(logits, targets)
        gradient = np.vstack([inputs.T @ residuals, residuals.sum(axis=0)])
        penalty = float(parameters @ parameters) / 2
        return loss + penalty, gradient.ravel() + parameters

    return _minimise_loss(compute_loss, np.zeros(shape).ravel()).reshape(shape)


def _fit_combination(
    model_logits: FloatArray, targets: FloatArray, log_priors: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Fit one coefficient per model, and one bias per class.

    `model_logits` has shape (n_models, n_samples, n_classes).
    """
    n_models, _, n_classes = model_logits.shape
    counts = [n_models, n_classes]
    prior_means = np.append(_PRIOR_COEFFICIENTS, np.zeros(n_classes))
    precisions = np.repeat([_COEFFICIENT_PRECISION, 1], counts)
    lower_bounds = np.repeat([_MIN_COEFFICIENT, -np.inf], counts)

    def compute_loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        coefficients, biases = np.split(parameters, [n_models])
        logits = log_priors + biases + np.tensordot(coefficients, model_logits, 1)
        loss, residuals = _compute_log_loss(logits, targets)
        coefficient_gradient = np.tensordot(model_logits, residuals, 2)
        gradient = np.append(coefficient_gradient, residuals.sum(axis=0))
        deviations = parameters - prior_means
        penalty = precisions @ deviations**2 / 2
        return loss + penalty, gradient + precisions * deviations

    optimum = _minimise_loss(compute_loss, prior_means, Bounds(lower_bounds, np.inf))
    return optimum[:n_models], optimum[n_models:]


def _compute_log_loss(
    logits: FloatArray, targets: FloatArray
) -> tuple[float, FloatArray]:
    """Compute the log-loss for weighted one-hot `targets`, and its gradient."""
    log_probabilities = log_softmax(np.asfortranarray(logits), axis=1)
    sample_weight = targets.sum(axis=1, keepdims=True)
    residuals = sample_weight * np.exp(log_probabilities) - targets
    return -np.sum(targets * log_probabilities), residuals


def _minimise_loss(
    compute_loss: Callable[[FloatArray], tuple[float, FloatArray]],
    initial_parameters: FloatArray,
    bounds: Bounds | None = None,
) -> FloatArray:
    """Minimise a function that returns a loss and its gradient."""
    return minimize(
        compute_loss,
        initial_parameters,
        method="L-BFGS-B",
        jac=True,
        bounds=bounds,
        options=_OPTIMISER_OPTIONS,
    ).x
