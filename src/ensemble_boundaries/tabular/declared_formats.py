"""Parse the formats that declare their column types: ARFF and Proben1's `.dt`."""

import math
import re
from collections.abc import Sequence

from ..datasets.dt_files import decode_classes, parse_dt_text
from ..utils.errors import InputError
from ..utils.limits import check_limit
from .arff_lines import QUOTED_STRING, split_values, strip_comments, unquote_value
from .cells import Cells
from .declared_types import DeclaredType
from .headers import normalise_name
from .literals import parse_number
from .rows import Rows, join_cells

ARFF_DATA_PATTERN = re.compile(r"^[ \t]*@data\b.*$", re.IGNORECASE | re.MULTILINE)

_ATTRIBUTE_PATTERN = re.compile(
    rf"@attribute\s++({QUOTED_STRING}|[^\s{{]++)\s*+(.*)", re.IGNORECASE
)


def parse_dt_cells(text: str) -> Cells:
    """Split a `.dt` file into cells.

    Parameters
    ----------
    text : str
        Decoded content of the file.

    Returns
    -------
    Cells
        Numeric columns "input 1", "input 2" and so on, and a column "class" of
        zero-based class indices.
    """
    inputs, outputs, line_numbers = parse_dt_text(text)
    feature_names = [f"input {index + 1}" for index in range(inputs.shape[1])]
    classes = decode_classes(outputs)
    rows_by_line = {}
    for line_number, values, class_index in zip(
        line_numbers, inputs.tolist(), classes, strict=True
    ):
        cells = [str(value) for value in [*values, class_index]]
        rows_by_line[line_number] = join_cells(cells)
    declared_types = dict.fromkeys(feature_names, DeclaredType("number"))
    declared_types["class"] = DeclaredType("text")
    rows = Rows.from_strings(rows_by_line)
    return Cells(list(declared_types), rows, declared_types=declared_types)


def parse_arff_cells(text: str) -> Cells:
    """Split a dense ARFF file into cells.

    Parameters
    ----------
    text : str
        Decoded content of the file, which must match `ARFF_DATA_PATTERN`.

    Returns
    -------
    Cells
        One column per attribute, with its declared type, and the rows' weights.

    Raises
    ------
    InputError
        If the file is sparse or malformed, or the row limit is exceeded.
    """
    header, body = ARFF_DATA_PATTERN.split(text, maxsplit=1)
    names = []
    declared_types = {}
    for line in strip_comments(header, first_line=1).values():
        match = _ATTRIBUTE_PATTERN.fullmatch(line)
        if match is not None:
            name = normalise_name(unquote_value(match[1]))
            names.append(name)
            declared_types[name] = _parse_attribute_type(name, match[2])
    if not names:
        raise InputError("the file has @data, but no @attribute lines before it")

    lines = strip_comments(body, first_line=header.count("\n") + 1)
    check_limit("rows", len(lines))
    if any(line.startswith("{") for line in lines.values()):
        raise InputError("sparse ARFF is not supported; save the file as dense ARFF")
    rows_by_line = {}
    weights_by_line = {}
    for line_number, line in lines.items():
        if line.endswith("}") and "{" in line:
            line, _, weight = line[:-1].rpartition("{")
            line = line.rstrip().removesuffix(",").rstrip()
            weights_by_line[line_number] = _parse_row_weight(weight, line_number)
        rows_by_line[line_number] = _split_arff_row(line, len(names), line_number)
    return Cells(
        names,
        Rows.from_strings(rows_by_line),
        declared_types=declared_types,
        weights_by_line=weights_by_line,
    )


def _parse_attribute_type(name: str, declaration: str) -> DeclaredType:
    """Parse the text that follows the name in an `@attribute` line."""
    if declaration.startswith("{"):
        return DeclaredType("nominal", _parse_nominal_values(name, declaration))
    if declaration.lower().startswith("string"):
        return DeclaredType("text")
    if declaration.lower().startswith("date"):
        pattern = "".join(declaration.split(maxsplit=1)[1:])
        return DeclaredType("date", pattern=unquote_value(pattern))
    if declaration.lower().startswith("relational"):
        raise InputError(
            f"attribute {name!r} is relational, which is not supported; "
            "save the file with one row per instance"
        )
    return DeclaredType("number")


def _parse_nominal_values(name: str, declaration: str) -> Sequence[str]:
    """Parse a list of nominal values, such as `{a, 'b c'}`."""
    values = split_values(declaration[1:-1].strip())
    if values is None or not declaration.endswith("}"):
        raise InputError(
            f"attribute {name!r} has the invalid value list {declaration!r}; "
            "write it as {a, b, c}"
        )
    return [value.strip() for value in values]


def _parse_row_weight(text: str, line_number: int) -> float:
    """Parse the text between the braces that end a row."""
    weight, _ = parse_number(text.strip())
    if not 0 <= weight < math.inf:
        raise InputError(
            f"line {line_number} has the weight {text!r}; "
            "write a number that is at least 0, as in {2.5}"
        )
    return weight


def _split_arff_row(line: str, n_columns: int, line_number: int) -> str:
    """Return a row's values as `join_cells` does. Ignore a trailing comma."""
    values = split_values(line)
    if values is not None and len(values) > n_columns and line.endswith(","):
        values.pop()
    if values is None or len(values) != n_columns:
        raise InputError(
            f"line {line_number} does not match the {n_columns} declared attributes; "
            "check its number of values, and quote any that contains a space or a comma"
        )
    return join_cells(values)
