"""The `fit` command."""

import os
import re
from pathlib import Path
from typing import Any

import click

from ..tabular.options import TableOptions
from .errors import check_output_path, report_input_errors
from .messages import print_messages
from .options import OUTPUT_FILE, add_table_options, table_argument


def _parse_schedule(
    context: click.Context, parameter: click.Parameter, text: str | None
) -> int | list[int] | None:
    """Parse an option value such as "16" to an int, or "32,16,8" to a list."""
    if text is None:
        return None
    if not re.fullmatch(r"[0-9]+(, *[0-9]+)*", text):
        raise click.BadParameter(
            f"expected an integer or a comma-separated list of integers, got {text!r}"
        )
    values = [int(token) for token in text.split(",")]
    return values if len(values) > 1 else values[0]


@click.command()
@table_argument
@add_table_options
@click.option(
    "--model",
    "model_path",
    required=True,
    type=OUTPUT_FILE,
    help="Model file to write.",
)
@click.option(
    "--balanced", is_flag=True, help="Give every class the same total weight."
)
@click.option(
    "--members", "n_members", type=int, help="Number of networks per ensemble."
)
@click.option(
    "--hidden",
    metavar="N[,N…]",
    callback=_parse_schedule,
    help="Number of hidden nodes: one value, or one per recursion.",
)
@click.option(
    "--epochs",
    metavar="N[,N…]",
    callback=_parse_schedule,
    help="Number of training epochs: one value, or one per recursion.",
)
@click.option(
    "--leave-out",
    metavar="ROWS",
    help="Rows of which each member excludes a part: all, ics, out_of_bag or nothing.",
)
@click.option(
    "--k",
    "-k",
    type=int,
    help="Each member excludes 1/k of the rows that --leave-out selects.",
)
@click.option("--recursions", type=int, help="Number of ensembles trained in sequence.")
@click.option(
    "--combiner",
    metavar="NAME",
    help="How the members' outputs are combined: calibrated, smoothed, average, "
    "median, vote or weighted.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    help="Random seed. Default: 0.",
)
def fit(
    table_path: Path,
    options: TableOptions,
    model_path: Path,
    balanced: bool,
    seed: int,
    **estimator_options: Any,  # noqa: ANN401
) -> None:
    """Train on a TABLE, and save the model with the table's schema.

    Omitted options take the defaults of PartitionEnsembleClassifier.
    """
    # Training does not use oneDNN, and TensorFlow would print a notice about it.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    from ..analysis.prediction import fit_and_save_model
    from ..estimator.classifier import PartitionEnsembleClassifier
    from ..tabular.reader import read_table

    overrides = {
        name: value for name, value in estimator_options.items() if value is not None
    }
    estimator = PartitionEnsembleClassifier(
        random_state=seed,
        n_jobs=-1,
        verbose=True,
        class_weight="balanced" if balanced else None,
        **overrides,
    )
    with report_input_errors():
        check_output_path("--model", model_path, table_path)
        table = read_table(table_path, options)
        messages = fit_and_save_model(table, estimator, model_path)
    print_messages([*messages, f"Model: {model_path}"], model_path)
