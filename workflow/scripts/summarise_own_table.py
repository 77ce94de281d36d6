"""Write a table's results: its CSV files, its summary and its report's numbers."""

from ensemble_boundaries.analysis import report, summary
from ensemble_boundaries.analysis.differences import judge_differences
from ensemble_boundaries.analysis.flagged_rows import build_flagged_row_tables
from ensemble_boundaries.reporting.escaping import escape_latex
from ensemble_boundaries.reporting.markup import format_definitions
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    data = job.read("data")
    row_votes = job.read("votes")
    metadata = job.read("metadata")
    rows = job.read_repeats("rows")

    comparison = summary.build_comparison_table(rows, metadata["classes"])
    comparison = judge_differences(comparison, n_test_rows=len(data["classes"]) / 2)
    ics_rows, suspicious_rows = build_flagged_row_tables(data, row_votes, metadata)
    results = report.build_report_results(
        data, row_votes, metadata, comparison, job.params.settings
    )
    results["own.name"] = escape_latex(job.wildcards.table)
    job.write(
        errors=summary.build_errors_table(rows),
        comparison=comparison,
        ics=ics_rows,
        suspicious=suspicious_rows,
        summary=summary.format_summary(metadata, comparison, ics_rows, suspicious_rows),
        tex=format_definitions(results),
    )
