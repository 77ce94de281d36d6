"""Train and evaluate ensembles on NumPy arrays, in blocks that fit the CPU cache."""

from __future__ import annotations

import math
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from ..utils.parallel import map_parallel, report_progress
from ..utils.types import BoolArray, FloatArray, IntArray
from .architecture import Architecture
from .backend import run_compiled, tf
from .least_squares import TrainingBatch
from .levenberg_marquardt import (
    INITIAL_DAMPING,
    MAX_DAMPING,
    LevenbergMarquardt,
    TrainingState,
)
from .mlp import MLP
from .preconditioning import train_in_stages

MAX_EXACT_WEIGHT_COUNT = 100
"""Members with more weights than this take inexact steps by default."""
N_KRYLOV_DIRECTIONS = 6
"""Dimension of the Krylov subspace in which an inexact step is solved."""

# These limits bound the working memory, independently of the size of the data.
_MAX_VALUES_PER_BLOCK = 2**21
_MAX_MEMBERS_PER_BLOCK = 100
_MAX_SAMPLES_PER_CHUNK = 1024
_MAX_ACTIVATIONS_PER_BLOCK = 2**18
_MIN_SAMPLES_PER_CHUNK = 16
# A quarter of the default ensemble, so that two or four threads get equal loads.
_MEMBERS_PER_TASK = 13
# Estimated cost of one TensorFlow call, about 0.1 s in practice. Between calls, Python
# reports progress and handles Ctrl-C.
_NANOSECONDS_PER_CALL = 2 * 10**8


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Trained networks of one architecture and size.

    Attributes
    ----------
    architecture : Architecture
        Type of the members.
    weights : ndarray of shape (n_members, n_weights)
        Weights of each member.
    n_features : int
        Number of input features.
    precision : {"float32", "float64"}, default="float32"
        Dtype of the forward pass.
    epochs_run : ndarray of int of shape (n_members,)
        Accepted steps of each member; fewer than requested if it stopped early. Empty
        if unknown.
    """

    architecture: Architecture
    weights: FloatArray
    n_features: int
    precision: str = "float32"
    epochs_run: IntArray = field(default_factory=lambda: np.zeros(0, dtype=np.int64))

    def outputs(self, inputs: ArrayLike) -> FloatArray:
        """Compute the output of every member.

        Parameters
        ----------
        inputs : array-like of shape (n_samples, n_features)
            Finite inputs, scaled as in training.

        Returns
        -------
        ndarray of shape (n_samples, n_members)
        """
        inputs = _check_finite("inputs", inputs)
        if inputs.shape[1:] != (self.n_features,):
            raise ValueError(
                f"inputs must have shape (n_samples, {self.n_features}), "
                f"got {inputs.shape}"
            )
        forward_pass = _get_forward_pass(self.architecture)
        weights = self.weights.astype(self.precision)
        weights_per_node = self.n_features + 2
        max_block_size = _MAX_ACTIVATIONS_PER_BLOCK * weights_per_node // weights.size
        block_size = max(_MIN_SAMPLES_PER_CHUNK, max_block_size)

        outputs = np.empty((len(weights), len(inputs)))
        for start in range(0, len(inputs), block_size):
            block = slice(start, start + block_size)
            columns = inputs[block].T
            bias_row = np.ones(columns.shape[1])
            columns = np.vstack([columns, bias_row], dtype=self.precision)
            outputs[:, block] = forward_pass(weights, columns)
        return outputs.T


def train(
    architecture: Architecture,
    weights: FloatArray,
    inputs: ArrayLike,
    targets: ArrayLike,
    epochs: int,
    pattern_weights: ArrayLike | None = None,
    precision: str = "float32",
    exact: bool | None = None,
) -> Ensemble:
    """Train each member by Levenberg–Marquardt on Σ weight · (output − target)².

    Parameters
    ----------
    architecture : Architecture
        Type of the members, such as `MLP()` or `RBF()`.
    weights : ndarray of shape (n_members, n_weights)
        Initial weights.
    inputs : array-like
        Shape (n_samples, n_features) if the members share a training set, or
        (n_samples, n_members, n_features) if each has its own. Inputs are not scaled,
        so scale them first if they are far from unit size.
    targets : array-like
        Shape (n_samples,) or (n_samples, n_members), matching `inputs`.
    epochs : int
        Maximum number of accepted steps per member; at least 0.
    pattern_weights : array-like of shape (n_samples, n_members), optional
        Non-negative sample weights, 1 by default. A zero excludes that sample from that
        member's training set.
    precision : {"float32", "float64"}, default="float32"
        Dtype of the hidden layer and the Jacobian. The weights, the errors and the
        linear solve are always float64.
    exact : bool, optional
        If True, solve the full normal equations, at a cost of n_samples × n_weights²
        per step. If False, solve them in a Krylov subspace, at a cost of n_samples ×
        n_weights. By default, steps are exact up to `MAX_EXACT_WEIGHT_COUNT` weights.
        Above that they are inexact and, if the members share their inputs, use the
        stages of `preconditioning.train_in_stages`, which False disables. Architectures
        other than `MLP` always take exact steps.

    Returns
    -------
    Ensemble

    Raises
    ------
    ValueError
        If the shapes are inconsistent, the data are not finite, or `epochs` or a
        pattern weight is negative.
    """
    inputs = _check_finite("inputs", inputs)
    targets = _check_finite("targets", targets)
    n_members, n_weights = weights.shape
    _check_shapes(inputs, targets, n_members)
    sample_weight = _check_pattern_weights(pattern_weights, len(inputs), n_members)
    if epochs < 0:
        raise ValueError(f"epochs must not be negative, got {epochs}")

    is_automatic = exact is None
    if not isinstance(architecture, MLP):
        exact = True
    elif is_automatic:
        exact = n_weights <= MAX_EXACT_WEIGHT_COUNT
    optimiser = LevenbergMarquardt(
        architecture, n_directions=0 if exact else N_KRYLOV_DIRECTIONS
    )
    minimise = partial(_train_in_blocks, optimiser, targets, sample_weight, precision)

    initial_state = TrainingState.from_initial_weights(weights)
    if is_automatic and not exact and inputs.ndim == 2:
        baseline_errors = _compute_baseline_errors(targets, sample_weight)
        state = train_in_stages(
            minimise, initial_state, inputs, epochs, baseline_errors
        )
    else:
        state = minimise(initial_state, inputs, np.full(n_members, epochs))
    n_features = inputs.shape[-1]
    return Ensemble(
        architecture, state.weights, n_features, precision, state.epochs_run
    )


def estimate_epoch_cost(
    n_samples: int, n_weights: int, exact: bool | None = None
) -> int:
    """Estimate the time that one member takes for one epoch.

    Parameters
    ----------
    n_samples : int
        Number of training samples.
    n_weights : int
        Number of weights of the member.
    exact : bool, optional
        If True, include the cost of forming and solving the normal equations.

    Returns
    -------
    int
        Approximate time in nanoseconds.
    """
    cost = (n_samples + 64) * (n_weights + 16)
    if exact:
        cost += n_weights**2 * (n_samples + 4 * n_weights) // 80
    return cost


def _train_in_blocks(
    optimiser: LevenbergMarquardt,
    targets: FloatArray,
    sample_weight: FloatArray | BoolArray,
    precision: str,
    initial_state: TrainingState,
    inputs: FloatArray,
    epochs: IntArray,
) -> TrainingState:
    """Train member i for `epochs[i]` more epochs, in parallel blocks of members."""
    state = deepcopy(initial_state)
    if not epochs.any():
        return state
    n_members, n_weights = initial_state.weights.shape
    n_samples = len(inputs)
    n_features = inputs.shape[-1]
    exact = optimiser.n_directions == 0

    # Chunks bound the size of the Jacobian, which an inexact step never forms.
    n_chunks = math.ceil(n_samples / _MAX_SAMPLES_PER_CHUNK) if exact else 1
    input_chunks = _split_into_chunks(_to_tensor_layout(inputs, precision), n_chunks)
    target_chunks = _split_into_chunks(targets.reshape(n_samples, -1).T, n_chunks)
    has_shared_inputs = inputs.ndim == 2

    def make_batch(block: IntArray) -> TrainingBatch:
        scale = np.sqrt(sample_weight[:, block].T, dtype=float)
        scale = _split_into_chunks(scale, n_chunks)
        if has_shared_inputs:
            return TrainingBatch(input_chunks, target_chunks, scale)
        return TrainingBatch(input_chunks[:, block], target_chunks[:, block], scale)

    max_block_size = _compute_max_block_size(n_samples, n_weights, n_features, exact)
    block_size = _balance_block_size(n_members, max_block_size)
    epoch_cost = estimate_epoch_cost(n_samples, n_weights, exact)
    iterations_per_call = math.ceil(_NANOSECONDS_PER_CALL / epoch_cost / block_size)
    # Reset the damping of members that found no descent step in an earlier stage.
    has_stalled = initial_state.damping > MAX_DAMPING
    damping = np.where(has_stalled, INITIAL_DAMPING, initial_state.damping)

    def train_block(block: IntArray) -> None:
        # Blocks of equal size share one compiled program, so pad a short block with
        # copies of its last member, which get zero epochs.
        padding = (0, block_size - len(block))
        padded_block = np.pad(block, padding, mode="edge")
        max_epochs = np.pad(epochs[block], padding)
        unpadded = slice(len(block))
        for block_state in optimiser.iter_states(
            initial_state.weights[padded_block],
            damping[padded_block],
            make_batch(padded_block),
            max_epochs,
            iterations_per_call,
        ):
            epochs_run = initial_state.epochs_run[block] + block_state.epochs[unpadded]
            report_progress(epoch_cost * np.sum(epochs_run - state.epochs_run[block]))
            state.weights[block] = block_state.weights[unpadded]
            state.damping[block] = block_state.damping[unpadded]
            state.epochs_run[block] = epochs_run
            state.errors[block] = block_state.error[unpadded]

    active_members = np.flatnonzero(epochs)
    split_indices = range(block_size, len(active_members), block_size)
    map_parallel(train_block, np.split(active_members, split_indices))
    return state


def _compute_baseline_errors(
    targets: FloatArray, sample_weight: FloatArray | BoolArray
) -> FloatArray:
    """Return each member's sum of squared errors if it predicted its mean target."""
    total_weight, target_sum, square_sum = (
        np.einsum("p,pm->m", targets**power, sample_weight) for power in (0, 1, 2)
    )
    return square_sum - target_sum**2 / np.where(total_weight > 0, total_weight, 1)


