"""Tests of LaTeX escaping."""

from helpers import ROOT, extract_pdf_text

from ensemble_boundaries.reporting.compiler import compile_pdf
from ensemble_boundaries.reporting.escaping import escape_latex


def test_escaped_text_compiles_and_prints_literally(tmp_path):
    special_characters = r"""a--b,,c<<d>>!`?`''"\input{x}$%&#_^~[*]|"""
    code_points = [*range(1, 0x500), *range(0x2000, 0x2300), 0x6F22]
    characters = " ".join(chr(code) for code in code_points)
    lines = [
        r"\documentclass{article}",
        r"\usepackage{replication}",
        r"\begin{document}",
        # After a line break, LaTeX would take a bare [ for the start of a length.
        r"x\\" + escape_latex("[" + special_characters),
        r"\par",
        escape_latex(characters),
        r"\end{document}",
    ]
    source = tmp_path / "all.tex"
    source.write_text("\n".join(lines), "utf-8")
    pdf = tmp_path / "all.pdf"

    compile_pdf([source, ROOT / "paper/replication.sty"], [], pdf)

    text = extract_pdf_text(pdf)
    assert special_characters in text.replace(" ", "")
    assert "[U+6F22]" in text
