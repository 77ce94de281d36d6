"""Draw a batch of figures from stored results, and save each as a PDF and a PNG."""

from importlib import import_module

import matplotlib.style

from ensemble_boundaries.provenance.result_files import read_result
from ensemble_boundaries.reporting.plotting import save_figure
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    # The style comes first, since a module may make its legend's entries on import.
    matplotlib.style.use(["default", job.input.style])
    for name, module_name in job.params.modules.items():
        module = import_module(f"ensemble_boundaries.{module_name}")
        plot = getattr(module, job.params.functions[name])
        results = [read_result(path) for path in job.input[name]]
        figure = plot(*results, **job.params.options[name])
        save_figure(figure, job.drafts[f"{name}_pdf"], job.drafts[f"{name}_png"])
