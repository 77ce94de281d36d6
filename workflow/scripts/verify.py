"""Compare the run with the published one, and fail if a difference is real."""

import sys

from ensemble_boundaries.provenance import verification
from ensemble_boundaries.provenance.comparison import format_verdict_changes
from ensemble_boundaries.replication.origin_text import format_origin
from ensemble_boundaries_workflow.job import print_to_console, run_job

with run_job(snakemake) as job:
    print_to_console("\n" + format_origin(job.read("source_rows")["origin"]))
    comparison = verification.compare_summaries(
        job.read("summaries"), job.read("published_summaries")
    )
    changes = format_verdict_changes(
        job.read("verdicts"), job.read("published_verdicts")
    )
    print_to_console(f"\n{changes}\n\n{verification.format_verification(comparison)}\n")
    if not verification.select_mismatches(comparison).empty:
        sys.exit(1)
