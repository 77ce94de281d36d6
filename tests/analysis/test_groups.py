"""Only requested groups, copies and many small subjects stay together."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies_helpers import run_analysis_studies

from ensemble_boundaries.analysis.copies import MAX_GROUP_FRACTION, find_copies
from ensemble_boundaries.analysis.data_warnings import collect_data_warnings
from ensemble_boundaries.analysis.groups import find_groups
from ensemble_boundaries.analysis.table_checks import check_analysable
from ensemble_boundaries.tabular.options import TableOptions
from ensemble_boundaries.tabular.reader import read_table
from ensemble_boundaries.utils.errors import InputError

N_ROWS = 400


def make_categorical_frame(rng, noise):
    """Make independent rows with six combinations of values, which set the class."""
    shift = rng.choice(["day", "late", "night"], N_ROWS)
    machine = rng.choice(["old", "new"], N_ROWS)
    is_faulty = (shift == "late") ^ (machine == "old") ^ (rng.random(N_ROWS) < noise)
    state = np.where(is_faulty, "faulty", "sound")
    return pd.DataFrame({"shift": shift, "machine": machine, "state": state})


def make_measured_frame(rng, n_rows=N_ROWS):
    frame = pd.DataFrame(rng.normal(size=(n_rows, 4)).round(2), columns=list("abcd"))
    return frame.assign(state=rng.choice(["faulty", "sound"], n_rows))


def count_groups(frame):
    return len(np.unique(find_copies(frame.drop(columns="state"), frame.state)))


@pytest.mark.slow
def test_error_on_few_distinct_rows_is_near_the_label_noise(write_file, rng, tmp_path):
    table = read_table(write_file(make_categorical_frame(rng, noise=0.1)))
    groups, _ = find_groups(table)
    _, classes = np.unique_inverse(table.labels)
    settings = {"hidden": 4, "epochs": [8], "k": 2}
    inputs = table.features.to_numpy()
    rows = run_analysis_studies(tmp_path, inputs, classes, settings, 4, 1, 0, groups)
    assert rows[rows.method == "ics"].test_vote.item() < 0.15


@pytest.mark.parametrize("noise", [0, 0.1])
def test_rows_equal_by_chance_are_not_grouped(rng, noise):
    frame = make_categorical_frame(rng, noise)
    assert count_groups(frame) == N_ROWS
    assert count_groups(frame.assign(crew=frame["shift"].str.upper())) == N_ROWS


def test_conflicting_labels_reveal_dependent_columns(rng):
    values = rng.integers(5, size=(N_ROWS, 2))
    frame = pd.DataFrame(np.tile(values, 5))
    assert count_groups(frame.assign(state=rng.random(N_ROWS) < 0.2)) == N_ROWS


def test_balanced_design_is_not_grouped():
    levels = np.repeat(np.arange(25), 8)
    assert count_groups(pd.DataFrame({"level": levels, "state": levels % 2})) == 200


def test_common_default_row_is_not_grouped(rng):
    frame = make_measured_frame(rng)
    frame.iloc[:60] = 0, 0, 0, 0, "sound"
    assert count_groups(frame) == N_ROWS


def test_oversampled_rows_are_grouped_with_their_originals(rng):
    frame = make_measured_frame(rng, 100)
    frame.iloc[::7, 0] = np.nan
    originals = np.r_[np.arange(100), rng.integers(20, size=150)]
    resampled = frame.iloc[originals]
    groups = find_copies(resampled.drop(columns="state"), resampled.state.to_numpy())
    assert groups.tolist() == originals.tolist()


def test_copy_with_corrected_label_is_grouped(rng):
    frame = make_measured_frame(rng)
    frame.iloc[:2] = [[1, 2, 3, 4, "sound"], [1, 2, 3, 4, "faulty"]]
    assert count_groups(frame) == N_ROWS - 1


def test_repeated_categorical_table_has_one_group_per_original_row(rng):
    frame = pd.DataFrame(rng.integers(3, size=(100, 3)))
    frame["state"] = rng.integers(2, size=100)
    assert count_groups(pd.concat([frame] * 3, ignore_index=True)) == 100


@given(
    rows=st.lists(st.tuples(*[st.integers(0, 30)] * 4), min_size=2, max_size=60),
    n_copies=st.integers(1, 3),
)
def test_groups_are_small_sets_of_equal_rows(rows, n_copies):
    values = np.array(rows * n_copies)
    features = values[:, :3]
    groups = find_copies(pd.DataFrame(features), values[:, 3] % 2)
    assert np.array_equal(features[groups], features)
    assert np.bincount(groups).max() <= max(1, MAX_GROUP_FRACTION * len(groups))


@pytest.mark.parametrize(
    "n_levels_by_column", [{"site_id": 7}, {"a_id": 50, "b_id": 60}]
)
def test_unrequested_large_group_raises(write_file, rng, n_levels_by_column):
    frame = make_measured_frame(rng)
    for name, n_levels in n_levels_by_column.items():
        frame.insert(0, name, rng.integers(n_levels, size=N_ROWS))
    path = write_file(frame)
    with pytest.raises(InputError, match=rf"'{name}'.*--group.*--keep.*--drop"):
        find_groups(read_table(path))

    groups, _ = find_groups(read_table(path, TableOptions(group=name)))
    assert len(np.unique(groups)) == n_levels


def test_copies_do_not_merge_large_subjects(write_file, rng):
    frame = make_measured_frame(rng)
    frame.iloc[1:4] = frame.iloc[0]
    frame.insert(0, "site", np.arange(N_ROWS) % 4)
    groups, _ = find_groups(read_table(write_file(frame), TableOptions(group="site")))
    assert groups.tolist() == frame.site.tolist()


def test_copy_of_target_is_reported_among_few_distinct_rows(write_file, rng):
    frame = make_categorical_frame(rng, noise=0.3)
    frame.insert(0, "ticket", np.where(frame.state == "faulty", "open", "closed"))
    warnings = collect_data_warnings(read_table(write_file(frame)))
    assert "“ticket” alone predicts the class" in warnings[0]


def test_analysis_refuses_unequal_row_weights(write_file, rng):
    table = read_table(write_file(make_measured_frame(rng)))
    groups = np.arange(N_ROWS)
    check_analysable(table._replace(row_weights=np.full(N_ROWS, 2.0)), groups)
    with pytest.raises(InputError, match="declares row weights"):
        check_analysable(table._replace(row_weights=groups + 1.0), groups)
