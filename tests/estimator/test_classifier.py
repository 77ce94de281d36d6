import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_wine, make_blobs
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.estimator_checks import check_estimator

from ensemble_boundaries import PartitionEnsembleClassifier, spectral
from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.ensemble.output_codes import (
    decode_probabilities,
    make_output_code,
)
from ensemble_boundaries.estimator.parameters import compute_training_weights
from ensemble_boundaries.networks import train
from ensemble_boundaries.utils.limits import LIMITS, Limit


def make_classifier(**parameters):
    """Make a small, seeded estimator."""
    defaults = {"n_members": 10, "random_state": 0}
    return PartitionEnsembleClassifier(**(defaults | parameters))


@pytest.fixture
def circle_data(rng):
    return CIRCLE_PROBLEM.sample_patterns(200, rng)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_sklearn_estimator_checks():
    # As in bagging, repeated rows are excluded one by one, but a weighted row as a
    # whole.
    expected_failures = {
        f"check_sample_weight_equivalence_on_{layout}_data": "random exclusion of rows"
        for layout in ("dense", "sparse")
    }
    results = check_estimator(
        PartitionEnsembleClassifier(),
        on_fail=None,
        expected_failed_checks=expected_failures,
    )
    failures = [
        (result["check_name"], result["exception"])
        for result in results
        if result["status"] == "failed"
    ]
    assert failures == []
    assert len(results) > 40


@pytest.mark.parametrize(
    "combiner", ["smoothed", "vote", "weighted", "average", "median"]
)
def test_combiner_matches_formula_and_nears_bayes_error(circle_data, rng, combiner):
    model = make_classifier(combiner=combiner).fit(*circle_data)
    test_error = 1 - model.score(*CIRCLE_PROBLEM.sample_patterns(5000, rng))
    assert test_error < CIRCLE_PROBLEM.compute_bayes_error() + 0.04

    outputs = model.member_outputs(circle_data.inputs)
    net_inputs = outputs @ model.perceptrons_[0, :-1] + model.perceptrons_[0, -1]
    expected = {
        "vote": (outputs > 0).mean(axis=1),
        "smoothed": 0.5 + 0.97 * outputs.mean(axis=1) / 2,
        "average": (1 + outputs.mean(axis=1)) / 2,
        "median": (1 + np.median(outputs, axis=1)) / 2,
        "weighted": (1 + np.tanh(net_inputs)) / 2,
    }
    probabilities = model.predict_proba(circle_data.inputs)
    assert_allclose(probabilities[:, 1], expected[combiner], atol=1e-6)


def test_partition_and_history_attributes(circle_data):
    model = make_classifier(hidden=[4, 4, 4], epochs=[16, 8, 4], combiner="vote")
    model.fit(*circle_data)
    expected = spectral.partition(model.member_outputs_ > 0, circle_data.labels)
    assert_array_equal(model.ics_, expected.ics)
    assert_array_equal(model.subsets_ == 2, expected.second.taken)

    history = pd.DataFrame(model.history_)
    assert history.epochs.tolist() == [16, 8, 4]
    assert history.ics_fraction.iloc[-1] == model.ics_.mean()
    assert history.train_vote.iloc[-1] == pytest.approx(1 - model.score(*circle_data))


@pytest.mark.parametrize("outlier", [9999, -1e12])
@pytest.mark.slow
def test_soft_clipping_preserves_accuracy_with_outliers(circle_data, rng, outlier):
    X, y = circle_data
    test_data = CIRCLE_PROBLEM.sample_patterns(3000, rng)
    X_with_outliers = X.copy()
    X_with_outliers[:3, 0] = outlier

    clean_accuracy = make_classifier().fit(X, y).score(*test_data)
    clipped_model = make_classifier().fit(X_with_outliers, y)
    unclipped_model = make_classifier(clip=False).fit(X_with_outliers, y)
    assert clipped_model.score(*test_data) > clean_accuracy - 0.02
    assert unclipped_model.score(*test_data) < clean_accuracy - 0.05


