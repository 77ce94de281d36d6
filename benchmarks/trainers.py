"""Four implementations that train the same MLPs from the same initial weights.

Each `make_*_trainer` function takes the inputs, the targets and the number of hidden
nodes, and returns a `Trainer`.
"""

import sys
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from ensemble_boundaries.utils.types import FloatArray

Trainer = Callable[[FloatArray, int], tuple[FloatArray, int]]
"""Maps (initial weights, iteration budget) to (trained weights, total epochs run)."""


def unflatten_weights(weights: FloatArray, hidden: int) -> list[FloatArray]:
    """Split one member's weights into W, b, v and c, in scikit-learn's layout."""
    hidden_layer = weights[: -hidden - 1].reshape(hidden, -1)
    return [
        hidden_layer[:, :-1].T,
        hidden_layer[:, -1],
        weights[-hidden - 1 : -1, None],
        weights[-1:],
    ]


def flatten_weights(
    input_weights: FloatArray,
    hidden_biases: FloatArray,
    output_weights: FloatArray,
    output_bias: FloatArray,
) -> FloatArray:
    """Invert `unflatten_weights`."""
    hidden_layer = np.column_stack([input_weights.T, hidden_biases])
    return np.concatenate([hidden_layer, output_weights, output_bias], axis=None)


def compute_residuals(
    weights: FloatArray,
    inputs: FloatArray,
    targets: FloatArray,
    hidden: int,
    tanh: Callable[[FloatArray], FloatArray] = np.tanh,
) -> FloatArray:
    """Return one member's outputs minus `targets`. For JAX arrays, pass its `tanh`."""
    input_weights, hidden_biases, output_weights, output_bias = unflatten_weights(
        weights, hidden
    )
    activations = tanh(inputs @ input_weights + hidden_biases)
    return tanh(activations @ output_weights + output_bias)[:, 0] - targets


def make_library_trainer(
    inputs: FloatArray, targets: FloatArray, hidden: int
) -> Trainer:
    """Use `ensemble_boundaries.networks.train`. The budget counts epochs."""
    from ensemble_boundaries.networks import MLP, train

    def train_members(weights: FloatArray, budget: int) -> tuple[FloatArray, int]:
        ensemble = train(MLP(), weights, inputs, targets, budget)
        return ensemble.weights, ensemble.epochs_run.sum()

    return train_members


def make_minpack_trainer(
    inputs: FloatArray, targets: FloatArray, hidden: int
) -> Trainer:
    """Use SciPy's MINPACK. The budget counts trial steps; an epoch is one Jacobian."""
    from scipy.optimize import leastsq

    columns = np.vstack([inputs.T, np.ones(len(inputs))])

    def run_forward_pass(weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        activations = np.tanh(weights[: -hidden - 1].reshape(hidden, -1) @ columns)
        outputs = np.tanh(weights[-hidden - 1 : -1] @ activations + weights[-1])
        return activations, outputs

    def compute_member_residuals(weights: FloatArray) -> FloatArray:
        _, outputs = run_forward_pass(weights)
        return outputs - targets

    def compute_jacobian(weights: FloatArray) -> FloatArray:
        activations, outputs = run_forward_pass(weights)
        output_weights = weights[-hidden - 1 : -1, None]
        grad_bias = 1 - outputs**2
        grad_net_inputs = grad_bias * output_weights * (1 - activations**2)
        grad_hidden = (grad_net_inputs[:, None] * columns).reshape(-1, len(outputs))
        return np.vstack([grad_hidden, grad_bias * activations, grad_bias])

    def train_members(weights: FloatArray, budget: int) -> tuple[FloatArray, int]:
        trained_weights = []
        n_epochs = 0
        for member_weights in weights:
            solution, _, info, _, _ = leastsq(
                compute_member_residuals,
                member_weights,
                Dfun=compute_jacobian,
                col_deriv=True,
                maxfev=budget + 1,
                full_output=True,
            )
            trained_weights.append(solution)
            n_epochs += info["njev"]
        return np.array(trained_weights), n_epochs

    return train_members


def make_optimistix_trainer(
    inputs: FloatArray, targets: FloatArray, hidden: int
) -> Trainer:
    """Use Optimistix under `jax.vmap`, in float32, with its fastest linear solver.

    The budget counts trial steps, and each budget is compiled once.
    """
    # JAX is installed outside site-packages, where TensorFlow would import it too.
    sys.path.append(f"{sys.prefix}/peers")
    import jax
    import lineax
    import optimistix as optx

    jax_inputs = jax.numpy.asarray(inputs)
    jax_targets = jax.numpy.asarray(targets)
    solver = optx.LevenbergMarquardt(
        1e-8, 1e-8, linear_solver=lineax.Normal(lineax.Cholesky())
    )

    def compute_member_residuals(weights: jax.Array, _: None) -> jax.Array:
        return compute_residuals(
            weights, jax_inputs, jax_targets, hidden, tanh=jax.numpy.tanh
        )

    @partial(jax.jit, static_argnums=1)
    def solve_all(weights: jax.Array, budget: int) -> tuple[jax.Array, jax.Array]:
        def solve_member(member_weights: jax.Array) -> tuple[jax.Array, jax.Array]:
            solution = optx.least_squares(
                compute_member_residuals,
                solver,
                member_weights,
                max_steps=budget + 1,
                throw=False,
            )
            return solution.value, solution.stats["num_steps"]

        return jax.vmap(solve_member)(weights)

    def train_members(weights: FloatArray, budget: int) -> tuple[FloatArray, int]:
        trained_weights, step_counts = solve_all(weights, budget)
        return np.asarray(trained_weights, dtype=float), int(step_counts.sum())

    return train_members


def make_lbfgs_trainer(inputs: FloatArray, targets: FloatArray, hidden: int) -> Trainer:
    """Use scikit-learn's L-BFGS. The budget counts iterations.

    The network is the same, since tanh(z) = 2σ(2z) − 1, but the loss is cross-entropy.
    """
    from sklearn.ensemble import BaggingClassifier
    from sklearn.neural_network import MLPClassifier

    warnings.simplefilter("ignore")
    layer_queue: list[tuple[FloatArray, FloatArray]] = []

    class PreinitialisedMLP(MLPClassifier):
        def _init_coef(self, *_: object) -> tuple[FloatArray, FloatArray]:
            return layer_queue.pop(0)

    def extract_weights(model: MLPClassifier) -> FloatArray:
        input_weights, output_weights = model.coefs_
        hidden_biases, output_bias = model.intercepts_
        return flatten_weights(
            input_weights, hidden_biases, output_weights / 2, output_bias / 2
        )

    def train_members(weights: FloatArray, budget: int) -> tuple[FloatArray, int]:
        for member_weights in weights:
            layers = unflatten_weights(member_weights, hidden)
            input_weights, hidden_biases, output_weights, output_bias = layers
            layer_queue.append((input_weights.copy(), hidden_biases.copy()))
            layer_queue.append((2 * output_weights, 2 * output_bias))
        estimator = PreinitialisedMLP(
            (hidden,), "tanh", solver="lbfgs", alpha=0, max_iter=budget
        )
        bagging = BaggingClassifier(estimator, len(weights), bootstrap=False)
        models = bagging.fit(inputs, targets).estimators_
        trained_weights = np.array([extract_weights(model) for model in models])
        return trained_weights, sum(model.n_iter_ for model in models)

    return train_members
