"""Degenerate data must give finite and accurate results."""

import numpy as np
import pandas as pd
import pytest
from studies_helpers import run_analysis_studies

from ensemble_boundaries import PartitionEnsembleClassifier
from ensemble_boundaries.analysis.row_votes import compute_row_votes
from ensemble_boundaries.analysis.studies import build_schedule
from ensemble_boundaries.analysis.summary import build_comparison_table
from ensemble_boundaries.datasets.sources import Sample
from ensemble_boundaries.networks import MLP, nguyen_widrow, train
from ensemble_boundaries.provenance.result_files import write_result
from ensemble_boundaries.utils.seeds import Seed


def insert_outlier(X, y):
    X = X.copy()
    X[5, 1] = 1e12
    return X, y


def add_conflicting_labels(X, y):
    return np.vstack([X[:61], X[:3]]), np.append(y[:61], 1 - y[:3])


# Each transforms X of shape (64, 3) and labels y that the first feature determines.
TRANSFORMS = {
    "constant columns": lambda X, y: (X * [1, 0, 0] + [0, 0.1, 1e12 / 3], y),
    "all-NaN column": lambda X, y: (X * [1, 1, np.nan], y),
    "duplicate columns": lambda X, y: (X[:, [0, 0, 0]], y),
    "large offset": lambda X, y: (X + 1e12, y),
    "extreme scales": lambda X, y: (X * [1e12, 1e-12, 1e200], y),
    "one outlier": insert_outlier,
    "conflicting labels": add_conflicting_labels,
    "singleton class": lambda X, y: (X, np.append(2, y[1:])),
    "unanimous members": lambda X, y: (X + 50 * y[:, None], y),
    "more weights than samples": lambda X, y: (X[:10], y[:10]),
}


@pytest.fixture(params=TRANSFORMS)
def degenerate_data(request, rng):
    y = np.arange(64) % 2
    X = rng.normal(size=(64, 3)) + np.outer(y, [6, 0, 0])
    return TRANSFORMS[request.param](X, y)


@pytest.mark.parametrize("combiner", ["vote", "weighted"])
def test_estimator_is_accurate_and_finite(degenerate_data, combiner):
    X, y = degenerate_data
    model = PartitionEnsembleClassifier(
        10, k=10, recursions=3, combiner=combiner, random_state=0
    )
    model.fit(X, y)
    assert model.score(X, y) > 0.9
    assert np.isfinite(model.weights_).all()
    assert np.isfinite(model.predict_proba(X)).all()
    assert np.isfinite(pd.DataFrame(model.history_)).all(axis=None)


@pytest.mark.slow
def test_analysis_results_have_no_nan(tmp_path, degenerate_data):
    X, y = degenerate_data
    settings = {"hidden": 4, "epochs": [8, 8], "k": 10}
    study_rows = run_analysis_studies(
        tmp_path, X, y, settings, n_members=10, n_repeats=3, seed=0
    )
    assert not build_comparison_table(study_rows).isna().any(axis=None)
    # The other baselines get no outlier clipping, so their errors may be high.
    is_network = ~study_rows.method.isin(["majority", "logistic", "forest"])
    assert study_rows.train_vote[is_network].max() < 0.2

    schedule = build_schedule(settings)
    row_votes = compute_row_votes(Sample(X, y, y), schedule, settings["k"], 10, Seed(0))
    assert (row_votes["votes"].sum(axis=1) == 10).all()


def test_table_with_nan_is_not_written(tmp_path):
    table = pd.DataFrame({"a": [1], "b": [np.nan]})
    with pytest.raises(ValueError, match=r"NaN in \['b'"):
        write_result(table, tmp_path / "table.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_training_continues_after_singular_system(rng, precision):
    inputs = np.repeat(rng.normal(size=(50, 1)), 3, axis=1) * 1e4
    targets = np.sign(inputs[:, 0])
    initial_weights = nguyen_widrow(inputs, 4, 10, rng)

    def compute_squared_errors(epochs):
        ensemble = train(
            MLP(), initial_weights, inputs, targets, epochs, precision=precision
        )
        return np.sum((ensemble.outputs(inputs) - targets[:, None]) ** 2, axis=0)

    initial_errors = compute_squared_errors(0)
    final_errors = compute_squared_errors(40)
    assert (final_errors < initial_errors).all()
    assert np.median(final_errors) < 1
