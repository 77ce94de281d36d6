"""Tracing of a claim's verdicts to the paper's text, the table rows and the code."""

from contextlib import nullcontext
from pathlib import Path
from textwrap import fill

import pandas as pd

from ..provenance.cache_keys import PACKAGE_DIRECTORY
from ..provenance.result_files import read_result
from ..provenance.verdict_record import (
    RECORD_FILE,
    VerdictRecord,
    get_table_path,
    read_verdict_record,
    report_damage,
)
from ..reporting.verdicts import (
    BASIS_LABELS,
    FindingRow,
    format_effect,
    format_margin_range,
    format_verdict,
)
from ..utils.errors import InputError
from .origin_text import format_origin

TABLE_BUILDERS = {
    "contrasts": ["windeatt/tables/contrasts.py:build_contrast_tables"],
    "baselines": ["windeatt/tables/contrasts.py:build_contrast_tables"],
    "separability": ["windeatt/tables/contrasts.py:build_contrast_tables"],
    "partition": ["windeatt/tables/experiments.py:build_experiment_tables"],
    "subsets": ["windeatt/tables/experiments.py:build_experiment_tables"],
    "distances": ["windeatt/tables/experiments.py:build_experiment_tables"],
    "leave_out": ["windeatt/tables/leave_out.py:build_leave_out_tables"],
    "panel": ["windeatt/tables/panel.py:build_panel_tables"],
    "panel_contrasts": ["windeatt/tables/panel.py:build_panel_tables"],
    "theory_checks": [
        "tumer_ghosh/studies/checks/__init__.py:build_theory_checks_table"
    ],
    "theory_curves": ["tumer_ghosh/tables/curves.py:build_theory_curves_table"],
    "boundaries": [
        "tumer_ghosh/tables/averaging.py:iter_averaging_rows",
        "tumer_ghosh/tables/decomposition.py:iter_decomposition_rows",
    ],
}
"""The functions, relative to `replication/`, that build each table that a claim reads.

The studies' `TableSpec`s name them too, but building a study needs the run's config,
which a partial build does not store. A test checks that the two agree.
"""

_AUTHORS = {"W": "Windeatt", "T": "Tumer and Ghosh"}
_RELATION_WORDS = {
    "above": "above",
    "below": "below",
    "equivalence": "near",
    "exact": "equal to",
    "not below": "not below",
}
# The columns that identify a row. The others hold measurements.
_KEY_COLUMNS = (
    *("experiment", "study", "variant", "dataset", "half", "method", "noise"),
    *("against", "k", "hidden", "epochs", "recursion", "repeat"),
)
_MAX_LISTED_VALUES = 8
_N_PREVIEW_ROWS = 3
_LINE_WIDTH = 100
_INDENT = 12


def trace_claim(claim: str, run_directory: Path, all_rows: bool = False) -> str:
    """Describe the run's origin, then a claim's statistic, verdicts, rows and code.

    Parameters
    ----------
    claim : str
        A code such as "W4a", or "W4" for all of its parts. Case is ignored.
    run_directory : Path
        The directory that contains the run's ``results/``.
    all_rows : bool, default=False
        Whether to print every input row, rather than the first three.

    Returns
    -------
    str
        Text for the console.

    Raises
    ------
    InputError
        If the run has no verdicts, the claim is unknown, or a file is missing, damaged
        or from another run than the verdicts.
    """
    results_directory = run_directory / "results"
    record_path = results_directory / RECORD_FILE
    if not record_path.exists():
        raise InputError(
            f"There are no verdicts to trace: {record_path.absolute()} is missing. "
            "Finish the run, or build our published verdicts with: "
            "ensemble-boundaries reproduce --config training=published"
        )
    record = read_verdict_record(results_directory)
    findings = _read_findings(record, results_directory)

    paragraphs = [[format_origin(record.origin)]]
    # A record with no origin has no checksum of itself or of the findings either.
    damage_guard = report_damage(
        get_table_path(results_directory, "findings"), record_path
    )
    with damage_guard if record.origin is None else nullcontext():
        for _, tests in _select_claim(findings, claim).groupby("lettered", sort=False):
            paragraphs.append(_format_claim(tests.iloc[0]))
            for test in tests[tests.main].itertuples():
                paragraphs.append(
                    _format_test(test)
                    + _format_source_rows(test, record, results_directory, all_rows)
                )
            paragraphs.append(_format_related_tests(tests, results_directory))
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def locate_function(file: str, function: str) -> str:
    """Find the line that defines a module-level function.

    Parameters
    ----------
    file : str
        Path relative to the package directory.
    function : str
        Name of the function.

    Returns
    -------
    str
        "FUNCTION, in PATH:LINE". PATH is relative if it is under the working directory.

    Raises
    ------
    InputError
        If the file is missing, or does not define the function.
    """
    path = PACKAGE_DIRECTORY / file
    lines = path.read_text("utf-8").splitlines() if path.is_file() else []
    for line_number, line in enumerate(lines, 1):
        if line.startswith(f"def {function}("):
            if path.is_relative_to(Path.cwd()):
                path = path.relative_to(Path.cwd())
            return f"{function}, in {path}:{line_number}"
    raise InputError(f"{file} no longer has {function}. Run the workflow again.")


def _read_findings(record: VerdictRecord, results_directory: Path) -> pd.DataFrame:
    """Read `findings.csv`, and check that it has every test that `record` lists."""
    path = get_table_path(results_directory, "findings")
    with report_damage(path, results_directory / RECORD_FILE):
        findings = read_result(path)
        main_tests = findings[findings.main]
        expected_tests = {(entry["claim"], entry["basis"]) for entry in record.tests}
        actual_tests = set(zip(main_tests.lettered, main_tests.basis, strict=True))
        if not expected_tests <= actual_tests:
            raise ValueError(f"No findings for {expected_tests - actual_tests}.")
    return findings


