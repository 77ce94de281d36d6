"""Convert times of day and durations, such as 14:30 or 2:30 PM, to and from hours."""

import math
import re

import numpy as np

from ..utils.types import FloatArray
from .cells import Column

_TIME_PATTERN = re.compile(
    r"""(?P<hours>\d{1,3}) (?P<sixtieths>(?::[0-5]\d){0,2}) (?P<fraction>[.,]\d{1,9})?
        (?: \s? (?P<half>[ap]) \.?m\.? )?""",
    re.IGNORECASE | re.VERBOSE,
)


def parse_time(cell: str) -> float:
    """Parse a time of day or a duration.

    Parameters
    ----------
    cell : str
        Stripped cell, such as "14:30", "14:30:05.5", "2:30 PM", "2pm" or "36:00".

    Returns
    -------
    float
        Hours since midnight, or NaN if `cell` is not a time.
    """
    match = _TIME_PATTERN.fullmatch(cell)
    if match is None:
        return math.nan
    if not match["sixtieths"] and (match["fraction"] or not match["half"]):
        return math.nan
    hours = int(match["hours"])
    if match["half"]:
        if hours > 12:
            return math.nan
        hours = hours % 12 + (12 if match["half"].lower() == "p" else 0)
    remainder = match["sixtieths"] + (match["fraction"] or "").replace(",", ".")
    parts = remainder.split(":")[1:]
    return hours + sum(float(part) / 60**power for power, part in enumerate(parts, 1))


def parse_time_column(column: Column) -> FloatArray:
    """Parse a column of times.

    Parameters
    ----------
    column : Column
        Column to parse.

    Returns
    -------
    ndarray of shape (n_rows,)
        Hours since midnight, with NaN for missing values.

    Raises
    ------
    InputError
        If a cell is not a time, or may be in minutes and seconds while others have
        hours too, as with 58:10 beside 1:02:30.
    """
    hours = np.array([parse_time(cell) for cell in column.unique_cells])
    column.reject_cells(
        (column.is_text | column.is_number) & np.isnan(hours),
        "is not a time such as 14:30; correct it or empty the cell",
    )
    colon_counts = np.array([cell.count(":") for cell in column.unique_cells])
    if np.any(colon_counts == 2):
        column.reject_cells(
            (colon_counts == 1) & (hours > 24),
            "may start with hours or minutes; write it as hours:minutes:seconds",
        )
    return hours[column.codes]


def format_time(hours: float) -> str:
    """Format a time of day or a duration.

    Parameters
    ----------
    hours : float
        Hours since midnight.

    Returns
    -------
    str
        Hours and minutes, and the seconds unless they round to 0.
    """
    minutes, seconds = divmod(round(hours * 3600), 60)
    whole_hours, minutes = divmod(minutes, 60)
    return f"{whole_hours:02}:{minutes:02}:{seconds:02}".removesuffix(":00")
