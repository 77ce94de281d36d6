"""Copy this run into data/reference/, with the rows that rebuild it untrained."""

import shutil
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from ensemble_boundaries.provenance.published_training import (
    get_rows_file_name,
    write_gzip,
)
from ensemble_boundaries.provenance.reference_files import (
    REFERENCE_DIRECTORY,
    write_reference_checksums,
)
from ensemble_boundaries.provenance.result_files import read_rows, write_rows
from ensemble_boundaries_workflow.job import run_job

with run_job(snakemake) as job:
    directory = job.params.root / REFERENCE_DIRECTORY
    for path in job.input.results:
        shutil.copy(path, directory)

    training = directory / "training"
    shutil.rmtree(training, ignore_errors=True)
    training.mkdir()
    shutil.copyfile(job.input.examples, training / "examples.npz")
    for path in map(Path, job.input.networks):
        write_gzip(path.read_bytes(), training / f"{path.name}.gz")

    blocks = defaultdict(list)
    for path in job.input.rows:
        rows = read_rows(path)
        blocks[rows.study.iloc[0], rows.group.iloc[0]].append(rows)
    with TemporaryDirectory() as temporary_directory:
        csv_path = Path(temporary_directory, "rows.csv")
        for (study, group), group_blocks in blocks.items():
            rows = pd.concat(group_blocks)
            # Cached files may hold more repeats than the protocol has.
            write_rows(rows[rows.repeat <= job.params.repeats[study][group]], csv_path)
            write_gzip(
                csv_path.read_bytes(), training / get_rows_file_name(study, group)
            )
    result_names = [Path(path).name for path in job.input.results]
    write_reference_checksums(job.params.root, [*result_names, "training/*"])
