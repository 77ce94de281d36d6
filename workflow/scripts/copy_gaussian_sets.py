"""Copy the Gaussian sets of every repeat from the cache."""

import shutil

from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    for path, draft in zip(job.input.sets, job.drafts.values(), strict=True):
        shutil.copyfile(path, draft)
