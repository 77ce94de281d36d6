"""Report values on the run itself: its settings, data, software and reruns."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..datasets.catalogue import DatasetInfo
from ..datasets.gaussian import CIRCLE_PROBLEM
from ..provenance.comparison import join_verdicts
from ..provenance.config_validation import flatten_config, is_quick
from ..reporting.escaping import escape_latex
from ..reporting.markup import (
    ReportValues,
    format_list,
    format_number,
    format_numbers,
    format_percent,
    format_source,
    format_tabular,
)
from ..utils.types import Settings

_TEXT_SETTINGS = {
    "name",
    "proben1_source",
    "training",
    "contrasts.variants_over",
    "panel.datasets",
    "panel.picked",
}


def describe_settings(config: Settings) -> ReportValues:
    """Build the report values of the numeric settings, and flags for the kind of run.

    Parameters
    ----------
    config : Settings
        The run's config.

    Returns
    -------
    ReportValues
        Each setting under ``config.`` and its dotted path.
    """
    sections = dict(config)
    del sections["own_tables"]
    del sections["margins"]
    settings = flatten_config(sections)
    values = {}
    for path, value in settings.items():
        if path not in _TEXT_SETTINGS:
            values[f"config.{path}"] = format_numbers(np.atleast_1d(value))
    noise_levels = [format_percent(noise, 0) for noise in settings["leave_out.noise"]]
    values["config.leave_out.noise"] = format_list(noise_levels)
    values["config.panel.noise"] = format_percent(settings["panel.noise"], 0)
    # These keys are flags: the LaTeX only tests whether they are defined.
    values[f"variants.over.{settings['contrasts.variants_over']}"] = ""
    if is_quick(config):
        values["run.quick"] = ""
    if config["training"] == "published":
        values["run.published"] = ""
    return values


def describe_margins(changed_claims: Sequence[str]) -> ReportValues:
    """Build the report value that lists the claims with a changed margin.

    Parameters
    ----------
    changed_claims : sequence of str
        Codes of the claims whose margins differ from the committed ones.

    Returns
    -------
    ReportValues
        Empty if `changed_claims` is.
    """
    if not changed_claims:
        return {}
    return {"margins.changed": format_list(changed_claims)}


def describe_data(datasets: Mapping[str, DatasetInfo], sizes: Settings) -> ReportValues:
    """Build a paragraph on each data set, and the Gaussian problem's Bayes optimum.

    Parameters
    ----------
    datasets : mapping of str to DatasetInfo
        Catalogue entries by name.
    sizes : Settings
        For each data set to describe, its counts `patterns`, `features` and `class_1`.

    Returns
    -------
    ReportValues
    """
    paragraphs = [
        _format_dataset_paragraph(datasets[name], size) for name, size in sizes.items()
    ]
    centre, radius = CIRCLE_PROBLEM.compute_bayes_circle()
    return {
        "datasets": "\n".join(paragraphs),
        "gaussian.bayes": format_percent(CIRCLE_PROBLEM.compute_bayes_error(), 2),
        "gaussian.centre": format_number(centre[0], 3),
        "gaussian.radius": format_number(radius, 3),
    }


def _format_dataset_paragraph(dataset: DatasetInfo, size: Mapping[str, int]) -> str:
    fields = [
        escape_latex(dataset.label),
        format_number(size["patterns"]),
        format_number(size["features"]),
        format_number(size["class_1"]),
    ]
    arguments = "".join("{" + field + "}" for field in fields)
    return rf"\dataset{arguments} {escape_latex(dataset.description)}"


def describe_reruns(reruns: pd.DataFrame, published: pd.DataFrame) -> ReportValues:
    """Build the report values on which verdicts changed with another seed.

    They describe the published run, whichever run the report is built from.

    Parameters
    ----------
    reruns : DataFrame
        The table ``reruns.csv``, with one row per rerun and main test.
    published : DataFrame
        The published ``verdicts.csv``.

    Returns
    -------
    ReportValues
    """
    tests_by_rerun = {
        name: join_verdicts(verdicts, published, how="inner")
        for name, verdicts in reruns.groupby("rerun", sort=False)
    }
    rows = [_format_rerun_row(name, tests) for name, tests in tests_by_rerun.items()]
    all_tests = pd.concat(tests_by_rerun.values(), ignore_index=True)
    was_marginal = all_tests.published_marginal
    header = ["Rerun", "Changes expected", "Changes", "Which"]
    return {
        "table.reruns": format_tabular("lrrl", header, rows),
        "reruns.firm": _format_unchanged_count(all_tests[~was_marginal]),
        "reruns.marginal": _format_unchanged_count(all_tests[was_marginal]),
    }


def describe_first_run(
    first_run: pd.DataFrame, published: pd.DataFrame
) -> ReportValues:
    """Count the verdicts that recurred with the same seed on another processor.

    Parameters
    ----------
    first_run, published : DataFrame
        The ``verdicts.csv`` of the first run and of the published run.

    Returns
    -------
    ReportValues
    """
    tests = join_verdicts(first_run, published, how="inner")
    return {"first.same": _format_unchanged_count(tests)}


def _format_rerun_row(name: str, tests: pd.DataFrame) -> list[str]:
    """Format a rerun's row. A star marks a changed verdict that was not marginal."""
    expected_changes = (1 - tests.published_recurrence).sum()
    claims = [
        test.claim if test.published_marginal else f"{test.claim}*"
        for test in tests[~tests.same].itertuples()
    ]
    claim_list = ", ".join(claims) if claims else "none"
    return [
        name,
        format_number(expected_changes, 1),
        format_number(len(claims)),
        claim_list,
    ]


