"""Tests that data frames and series are aligned by their row and column labels."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import special
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB

from ensemble_boundaries import diagnose, diagnose_model, outputs_of

CLASSES = np.array(["ash", "elm", "oak"])
ROW_LABELS = pd.Index([f"row {number}" for number in range(200)])


class ArrowLikeTable:
    """A table whose `columns` are its data, as in PyArrow."""

    def __init__(self, frame):
        self.column_names = list(frame.columns)
        self.columns = list(frame.to_numpy().T)

    def __array__(self, dtype=None, copy=None):
        return np.column_stack(self.columns)


@pytest.fixture
def members(rng):
    """Five members' frames, the labels with the first 4 wrong, and the diagnosis."""
    class_indices = rng.integers(0, 3, 200)
    logits = 5 * np.eye(3)[class_indices] + rng.normal(0, 1.5, (5, 200, 3))
    outputs = special.softmax(logits, axis=2)
    class_indices[:4] = (class_indices[:4] + 1) % 3
    y = CLASSES[class_indices]
    frames = [pd.DataFrame(array, ROW_LABELS, CLASSES) for array in outputs]
    return frames, pd.Series(y, ROW_LABELS), diagnose(list(outputs), y)


def shuffle_rows(table, seed=0):
    return table.sample(frac=1, random_state=seed)


def assert_equal_diagnoses(actual, expected):
    assert repr(actual) == repr(expected)
    assert np.array_equal(actual.suspicious, expected.suspicious)


@pytest.mark.parametrize("labelled_y", [True, False])
@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(200),
        pd.RangeIndex(500, 700),
        pd.MultiIndex.from_product([range(20), range(10)]),
    ],
    ids=["default", "offset", "multi"],
)
def test_member_rows_are_aligned(members, index, labelled_y):
    frames, y, expected = members
    shuffled = [
        shuffle_rows(frame.set_axis(index), seed) for seed, frame in enumerate(frames)
    ]
    labels = y.set_axis(index) if labelled_y else y.to_numpy()
    assert_equal_diagnoses(diagnose(shuffled, labels), expected)


def test_series_and_single_frame_are_aligned_with_y(members):
    frames, y, _ = members
    votes = pd.concat([frame.idxmax(axis=1) for frame in frames], axis=1)
    expected = diagnose(votes.to_numpy(), y.to_numpy())
    series = [shuffle_rows(votes[column], column) for column in votes]
    assert_equal_diagnoses(diagnose(series, y), expected)
    assert_equal_diagnoses(diagnose(shuffle_rows(votes), y), expected)


@pytest.mark.parametrize("index", [ROW_LABELS, np.arange(200)[::-1], [7] * 200])
def test_default_index_is_matched_by_position(members, index):
    frames, y, expected = members
    unlabelled = [frame.reset_index(drop=True) for frame in frames]
    assert_equal_diagnoses(diagnose(unlabelled, y.set_axis(index)), expected)


def test_unmatched_row_labels_raise(members):
    frames, y, expected = members
    with pytest.raises(ValueError, match="row label 1000 is in one"):
        diagnose(frames, y.set_axis(range(1000, 1200)))
    repeated = [frame.set_axis(np.arange(200) // 2) for frame in frames]
    y = y.set_axis(repeated[0].index)
    assert_equal_diagnoses(diagnose(repeated, y), expected)
    with pytest.raises(ValueError, match="is repeated"):
        diagnose(repeated, y[::-1])


def test_unknown_order_of_unlabelled_y_raises(members):
    frames, y, _ = members
    frames[1] = shuffle_rows(frames[1])
    with pytest.raises(ValueError, match="unclear which order"):
        diagnose(frames, shuffle_rows(y, 1).to_numpy())


@pytest.mark.parametrize("names", [CLASSES, ["0", "1", "2"], ["p_a", "p_e", "p_o"]])
@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.astype("Float64"),
        lambda frame: pl.DataFrame(frame.to_dict("list")),
        ArrowLikeTable,
    ],
    ids=["nullable", "polars", "arrow"],
)
def test_member_columns_are_aligned(members, convert, names):
    frames, y, expected = members
    if names[0] == "0":
        y = np.searchsorted(CLASSES, y)
    tables = [
        convert(frame.set_axis(names, axis=1).iloc[:, np.roll(range(3), shift)])
        for shift, frame in enumerate(frames)
    ]
    assert_equal_diagnoses(diagnose(tables, pl.Series(list(y))), expected)


def test_reversed_range_columns_are_aligned(members):
    frames, y, expected = members
    frames = [frame.set_axis(pd.RangeIndex(3), axis=1) for frame in frames]
    frames[2] = frames[2].iloc[:, ::-1]
    assert_equal_diagnoses(diagnose(frames, y), expected)


def test_model_input_is_aligned_with_y(rng):
    X = pd.DataFrame(rng.normal(size=(400, 2)), range(1000, 1400), ["a", "b"])
    y = (X.a > 0) ^ (rng.random(400) < 0.1)
    X_train, y_train, X_test, y_test = X[:200], y[:200], X[200:], shuffle_rows(y[200:])
    forest = RandomForestClassifier(30, random_state=0).fit(X_train, y_train)
    expected = diagnose_model(forest, X.loc[y_test.index], y_test)
    assert_equal_diagnoses(diagnose_model(forest, X_test, y_test), expected)
    assert_equal_diagnoses(diagnose(outputs_of(forest, X_test), y_test), expected)

    model = GaussianNB().fit(X_train, y_train)
    expected_error = pytest.approx(1 - model.score(X_test, y[200:]))
    assert diagnose_model([model] * 3, X_test, y_test).error == expected_error

    out_of_bag = diagnose_model(forest, X_train, y_train[::-1], out_of_bag=True)
    assert out_of_bag.error == diagnose_model(forest, X_train, y_train, True).error
    with pytest.raises(ValueError, match="trained on"):
        diagnose_model(forest, X_train, shuffle_rows(y_train))
