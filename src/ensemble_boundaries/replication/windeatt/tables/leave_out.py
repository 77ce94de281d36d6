"""Build `leave_out.csv` and `leave_out_terms.csv`."""

import pandas as pd

from ....ensemble.exclusion import ICS_MISLEADING, ICS_SOUND
from ....experiments.gains import estimate_gain, iter_paired_rows
from ....experiments.tables import NamedTables
from .boundary_terms import decompose_gain

_TRIAL_COLUMNS = ["dataset", "noise", "left_out", "k"]


def build_leave_out_tables(rows: pd.DataFrame) -> NamedTables:
    """Estimate each exclusion strategy's gain, and decompose it.

    Parameters
    ----------
    rows : DataFrame
        Result rows of the leave-out study.

    Returns
    -------
    dict of str to DataFrame
        `leave_out` has the gains, and `leave_out_terms` has their decomposition into
        Tumer and Ghosh's terms. Both are in percentage points.
    """
    rows = rows.assign(left_out=rows.method)
    gain_records = []
    term_records = []
    for labels, trial_rows, controls in iter_paired_rows(rows, _TRIAL_COLUMNS):
        record = estimate_gain(trial_rows, controls).to_row(**labels)
        record["shared_out"] = trial_rows.shared_out.mean()
        gain_records.append(record)
        # The two parts of the ICS are diagnostics, not strategies to be compared.
        if labels["left_out"] not in (ICS_MISLEADING.name, ICS_SOUND.name):
            for term, estimate in decompose_gain(trial_rows, controls).items():
                term_records.append(estimate.to_row(**labels, term=term))
    return {
        "leave_out": pd.DataFrame(gain_records),
        "leave_out_terms": pd.DataFrame(term_records),
    }
