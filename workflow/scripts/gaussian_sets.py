"""Draw the Gaussian training and test sets of some repeats."""

import numpy as np

from ensemble_boundaries.datasets.gaussian_sets import draw_gaussian_sets
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    sets = draw_gaussian_sets(job.repeats, job.seed, **job.params.sizes)
    # Random numbers do not compress, so this is not `job.write`.
    np.savez(job.drafts["sets"], **sets)
