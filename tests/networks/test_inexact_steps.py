"""Check inexact steps and their preconditioning against exact steps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ensemble_boundaries.networks import MLP, ensemble, nguyen_widrow, train


@pytest.fixture
def problem(rng):
    """Initial weights for 4 members of 3 hidden nodes, inputs and targets."""
    inputs = rng.normal(size=(60, 5))
    weights = nguyen_widrow(inputs, 3, 4, rng) / 2
    targets = np.sign(inputs[:, 0] + inputs[:, 1] ** 2 - 1)
    return weights, inputs, targets


def make_ill_conditioned_data(rng, n_samples):
    """Return twice-integrated noise, labelled by the sign of one second difference."""
    noise = rng.normal(size=(n_samples, 30))
    curves = noise.cumsum(axis=1).cumsum(axis=1)
    return curves / curves.std(axis=0), np.sign(noise[:, 15])


def test_full_krylov_subspace_gives_exact_step(problem):
    _, inputs, targets = problem
    weights = np.array([[0.3, 0.1, 0.5, -0.2]])
    arguments = (MLP(), weights, inputs[:, :1], targets, 4)
    inexact = train(*arguments, precision="float64", exact=False)
    exact = train(*arguments, precision="float64", exact=True)
    assert_allclose(inexact.weights, exact.weights, atol=1e-6)


def test_result_is_independent_of_member_order_and_call_length(problem, monkeypatch):
    weights, inputs, targets = problem
    expected = train(MLP(), weights, inputs, targets, 5, exact=False)
    monkeypatch.setattr(ensemble, "_NANOSECONDS_PER_CALL", 1)
    reversed_ensemble = train(MLP(), weights[::-1], inputs, targets, 5, exact=False)
    assert_array_equal(reversed_ensemble.weights[::-1], expected.weights)


def test_preconditioning_matches_exact_steps_on_ill_conditioned_data(rng):
    inputs, targets = make_ill_conditioned_data(rng, 3000)
    weights = nguyen_widrow(inputs[:600], 4, 10, rng)

    def compute_test_error(exact):
        trained = train(MLP(), weights, inputs[:600], targets[:600], 16, exact=exact)
        decisions = np.sign(trained.outputs(inputs[600:]).mean(axis=1))
        return np.mean(decisions != targets[600:])

    exact_error = compute_test_error(exact=True)
    assert compute_test_error(exact=None) < exact_error + 0.01
    assert compute_test_error(exact=False) > exact_error + 0.1


def test_preconditioning_preserves_weights_and_epoch_limit(rng):
    inputs, targets = make_ill_conditioned_data(rng, 200)
    weights = nguyen_widrow(inputs, 4, 10, rng)
    assert_allclose(train(MLP(), weights, inputs, targets, 0).weights, weights)
    assert train(MLP(), weights, inputs, targets, 7).epochs_run.max() == 7


def test_well_conditioned_inputs_are_not_preconditioned(rng):
    inputs = rng.normal(size=(600, 30))
    weights = nguyen_widrow(inputs, 4, 10, rng)
    arguments = (MLP(), weights, inputs, np.sign(inputs[:, 0]), 3)
    expected = train(*arguments, exact=False)
    assert_array_equal(train(*arguments).weights, expected.weights)
