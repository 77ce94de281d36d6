"""Escaping of arbitrary text for LaTeX."""

import re
import unicodedata

from pylatexenc import latexencode

# Characters that the T1 fonts cannot typeset, which would fail the compilation.
_UNSUPPORTED_CHARACTER = re.compile(
    "[^ -~¡-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’‚“”„†‡•…‰€™α-ωΓΔΘΛΞΠΣΦΨΩ∞≤≥≠≈−]"
)
# pylatexenc targets prose, with curly quotes and -- as a dash. Labels must be literal.
_LITERAL_ESCAPES = {
    "`": r"\textasciigrave",
    "'": r"\textquotesingle",
    '"': r"\textquotedbl",
    "[": "{[}",
    "*": "{*}",
    "ο": r"\ensuremath{o}",
}
# The position between two characters that TeX might join into a ligature.
_LIGATURE_POSITION = re.compile(r"(?<=[-,])(?=[-,])")
_ENCODER = latexencode.UnicodeToLatexEncoder(
    conversion_rules=[
        latexencode.UnicodeToLatexConversionRule(
            latexencode.RULE_DICT, str.maketrans(_LITERAL_ESCAPES)
        ),
        "defaults",
    ],
    unknown_char_warning=False,
)


def escape_latex(text: str) -> str:
    """Escape text so that LaTeX prints it literally, on one line.

    Parameters
    ----------
    text : str
        Untrusted text, such as a column name. Runs of whitespace become one space.

    Returns
    -------
    str
        LaTeX source. A character that the fonts lack is replaced by its code point,
        such as ``[U+6F22]``.
    """
    normalized = unicodedata.normalize("NFC", text)
    line = " ".join(normalized.split())
    printable = _UNSUPPORTED_CHARACTER.sub(_format_code_point, line)
    latex = _ENCODER.unicode_to_latex(printable)
    return _LIGATURE_POSITION.sub(r"\\kern0pt{}", latex)


def _format_code_point(match: re.Match[str]) -> str:
    return f"[U+{ord(match[0]):04X}]"
