"""Build `readings.csv`, with the verdict on W2 under each reading."""

import pandas as pd

from ....experiments.gains import iter_paired_rows, select_finite_k
from ....experiments.tables import NamedTables
from ....stats.estimates import estimate_mean
from ....stats.margins import Margin
from ..studies.readings import OPTIONS_BY_READING, READING_CHOICES, READINGS
from ..tables.reading_fit import score_reading_fit
from .evidence import make_effect_rule, make_exclusion_finding


def build_readings_table(rows: pd.DataFrame, margin: Margin) -> NamedTables:
    """Tabulate each reading's gain, verdict on W2 and fit to the paper's text.

    Parameters
    ----------
    rows : DataFrame
        Trial rows of the study of readings, controls included.
    margin : Margin
        The margin of W2, in percentage points.

    Returns
    -------
    dict of str to DataFrame
        The table "readings", with one row per reading and data set.
    """
    records = []
    for reading in READINGS:
        reading_rows = rows[rows.reading == reading]
        first_rows = select_finite_k(reading_rows[reading_rows.recursion == 1])
        fit_scores = score_reading_fit(first_rows)
        # A reading outside the grid of choices has empty option columns.
        options = OPTIONS_BY_READING.get(reading, dict.fromkeys(READING_CHOICES, ""))
        pairs = iter_paired_rows(reading_rows, ["reading", "dataset"])
        for labels, finite_k_rows, controls in pairs:
            dataset = finite_k_rows.dataset.iloc[0]
            rule = make_effect_rule(margin, dataset)
            paired_rows = pd.concat([finite_k_rows, controls])
            finding = make_exclusion_finding(paired_rows, rule, dataset)
            verdict_row = finding.to_verdict_row()
            ics_fraction = estimate_mean(finite_k_rows.shared_out).value
            record = finding.estimate.to_row(**labels, ics_fraction=ics_fraction)
            record["verdict"] = verdict_row["verdict"]
            record["marginal"] = verdict_row["marginal"]
            records.append({**record, **fit_scores, **options})
    return {"readings": pd.DataFrame(records)}
