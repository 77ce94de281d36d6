"""Train networks on the one-dimensional problem, and store what is observed."""

from ensemble_boundaries.replication.tumer_ghosh.studies.line_networks import (
    LineSettings,
    measure_families,
)
from ensemble_boundaries_workflow.training_job import run_training_job

with run_training_job(snakemake) as job:
    settings = LineSettings(**job.params.settings)
    job.write(arrays=measure_families(settings, job.params.members, job.seed))
