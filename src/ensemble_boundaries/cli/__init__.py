"""The `ensemble-boundaries` command line, with one module per command.

Commands import the numerical libraries only when they run, so that `--help` is fast.
"""

import os

import click

from ..provenance.machine import check_platform
from ..utils.garbage_collection import reduce_gc_frequency
from . import analyse, fit, predict, reproduce, trace


@click.group(
    commands=[
        analyse.analyse,
        fit.fit,
        predict.predict,
        reproduce.reproduce,
        trace.trace,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="ensemble-boundaries")
def main() -> None:
    """Replicate two papers on combining neural classifiers, or apply their method to
    your table.
    """
    check_platform()
    reduce_gc_frequency()
    # Plots are only saved to files. A backend inherited from a notebook would fail.
    os.environ["MPLBACKEND"] = "agg"
