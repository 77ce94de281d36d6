"""Parse and normalise single cells: numbers, missing-value markers and text."""

import math
import re
import unicodedata
from collections.abc import Iterable

MISSING_MARKERS = frozenset(
    {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "<null>"}
)
# The extra markers can be real values in a text column, such as the classes + and -.
_NUMERIC_MISSING_MARKERS = MISSING_MARKERS | {"-", "--", ".", "none"}
LITERAL_PREFIXES = frozenset(cell[:3] for cell in {*_NUMERIC_MISSING_MARKERS, "inf"})
"""First three characters of the markers, and of the one number that is a word."""
BOOLEAN_VALUES = {"true": 1, "yes": 1, "false": 0, "no": 0}
THOUSANDS_SEPARATOR_BY_MARK = {".": ",", ",": "."}
UNIT_SIGNS = "%$€£"

# Currency and percent signs, and spaces or apostrophes used as thousands separators.
# The lookbehind tries each run of whitespace once, and not from each of its characters.
_IGNORED_SYMBOLS_PATTERN = re.compile(
    r"^[$€£]\s*|(?<=^[-−])[$€£]|(?<!\s)\s*+[%$€£]$|(?<=\d)[\s'’](?=\d{3}(?!\d))"
)
_NUMBER_PATTERN = re.compile(
    r"[+-]?(([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][+-]?\d+)?"
)
# Numbers whose point cannot be a thousands separator, unlike that of 1.234.
_PLAIN_DECIMAL_PATTERN = re.compile(r"-?(?:0\.\d++|\d++\.(?:\d\d?|\d{4,}+))")
_INFINITY_PATTERN = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)
_SWAP_MARKS_TABLE = str.maketrans(".,", ",.")


def parse_number(cell: str) -> tuple[float, float]:
    """Parse a cell as a number under both decimal marks.

    For example, "1,234" gives (1234, 1.234), and "0,5" gives (NaN, 0.5).

    Parameters
    ----------
    cell : str
        Stripped cell. Currency signs and percent signs are ignored. Parentheses
        mean a negative number, as in accounting.

    Returns
    -------
    point_value, comma_value : float
        The value with a decimal point and with a decimal comma, or NaN where invalid.
    """
    # Fast path for text: only infinity is a number that starts with a letter.
    if cell[:1].isalpha() and not _INFINITY_PATTERN.fullmatch(cell):
        return math.nan, math.nan
    if cell.isdecimal():
        return float(cell), float(cell)
    if _PLAIN_DECIMAL_PATTERN.fullmatch(cell):
        return float(cell), math.nan
    literal = _IGNORED_SYMBOLS_PATTERN.sub("", cell)
    if literal.startswith("(") and literal.endswith(")"):
        literal = "-" + _IGNORED_SYMBOLS_PATTERN.sub("", literal[1:-1].strip())
    literal = literal.replace("−", "-")
    swapped_literal = literal.translate(_SWAP_MARKS_TABLE)
    return _parse_with_point(literal), _parse_with_point(swapped_literal)


def _parse_with_point(literal: str) -> float:
    """Parse `literal` with a decimal point, and return NaN if it is invalid."""
    if _NUMBER_PATTERN.fullmatch(literal):
        return float(literal.replace(",", ""))
    if _INFINITY_PATTERN.fullmatch(literal):
        return math.inf
    return math.nan


def is_number(cell: str) -> bool:
    """Test whether a cell is numeric.

    Parameters
    ----------
    cell : str
        Stripped cell.

    Returns
    -------
    bool
        True if the cell parses under at least one decimal mark.
    """
    return not all(math.isnan(value) for value in parse_number(cell))


def is_missing_marker(cell: str) -> bool:
    """Test whether a cell would mark a missing value in a column of any type.

    Parameters
    ----------
    cell : str
        Stripped cell, in any case.

    Returns
    -------
    bool
        True for `MISSING_MARKERS`.
    """
    return cell.lower() in MISSING_MARKERS


def is_missing_number(cell: str) -> bool:
    """Test whether a cell would mark a missing value in a numeric column.

    Parameters
    ----------
    cell : str
        Stripped cell, in any case.

    Returns
    -------
    bool
        True for `MISSING_MARKERS`, and for "-", "--", "." and "none".
    """
    return cell.lower() in _NUMERIC_MISSING_MARKERS


def compute_numeric_fraction(cells: Iterable[str]) -> float:
    """Compute the fraction of the non-missing cells that are numbers.

    Parameters
    ----------
    cells : iterable of str
        Stripped cells.

    Returns
    -------
    float
        A value in [0, 1], which is 0 if every cell is missing.
    """
    is_numeric = [is_number(cell) for cell in cells if not is_missing_number(cell)]
    return sum(is_numeric) / max(1, len(is_numeric))


def normalise_text(cell: str) -> str:
    """Normalise case, whitespace and Unicode form, to compare categories.

    Values of one or two characters other than "no" are unchanged, because case often
    distinguishes them, as in the genotypes Aa and AA.

    Parameters
    ----------
    cell : str
        Stripped cell.

    Returns
    -------
    str
        A key that is equal for different spellings of one category.
    """
    text = " ".join(unicodedata.normalize("NFKC", cell).split()).casefold()
    if len(text) > 2 or text == "no":
        return text
    return cell


def normalise_category(cell: str) -> str:
    """Normalise a category as `normalise_text` does, without trailing punctuation.

    Parameters
    ----------
    cell : str
        Stripped cell.

    Returns
    -------
    str
        A key that is equal for "red", "Red" and "red.".
    """
    return normalise_text(cell.rstrip(".,;: ") or cell)


def parse_literal(cell: str) -> str | float:
    """Parse a cell to a comparison key under which True, yes, 1 and 1.0 are equal.

    Parameters
    ----------
    cell : str
        Stripped cell.

    Returns
    -------
    str or float
        The value of a boolean or a number, otherwise `normalise_text(cell)`.
    """
    if cell.lower() in BOOLEAN_VALUES:
        return BOOLEAN_VALUES[cell.lower()]
    for value in parse_number(cell):
        # Among categories, (1) is a code and not a negative number.
        if not math.isnan(value) and "(" not in cell:
            return value
    return normalise_text(cell)
