"""Type aliases and containers shared by all packages."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]
NamedArrays = Mapping[str, Any]
Settings = Mapping[str, Any]


class Patterns(NamedTuple):
    """Labelled samples of a two-class problem.

    Attributes
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Feature values.
    labels : ndarray of bool of shape (n_samples,)
        True for class 1.
    """

    inputs: FloatArray
    labels: BoolArray
