"""Check the networks and the trainer against autodiff and a NumPy reference."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.linalg import cg

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.networks import (
    MLP,
    RBF,
    Ensemble,
    backend,
    draw_rbf_weights,
    ensemble,
    levenberg_marquardt,
    nguyen_widrow,
    train,
)
from ensemble_boundaries.networks.backend import tf
from ensemble_boundaries.networks.least_squares import (
    TrainingBatch,
    compute_squared_error,
)


def compute_reference_outputs(weights, inputs, linear=False):
    """Return the outputs of one MLP, whose weights may be complex."""
    n_features = inputs.shape[1]
    n_hidden = (len(weights) - 1) // (n_features + 2)
    hidden_layer = weights[: n_hidden * (n_features + 1)].reshape(n_hidden, -1)
    output_weights = weights[-n_hidden - 1 : -1]
    activations = np.tanh(inputs @ hidden_layer[:, :-1].T + hidden_layer[:, -1])
    net_input = activations @ output_weights + weights[-1]
    return net_input if linear else np.tanh(net_input)


def train_reference(
    weights, inputs, targets, epochs, linear=False, solve=np.linalg.solve
):
    """Train one MLP, and return its weights and the number of rejected steps."""

    def compute_residuals(weights):
        return compute_reference_outputs(weights, inputs, linear) - targets

    identity = np.eye(len(weights))
    damping = 1e-3
    n_rejected = 0
    for _ in range(epochs):
        # Complex-step differentiation has no cancellation error.
        perturbed = weights + 1e-30j * identity
        derivatives = [compute_residuals(row).imag * 1e30 for row in perturbed]
        jacobian = np.column_stack(derivatives)
        residuals = compute_residuals(weights)
        while damping <= 1e10:
            damped_matrix = jacobian.T @ jacobian + damping * identity
            candidate = weights - solve(damped_matrix, jacobian.T @ residuals)
            if np.sum(compute_residuals(candidate) ** 2) < residuals @ residuals:
                weights = candidate
                damping /= 10
                break
            damping *= 10
            n_rejected += 1
    return weights, n_rejected


def solve_truncated_cg(matrix, vector):
    solution, _ = cg(matrix, vector, rtol=0, maxiter=ensemble.N_KRYLOV_DIRECTIONS)
    return solution


@pytest.fixture
def problem(rng):
    """Initial weights for 6 members of 3 hidden nodes, inputs and targets."""
    inputs, labels = CIRCLE_PROBLEM.sample_patterns(80, rng)
    return nguyen_widrow(inputs, 3, 6, rng), inputs, np.where(labels, 1.0, -1.0)


@pytest.mark.parametrize("architecture", [MLP(), MLP(linear_output=True), RBF()])
@pytest.mark.parametrize(
    ("n_features", "n_hidden", "n_input_sets"), [(1, 1, 1), (2, 3, 1), (5, 2, 4)]
)
def test_jacobian_matches_autodiff(
    rng, architecture, n_features, n_hidden, n_input_sets
):
    weights = tf.constant(rng.normal(size=(4, n_hidden * (n_features + 2) + 1)))
    features = rng.normal(size=(n_input_sets, n_features, 5))
    inputs = tf.constant(np.hstack([features, np.ones((n_input_sets, 1, 5))]))
    scale = tf.constant(rng.random((4, 5)))
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(weights)
        expected_outputs = architecture.compute_outputs(weights, inputs)
        scaled_outputs = expected_outputs * scale
    expected = tape.batch_jacobian(scaled_outputs, weights, experimental_use_pfor=False)
    outputs, jacobian = architecture.compute_jacobian(weights, inputs, scale)
    assert_allclose(outputs, expected_outputs)
    assert_allclose(jacobian, np.swapaxes(expected, 1, 2), atol=1e-12)


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize(
    ("precision", "tolerance"), [("float32", 1e-5), ("float64", 1e-12)]
)
def test_numpy_forward_pass_matches_tensorflow(rng, linear, precision, tolerance):
    inputs = rng.normal(size=(60, 5))
    weights = nguyen_widrow(inputs, 3, 4, rng) / 2
    columns = np.vstack([inputs.T, np.ones(60)])[None].astype(precision)
    expected = MLP(linear).compute_outputs(tf.constant(weights), tf.constant(columns))
    actual = Ensemble(MLP(linear), weights, 5, precision).outputs(inputs)
    assert_allclose(actual, np.transpose(expected), atol=tolerance)


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("epochs", [1, 6])
def test_weighted_training_matches_reference_on_repeated_samples(
    problem, rng, linear, epochs
):
    weights, inputs, targets = problem
    counts = rng.integers(0, 3, (len(inputs), len(weights)))
    trained = train(MLP(linear), weights, inputs, targets, epochs, counts, "float64")
    rejection_counts = set()
    for member, member_weights in enumerate(weights):
        indices = np.repeat(np.arange(len(inputs)), counts[:, member])
        expected, n_rejected = train_reference(
            member_weights, inputs[indices], targets[indices], epochs, linear
        )
        assert_allclose(trained.weights[member], expected, rtol=1e-6, atol=1e-6)
        expected_outputs = compute_reference_outputs(expected, inputs, linear)
        assert_allclose(trained.outputs(inputs)[:, member], expected_outputs, atol=1e-6)
        rejection_counts.add(n_rejected)
    assert len(rejection_counts) > 1, "the test must exercise different dampings"


@pytest.mark.parametrize("linear", [False, True])
def test_inexact_steps_match_scipy_conjugate_gradients(rng, linear):
    inputs = rng.normal(size=(60, 5))
    weights = nguyen_widrow(inputs, 3, 4, rng) / 2
    targets = np.sign(inputs[:, 0] + inputs[:, 1] ** 2 - 1)
    counts = rng.integers(0, 3, (60, 4))
    trained = train(
        MLP(linear), weights, inputs, targets, 3, counts, "float64", exact=False
    )
    for member, member_weights in enumerate(weights):
        rows = np.repeat(np.arange(len(inputs)), counts[:, member])
        expected, _ = train_reference(
            member_weights, inputs[rows], targets[rows], 3, linear, solve_truncated_cg
        )
        assert_allclose(trained.weights[member], expected, atol=1e-6)


def test_per_member_training_sets_match_reference(problem, rng):
    weights, inputs, targets = problem
    rows = rng.integers(0, len(inputs), (50, len(weights)))
    trained = train(MLP(), weights, inputs[rows], targets[rows], 3, precision="float64")
    for member, member_rows in enumerate(rows.T):
        expected, _ = train_reference(
            weights[member], inputs[member_rows], targets[member_rows], 3
        )
        assert_allclose(trained.weights[member], expected, atol=1e-6)


def test_result_is_independent_of_other_members_and_block_size(problem, monkeypatch):
    weights, inputs, targets = problem
    full_ensemble = train(MLP(), weights, inputs, targets, 20)
    expected_outputs = full_ensemble.outputs(inputs)

    single_member = train(MLP(), weights[4:5], inputs, targets, 20)
    assert_array_equal(single_member.weights, full_ensemble.weights[4:5])

    monkeypatch.setattr(ensemble, "_MAX_MEMBERS_PER_BLOCK", 2)
    blocked_ensemble = train(MLP(), weights[:5], inputs, targets, 20)
    assert_array_equal(blocked_ensemble.weights, full_ensemble.weights[:5])

    tiled_outputs = full_ensemble.outputs(np.tile(inputs, (400, 1)))
    assert_allclose(tiled_outputs[-len(inputs) :], expected_outputs, atol=1e-5)


def test_squared_error_is_bit_identical_for_any_batch_size(rng):
    weights = rng.normal(size=(50, 29))
    scale = rng.random((50, 400))
    inputs = rng.normal(size=(1, 3, 400)).astype("float32")
    targets = rng.normal(size=(1, 400))

    @tf.function(jit_compile=True)
    def compute_errors(weights, scale):
        chunk = TrainingBatch(inputs, targets, scale)
        return compute_squared_error(MLP(), weights, chunk)

    errors = compute_errors(weights, scale).numpy()
    assert_array_equal(compute_errors(weights[:10], scale[:10]), errors[:10])

    outputs = MLP().compute_outputs(tf.constant(weights), tf.constant(inputs))
    residuals = (outputs - targets) * scale
    assert_allclose(errors, np.sum(residuals**2, axis=1), rtol=1e-6)


def test_chunked_training_matches_reference(problem, monkeypatch):
    weights, inputs, targets = problem
    monkeypatch.setattr(ensemble, "_MAX_SAMPLES_PER_CHUNK", 30)
    trained = train(MLP(), weights, inputs, targets, 3, precision="float64")
    expected, _ = train_reference(weights[0], inputs, targets, 3)
    assert_allclose(trained.weights[0], expected, atol=1e-6)


def test_float32_training_error_matches_float64(problem, rng):
    _, inputs, targets = problem
    weights = nguyen_widrow(inputs, 3, 40, rng)

    def compute_final_errors(precision):
        trained = train(MLP(), weights, inputs, targets, 20, precision=precision)
        return np.sum((trained.outputs(inputs) - targets[:, None]) ** 2, axis=0)

    float32_errors = compute_final_errors("float32")
    float64_errors = compute_final_errors("float64")
    assert np.median(np.abs(float32_errors / float64_errors - 1)) < 1e-3
    assert float32_errors.mean() < 1.02 * float64_errors.mean()


def test_zero_gradient_stops_only_that_member(problem):
    weights, inputs, targets = problem
    pattern_weights = np.ones((len(inputs), len(weights)))
    pattern_weights[:, 0] = 0
    trained = train(MLP(), weights, inputs, targets, 4, pattern_weights)
    assert_array_equal(trained.weights[0], weights[0])
    assert_array_equal(trained.epochs_run, [0, 4, 4, 4, 4, 4])


def test_training_stops_early_at_least_squares_solution():
    inputs = np.zeros((4, 1))
    targets = np.array([1.0, 1, 1, -1])
    trained = train(MLP(), np.full((1, 4), 0.1), inputs, targets, 1000)
    assert trained.epochs_run[0] < 1000
    assert_allclose(trained.outputs(inputs), 0.5, atol=1e-5)


def test_rbf_recovers_gaussian_parameters(rng):
    inputs = rng.normal(size=(100, 2))
    targets = 2 * np.exp(-0.5 * np.sum((inputs - [0.5, -0.3]) ** 2, axis=1)) - 1
    trained = train(RBF(), draw_rbf_weights(inputs, 1, 5, rng), inputs, targets, 50)
    true_weights = [0.5, -0.3, np.log(0.5), 2, -1]  # m₁, m₂, g, v, c
    assert_allclose(np.median(trained.weights, axis=0), true_weights, atol=1e-3)


def test_nguyen_widrow_spans_input_range_and_ignores_constant_features(rng):
    inputs = np.array([[10.0, 7, -4], [30, 7, 0]])
    half_ranges = [10, 0, 2]
    centre_and_bias = [20, 7, -2, 1]
    weights = nguyen_widrow(inputs, hidden=4, members=3, rng=rng)
    hidden_layer = weights[:, :16].reshape(3, 4, 4)
    output_weights = weights[:, 16:20]
    output_bias = weights[:, 20]

    norm = 1.4 * 4 ** (1 / 2)  # for 4 nodes and 2 non-constant features
    assert_array_equal(hidden_layer[:, :, 1], 0)
    assert_allclose(np.linalg.norm(hidden_layer[:, :, :3] * half_ranges, axis=2), norm)
    expected_net_inputs = norm * np.linspace(-1, 1, 4) * np.sign(hidden_layer[:, :, 0])
    assert_allclose(hidden_layer @ centre_and_bias, expected_net_inputs)
    assert_allclose(np.linalg.norm(output_weights, axis=1), 1.4)
    assert_array_equal(output_bias, 0)


def test_invalid_arrays_raise(problem):
    weights, inputs, targets = problem
    with pytest.raises(ValueError, match="inputs must be finite, got NaN"):
        train(MLP(), weights, inputs * np.nan, targets, 1)
    with pytest.raises(ValueError, match=r"targets must .* got \(80, 2\) and \(79,\)"):
        train(MLP(), weights, inputs, targets[1:], 1)
    with pytest.raises(ValueError, match=r"pattern_weights .* must not be negative"):
        train(MLP(), weights, inputs, targets, 1, -np.ones((80, 6)))
    with pytest.raises(ValueError, match=r"pattern_weights .* \(80, 6\), got \(80,\)"):
        train(MLP(), weights, inputs, targets, 1, np.ones(80))
    with pytest.raises(ValueError, match=r"inputs must have shape \(n_samples, 2\)"):
        train(MLP(), weights, inputs, targets, 0).outputs(inputs[:, :1])


def test_gathering_running_members_is_bit_identical(problem, monkeypatch):
    weights, inputs, targets = problem
    trained_weights = []
    for min_size in (0, 10**6):
        monkeypatch.setattr(levenberg_marquardt, "_MIN_SIZE_TO_GATHER", min_size)
        monkeypatch.setattr(backend, "_program_cache", {})
        trained_weights.append(train(MLP(), weights, inputs, targets, 12).weights)
    assert_array_equal(*trained_weights)
