"""Test the 1-D measures on synthetic members that satisfy the theory."""

import pandas as pd
import pytest

from ensemble_boundaries.replication.tumer_ghosh.studies.line_networks import (
    make_sub_ensembles,
)
from ensemble_boundaries.replication.tumer_ghosh.studies.members import FAMILIES
from ensemble_boundaries.replication.tumer_ghosh.studies.rays import LINE_RAYS
from ensemble_boundaries.replication.tumer_ghosh.tables.averaging import (
    iter_averaging_rows,
)

N_GROUPS = 1500
N_MEMBERS = 6


def make_line_arrays(rng):
    """Return measurements of true posteriors plus noise, with one stray member.

    Half of the noise variance is common to a group, so δ = 0.5.
    """
    independent_noise = rng.normal(size=(N_GROUPS, N_MEMBERS, 2))
    common_noise = rng.normal(size=(N_GROUPS, 1, 2))
    noise = 0.02 * (independent_noise + common_noise)

    member_shifts = noise[..., 1] - noise[..., 0]
    ensemble_shifts = member_shifts @ make_sub_ensembles(N_MEMBERS).weights
    margins = LINE_RAYS.true_margins[..., None] + ensemble_shifts.ravel()
    boundaries = LINE_RAYS.measure_boundaries(margins)

    offsets = boundaries.offsets.reshape(N_GROUPS, -1)
    offsets[0, 0] = 4.9  # A stray: |b| > 1/s.
    family_arrays = {
        "noise": noise,
        "offsets": offsets,
        "crossings": boundaries.n_crossings.reshape(N_GROUPS, -1),
        "added_error": boundaries.added_error.reshape(N_GROUPS, -1),
    }
    return {name: [array] * len(FAMILIES) for name, array in family_arrays.items()}


def test_measures_match_theory_for_correlated_gaussian_noise(rng):
    table = pd.DataFrame(iter_averaging_rows(make_line_arrays(rng)))

    estimates = table.query("group == 'shared'").set_index(["x", "measure"]).estimate
    single = estimates[1]
    assert single.strays == pytest.approx(1 / N_GROUPS / N_MEMBERS)
    assert single.correlation == pytest.approx(0.5, abs=0.04)
    assert single.within_one_deviation == pytest.approx(0.6827, abs=0.02)
    assert single.variance_over_stated == pytest.approx(1, abs=0.08)
    assert single.added_over_predicted == pytest.approx(1, abs=0.01)

    average = estimates[N_MEMBERS]
    # 1 + δ(N − 1) = 3.5
    assert average.added_over_line == pytest.approx(3.5, abs=0.2)
    assert average.added_over_correlated == pytest.approx(1, abs=0.01)
    assert average.variance_over_correlated == pytest.approx(1, abs=0.01)
    assert average.added_error == pytest.approx(average.predicted_correlated, rel=0.01)
