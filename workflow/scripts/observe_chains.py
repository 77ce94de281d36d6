"""Measure the boundaries of the ensembles behind Windeatt's Figure 6."""

from ensemble_boundaries.provenance import result_files
from ensemble_boundaries.replication.tumer_ghosh.studies.circle_networks import (
    measure_chains,
)
from ensemble_boundaries_workflow.training_job import run_training_job

with run_training_job(snakemake) as job:
    rows = job.read_repeats("chains")
    weights = []
    for path in job.input.weights:
        weights += result_files.read_result(path).values()
    # Cached files may hold more repeats than this run needs. They come last.
    chains = zip(rows.k, rows.hidden, weights[: len(rows)], strict=True)
    job.write(arrays=measure_chains(chains))
