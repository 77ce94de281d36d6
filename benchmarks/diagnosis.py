"""Forecast the error of 300 members from a few, with `diagnose` and with baselines.

Usage: diagnosis.py [seen | classic | speed | memory | weighted | training]

"seen" is the two panel groups on which the method was tuned. The default is "seen"
followed by "speed". "weighted" forecasts from bags that are drawn by class weight, and
"training" counts how often training rows and held-out rows are refused.
"""

import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from forecast_baselines import (
    TARGET_SIZE,
    TOLERANCE,
    ForecastMethod,
    SizeForecast,
    compute_error,
    compute_error_curve,
    forecast_inverse_size_fit,
    forecast_lopes,
    forecast_no_change,
    forecast_with_diagnose,
    load_reweighting_method,
)
from measuring import iter_panel_datasets, print_table, time_call
from panel_members import MEMBER_TRAINERS
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
)
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from ensemble_boundaries import (
    PartitionEnsembleClassifier,
    diagnose,
    diagnose_model,
    outputs_of,
)
from ensemble_boundaries.diagnostics.training_rows import check_held_out
from ensemble_boundaries.diagnostics.wrappers import unwrap_model

PANEL_GROUPS = {"seen": ("exploring", "confirming"), "classic": ("classic",)}
# Forecasts start from the first TARGET_SIZE members; the rest form 3 new ensembles.
N_MEMBERS = 4 * TARGET_SIZE
N_FORECASTS_BY_SIZE = {10: 20, 50: 6}
MAX_TRAINING_SAMPLES = 500
MAX_TEST_SAMPLES = 2000
SMALL_TABLE_SAMPLES = 100
# With fewer samples, sampling noise alone moves the true gap by about TOLERANCE.
MIN_SAMPLES_FOR_GAPS = 1000
OUT_OF_BAG_FRACTION = np.exp(-1)
METHODS_WITHOUT_MASK_SUPPORT = ("Reweighting", "a + b/N")
MODELS_TO_CHECK = {
    "Forest": RandomForestClassifier(),
    "Forest, `max_samples=0.5`": RandomForestClassifier(max_samples=0.5),
    "Forest, `min_samples_leaf=5`": RandomForestClassifier(min_samples_leaf=5),
    "Extra trees": ExtraTreesClassifier(20),
    "10 bagged trees": BaggingClassifier(),
    "Our estimator": PartitionEnsembleClassifier(5, epochs=4),
}


class Case(NamedTuple):
    """The input to one forecast, and the ground truth for scoring it.

    Attributes
    ----------
    scenario : str
        Type of ensemble and of evaluation samples.
    n_members : int
        Nominal number of members per sample.
    outputs : ndarray of shape (n_samples, ensemble_size, n_classes)
        Member probabilities, zeroed where a member is in bag.
    y : ndarray of shape (n_samples,)
        True class indices.
    target_errors : list of float
        Error rates of new ensembles of `TARGET_SIZE` members, on the same samples.
    gaps : ndarray of shape (N_MEMBERS,) or None
        Error rate of 1, 2, … members minus that of all, on all held-out samples.
    """

    scenario: str
    n_members: int
    outputs: np.ndarray
    y: np.ndarray
    target_errors: list[float]
    gaps: np.ndarray | None


