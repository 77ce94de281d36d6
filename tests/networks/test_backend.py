"""Check that training frees its graphs and preserves the user's TensorFlow state."""

import gc
import subprocess
import sys

import numpy as np
import pytest

from ensemble_boundaries.networks import MLP, backend, train

pytestmark = pytest.mark.slow


def test_evicted_graphs_are_freed(monkeypatch):
    monkeypatch.setattr(backend, "_MAX_CACHE_ENTRIES", 1)
    monkeypatch.setattr(backend, "_program_cache", {})

    def count_graphs_after_training(n_samples):
        train(MLP(), np.ones((2, 4)), np.ones((n_samples, 1)), np.ones(n_samples), 1)
        gc.collect()
        return sum(type(obj) is backend.tf.Graph for obj in gc.get_objects())

    counts = [count_graphs_after_training(n_samples) for n_samples in (16, 32, 48)]
    assert counts[0] == counts[1] == counts[2]


FIT_AND_FORK_SCRIPT = """
import os
import sys

import numpy as np

from ensemble_boundaries import PartitionEnsembleClassifier
from ensemble_boundaries.networks import backend

threading = backend.tf.config.threading
threading.set_intra_op_parallelism_threads(3)
X = np.random.default_rng(0).normal(size=(40, 2))
model = PartitionEnsembleClassifier(4, n_jobs=2).fit(X, X[:, 0] > 0)
expected = model.predict(X)

child_pid = os.fork()
if child_pid == 0:
    print("child predicts:", np.array_equal(model.predict(X), expected))
    try:
        model.fit(X, X[:, 1] > 0)
    except RuntimeError as error:
        print("error suggests spawn:", "spawn" in str(error))
    sys.exit()
_, status = os.waitpid(child_pid, 0)
print("child's status:", status)

print("user's threads:", threading.get_intra_op_parallelism_threads())
print("session GPUs:", backend.make_session_config().device_count["GPU"])
print("XLA_FLAGS:", os.environ.get("XLA_FLAGS"))

from tensorflow.keras import layers
print("Keras works:", layers.Dense is backend.tf.keras.layers.Dense)
"""


def test_fit_preserves_tensorflow_settings_and_is_fork_safe():
    command = [sys.executable, "-uc", FIT_AND_FORK_SCRIPT]
    stdout = subprocess.check_output(command, text=True, timeout=120)
    assert stdout.splitlines() == [
        "child predicts: True",
        "error suggests spawn: True",
        "child's status: 0",
        "user's threads: 3",
        "session GPUs: 0",
        "XLA_FLAGS: None",
        "Keras works: True",
    ]
