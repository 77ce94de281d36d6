"""Draw the errors on a user's table, straight from its training rows."""

import matplotlib.style

from ensemble_boundaries.analysis.summary import build_errors_table
from ensemble_boundaries.reporting.plotting import save_figure
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    # The style comes first, since the legend's entries are made on import.
    matplotlib.style.use(["default", job.input.style])
    from ensemble_boundaries.analysis.figures import plot_own_table_errors

    errors = build_errors_table(job.read_repeats("rows"))
    figure = plot_own_table_errors(errors, job.read("metadata"))
    save_figure(figure, job.drafts["pdf"], job.drafts["png"])
