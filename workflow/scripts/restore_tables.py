"""Decompress the published tables of networks whose outputs are not published."""

import gzip
from pathlib import Path

from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    for name, draft in job.drafts.items():
        draft.write_bytes(gzip.decompress(Path(job.input[name]).read_bytes()))
