"""Train the two types of ensemble on which `diagnose` is benchmarked.

Each function fits `n_members` members on (X, y), and returns their probabilities on
`X_test`, of shape (n_test_samples, n_members, n_classes).
"""

import itertools

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from ensemble_boundaries.ensemble.output_codes import (
    OutputCodeTrainer,
    decode_probabilities,
)
from ensemble_boundaries.ensemble.recursion import Complexity
from ensemble_boundaries.ensemble.scaling import Standardiser
from ensemble_boundaries.utils.seeds import Seed


def fit_predict_forest(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, n_members: int
) -> np.ndarray:
    forest = RandomForestClassifier(n_members, random_state=0).fit(X, y)
    return np.stack([tree.predict_proba(X_test) for tree in forest.estimators_], axis=1)


def fit_predict_networks(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, n_members: int
) -> np.ndarray:
    scaler = Standardiser.from_inputs(X)
    seeds = map(Seed(0).child, itertools.count())
    n_classes = int(y.max()) + 1
    trainer = OutputCodeTrainer(scaler.transform(X), y, n_classes, n_members, seeds)
    scores = []
    for column_trainer in trainer.column_trainers:
        ensemble = column_trainer.train_bagging(1, Complexity(4, 16))
        scores.append(ensemble.outputs(scaler.transform(X_test)))
    return decode_probabilities(trainer.code, np.dstack(scores))


MEMBER_TRAINERS = {
    "Forests": fit_predict_forest,
    "Bagged networks": fit_predict_networks,
}