def test_weighting_increases_rare_class_predictions(rng):
    y = np.arange(400) < 24
    X = rng.normal(size=(400, 2)) + 1.6 * y[:, None]
    unweighted = make_classifier().fit(X, y)
    balanced = make_classifier(class_weight="balanced").fit(X, y)
    assert balanced.predict(X).sum() > 1.2 * unweighted.predict(X).sum()
    assert unweighted.set_params(combiner="weighted").predict(X[y]).mean() > 0.3

    sample_weighted = make_classifier().fit(X, y, sample_weight=np.where(y, 376, 24))
    assert_allclose(
        sample_weighted.predict_proba(X), balanced.predict_proba(X), atol=0.02
    )


def test_zero_weight_is_equivalent_to_removing_sample(circle_data):
    X, y = circle_data
    has_weight = np.arange(200) >= 50
    noisy_labels = y ^ ~has_weight
    weighted = make_classifier().fit(X, noisy_labels, sample_weight=3 * has_weight)
    filtered = make_classifier().fit(X[has_weight], y[has_weight])
    assert_array_equal(weighted.weights_, filtered.weights_)
    assert_array_equal(weighted.subsets_, np.r_[[-1] * 50, filtered.subsets_])


@pytest.mark.parametrize(
    ("fit_parameters", "expected_message"),
    [
        ({"sample_weight": -np.ones(200)}, "sample_weight must not be negative"),
        ({"sample_weight": np.ones(3)}, r"sample_weight .* \(200,\), got \(3,\)"),
        ({"groups": np.arange(3)}, r"groups .* \(200,\), got \(3,\)"),
    ],
)
def test_invalid_fit_parameter_raises(circle_data, fit_parameters, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        make_classifier().fit(*circle_data, **fit_parameters)


def test_balanced_weights_match_sklearn(rng):
    labels = np.arange(60) % 3
    sample_weight = rng.uniform(0, 1, 60) * (1 + 9 * (labels == 0))
    class_weights = compute_class_weight(
        "balanced", classes=np.arange(3), y=labels, sample_weight=sample_weight
    )
    expected = sample_weight * class_weights[labels]
    actual = compute_training_weights(labels, "balanced", sample_weight)
    assert_allclose(actual, expected / expected.mean())


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("combiner", ["calibrated", "smoothed", "weighted"])
def test_zero_weight_class_has_zero_probability(rng, class_weight, combiner):
    y = np.arange(90) % 3
    X = rng.normal(size=(90, 2)) + 5 * y[:, None]
    model = make_classifier(class_weight=class_weight, combiner=combiner)
    probabilities = model.fit(X, y, sample_weight=y != 1).predict_proba(X)
    assert model.classes_.tolist() == [0, 1, 2]
    assert not probabilities[:, 1].any()
    assert_allclose(probabilities.sum(axis=1), 1)
    assert model.score(X[y != 1], y[y != 1]) == 1


def test_leave_out_selects_excluded_samples(circle_data, monkeypatch):
    exclusion_masks = []

    def record_and_train(
        architecture, initial_weights, inputs, targets, epochs, pattern_weights, exact
    ):
        exclusion_masks.append(pattern_weights == 0)
        arguments = (architecture, initial_weights, inputs, targets, epochs)
        return train(*arguments, pattern_weights, exact=exact)

    def compute_excluded_fractions(**parameters):
        """Return, per recursion, the fraction of samples that some member excludes."""
        exclusion_masks.clear()
        make_classifier(**parameters).fit(*circle_data)
        return [mask.any(axis=1).mean() for mask in exclusion_masks]

    monkeypatch.setattr(
        "ensemble_boundaries.ensemble.recursion.train", record_and_train
    )
    assert compute_excluded_fractions() == [1]
    assert exclusion_masks[0].mean() == 1 / 10
    assert compute_excluded_fractions(leave_out="nothing") == [0]
    assert compute_excluded_fractions(k=math.inf) == [0]

    first_fraction, second_fraction = compute_excluded_fractions(leave_out="out_of_bag")
    assert first_fraction == 1
    assert 0 < second_fraction < 0.4

    ics = make_classifier(leave_out="ics", recursions=1).fit(*circle_data).ics_
    assert compute_excluded_fractions(leave_out="ics") == [0, ics.mean()]
    assert_array_equal(exclusion_masks[1].any(axis=1), ics)


@pytest.mark.slow
def test_multiclass_log_loss_is_close_to_mlp():
    X, y = make_blobs(1500, 6, centers=11, cluster_std=3, random_state=0)

    def compute_test_loss(model):
        model.fit(X[:400], y[:400])
        return log_loss(y[400:], model.predict_proba(X[400:]))

    calibrated_loss = compute_test_loss(make_classifier())
    smoothed_loss = compute_test_loss(make_classifier(combiner="smoothed"))
    mlp_loss = compute_test_loss(MLPClassifier(max_iter=2000, random_state=0))
    assert calibrated_loss < 1.1 * mlp_loss
    assert calibrated_loss < 0.8 * smoothed_loss


def test_groups_prevent_overconfidence_on_duplicates(rng):
    subjects = np.repeat(np.arange(40), 5)
    X = rng.normal(size=(40, 8))[subjects]
    y = subjects % 2
    assert make_classifier().fit(X, y, groups=subjects).sharpness_ < 0.5
    assert make_classifier().fit(X, y).sharpness_ > 1


@pytest.mark.slow
def test_grid_search_and_pipeline_on_raw_dataframe():
    X, classes = load_wine(return_X_y=True, as_frame=True)
    y = classes.map({0: "Barolo", 1: "Grignolino", 2: "Barbera"})
    X.iloc[::7, 3] = np.nan
    parameter_grid = {"partitionensembleclassifier__k": [2, math.inf]}
    search = GridSearchCV(make_pipeline(make_classifier()), parameter_grid, cv=3)
    assert search.fit(X, y).best_score_ > 0.9
    assert search.best_estimator_[0].member_outputs_.shape == (178, 10, 3)

    X_imputed = X.fillna(0)
    pipeline = make_pipeline(PCA(2), make_classifier()).fit(X_imputed, y)
    assert pipeline.score(X_imputed, y) > 0.6


@pytest.mark.parametrize("n_rare_categories", [1, 4])
def test_sparse_input_gives_same_result_as_dense(rng, monkeypatch, n_rare_categories):
    categories = rng.integers(0, 8, (300, 2))
    y = categories[:, 0] < n_rare_categories
    X = OneHotEncoder().fit_transform(categories)
    sample_weight = np.arange(300) > 9
    dense_model = make_classifier().fit(X.toarray(), y, sample_weight)
    expected = dense_model.predict_proba(X.toarray())
    model = make_classifier().fit(X, y, sample_weight)
    assert_array_equal(model.predict_proba(X.tocoo()), expected)

    # Beyond the limit, prediction densifies the rows in chunks.
    monkeypatch.setitem(LIMITS, "cells", Limit(1000, ""))
    assert_allclose(model.predict_proba(X), expected, atol=1e-6)
    assert_allclose(model.member_outputs(X), dense_model.member_outputs_, atol=1e-5)


def test_sparse_input_is_checked_before_it_is_densified():
    X = sparse.eye_array(100_000, 10**9, format="csr")
    with pytest.raises(ValueError, match="features are more than the limit"):
        make_classifier().fit(X, np.arange(100_000) % 2)


def test_missing_values_are_imputed_with_training_median(circle_data):
    model = make_classifier().fit(*circle_data)
    X_with_nan = np.array([[np.nan, 0.5], [50, 0], [60, 0]])
    X_imputed = [[np.median(circle_data.inputs[:, 0]), 0.5]]
    assert_allclose(
        model.member_outputs(X_with_nan)[:1], model.member_outputs(X_imputed), atol=1e-5
    )


def test_pickle_references_only_public_estimator_path(circle_data):
    model = make_classifier().fit(*circle_data)
    pickled = pickle.dumps(model, protocol=0)
    # Protocol 0 stores a class as its module and name, on consecutive lines.
    class_paths = re.findall(rb"(ensemble_boundaries\S*)\n(\w+)", pickled)
    assert class_paths == [
        (b"ensemble_boundaries.estimator", b"PartitionEnsembleClassifier")
    ]
    X = circle_data.inputs
    assert_array_equal(pickle.loads(pickled).predict(X), model.predict(X))


@given(n_classes=st.integers(2, 64))
def test_output_code_separates_classes_and_decodes_exactly(n_classes):
    code = make_output_code(n_classes)
    hamming_distances = (code[:, None] != code).sum(axis=2)
    is_off_diagonal = ~np.eye(n_classes, dtype=bool)
    assert hamming_distances[is_off_diagonal].min() > code.shape[1] / 2
    # No two columns are equal up to sign, and none is constant.
    assert np.unique(code * code[0], axis=1).shape == code.shape
    assert (np.ptp(code, axis=0) == 2).all()

    probabilities = np.random.default_rng(n_classes).dirichlet(np.ones(n_classes))
    assert_allclose(decode_probabilities(code, probabilities @ code), probabilities)


@pytest.mark.parametrize(
    ("parameters", "expected_message"),
    [
        ({"k": 1}, "k must be an integer >= 2 or math.inf, got 1"),
        ({"k": 2.5}, "k must be"),
        ({"hidden": 0}, "hidden must be"),
        ({"epochs": [8, 2.5]}, "epochs must be"),
        ({"hidden": [2, 1], "recursions": 3}, "must agree"),
        ({"leave_out": "hard"}, "leave_out must be one of"),
        ({"clip": "hard"}, "clip must be one of"),
        ({"combiner": "mode"}, "combiner must be one of"),
        ({"hidden": 2000}, "8,001 weights in a member are more than the limit"),
        ({"n_members": 10**6}, "members are more than the limit"),
    ],
)
def test_invalid_parameter_raises(circle_data, parameters, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        make_classifier(**parameters).fit(*circle_data)


@pytest.mark.parametrize(
    ("shape", "n_classes", "parameters", "quantity"),
    [
        ((200_001, 1), 2, {}, "rows"),
        ((4, 1001), 2, {}, "features"),
        ((650, 1), 65, {}, "classes"),
        ((200_000, 1), 2, {"n_members": 1000}, "rows × members"),
        ((200_000, 1), 64, {}, "members × columns"),
        ((50_000, 1), 2, {"epochs": 10**6}, "seconds of estimated work"),
        ((50_000, 1), 2, {"hidden": 1500, "exact": True}, "seconds of estimated work"),
    ],
)
def test_exceeding_limit_raises(shape, n_classes, parameters, quantity):
    X = np.zeros(shape)
    y = np.arange(len(X)) % n_classes
    with pytest.raises(ValueError, match=f"{quantity} are more than the limit"):
        PartitionEnsembleClassifier(**parameters).fit(X, y)


@pytest.mark.parametrize(
    "value", [10**9, 10**18, 10**400], ids=["1e9", "1e18", "1e400"]
)
@pytest.mark.parametrize("name", ["recursions", "n_members", "hidden", "epochs", "k"])
def test_huge_parameter_raises_limit_error(circle_data, name, value):
    with pytest.raises(ValueError, match="more than the limit of"):
        make_classifier(**{name: value}).fit(*circle_data)


def test_collapsed_members_warn():
    with pytest.warns(ConvergenceWarning, match="Every member predicts a single class"):
        model = make_classifier().fit(np.ones((200, 2)), np.arange(200) < 50)
    assert model.history_["collapsed"].tolist() == [10]
    assert not model.predict(np.ones((1, 2))).any()


@pytest.mark.parametrize("n_features", [3, 30])
@pytest.mark.slow
def test_fit_is_independent_of_n_jobs(rng, monkeypatch, n_features):
    monkeypatch.setattr(
        "ensemble_boundaries.networks.ensemble._MAX_MEMBERS_PER_BLOCK", 3
    )
    monkeypatch.setattr("ensemble_boundaries.spectral.sensitivities._TILE_SIZE", 8)
    X = rng.normal(size=(90, n_features))
    y = rng.integers(0, 3, 90)
    serial = make_classifier(epochs=4, n_jobs=1).fit(X, y)
    parallel = make_classifier(epochs=4, n_jobs=3).fit(X, y)
    for name in ("weights_", "perceptrons_", "member_outputs_", "subsets_"):
        assert_array_equal(getattr(serial, name), getattr(parallel, name))
    assert_array_equal(serial.member_outputs(X), serial.member_outputs_)


def test_progress_bar_requires_verbose(circle_data, capsys):
    make_classifier().fit(*circle_data)
    assert not capsys.readouterr().err
    make_classifier().set_params(verbose=True).fit(*circle_data)
    assert re.search(r"100 % .* left", capsys.readouterr().err)
