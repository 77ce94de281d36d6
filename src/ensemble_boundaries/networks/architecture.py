"""The interface between the trainer and a network architecture.

Inside TensorFlow, samples run along the last axis, which the CPU vectorises. Weights
have shape (n_members, n_weights). Inputs have shape (1 or n_members, fan_in,
n_samples), where fan_in = n_features + 1 and the last row holds ones for the biases; a
first axis of length 1 means that all members share the inputs. Hidden layers compute in
the dtype of the inputs. Weights and outputs are always float64.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple, Protocol

from .backend import tf


class Architecture(Hashable, Protocol):
    """A type of network. The number of weights determines its hidden layer's size."""

    def compute_outputs(self, weights: tf.Tensor, inputs: tf.Tensor) -> tf.Tensor:
        """Run the forward pass.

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


class LayerWeights(NamedTuple):
    """Weights of networks with one hidden layer and one output, split by layer.

    Attributes
    ----------
    hidden_weights : Tensor of shape (n_members, n_hidden, n_features + 1)
        Parameters of each hidden node.
    output_weights : Tensor of shape (n_members, n_hidden)
        Weights from the hidden nodes to the output.
    output_bias : Tensor of shape (n_members, 1)
        Bias of the output.
    """

    hidden_weights: tf.Tensor
    output_weights: tf.Tensor
    output_bias: tf.Tensor


def count_hidden_nodes(n_weights: int, fan_in: int) -> int:
    """Infer the size of the hidden layer from the number of weights.

    Parameters
    ----------
    n_weights : int
        Number of weights of one member, including biases.
    fan_in : int
        Number of parameters of one hidden node: n_features + 1.

    Returns
    -------
    int
    """
    # Each node also has an output weight, and the output has a bias.
    return (n_weights - 1) // (fan_in + 1)


def split_weights(weights: tf.Tensor, inputs: tf.Tensor) -> LayerWeights:
    """Split flat weight vectors by layer.

    Parameters
    ----------
    weights : Tensor of shape (n_members, n_weights)
        Weights of each member.
    inputs : Tensor of shape (1 or n_members, n_features + 1, n_samples)
        Only its shape and dtype are used.

    Returns
    -------
    LayerWeights
        The weights, cast to the dtype of `inputs`.
    """
    fan_in = inputs.shape[1]
    n_hidden = count_hidden_nodes(weights.shape[1], fan_in)
    sizes = [n_hidden * fan_in, n_hidden, 1]
    hidden_weights, output_weights, output_bias = tf.split(
        tf.cast(weights, inputs.dtype), sizes, axis=1
    )
    return LayerWeights(
        tf.reshape(hidden_weights, [-1, n_hidden, fan_in]), output_weights, output_bias
    )
