"""Print this run's origin, and how it differs from the published run."""

import pandas as pd

from ensemble_boundaries.provenance.comparison import (
    format_config_differences,
    format_verdict_changes,
)
from ensemble_boundaries.replication.origin_text import format_origin
from ensemble_boundaries_workflow.job import print_to_console, run_job

with run_job(snakemake) as job:
    print_to_console("\n" + format_origin(job.read("source_rows")["origin"]))
    settings = pd.read_csv(job.input.settings, dtype=str, keep_default_na=False)
    changes = format_verdict_changes(
        job.read("verdicts"), job.read("published_verdicts")
    )
    print_to_console(f"\n{format_config_differences(settings)}\n\n{changes}\n")
    print_to_console(f"Every verdict is in {job.input.comparison}\n")
