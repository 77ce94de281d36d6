"""Select rows of `contrasts.csv`."""

import pandas as pd

from ..studies.readings import STANDARD_READING


def get_random_control_variant(reading: str) -> str:
    """Return the `variant` value of a reading's random control.

    Parameters
    ----------
    reading : str
        Name of the reading.

    Returns
    -------
    str
    """
    if reading == STANDARD_READING:
        return "random_set"
    return f"{reading}_random_set"


def select_later_recursions(
    contrasts: pd.DataFrame, study: str, variant: str = STANDARD_READING
) -> pd.DataFrame:
    """Select one kind of contrast, without its first recursion.

    The first recursion excludes nothing, so it is the same for every k.

    Parameters
    ----------
    contrasts : DataFrame
        Rows of `contrasts.csv`.
    study : str
        Value of the `study` column, such as "chain" or "setting".
    variant : str, default="standard"
        Name of a reading or of its random control.

    Returns
    -------
    DataFrame
        The matching rows, for all values of k.
    """
    is_match = (contrasts.study == study) & (contrasts.variant == variant)
    return contrasts[is_match & (contrasts.recursion > 1)]
