"""Tests of `diagnose_model` and `outputs_of` against the models' own scores."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import ensemble
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Perceptron
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from ensemble_boundaries import (
    PartitionEnsembleClassifier,
    diagnose,
    diagnose_model,
    outputs_of,
)

CLASSES = np.array(["oak", "elm", "ash", "yew"])
VOTERS = [
    ("a", GaussianNB()),
    ("b", LogisticRegression()),
    ("c", KNeighborsClassifier()),
]

pytestmark = pytest.mark.filterwarnings("ignore:Some inputs do not have OOB scores")


def make_dataset(n_classes=3, n_samples=600):
    """Return X, y, X_test and y_test, with `n_samples` noisy samples in each set."""
    X, y = make_classification(
        2 * n_samples,
        6,
        n_informative=4,
        n_classes=n_classes,
        flip_y=0.1,
        random_state=0,
    )
    X = pd.DataFrame(10 * X + 5, columns=list("uvwxyz"))
    return X[:n_samples], CLASSES[y[:n_samples]], X[n_samples:], CLASSES[y[n_samples:]]


def make_forest(n_trees=10, **params):
    return ensemble.RandomForestClassifier(n_trees, random_state=0, **params)


def make_bagging(member, n_members=10, **params):
    return ensemble.BaggingClassifier(member, n_members, random_state=0, **params)


def assert_error_matches_score(model, X, y):
    expected = pytest.approx(1 - model.score(X, y), abs=1e-12)
    assert diagnose_model(model, X, y).error == expected
    assert diagnose(outputs_of(model, X), y).error == expected


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        make_forest(),
        make_forest(4, min_samples_leaf=3, class_weight="balanced"),
        ensemble.ExtraTreesClassifier(6, max_depth=4, random_state=0),
        make_bagging(KNeighborsClassifier(5), 4),
        make_bagging(KNeighborsClassifier(1), max_samples=4, max_features=2),
        make_bagging(Perceptron(), 6),
        ensemble.VotingClassifier(VOTERS),
        ensemble.VotingClassifier(VOTERS, voting="soft"),
        ensemble.VotingClassifier([("d", "drop"), *VOTERS], weights=[9, 3, 1, 1]),
        ensemble.VotingClassifier(VOTERS, voting="soft", weights=[3, 1, 0.5]),
        make_pipeline(StandardScaler(), "passthrough", make_forest()),
        make_pipeline(make_forest()),
        GridSearchCV(make_forest(), {"max_depth": [1, 5]}, cv=2),
        GridSearchCV(
            Pipeline([("scale", StandardScaler()), ("trees", make_forest())]),
            {"trees__max_depth": [1, 5]},
            cv=2,
        ),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_error_matches_model_score(model, n_classes):
    X, y, X_test, y_test = make_dataset(n_classes)
    fitted = clone(model).fit(X, y)
    assert_error_matches_score(fitted, X_test, y_test)
    assert_error_matches_score(
        FrozenEstimator(fitted), X_test, pd.Categorical(y_test, CLASSES)
    )
    # `error` uses the model's predictions, so the combiner needs a separate check.
    is_equal = predict_with_combiner(fitted, X_test) == fitted.predict(X_test)
    # float32 may break an exact tie differently.
    assert np.mean(is_equal) > 0.98


def predict_with_combiner(model, X):
    """Predict by applying the diagnostics' combiner to the subset of all members."""
    ensemble_outputs = outputs_of(model, X).ensemble
    all_members = np.ones((1, ensemble_outputs.n_members), dtype=bool)
    combiner = ensemble_outputs.combiner
    class_indices = combiner.predict_subsets(ensemble_outputs.outputs, all_members)[0]
    return model.classes_[class_indices]


def test_forest_accepts_sparse_and_missing_values():
    X, y, X_test, y_test = make_dataset()
    assert_error_matches_score(
        make_forest().fit(X.values, y), sparse.csc_array(X_test), y_test
    )
    assert_error_matches_score(
        make_forest().fit(X, y), X_test.mask(X_test > 20), y_test
    )


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [2, 4])
def test_partition_ensemble_error_matches_each_combiner(n_classes):
    X, y, X_test, y_test = make_dataset(n_classes)
    model = PartitionEnsembleClassifier(6, epochs=3, random_state=0).fit(X, y)
    scores = set()
    for combiner in ("calibrated", "smoothed", "average", "vote", "median", "weighted"):
        model.set_params(combiner=combiner)
        assert_error_matches_score(model, X_test, y_test)
        predictions = predict_with_combiner(model, X_test)
        assert np.array_equal(predictions, model.predict(X_test))
        scores.add(model.score(X_test, y_test))
    assert len(scores) >= 3


