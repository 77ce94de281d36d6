"""Precondition inexact steps by whitening the inputs in stages.

A small Krylov subspace captures only the inputs' dominant principal directions, and so
misses a low-variance contrast between correlated features. Full whitening would expose
every direction, but would also amplify noise. Training therefore runs in stages, each
of which amplifies directions with smaller eigenvalues than the last. A member that fits
its training set stays at its current stage. Exact steps have a similar effect as their
damping decreases.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..utils.types import FloatArray, IntArray
from .architecture import count_hidden_nodes
from .levenberg_marquardt import TrainingState

# The next three constants are eigenvalues of XᵀX, relative to their mean.
# Directions below this eigenvalue are amplified towards it.
_TARGET_EIGENVALUE = 0.3
# Each stage adds one of these to the eigenvalues, which limits the amplification.
_STAGE_REGULARISERS = (1.0, 1e-2, 1e-4, 1e-6)
# Directions below this eigenvalue contain only rounding error.
_EIGENVALUE_TOLERANCE = 1e-12

# A member stays at its stage once its error is at most this fraction of the baseline.
_MAX_RELATIVE_ERROR = 0.05


MinimiseFunction = Callable[[TrainingState, FloatArray, IntArray], TrainingState]
"""Maps (state, inputs, additional epochs of each member) to the new state."""


def train_in_stages(
    minimise: MinimiseFunction,
    state: TrainingState,
    inputs: FloatArray,
    epochs: int,
    baseline_errors: FloatArray,
) -> TrainingState:
    """Train `MLP` members on progressively whitened inputs.

    Well-conditioned inputs are trained in a single stage, without a transformation.

    Parameters
    ----------
    minimise : callable
        Continues training; see `MinimiseFunction`.
    state : TrainingState
        State to start from.
    inputs : ndarray of shape (n_samples, n_features)
        Inputs shared by all members.
    epochs : int
        Maximum number of epochs per member, summed over the stages.
    baseline_errors : ndarray of shape (n_members,)
        Sum of squared errors of the best constant prediction.

    Returns
    -------
    TrainingState
        Final state, whose weights apply to the untransformed `inputs`.
    """
    n_members = len(state.weights)
    eigenvalues, eigenvectors = np.linalg.eigh(inputs.T @ inputs)
    eigenvalues /= max(eigenvalues.mean(), np.finfo(float).tiny)
    is_small = (eigenvalues > _EIGENVALUE_TOLERANCE) & (
        eigenvalues < _TARGET_EIGENVALUE
    )
    if not is_small.any():
        return minimise(state, inputs, np.full(n_members, epochs))

    rotated_inputs = inputs @ eigenvectors
    state = _transform_input_weights(state, np.matmul, eigenvectors)
    is_active = np.ones(n_members, bool)
    remaining_epochs = epochs
    for stage, regulariser in enumerate(_STAGE_REGULARISERS):
        regularised = np.minimum(np.abs(eigenvalues) + regulariser, _TARGET_EIGENVALUE)
        gains = np.sqrt(_TARGET_EIGENVALUE / regularised)
        scaled_inputs = rotated_inputs * gains
        stage_epochs = math.ceil(remaining_epochs / (len(_STAGE_REGULARISERS) - stage))
        remaining_epochs -= stage_epochs

        state = _transform_input_weights(state, np.divide, gains)
        state = minimise(state, scaled_inputs, stage_epochs * is_active)
        is_fitted = is_active & (state.errors <= _MAX_RELATIVE_ERROR * baseline_errors)
        state = minimise(state, scaled_inputs, remaining_epochs * is_fitted)
        state = _transform_input_weights(state, np.multiply, gains)
        is_active &= ~is_fitted
    return _transform_input_weights(state, np.matmul, eigenvectors.T)


def _transform_input_weights(
    state: TrainingState, operation: np.ufunc, operand: FloatArray
) -> TrainingState:
    """Replace W (n_members, n_hidden, n_features) by `operation(W, operand)`."""
    n_members, n_weights = state.weights.shape
    n_features = len(operand)
    n_hidden = count_hidden_nodes(n_weights, n_features + 1)
    layer_size = n_hidden * (n_features + 1)
    hidden_layer = state.weights[:, :layer_size]
    hidden_layer = hidden_layer.reshape(n_members, n_hidden, n_features + 1).copy()
    hidden_layer[:, :, :-1] = operation(hidden_layer[:, :, :-1], operand)
    output_layer = state.weights[:, layer_size:]
    weights = np.hstack([hidden_layer.reshape(n_members, layer_size), output_layer])
    return state._replace(weights=weights)
