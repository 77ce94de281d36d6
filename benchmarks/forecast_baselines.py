"""Methods that forecast a large ensemble's error from a few of its members.

Each takes probabilities of shape (n_samples, n_members, n_classes), which are all zero
where a member is masked, and the true class indices.
"""

import importlib
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measuring import checkout_commit

from ensemble_boundaries import diagnose

TARGET_SIZE = 300
TOLERANCE = 0.005
# The last commit whose forecast reweighted the members to inflate their variance.
REWEIGHTING_COMMIT = "e633dbe"
N_PERMUTATIONS = 30
N_RESAMPLES = 200


class SizeForecast(NamedTuple):
    """The result of a method. A field that the method does not provide is NaN.

    Attributes
    ----------
    error : float
        Forecast error rate of `TARGET_SIZE` members.
    low, high : float
        Bounds of its prediction interval.
    members_needed : float
        Number of members whose error is within `TOLERANCE` of the floor.
    """

    error: float
    low: float = math.nan
    high: float = math.nan
    members_needed: float = math.nan


ForecastMethod = Callable[[np.ndarray, np.ndarray], SizeForecast]


def compute_error(outputs: np.ndarray, y: np.ndarray) -> float:
    """Return the error rate of the average, on the samples that have a member."""
    totals = outputs.sum(axis=1)
    is_error = totals.argmax(axis=1) != y
    return np.mean(is_error[totals.any(axis=1)])


def compute_error_curve(outputs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the mean error rate of 1, 2, … members, over random permutations."""
    rng = np.random.default_rng(0)
    curves = []
    for _ in range(N_PERMUTATIONS):
        totals = outputs[:, rng.permutation(outputs.shape[1])].cumsum(axis=1)
        curves.append(np.mean(totals.argmax(axis=2) != y[:, None], axis=0))
    return np.mean(curves, axis=0)


def forecast_with_diagnose(
    outputs: np.ndarray, y: np.ndarray, diagnose: Callable = diagnose
) -> SizeForecast:
    mask = np.broadcast_to(~outputs.any(axis=2, keepdims=True), outputs.shape)
    masked_outputs = np.ma.array(outputs, mask=mask)
    diagnosis = diagnose(masked_outputs, y, range(outputs.shape[2]), TOLERANCE)
    error = diagnosis.forecast(TARGET_SIZE)
    low, high = diagnosis.interval(TARGET_SIZE)
    return SizeForecast(error, low, high, diagnosis.members_needed)


def load_reweighting_method(directory: Path) -> ForecastMethod:
    """Check out `REWEIGHTING_COMMIT` into `directory`, and return its method."""
    source = checkout_commit(REWEIGHTING_COMMIT, directory) / "src"
    (source / "ensemble_boundaries").rename(source / "reweighting")
    sys.path.append(str(source))
    module = importlib.import_module("reweighting.diagnosis")
    return lambda outputs, y: forecast_with_diagnose(outputs, y, module.diagnose)


def forecast_no_change(outputs: np.ndarray, y: np.ndarray) -> SizeForecast:
    return SizeForecast(compute_error(outputs, y))


def forecast_inverse_size_fit(outputs: np.ndarray, y: np.ndarray) -> SizeForecast:
    """Fit a + b/N to the mean error rate of N members, by ordinary least squares."""
    sizes = np.arange(1, outputs.shape[1] + 1)
    slope, floor = np.polyfit(1 / sizes, compute_error_curve(outputs, y), 1)
    members_needed = max(1, math.ceil(slope / TOLERANCE))
    return SizeForecast(floor + slope / TARGET_SIZE, members_needed=members_needed)


def forecast_lopes(outputs: np.ndarray, y: np.ndarray, n_sigmas: float) -> SizeForecast:
    """Bootstrap the members to estimate the error's standard deviation σ.

    This is our reconstruction of Lopes (2019). σ falls as 1/√n_members, and an
    ensemble is large enough once `n_sigmas` × σ is below `TOLERANCE`. The method
    models no trend, so its forecast is the current error. The interval also includes
    the new ensemble's variance.
    """
    n_members = outputs.shape[1]
    rng = np.random.default_rng(0)
    counts = rng.multinomial(n_members, np.full(n_members, 1 / n_members), N_RESAMPLES)
    totals = outputs.transpose(0, 2, 1) @ counts.T.astype(outputs.dtype)
    is_error = totals.argmax(axis=1) != y[:, None]
    sigma = np.mean(is_error, axis=0, where=totals.any(axis=1)).std(ddof=1)

    error = compute_error(outputs, y)
    half_width = n_sigmas * sigma * math.sqrt(1 + n_members / TARGET_SIZE)
    low = max(0, error - half_width)
    high = min(1, error + half_width)
    members_needed = max(1, math.ceil(n_members * (n_sigmas * sigma / TOLERANCE) ** 2))
    return SizeForecast(error, low, high, members_needed)
