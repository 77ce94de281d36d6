"""Compile a report, with a section for each of the user's tables."""

from ensemble_boundaries.reporting.compiler import compile_pdf
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    own_tables = zip(job.input.tables, job.input.figures, strict=True)
    compile_pdf(job.input.files, own_tables, job.drafts["pdf"])
