"""The `trace` command."""

from pathlib import Path

import click

from .errors import report_input_errors


@click.command()
@click.argument("claim")
@click.option(
    "--directory", "-d", default=".", type=Path, help="Working directory of the run."
)
@click.option(
    "--all-rows", is_flag=True, help="Print all table rows, not the first few."
)
def trace(claim: str, directory: Path, all_rows: bool) -> None:
    """Show the wording, test, table rows and code behind a CLAIM such as W2."""
    from ..replication.trace import trace_claim

    with report_input_errors():
        description = trace_claim(claim, directory, all_rows)
    click.echo(description)
