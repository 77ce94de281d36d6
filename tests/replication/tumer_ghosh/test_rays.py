"""Compare the measurements along rays with exact Gaussian error rates."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.replication.tumer_ghosh.studies.rays import (
    CIRCLE_RAYS,
    LINE_RAYS,
)

CLASS_I = stats.norm(-1)
CLASS_J = stats.norm(1)
BAYES_ERROR = stats.norm.cdf(-1)


def compute_exact_added_error(low, high):
    """Return the 1-D added error of predicting class j between `low` and `high`."""
    class_i_mass = CLASS_I.cdf(high) - CLASS_I.cdf(low)
    class_j_mass = CLASS_J.cdf(high) - CLASS_J.cdf(low)
    return (class_i_mass + 1 - class_j_mass) / 2 - BAYES_ERROR


def test_line_rays_measure_zero_one_or_two_crossings():
    x = LINE_RAYS.grid_offsets
    margins = np.column_stack(
        [x - 0.03, x + 0.8, -np.ones_like(x), (x - 0.2) * (2 - x)]
    )
    class_j_intervals = [(0.03, np.inf), (-0.8, np.inf), (0, 0), (0.2, 2)]

    offsets, n_crossings, added_error = LINE_RAYS.measure_boundaries(margins[None])

    assert_allclose(offsets[0], [0.03, -0.8, 5, 0.2], atol=1e-3)
    assert_array_equal(n_crossings[0], [1, 1, 0, 2])
    expected = [compute_exact_added_error(low, high) for low, high in class_j_intervals]
    assert_allclose(added_error, expected, rtol=2e-3)


@pytest.mark.parametrize("angle", [0, 0.4])
def test_circle_rays_match_exact_error_of_linear_boundary(angle):
    normal = np.array([np.cos(angle), np.sin(angle)])
    outputs = (1.2 - CIRCLE_RAYS.points @ normal) / 10

    boundaries = CIRCLE_RAYS.measure_boundaries(CIRCLE_RAYS.compute_margins(outputs))

    class_i_error = stats.norm.sf(1.2)
    class_j_error = stats.norm.cdf(1.2, 2 * normal[0], 2)
    error_rate = (class_i_error + class_j_error) / 2
    expected = error_rate - CIRCLE_PROBLEM.compute_bayes_error()
    assert boundaries.added_error == pytest.approx(expected, rel=0.01)


def test_rescaled_offset_is_signed_root_of_added_error():
    offsets = np.array([0.03, -0.8, 2.5])

    rescaled_offsets = LINE_RAYS.rescale_offsets(offsets[None])[0]

    added_errors = compute_exact_added_error(offsets, np.inf)
    expected = np.sign(offsets) * np.sqrt(added_errors)
    assert_allclose(rescaled_offsets, expected, rtol=2e-3)
