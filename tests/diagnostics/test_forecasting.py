"""Tests of the curve fit, on error curves of known form."""

import numpy as np
import pytest

from ensemble_boundaries.diagnostics.error_curve import ErrorCurve
from ensemble_boundaries.diagnostics.forecasting import Forecast

SIZES = np.arange(1.0, 13)


def make_curve(errors, standard_error):
    return ErrorCurve(
        sizes=SIZES,
        errors=errors,
        subset_stds=np.zeros(len(SIZES)),
        ensemble_std=0,
        covariance=standard_error**2 * np.eye(len(SIZES)),
        same_parity=SIZES % 2 == 0,
        n_samples=100,
    )


@pytest.mark.parametrize("offset", [0, 2.5])
def test_fit_recovers_correctly_specified_curve(offset):
    curve = make_curve(0.1 + 0.3 / (SIZES + offset), standard_error=100)
    forecast = Forecast([curve], offset)
    assert forecast.floor == pytest.approx(0.1)
    assert forecast.predict_error(100) == pytest.approx(0.1 + 0.3 / (100 + offset))


def test_curvature_correction_shrinks_with_noise():
    errors = 0.1 + 0.6 / (SIZES + 1) - 0.8 / (SIZES + 1) ** 2
    exact_curve = make_curve(errors, standard_error=0)
    noisy_curve = make_curve(errors, standard_error=0.05)
    assert Forecast([exact_curve], offset=0).floor == pytest.approx(0.1)
    assert Forecast([noisy_curve], offset=0).floor > 0.13
