"""Data sets and network sizes for the training benchmarks."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.datasets.proben1 import fetch_proben1
from ensemble_boundaries.utils.types import Patterns


class Shape(NamedTuple):
    """The size of one training problem.

    Attributes
    ----------
    dataset : str or tuple of int
        Name of one of the papers' data sets, or (n_samples, n_features) of a synthetic
        one.
    hidden : int
        Number of hidden nodes.
    epochs : int
        Number of training epochs.
    n_members : int, default=50
        Number of members that a batched trainer trains.
    n_compared_members : int, default=10
        Number of members that a sequential trainer trains. Errors are compared on
        these members.
    """

    dataset: str | tuple[int, int]
    hidden: int
    epochs: int
    n_members: int = 50
    n_compared_members: int = 10

    def __str__(self) -> str:
        if isinstance(self.dataset, str):
            name = self.dataset
        else:
            name = "{:,} × {}".format(*self.dataset)
        return f"{name}, h = {self.hidden}, {self.epochs} epochs"

    def make_patterns(self) -> Patterns:
        """Load or generate the training set, which is the same on every call."""
        if isinstance(self.dataset, str):
            return split_paper_dataset(self.dataset, 0).train
        n_samples, n_features = self.dataset
        rng = np.random.default_rng(0)
        inputs = rng.uniform(-1, 1, (n_samples, n_features))
        teacher_weights = rng.normal(size=(n_features, 3))
        activations = np.tanh(inputs @ teacher_weights * 3 / n_features**0.5)
        noise = rng.normal(0, 0.7, n_samples)
        return Patterns(inputs, activations.sum(axis=1) + noise > 0)


PAPER_SHAPES = [
    Shape("cancer", 1, 32),
    Shape("diabetes", 2, 8),
    *(Shape("diabetes", hidden, 32) for hidden in (1, 2, 3, 4)),
    *(Shape("gaussian", hidden, 50) for hidden in (1, 3, 5, 7, 10)),
]
SYNTHETIC_SHAPES = [
    Shape((100, 5), 5, 16),
    Shape((1_000, 60), 3, 16, n_compared_members=5),
    Shape((2_000, 20), 4, 16, n_compared_members=5),
    Shape((5_000, 10), 8, 16, n_compared_members=3),
    Shape((20_000, 60), 4, 8, n_members=10, n_compared_members=2),
]
ALL_SHAPES = PAPER_SHAPES + SYNTHETIC_SHAPES


class TrainTestSplit(NamedTuple):
    train: Patterns
    test: Patterns


def split_paper_dataset(dataset: str, seed: int) -> TrainTestSplit:
    """Draw a training set and a test set from one of the papers' data sets."""
    rng = np.random.default_rng(seed)
    if dataset == "gaussian":
        return TrainTestSplit(
            CIRCLE_PROBLEM.sample_patterns(400, rng),
            CIRCLE_PROBLEM.sample_patterns(30_000, rng),
        )
    inputs, labels = _load_proben1(dataset)
    train, test = np.array_split(rng.permutation(len(labels)), 2)
    return TrainTestSplit(
        Patterns(inputs[train], labels[train]), Patterns(inputs[test], labels[test])
    )


@cache
def _load_proben1(dataset: str) -> Patterns:
    lines = fetch_proben1(dataset, "packaged").text.splitlines()
    rows = np.loadtxt(lines, delimiter=",")
    return Patterns(rows[:, :-2], rows[:, -2] == 1)
