"""Compare the trained networks' boundaries with Tumer and Ghosh's theory."""

import pandas as pd

from ensemble_boundaries.replication.tumer_ghosh.tables import (
    averaging,
    chain_effects,
    decomposition,
    line_tables,
)
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    line = job.read("line")
    circle = job.read("circle")
    chains = job.read("chains")
    rows = [
        *averaging.iter_averaging_rows(line),
        *decomposition.iter_decomposition_rows(circle, job.params.well_sized),
        *decomposition.iter_decomposition_rows(chains, job.params.well_sized),
        *chain_effects.iter_k_effect_rows(chains),
    ]
    boundaries = pd.DataFrame(rows)
    job.write(
        boundaries=boundaries,
        line_groups=line_tables.build_line_groups_table(line),
        line_offsets=line_tables.build_line_offsets_table(line, boundaries),
    )
