"""Check the commands' output paths, and report input errors without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ..utils.errors import InputError


@contextmanager
def report_input_errors() -> Iterator[None]:
    """Convert an `InputError` or `OSError` to a one-line `click.ClickException`."""
    try:
        yield
    except InputError as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        location = "" if error.filename is None else f"{error.filename}: "
        raise click.ClickException(f"{location}{error.strerror or error}") from None


def check_output_path(option: str, output_path: Path, *input_paths: Path) -> None:
    """Check that an output file can be written without overwriting an input.

    Parameters
    ----------
    option : str
        Command-line option that gave `output_path`, for the error message.
    output_path : Path
        File to be written.
    *input_paths : Path
        Files that the command reads.

    Raises
    ------
    InputError
        If `output_path` is one of the inputs, or its directory does not exist.
    """
    if output_path.exists() and any(map(output_path.samefile, input_paths)):
        raise InputError(
            f"{option} {output_path} is also an input, and would be overwritten; "
            "choose another path"
        )
    if not output_path.parent.is_dir():
        raise InputError(
            f"{option} {output_path}: there is no directory {output_path.parent}; "
            "create it, or choose another path"
        )
