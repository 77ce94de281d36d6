"""Time this library's trainer against SciPy, Optimistix and scikit-learn.

Each trainer gets one thread, and the same data, network and initial weights.
"""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import trainers
from measuring import (
    print_table,
    read_peak_memory_mb,
    reset_peak_memory,
    run_in_subprocess,
    time_call,
)
from shapes import ALL_SHAPES, PAPER_SHAPES, Shape

from ensemble_boundaries.provenance.machine import describe_processor
from ensemble_boundaries.utils.types import FloatArray


class TrainerSpec(NamedTuple):
    """How to run one trainer.

    Attributes
    ----------
    make_trainer : callable
        One of the factories in `trainers`.
    is_batched : bool
        Whether it trains all members at once. If not, only a subset is trained.
    max_budget_factor : int
        Largest budget, as a multiple of the epochs. It exceeds 1 where the budget
        counts steps that are cheaper than an epoch.
    """

    make_trainer: Callable[[FloatArray, FloatArray, int], trainers.Trainer]
    is_batched: bool
    max_budget_factor: int


TRAINERS = {
    "ours": TrainerSpec(trainers.make_library_trainer, True, 1),
    "SciPy": TrainerSpec(trainers.make_minpack_trainer, False, 2),
    "Optimistix": TrainerSpec(trainers.make_optimistix_trainer, True, 4),
    "scikit-learn": TrainerSpec(trainers.make_lbfgs_trainer, False, 8),
}
BASELINES = [name for name in TRAINERS if name != "ours"]


class Problem(NamedTuple):
    shape: Shape
    inputs: FloatArray
    targets: FloatArray
    initial_weights: FloatArray


class Measurement(NamedTuple):
    """The timings of one trainer on one problem.

    Attributes
    ----------
    first_call_seconds : float
        Time until the first call returns, including imports and compilation.
    epoch_seconds : float
        Time of one epoch of one member.
    error_curve : list of (float, float)
        Seconds per member and median squared error, at budgets that double.
    peak_memory_mb : float
        Peak resident memory of the process.
    """

    first_call_seconds: float
    epoch_seconds: float
    error_curve: list[tuple[float, float]]
    peak_memory_mb: float


Results = dict[str, dict[Shape, Measurement]]
"""Measurements by trainer name and shape."""


def build_problems() -> list[Problem]:
    """Create the data and the initial weights for every shape."""
    from ensemble_boundaries.networks import nguyen_widrow

    problems = []
    for shape in ALL_SHAPES:
        inputs, labels = shape.make_patterns()
        rng = np.random.default_rng(0)
        weights = nguyen_widrow(inputs, shape.hidden, shape.n_members, rng)
        problems.append(Problem(shape, inputs, np.where(labels, 1.0, -1.0), weights))
    return problems


def measure_trainer(name: str, problems: list[Problem]) -> dict[Shape, Measurement]:
    """Time a trainer on each problem. Optimistix runs only on the papers' shapes."""
    measurements = {}
    for problem in problems:
        if name == "Optimistix" and problem.shape not in PAPER_SHAPES:
            measurements[problem.shape] = Measurement(np.nan, np.nan, [], 0)
        else:
            measurements[problem.shape] = measure_problem(name, problem)
    return measurements


def measure_problem(name: str, problem: Problem) -> Measurement:
    """Time a trainer on one problem, at budgets from an eighth of the epochs up."""
    spec = TRAINERS[name]
    shape, inputs, targets, weights = problem
    if not spec.is_batched:
        weights = weights[: shape.n_compared_members]

    start_time = time.perf_counter()
    reset_peak_memory()
    trainer = spec.make_trainer(inputs, targets, shape.hidden)
    trainer(weights if spec.is_batched else weights[:1], 1)
    first_call_seconds = time.perf_counter() - start_time

    budgets = np.geomspace(shape.epochs / 8, shape.epochs * 8, 7).round().astype(int)
    error_curve = []
    for budget in budgets[budgets <= shape.epochs * spec.max_budget_factor].tolist():
        seconds, (trained_weights, n_epochs) = time_call(trainer, weights, budget)
        # Keep the fastest run. Optimistix compiles for each budget, so it always needs
        # a second one.
        min_reruns = 1 if name == "Optimistix" else 0
        for _ in range(3 if seconds < 0.3 else min_reruns):
            rerun_seconds, _ = time_call(trainer, weights, budget)
            seconds = min(seconds, rerun_seconds)
        if budget == shape.epochs:
            epoch_seconds = seconds / n_epochs
        error = compute_median_error(trained_weights, problem)
        error_curve.append((seconds / len(weights), error))
    return Measurement(
        first_call_seconds, epoch_seconds, error_curve, read_peak_memory_mb()
    )


