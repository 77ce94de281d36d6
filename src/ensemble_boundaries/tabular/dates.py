"""Convert dates, with an optional time of day, to and from days since 1970-01-01."""

import itertools
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..utils.types import FloatArray

DATE_ORDERS = ("dmy", "mdy")
MONTH_PREFIXES = (
    *("jan", "feb", "mar", "apr", "may", "jun"),
    *("jul", "aug", "sep", "oct", "nov", "dec"),
)
AMBIGUOUS_SHORT_YEARS = range(30, 69)
"""Two-digit years that are read as 2030 to 2068, which is wrong for a date of birth."""

_EPOCH = pd.Timestamp("1970-01-01", tz="UTC")
_MONTH_NAME = f"(?:{'|'.join(MONTH_PREFIXES)})[a-z]*"
_DAY_REGEXES = (
    r"\d{4}-(?:0\d|1[0-2])(?:-\d\d?)?",
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d{4}",
    r"\d\d?/\d\d?/\d\d",
    r"\d\d\.\d\d\.\d\d",
    rf"\d\d?[- ]{_MONTH_NAME}[- ](?:\d{{4}}|\d\d)",
    rf"{_MONTH_NAME} \d\d?,? \d{{4}}",
)
_DATE_PATTERN = re.compile(
    rf"(?P<day>{'|'.join(_DAY_REGEXES)})(?:(?:T|,? )(?P<time>\d\d?:\d\d.*))?",
    re.IGNORECASE,
)
_MONTH_NAME_FORMATS = ("%d-%b-%Y", "%d-%B-%Y", "%d-%b-%y", "%b-%d-%Y", "%B-%d-%Y")
_DAY_FORMATS = {
    "dmy": ("%d-%m-%Y", "%d-%m-%y", *_MONTH_NAME_FORMATS),
    "mdy": ("%m-%d-%Y", "%m-%d-%y", *_MONTH_NAME_FORMATS),
}
_TIME_FORMATS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_SHORT_YEAR_PATTERN = re.compile(r"\d\d?-\w+-(\d\d)\b")


def is_date_like(cell: str) -> bool:
    """Test whether a cell has the syntax of a date.

    Parameters
    ----------
    cell : str
        Stripped cell.

    Returns
    -------
    bool
        True for a supported syntax, even if the date does not exist, like 31/02/2024.
    """
    return _DATE_PATTERN.fullmatch(cell) is not None


def has_ambiguous_century(date: str) -> bool:
    """Test whether a date could be in either the 20th or the 21st century.

    Parameters
    ----------
    date : str
        Result of `normalise_date`.

    Returns
    -------
    bool
        True for a date with a two-digit year from 30 to 68.
    """
    match = _SHORT_YEAR_PATTERN.match(date)
    return match is not None and int(match[1]) in AMBIGUOUS_SHORT_YEARS


def parse_dates(dates: Sequence[str], order: str) -> FloatArray:
    """Parse dates to numbers. A time without a time zone is taken as UTC.

    Parameters
    ----------
    dates : sequence of str of length n_cells
        Results of `normalise_date`, which may mix formats.
    order : {"dmy", "mdy"}
        Order of day and month in numeric dates that end with the year.

    Returns
    -------
    ndarray of shape (n_cells,)
        Days since 1970-01-01, or NaN for a cell that is not a valid date.
    """
    texts = pd.Series(dates, dtype=object)
    is_year_first = np.strings.isdecimal(np.array(dates, "U4"))
    days = np.full(len(texts), np.nan)
    days[is_year_first] = _parse_with_format(texts[is_year_first], "ISO8601")

    day_formats = (*_DAY_FORMATS[order], "%Y-%m-%d")
    is_present = (texts != "").to_numpy()
    for time_format, day_format in itertools.product(_TIME_FORMATS, day_formats):
        is_unparsed = np.isnan(days) & is_present
        if not is_unparsed.any():
            break
        date_format = day_format + time_format
        days[is_unparsed] = _parse_with_format(texts[is_unparsed], date_format)
    return days


def format_date(days: float) -> str:
    """Format a date in ISO 8601.

    Parameters
    ----------
    days : float
        Days since 1970-01-01.

    Returns
    -------
    str
        The date, with its time to the second unless that is midnight.
    """
    timestamp = np.datetime64(round(days * 24 * 60 * 60), "s")
    return str(timestamp).removesuffix("T00:00:00")


def normalise_date(cell: str) -> str:
    """Join a date's day, month and year with hyphens.

    Parameters
    ----------
    cell : str
        Stripped cell.

    Returns
    -------
    str
        The date and any time, or "" if `cell` is not date-like.
    """
    match = _DATE_PATTERN.fullmatch(cell)
    if match is None:
        return ""
    day = re.sub(r"[/., ]+", "-", match["day"])
    if match["time"] is None:
        return day
    return f"{day} {match['time']}"


def _parse_with_format(texts: pd.Series, date_format: str) -> FloatArray:
    """Return days since 1970-01-01, or NaN where `date_format` does not match."""
    timestamps = pd.to_datetime(texts, format=date_format, errors="coerce", utc=True)
    return ((timestamps - _EPOCH) / pd.Timedelta(days=1)).to_numpy(float)
