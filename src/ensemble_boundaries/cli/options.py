"""Click arguments and options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from ..tabular.options import TableOptions

CommandCallback = Callable[..., None]

# Context settings that collect unknown options in `snakemake_arguments`.
FORWARD_UNKNOWN_OPTIONS = {"ignore_unknown_options": True}
OUTPUT_FILE = click.Path(dir_okay=False, readable=False, writable=True, path_type=Path)

snakemake_arguments = click.argument("snakemake_args", nargs=-1, type=click.UNPROCESSED)
table_argument = click.argument(
    "table_path", metavar="TABLE", type=click.Path(path_type=Path)
)
quick_option = click.option(
    "--quick", is_flag=True, help="Run with few members and repeats."
)
decimal_option = click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    help="Decimal mark, if it is ambiguous in the file.",
)
dates_option = click.option(
    "--dates",
    type=click.Choice(["dmy", "mdy"]),
    help="Order of day and month in dates, if it is ambiguous in the file.",
)
_TABLE_OPTIONS = (
    click.option(
        "--target",
        metavar="COLUMN",
        help="Column of class labels. Default: the last column.",
    ),
    click.option(
        "--keep",
        metavar="COLUMN",
        multiple=True,
        help="Use this column as a feature, whatever it contains. Repeatable.",
    ),
    click.option(
        "--drop",
        metavar="COLUMN",
        multiple=True,
        help="Exclude this column from the features. Repeatable.",
    ),
    click.option(
        "--group",
        metavar="COLUMN",
        help="Keep rows with the same value in this column together in every split.",
    ),
    decimal_option,
    dates_option,
)


def add_table_options(callback: CommandCallback) -> CommandCallback:
    """Decorate a command with one option per field of `TableOptions`.

    Parameters
    ----------
    callback : callable
        Command function. It receives the options as one `TableOptions`, in its keyword
        argument `options`.

    Returns
    -------
    callable
        The decorated function.
    """

    @wraps(callback)
    def call_with_options(**arguments: Any) -> None:  # noqa: ANN401
        option_values = {
            field.name: arguments.pop(field.name) for field in fields(TableOptions)
        }
        callback(options=TableOptions(**option_values), **arguments)

    decorated: CommandCallback = call_with_options
    for add_option in reversed(_TABLE_OPTIONS):
        decorated = add_option(decorated)
    return decorated
