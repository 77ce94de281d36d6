"""Make a study's published tables from its rows."""

from importlib import import_module

from ensemble_boundaries.stats.margins import Margin
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    module = import_module(f"ensemble_boundaries.{job.params.modules['tables']}")
    build_tables = getattr(module, job.params.function)
    margins = [Margin(claim, setting) for claim, setting in job.params.margins.items()]
    job.write(**build_tables(job.read_repeats("rows"), *margins))
