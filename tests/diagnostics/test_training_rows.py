"""Tests that training rows are refused as held-out rows, and that others are not."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import ensemble
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from ensemble_boundaries import (
    PartitionEnsembleClassifier,
    diagnose,
    diagnose_model,
    outputs_of,
)

REFUSAL = r"trained on.*out_of_bag=True"
N_TRAIN = 450
SHUFFLED = np.random.default_rng(0).permutation(N_TRAIN)
SELECTIONS = {
    "ordered": np.arange(N_TRAIN),
    "shuffled": SHUFFLED,
    "subset": SHUFFLED[:250],
    "superset": np.arange(N_TRAIN + 150)[::-1],
}


def make_dataset(kind):
    """Return 900 rows, of which the first `N_TRAIN` are for training."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(900, 3))
    is_flipped = rng.random(900) < 0.15
    if kind == "rounded":
        X = X.round(1)
    elif kind == "separable":
        X[:, 0] += 5 * np.sign(X[:, 0])
        is_flipped[:] = False
    elif kind == "categorical":
        X = np.sign(X)
    elif kind == "replicated":
        X = np.tile(X[:50], (18, 1))
    elif kind == "parity":
        X = rng.choice([-1.0, 1.0], (900, 8))
        is_flipped = X[:, 1:].prod(axis=1) > 0
    return X, np.where((X[:, 0] > 0) ^ is_flipped, "yes", "no")


def make_forest(**params):
    return ensemble.RandomForestClassifier(50, random_state=0, **params)


def make_voting(member):
    voters = [("a", GaussianNB()), ("b", LogisticRegression()), ("c", member)]
    return ensemble.VotingClassifier(voters)


MODELS = {
    "forest": make_forest(),
    "max_samples": make_forest(max_samples=0.8),
    "balanced_subsample": make_forest(class_weight="balanced_subsample"),
    "pipeline": make_pipeline(StandardScaler(), make_forest()),
    "extra_trees": ensemble.ExtraTreesClassifier(10, random_state=0),
    "no_bootstrap": make_forest(bootstrap=False),
    "voting_with_forest": make_voting(make_forest()),
    "voting_with_neighbours": make_voting(KNeighborsClassifier()),
    "voting_with_svc": make_voting(SVC()),
    "partition": PartitionEnsembleClassifier(4, epochs=3, random_state=0),
}


def fit_model(model, X, y):
    return clone(model).fit(X[:N_TRAIN], y[:N_TRAIN])


@pytest.mark.parametrize("name", MODELS)
def test_training_rows_are_refused(name):
    X, y = make_dataset("rounded")
    model = fit_model(MODELS[name], X, y)
    for rows in SELECTIONS.values():
        with pytest.raises(ValueError, match=REFUSAL):
            diagnose_model(model, X[rows], y[rows])
    assert diagnose_model(model, X[N_TRAIN:], y[N_TRAIN:]).error > 0.1


@pytest.mark.parametrize(
    "model",
    [
        make_forest(max_depth=4),
        ensemble.BaggingClassifier(max_features=2, random_state=0),
        make_voting(DecisionTreeClassifier(random_state=0)),
        make_voting(ensemble.GradientBoostingClassifier(random_state=0)),
    ],
    ids=["shallow", "ten_trees", "tree", "boosting"],
)
def test_continuous_training_rows_are_refused_for_any_trees(model):
    X, y = make_dataset("continuous")
    fitted = fit_model(model, X, y)
    for rows in SELECTIONS.values():
        with pytest.raises(ValueError, match=REFUSAL):
            diagnose_model(fitted, X[rows], y[rows])


@pytest.mark.parametrize(
    "member",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        ensemble.GradientBoostingClassifier(n_estimators=10),
        ensemble.AdaBoostClassifier(n_estimators=20),
        ensemble.BaggingClassifier(KNeighborsClassifier(), bootstrap=False),
    ],
    ids=lambda member: type(member).__name__,
)
def test_training_rows_of_a_model_list_are_refused(member):
    X, y = make_dataset("rounded")
    models = [fit_model(member, X, y)] * 3
    with pytest.raises(ValueError, match=REFUSAL):
        diagnose_model(models, X[SHUFFLED], y[SHUFFLED])
    assert diagnose_model(models, X[N_TRAIN:], y[N_TRAIN:]).error > 0.1


def test_training_rows_of_any_bagged_member_are_refused():
    X, y = make_dataset("rounded")
    model = fit_model(ensemble.BaggingClassifier(SVC(gamma=5), random_state=0), X, y)
    with pytest.raises(ValueError, match=REFUSAL):
        diagnose_model(model, X[:300], y[:300])


def test_sparse_training_rows_are_refused_through_outputs_of():
    X, y = make_dataset("rounded")
    model = fit_model(make_forest(), sparse.csr_array(X), y)
    outputs = outputs_of(model, sparse.csr_array(X[SHUFFLED]))
    with pytest.raises(ValueError, match=REFUSAL):
        diagnose(outputs, y[SHUFFLED])


def test_outputs_stay_held_out_after_a_refit():
    X, y = make_dataset("continuous")
    model = fit_model(MODELS["pipeline"], X, y)
    outputs = outputs_of(model, X[N_TRAIN:])
    model.fit(X[N_TRAIN:], y[N_TRAIN:])
    assert diagnose(outputs, y[N_TRAIN:]).error > 0.1


@pytest.mark.parametrize("kind", ["separable", "categorical", "replicated", "parity"])
@pytest.mark.parametrize(
    "name", ["pipeline", "extra_trees", "voting_with_neighbours", "partition"]
)
def test_held_out_rows_are_accepted(kind, name):
    X, y = make_dataset(kind)
    model = fit_model(MODELS[name], X, y)
    X_test, y_test = X[N_TRAIN:], y[N_TRAIN:]
    expected = pytest.approx(1 - model.score(X_test, y_test))
    assert diagnose_model(model, X_test, y_test).error == expected
