"""Verify each result of the theory by comparing three independent computations.

These are the closed form, numerical quadrature, and simulation on exact posteriors.
"""

from typing import Any

import numpy as np
import pandas as pd

from .....utils.seeds import Seed
from . import discussion, equations
from .context import TheoryCheck

QUADRATURE_TOLERANCE = 1e-4
"""Largest relative difference at which quadrature agrees with the closed form."""
MAX_STANDARD_ERRORS = 4
"""Largest difference, in standard errors, at which a simulation agrees with it."""

# Each key seeds its group's random stream, so changing a key changes the results.
CHECK_GROUPS = {
    "_offsets": equations.check_offsets,
    "_averages": equations.check_averages,
    "_biases": equations.check_biases,
    "_bounded": equations.check_bounded_form,
    "_limits": equations.check_limits,
    "_noises": discussion.check_non_gaussian_noise,
    "_geometry": discussion.check_geometry,
    "_combiners": discussion.check_combiners,
}


def build_theory_checks_table(n_draws: int, seed: Seed) -> pd.DataFrame:
    """Run every check in `CHECK_GROUPS`, and build `theory_checks.csv`.

    Parameters
    ----------
    n_draws : int
        Number of classifiers drawn in each simulation.
    seed : Seed
        Parent seed of the groups' random streams.

    Returns
    -------
    DataFrame
        One row per `TheoryCheck`. `estimate` is the simulated value, and `agree` is
        true if both it and `quadrature` match `closed_form`.
    """
    rows = []
    for seed_key, run_checks in CHECK_GROUPS.items():
        rng = seed.child("checks", seed_key).make_rng()
        for check in run_checks(n_draws, rng):
            rows.append(_build_check_row(check))
    return pd.DataFrame(rows)


def _build_check_row(check: TheoryCheck) -> dict[str, Any]:
    """Return the table row of `check`, with whether its three values agree."""
    closed_form = float(np.asarray(check.closed_form))
    quadrature = float(np.asarray(check.quadrature))
    simulated = check.simulated

    quadrature_agrees = abs(quadrature / closed_form - 1) <= QUADRATURE_TOLERANCE
    simulation_tolerance = MAX_STANDARD_ERRORS * simulated.standard_error
    simulation_agrees = abs(simulated.value - closed_form) <= simulation_tolerance

    row = simulated.to_row(
        check=check.name,
        quantity=check.quantity,
        setting=check.setting,
        closed_form=closed_form,
        quadrature=quadrature,
    )
    row["expected"] = check.expected
    row["agree"] = quadrature_agrees and simulation_agrees
    return row
