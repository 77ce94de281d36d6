"""Write one of Proben1's data sets, verified, and a note of where it came from."""

import os

from ensemble_boundaries.datasets.proben1 import fetch_proben1
from ensemble_boundaries_workflow.job import print_to_console, run_job

with run_job(snakemake) as job:
    # `process_setup` moves a mirror's credentials here, out of the config.
    credentials = os.environ.get("ENSEMBLE_BOUNDARIES_LOGIN", "")
    source = job.params.source.value
    dataset = fetch_proben1(
        job.wildcards.dataset, source, print_to_console, credentials
    )
    job.write(rows=dataset.text, origin=f"{dataset.origin}\n")