def _format_unchanged_count(tests: pd.DataFrame) -> str:
    return f"{format_number(tests.same.sum())} of {format_number(len(tests))}"


def describe_run(record: Settings) -> ReportValues:
    """Build the table of the code, software and data that produced a run.

    Parameters
    ----------
    record : Settings
        The run's ``run.json``.

    Returns
    -------
    ReportValues
    """
    config = record["config"]
    header = ["Version", escape_latex(record["version"])]
    run_rows = [
        ["Config", escape_latex(f"{config['name']}, seed {config['seed']}")],
        *_format_software_rows(record),
    ]
    training_rows = []
    if "published_run" in record:
        training_rows.append(
            ["Training", "None. The rows are those of this published run:"]
        )
        training_rows += _format_software_rows(record["published_run"])
    source_rows = []
    for name, origin in record["origins"].items():
        source_rows.append([f"Source, {name}", escape_latex(origin)])
    checksum_rows = [
        [escape_latex(f"SHA-256, {name}"), rf"\texttt{{{digest}}}"]
        for name, digest in record["checksums"].items()
    ]
    table = format_tabular(
        "P{0.18}P{0.76}", header, run_rows, training_rows, source_rows + checksum_rows
    )
    return {"version": escape_latex(record["version"]), "table.run": table}


def _format_software_rows(record: Settings) -> list[list[str]]:
    packages = [f"{name} {version}" for name, version in record["packages"].items()]
    return [
        ["Commit", escape_latex(record["commit"])],
        ["Code digest", escape_latex(record["code"])],
        ["Packages", escape_latex(", ".join(packages))],
        ["Processor", escape_latex(record["processor"])],
    ]


def describe_figures(
    sources: Mapping[str, tuple[str, str, Sequence[str]]],
) -> ReportValues:
    """Build the line under each figure that names its input files and its code.

    Parameters
    ----------
    sources : mapping of str to (str, str, sequence of str)
        For each figure's name: the module that plots it, relative to the package; the
        name of the function; and the names of the result files that it reads.

    Returns
    -------
    ReportValues
        One value per figure, under ``source.NAME``.
    """
    values = {}
    for name, (module, function_name, files) in sources.items():
        path = module.removeprefix("replication.").replace(".", "/")
        values[f"source.{name}"] = format_source(files, f"{path}.py:{function_name}")
    return values