@pytest.mark.slow
def test_partition_ensemble_subsets_include_the_rare_class_model(rng):
    y = 1 * (rng.random(3000) < 0.03)
    X = rng.normal(size=(3000, 2)) + 1.5 * y[:, None]
    model = PartitionEnsembleClassifier(4, epochs=3, random_state=0)
    model.fit(X[:1500], y[:1500])
    assert model.compute_linear_logits(X).size > 0
    assert_error_matches_score(model, X[1500:], y[1500:])
    assert np.array_equal(predict_with_combiner(model, X), model.predict(X))


def test_held_out_classes_may_differ_from_training_classes():
    X, y, X_test, y_test = make_dataset(4)
    model = make_forest().fit(X[y != "yew"], y[y != "yew"])
    X_test, y_test = X_test[y_test != "ash"], y_test[y_test != "ash"]
    assert_error_matches_score(model, X_test, y_test)
    with pytest.raises(ValueError, match="`classes=`"):
        diagnose(np.array(outputs_of(model, X_test)), y_test)


@pytest.mark.parametrize("classes", [[-1, 1], [1, 2], ["no", "yes"], [0, 1]])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_frozen_members_keep_their_classes(classes):
    X, y, X_test, y_test = make_dataset(2)
    y, y_test = (np.where(labels == "oak", *classes) for labels in (y, y_test))
    frozen = [
        (name, FrozenEstimator(clone(member).fit(X, y))) for name, member in VOTERS
    ]
    soft = ensemble.VotingClassifier(frozen, voting="soft").fit(X, y)
    assert_error_matches_score(soft, X_test, y_test)
    assert diagnose_model(soft, X_test, y_test).member_error < 0.4

    hard = ensemble.VotingClassifier(frozen).fit(X, y)
    if classes == [0, 1]:
        assert_error_matches_score(hard, X_test, y_test)
    else:
        with pytest.raises(ValueError, match="the model's predictions are wrong"):
            diagnose_model(hard, X_test, y_test)


def test_outputs_of_returns_member_probabilities():
    X, y, X_test, _ = make_dataset()
    model = make_forest(max_depth=3).fit(X, y)
    outputs = outputs_of(model, X_test)
    assert outputs.shape == (600, 10, 3)
    assert np.allclose(outputs.mean(axis=1), model.predict_proba(X_test))
    assert isinstance(outputs.max(), float)
    assert outputs[:, :5].ensemble is None


@pytest.mark.parametrize("oob_score", [True, False])
@pytest.mark.parametrize(
    "model",
    [
        make_forest(30),
        make_forest(20, min_samples_leaf=2),
        make_forest(10, max_samples=0.5, class_weight="balanced"),
        make_forest(20, max_depth=2),
        ensemble.ExtraTreesClassifier(20, bootstrap=True, random_state=0),
        make_bagging(DecisionTreeClassifier(), 20, max_features=4),
    ],
    ids=lambda model: type(model).__name__,
)
def test_out_of_bag_error_matches_oob_score(model, oob_score):
    X, y, X_test, _ = make_dataset()
    expected_score = clone(model).set_params(oob_score=True).fit(X, y).oob_score_
    fitted = clone(model).set_params(oob_score=oob_score).fit(X, y)
    diagnosis = diagnose_model(fitted, X, y, out_of_bag=True)
    assert diagnosis.error == pytest.approx(1 - expected_score, abs=1e-12)
    assert diagnosis.members_per_row < 0.7 * diagnosis.members

    for X_other in (X_test, X[::-1], X[:300]):
        with pytest.raises(ValueError, match="rows that the model was fitted on"):
            diagnose_model(fitted, X_other, y[: len(X_other)], out_of_bag=True)


