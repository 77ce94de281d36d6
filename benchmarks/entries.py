"""Time and peak memory of the public entry points, on small and large inputs.

Usage: entries.py [NAME ...]

The names are the keys of `SETUP_FUNCTIONS`; the default is all. Each case runs in a new
process, where its setup function prepares the call that is measured.
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from measuring import (
    print_table,
    read_peak_memory_mb,
    reset_peak_memory,
    run_in_subprocess,
    time_call,
)
from shapes import Shape

import ensemble_boundaries
from ensemble_boundaries import networks, spectral

TimedCall = Callable[[], object]
EXECUTABLE = Path(sys.executable).with_name("ensemble-boundaries")
INTERRUPT_DELAY_SECONDS = 8


def make_dataset(
    n_samples: int, n_features: int, n_classes: int = 2
) -> tuple[np.ndarray, np.ndarray]:
    X, y = Shape((n_samples, n_features), 4, 8).make_patterns()
    if n_classes != 2:
        # Bin the first feature, which is uniform on [−1, 1).
        y = (n_classes * (X[:, 0] + 1) / 2).astype(int)
    return X, y


def prepare_fit(
    n_samples: int, n_features: int, n_classes: int = 2, n_members: int = 50
) -> TimedCall:
    X, y = make_dataset(n_samples, n_features, n_classes)

    def fit_model() -> object:
        # The lazy import of the estimator is part of the measured time.
        model = ensemble_boundaries.PartitionEnsembleClassifier(n_members, n_jobs=-1)
        return model.fit(X, y)

    return fit_model


def prepare_predict(n_samples: int, n_features: int) -> TimedCall:
    model = prepare_fit(400, n_features)()
    X, _ = make_dataset(n_samples, n_features)
    return partial(model.predict, X)


def prepare_partition(n_samples: int, n_members: int) -> TimedCall:
    """Prepare the worst case, in which no two patterns share a vertex."""
    rng = np.random.default_rng(0)
    y = rng.random(n_samples) < 0.5
    is_error = rng.random((n_samples, n_members)) < 0.3
    return partial(spectral.partition, y[:, None] ^ is_error, y)


def prepare_command(*args: object) -> TimedCall:
    return partial(subprocess.run, [EXECUTABLE, *args], check=True, capture_output=True)


def prepare_up_to_date_build() -> TimedCall:
    build_figure = prepare_command("reproduce", "figures/tumer_ghosh_fig2.pdf")
    build_figure()
    return build_figure


def prepare_many_shapes(n_shapes: int) -> TimedCall:
    """Prepare a learning curve over 8 hidden sizes, with `n_shapes` calls in all."""
    X, y = make_dataset(40 + n_shapes, 3)
    rng = np.random.default_rng(0)

    def train_all_shapes() -> None:
        for index in range(n_shapes):
            hidden = 1 + index * 8 // n_shapes
            weights = networks.nguyen_widrow(X, hidden, 4, rng)
            n_samples = 40 + index % (n_shapes // 8)
            targets = 2.0 * y[:n_samples] - 1
            networks.train(networks.MLP(), weights, X[:n_samples], targets, 1)

    return train_all_shapes


def prepare_interrupt(n_samples: int, n_features: int) -> TimedCall:
    """Interrupt a fit, and return a call that lasts as long as its threads ran on."""
    signal_times: list[float] = []

    def send_interrupt() -> None:
        signal_times.append(time.time())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Timer(INTERRUPT_DELAY_SECONDS, send_interrupt).start()
    try:
        prepare_fit(n_samples, n_features)()
    except KeyboardInterrupt:
        for thread in threading.enumerate()[1:]:
            thread.join()
    return partial(time.sleep, time.time() - signal_times[0])


SETUP_FUNCTIONS: dict[str, Callable[..., TimedCall]] = {
    "fit": prepare_fit,
    "predict": prepare_predict,
    "partition": prepare_partition,
    "command": prepare_command,
    "nothing_to_do": prepare_up_to_date_build,
    "shapes": prepare_many_shapes,
    "ctrl_c": prepare_interrupt,
}
CASES = [
    ("fit", 150, 4),
    ("fit", 40_000, 50),
    ("fit", 24_000, 1, 50),
    ("fit", 20_000, 10, 2, 1000),
    ("predict", 1, 20),
    ("predict", 200_000, 20),
    ("partition", 400, 50),
    ("partition", 100_000, 50),
    ("command", "--help"),
    ("nothing_to_do",),
    ("shapes", 1000),
    ("shapes", 2000),
    ("ctrl_c", 200_000, 100),
]


def measure_case(directory: str, name: str, *args: object) -> list[str]:
    os.chdir(directory)
    call = SETUP_FUNCTIONS[name](*args)
    reset_peak_memory()
    seconds, _ = time_call(call)
    is_subprocess = getattr(call, "func", None) is subprocess.run
    peak_memory = "" if is_subprocess else f"{read_peak_memory_mb():,.0f}"
    return [f"{name} {' × '.join(map(str, args))}", f"{seconds:.2f}", peak_memory]


if __name__ == "__main__":
    names = sys.argv[1:] or SETUP_FUNCTIONS
    cases = [case for case in CASES if case[0] in names]
    with tempfile.TemporaryDirectory() as directory:
        rows = (run_in_subprocess(measure_case, directory, *case) for case in cases)
        print_table("Entry points", ["Call", "Seconds", "Peak memory (MB)"], rows)
