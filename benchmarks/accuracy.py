"""Test error and log-loss of `PartitionEnsembleClassifier`.

Usage: accuracy.py [classic | leaving_out | rare]

`classic` compares the defaults with scikit-learn's models, on data sets that were not
used for tuning. `leaving_out` compares the exclusion strategies on the tuning sets.
`rare` compares the probabilities of a rare class with logistic regression's.
"""

import sys
import warnings
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from measuring import iter_panel_datasets, print_table
from problems import (
    RISK_FUNCTIONS,
    NamedDatasets,
    draw_rare_class_posteriors,
    iter_classic_multiclass_datasets,
    iter_tuning_datasets,
)
from scipy.special import rel_entr
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ensemble_boundaries import PartitionEnsembleClassifier
from ensemble_boundaries.stats.estimates import estimate_mean

Models = Mapping[str, BaseEstimator]

N_SPLITS = 5
MAX_TRAINING_SAMPLES = 1000
# Training rows, features, classes and the rare class's prevalence.
RARE_CLASS_SHAPES = (
    (20_000, 3, 2, 0.002),
    (5000, 3, 2, 0.01),
    (5000, 30, 2, 0.01),
    (5000, 3, 4, 0.01),
    (1000, 10, 2, 0.03),
    (500, 10, 2, 0.1),
    (5000, 10, 2, 0.1),
)
RARE_CLASS_SEEDS = range(100, 105)
N_RARE_CLASS_TEST_SAMPLES = 10_000

make_ensemble = partial(PartitionEnsembleClassifier, random_state=0)


def add_preprocessing(model: BaseEstimator) -> BaseEstimator:
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)


COMPARED_MODELS = {
    "Our defaults": make_ensemble(),
    "Ours, with the ICS left out": make_ensemble(leave_out="ics"),
    "Random forest": RandomForestClassifier(random_state=0),
    "Gradient boosting": HistGradientBoostingClassifier(random_state=0),
    "Logistic regression": add_preprocessing(LogisticRegression(max_iter=1000)),
    "Plain network": add_preprocessing(MLPClassifier(random_state=0)),
}
EXCLUSION_MODELS = {
    "nothing": make_ensemble(leave_out="nothing"),
    "all, k = 3": make_ensemble(leave_out="all", k=3),
    "all, k = 5": make_ensemble(leave_out="all", k=5),
    "all, k = 10": make_ensemble(leave_out="all", k=10),
    "ics, k = 10": make_ensemble(leave_out="ics", k=10),
    "out_of_bag, k = 2": make_ensemble(leave_out="out_of_bag", k=2),
}


