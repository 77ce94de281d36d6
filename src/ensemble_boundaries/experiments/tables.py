"""Build the default table of a study: each trial's gain over its control."""

import pandas as pd

from .gains import estimate_gain, iter_paired_rows

NamedTables = dict[str, pd.DataFrame]
"""Result tables by name, without the ".csv" suffix."""

_TRIAL_COLUMNS = ["dataset", "part", "chain", "noise", "reading", "method", "k"]


def build_gain_table(rows: pd.DataFrame) -> NamedTables:
    """Estimate each trial's gain, averaged over all recursions but the first.

    Parameters
    ----------
    rows : DataFrame
        Result rows of one study.

    Returns
    -------
    dict of str to DataFrame
        One table, named after the study, with gains in percentage points.
    """
    records = []
    for labels, trial_rows, controls in iter_paired_rows(rows, _TRIAL_COLUMNS):
        records.append(estimate_gain(trial_rows, controls).to_row(**labels))
    table = pd.DataFrame(records)
    # `part` is optional and a baseline has no k, so write their NaNs as empty cells.
    table["part"] = table.part.astype(str).fillna("")
    table["k"] = table.k.map("{:g}".format).where(table.k.notna(), "")
    return {rows.study.iloc[0]: table}
