"""Compilation of the LaTeX report with latexmk or Tectonic."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..utils.errors import InputError
from .markup import format_definitions

# In order of preference: the first installed engine is used.
_ENGINE_OPTIONS = {
    "latexmk": [
        "-pdf",
        "-norc",
        "-no-shell-escape",
        "-interaction=nonstopmode",
        "-halt-on-error",
    ],
    "tectonic": ["--untrusted"],
}
# A fixed timestamp makes the PDF byte-for-byte reproducible.
_FIXED_DATE_ENVIRONMENT = {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1"}
_NO_ENGINE_MESSAGE = (
    "No LaTeX was found, so there is no report.pdf. The figures and tables are built.\n"
    "Install it with one of these commands, then run the workflow again:\n"
    "    sudo apt-get install --no-install-recommends "
    "texlive-latex-recommended lmodern latexmk\n"
    "    conda install -c conda-forge tectonic"
)
_TECTONIC_HINT = (
    "Tectonic downloads its packages on first use. With no network, install latexmk."
)
# TeX's errors start with "!", and Tectonic's with "error:". With no network Tectonic
# panics instead, and prints the cause after "`Err` value:".
_ERROR_PATTERN = re.compile(
    r"^!.*|^error:.*(\n\s*caused by:.*)*|(?<=`Err` value:).*", re.MULTILINE
)


def compile_pdf(
    source_paths: Sequence[str],
    own_tables: Iterable[tuple[str, str]],
    output_path: Path,
) -> None:
    r"""Compile a LaTeX document in a temporary directory.

    Parameters
    ----------
    source_paths : sequence of str
        The main ``.tex`` file, followed by the files that it includes. Each is copied
        to the build directory under its base name.
    own_tables : iterable of (str, str)
        For each of the user's tables, the paths of its LaTeX definitions and of its
        PDF figure. ``\input{tables}`` in the document gives each table a section.
    output_path : Path
        Destination of the PDF.

    Raises
    ------
    InputError
        If no engine is installed, or if compilation fails.
    """
    main_name = Path(source_paths[0]).name
    engine = _find_engine()
    print(f"Compiling {main_name} with {engine}", flush=True)
    with tempfile.TemporaryDirectory() as temporary_directory:
        build_directory = Path(temporary_directory)
        for path in source_paths:
            shutil.copyfile(path, build_directory / Path(path).name)
        _write_table_sections(own_tables, build_directory)
        _run_engine(engine, main_name, build_directory)
        shutil.copyfile((build_directory / main_name).with_suffix(".pdf"), output_path)


def _find_engine() -> str:
    for engine in _ENGINE_OPTIONS:
        if shutil.which(engine):
            return engine
    raise InputError(_NO_ENGINE_MESSAGE)


def _write_table_sections(
    own_tables: Iterable[tuple[str, str]], build_directory: Path
) -> None:
    """Write `tables.tex` and copy each table's figure to `build_directory`."""
    fragments = []
    for index, (definitions_path, figure_path) in enumerate(own_tables):
        figure_name = f"own{index}"
        shutil.copyfile(figure_path, build_directory / f"{figure_name}.pdf")
        fragments.append(Path(definitions_path).read_text("utf-8"))
        fragments.append(format_definitions({"own.figure": figure_name}))
        fragments.append("\\input{own_table}\n")
    (build_directory / "tables.tex").write_text("".join(fragments), "utf-8")


def _run_engine(engine: str, main_name: str, build_directory: Path) -> None:
    """Run `engine` and print its output. Raise `InputError` with its first error."""
    process = subprocess.run(
        [engine, *_ENGINE_OPTIONS[engine], main_name],
        cwd=build_directory,
        env=os.environ | _FIXED_DATE_ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    output = process.stdout.decode(errors="replace")
    print(output, flush=True)
    if process.returncode == 0:
        return
    message = f"{engine} could not compile {main_name}. {_extract_error(output)}"
    if engine == "tectonic":
        message += f"\n{_TECTONIC_HINT}"
    raise InputError(message)


def _extract_error(output: str) -> str:
    """Return the first error in an engine's output, or else its last line."""
    match = _ERROR_PATTERN.search(output)
    if match is not None:
        return " ".join(match[0].split())
    return output.strip().rpartition("\n")[2]
