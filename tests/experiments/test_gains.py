"""Tests of how gains are paired and weighted."""

import pandas as pd
import pytest
from studies_helpers import build_studies_by_name, load_test_config, make_synthetic_rows

from ensemble_boundaries.experiments.gains import (
    align_repeats,
    estimate_gain,
    iter_paired_rows,
)


def test_trial_without_control_raises():
    study = build_studies_by_name(load_test_config())["diabetes_recursions"]
    rows = make_synthetic_rows(study, lambda rows: 0)
    with pytest.raises(ValueError, match="have no control with k = ∞"):
        list(iter_paired_rows(rows, ["method"]))


def test_datasets_have_equal_weight_regardless_of_row_count():
    rows = pd.DataFrame({"dataset": [*"aaab"], "repeat": 1, "test_vote": 0})
    controls = rows.assign(test_vote=[0.1, 0.2, 0.3, 0.6])
    assert estimate_gain(rows, controls).value == pytest.approx(40)


def test_align_repeats_weights_datasets_equally_and_keeps_all_repeats():
    rows = pd.DataFrame(
        {"dataset": [*"aaaabb"], "repeat": [1, 2, 3, 8, 1, 6], "test_vote": 0}
    )
    controls = rows.assign(test_vote=[0.1, 0.2, 0.3, 0.6, 0.5, 0.7])
    gain = estimate_gain(align_repeats(rows), align_repeats(controls))
    # The two samples are (20 + 50) / 2 and (40 + 70) / 2.
    assert gain.value == pytest.approx(45)
    assert gain.standard_error == pytest.approx(10)
    assert gain.degrees_of_freedom == 1
