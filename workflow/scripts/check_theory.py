"""Check Tumer and Ghosh's results under their own assumptions, with no training."""

from ensemble_boundaries.replication.tumer_ghosh.studies.checks import (
    build_theory_checks_table,
)
from ensemble_boundaries.replication.tumer_ghosh.tables.curves import (
    build_theory_curves_table,
)
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    job.write(
        theory_checks=build_theory_checks_table(job.params.draws, job.seed),
        theory_curves=build_theory_curves_table(),
    )
