"""Identifiers, duplicates and repeated subjects must not inflate test accuracy."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies_helpers import run_analysis_studies

from ensemble_boundaries.analysis.data_warnings import collect_data_warnings
from ensemble_boundaries.analysis.groups import find_groups
from ensemble_boundaries.analysis.table_checks import check_analysable
from ensemble_boundaries.datasets.splits import find_duplicate_rows
from ensemble_boundaries.datasets.stratified import assign_folds
from ensemble_boundaries.ensemble.suspicious_rows import find_suspicious_rows
from ensemble_boundaries.tabular.options import TableOptions
from ensemble_boundaries.tabular.reader import read_table
from ensemble_boundaries.utils.errors import InputError

N_ROWS = 120
FEATURE_NAMES = ["a", "b", "c"]
ID_GENERATORS = {
    "consecutive": lambda rng: np.arange(N_ROWS),
    "with gaps": lambda rng: 1000 + np.cumsum(rng.integers(1, 50, N_ROWS)),
    "descending": lambda rng: 9000 - np.cumsum(rng.integers(1, 9, N_ROWS)),
    "restarting": lambda rng: np.r_[np.arange(80), np.arange(40)],
    "text": lambda rng: [f"P{index:04}" for index in range(N_ROWS)],
}
CSV_INDEX_OPTIONS = [
    {"index": False},
    {"index": True},
    {"index": True, "index_label": False},
]


def make_noise_frame(rng):
    """Make rows sorted by class, whose features are independent of the class."""
    frame = pd.DataFrame(rng.normal(size=(N_ROWS, 3)).round(3), columns=FEATURE_NAMES)
    return frame.assign(kind=np.repeat(["low", "high"], N_ROWS // 2))


def compute_min_test_error(table, directory, seed=0):
    """Analyse `table` on one split, and return the best method's test error."""
    inputs = table.features.to_numpy()
    _, classes = np.unique_inverse(table.labels)
    groups, _ = find_groups(table)
    study_rows = run_analysis_studies(
        directory,
        inputs,
        classes,
        {"hidden": 4, "epochs": [8], "k": 2},
        n_members=4,
        n_repeats=1,
        seed=seed,
        groups=groups,
    )
    return study_rows.test_vote.min()


@pytest.mark.slow
@settings(max_examples=20)
@given(
    id_style=st.sampled_from(sorted(ID_GENERATORS)),
    id_column=st.sampled_from(["", "v", "PatientID", "sample_no", "Unnamed: 0"]),
    csv_options=st.sampled_from(CSV_INDEX_OPTIONS),
    n_copies=st.integers(1, 4),
    has_unlabelled_rows=st.booleans(),
    seed=st.integers(0, 99),
)
def test_ids_and_duplicates_do_not_raise_accuracy_on_noise(
    tmp_path_factory,
    id_style,
    id_column,
    csv_options,
    n_copies,
    has_unlabelled_rows,
    seed,
):
    rng = np.random.default_rng(seed)
    frame = make_noise_frame(rng)
    frame.insert(seed % 3 + 1, id_column, ID_GENERATORS[id_style](rng))
    if has_unlabelled_rows:
        frame.loc[[7, 70], "kind"] = None
    frame = frame.loc[frame.index.repeat(n_copies)].reset_index(drop=True)
    directory = tmp_path_factory.mktemp("noise")
    path = directory / "noise.csv"
    frame.to_csv(path, **csv_options)

    try:
        table = read_table(path)
    except InputError as error:
        match = re.search(r"'(.*)' may be an identifier.*--drop", str(error))
        table = read_table(path, TableOptions(drop=[match[1]]))

    # One-hot text IDs may remain: they have no order, and duplicates are never split.
    assert [name for name in table.features if " = " not in name] == FEATURE_NAMES
    # Chance gives 0.5 with a standard deviation of 0.065. A forest that is tested on
    # duplicates of its training rows gives 0.1.
    assert compute_min_test_error(table, directory, seed) > 0.2


