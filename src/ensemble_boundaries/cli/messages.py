"""Print a command's messages without mixing them into its output file."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..analysis.output_files import is_standard_output
from ..analysis.sanitization import join_printable_lines


def print_messages(messages: Sequence[str], output_path: Path) -> None:
    """Print to the standard output or, if that is the output file, the standard error.

    Parameters
    ----------
    messages : sequence of str
        One line each.
    output_path : Path
        File that the command has written.
    """
    click.echo(join_printable_lines(messages), err=is_standard_output(output_path))
