"""Compare the trainer with pyrenn, an independent Levenberg–Marquardt implementation.

pyrenn's output node is always linear, so the tanh output is not covered here.
"""

import numpy as np
import pyrenn
import pytest
from numpy.testing import assert_allclose

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.datasets.proben1 import fetch_proben1
from ensemble_boundaries.networks import MLP, nguyen_widrow, train


def to_pyrenn_order(weights, n_features, hidden):
    """Reorder to W by columns, then b, v and c. `MLP` stores W and b node by node."""
    hidden_layer = weights[: hidden * (n_features + 1)].reshape(hidden, n_features + 1)
    return np.concatenate([hidden_layer.ravel(order="F"), weights[hidden_layer.size :]])


def train_with_pyrenn(initial_weights, inputs, targets, hidden, epochs):
    n_features = inputs.shape[1]
    network = pyrenn.CreateNN([n_features, hidden, 1])
    network["w"] = to_pyrenn_order(initial_weights, n_features, hidden)
    # pyrenn would otherwise scale the inputs and the targets by their largest values.
    network["normP"] = np.ones(n_features)
    network["normY"] = np.ones(1)
    return pyrenn.train_LM(
        inputs.T, targets, network, k_max=epochs, dampfac=1e-3, dampconst=10
    )


def sample_dataset(dataset, rng):
    if dataset == "gaussian":
        return CIRCLE_PROBLEM.sample_patterns(100, rng)
    lines = fetch_proben1(dataset, "packaged").text.splitlines()
    rows = rng.choice(np.loadtxt(lines, delimiter=","), 100, replace=False)
    return rows[:, :-2], rows[:, -2] == 1


@pytest.mark.parametrize(
    ("dataset", "hidden", "epochs"),
    [("cancer", 1, 8), ("diabetes", 2, 8), ("gaussian", 3, 12)],
)
def test_trained_weights_match_pyrenn(rng, dataset, hidden, epochs):
    inputs, labels = sample_dataset(dataset, rng)
    targets = np.where(labels, 1.0, -1.0)
    initial_weights = nguyen_widrow(inputs, hidden, 3, rng)
    mlp = MLP(linear_output=True)
    trained = train(mlp, initial_weights, inputs, targets, epochs, precision="float64")
    outputs = trained.outputs(inputs)

    for member, member_weights in enumerate(initial_weights):
        network = train_with_pyrenn(member_weights, inputs, targets, hidden, epochs)
        weights = to_pyrenn_order(trained.weights[member], inputs.shape[1], hidden)
        assert np.abs(trained.weights[member] - member_weights).max() > 0.1
        assert_allclose(weights, network["w"], rtol=0, atol=1e-5)
        expected_outputs = pyrenn.NNOut(inputs.T, network)
        assert_allclose(outputs[:, member], expected_outputs, rtol=0, atol=1e-5)