def compute_median_error(weights: FloatArray, problem: Problem) -> float:
    """Return the median sum of squared errors of the compared members."""
    shape, inputs, targets, _ = problem
    residuals = [
        trainers.compute_residuals(member_weights, inputs, targets, shape.hidden)
        for member_weights in weights[: shape.n_compared_members]
    ]
    return np.median(np.sum(np.square(residuals), axis=1))


def find_time_to_equal_error(results: Results, name: str, shape: Shape) -> float:
    """Return the seconds per member to reach the target error, or NaN if it is not.

    The target is 5 % above the larger final median error of our trainer and SciPy.
    """
    _, our_error = results["ours"][shape].error_curve[-1]
    _, scipy_error = results["SciPy"][shape].error_curve[-1]
    target_error = 1.05 * max(our_error, scipy_error)
    curve = results[name][shape].error_curve
    times = [seconds for seconds, error in curve if error <= target_error]
    return min(times, default=np.nan)


def compute_epoch_speedup(results: Results, shape: Shape) -> float:
    """Return SciPy's time per epoch divided by ours."""
    return results["SciPy"][shape].epoch_seconds / results["ours"][shape].epoch_seconds


def compute_equal_error_speedup(results: Results, name: str, shape: Shape) -> float:
    """Return a baseline's time to equal error divided by ours."""
    baseline_seconds = find_time_to_equal_error(results, name, shape)
    return baseline_seconds / find_time_to_equal_error(results, "ours", shape)


def format_speedups(label: str, speedups: list[float]) -> str:
    """Format the geometric mean and the minimum of the finite speed-ups."""
    finite_speedups = np.array(speedups)[np.isfinite(speedups)]
    geometric_mean = np.exp(np.log(finite_speedups).mean())
    return (
        f"{label}: {geometric_mean:.1f} times on {len(finite_speedups)} shapes, "
        f"at worst {min(finite_speedups):.1f}"
    )


def print_timings(results: Results) -> None:
    """Print the times for each shape, and the mean speed-ups on the papers' shapes."""
    rows = []
    for shape in ALL_SHAPES:
        speedups = [
            compute_equal_error_speedup(results, name, shape) for name in BASELINES
        ]
        rows.append(
            [
                shape,
                f"{1e6 * results['ours'][shape].epoch_seconds:,.0f}",
                f"{compute_epoch_speedup(results, shape):.1f}",
                f"{1e3 * find_time_to_equal_error(results, 'ours', shape):.2f}",
                *(f"{speedup:.1f}" for speedup in speedups),
            ]
        )
    print_table(
        "Our time per member, and each baseline's time divided by ours "
        "(nan: not run, or error not reached)",
        ["Shape", "An epoch (µs)", "SciPy", "To equal error (ms)", *BASELINES],
        rows,
    )
    speedups = [compute_epoch_speedup(results, shape) for shape in PAPER_SHAPES]
    print(format_speedups("\nAn epoch, SciPy", speedups))
    for name in BASELINES:
        speedups = [
            compute_equal_error_speedup(results, name, shape) for shape in PAPER_SHAPES
        ]
        print(format_speedups(f"To equal error, {name}", speedups))


def print_start_up_and_memory(results: Results) -> None:
    """Print each trainer's first-call times and peak memory."""
    labels = [
        "Import and first call (s)",
        "First call on a new shape (s)",
        "Peak memory, papers' shapes (MB)",
        "Peak memory, all shapes (MB)",
    ]
    columns = []
    for measurements in results.values():
        seconds = [measurements[shape].first_call_seconds for shape in ALL_SHAPES]
        memory_mb = {shape: measurements[shape].peak_memory_mb for shape in ALL_SHAPES}
        columns.append(
            [
                f"{seconds[0]:.2f}",
                f"{np.nanmedian(seconds[1:]):.2f}",
                f"{max(memory_mb[shape] for shape in PAPER_SHAPES):,.0f}",
                f"{max(memory_mb.values()):,.0f}",
            ]
        )
    rows = zip(labels, *columns, strict=True)
    print_table("Cold start and memory", ["", *results], rows)


def main() -> None:
    # Pin to one core, since each library sizes its thread pool by the visible cores.
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    problems = run_in_subprocess(build_problems)
    results = {
        name: run_in_subprocess(measure_trainer, name, problems) for name in TRAINERS
    }
    print(describe_processor())
    print_timings(results)
    print_start_up_and_memory(results)


if __name__ == "__main__":
    main()