def _check_finite(name: str, values: ArrayLike) -> FloatArray:
    """Convert `values` to floats, and raise ValueError if any is NaN or infinite."""
    values = np.asarray(values, dtype=float)
    if not np.isfinite(values).all():
        n_invalid = np.count_nonzero(~np.isfinite(values))
        raise ValueError(
            f"{name} must be finite, got NaN or infinity in {n_invalid} of "
            f"{values.size} values; impute or remove them"
        )
    return values


def _check_shapes(inputs: FloatArray, targets: FloatArray, n_members: int) -> None:
    """Raise ValueError unless there is at least one sample, and a target for each."""
    n_samples = len(inputs)
    expected = (n_samples,) if inputs.ndim == 2 else (n_samples, n_members)
    if n_samples == 0 or inputs.shape[:-1] != expected or targets.shape != expected:
        raise ValueError(
            "inputs and targets must have shapes (n_samples, n_features) and "
            f"(n_samples,), or (n_samples, {n_members}, n_features) and "
            f"(n_samples, {n_members}), with n_samples >= 1; "
            f"got {inputs.shape} and {targets.shape}"
        )


def _check_pattern_weights(
    pattern_weights: ArrayLike | None, n_samples: int, n_members: int
) -> FloatArray | BoolArray:
    """Validate `pattern_weights` and return it as an array. None gives all ones."""
    shape = (n_samples, n_members)
    if pattern_weights is None:
        return np.broadcast_to(True, shape)
    pattern_weights = np.asarray(pattern_weights)
    if pattern_weights.shape != shape:
        raise ValueError(
            f"pattern_weights must have shape (n_samples, n_members) = {shape}, "
            f"got {pattern_weights.shape}"
        )
    minimum, maximum = pattern_weights.min(), pattern_weights.max()
    if not 0 <= minimum <= maximum < np.inf:
        raise ValueError(
            "pattern_weights must be finite and must not be negative, "
            f"got values from {minimum} to {maximum}"
        )
    return pattern_weights