@pytest.mark.parametrize("member", [Perceptron(), GaussianNB()])
def test_out_of_bag_error_of_non_tree_bagging_in_pipeline(member):
    X, y, _, _ = make_dataset()
    model = make_pipeline(StandardScaler(), make_bagging(member, 30, oob_score=True))
    diagnosis = diagnose_model(model.fit(X, y), X, y, out_of_bag=True)
    assert diagnosis.error == pytest.approx(1 - model[-1].oob_score_, abs=1e-12)
    with pytest.raises(ValueError, match="oob_score=True"):
        diagnose_model(make_bagging(member).fit(X, y), X, y, out_of_bag=True)


def test_masked_array_matches_out_of_bag_diagnosis():
    X, y, _, _ = make_dataset()
    model = make_forest(40, oob_score=True).fit(X, y)
    outputs = np.ma.array(outputs_of(model, X), copy=True)
    for tree_index, bag in enumerate(model.estimators_samples_):
        outputs[bag, tree_index] = np.ma.masked
    diagnosis = diagnose(outputs, y)
    assert diagnosis.error == pytest.approx(1 - model.oob_score_)
    assert repr(diagnosis) == repr(diagnose_model(model, X, y, out_of_bag=True))


def test_out_of_bag_after_warm_start_raises():
    X, y, _, _ = make_dataset()
    model = make_bagging(None, warm_start=True).fit(X, y)
    model.set_params(n_estimators=20).fit(X, y)
    with pytest.raises(ValueError, match="after a warm start"):
        diagnose_model(model, X, y, out_of_bag=True)


def test_zero_weight_voter_is_excluded():
    X, y, X_test, y_test = make_dataset()
    members = [("none", make_forest()), *VOTERS]
    model = ensemble.VotingClassifier(members, weights=[0, 1, 1, 1]).fit(X, y)
    assert diagnose_model(model, X_test, y_test).members == 3


@pytest.mark.slow
def test_out_of_bag_forecast_matches_held_out_forecast():
    X, y, X_test, y_test = make_dataset(4, n_samples=20_000)
    model = make_forest(20, max_features=1).fit(X, y)
    out_of_bag = diagnose_model(model, X, y, out_of_bag=True)
    held_out = diagnose_model(model, X_test, y_test)

    assert out_of_bag.members_per_row == pytest.approx(20 / np.e, rel=0.02)
    assert out_of_bag.error > held_out.error + 0.02
    for n in (1, 5, 20):
        assert out_of_bag.forecast(n) == pytest.approx(held_out.forecast(n), abs=0.012)
    low, high = out_of_bag.interval(300)
    assert low < held_out.forecast(300) < high < out_of_bag.error


def test_model_list_is_aligned_by_class():
    X, y, X_test, y_test = make_dataset()
    models = [GaussianNB().fit(X, y), make_forest().fit(X, y)]
    without_ash = GaussianNB().fit(X[y != "ash"], y[y != "ash"])
    totals = sum(model.predict_proba(X_test) for model in models)
    totals[:, 1:] += without_ash.predict_proba(X_test)
    expected = np.mean(models[0].classes_[totals.argmax(axis=1)] != y_test)
    assert diagnose_model([without_ash, *models], X_test, y_test).error == expected


def test_model_list_votes_without_predict_proba():
    X, y, X_test, y_test = make_dataset()
    members = [("a", GaussianNB()), ("b", Perceptron()), ("c", make_forest())]
    voting = ensemble.VotingClassifier(members).fit(X, y)
    models = [clone(member).fit(X, y) for _, member in members]
    diagnosis = diagnose_model(models, X_test, y_test)
    assert diagnosis.error == pytest.approx(1 - voting.score(X_test, y_test))


def test_list_of_forest_trees_with_index_classes_raises():
    X, y = make_classification(200, n_informative=4, n_classes=3, random_state=0)
    with pytest.raises(ValueError, match="another order"):
        diagnose_model(make_forest().fit(X, y + 1).estimators_, X, y + 1)


