"""Read a user's table into arrays, with its metadata and the reader's notes."""

from pathlib import Path

import numpy as np

from ensemble_boundaries.analysis.data_warnings import collect_data_warnings
from ensemble_boundaries.analysis.groups import find_groups
from ensemble_boundaries.analysis.stored_types import TableData, TableMetadata
from ensemble_boundaries.analysis.table_checks import check_analysable
from ensemble_boundaries.provenance import cache_keys
from ensemble_boundaries.tabular.options import TableOptions
from ensemble_boundaries.tabular.reader import read_table
from ensemble_boundaries.utils.errors import InputError
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    path = Path(job.params.path.value)
    entry = job.params.table
    options = TableOptions(**entry["options"])
    table = read_table(path, options)
    if cache_keys.compute_file_digest(path) != entry["sha256"]:
        raise InputError(cache_keys.EDITED_DURING_RUN_MESSAGE)

    groups, group_notes = find_groups(table)
    check_analysable(table, groups)
    class_labels, classes, counts = np.unique(
        table.labels, return_inverse=True, return_counts=True
    )
    data = TableData(
        inputs=table.features.to_numpy(float),
        classes=classes,
        groups=groups,
        lines=table.line_numbers,
    )
    metadata = TableMetadata(
        file=entry["name"],
        target=table.target,
        features=list(table.features),
        classes=class_labels.tolist(),
        counts=counts.tolist(),
        notes=collect_data_warnings(table) + group_notes,
        schema=table.schema.to_json(),
    )
    job.write(data=data, metadata=metadata)
