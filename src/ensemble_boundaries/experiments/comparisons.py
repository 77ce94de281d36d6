"""Compare each method's test error with that of excluding the ICS."""

from collections.abc import Mapping

import pandas as pd

from ..stats.estimates import estimate_mean
from .gains import compute_percent_by_repeat, estimate_gain


def compare_with_ics(
    rows_by_method: Mapping[str, pd.DataFrame],
) -> list[dict[str, object]]:
    """Estimate each method's test error, and its paired difference from the ICS's.

    Parameters
    ----------
    rows_by_method : mapping of str to DataFrame
        Result rows by method name, from the same repeats. Must include "ics".

    Returns
    -------
    list of dict
        Two records per method. The `measure` "error" is the vote's test error in per
        cent, and "over_ics" is that error minus the ICS's, in percentage points.
    """
    records = []
    for method, rows in rows_by_method.items():
        error = estimate_mean(compute_percent_by_repeat(rows, "test_vote"))
        difference = estimate_gain(rows_by_method["ics"], rows)
        records.append(error.to_row(method=method, measure="error"))
        records.append(difference.to_row(method=method, measure="over_ics"))
    return records


def substitute_member_error(rows: pd.DataFrame) -> pd.DataFrame:
    """Replace the vote's test error by the mean member's, to model a single network.

    Parameters
    ----------
    rows : DataFrame
        Result rows with the column `test_base`.

    Returns
    -------
    DataFrame
        A copy in which `test_vote` equals `test_base`.
    """
    return rows.assign(test_vote=rows.test_base)
