"""Parse dates by a Java `SimpleDateFormat` pattern, as ARFF files declare them.

`strptime` cannot express these patterns: it has no zone abbreviations such as PST, no
hours from 1 to 24 or from 0 to 11, and no fixed widths for adjacent numbers.
"""

import calendar
import math
import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from ..utils.types import BoolArray, FloatArray
from .dates import AMBIGUOUS_SHORT_YEARS

_EPOCH = datetime(1970, 1, 1)
# Quoted text, a run of one letter, or any other character.
_TOKEN_PATTERN = re.compile(r"'(?:[^']|'')*+'|([a-zA-Z])\1*+|.")
# Letters that name the same field as another letter.
_FIELD_BY_ALIAS = {"Y": "y", "L": "M", "Z": "z", "X": "z"}
_NUMERIC_FIELDS = frozenset("yMdDwuHkKhmsS")
_HOUR_FIELDS = frozenset("HkKh")
_TEXT_REGEXES = {
    "M": r"[a-z]{3,9}",
    "E": r"[a-z]{3,9}",
    "G": r"AD",
    "a": r"[ap]m",
    "z": r"(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|[a-z]{1,4}",
}
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_ZONE_OFFSETS_IN_HOURS = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1},
    **{"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9},
    **{"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5},
    **{"MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_OFFSET_PATTERN = re.compile(r"([+-])(\d\d?):?(\d\d)?$")


class _Token(NamedTuple):
    """Part of a pattern: a field's letter with its run, or "" with literal text."""

    field: str
    text: str

    def is_numeric(self) -> bool:
        """Test whether the token is a field that is written in digits."""
        is_month_name = self.field == "M" and len(self.text) > 2
        return self.field in _NUMERIC_FIELDS and not is_month_name


def compile_date_pattern(pattern: str) -> re.Pattern[str]:
    """Translate a `SimpleDateFormat` pattern to a regular expression.

    Parameters
    ----------
    pattern : str
        Pattern such as "yyyy-MM-dd'T'HH:mm:ss".

    Returns
    -------
    re.Pattern
        Expression with one group per field, named by the field's letter, in the order
        of `pattern`.

    Raises
    ------
    ValueError
        If `pattern` has an unsupported letter, or repeats a field.
    """
    tokens = _correct_letter_case(_split_pattern(pattern))
    regexes = []
    seen_fields = set()
    for token, next_token in zip(tokens, [*tokens[1:], _Token("", "")], strict=True):
        if not token.field:
            regexes.append(r"\s*+" if token.text == " " else re.escape(token.text))
            continue
        if token.field in seen_fields:
            raise ValueError(f"repeats the field {token.text!r}")
        seen_fields.add(token.field)
        if token.is_numeric():
            # As in Java, the width matters only if another number follows directly.
            width = str(len(token.text)) if next_token.is_numeric() else "1,9"
            regex = rf"\d{{{width}}}+"
        elif token.field in _TEXT_REGEXES:
            regex = _TEXT_REGEXES[token.field]
        else:
            raise ValueError(f"has the unsupported field {token.text!r}")
        regexes.append(f"(?P<{token.field}>{regex})")
    return re.compile("".join(regexes), re.IGNORECASE)


def parse_dates_by_pattern(
    cells: Sequence[str], regex: re.Pattern[str]
) -> tuple[FloatArray, BoolArray]:
    """Parse dates to numbers. Fields that the pattern omits are as on 1970-01-01 UTC.

    Parameters
    ----------
    cells : sequence of str of length n_cells
        Stripped cells.
    regex : re.Pattern
        Result of `compile_date_pattern`.

    Returns
    -------
    days : ndarray of shape (n_cells,)
        Days since 1970-01-01, or NaN for a cell that is not a valid date.
    has_ambiguous_century : ndarray of bool of shape (n_cells,)
        Mask of the cells whose year is in `AMBIGUOUS_SHORT_YEARS`.
    """
    days = np.full(len(cells), np.nan)
    has_ambiguous_century = np.zeros(len(cells), bool)
    for index, cell in enumerate(cells):
        match = regex.fullmatch(cell)
        if match is None:
            continue
        fields = match.groupdict()
        days[index] = _convert_to_days(fields)
        year = fields.get("y", "")
        if len(year) == 2:
            has_ambiguous_century[index] = int(year) in AMBIGUOUS_SHORT_YEARS
    return days, has_ambiguous_century


def _split_pattern(pattern: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN_PATTERN.finditer(pattern):
        text, letter = match[0], match[1]
        if letter is not None:
            tokens.append(_Token(_FIELD_BY_ALIAS.get(letter, letter), text))
        elif len(text) > 2:
            tokens.append(_Token("", text[1:-1].replace("''", "'")))
        else:
            tokens.append(_Token("", text[0]))
    return tokens


def _correct_letter_case(tokens: Sequence[_Token]) -> list[_Token]:
    """Read patterns such as yyyy-mm-dd, YYYY-MM-DD and HH:MM:SS as they are meant.

    Taken literally, these have a minute between the year and the day, a day of the year
    beside a month, and a month and milliseconds in a time of day.
    """
    fields = {token.field for token in tokens}
    has_date = not fields.isdisjoint("ydD")
    corrected_tokens = []
    previous_field = ""
    for field, text in tokens:
        is_after_hour = previous_field in _HOUR_FIELDS
        if field == "m" and "M" not in fields and has_date and not is_after_hour:
            field = "M"
        elif field == "M" and "m" not in fields and is_after_hour:
            field = "m"
        elif field == "S" and previous_field == "m":
            field = "s"
        corrected_tokens.append(_Token(field, text))
        previous_field = field or previous_field
    if "d" in fields or all(token.field != "M" for token in corrected_tokens):
        return corrected_tokens
    return [
        token._replace(field="d") if token.field == "D" else token
        for token in corrected_tokens
    ]


def _convert_to_days(fields: Mapping[str, str]) -> float:
    """Return the days since 1970-01-01, or NaN if a field is out of range."""
    try:
        timestamp = _compute_date(fields).replace(
            hour=_compute_hour(fields),
            minute=int(fields.get("m", 0)),
            second=int(fields.get("s", 0)),
        )
        offset_hours = _parse_zone_offset(fields.get("z", "Z"))
    except (KeyError, ValueError):
        return math.nan
    subsecond_digits = fields.get("S", "0")
    seconds = (timestamp - _EPOCH).total_seconds() - 3600 * offset_hours
    seconds += int(subsecond_digits) / 10 ** max(3, len(subsecond_digits))
    return seconds / (24 * 3600)


def _compute_date(fields: Mapping[str, str]) -> datetime:
    """Return the midnight that starts the date. Weeks are those of ISO 8601."""
    year_digits = fields.get("y", "1970")
    year = int(year_digits)
    if len(year_digits) == 2:
        year += 2000 if year < AMBIGUOUS_SHORT_YEARS.stop else 1900
    if "D" in fields:
        day_index = int(fields["D"]) - 1
        if day_index not in range(365 + calendar.isleap(year)):
            raise ValueError(f"year {year} has no day {fields['D']}")
        return datetime(year, 1, 1) + timedelta(day_index)
    if "w" in fields and "d" not in fields:
        return datetime.fromisocalendar(year, int(fields["w"]), int(fields.get("u", 1)))
    return datetime(year, _parse_month(fields.get("M", "1")), int(fields.get("d", 1)))


def _parse_month(text: str) -> int:
    """Parse a month's number, or its English name or abbreviation."""
    if text.isdecimal():
        return int(text)
    is_match = [name.startswith(text.lower()) for name in _MONTH_NAMES]
    return is_match.index(True) + 1


def _compute_hour(fields: Mapping[str, str]) -> int:
    """Return the hour of a 24-hour clock. Without AM or PM, hh is meant as HH."""
    if "k" in fields:
        return 0 if fields["k"] == "24" else int(fields["k"])
    if "H" in fields:
        return int(fields["H"])
    hour = int(fields.get("h") or fields.get("K") or 0)
    if "a" not in fields:
        return hour
    if hour > 12:
        raise ValueError(f"hour {hour} is invalid with AM or PM")
    return hour % 12 + (12 if fields["a"].lower() == "pm" else 0)


def _parse_zone_offset(zone: str) -> float:
    """Return the hours by which a zone such as "+01:00" or "CET" is ahead of UTC."""
    match = _OFFSET_PATTERN.search(zone)
    if match is None:
        return _ZONE_OFFSETS_IN_HOURS[zone.upper()]
    sign, hours, minutes = match.groups("0")
    offset = int(hours) + int(minutes) / 60
    return -offset if sign == "-" else offset
