"""Select from `boundaries.csv` the series that the figures plot."""

import pandas as pd


def select_series(
    boundaries: pd.DataFrame, study: str, group: str, measure: str
) -> pd.DataFrame:
    """Select one measure's estimates and 95 % intervals as a function of N or h.

    Parameters
    ----------
    boundaries : DataFrame
        The table `boundaries.csv`.
    study, group, measure : str
        Values to match in the columns of the same names.

    Returns
    -------
    DataFrame
        The columns `estimate`, `low` and `high`, indexed by increasing `x`.
    """
    is_selected = (
        (boundaries.study == study)
        & (boundaries.group == group)
        & (boundaries.measure == measure)
    )
    rows = boundaries[is_selected].set_index("x").sort_index()
    return rows[["estimate", "low", "high"]]


def select_series_in_points(
    boundaries: pd.DataFrame, study: str, group: str, measure: str
) -> pd.DataFrame:
    """Select the series of an error rate, in percentage points.

    Parameters
    ----------
    boundaries : DataFrame
        The table `boundaries.csv`.
    study, group, measure : str
        Values to match in the columns of the same names.

    Returns
    -------
    DataFrame
        The result of `select_series`, multiplied by 100.
    """
    return 100 * select_series(boundaries, study, group, measure)
