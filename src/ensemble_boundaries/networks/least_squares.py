"""Weighted sums of squared errors and their normal equations, batched over members.

The residuals are e = scale · (output − target), and J is their Jacobian with respect to
the weights.
"""

from __future__ import annotations

from typing import NamedTuple

from .architecture import Architecture
from .backend import tf
from .mlp import MLP

# Upper bound of a sum of squares in fixed point, chosen to fit an int64.
_MAX_FIXED_POINT_SUM = 2.0**62
# Lower bounds that prevent division by zero.
_MIN_SQUARED_ERROR = 1e-280
_MIN_SQUARED_NORM = 1e-30
# Matrix products are fastest when the row count is a multiple of the SIMD width.
_SIMD_WIDTH = 8


class TrainingBatch(NamedTuple):
    """Training data, split into equal chunks that bound the size of the Jacobian.

    A single chunk has the same fields without their first axis.

    Attributes
    ----------
    inputs : Tensor of shape (n_chunks, 1 or n_members, n_features + 1, chunk_size)
        Inputs, with a last row of ones.
    targets : Tensor of shape (n_chunks, 1 or n_members, chunk_size)
        Target outputs.
    scale : Tensor of shape (n_chunks, n_members, chunk_size)
        Square roots of the sample weights; 0 for padding.
    """

    inputs: tf.Tensor
    targets: tf.Tensor
    scale: tf.Tensor

    def get_chunk(self, index: tf.Tensor) -> TrainingBatch:
        """Return a single chunk.

        Parameters
        ----------
        index : int or scalar Tensor
            Position along the first axis.

        Returns
        -------
        TrainingBatch
        """
        return TrainingBatch(
            tf.gather(self.inputs, index),
            tf.gather(self.targets, index),
            tf.gather(self.scale, index),
        )

    def select_members(self, indices: tf.Tensor) -> TrainingBatch:
        """Restrict a single chunk to some members. Shared fields are not copied.

        Parameters
        ----------
        indices : Tensor of int of shape (n_selected,)
            Indices of the members.

        Returns
        -------
        TrainingBatch
        """

        def select(tensor: tf.Tensor) -> tf.Tensor:
            is_shared = tensor.shape[0] == 1
            return tensor if is_shared else tf.gather(tensor, indices)

        return TrainingBatch(
            select(self.inputs), select(self.targets), select(self.scale)
        )

    def compute_residuals(self, outputs: tf.Tensor) -> tf.Tensor:
        """Compute e = scale · (outputs − targets) on a single chunk.

        Parameters
        ----------
        outputs : Tensor of shape (n_members, chunk_size)
            Outputs of the members.

        Returns
        -------
        Tensor of shape (n_members, chunk_size)
        """
        return (outputs - self.targets) * self.scale


class NormalEquations(NamedTuple):
    """The linear system of an exact step.

    Attributes
    ----------
    matrix : Tensor of shape (n_members, n_weights + 1, n_weights + 1)
        [[JᵀJ, Jᵀe], [eᵀJ, eᵀe]].
    """

    matrix: tf.Tensor


class KrylovEquations(NamedTuple):
    """The normal equations projected onto the row space of a basis B.

    Attributes
    ----------
    matrix : Tensor of shape (n_members, n_directions + 1, n_directions + 1)
        [[BJᵀJBᵀ, 0], [eᵀJBᵀ, 0]].
    basis : Tensor of shape (n_members, n_directions, n_weights)
        B, whose rows are orthonormal or zero.
    """

    matrix: tf.Tensor
    basis: tf.Tensor


Equations = NormalEquations | KrylovEquations


def compute_squared_error(
    architecture: Architecture, weights: tf.Tensor, chunk: TrainingBatch
) -> tf.Tensor:
    """Compute each member's eᵀe, bit-identically for any number of members.

    XLA's summation order depends on the batch size, and the rounding could decide
    whether a step is accepted. The sum is therefore taken in fixed point, where
    addition is associative.

    Parameters
    ----------
    architecture : Architecture
        Type of the members.
    weights : Tensor of shape (n_members, n_weights)
        Weights of each member.
    chunk : TrainingBatch
        A single chunk.

    Returns
    -------
    Tensor of shape (n_members,)
    """
    outputs = architecture.compute_outputs(weights, chunk.inputs)
    squares = chunk.compute_residuals(outputs) ** 2
    max_square = tf.maximum(tf.reduce_max(squares, axis=1), _MIN_SQUARED_ERROR)
    n_samples = tf.cast(tf.shape(squares)[1], tf.float64)
    scale_factor = _MAX_FIXED_POINT_SUM / n_samples / max_square
    fixed_point = tf.cast(squares * scale_factor[:, None], tf.int64)
    return tf.cast(tf.reduce_sum(fixed_point, axis=1), tf.float64) / scale_factor


