"""Paths of the results that several rules share."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from snakemake.io import report

from ensemble_boundaries.experiments.study import TableSpec

from .plan import Plan

ANSWER = "results/answer.txt"
REPORT = "paper/report.pdf"

THEORY_TABLES = ("theory_checks", "theory_curves")
NETWORK_TABLES = ("boundaries", "line_groups", "line_offsets")
"""Measurements of Tumer and Ghosh's networks, whose outputs are not published."""
CLAIM_TABLES = (
    "claims",
    "claim_rules",
    "assumptions",
    "by_reading",
    "by_reading_checks",
)
MAIN_RESULT_TABLES = (
    "verdicts",
    "claims",
    "by_reading",
    "leave_out",
    "panel_pooled",
    "panel_contrasts",
)
"""The fields of `MainResults`, in their order."""
PUBLISHED_TABLES = (
    *MAIN_RESULT_TABLES,
    *("by_reading_checks", "leave_out_terms", "readings", "panel"),
)
"""The tables that `data/reference/` holds."""


def get_table_paths(*names: str) -> dict[str, str]:
    """Return the paths of tables in `results/tables/`.

    Parameters
    ----------
    *names : str
        Names of the tables.

    Returns
    -------
    dict of str to str
        Path by name.
    """
    return {name: f"results/tables/{name}.csv" for name in names}


def get_all_table_paths(plan: Plan) -> dict[str, str]:
    """Return the path of every table of the default target.

    Parameters
    ----------
    plan : Plan
        Supplies the studies, each of which declares its tables.

    Returns
    -------
    dict of str to str
        Path by name.
    """
    names: list[str] = []
    for study in plan.replication_studies:
        names += study.get_table_spec().names
    return get_table_paths(
        *names, *THEORY_TABLES, *NETWORK_TABLES, *CLAIM_TABLES, "verdicts"
    )


def list_figure_paths(
    names: Iterable[str], formats: Iterable[str] = ("pdf", "png")
) -> list[str]:
    """List the paths of figures.

    Parameters
    ----------
    names : iterable of str
        Names of the figures.
    formats : iterable of str, default=("pdf", "png")
        File extensions.

    Returns
    -------
    list of str
    """
    return [f"figures/{name}.{extension}" for name in names for extension in formats]


def list_own_result_paths(plan: Plan, file_name: str) -> list[str]:
    """List the paths of one result for each of the user's tables.

    Parameters
    ----------
    plan : Plan
        Supplies `own_tables`.
    file_name : str
        Name of the result's file, such as "report.pdf".

    Returns
    -------
    list of str
    """
    return [f"results/own/{table}/{file_name}" for table in plan.config["own_tables"]]


def mark_for_report(path: str, category: str, caption: str | None = None) -> str:
    """Mark an output for `snakemake --report`.

    Parameters
    ----------
    path : str
        The output.
    category : str
        Section of the page.
    caption : str, optional
        Name of a file in `workflow/captions/` that several outputs share, which are
        then labelled with their directories. The default is the output's own name.

    Returns
    -------
    str
        `path`, with Snakemake's flag.
    """
    file = Path(path)
    label = file.stem if caption is None else f"{file.parent.name}: {file.stem}"
    return report(
        path,
        caption=f"../captions/{caption or file.stem}.rst",
        category=category,
        labels={"name": label},
    )


def declare_tables(*names: str) -> dict[str, str]:
    """Return tables as a rule's outputs.

    Parameters
    ----------
    *names : str
        Names of the tables.

    Returns
    -------
    dict of str to str
        Marked path by name.
    """
    paths = get_table_paths(*names)
    return {name: mark_for_report(path, "Tables") for name, path in paths.items()}


def declare_study_tables(table_spec: TableSpec) -> dict[str, str]:
    """Return a study's tables as a rule's outputs.

    Parameters
    ----------
    table_spec : TableSpec
        The study's tables. Plain tables of gains share one caption.

    Returns
    -------
    dict of str to str
        Marked path by name.
    """
    if table_spec.function != "build_gain_table":
        return declare_tables(*table_spec.names)
    paths = get_table_paths(*table_spec.names)
    return {name: mark_for_report(paths[name], "Tables", "gains") for name in paths}


def declare_figures(names: Iterable[str]) -> dict[str, str]:
    """Return figures as a rule's outputs.

    Parameters
    ----------
    names : iterable of str
        Names of the figures.

    Returns
    -------
    dict of str to str
        The paths under `NAME_pdf` and `NAME_png`.
    """
    outputs = {}
    for name in names:
        category = "Findings" if name == "main_results" else "Figures"
        outputs[f"{name}_pdf"] = f"figures/{name}.pdf"
        outputs[f"{name}_png"] = mark_for_report(f"figures/{name}.png", category)
    return outputs


def declare_report() -> str:
    """Return the report as an output, which `--report` includes only if it exists.

    Without LaTeX it cannot be built, and `--report` fails on a missing output.
    """
    return mark_for_report(REPORT, "Report") if Path(REPORT).exists() else REPORT


def find_opening_caption() -> str:
    """Return the first text of `snakemake --report`: the findings, if up to date."""
    answer_path = Path(ANSWER)
    verdicts_path = Path(get_table_paths("verdicts")["verdicts"])
    # A target such as `compare` replaces the verdicts, and leaves the findings.
    with suppress(FileNotFoundError):
        if answer_path.stat().st_mtime >= verdicts_path.stat().st_mtime:
            return str(answer_path.absolute())
    return "captions/workflow.rst"


def list_latex_sources(plan: Plan, document: str, sections: str = "*.tex") -> list[str]:
    """List a LaTeX document, followed by the files that it reads.

    Parameters
    ----------
    plan : Plan
        Supplies the project's directory.
    document : str
        Name of the document's file in `paper/`.
    sections : str, default="*.tex"
        Glob pattern of its files in `paper/sections/`.

    Returns
    -------
    list of str
    """
    paths = [f"paper/{document}", "paper/replication.sty"]
    paths += map(str, sorted(plan.root.glob(f"paper/sections/{sections}")))
    return [plan.get_project_path(path) for path in paths]
