"""Find a table's ICS, and each row's votes from members that never saw it."""

from ensemble_boundaries.analysis.row_votes import compute_row_votes
from ensemble_boundaries.analysis.validation import check_analysis_work
from ensemble_boundaries.datasets.sources import Sample
from ensemble_boundaries.utils.parallel import execution_context
from ensemble_boundaries_workflow.training_job import run_training_job

with run_training_job(snakemake) as job:
    data = job.read("data")
    sample = Sample(data["inputs"], data["classes"], data["classes"], data["groups"])
    schedule = job.params.schedule
    n_members = job.params.members
    check_analysis_work(sample, schedule, n_members, job.params.n_repeats.value)
    seed = job.seed.child("table")
    with execution_context(job.threads):
        votes = compute_row_votes(sample, schedule, job.params.k, n_members, seed)
    job.write(votes=votes)
