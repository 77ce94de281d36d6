"""Test the 2-D decomposition on synthetic errors with known bias and variance."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.replication.tumer_ghosh.studies.circle_observations import (
    VALIDATED_DESIGN,
    Design,
    measure_ensembles,
)
from ensemble_boundaries.replication.tumer_ghosh.studies.rays import CIRCLE_RAYS
from ensemble_boundaries.replication.tumer_ghosh.tables.decomposition import (
    compute_bias_statistics,
    iter_decomposition_rows,
)

BIAS_BY_DESIGN = {
    Design("size", "mlp", 3): 0.04,
    Design("kind", "rbf", 3): 0.0,
    Design("mixed", "rbf", 3): 0.02,
    VALIDATED_DESIGN: 0.0,
}


def iter_synthetic_ensembles(rng, n_groups=300, n_members=4):
    """Yield each design's true margins plus its bias and two noise terms."""
    for _ in range(n_groups):
        for design, bias in BIAS_BY_DESIGN.items():
            common_noise = 0.02 * rng.normal()
            independent_noise = 0.03 * rng.normal(size=n_members)
            errors = bias + common_noise + independent_noise
            yield design, CIRCLE_RAYS.true_margins[..., None] + errors


def test_decomposition_recovers_known_terms(rng):
    arrays = measure_ensembles(iter_synthetic_ensembles(rng))

    table = pd.DataFrame(iter_decomposition_rows(arrays, well_sized_hidden=3))

    estimates = table.set_index(["study", "measure"]).estimate
    mlp = estimates["size"]
    terms = mlp[["bias", "common_variance", "own_variance"]]
    # The terms are in the ratio 0.04² : 0.02² : 0.03².
    assert_allclose(terms / mlp.predicted_single, np.array([16, 4, 9]) / 29, atol=0.04)
    fractions = mlp[["share_predicted", "share_displaced", "share_stray"]]
    assert_allclose(fractions, [1, 0, 0], atol=0.1)

    bayes_error = CIRCLE_PROBLEM.compute_bayes_error()
    assert mlp.single == pytest.approx(mlp.predicted_single, rel=0.1)
    assert mlp.reduction == pytest.approx(mlp.predicted_reduction, rel=0.02)
    assert mlp.recovered_bayes == pytest.approx(bayes_error, abs=2e-5)

    validated = estimates["validated"]
    assert mlp.averaged < mlp.single
    assert_allclose(mlp[["gain", "gain_over_well_sized"]], mlp.single - mlp.averaged)
    assert mlp.gain_over_validated == pytest.approx(validated.single - mlp.averaged)
    assert mlp.gain_over_validated_average == pytest.approx(
        validated.averaged - mlp.averaged
    )

    assert estimates["mixed", "bias_left"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("correlation", "scale"), [(1, 1), (1, 0.3), (0.6, 0.3), (0, 1)]
)
def test_bias_correlation_ignores_scale_and_independent_noise(rng, correlation, scale):
    n_groups, n_members, n_pieces = 400, 10, 48
    first_means, residuals = rng.normal(size=(2, n_groups, 1, n_pieces))
    residual_weight = np.sqrt(1 - correlation**2)
    second_means = scale * (correlation * first_means + residual_weight * residuals)
    first_offsets = first_means + rng.normal(size=(n_groups, n_members, n_pieces))
    second_offsets = second_means + rng.normal(size=(n_groups, n_members, n_pieces))

    statistics = compute_bias_statistics(first_offsets, second_offsets)

    actual = statistics["correlation_given_training"]
    assert actual == pytest.approx(correlation, abs=0.05)
