"""Tests of reading and writing result tables."""

import numpy as np
import pandas as pd
import pytest

from ensemble_boundaries.provenance import result_files


@pytest.mark.parametrize("dataset", ["NA", "007", "nan"])
def test_rows_round_trip_preserves_nan_and_dataset_name(tmp_path, dataset):
    rows = pd.DataFrame({"dataset": dataset, "k": [2, np.inf], "gain": [0.5, np.nan]})
    path = tmp_path / "rows.csv"
    result_files.write_rows(rows, path)
    assert path.read_text() == f"dataset,k,gain\n{dataset},2,0.5\n{dataset},inf,\n"
    pd.testing.assert_frame_equal(result_files.read_rows(path), rows)


def test_write_result_rejects_nan(tmp_path):
    table = pd.DataFrame({"k": [2, 4], "gain": [0.5, np.nan]})
    with pytest.raises(ValueError, match=r"would hold NaN in \['gain'\]"):
        result_files.write_result(table, tmp_path / "table.csv")
    assert not (tmp_path / "table.csv").exists()


def test_read_result_reads_blank_as_empty_string(tmp_path):
    table = pd.DataFrame({"claim": ["W1", "W2"], "unit": ["", "points"]})
    result_files.write_result(table, tmp_path / "table.csv")
    assert list(result_files.read_result(tmp_path / "table.csv").unit) == ["", "points"]
