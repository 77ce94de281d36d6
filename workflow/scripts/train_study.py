"""Train some repeats of a study, on one group of data sets."""

import pandas as pd

from ensemble_boundaries.experiments.trials import TrialRunner
from ensemble_boundaries.utils.parallel import execution_context
from ensemble_boundaries_workflow.training_job import run_training_job

with run_training_job(snakemake) as job:
    trials = job.params.trials.value
    # The panel's sets come from a package, and have no file.
    data_path = job.input.data[0] if job.input.data else ""
    for check in job.params.checks.value:
        check(trials, trials[0].data.load(data_path, job.repeats[0]))

    # The cache of compiled shapes is bounded, so one data set finishes before the next.
    batches = []
    for source in dict.fromkeys(trial.data for trial in trials):
        source_trials = [trial for trial in trials if trial.data == source]
        for repeat in job.repeats:
            scheduled = [trial for trial in source_trials if trial.is_scheduled(repeat)]
            batches.append((repeat, scheduled))

    rows = []
    weights = {}
    with execution_context(job.threads):
        for repeat, scheduled in batches:
            runner = TrialRunner(
                job.wildcards.study, repeat, job.params.members, job.seed, data_path
            )
            for trial in scheduled:
                for row, ensembles in runner.run(trial):
                    if trial.save_weights:
                        (ensemble,) = ensembles
                        weights[str(len(rows))] = ensemble.weights
                    rows.append(row)
    job.write_rows("rows", pd.DataFrame(rows))
    job.write(weights=weights)
