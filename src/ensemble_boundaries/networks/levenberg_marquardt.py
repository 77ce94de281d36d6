"""Batched Levenberg–Marquardt, with a separate damping μ for each member.

The step is −(JᵀJ + μI)⁻¹Jᵀe. If it lowers the sum of squared errors, it is accepted, μ
is divided by 10 and the epoch ends. Otherwise μ is multiplied by 10 and the step is
recomputed. A failed factorisation counts as a rejected step.

The members' epochs are not synchronised. In each iteration every member tries one step,
and only those whose step was accepted get a new Jacobian. XLA compiles the whole
iteration except the linear solve, for which it is slow.

An inexact step is the optimal step within a small Krylov subspace. Only its equations
differ from those of an exact step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..utils.types import FloatArray, IntArray
from .architecture import Architecture
from .backend import run_compiled, tf
from .least_squares import (
    Equations,
    KrylovEquations,
    NormalEquations,
    TrainingBatch,
    build_krylov_equations,
    compute_normal_matrix,
    compute_squared_error,
)
from .mlp import MLP

INITIAL_DAMPING = 1e-3
DAMPING_FACTOR = 10
MIN_DAMPING = 1e-20
# A member stops early if its damping or its gradient norm crosses these bounds.
MAX_DAMPING = 1e10
MIN_GRADIENT = 1e-10

# Added to the last diagonal entry, which does not affect the step, to keep the
# augmented matrix positive definite.
_LAST_DIAGONAL_OFFSET = 1e100
# From this matrix size on, gathering the running members is cheaper than solving all.
_MIN_SIZE_TO_GATHER = 48
# Jacobians are built for a group of members at a time, sized to fit the CPU cache.
_MAX_JACOBIAN_VALUES_PER_GROUP = 2**15
_MAX_EXACT_GROUP_SIZE = 6
# Inexact steps form no Jacobian. Their groups are sized for efficient matrix products
# with the inputs.
_MAX_KRYLOV_ACTIVATIONS_PER_GROUP = 2**23
_MAX_KRYLOV_GROUP_SIZE = 7


class TrainingState(NamedTuple):
    """The state from which training can be resumed.

    Attributes
    ----------
    weights : ndarray of shape (n_members, n_weights)
        Current weights.
    damping : ndarray of shape (n_members,)
        Current μ.
    epochs_run : ndarray of int of shape (n_members,)
        Number of accepted steps so far.
    errors : ndarray of shape (n_members,)
        Weighted sums of squared errors; NaN before any training.
    """

    weights: FloatArray
    damping: FloatArray
    epochs_run: IntArray
    errors: FloatArray

    @staticmethod
    def from_initial_weights(weights: FloatArray) -> TrainingState:
        """Create the state of untrained members.

        Parameters
        ----------
        weights : ndarray of shape (n_members, n_weights)
            Initial weights.

        Returns
        -------
        TrainingState
        """
        n_members = len(weights)
        return TrainingState(
            weights=np.asarray(weights, dtype=float),
            damping=np.full(n_members, INITIAL_DAMPING),
            epochs_run=np.zeros(n_members, np.int64),
            errors=np.full(n_members, np.nan),
        )


class IterationState(NamedTuple):
    """The loop variables of the optimiser between two iterations.

    Attributes
    ----------
    weights : Tensor of shape (n_members, n_weights)
        Current weights.
    error : Tensor of shape (n_members,)
        Weighted sum of squared errors at `weights`.
    damping : Tensor of shape (n_members,)
        Current μ.
    epochs : Tensor of int of shape (n_members,)
        Number of accepted steps.
    is_running : Tensor of bool of shape (n_members,)
        False once a member has met a stopping criterion.
    equations : NormalEquations or KrylovEquations
        Undamped equations at `weights`.
    solution : Tensor of shape (n_members, n_weights + 1 or n_directions + 1, 1)
        A multiple of the column (step, 1), for the step that the next iteration tries.
    """

    weights: tf.Tensor
    error: tf.Tensor
    damping: tf.Tensor
    epochs: tf.Tensor
    is_running: tf.Tensor
    equations: Equations
    solution: tf.Tensor


@dataclass(frozen=True)
class LevenbergMarquardt:
    """The optimiser for one architecture and one type of step.

    Instances that compare equal share their compiled programs.

    Attributes
    ----------
    architecture : Architecture
        Type of the members.
    n_directions : int, default=0
        Dimension of the Krylov subspace of an inexact step. 0 selects exact steps.
    """

    architecture: Architecture
    n_directions: int = 0

    def iter_states(
        self,
        weights: FloatArray,
        damping: FloatArray,
        batch: TrainingBatch,
        max_epochs: IntArray,
        n_iterations: int,
    ) -> Iterator[IterationState]:
        """Train until every member has stopped, yielding intermediate states.

        Parameters
        ----------
        weights : ndarray of shape (n_members, n_weights)
            Initial weights.
        damping : ndarray of shape (n_members,)
            Initial μ.
        batch : TrainingBatch
            Training data, as NumPy arrays.
        max_epochs : ndarray of int of shape (n_members,)
            Maximum number of accepted steps of each member.
        n_iterations : int
            Number of iterations between two yielded states.

        Yields
        ------
        IterationState
            The current state, as NumPy arrays. The last one is the result.
        """
        state = self._make_initial_state(weights, damping, batch)
        while state.is_running.any():
            state = run_compiled(
                self, state, batch, max_epochs.astype(np.int32), np.int32(n_iterations)
            )
            yield state

    def __call__(
        self,
        state: IterationState,
        batch: TrainingBatch,
        max_epochs: tf.Tensor,
        n_iterations: tf.Tensor,
    ) -> IterationState:
        """Run `n_iterations` iterations, or fewer if every member stops."""
        try_step = tf.function(self._try_step, jit_compile=True, autograph=False)

        def run_iteration(
            should_continue: tf.Tensor, n_remaining: tf.Tensor, state: IterationState
        ) -> tuple[tf.Tensor, tf.Tensor, IterationState]:
            state, damped_matrix, should_continue, n_remaining = try_step(
                state, batch, max_epochs, n_remaining
            )
            solution = _solve_running_members(damped_matrix, state)
            return should_continue, n_remaining, state._replace(solution=solution)

        _, _, state = tf.while_loop(
            cond=lambda should_continue, *_: should_continue,
            body=run_iteration,
            loop_vars=(True, n_iterations, state),
        )
        return state

    def _make_initial_state(
        self, weights: FloatArray, damping: FloatArray, batch: TrainingBatch
    ) -> IterationState:
        """Create a state whose first iteration computes the error and the equations.

        That iteration tries a zero step against an infinite error, so it is accepted.
        To compensate, `epochs` starts at −1 and `damping` one factor too high.
        """
        n_members, n_weights = weights.shape
        size = (self.n_directions or n_weights) + 1
        dtype = batch.inputs.dtype
        matrix = np.zeros((n_members, size, size), dtype)
        equations: Equations
        if self.n_directions:
            basis = np.zeros((n_members, self.n_directions, n_weights), dtype)
            equations = KrylovEquations(matrix, basis)
        else:
            equations = NormalEquations(matrix)
        zero_step = np.zeros((n_members, size, 1))
        zero_step[:, -1] = 1
        return IterationState(
            weights=weights,
            error=np.full(n_members, np.inf),
            damping=damping * DAMPING_FACTOR,
            epochs=np.full(n_members, -1, dtype=np.int32),
            is_running=np.ones(n_members, dtype=bool),
            equations=equations,
            solution=zero_step,
        )

    def _try_step(
        self,
        state: IterationState,
        batch: TrainingBatch,
        max_epochs: tf.Tensor,
        n_remaining: tf.Tensor,
    ) -> tuple[IterationState, tf.Tensor, tf.Tensor, tf.Tensor]:
        """Accept or reject each member's step, and build the system for the next.

        Return the new state, the damped matrices, the loop condition and the number of
        remaining iterations. The last two are computed here so that XLA compiles them.
        """
        candidate = state.weights + _extract_step(state)

        def compute_chunk_error(chunk: TrainingBatch) -> tf.Tensor:
            return compute_squared_error(self.architecture, candidate, chunk)

        candidate_error = _sum_over_chunks(compute_chunk_error, batch)
        is_finite = tf.reduce_all(tf.math.is_finite(candidate), axis=1)
        is_accepted = state.is_running & is_finite & (candidate_error < state.error)

        weights = tf.where(is_accepted[:, None], candidate, state.weights)
        error = tf.where(is_accepted, candidate_error, state.error)
        decreased_damping = tf.maximum(state.damping / DAMPING_FACTOR, MIN_DAMPING)
        increased_damping = tf.where(
            state.is_running, state.damping * DAMPING_FACTOR, state.damping
        )
        damping = tf.where(is_accepted, decreased_damping, increased_damping)
        epochs = state.epochs + tf.cast(is_accepted, tf.int32)
        is_running = state.is_running & (epochs < max_epochs) & (damping <= MAX_DAMPING)

        equations = self._update_equations(
            state.equations, weights, batch, needs_update=is_accepted & is_running
        )
        matrix = tf.cast(equations.matrix, tf.float64)
        gradient = matrix[:, -1, :-1]
        is_running &= tf.norm(gradient, axis=1) >= MIN_GRADIENT
        # A stopped member's system may still be solved, so keep it well conditioned.
        damped_matrix = _add_damping(matrix, tf.where(is_running, damping, MAX_DAMPING))

        new_state = IterationState(
            weights, error, damping, epochs, is_running, equations, state.solution
        )
        should_continue = tf.reduce_any(is_running) & (n_remaining > 1)
        return new_state, damped_matrix, should_continue, n_remaining - 1

    def _update_equations(
        self,
        equations: Equations,
        weights: tf.Tensor,
        batch: TrainingBatch,
        needs_update: tf.Tensor,
    ) -> Equations:
        """Rebuild the equations of the members for which `needs_update` is True."""
        group_size = self._compute_group_size(weights, batch)
        rank_offsets = tf.range(1, group_size + 1)
        # The members to update have ranks 1, 2, …, in order of their index.
        ranks = tf.cumsum(tf.cast(needs_update, tf.int32))

        def update_group(
            n_updated: tf.Tensor, equations: Equations
        ) -> tuple[tf.Tensor, Equations]:
            # Pad the last group by repeating the last member to update.
            group_ranks = tf.minimum(n_updated + rank_offsets, ranks[-1])
            # A member's index equals the number of members with a lower rank.
            is_lower = tf.cast(ranks < group_ranks[:, None], tf.int32)
            indices = tf.reduce_sum(is_lower, axis=1)
            group_equations = self._build_equations(
                tf.gather(weights, indices), batch, indices
            )

            def scatter(tensor: tf.Tensor, updates: tf.Tensor) -> tf.Tensor:
                return tf.tensor_scatter_nd_update(tensor, indices[:, None], updates)

            n_updated += group_size
            return n_updated, tf.nest.map_structure(scatter, equations, group_equations)

        _, equations = tf.while_loop(
            cond=lambda n_updated, _: n_updated < ranks[-1],
            body=update_group,
            loop_vars=(0, equations),
        )
        return equations

    def _compute_group_size(self, weights: tf.Tensor, batch: TrainingBatch) -> int:
        """Return the number of members whose equations are built together."""
        fan_in, chunk_size = batch.inputs.shape[-2:]
        jacobian_size = chunk_size * weights.shape[1]
        if self.n_directions:
            n_activations = jacobian_size // fan_in
            memory_limit = _MAX_KRYLOV_ACTIVATIONS_PER_GROUP // n_activations
            group_size = min(memory_limit, _MAX_KRYLOV_GROUP_SIZE)
        else:
            memory_limit = _MAX_JACOBIAN_VALUES_PER_GROUP // jacobian_size
            group_size = min(memory_limit, _MAX_EXACT_GROUP_SIZE)
        return max(1, group_size)

    def _build_equations(
        self, group_weights: tf.Tensor, batch: TrainingBatch, indices: tf.Tensor
    ) -> Equations:
        """Build the equations of the members `indices`, at `group_weights`."""
        if self.n_directions and isinstance(self.architecture, MLP):
            only_chunk = batch.get_chunk(0).select_members(indices)
            return build_krylov_equations(
                self.architecture, group_weights, only_chunk, self.n_directions
            )

        def compute_chunk_matrix(chunk: TrainingBatch) -> tf.Tensor:
            return compute_normal_matrix(
                self.architecture, group_weights, chunk.select_members(indices)
            )

        return NormalEquations(_sum_over_chunks(compute_chunk_matrix, batch))


def _solve_running_members(
    damped_matrix: tf.Tensor, state: IterationState
) -> tf.Tensor:
    """Return the next `solution`. The rows of stopped members are never used."""
    if damped_matrix.shape[1] < _MIN_SIZE_TO_GATHER:
        return _solve_cholesky(damped_matrix)
    indices = tf.where(state.is_running)
    solutions = _solve_cholesky(tf.gather_nd(damped_matrix, indices))
    return tf.tensor_scatter_nd_update(state.solution, indices, solutions)


def _solve_cholesky(damped_matrix: tf.Tensor) -> tf.Tensor:
    """Return a multiple of the column (step, 1) for each damped matrix."""
    size = damped_matrix.shape[1]
    last_unit_vector = np.eye(size)[:, -1:]
    # With Jᵀe as the last row, the factorisation LLᵀ also performs the forward
    # substitution. Solving Lᵀx = (0, …, 0, 1) then gives x ∝ (step, 1).
    factor = tf.linalg.cholesky(damped_matrix)
    return tf.raw_ops.MatrixTriangularSolve(
        matrix=factor, rhs=last_unit_vector, adjoint=True
    )


def _extract_step(state: IterationState) -> tf.Tensor:
    """Convert `state.solution` to a step of shape (n_members, n_weights)."""
    coordinates = state.solution[:, :-1] / state.solution[:, -1:]
    if isinstance(state.equations, KrylovEquations):
        basis = tf.cast(state.equations.basis, tf.float64)
        return tf.reduce_sum(coordinates * basis, axis=1)
    return coordinates[:, :, 0]


def _add_damping(matrix: tf.Tensor, damping: tf.Tensor) -> tf.Tensor:
    """Add μ to the diagonal, and `_LAST_DIAGONAL_OFFSET` to its last entry."""
    size = matrix.shape[1]
    offset = tf.one_hot(
        size - 1, size, on_value=_LAST_DIAGONAL_OFFSET, off_value=0.0, dtype=tf.float64
    )
    diagonal = damping[:, None] + offset
    return matrix + diagonal[:, None] * tf.eye(size, dtype=tf.float64)


def _sum_over_chunks(
    compute_term: Callable[[TrainingBatch], tf.Tensor], batch: TrainingBatch
) -> tf.Tensor:
    """Sum `compute_term(chunk)` over the chunks of `batch`."""
    n_chunks = batch.inputs.shape[0]
    first_term = compute_term(batch.get_chunk(0))
    if n_chunks == 1:
        return first_term

    def add_term(index: tf.Tensor, total: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return index + 1, total + compute_term(batch.get_chunk(index))

    # Use only the shape of `first_term`. Its value would compile `compute_term` twice.
    _, total = tf.while_loop(
        cond=lambda index, _: index < n_chunks,
        body=add_term,
        loop_vars=(0, tf.zeros(first_term.shape, first_term.dtype)),
    )
    return total