@pytest.fixture
def visits(rng):
    """Four similar rows for each of 60 subjects, with uninformative features."""
    subjects = np.repeat(np.arange(60), 4)
    features = rng.normal(size=(60, 3))[subjects] + rng.normal(0, 0.02, (240, 3))
    frame = pd.DataFrame(features.round(3), columns=FEATURE_NAMES)
    frame["subject"] = [f"s{subject}" for subject in subjects]
    return frame.assign(kind=np.where(subjects % 2, "ill", "well"))


@pytest.mark.slow
def test_subject_leakage_is_reported_and_fixed_by_group(visits, write_file, tmp_path):
    path = write_file(visits)
    ungrouped_table = read_table(path)
    warnings = " ".join(collect_data_warnings(ungrouped_table))
    assert re.search("“subject” alone predicts the class.*--group", warnings)
    assert compute_min_test_error(ungrouped_table, tmp_path) < 0.2

    grouped_table = read_table(path, TableOptions(group="subject"))
    assert list(grouped_table.features) == FEATURE_NAMES
    assert compute_min_test_error(grouped_table, tmp_path) > 0.3


def test_repeated_id_column_defines_groups(visits, write_file):
    table = read_table(write_file(visits.rename(columns={"subject": "Patient ID"})))
    groups, notes = find_groups(table)
    assert groups.tolist() == np.repeat(np.arange(0, 240, 4), 4).tolist()
    assert "“Patient ID” defines 60 groups" in notes[0]


@given(
    rows=st.lists(st.tuples(st.integers(0, 8), st.integers(0, 2)), min_size=2),
    n_folds=st.integers(2, 5),
)
def test_duplicates_share_fold_regardless_of_label(rows, n_folds):
    values, classes = np.transpose(rows)
    groups = find_duplicate_rows(np.c_[values, np.full(len(rows), np.nan)])
    folds = assign_folds(groups, classes, n_folds, np.random.default_rng(0))
    assert len(set(zip(values, folds, strict=True))) == len(set(values))


@pytest.mark.parametrize("codes", [[3, 8], ["x", "y"]])
def test_leakage_warning_precedes_outlier_warning(write_file, rng, codes):
    frame = make_noise_frame(rng)
    assert collect_data_warnings(read_table(write_file(frame))) == []

    frame.insert(1, "code", np.repeat(codes, N_ROWS // 2))
    frame.loc[[3, 9], "b"] = 9999
    warnings = collect_data_warnings(read_table(write_file(frame)))
    assert "“code” alone predicts the class" in warnings[0]
    assert warnings[1] == "Column “b” has outliers, such as 9999: lines 5, 11."


def test_class_with_one_distinct_row_raises(write_file, rng):
    frame = make_noise_frame(rng)
    frame.loc[[0, 1]] = 0.5, 0.5, 0.5, "rare"
    table = read_table(write_file(frame))
    groups, _ = find_groups(table)
    expected_message = r"'rare' has only one distinct row \(lines 2, 3\)"
    with pytest.raises(InputError, match=expected_message):
        check_analysable(table, groups)


def test_suspicious_rows_correct_for_class_imbalance(rng):
    n_rare = 200
    classes = (np.arange(2000) < n_rare).astype(int)
    feature = rng.normal(size=2000) + 1.5 * classes
    feature[[0, -1]] = -4, 7
    rare_posterior = 1 / (1 + 9 * np.exp(1.5**2 / 2 - 1.5 * feature))
    probabilities = np.c_[1 - rare_posterior, rare_posterior]

    suspicious_indices = find_suspicious_rows(probabilities, classes)

    # Most rare rows are misclassified, but few are flagged.
    assert np.mean(rare_posterior[:n_rare] < 0.5) > 0.5
    assert np.sum(suspicious_indices < n_rare) < 0.2 * n_rare
    assert set(suspicious_indices[:2]) == {0, 1999}
