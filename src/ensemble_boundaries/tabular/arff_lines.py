"""Split the lines of an ARFF file into values, in time linear in their length.

As in Weka, commas, tabs and spaces all separate values. liac-arff accepts only commas,
and neither row weights nor date attributes.
"""

import re

QUOTED_STRING = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""

# After an unclosed quotation mark, the next percent sign starts the comment.
_BEFORE_COMMENT_PATTERN = re.compile(rf"""(?:[^%'"]++|{QUOTED_STRING})*+[^%]*+""")
# A value and its separator, or else the invalid remainder of the line.
_VALUE_PATTERN = re.compile(
    rf"""({QUOTED_STRING}|(?!['"])[^\s,{{}}]*+)(?:\s*+,\s*+|\s++)|(.+)"""
)
_SPECIAL_CHARACTER_PATTERN = re.compile(r"""[\s'"{}]""")
_ESCAPE_PATTERN = re.compile(r"\\([0-7]{1,3}|u[0-9a-fA-F]{4}|.)")
_CHARACTERS_BY_ESCAPE = {"t": "\t", "n": "\n", "r": "\r", "b": "\b", "f": "\f"}


def strip_comments(text: str, first_line: int) -> dict[int, str]:
    """Remove the `%` comments and the empty lines.

    Parameters
    ----------
    text : str
        Part of an ARFF file.
    first_line : int
        One-based line of the file on which `text` starts.

    Returns
    -------
    dict of int to str
        Stripped lines, by line number.
    """
    lines = {}
    for line_number, line in enumerate(text.split("\n"), first_line):
        if "%" in line:
            line = _BEFORE_COMMENT_PATTERN.findall(line)[0]
        if line.strip():
            lines[line_number] = line.strip()
    return lines


def split_values(text: str) -> list[str] | None:
    """Split a data row or a list of nominal values.

    Parameters
    ----------
    text : str
        Stripped text, without comments or enclosing braces.

    Returns
    -------
    list of str or None
        Unquoted values, with "" for the missing value `?`. None if a quotation mark or
        a brace is misplaced.
    """
    if _SPECIAL_CHARACTER_PATTERN.search(text) is None:
        return ["" if value == "?" else value for value in text.split(",")]
    matches = _VALUE_PATTERN.findall(f"{text},")
    _, invalid_remainder = matches[-1]
    if invalid_remainder:
        return None
    return ["" if value == "?" else unquote_value(value) for value, _ in matches]


def unquote_value(value: str) -> str:
    """Remove the quotation marks and backslash escapes from a value, if it is quoted.

    Parameters
    ----------
    value : str
        Value as written in the file.

    Returns
    -------
    str
        The text that `value` stands for.
    """
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    return _ESCAPE_PATTERN.sub(_decode_escape, value[1:-1])


def _decode_escape(match: re.Match[str]) -> str:
    escape = match[1]
    if escape[0] in "01234567":
        return chr(int(escape, 8))
    if len(escape) > 1:
        return chr(int(escape[1:], 16))
    return _CHARACTERS_BY_ESCAPE.get(escape, escape)
