"""Tests of threshold classifiers, supervised pipeline steps and imbalanced-learn."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder

from ensemble_boundaries import PartitionEnsembleClassifier, diagnose_model


@pytest.fixture
def dataset(rng):
    """X, y, X_test and y_test, with a fifth of the rows in class 1."""
    y = 1 * (rng.random(3600) < 0.2)
    X = rng.normal(size=(3600, 3)) + y[:, None]
    X[:, 2] = rng.integers(0, 30, 3600)
    return X[:600], y[:600], X[600:], y[600:]


@pytest.fixture
def imblearn():
    return pytest.importorskip("imblearn")


def make_forest(n_trees=30, **params):
    return RandomForestClassifier(n_trees, random_state=0, **params)


def assert_out_of_bag_matches_held_out(model, dataset):
    X, y, X_test, y_test = dataset
    model.fit(X, y)
    held_out = diagnose_model(model, X_test, y_test)
    assert held_out.error == pytest.approx(1 - model.score(X_test, y_test))
    out_of_bag = diagnose_model(model, X, y, out_of_bag=True)
    assert out_of_bag.forecast(30) == pytest.approx(held_out.forecast(30), abs=0.05)
    with pytest.raises(ValueError, match="out_of_bag=True"):
        diagnose_model(model, X, y)


@pytest.mark.parametrize(
    "model",
    [
        TunedThresholdClassifierCV(make_forest(), cv=2),
        FixedThresholdClassifier(make_forest(), threshold=0.1),
        FixedThresholdClassifier(make_forest(), threshold=0.95, pos_label=0),
    ],
)
def test_threshold_applies_out_of_bag(dataset, model):
    assert_out_of_bag_matches_held_out(model, dataset)


@pytest.mark.parametrize("pos_label", [0, 1])
@pytest.mark.parametrize(
    "estimator",
    [make_forest(), PartitionEnsembleClassifier(19, epochs=3, random_state=0)],
    ids=["forest", "partition"],
)
def test_threshold_applies_to_subsets(dataset, estimator, pos_label):
    X, y, X_test, y_test = dataset
    frozen = FrozenEstimator(estimator.fit(X, y))
    model = FixedThresholdClassifier(frozen, threshold=0.1, pos_label=pos_label)
    diagnosis = diagnose_model(model, X_test, y_test)
    assert diagnosis.error == pytest.approx(1 - model.score(X_test, y_test))
    assert diagnosis.forecast(17) == pytest.approx(diagnosis.error, abs=0.025)


def test_unsupported_threshold_names_its_cause(dataset):
    X, y, X_test, y_test = dataset
    with pytest.raises(NotFittedError):
        diagnose_model(TunedThresholdClassifierCV(make_forest()), X, y)
    model = FixedThresholdClassifier(
        BaggingClassifier(LogisticRegression()), response_method="decision_function"
    )
    with pytest.raises(TypeError, match="thresholds decision_function"):
        diagnose_model(model.fit(X, y), X_test, y_test)
    model = TunedThresholdClassifierCV(make_forest(), cv=0.3, refit=False)
    with pytest.raises(ValueError, match="refit=False"):
        diagnose_model(model.fit(X, y), X, y, out_of_bag=True)


def test_target_encoder_is_named_as_a_leak(dataset):
    X, y, X_test, y_test = dataset
    encoder = make_column_transformer((TargetEncoder(), [2]), remainder="passthrough")
    model = make_pipeline(encoder, make_forest()).fit(X, y)
    with pytest.raises(ValueError, match=r"TargetEncoder encodes.*own label"):
        diagnose_model(model, X, y, out_of_bag=True)
    with pytest.raises(ValueError, match="trained on"):
        diagnose_model(model, X, y)
    expected = pytest.approx(1 - model.score(X_test, y_test))
    assert diagnose_model(model, X_test, y_test).error == expected


def test_selection_from_many_columns_is_named_as_a_leak(rng, dataset):
    assert_out_of_bag_matches_held_out(
        make_pipeline(SelectKBest(k=2), make_forest()), dataset
    )
    X, y = rng.normal(size=(80, 2000)), np.arange(80) % 2
    model = make_pipeline(SelectKBest(), make_forest(oob_score=True)).fit(X, y)
    assert model[-1].oob_score_ > 0.7
    with pytest.raises(ValueError, match="SelectKBest fitted 2,000 columns"):
        diagnose_model(model, X, y, out_of_bag=True)


@pytest.mark.parametrize(
    "params",
    [{}, {"bootstrap": True, "replacement": False, "oob_score": True}],
    ids=["default", "bootstrap"],
)
def test_balanced_forest_has_out_of_bag_outputs(imblearn, dataset, params):
    forest_type = imblearn.ensemble.BalancedRandomForestClassifier
    model = forest_type(30, random_state=0, **params)
    assert_out_of_bag_matches_held_out(model, dataset)
    X, y, _, _ = dataset
    with pytest.raises(ValueError, match="rows that the model was fitted on"):
        diagnose_model(model, X[::-1], y[::-1], out_of_bag=True)


def test_balanced_forest_that_holds_a_whole_class_is_refused(imblearn, dataset):
    X, y, _, _ = dataset
    model = imblearn.ensemble.BalancedRandomForestClassifier(20, replacement=False)
    with pytest.raises(ValueError, match="rows of class 1"):
        diagnose_model(model.fit(X, y), X, y, out_of_bag=True)


def test_random_under_sampler_has_out_of_bag_outputs(imblearn, dataset):
    sampler = imblearn.under_sampling.RandomUnderSampler(random_state=0)
    model = imblearn.pipeline.make_pipeline(sampler, make_forest(oob_score=True))
    assert_out_of_bag_matches_held_out(model, dataset)


def test_smote_is_named_as_a_leak_unless_bagged(imblearn, dataset):
    X, y, _, _ = dataset
    sampler = imblearn.over_sampling.SMOTE(random_state=0)
    model = imblearn.pipeline.make_pipeline(sampler, make_forest()).fit(X, y)
    with pytest.raises(ValueError, match="SMOTE made or chose"):
        diagnose_model(model, X, y, out_of_bag=True)
    with pytest.raises(ValueError, match="trained on"):
        diagnose_model(model, X, y)

    member = imblearn.pipeline.make_pipeline(sampler, make_forest(1))
    bagging = BaggingClassifier(member, 30, oob_score=True, random_state=0)
    assert_out_of_bag_matches_held_out(bagging, dataset)
