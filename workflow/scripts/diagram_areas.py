"""Compute the curves and areas of Tumer and Ghosh's three diagrams."""

from ensemble_boundaries.replication.tumer_ghosh.studies.diagrams import (
    compute_diagram_arrays,
)
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    job.write(arrays=compute_diagram_arrays(job.seed))
