"""Tests of the error raised by a failed compilation. Tectonic is stubbed."""

import shutil

import pytest

from ensemble_boundaries.reporting.compiler import compile_pdf
from ensemble_boundaries.utils.errors import InputError

# Abridged output of Tectonic 0.17 with no network.
PANIC_OUTPUT = """
thread 'main' (7) panicked at src/config.rs:154:18:
called `Result::unwrap()` on an `Err` value: this bundle isn't cached

Stack backtrace:
   0: anyhow::__private::format_err
note: Some details are omitted
"""
CHAINED_ERROR_OUTPUT = """note: connecting
error: could not fetch the bundle
caused by: connection refused
error: halted
"""


def compile_and_get_error(tmp_path):
    (tmp_path / "a.tex").write_text(
        r"\documentclass{article}\begin{document}\unknown\end{document}"
    )
    with pytest.raises(InputError) as excinfo:
        compile_pdf([tmp_path / "a.tex"], [], tmp_path / "a.pdf")
    return str(excinfo.value).splitlines()[0]


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (PANIC_OUTPUT, "this bundle isn't cached"),
        (
            CHAINED_ERROR_OUTPUT,
            "error: could not fetch the bundle caused by: connection refused",
        ),
        ("note: starting\nout of memory\n", "out of memory"),
    ],
)
def test_tectonic_error_reports_cause(tmp_path, monkeypatch, output, cause):
    (tmp_path / "output").write_text(output)
    stub = tmp_path / "tectonic"
    stub.write_text(f"#!/bin/sh\n{shutil.which('cat')} {tmp_path}/output >&2\nexit 1")
    stub.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (
        compile_and_get_error(tmp_path) == f"tectonic could not compile a.tex. {cause}"
    )


def test_latex_error_reports_cause(tmp_path):
    assert "Undefined control sequence" in compile_and_get_error(tmp_path)