def compute_normal_matrix(
    architecture: Architecture, weights: tf.Tensor, chunk: TrainingBatch
) -> tf.Tensor:
    """Compute each member's [[JᵀJ, Jᵀe], [eᵀJ, eᵀe]] in one matrix product.

    Parameters
    ----------
    architecture : Architecture
        Type of the members.
    weights : Tensor of shape (n_members, n_weights)
        Weights of each member.
    chunk : TrainingBatch
        A single chunk.

    Returns
    -------
    Tensor of shape (n_members, n_weights + 1, n_weights + 1)
    """
    outputs, jacobian = architecture.compute_jacobian(
        weights, chunk.inputs, chunk.scale
    )
    residuals = tf.cast(chunk.compute_residuals(outputs), jacobian.dtype)
    n_members = tf.shape(weights)[0]
    size = tf.shape(weights)[1] + 1
    n_samples = tf.shape(residuals)[1]
    n_padding_rows = -size % _SIMD_WIDTH
    padding = tf.zeros([n_members, n_padding_rows, n_samples], jacobian.dtype)
    rows = tf.concat([jacobian, residuals[:, None], padding], axis=1)
    return tf.matmul(rows, rows, transpose_b=True)[:, :size, :size]


def build_krylov_equations(
    network: MLP, weights: tf.Tensor, chunk: TrainingBatch, n_directions: int
) -> KrylovEquations:
    """Project the normal equations onto span(g, JᵀJg, (JᵀJ)²g, …), where g = Jᵀe.

    Their solution is the step that `n_directions` iterations of conjugate gradients
    would reach. The same equations serve for any damping.

    Parameters
    ----------
    network : MLP
        Type of the members.
    weights : Tensor of shape (n_members, n_weights)
        Weights of each member.
    chunk : TrainingBatch
        A single chunk that holds all samples.
    n_directions : int
        Dimension of the Krylov subspace.

    Returns
    -------
    KrylovEquations
    """
    jacobian = network.make_jacobian_operator(weights, chunk.inputs, chunk.scale)
    residuals = tf.cast(chunk.compute_residuals(jacobian.outputs), chunk.inputs.dtype)
    gradient = jacobian.rmatvec(residuals)

    def add_direction(
        index: tf.Tensor, candidate: tf.Tensor, basis: tf.Tensor, images: tf.Tensor
    ) -> tuple[tf.Tensor, ...]:
        """Set basis row `index`. Its image under JᵀJ is the next candidate."""
        direction = _orthonormalise(candidate, basis)
        image = jacobian.rmatvec(jacobian.matvec(direction))
        row_mask = tf.one_hot(index, n_directions, dtype=direction.dtype)[:, None]
        basis += row_mask * direction[:, None]
        images += row_mask * image[:, None]
        return index + 1, image, basis, images

    n_members, n_weights = weights.shape
    zeros = tf.zeros([n_members, n_directions, n_weights], gradient.dtype)
    _, _, basis, images = tf.while_loop(
        cond=lambda index, *_: index < n_directions,
        body=add_direction,
        loop_vars=(0, gradient, zeros, zeros),
    )
    rows = tf.concat([images, gradient[:, None]], axis=1)
    projected = tf.matmul(rows, basis, transpose_b=True)
    # The last column can be zero: the Cholesky factorisation reads only the lower
    # triangle, and the last diagonal entry is set when the damping is added.
    matrix = tf.pad(projected, [[0, 0], [0, 0], [0, 1]])
    return KrylovEquations(matrix, basis)


def _orthonormalise(vector: tf.Tensor, basis: tf.Tensor) -> tf.Tensor:
    """Orthonormalise `vector` against `basis`, or return 0 if it lies in its span."""
    # The second Gram–Schmidt pass removes the rounding error of the first.
    for _ in range(2):
        vector = tf.math.l2_normalize(vector, axis=1, epsilon=_MIN_SQUARED_NORM)
        coefficients = tf.reduce_sum(basis * vector[:, None], axis=2, keepdims=True)
        vector -= tf.reduce_sum(coefficients * basis, axis=1)
    # A small norm after the second pass means that the subspace is invariant, and the
    # remainder is rounding error.
    norm = tf.norm(vector, axis=1, keepdims=True)
    return tf.where(norm > 0.5, vector / norm, tf.zeros_like(vector))
