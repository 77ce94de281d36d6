"""A Gaussian radial basis function network with one linear output."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from .architecture import split_weights
from .backend import tf

# Upper bound on g = log γ, which prevents overflow as a node's width tends to zero.
_MAX_LOG_GAMMA = 30


class _ForwardPass(NamedTuple):
    """The outputs, and the intermediate values that the derivatives need.

    Attributes
    ----------
    outputs : Tensor of shape (n_members, n_samples)
        y.
    activations : Tensor of shape (n_members, n_hidden, n_samples)
        Outputs of the hidden nodes.
    output_weights : Tensor of shape (n_members, n_hidden)
        v.
    exponent_slopes : Tensor of shape (n_members, n_hidden, n_features + 1, n_samples)
        Derivatives of each node's exponent with respect to m and g.
    """

    outputs: tf.Tensor
    activations: tf.Tensor
    output_weights: tf.Tensor
    exponent_slopes: tf.Tensor


@dataclass(frozen=True)
class RBF:
    """The network y = Σⱼ vⱼ exp(−γⱼ ‖x − mⱼ‖²) + c, where γⱼ = exp(gⱼ).

    A member's weight vector holds each hidden node's centre m followed by its g, then
    v, then c. The centres and widths are trained together with the output layer.
    """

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
        return _run_forward_pass(weights, inputs).outputs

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
        outputs, activations, output_weights, exponent_slopes = _run_forward_pass(
            weights, inputs
        )
        n_members = tf.shape(weights)[0]
        n_samples = tf.shape(inputs)[2]
        # grad_x is the derivative of scale · y with respect to x.
        grad_bias = tf.cast(scale, inputs.dtype)[:, None]
        grad_output_weights = grad_bias * activations
        grad_exponent = grad_bias * output_weights[:, :, None] * activations
        grad_hidden = grad_exponent[:, :, None] * exponent_slopes
        grad_hidden = tf.reshape(grad_hidden, [n_members, -1, n_samples])
        return outputs, tf.concat([grad_hidden, grad_output_weights, grad_bias], axis=1)


def _run_forward_pass(weights: tf.Tensor, inputs: tf.Tensor) -> _ForwardPass:
    hidden_weights, output_weights, output_bias = split_weights(weights, inputs)
    centres = hidden_weights[:, :, :-1, None]
    log_gamma = hidden_weights[:, :, -1:, None]
    offsets = inputs[:, None, :-1] - centres
    gamma = tf.exp(tf.minimum(log_gamma, _MAX_LOG_GAMMA))
    exponent = -gamma * tf.reduce_sum(offsets**2, axis=2, keepdims=True)
    activations = tf.exp(exponent[:, :, 0])
    weighted_sum = (output_weights[:, None] @ activations)[:, 0]
    outputs = tf.cast(weighted_sum + output_bias, tf.float64)
    # The derivative of the exponent with respect to g is the exponent itself.
    exponent_slopes = tf.concat([2 * gamma * offsets, exponent], axis=2)
    return _ForwardPass(outputs, activations, output_weights, exponent_slopes)
