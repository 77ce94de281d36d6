"""The `predict` command."""

from pathlib import Path

import click

from ..tabular.options import TableOptions
from .errors import check_output_path, report_input_errors
from .messages import print_messages
from .options import OUTPUT_FILE, dates_option, decimal_option, table_argument


@click.command()
@click.argument("model_path", metavar="MODEL", type=click.Path(path_type=Path))
@table_argument
@click.option(
    "--output",
    "output_path",
    required=True,
    type=OUTPUT_FILE,
    help="CSV file of predictions to write.",
)
@decimal_option
@dates_option
def predict(
    model_path: Path,
    table_path: Path,
    output_path: Path,
    decimal: str | None,
    dates: str | None,
) -> None:
    """Apply a MODEL to each row of a TABLE. Columns are matched by name."""
    from ..analysis.prediction import write_predictions

    with report_input_errors():
        check_output_path("--output", output_path, table_path, model_path)
        options = TableOptions(decimal=decimal, dates=dates)
        messages = write_predictions(model_path, table_path, options, output_path)
    print_messages([*messages, f"Predictions: {output_path}"], output_path)
