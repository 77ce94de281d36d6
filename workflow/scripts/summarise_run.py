"""Reduce the run's tables to the summaries that `verify` compares."""

from ensemble_boundaries.provenance.summaries import (
    SUMMARISED_TABLES,
    build_summary_table,
)
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    tables = {name: job.read(name) for name in SUMMARISED_TABLES}
    job.write(summaries=build_summary_table(tables))
