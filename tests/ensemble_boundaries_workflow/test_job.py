"""Test how a job writes training rows, and reads them back."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from ensemble_boundaries_workflow.job import Job


class Params(dict):
    """Give params by name and as attributes, as Snakemake does."""

    __getattr__ = dict.__getitem__


def test_read_repeats_drops_extra_repeats_and_keeps_nan(tmp_path):
    snakemake = SimpleNamespace(
        input={"rows": [tmp_path / "rows.csv"]},
        output={"rows": "1-3.csv"},
        params=Params(repeats={"chains": {"007": 2, "other": 3}}),
        wildcards=None,
        threads=1,
    )
    job = Job(snakemake, tmp_path)
    rows = pd.DataFrame({"dataset": "NA", "repeat": [1, 2, 3], "gain": [np.nan, 1, 2]})
    rows = rows.assign(study="chains", group="007")
    job.write_rows("rows", rows)
    pd.testing.assert_frame_equal(job.read_repeats("rows"), rows[:2])