KERAS_SCRIPT = """
import keras, numpy as np, pytest
from ensemble_boundaries import diagnose_model

X = np.random.default_rng(0).normal(size=(300, 2))
y = np.where(X[:, 0] + X[:, 1] > 0, "yes", "no")

def make_model(weights, activation):
    layer = keras.layers.Dense(len(weights[0]), activation, use_bias=False)
    network = keras.Sequential([keras.Input([2]), layer])
    network.set_weights([np.array(weights)])
    return network

for activation, zero_column in (("sigmoid", []), ("softmax", [0.0])):
    models = [
        make_model([[*zero_column, 1.0], [*zero_column, weight]], activation)
        for weight in (0, 0.2, 2)
    ]
    mean = np.mean([model.predict(X, verbose=0)[:, -1] for model in models], axis=0)
    expected = np.mean((mean > 0.5) != (y == "yes"))
    assert 0 < diagnose_model(models, X, y).error == expected
    flipped = np.where(y == "yes", "a", "b")
    with pytest.raises(ValueError, match="classes="):
        diagnose_model(models, X, flipped)
    assert diagnose_model(models, X, flipped, classes=["b", "a"]).error == expected
with pytest.raises(ValueError, match="logits"):
    diagnose_model([make_model([[1.0], [1.0]], None)] * 3, X, y)
"""


@pytest.mark.slow
def test_keras_model_list_is_averaged():
    """Run in a subprocess, since the library changes TensorFlow's global settings."""
    subprocess.run([sys.executable, "-c", KERAS_SCRIPT], check=True)


class ThresholdedForest(ensemble.RandomForestClassifier):
    def predict(self, X):
        return self.classes_[1 * (self.predict_proba(X)[:, 1] > 0.1)]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ensemble.AdaBoostClassifier(n_estimators=3), "members are not exchangeable"),
        (ensemble.GradientBoostingClassifier(n_estimators=3), "not exchangeable"),
        (ensemble.HistGradientBoostingClassifier(max_iter=3), "not exchangeable"),
        (make_pipeline(ensemble.AdaBoostClassifier(n_estimators=3)), "exchangeable"),
        (ensemble.StackingClassifier(VOTERS[:1]), "StackingClassifier is not a forest"),
        (GaussianNB(), "GaussianNB is not a forest"),
        (ThresholdedForest(5), "overrides predict"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_unsupported_model_type_raises(model, message):
    X, y, _, _ = make_dataset(2, n_samples=60)
    model.fit(X, y)
    with pytest.raises(TypeError, match=message):
        diagnose_model(model, X, y)
    with pytest.raises(TypeError, match=message):
        outputs_of(model, X)


@pytest.mark.parametrize(
    ("model", "kwargs", "message"),
    [
        (make_forest(2), {}, "at least 3 members"),
        (make_forest(5), {"out_of_bag": True}, "3 members are needed for each row"),
        (
            make_forest(bootstrap=False),
            {"out_of_bag": True},
            "was trained on every row",
        ),
        (ensemble.VotingClassifier(VOTERS[:1]), {"out_of_bag": True}, "not record"),
        (
            make_forest(),
            {"classes": ["oak", "elm"]},
            "differs from the model's classes_",
        ),
        (make_forest(), {"within": 5}, "between 0 and 1"),
        (GridSearchCV(make_forest(), {}, refit=False, cv=2), {}, "refit=True"),
    ],
)
def test_unsupported_configuration_raises(model, kwargs, message):
    X, y, _, _ = make_dataset(2, n_samples=60)
    with pytest.raises(ValueError, match=message):
        diagnose_model(model.fit(X, y), X, y, **kwargs)


def test_invalid_arguments_raise():
    X, y, X_test, y_test = make_dataset(2, n_samples=60)
    fitted = make_forest().fit(X, y)
    with pytest.raises(NotFittedError):
        diagnose_model(make_forest(), X, y)
    with pytest.raises(ValueError, match="60 rows, but y has 59"):
        diagnose_model(fitted, X, y[1:])
    with pytest.raises(ValueError, match="is not among the classes"):
        diagnose_model(fitted, X_test, y_test == "oak")
    with pytest.raises(ValueError, match="multi-output"):
        diagnose_model(make_forest().fit(X, np.c_[y, y]), X, y)
    with pytest.raises(ValueError, match="not supported for a list of models"):
        diagnose_model([fitted] * 3, X, y, out_of_bag=True)
    with pytest.raises(TypeError, match="not a fitted classifier"):
        diagnose_model([LinearRegression().fit(X, y == "oak")] * 3, X, y)
