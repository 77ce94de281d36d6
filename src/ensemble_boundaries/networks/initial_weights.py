"""Random weight initialisers, which all have the same signature."""

import numpy as np

from ..utils.types import FloatArray

# Nguyen and Widrow's factor, which makes the nodes' active regions overlap.
_OVERLAP_FACTOR = 0.7
# Net inputs are scaled to [−2, 2], where tanh is not saturated.
_ACTIVE_HALF_WIDTH = 2


def nguyen_widrow(
    inputs: FloatArray, hidden: int, members: int, rng: np.random.Generator
) -> FloatArray:
    """Draw `MLP` weights by the Nguyen–Widrow method.

    The hidden nodes' active regions are spread evenly over the range of the inputs.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training inputs. Only each feature's range is used, and a constant feature gets
        weight 0.
    hidden : int
        Number of hidden nodes; at least 1.
    members : int
        Number of networks; at least 1. Increasing it leaves the weights of the first
        members unchanged.
    rng : numpy.random.Generator
        Source of randomness.

    Returns
    -------
    ndarray of shape (members, hidden * (n_features + 2) + 1)
    """
    if hidden < 1 or members < 1:
        raise ValueError(
            f"hidden and members must be at least 1, got {hidden} and {members}"
        )
    low = inputs.min(axis=0)
    high = inputs.max(axis=0)
    is_varying = high > low
    # One draw for both layers keeps each member's values contiguous in the stream.
    directions = rng.uniform(-1, 1, (members, hidden, is_varying.sum() + 1))
    hidden_directions = directions[:, :, :-1]
    output_directions = directions[:, None, :, -1]

    input_weights = np.zeros((members, hidden, inputs.shape[1]))
    biases = np.zeros((members, hidden))
    if is_varying.any():
        unit_weights, unit_biases = _initialise_layer(hidden_directions)
        # Rescale from inputs in [−1, 1] to inputs in [low, high].
        input_weights[:, :, is_varying] = unit_weights * 2 / (high - low)[is_varying]
        biases = unit_biases - input_weights @ ((low + high) / 2)
    hidden_layer = np.dstack([input_weights, biases]).reshape(members, -1)

    output_weights, output_bias = _initialise_layer(output_directions)
    return np.hstack([hidden_layer, output_weights[:, 0], output_bias])


def draw_uniform_weights(
    inputs: FloatArray, hidden: int, members: int, rng: np.random.Generator
) -> FloatArray:
    """Draw `MLP` weights uniformly from [−0.5, 0.5).

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training inputs. Only the number of features is used.
    hidden : int
        Number of hidden nodes.
    members : int
        Number of networks.
    rng : numpy.random.Generator
        Source of randomness.

    Returns
    -------
    ndarray of shape (members, hidden * (n_features + 2) + 1)
    """
    n_features = inputs.shape[1]
    n_weights = hidden * (n_features + 2) + 1
    return rng.uniform(-0.5, 0.5, (members, n_weights))


def draw_rbf_weights(
    inputs: FloatArray, hidden: int, members: int, rng: np.random.Generator
) -> FloatArray:
    """Draw `RBF` weights whose centres are random training samples.

    Each node's variance is the total variance of `inputs`. The output layer is uniform
    on [−0.5, 0.5).

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Training inputs, from which the centres are drawn with replacement.
    hidden : int
        Number of hidden nodes.
    members : int
        Number of networks.
    rng : numpy.random.Generator
        Source of randomness.

    Returns
    -------
    ndarray of shape (members, hidden * (n_features + 2) + 1)
    """
    uniform_weights = draw_uniform_weights(inputs, hidden, members, rng)
    output_layer = uniform_weights[:, -(hidden + 1) :]

    centres = inputs[rng.integers(len(inputs), size=(members, hidden))]
    total_variance = inputs.var(axis=0).sum()
    log_gamma = np.full((members, hidden, 1), -np.log(2 * total_variance))
    hidden_layer = np.dstack([centres, log_gamma]).reshape(members, -1)
    return np.hstack([hidden_layer, output_layer])


def _initialise_layer(directions: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return a layer's Nguyen–Widrow weights and biases for inputs in [−1, 1].

    `directions` has shape (n_members, n_nodes, fan_in). The weights are parallel to it,
    and the biases space the nodes evenly over the input range.
    """
    _, n_nodes, fan_in = directions.shape
    norm = _ACTIVE_HALF_WIDTH * _OVERLAP_FACTOR * n_nodes ** (1 / fan_in)
    weights = norm * directions / np.linalg.norm(directions, axis=2, keepdims=True)
    positions = np.linspace(-1, 1, n_nodes) if n_nodes > 1 else np.zeros(1)
    biases = norm * positions * np.sign(weights[:, :, 0])
    return weights, biases
