"""Build the tables that Windeatt's figures are plotted from."""

import pandas as pd

from ....experiments.tables import NamedTables
from .columns import (
    DISTANCE_COLUMNS,
    ENSEMBLE_COLUMNS,
    KEY_COLUMNS,
    RATE_COLUMNS,
    STABILITY_COLUMNS,
    SUBSET_COLUMNS,
)


def build_experiment_tables(rows: pd.DataFrame) -> NamedTables:
    """Build `partition`, `subsets` and `distances`, with one row per ensemble.

    Parameters
    ----------
    rows : DataFrame
        Result rows of all the studies from `build_experiment_study`.

    Returns
    -------
    dict of str to DataFrame
    """
    rows = rows.assign(experiment=rows.study).sort_values(KEY_COLUMNS)
    subsets = rows[
        ["experiment", *ENSEMBLE_COLUMNS, *STABILITY_COLUMNS, *SUBSET_COLUMNS]
    ]
    distances = rows[[*KEY_COLUMNS, "ics_class1", "ics_class2", *DISTANCE_COLUMNS]]
    return {
        "partition": rows[[*KEY_COLUMNS, *RATE_COLUMNS]],
        "subsets": subsets,
        # Only the Gaussian data have a known Bayes boundary.
        "distances": distances.dropna(),
    }
