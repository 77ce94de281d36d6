"""The `analyse` command."""

import json
import os
import re
import subprocess
import sys
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from ..tabular.options import TableOptions
from .errors import report_input_errors
from .launcher import build_snakemake_command, prepend_option_value
from .options import (
    FORWARD_UNKNOWN_OPTIONS,
    add_table_options,
    quick_option,
    snakemake_arguments,
    table_argument,
)

_RESULTS_ROOT = Path("results/own")
# This file records which table a results directory belongs to.
_SOURCE_MARKER = "source.txt"
_MAX_NAME_LENGTH = 40
_CONFIG_FLAGS = ("--config", "-C")


@click.command(context_settings=FORWARD_UNKNOWN_OPTIONS)
@table_argument
@add_table_options
@click.option(
    "--directory",
    "-d",
    default=".",
    type=Path,
    help="Working directory. Results are written to results/own/ inside it.",
)
@click.option(
    "--dry-run", "--dryrun", "-n", is_flag=True, help="Only show what would be run."
)
@quick_option
@snakemake_arguments
def analyse(
    table_path: Path,
    options: TableOptions,
    directory: Path,
    dry_run: bool,
    quick: bool,
    snakemake_args: tuple[str, ...],
) -> None:
    """Compare Windeatt's method with baselines on a TABLE, and write a report."""
    from ..analysis.groups import find_groups
    from ..analysis.table_checks import check_analysable
    from ..tabular.reader import read_table

    # Validate the table before anything is written.
    with report_input_errors():
        table = read_table(table_path, options)
        groups, _ = find_groups(table)
        check_analysable(table, groups)
        name = _reserve_results_name(table_path, directory / _RESULTS_ROOT, dry_run)

    setting = _format_own_tables_setting(name, table_path, options)
    arguments = prepend_option_value(snakemake_args, _CONFIG_FLAGS, setting)
    arguments.append(f"--directory={directory}")
    if dry_run:
        arguments.append("--dry-run")

    results_directory = _RESULTS_ROOT / name
    report_log = directory / "logs" / f"own_table_report.{name}.log"
    previous_log_mtime = _get_mtime_ns(report_log)
    exit_status = _build_target(results_directory / "report.pdf", arguments, quick)
    # The report job runs last. If it started, the summary is current even if LaTeX
    # failed.
    has_summary = exit_status == 0 or _get_mtime_ns(report_log) != previous_log_mtime
    if has_summary and not dry_run:
        _print_results(directory / results_directory, has_report=exit_status == 0)
    sys.exit(exit_status)


def _reserve_results_name(table_path: Path, results_root: Path, dry_run: bool) -> str:
    """Choose the name of the table's directory in `results_root`, and reserve it.

    An existing directory that is not marked as this table's is never reused. The name
    then gets a checksum of the table's path as a suffix. A dry run writes nothing.
    """
    source = os.fsencode(os.path.relpath(table_path.resolve(), results_root.resolve()))
    name = _make_slug(table_path)
    if not _is_available(results_root / name, source):
        suffix = f"-{zlib.crc32(source):08x}"
        name = name[: _MAX_NAME_LENGTH - len(suffix)] + suffix
    if not dry_run:
        (results_root / name).mkdir(parents=True, exist_ok=True)
        (results_root / name / _SOURCE_MARKER).write_bytes(source)
    return name


def _make_slug(table_path: Path) -> str:
    """Reduce the file's stem to characters that are safe in a path and in LaTeX."""
    decomposed_stem = unicodedata.normalize("NFKD", table_path.stem)
    ascii_stem = decomposed_stem.encode("ascii", "ignore").decode()
    slug = re.sub(r"[^A-Za-z0-9_]+", "-", ascii_stem).strip("-_")
    if not slug:
        return f"table-{zlib.crc32(os.fsencode(table_path.stem)):08x}"
    return slug[:_MAX_NAME_LENGTH]


def _is_available(results_directory: Path, source: bytes) -> bool:
    """Return whether the directory does not exist, or is marked with `source`."""
    if not results_directory.exists():
        return True
    marker = results_directory / _SOURCE_MARKER
    return marker.exists() and marker.read_bytes() == source


def _format_own_tables_setting(
    name: str, table_path: Path, options: TableOptions
) -> str:
    """Format the `--config` value that sets `own_tables` to this table."""
    entry = {option: value for option, value in asdict(options).items() if value}
    entry["path"] = str(table_path.absolute())
    own_tables = json.dumps({name: entry}, ensure_ascii=False)
    return f"own_tables={own_tables}"


def _get_mtime_ns(path: Path) -> int | None:
    """Return the modification time, or None if the file does not exist."""
    if not path.exists():
        return None
    return path.stat().st_mtime_ns


def _build_target(target: Path, arguments: Sequence[str], quick: bool) -> int:
    """Run Snakemake for one target file, and return its exit status."""
    command = build_snakemake_command([str(target), *arguments], quick)
    return subprocess.run(command).returncode


def _print_results(directory: Path, has_report: bool) -> None:
    """Print the summary in `directory`, and the paths of the other results."""
    click.echo()
    click.echo((directory / "summary.txt").read_text("utf-8"))
    click.echo(f"ICS rows: {directory / 'ics_rows.csv'}")
    click.echo(f"Suspicious rows: {directory / 'hard_rows.csv'}")
    if has_report:
        click.echo(f"Report: {directory / 'report.pdf'}")
    else:
        click.echo("Report: not built; see the error above")
