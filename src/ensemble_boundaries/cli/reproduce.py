"""The `reproduce` command."""

import os
import sys

import click

from .launcher import build_snakemake_command
from .options import FORWARD_UNKNOWN_OPTIONS, quick_option, snakemake_arguments


@click.command(context_settings=FORWARD_UNKNOWN_OPTIONS)
@quick_option
@snakemake_arguments
def reproduce(quick: bool, snakemake_args: tuple[str, ...]) -> None:
    """Build every figure, table and the report in the current directory."""
    command = build_snakemake_command(snakemake_args, quick)
    os.execv(sys.executable, command)
