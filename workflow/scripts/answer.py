"""Write the answer, which the console and the README show."""

from textwrap import fill

from ensemble_boundaries.replication.origin_text import format_run_notices
from ensemble_boundaries.replication.summary_text import (
    UNITS_NOTE,
    format_summary_paragraphs,
)
from ensemble_boundaries.replication.windeatt.claims.main_results import MainResults
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    main_results = job.read_fields(MainResults)
    paragraphs = [
        *format_run_notices(job.params.origin),
        *format_summary_paragraphs(main_results),
        UNITS_NOTE,
    ]
    paragraphs = [fill(paragraph, width=100) for paragraph in paragraphs]
    job.write(text="\n\n".join(paragraphs) + "\n")
