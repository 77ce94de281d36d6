"""Train the ensembles that Windeatt's Figures 1 and 5 show."""

from ensemble_boundaries.experiments.trials import TrialRunner
from ensemble_boundaries.replication.windeatt.studies.examples import (
    compute_example_arrays,
)
from ensemble_boundaries_workflow.training_job import run_training_job

with run_training_job(snakemake) as job:
    arrays = {}
    trials = job.params.trials.value.items()
    for (study, trial), path in zip(trials, job.input.data, strict=True):
        runner = TrialRunner(study, 1, job.params.members, job.seed, path)
        arrays.update(compute_example_arrays(runner, trial))
    job.write(arrays=arrays)