def split_indices(y: np.ndarray, max_train_size: int) -> tuple[list[int], list[int]]:
    train_size = min(len(y) // 2, max_train_size)
    train, test = train_test_split(
        range(len(y)), train_size=train_size, stratify=y, random_state=0
    )
    return train, test[:MAX_TEST_SAMPLES]


def compute_gaps(outputs: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    if len(y) < MIN_SAMPLES_FOR_GAPS:
        return None
    errors = compute_error_curve(outputs, y)
    return errors - errors[-1]


def iter_held_out_cases(X: np.ndarray, y: np.ndarray, small: bool) -> Iterator[Case]:
    """Yield cases for each ensemble type. If `small`, each has new test samples."""
    max_train_size = SMALL_TABLE_SAMPLES if small else MAX_TRAINING_SAMPLES
    train, test = split_indices(y, max_train_size)
    rng = np.random.default_rng(0)
    for ensemble_type, fit_predict in MEMBER_TRAINERS.items():
        outputs = fit_predict(X[train], y[train], X[test], N_MEMBERS)
        gaps = compute_gaps(outputs, y[test])
        scenario = f"{ensemble_type}, small tables" if small else ensemble_type
        for n_members, n_forecasts in N_FORECASTS_BY_SIZE.items():
            for start in range(0, n_members * n_forecasts, n_members):
                indices = np.arange(len(test))
                if small:
                    indices = rng.permutation(indices)[:SMALL_TABLE_SAMPLES]
                labels = y[test][indices]
                n_ensembles = N_MEMBERS // TARGET_SIZE
                pool, *targets = np.split(outputs[indices], n_ensembles, axis=1)
                subset = pool[:, start : start + n_members]
                target_errors = [compute_error(target, labels) for target in targets]
                yield Case(scenario, n_members, subset, labels, target_errors, gaps)


def iter_out_of_bag_cases(X: np.ndarray, y: np.ndarray) -> Iterator[Case]:
    """Yield forests that have about 10 out-of-bag trees per training sample."""
    train, test = split_indices(y, MAX_TRAINING_SAMPLES)
    forest = RandomForestClassifier(N_MEMBERS, random_state=0).fit(X[train], y[train])
    gaps = compute_gaps(np.array(outputs_of(forest, X[test])), y[test])
    outputs = np.array(outputs_of(forest, X[train]))
    for tree_index, bag in enumerate(forest.estimators_samples_):
        outputs[bag, tree_index] = 0

    n_target_trees = round(TARGET_SIZE / OUT_OF_BAG_FRACTION)
    target_errors = [compute_error(outputs[:, -n_target_trees:], y[train])]
    n_trees = round(10 / OUT_OF_BAG_FRACTION)
    for start in range(0, N_MEMBERS - n_target_trees - n_trees, n_trees):
        subset = outputs[:, start : start + n_trees]
        yield Case("Forests, out of bag", 10, subset, y[train], target_errors, gaps)


def score_forecast(forecast: SizeForecast, case: Case) -> dict[str, float]:
    """Score one forecast, in percentage points. NaN marks an inapplicable score."""
    targets = np.array(case.target_errors)
    excess = np.maximum(0, np.maximum(forecast.low - targets, targets - forecast.high))
    width = forecast.high - forecast.low
    scores = {
        "absolute_error": 100 * np.abs(forecast.error - targets).mean(),
        "coverage": np.nan if np.isnan(width) else 100 * np.mean(excess < 1e-12),
        "width": 100 * width,
        # Winkler's score for a 95 % interval, which the true interval minimises.
        "winkler_score": 100 * (width + 40 * excess.mean()),
    }
    if case.gaps is not None and not np.isnan(forecast.members_needed):
        size = min(int(forecast.members_needed), N_MEMBERS)
        scores["sufficient"] = 100 * float(case.gaps[size - 1] <= TOLERANCE)
        scores["members_needed"] = forecast.members_needed
    return scores


def score_methods(suite: str, methods: dict[str, ForecastMethod]) -> pd.DataFrame:
    records = []
    for group in PANEL_GROUPS[suite]:
        for dataset, X, y in iter_panel_datasets(group):
            print(dataset, file=sys.stderr, flush=True)
            cases = [
                *iter_held_out_cases(X, y, small=False),
                *iter_held_out_cases(X, y, small=True),
                *iter_out_of_bag_cases(X, y),
            ]
            for case in cases:
                is_masked = "out of bag" in case.scenario
                for method_name, method in methods.items():
                    if is_masked and method_name in METHODS_WITHOUT_MASK_SUPPORT:
                        continue
                    keys = {
                        "scenario": case.scenario,
                        "n_members": case.n_members,
                        "dataset": dataset,
                        "method": method_name,
                    }
                    forecast = method(case.outputs, case.y)
                    records.append(keys | score_forecast(forecast, case))
    return pd.DataFrame(records)


def format_cell(value: float, template: str) -> str:
    return "" if np.isnan(value) else template.format(value)


def format_scores(scores: pd.DataFrame, reference_scores: pd.DataFrame) -> list[str]:
    """Summarise one method in one scenario; `reference_scores` are `diagnose`'s."""
    errors = scores.groupby("dataset").absolute_error.mean()
    reference_errors = reference_scores.groupby("dataset").absolute_error.mean()
    n_wins = np.sum(reference_errors < errors)
    is_reference = scores.method.iloc[0] == "diagnose"
    return [
        format_cell(scores.absolute_error.mean(), "{:.2f}"),
        "" if is_reference else f"{n_wins} of {len(reference_errors)}",
        format_cell(scores.coverage.mean(), "{:.1f} %"),
        format_cell(scores.width.mean(), "{:.1f}"),
        format_cell(scores.winkler_score.mean(), "{:.1f}"),
        format_cell(scores.members_needed.dropna().median(), "{:.0f}"),
        format_cell(scores.sufficient.mean(), "{:.0f} %"),
    ]


def print_scores(table: pd.DataFrame, suite: str) -> None:
    header = ["", "Method", "Mean absolute error", "`diagnose` is better on"]
    header += ["Coverage", "Width", "Winkler score", "Members needed", "Sufficient"]
    for n_members, size_scores in table.groupby("n_members"):
        reference_scores = size_scores[size_scores.method == "diagnose"]
        groups = size_scores.groupby(["scenario", "method"], sort=False)
        rows = []
        for (scenario, method_name), scores in groups:
            reference = reference_scores[reference_scores.scenario == scenario]
            rows.append([scenario, method_name, *format_scores(scores, reference)])
        title = f"From {n_members} members to {TARGET_SIZE} on the {suite} sets"
        print_table(f"{title}, in points", header, rows)
    n_datasets = table.dropna(subset="sufficient").groupby("scenario").dataset.nunique()
    print(f"\nData sets behind the last two columns: {n_datasets.to_dict()}")


def benchmark_forecasts(suite: str) -> None:
    with tempfile.TemporaryDirectory() as directory:
        methods = {
            "diagnose": forecast_with_diagnose,
            "No change": forecast_no_change,
            "a + b/N": forecast_inverse_size_fit,
            "Lopes, 2σ": partial(forecast_lopes, n_sigmas=1.96),
            "Lopes, 3σ": partial(forecast_lopes, n_sigmas=3),
            "Reweighting": load_reweighting_method(Path(directory, "clone")),
        }
        print_scores(score_methods(suite, methods), suite)


def benchmark_speed() -> None:
    """Time a diagnosis of 500 trees on 100,000 samples, against `predict_proba`."""
    X, y = make_classification(110_000, n_informative=8, flip_y=0.05, random_state=0)
    X_test, y_test = X[10_000:], y[10_000:]

    def run_diagnose_model(forest: RandomForestClassifier) -> tuple[float, int]:
        diagnosis = diagnose_model(forest, X_test, y_test)
        return diagnosis.forecast(1000), diagnosis.members_needed

    def run_diagnose(outputs: np.ndarray) -> tuple[float, int]:
        diagnosis = diagnose(outputs, y_test)
        return diagnosis.forecast(1000), diagnosis.members_needed

    rows = []
    for n_train, max_depth in ((10_000, None), (1000, None), (1000, 5)):
        forest = RandomForestClassifier(500, max_depth=max_depth, random_state=0)
        forest.fit(X[:n_train], y[:n_train])
        predict_time = min(time_call(forest.predict_proba, X_test)[0] for _ in range(3))
        model_time = min(time_call(run_diagnose_model, forest)[0] for _ in range(3))
        array_time, _ = time_call(
            run_diagnose, np.array(outputs_of(forest, X_test), order="C")
        )
        label = f"{n_train:,} rows" + (f", depth {max_depth}" if max_depth else "")
        values = (predict_time, model_time, model_time / predict_time, array_time)
        rows.append([label, *(f"{value:.1f}" for value in values)])
    header = ["Fitted on", "`predict_proba`", "`diagnose_model`", "Ratio", "`diagnose`"]
    print_table("Seconds for 500 trees and 100,000 rows, on one core", header, rows)


def benchmark_memory() -> None:
    """Measure the peak memory of `diagnose`, beyond that of its input."""
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 100_000)
    sigmoids = rng.random((len(y), 200), np.float32) * 0.8
    sigmoids[y == 1] += 0.2
    probabilities = np.stack([1 - sigmoids, sigmoids], axis=2)
    mask = rng.random(sigmoids.shape) < 0.63
    formats = {
        "Probabilities": probabilities,
        "Sigmoid outputs": sigmoids,
        "Labels": sigmoids.round().astype(np.int8),
        "Masked sigmoid outputs": np.ma.array(sigmoids, mask=mask),
        "A list of float32 sigmoid outputs": list(sigmoids.T),
    }
    rows = []
    for name, outputs in formats.items():
        tracemalloc.start()
        repr(diagnose(outputs, y))
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        n_outputs = probabilities.size if outputs is probabilities else sigmoids.size
        rows.append([name, f"{peak_bytes / n_outputs:.1f}"])
    print_table(
        "Peak memory for 200 members and 100,000 rows", ["", "Bytes per output"], rows
    )


def benchmark_weighted_bags() -> None:
    """Forecast from 50 class-weighted trees the out-of-bag error of 500 others."""
    records = []
    for _, X, y in iter_panel_datasets("classic"):
        train, _ = split_indices(y, MAX_TRAINING_SAMPLES)
        forest = RandomForestClassifier(700, class_weight="balanced", random_state=0)
        forest.fit(X[train], y[train])
        outputs = np.ma.array(outputs_of(forest, X[train]), copy=True)
        for tree_index, bag in enumerate(forest.estimators_samples_):
            outputs[bag, tree_index] = np.ma.masked
        target = compute_error(outputs[:, 200:].filled(0), y[train])
        for start in range(0, 200, 50):
            try:
                diagnosis = diagnose(outputs[:, start : start + 50], y[train], [0, 1])
            except ValueError:
                records.append({"Refused": 1})
                continue
            size = round(500 * diagnosis.members_per_row / 50)
            low, high = diagnosis.interval(size)
            difference = diagnosis.forecast(size) - target
            records.append(
                {
                    "Refused": 0,
                    "Bias": difference,
                    "Mean absolute error": abs(difference),
                    "Coverage": float(low <= target <= high),
                    "Width": high - low,
                }
            )
    means = 100 * pd.DataFrame(records).mean()
    print_table(
        "Class-weighted bags, in points and %", list(means.index), [means.round(2)]
    )


def is_refused(model: object, X: np.ndarray, y: np.ndarray) -> bool:
    try:
        check_held_out([unwrap_model(model, X)], y)
    except ValueError:
        return True
    return False


def benchmark_training_rows() -> None:
    """Count the classic sets on which each selection of rows is refused."""
    rng = np.random.default_rng(0)
    records = []
    for _, X, y in iter_panel_datasets("classic"):
        train, test = split_indices(y, MAX_TRAINING_SAMPLES)
        shuffled = rng.permutation(train)
        selections = {
            "Held out": test,
            "50 held out": test[:50],
            "Training": train,
            "Shuffled": shuffled,
            "A random third": shuffled[: len(train) // 3],
            "With held-out rows": rng.permutation([*train, *test[: len(train) // 3]]),
        }
        for name, template in MODELS_TO_CHECK.items():
            model = clone(template).set_params(random_state=0).fit(X[train], y[train])
            refusals = {
                selection: is_refused(model, X[indices], y[indices])
                for selection, indices in selections.items()
            }
            records.append({"model": name} | refusals)
    counts = pd.DataFrame(records).groupby("model", sort=False).sum()
    print_table("Sets refused", ["", *counts.columns], counts.itertuples())


OTHER_SUITES = {
    "speed": benchmark_speed,
    "memory": benchmark_memory,
    "weighted": benchmark_weighted_bags,
    "training": benchmark_training_rows,
}

if __name__ == "__main__":
    with threadpool_limits(1):
        for suite in sys.argv[1:] or ["seen", "speed"]:
            if suite in OTHER_SUITES:
                OTHER_SUITES[suite]()
            else:
                benchmark_forecasts(suite)
