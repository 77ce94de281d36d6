"""Write this run's verdicts beside the published ones, and the settings that differ."""

import pandas as pd

from ensemble_boundaries.provenance.comparison import compare_verdicts
from ensemble_boundaries.provenance.config_validation import (
    PROTOCOL_SECTIONS,
    ConfigDifference,
    find_config_differences,
)
from ensemble_boundaries_workflow.job import run_job

# Only these settings can change a verdict, or say where it came from.
COMPARED_SECTIONS = ("training", "seed", *PROTOCOL_SECTIONS, "margins")

with run_job(snakemake) as job:
    # A test that one run lacks has blank cells, which `job.write` would refuse.
    comparison = compare_verdicts(job.read("verdicts"), job.read("published_verdicts"))
    job.write_rows("verdicts", comparison)

    config = job.read("record")["config"]
    published_config = job.read("published_record")["config"]
    differences = find_config_differences(config, published_config, COMPARED_SECTIONS)
    rows = [list(map(str, difference)) for difference in differences]
    job.write(settings=pd.DataFrame(rows, columns=ConfigDifference._fields))
