"""Copy one of Proben1's data sets, and the note of its origin, from the cache."""

import shutil

from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    for name, draft in job.drafts.items():
        shutil.copyfile(job.input[name], draft)