def _select_claim(findings: pd.DataFrame, claim: str) -> pd.DataFrame:
    """Select the tests of a claim, or of all its lettered parts."""
    code = claim.strip().capitalize()
    tests = findings[(findings.lettered == code) | (findings.claim == code)]
    if tests.empty:
        valid_codes = ", ".join(findings.lettered.unique())
        raise InputError(f"There is no claim {claim}. The claims are {valid_codes}.")
    return tests


def _format_field(label: str, text: str) -> str:
    """Wrap a labelled paragraph, without breaking a path across lines."""
    return fill(
        text,
        _LINE_WIDTH,
        initial_indent=f"  {label}".ljust(_INDENT),
        subsequent_indent=" " * _INDENT,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _format_claim(test: pd.Series) -> list[str]:
    lines = [f"{test.lettered}: {test.wording}"]
    if test.quote:
        lines.append(_format_field("Quote", f"“{test.quote}”"))
    lines.append(_format_field("Source", f"{_AUTHORS[test.paper]}: {test.source}"))
    lines.append(_format_field("Statistic", test.statistic))
    return lines


def _format_test(test: FindingRow) -> list[str]:
    """Format a main test's verdict, estimate, margin and code location."""
    hypothesis = f"The claim puts it {_RELATION_WORDS[test.kind]} {test.target:.4g}."
    if test.precondition:
        hypothesis += f" The test's precondition was measured as: {test.precondition}."
    margin = (
        f"{test.margin:g}, from margins.{test.lettered} in the config. The margins "
        f"that give this verdict: {format_margin_range(test)}."
    )
    lines = [f"{test.lettered} {BASIS_LABELS[test.basis]}: {format_verdict(test)}"]
    if test.setting:
        lines.append(_format_field("Test", test.setting))
    lines.append(_format_field("Estimate", f"{format_effect(test)}. {hypothesis}"))
    lines.append(_format_field("Margin", margin))
    lines.append(_format_field("Code", _format_code_location(test)))
    return lines


def _format_code_location(test: FindingRow) -> str:
    """Locate a test's function, which may have been renamed since the run."""
    try:
        return locate_function(test.file, test.function)
    except InputError:
        return (
            f"{test.function}, in {test.file} of the version that built these results. "
            "The installed version does not have it."
        )


def _format_source_rows(
    test: FindingRow, record: VerdictRecord, results_directory: Path, all_rows: bool
) -> list[str]:
    """Format each table that a main test reads, with the rows that it reads."""
    lines = []
    for entry in record.tests:
        if (entry["claim"], entry["basis"]) != (test.lettered, test.basis):
            continue
        table = entry["table"]
        path = get_table_path(results_directory, table)
        lines.append(_format_field("Table", str(path)))
        for builder in TABLE_BUILDERS[table]:
            file, function = builder.split(":")
            location = locate_function(f"replication/{file}", function)
            lines.append(_format_field("Made by", location))
        lines.append(
            _format_field("Rows", _format_selection(read_result(path), entry["rows"]))
        )
        lines += _format_csv_lines(path, entry["rows"], all_rows)
    if not lines:
        lines.append(_format_field("Table", "The test names none."))
    return lines


def _format_selection(table: pd.DataFrame, row_indices: list[int]) -> str:
    """Format the number of selected rows, and the values of their key columns."""
    count_text = f"{len(row_indices):,} of {len(table):,}"
    key_columns = [name for name in _KEY_COLUMNS if name in table]
    if len(row_indices) <= _N_PREVIEW_ROWS or not key_columns:
        return count_text
    parts = []
    for name in key_columns:
        values = table[name].iloc[row_indices].drop_duplicates().sort_values()
        if not pd.api.types.is_numeric_dtype(values):
            parts.append(f"{name} {', '.join(values)}")
        elif len(values) > _MAX_LISTED_VALUES:
            parts.append(f"{name} {values.min():g} to {values.max():g}")
        else:
            parts.append(f"{name} {', '.join(f'{value:g}' for value in values)}")
    return f"{count_text}, with {'; '.join(parts)}"


def _format_csv_lines(path: Path, row_indices: list[int], all_rows: bool) -> list[str]:
    """Return the header and the selected lines of a CSV file, with line numbers."""
    header, *body = path.read_text("utf-8").splitlines()
    printed_indices = row_indices if all_rows else row_indices[:_N_PREVIEW_ROWS]
    lines = [f"{'line':>{_INDENT - 2}}  {header}"]
    for index in printed_indices:
        # The header is line 1.
        lines.append(f"{index + 2:>{_INDENT - 2}}  {body[index]}")
    if len(printed_indices) < len(row_indices):
        lines.append(_format_field("", "For the others, give --all-rows."))
    return lines


def _format_related_tests(tests: pd.DataFrame, results_directory: Path) -> list[str]:
    """Point to the claim's supporting tests, and to its tests under other readings."""
    code = tests.lettered.iloc[0]
    lines = []
    if not tests.main.all():
        rules_path = get_table_path(results_directory, "claim_rules")
        lines.append(f"{rules_path} has the tests that support {code}.")
    by_reading_path = get_table_path(results_directory, "by_reading")
    with report_damage(by_reading_path):
        codes_by_reading = set(read_result(by_reading_path).claim)
    if code in codes_by_reading:
        lines.append(
            f"{by_reading_path} judges {code} on each data set under each reading. "
            "Read that too."
        )
    return lines
