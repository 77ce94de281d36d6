"""Build the tables of the contrasts study."""

import pandas as pd

from ....ensemble.exclusion import RANDOM
from ....experiments.baselines import ADABOOST, BAGGING
from ....experiments.tables import NamedTables
from .columns import ENSEMBLE_COLUMNS, STABILITY_COLUMNS, SUBSET_COLUMNS
from .comparisons import build_comparisons_table
from .selection import get_random_control_variant

_CONTRAST_COLUMNS = [
    *("study", "variant", *ENSEMBLE_COLUMNS),
    *("train_base", "train_vote", "ics_fraction", *STABILITY_COLUMNS),
    *("test_base", "test_vote", "test_weighted", *SUBSET_COLUMNS),
]


def build_contrast_tables(rows: pd.DataFrame) -> NamedTables:
    """Build `contrasts`, `baselines`, `separability` and `comparisons`.

    In `contrasts`, the column `study` holds a trial's `part`, and `variant` holds its
    reading or the name of that reading's random control.

    Parameters
    ----------
    rows : DataFrame
        Result rows of the contrasts study.

    Returns
    -------
    dict of str to DataFrame
    """
    chain_rows = rows[~rows.part.isin(["baselines", "separability"])]
    is_random_control = chain_rows.method == RANDOM.name
    random_control_variants = chain_rows.reading.map(get_random_control_variant)
    variants = chain_rows.reading.mask(is_random_control, random_control_variants)
    chain_rows = chain_rows.assign(study=chain_rows.part, variant=variants)
    contrasts = chain_rows[_CONTRAST_COLUMNS]
    baseline_rows = rows[rows.part == "baselines"]
    return {
        "contrasts": contrasts,
        "baselines": _build_baselines_table(baseline_rows),
        "separability": _build_separability_table(rows[rows.part == "separability"]),
        "comparisons": build_comparisons_table(contrasts, baseline_rows),
    }


def _build_baselines_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Reshape to one row per data set and repeat, with one column per baseline."""
    rows = rows.set_index(["dataset", "repeat"])
    bagging_rows = rows[rows.method == BAGGING.name]
    adaboost_rows = rows[rows.method == ADABOOST.name]
    columns = {
        "bagging": bagging_rows.test_vote,
        "adaboost": adaboost_rows.test_vote,
        "discarded": adaboost_rows.discarded,
    }
    return pd.DataFrame(columns).reset_index()


def _build_separability_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Reshape to one row per ensemble, round and kind of separability test."""
    records = []
    for row in rows.to_dict("records"):
        for round_name in ("first", "second"):
            for against in ("subset", "class"):
                record = {
                    "dataset": row["dataset"],
                    "repeat": row["repeat"],
                    "hidden": row["hidden"],
                    "epochs": row["epochs"],
                    "round": round_name,
                    "against": against,
                    "tested": row[f"{round_name}_{against}_tested"],
                    "separable": row[f"{round_name}_{against}_separable"],
                    "share": row[f"{round_name}_{against}_share"],
                }
                records.append(record)
    return pd.DataFrame(records)
