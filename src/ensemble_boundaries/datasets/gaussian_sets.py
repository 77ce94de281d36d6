"""Draw the Gaussian training and test sets that the workflow stores."""

from collections.abc import Iterable

import numpy as np

from ..utils.seeds import Seed
from ..utils.types import FloatArray
from .gaussian import CIRCLE_PROBLEM


def draw_gaussian_sets(
    repeats: Iterable[int], seed: Seed, train: int, test: int
) -> dict[str, FloatArray]:
    """Draw a training set and a test set from `CIRCLE_PROBLEM` for each repeat.

    Parameters
    ----------
    repeats : iterable of int
        Repeat numbers. A repeat's sets do not depend on the other repeats.
    seed : Seed
        Root seed of the run.
    train, test : int
        Number of training and test samples, named as in the config's `gaussian`.

    Returns
    -------
    dict of str to ndarray of shape (n_samples, 3)
        Arrays `train_R` and `test_R` for each repeat R, with columns x₁, x₂ and the
        label (1 for the narrower class, otherwise 0).
    """
    arrays = {}
    for repeat in repeats:
        for subset, n_samples in (("train", train), ("test", test)):
            rng = seed.child("gaussian", subset, repeat).make_rng()
            inputs, labels = CIRCLE_PROBLEM.sample_patterns(n_samples, rng)
            rows = np.column_stack([inputs, labels.astype(float)])
            arrays[f"{subset}_{repeat}"] = rows
    return arrays