def score_dataset(
    models: Models, dataset: str, X: np.ndarray, y: np.ndarray
) -> list[dict]:
    """Return each model's test error (%) and log-loss on each split of a data set."""
    warnings.simplefilter("ignore")
    train_size = min(len(y) // 2, MAX_TRAINING_SAMPLES)
    splitter = StratifiedShuffleSplit(N_SPLITS, train_size=train_size, random_state=0)
    records = []
    for train, test in splitter.split(X, y):
        for name, model in models.items():
            probabilities = clone(model).fit(X[train], y[train]).predict_proba(X[test])
            record = {"model": name, "dataset": dataset}
            record["error"] = 100 * np.mean(probabilities.argmax(axis=1) != y[test])
            record["loss"] = log_loss(y[test], probabilities)
            records.append(record)
    return records


def score_models(models: Models, datasets: NamedDatasets) -> pd.DataFrame:
    """Return the mean `error` and `loss`, each of shape (n_datasets, n_models)."""
    jobs = (delayed(score_dataset)(models, *dataset) for dataset in datasets)
    batches = Parallel(n_jobs=-1)(jobs)
    scores = pd.DataFrame([record for batch in batches for record in batch])
    return scores.pivot_table(["error", "loss"], "dataset", "model", sort=False)


def print_comparison(title: str, scores: pd.DataFrame) -> None:
    """Print each model's scores and its paired difference from the first model."""
    errors = scores["error"]
    reference_name = errors.columns[0]
    rows = []
    for name in errors:
        differences = errors[name] - errors[reference_name]
        low, high = estimate_mean(differences).compute_interval()
        row = [name, f"{errors[name].mean():.2f}", f"{low:+.2f} to {high:+.2f}"]
        row.append(f"{np.sum(differences < 0)} of {len(differences)}")
        row.append(f"{scores['loss'][name].mean():.3f}")
        rows.append(row)
    header = ["Model", "Test error (%)", "Difference from the first (95 % interval)"]
    print_table(title, [*header, "Beats the first on", "Log-loss"], rows)


def print_by_dataset(title: str, scores: pd.DataFrame) -> None:
    rows = []
    for dataset, values in scores.iterrows():
        rows.append([dataset, *(f"{value:.2f}" for value in values)])
    print_table(title, ["Data", *scores.columns], rows)


def compare_with_baselines() -> None:
    binary_scores = score_models(COMPARED_MODELS, iter_panel_datasets("classic"))
    print_comparison("Classic group, two classes", binary_scores)
    print_by_dataset("Two-class test errors (%)", binary_scores["error"])

    multiclass_datasets = iter_classic_multiclass_datasets()
    multiclass_scores = score_models(COMPARED_MODELS, multiclass_datasets)
    print_comparison("Classic group, original classes", multiclass_scores)
    print_by_dataset("Multiclass test errors (%)", multiclass_scores["error"])
    losses = multiclass_scores["loss"]
    print_by_dataset("Multiclass log-losses", losses)
    best_loss = losses[["Random forest", "Plain network"]].min(axis=1).mean()
    print(f"\nMean log-loss of the better of forest and network: {best_loss:.3f}")


def compare_exclusion_strategies() -> None:
    scores = score_models(EXCLUSION_MODELS, iter_tuning_datasets())
    print_comparison("Exclusion strategies", scores)
    print_by_dataset("Test errors (%)", scores["error"])
    print_by_dataset("Log-losses", scores["loss"])


def score_rare_class(shape: tuple, risk: str, seed: int) -> list[float]:
    """Return our gain and logistic regression's, on one generated table.

    A gain is the base rate's expected log-loss minus the model's, for the rare class
    against the rest. It is divided by the gain of the true probabilities.
    """
    n_train, n_features, n_classes, prevalence = shape
    rng = np.random.default_rng(seed)
    n_samples = n_train + N_RARE_CLASS_TEST_SAMPLES
    X, posteriors = draw_rare_class_posteriors(
        (n_samples, n_features), n_classes, prevalence, risk, rng
    )
    y = rng.multinomial(1, posteriors[:n_train]).argmax(axis=1)
    true_risks = posteriors[n_train:, -1]

    def compute_excess_loss(risks: np.ndarray | float) -> float:
        return np.mean(
            rel_entr(true_risks, risks) + rel_entr(1 - true_risks, 1 - risks)
        )

    best_gain = compute_excess_loss(np.mean(y == n_classes - 1))
    gains = []
    for name in ("Our defaults", "Logistic regression"):
        model = clone(COMPARED_MODELS[name]).fit(X[:n_train], y)
        risks = model.predict_proba(X[n_train:])[:, -1]
        gains.append(1 - compute_excess_loss(risks) / best_gain)
    return gains


def compare_rare_class_probabilities() -> None:
    rows = []
    for shape in RARE_CLASS_SHAPES:
        n_train, n_features, n_classes, prevalence = shape
        row = [f"{n_train:,} × {n_features}", n_classes, f"{100 * prevalence:g}"]
        for risk in RISK_FUNCTIONS:
            gains = [score_rare_class(shape, risk, seed) for seed in RARE_CLASS_SEEDS]
            our_gain, baseline_gain = 100 * np.mean(gains, axis=0)
            row.append(f"{our_gain:.0f} ({baseline_gain:.0f})")
        rows.append(row)
    title = "Our log-loss gain (logistic regression's), in % of the best possible"
    header = ["Rows × features", "Classes", "Prevalence (%)", *RISK_FUNCTIONS]
    print_table(title, header, rows)


if __name__ == "__main__":
    if sys.argv[1:] == ["leaving_out"]:
        compare_exclusion_strategies()
    elif sys.argv[1:] == ["rare"]:
        compare_rare_class_probabilities()
    else:
        compare_with_baselines()
