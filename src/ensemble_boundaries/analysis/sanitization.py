"""Sanitise user text for spreadsheets and terminals."""

import re
from collections.abc import Sequence

_FORMULA_PREFIX = re.compile(r"[=+\-@\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+([.,]\d+)?")


def escape_formula(value: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula.

    Parameters
    ----------
    value : object
        Value of a CSV cell.

    Returns
    -------
    object
        The escaped text. Signed numbers, other text and non-strings are unchanged.
    """
    if not isinstance(value, str) or _SIGNED_NUMBER.fullmatch(value):
        return value
    if _FORMULA_PREFIX.match(value):
        return f"'{value}"
    return value


def join_printable_lines(lines: Sequence[str]) -> str:
    """Join lines with newlines, removing characters that could control a terminal.

    Parameters
    ----------
    lines : sequence of str
        Lines of text. All non-printable characters are removed, including newlines.

    Returns
    -------
    str
        The text, without a trailing newline.
    """
    printable_lines = ["".join(filter(str.isprintable, line)) for line in lines]
    return "\n".join(printable_lines)
