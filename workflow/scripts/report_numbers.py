"""Write every number and table that the report prints, as LaTeX definitions."""

from pathlib import Path

from ensemble_boundaries.datasets.panel import read_panel
from ensemble_boundaries.provenance.result_files import read_result
from ensemble_boundaries.replication import report
from ensemble_boundaries.replication.summary_text import format_summary_paragraphs
from ensemble_boundaries.replication.tumer_ghosh.claims.evidence import Evidence
from ensemble_boundaries.replication.tumer_ghosh.report import results as tumer_ghosh
from ensemble_boundaries.replication.windeatt.claims.main_results import MainResults
from ensemble_boundaries.replication.windeatt.report import (
    contrasts as report_contrasts,
)
from ensemble_boundaries.replication.windeatt.report import panel as report_panel
from ensemble_boundaries.replication.windeatt.report import paper_figures as windeatt
from ensemble_boundaries.replication.windeatt.report import readings as report_readings
from ensemble_boundaries.replication.windeatt.report import robustness
from ensemble_boundaries.reporting.markup import (
    ReportValues,
    format_definitions,
    typeset_math,
)
from ensemble_boundaries.reporting.verdicts import describe_verdicts
from ensemble_boundaries.stats.margins import Margin, Margins
from ensemble_boundaries.utils.types import Settings
from ensemble_boundaries_workflow.job import Job, run_job


def describe_run(job: Job) -> ReportValues:
    """Return the report's values on the settings, the data and the software."""
    record = job.read("record")
    return {
        **report.describe_settings(record["config"]),
        **report.describe_data(job.params.datasets, record["sizes"]),
        **report.describe_margins(job.params.origin["changed_margins"]),
        **report.describe_figures(job.params.figures),
        **report.describe_run(record),
    }


def describe_windeatt(job: Job, n_members: int, margin: Margin) -> ReportValues:
    """Return the report's values on Windeatt's figures and on the paired contrasts."""
    subsets = job.read("subsets")
    labels = {name: dataset.label for name, dataset in job.params.datasets.items()}
    return {
        **windeatt.describe_error_curves(job.read("partition")),
        **windeatt.describe_subsets(subsets),
        **windeatt.describe_members(subsets, job.read("baselines"), n_members),
        **windeatt.describe_example(job.read("examples")),
        **report_contrasts.describe_protocol(
            job.params.designs, job.read("contrasts"), margin
        ),
        **report_contrasts.describe_methods(job.read("comparisons"), labels),
        **report_contrasts.describe_supporting_tests(job.read("findings")),
    }


def describe_robustness(job: Job, picked: str, margin: Margin) -> ReportValues:
    """Return the report's values on the controls, the readings and the panel."""
    terms = job.read("leave_out_terms")
    readings = job.read("readings")
    by_reading = job.read("by_reading")
    checks = job.read("by_reading_checks")
    panel = job.read("panel")
    pooled = job.read("panel_pooled")
    panel_datasets = read_panel(Path(job.input.panel_list))
    return {
        **robustness.describe_exclusion_gains(job.read("leave_out"), terms),
        **robustness.describe_predicted_gains(terms),
        **robustness.describe_readings(readings, margin),
        **robustness.describe_plain_weights(readings, job.read("contrasts")),
        **report_readings.describe_by_reading(by_reading, checks, readings, margin),
        **report_panel.describe_panel(panel, pooled, panel_datasets, picked),
        **report_panel.describe_classic(panel, pooled, job.read("panel_contrasts")),
    }


def describe_published_runs(job: Job) -> ReportValues:
    """Return the report's values on our other runs, unless a file is damaged."""
    if not job.input.other_runs:
        return {}
    tables = map(read_result, job.input.other_runs)
    verdicts, reruns, first_verdicts, first_by_reading = tables
    return {
        **report_readings.describe_first_run(first_by_reading),
        **report.describe_first_run(first_verdicts, verdicts),
        **report.describe_reruns(reruns, verdicts),
    }


def describe_answer(job: Job) -> ReportValues:
    """Return the findings in words, for the abstract."""
    paragraphs = format_summary_paragraphs(job.read_fields(MainResults))
    return {"answer": typeset_math("\n\n".join(paragraphs))}


def describe_tumer_ghosh(job: Job, circle: Settings) -> ReportValues:
    """Return the report's values on Tumer and Ghosh's theory and its networks."""
    checks = job.read("theory_checks")
    curves = job.read("theory_curves")
    evidence = Evidence(checks, curves, job.read("boundaries"), circle)
    return {
        **tumer_ghosh.describe_diagram(job.read("diagrams")),
        **tumer_ghosh.describe_checks(checks),
        **tumer_ghosh.describe_triangle(curves),
        **tumer_ghosh.describe_networks(evidence),
    }


with run_job(snakemake) as job:
    config = job.read("record")["config"]
    w2_margin = Margins(config["margins"]).get_margin("W2")
    results = {
        **describe_run(job),
        **describe_windeatt(job, config["members"], w2_margin),
        **describe_robustness(job, config["panel"]["picked"], w2_margin),
        **describe_published_runs(job),
        **describe_answer(job),
        **describe_tumer_ghosh(job, config["theory"]["circle"]),
        **describe_verdicts(job.read("findings")),
    }
    job.write(tex=format_definitions(results))