def _to_tensor_layout(inputs: FloatArray, precision: str) -> FloatArray:
    """Transpose to (1 or n_members, n_features + 1, n_samples), with a row of ones."""
    n_samples = len(inputs)
    n_features = inputs.shape[-1]
    transposed = inputs.reshape(n_samples, -1, n_features).transpose(1, 2, 0)
    columns = np.ones((len(transposed), n_features + 1, n_samples), precision)
    columns[:, :-1] = transposed
    return columns


def _split_into_chunks(array: FloatArray, n_chunks: int) -> FloatArray:
    """Zero-pad and reshape (..., n_samples) to (n_chunks, ..., chunk_size).

    The padding therefore has sample weight 0. `chunk_size` is rounded up to five
    significant bits, or to a multiple of 16. That adds at most a sixteenth to a long
    chunk, and lets data sets of similar size share a compiled program.
    """
    leading_shape = array.shape[:-1]
    n_samples = array.shape[-1]
    n_dropped_bits = (n_samples // n_chunks).bit_length() - 5
    alignment = n_chunks * max(_MIN_SAMPLES_PER_CHUNK, 2**n_dropped_bits)
    padded_length = alignment * math.ceil(n_samples / alignment)

    padded = np.zeros((*leading_shape, padded_length), array.dtype)
    padded[..., :n_samples] = array
    chunks = padded.reshape(*leading_shape, n_chunks, -1)
    return np.ascontiguousarray(np.moveaxis(chunks, -2, 0))


def _compute_max_block_size(
    n_samples: int, n_weights: int, n_features: int, exact: bool
) -> int:
    """Return the maximum number of members to train in one block."""
    equation_size = n_weights * (n_weights if exact else N_KRYLOV_DIRECTIONS)
    activation_size = n_samples * n_weights // n_features // 4
    memory_limit = _MAX_VALUES_PER_BLOCK // (equation_size + activation_size)
    # Use small blocks for members that are slow to train, to balance the threads' load.
    task_limit = max(
        _MEMBERS_PER_TASK, _MAX_VALUES_PER_BLOCK // (n_samples * n_weights)
    )
    return max(1, min(memory_limit, task_limit, _MAX_MEMBERS_PER_BLOCK))


def _balance_block_size(n_members: int, max_block_size: int) -> int:
    """Return the block size that divides the members into few, equal blocks."""
    n_blocks = math.ceil(n_members / max_block_size)
    if n_blocks % 2 == 1 and 1 < n_blocks < n_members:
        n_blocks += 1  # An even number of blocks gives two threads equal loads.
    return math.ceil(n_members / n_blocks)


@cache
def _get_forward_pass(
    architecture: Architecture,
) -> Callable[[FloatArray, FloatArray], FloatArray]:
    """Return a function from weights and shared inputs to outputs, on NumPy arrays.

    The result is cached because `run_compiled` keys its programs by the function.
    """
    if isinstance(architecture, MLP):
        return architecture.predict

    def compute_outputs(weights: tf.Tensor, inputs: tf.Tensor) -> tf.Tensor:
        return architecture.compute_outputs(weights, inputs[None])

    return partial(run_compiled, compute_outputs)
