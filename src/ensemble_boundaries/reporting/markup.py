"""Formatting of numbers, intervals, labels and tables, mostly as LaTeX."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas as pd

    from ..stats.estimates import Estimate

ReportValues = dict[str, str]
"""LaTeX source by key. The report prints a value with `\\result{key}`."""

IntervalLayout = Literal["prose", "compact", "stacked", "bounds"]

_INTERVAL_TEMPLATES: dict[IntervalLayout, str] = {
    "prose": "{value} ({low} to {high})",
    "compact": "{value} ({low},~{high})",
    "stacked": r"{value}\par ({low},~{high})",
    "bounds": "{low} to {high}",
}

# The regular expression tries these in order, so a symbol must precede its prefixes.
_MATH_SYMBOLS = {
    "s σb²": r"s\sigma_b^2",
    "s σb": r"s\sigma_b",
    "p(x*)": "p(x^*)",
    "z²": "z^2",
    "∞": r"\infty",
    "δ": r"\delta",
    "−": "-",
    "<": "<",
    ">": ">",
    "×": r"\times",
    "…": r"\ldots",
}
_SYMBOL_PATTERN = "|".join(re.escape(symbol) for symbol in _MATH_SYMBOLS)
_VARIABLE_PATTERN = r"\b[bhkzN]\b"
_MATH_PATTERN = re.compile(f"{_SYMBOL_PATTERN}|{_VARIABLE_PATTERN}")
_LATEX_QUOTES = str.maketrans({"“": "``", "”": "''", "‘": "`", "’": "'"})

_ROW_END = " \\\\\n"
_ROW_END_WITHOUT_PAGE_BREAK = " \\\\*\n"
_GROUP_END = _ROW_END + "\\midrule\n"


def typeset_math(text: str) -> str:
    """Convert a label to LaTeX, with its symbols and variables in math mode.

    Parameters
    ----------
    text : str
        Trusted text from this package. Pass a user's text to `escape_latex` instead.

    Returns
    -------
    str
        LaTeX source.
    """
    text = text.replace(" %", r"\,\%").translate(_LATEX_QUOTES)
    return _MATH_PATTERN.sub(_typeset_symbol, text)


def _typeset_symbol(match: re.Match[str]) -> str:
    symbol = match[0]
    return f"${_MATH_SYMBOLS.get(symbol, symbol)}$"


def format_list(items: Iterable[str]) -> str:
    """Join items in the form "a, b and c".

    Parameters
    ----------
    items : iterable of str
        At least one item.

    Returns
    -------
    str
    """
    *leading, last = items
    if not leading:
        return last
    return f"{', '.join(leading)} and {last}"


def format_number(value: float, decimals: int = 0) -> str:
    """Format a number as LaTeX, with thousands separators.

    Parameters
    ----------
    value : float
        May be infinite. NaN is printed as a dash.
    decimals : int, default=0
        Number of decimal places.

    Returns
    -------
    str
    """
    if math.isnan(value):
        return "--"
    digits = f"{value:z,.{decimals}f}".replace(",", "{,}").replace("inf", r"\infty")
    return rf"\ensuremath{{{digits}}}"


def format_unicode_number(value: float, decimals: int) -> str:
    """Format a number as plain text, with the Unicode signs − and ∞.

    Parameters
    ----------
    value : float
        May be infinite.
    decimals : int
        Number of decimal places.

    Returns
    -------
    str
    """
    return f"{value:z.{decimals}f}".replace("-", "−").replace("inf", "∞")


def format_numbers(values: Iterable[float | str]) -> str:
    """Format numbers as a comma-separated LaTeX list of integers.

    Parameters
    ----------
    values : iterable of float or str
        Numbers, or strings that `float` parses, such as a config's "inf".

    Returns
    -------
    str
    """
    return ", ".join(format_number(float(value)) for value in values)


def format_percent(fraction: float, decimals: int = 1) -> str:
    """Format a fraction as a LaTeX percentage.

    Parameters
    ----------
    fraction : float
        1 is printed as 100 %.
    decimals : int, default=1
        Number of decimal places of the percentage.

    Returns
    -------
    str
    """
    return rf"{format_number(100 * fraction, decimals)}\,\%"


def format_scientific(value: float) -> str:
    """Format a number as LaTeX, to four significant digits.

    Parameters
    ----------
    value : float
        Printed with a power of ten unless ``0.01 <= abs(value) < 1000``.

    Returns
    -------
    str
    """
    if 0.01 <= abs(value) < 1000:
        return f"${value:#.4g}$"
    mantissa, exponent = f"{value:.3e}".split("e")
    return rf"${mantissa}{{\cdot}}10^{{{int(exponent)}}}$"


def format_interval(
    value: float,
    low: float,
    high: float,
    decimals: int,
    *,
    unit: str = "",
    layout: IntervalLayout = "prose",
    latex: bool = False,
) -> str:
    """Format an estimate with the bounds of its interval, as in "42 % (21 to 64)".

    Parameters
    ----------
    value, low, high : float
        The estimate, and the lower and upper bounds.
    decimals : int
        Number of decimal places of all three.
    unit : str, default=""
        Printed after `value`.
    layout : {"prose", "compact", "stacked", "bounds"}, default="prose"
        "prose" gives "42 (21 to 64)", and "bounds" only "21 to 64". The other two are
        for LaTeX table cells: "compact" gives "42 (21, 64)", and "stacked" puts those
        brackets on a second line.
    latex : bool, default=False
        Whether to use `format_number` rather than `format_unicode_number`.

    Returns
    -------
    str
    """
    formatter = format_number if latex else format_unicode_number
    return _INTERVAL_TEMPLATES[layout].format(
        value=f"{formatter(value, decimals)} {unit}".strip(),
        low=formatter(low, decimals),
        high=formatter(high, decimals),
    )


def format_half_width(estimate: Estimate, decimals: int) -> str:
    """Format an estimate ± the half-width of its 95 % interval, as LaTeX.

    Parameters
    ----------
    estimate : Estimate
        In the unit to print.
    decimals : int
        Number of decimal places.

    Returns
    -------
    str
    """
    _, high = estimate.compute_interval()
    return _format_plus_minus(estimate.value, high - estimate.value, decimals)


def format_mean_std(values: pd.Series, decimals: int = 1) -> str:
    """Format the mean ± the sample standard deviation, as LaTeX.

    Parameters
    ----------
    values : Series of shape (n_samples,)
        In the unit to print.
    decimals : int, default=1
        Number of decimal places.

    Returns
    -------
    str
    """
    return _format_plus_minus(values.mean(), values.std(), decimals)


def _format_plus_minus(centre: float, half_width: float, decimals: int) -> str:
    centre_text = format_number(centre, decimals)
    half_width_text = format_number(half_width, decimals)
    return rf"{centre_text}\,$\pm$\,{half_width_text}"


def describe_estimate(key: str, estimate: Estimate, decimals: int = 2) -> ReportValues:
    """Build the report values of an estimate and its 95 % interval.

    Parameters
    ----------
    key : str
        Key of the formatted interval.
    estimate : Estimate
        In the unit to print.
    decimals : int, default=2
        Number of decimal places.

    Returns
    -------
    ReportValues
        The interval under `key`, and its position relative to zero under
        ``sign.KEY``: "above", "below" or "unclear".
    """
    low, high = estimate.compute_interval()
    if low > 0:
        sign = "above"
    elif high < 0:
        sign = "below"
    else:
        sign = "unclear"
    interval = format_interval(estimate.value, low, high, decimals, latex=True)
    return {key: interval, f"sign.{key}": sign}


def format_colored_verdict(verdict: str, text: str = "") -> str:
    """Format text as LaTeX in a verdict's colour.

    Parameters
    ----------
    verdict : str
        The verdict that selects the colour, such as "reproduced".
    text : str, default=""
        LaTeX to print. If empty, `verdict` is printed.

    Returns
    -------
    str
    """
    return rf"\verdict{{{verdict}}}{{{text or verdict}}}"


def format_file_name(name: str) -> str:
    """Format the name of a file or function as LaTeX, in monospace.

    Parameters
    ----------
    name : str
        A trusted name from this project. It is not escaped.

    Returns
    -------
    str
    """
    return rf"\file{{{name}}}"


def format_source(file_names: Iterable[str], code_location: str) -> str:
    """Format the LaTeX line that names the data and code behind a figure or table.

    Parameters
    ----------
    file_names : iterable of str
        The result files that are read.
    code_location : str
        The function that reads them, as ``path.py:function``.

    Returns
    -------
    str
    """
    names = ", ".join(format_file_name(name) for name in file_names)
    return rf"\source{{{names}}}{{{code_location}}}"


def format_tabular(
    column_spec: str, header: Sequence[str], *groups: Iterable[Sequence[str]]
) -> str:
    """Format a booktabs `tabular`, with a horizontal rule between groups of rows.

    Parameters
    ----------
    column_spec : str
        LaTeX column specification, such as "lrr".
    header : sequence of str
        LaTeX of each column's heading.
    *groups : iterable of sequences of str
        Rows of LaTeX cells. An empty group is skipped.

    Returns
    -------
    str
    """
    blocks = [_join_rows(group) for group in ([header], *groups)]
    body = _GROUP_END.join(block for block in blocks if block)
    lines = [
        rf"\begin{{tabular}}{{{column_spec}}}",
        r"\toprule",
        rf"{body} \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def format_longtable(
    column_spec: str, header: Sequence[str], *groups: Iterable[Sequence[str]]
) -> str:
    """Format a `longtable`, which may span several pages.

    Parameters
    ----------
    column_spec : str
        LaTeX column specification, such as "lrr".
    header : sequence of str
        LaTeX of each column's heading, repeated on every page.
    *groups : iterable of sequences of str
        Rows of LaTeX cells. No page break follows a group's first row.

    Returns
    -------
    str
    """
    blocks = []
    for group in groups:
        block = _join_rows(group)
        if block:
            blocks.append(block.replace(_ROW_END, _ROW_END_WITHOUT_PAGE_BREAK, 1))
    header_row = " & ".join(header)
    lines = [
        rf"\begin{{longtable}}{{{column_spec}}}",
        rf"\toprule {header_row} \\ \midrule \endhead \bottomrule \endlastfoot",
        rf"{_GROUP_END.join(blocks)} \\",
        r"\end{longtable}",
        # The table has no caption, so undo longtable's increment of the counter.
        r"\addtocounter{table}{-1}",
    ]
    return "\n".join(lines)


def _join_rows(rows: Iterable[Sequence[str]]) -> str:
    return _ROW_END.join(" & ".join(cells) for cells in rows)


def format_definitions(values: Mapping[str, str]) -> str:
    r"""Format report values as LaTeX definitions.

    Parameters
    ----------
    values : mapping of str to str
        LaTeX source by key.

    Returns
    -------
    str
        One ``\defineresult`` line per key.
    """
    return "".join(
        f"\\defineresult{{{key}}}{{{value}}}\n" for key, value in values.items()
    )
