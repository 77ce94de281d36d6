"""Copy this run's report, forest plot and findings into docs/ and the README."""

import shutil
from pathlib import Path

from ensemble_boundaries.reporting.readme import update_readme
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    root = job.params.root
    shutil.copyfile(job.input.report, root / "docs/report.pdf")
    shutil.copyfile(job.input.figure, root / "docs/main_results.png")
    answer = Path(job.input.answer).read_text("utf-8")
    readme = root / "README.md"
    updated = update_readme(readme.read_text("utf-8"), answer, job.read("verdicts"))
    readme.write_text(updated, "utf-8")
