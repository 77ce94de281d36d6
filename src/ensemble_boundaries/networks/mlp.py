"""A multilayer perceptron with one tanh hidden layer and one output."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..utils.types import FloatArray
from .architecture import count_hidden_nodes, split_weights
from .backend import tf


class JacobianOperator(NamedTuple):
    """Matrix-free products with a Jacobian J.

    Attributes
    ----------
    outputs : Tensor of shape (n_members, n_samples)
        Outputs at the weights at which J is evaluated.
    matvec : callable
        v ↦ Jv, from shape (n_members, n_weights) to (n_members, n_samples).
    rmatvec : callable
        u ↦ Jᵀu, from shape (n_members, n_samples) to (n_members, n_weights).
    """

    outputs: tf.Tensor
    matvec: Callable[[tf.Tensor], tf.Tensor]
    rmatvec: Callable[[tf.Tensor], tf.Tensor]


class _ForwardPass(NamedTuple):
    """The outputs, and the intermediate values that the derivatives need.

    Attributes
    ----------
    outputs : Tensor of shape (n_members, n_samples)
        y.
    activations : Tensor of shape (n_members, n_hidden, n_samples)
        tanh(Wx + b).
    output_weights : Tensor of shape (n_members, n_hidden)
        v.
    """

    outputs: tf.Tensor
    activations: tf.Tensor
    output_weights: tf.Tensor


@dataclass(frozen=True)
class MLP:
    """The network y = tanh(v · tanh(Wx + b) + c).

    A member's weight vector holds each hidden node's row of W followed by its bias b,
    then v, then c.

    Attributes
    ----------
    linear_output : bool, default=False
        If True, omit the outer tanh.
    """

    linear_output: bool = False

    def compute_outputs(self, weights: tf.Tensor, inputs: tf.Tensor) -> tf.Tensor:
        """Compute the outputs y.

        Parameters
        ----------
        weights : Tensor of shape (n_members, n_weights)
            Weights of each member.
        inputs : Tensor of shape (1 or n_members, n_features + 1, n_samples)
            Inputs, with a last row of ones.

        Returns
        -------
        Tensor of shape (n_members, n_samples)
        """
        return self._run_forward_pass(weights, inputs).outputs

    def predict(self, weights: FloatArray, inputs: FloatArray) -> FloatArray:
        """Compute the outputs y in NumPy, so that a fitted model needs no TensorFlow.

        Parameters
        ----------
        weights : ndarray of shape (n_members, n_weights)
            Weights of each member.
        inputs : ndarray of shape (n_features + 1, n_samples)
            Inputs shared by all members, with a last row of ones.

        Returns
        -------
        ndarray of shape (n_members, n_samples)
        """
        n_members, n_weights = weights.shape
        fan_in = len(inputs)
        n_hidden = count_hidden_nodes(n_weights, fan_in)
        hidden_weights = weights[:, : -(n_hidden + 1)].reshape(-1, fan_in)
        output_weights = weights[:, None, -(n_hidden + 1) : -1]
        output_bias = weights[:, -1:]

        activations = hidden_weights @ inputs
        np.tanh(activations, out=activations)
        outputs = (output_weights @ activations.reshape(n_members, n_hidden, -1))[:, 0]
        outputs += output_bias
        if not self.linear_output:
            np.tanh(outputs, out=outputs)
        return outputs

    def compute_jacobian(
        self, weights: tf.Tensor, inputs: tf.Tensor, scale: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Compute the outputs y and the Jacobian of scale · y.

        Parameters
        ----------
        weights : Tensor of shape (n_members, n_weights)
            Weights of each member.
        inputs : Tensor of shape (1 or n_members, n_features + 1, n_samples)
            Inputs, with a last row of ones.
        scale : Tensor of shape (n_members, n_samples)
            Square roots of the sample weights.

        Returns
        -------
        outputs : Tensor of shape (n_members, n_samples)
            Unscaled outputs y.
        jacobian : Tensor of shape (n_members, n_weights, n_samples)
            Derivatives with respect to `weights`, in the dtype of `inputs`.
        """
        outputs, activations, output_weights = self._run_forward_pass(weights, inputs)
        n_members = tf.shape(weights)[0]
        n_samples = tf.shape(inputs)[2]
        # grad_x is the derivative of scale · y with respect to x.
        output_slope = self._compute_output_slope(outputs, scale)
        grad_bias = tf.cast(output_slope, inputs.dtype)[:, None]
        grad_output_weights = grad_bias * activations
        grad_net_inputs = grad_bias * output_weights[:, :, None] * (1 - activations**2)
        grad_hidden = grad_net_inputs[:, :, None] * inputs[:, None]
        grad_hidden = tf.reshape(grad_hidden, [n_members, -1, n_samples])
        return outputs, tf.concat([grad_hidden, grad_output_weights, grad_bias], axis=1)

    def make_jacobian_operator(
        self, weights: tf.Tensor, inputs: tf.Tensor, scale: tf.Tensor
    ) -> JacobianOperator:
        """Create a matrix-free operator for the Jacobian of scale · y.

        Parameters
        ----------
        weights : Tensor of shape (n_members, n_weights)
            Weights of each member.
        inputs : Tensor of shape (1 or n_members, n_features + 1, n_samples)
            Inputs, with a last row of ones.
        scale : Tensor of shape (n_members, n_samples)
            Square roots of the sample weights.

        Returns
        -------
        JacobianOperator
        """
        outputs, activations, output_weights = self._run_forward_pass(weights, inputs)
        n_input_sets, _, n_samples = inputs.shape
        output_slope = tf.cast(self._compute_output_slope(outputs, scale), inputs.dtype)
        # Derivatives of the output's net input with respect to the hidden net inputs.
        hidden_slopes = output_weights[:, :, None] * (1 - activations**2)

        def matvec(vector: tf.Tensor) -> tf.Tensor:
            tangent = split_weights(vector, inputs)
            net_input_tangent = _compute_net_inputs(tangent.hidden_weights, inputs)
            hidden_terms = hidden_slopes * net_input_tangent
            output_terms = activations * tangent.output_weights[:, :, None]
            node_terms = tf.unstack(hidden_terms + output_terms, axis=1)
            return output_slope * (tf.add_n(node_terms) + tangent.output_bias)

        def rmatvec(vector: tf.Tensor) -> tf.Tensor:
            output_delta = (output_slope * vector)[:, None]
            hidden_deltas = tf.reshape(
                output_delta * hidden_slopes, [n_input_sets, -1, n_samples]
            )
            grad_hidden = tf.matmul(hidden_deltas, inputs, transpose_b=True)
            grad_hidden = tf.reshape(grad_hidden, [vector.shape[0], -1])
            grad_output_weights = tf.reduce_sum(output_delta * activations, axis=2)
            grad_bias = tf.reduce_sum(output_delta, axis=2)
            return tf.concat([grad_hidden, grad_output_weights, grad_bias], axis=1)

        return JacobianOperator(outputs, matvec, rmatvec)

    def _run_forward_pass(self, weights: tf.Tensor, inputs: tf.Tensor) -> _ForwardPass:
        hidden_weights, output_weights, output_bias = split_weights(weights, inputs)
        activations = tf.tanh(_compute_net_inputs(hidden_weights, inputs))
        weighted_sum = (output_weights[:, None] @ activations)[:, 0]
        # In float32 a saturated output would be exactly ±1, with a zero gradient.
        outputs = tf.cast(weighted_sum + output_bias, tf.float64)
        if not self.linear_output:
            # In float64, tf.tanh registers a gradient function that leaks the graph.
            outputs = tf.raw_ops.Tanh(x=outputs)
        return _ForwardPass(outputs, activations, output_weights)

    def _compute_output_slope(self, outputs: tf.Tensor, scale: tf.Tensor) -> tf.Tensor:
        """Return the derivative of scale · y with respect to the output's net input."""
        if self.linear_output:
            return scale
        return scale * (1 - outputs**2)


def _compute_net_inputs(hidden_weights: tf.Tensor, inputs: tf.Tensor) -> tf.Tensor:
    """Return Wx + b, of shape (n_members, n_hidden, n_samples).

    If the members share their inputs, this is a single matrix product.
    """
    n_members, n_hidden, fan_in = hidden_weights.shape
    n_input_sets = inputs.shape[0]
    product = tf.reshape(hidden_weights, [n_input_sets, -1, fan_in]) @ inputs
    return tf.reshape(product, [n_members, n_hidden, -1])
