"""Train ensembles on the two-dimensional problem, and store what is observed."""

from ensemble_boundaries.replication.tumer_ghosh.studies.circle_networks import (
    CircleSettings,
    measure_designs,
)
from ensemble_boundaries_workflow.training_job import run_training_job

with run_training_job(snakemake) as job:
    settings = CircleSettings(**job.params.settings)
    job.write(arrays=measure_designs(settings, job.params.n_train, job.seed))
