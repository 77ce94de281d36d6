"""Tests of the array formats that `diagnose` accepts, and of their validation."""

import tracemalloc

import ml_dtypes
import numpy as np
import pandas as pd
import pytest
from scipy import special

from ensemble_boundaries import diagnose
from ensemble_boundaries.diagnostics import members
from ensemble_boundaries.utils.limits import LIMITS

LEVELS = ["low", "medium", "high"]


def make_outputs(rng, n_classes, n_samples=200):
    """Return five members' probabilities, the labels, and the ensemble's error rate."""
    y = np.arange(n_samples) % n_classes
    noise = rng.normal(0, 2, (n_samples, 5, n_classes))
    logits = 2 * np.eye(n_classes)[y][:, None] + noise
    outputs = special.softmax(logits, axis=2)
    expected_error = np.mean(outputs.mean(axis=1).argmax(axis=1) != y)
    assert 0 < expected_error < 0.4
    return outputs, y, expected_error


def split_by_member(outputs):
    return list(outputs.swapaxes(0, 1))


@pytest.mark.parametrize(
    "convert",
    [
        lambda outputs: outputs.tolist(),
        list,
        split_by_member,
        lambda outputs: tuple(split_by_member(outputs.astype(np.float32))),
        lambda outputs: [pd.DataFrame(array) for array in split_by_member(outputs)],
        lambda outputs: np.ma.array(outputs, mask=False),
        lambda outputs: outputs[:, :, 1],
        lambda outputs: outputs[:, :, 1:],
        lambda outputs: pd.DataFrame(outputs[:, :, 1]),
        lambda outputs: split_by_member(outputs[:, :, 1]),
        lambda outputs: split_by_member(outputs[:, :, 1:]),
        lambda outputs: [outputs[:, 0, 1:], *split_by_member(outputs[:, 1:])],
    ],
)
def test_input_formats_are_equivalent(rng, convert):
    outputs, y, expected_error = make_outputs(rng, 2)
    diagnosis = diagnose(convert(outputs), np.array(["no", "yes"])[y])
    assert diagnosis.members == 5
    assert diagnosis.error == pytest.approx(expected_error)
    assert diagnosis.floor == pytest.approx(diagnose(outputs, y).floor)


def test_lists_of_labels_and_masked_arrays(rng):
    outputs, y, _ = make_outputs(rng, 3)
    votes = np.array(LEVELS)[outputs.argmax(axis=2)]
    labels = np.array(LEVELS)[y]
    series = [pd.Series(column) for column in votes.T]
    assert diagnose(series, labels[:, None]).error == diagnose(votes, labels).error

    masked = np.ma.array(votes, mask=rng.random(votes.shape) < 0.2)
    expected = diagnose(masked, labels)
    assert expected.members_per_row < 4.5
    assert repr(diagnose(split_by_member(masked), labels)) == repr(expected)
    assert repr(diagnose(list(masked), labels)) == repr(expected)


def test_permuted_columns_require_classes(rng):
    outputs, y, expected_error = make_outputs(rng, 3)
    labels = np.array(LEVELS)[y]
    with pytest.raises(ValueError, match=r"another order.*`classes=`"):
        diagnose(outputs, labels)
    assert diagnose(outputs, labels, LEVELS).error == pytest.approx(expected_error)


def test_two_swapped_columns_raise(rng):
    outputs, y, _ = make_outputs(rng, 4, n_samples=400)
    with pytest.raises(ValueError, match="`classes=`"):
        diagnose(outputs[:, :, [0, 1, 3, 2]], y)


def test_sigmoid_of_first_class_requires_classes(rng):
    outputs, y, expected_error = make_outputs(rng, 2)
    with pytest.raises(ValueError, match="`classes=`"):
        diagnose(outputs[:, :, 0], y)
    assert diagnose(outputs[:, :, 0], y, [1, 0]).error == pytest.approx(expected_error)


@pytest.mark.parametrize("columns", [[0, 1, 2], [2, 0, 1]], ids=["declared", "sorted"])
@pytest.mark.parametrize("wrap", [lambda labels: labels, pd.Series])
def test_categorical_accepts_declared_or_sorted_order(rng, columns, wrap):
    outputs, y, expected_error = make_outputs(rng, 3)
    labels = wrap(pd.Categorical.from_codes(y, LEVELS))
    assert diagnose(outputs[:, :, columns], labels).error == pytest.approx(
        expected_error
    )


def test_categorical_with_ambiguous_or_wrong_order_raises(rng):
    outputs, y, _ = make_outputs(rng, 3)
    labels = pd.Categorical.from_codes(y, LEVELS)
    with pytest.raises(ValueError, match=r"may be .* or .*`classes=`"):
        diagnose(np.full_like(outputs, 1 / 3), labels)
    with pytest.raises(ValueError, match=r"another order.*`classes=`"):
        diagnose(outputs[:, :, [1, 0, 2]], labels)


def test_data_frames_are_aligned_by_column_name(rng):
    outputs, y, expected_error = make_outputs(rng, 3)
    frames = [pd.DataFrame(array, columns=LEVELS) for array in split_by_member(outputs)]
    frames[1] = frames[1][LEVELS[::-1]]
    assert diagnose(frames, np.array(LEVELS)[y]).error == pytest.approx(expected_error)


def test_unknown_classes_count_as_errors(rng):
    outputs, y, _ = make_outputs(rng, 3)
    y[y == 0] = 3
    with pytest.raises(ValueError, match="`classes=`"):
        diagnose(outputs, y)
    diagnosis = diagnose(outputs, y, range(3))
    assert diagnosis.error == np.mean(outputs.mean(axis=1).argmax(axis=1) != y)
    assert "rows of unknown classes  67" in repr(diagnosis)
    assert set(diagnosis.suspicious) >= set(np.flatnonzero(y == 3))
    assert diagnosis.ics.shape == y.shape


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda votes: votes.T, r"\(5, 40\) have the members on axis 0"),
        (lambda votes: votes[:30], r"labels of shape \(rows, members\).*40 rows"),
        (lambda votes: votes[:, :2], "at least 3 members"),
        (lambda votes: [], "at least 3 members"),
        (lambda votes: [object()] * 3, "for fitted models, call diagnose_model"),
        (lambda votes: [*votes.T, votes[1:, 0]], "differ in shape"),
        (lambda votes: list(np.tile(votes, 8)), "by member or by row"),
        (lambda votes: votes * 2.5 - 1, "for logits, apply a sigmoid"),
        (lambda votes: 2 * votes - 1, "the label -1 and y does not"),
        (lambda votes: votes.astype(str), "the label '0' and y does not"),
        (lambda votes: np.where(votes, np.nan, 0), "NaN"),
        (lambda votes: 3 * np.eye(2)[votes], "softmax"),
        (lambda votes: np.eye(3)[votes], "3 columns for 2 classes"),
        (lambda votes: np.ma.masked_equal(np.eye(2)[votes], 0), "partly masked"),
        (lambda votes: np.ma.masked_all_like(votes), "all of the outputs are masked"),
        (lambda votes: np.ma.masked_where(np.tri(40, 5, 2), votes), "for each row"),
    ],
)
def test_invalid_outputs_raise(rng, corrupt, message):
    outputs, y, _ = make_outputs(rng, 2, n_samples=40)
    with pytest.raises(ValueError, match=message):
        diagnose(corrupt(outputs.argmax(axis=2)), y)


@pytest.mark.parametrize(
    ("corrupt", "classes", "message"),
    [
        (lambda y: np.eye(2)[y], None, "one-hot"),
        (lambda y: np.where(y, np.nan, 0), None, "NaN"),
        (lambda y: np.ma.masked_equal(y, 0), None, "masked label"),
        (lambda y: np.array([0, "a"], object)[y], None, "mix text and numbers"),
        (lambda y: y.astype(str), [0, 1], "'0' in y is not among the classes"),
        (lambda y: np.array(["No", "yes"])[y], ["no", "yes"], "'No' in y is not among"),
        (lambda y: y, [0, 0], "two or more distinct classes"),
        (lambda y: y, [0, 1, 2], "2 columns, but `classes=` names 3"),
    ],
)
def test_invalid_labels_raise(rng, corrupt, classes, message):
    outputs, y, _ = make_outputs(rng, 2, n_samples=40)
    with pytest.raises(ValueError, match=message):
        diagnose(outputs, corrupt(y), classes)


def test_binary_valued_sigmoid_outputs(rng):
    outputs, y, _ = make_outputs(rng, 2)
    votes = outputs.argmax(axis=2)
    diagnosis = diagnose(votes.astype(float), np.array(["no", "yes"])[y])
    assert diagnosis.error == diagnose(votes, y).error


def test_sigmoid_with_three_classes_raises(rng):
    outputs, y, _ = make_outputs(rng, 3)
    with pytest.raises(ValueError, match="scores for two classes, but there are 3"):
        diagnose(outputs[:, :, 1], y)


def test_oversized_outputs_raise():
    n_members = LIMITS["members to diagnose"].maximum + 1
    with pytest.raises(ValueError, match="members to diagnose"):
        diagnose(np.broadcast_to(0, (2, n_members)), [0, 1])
    with pytest.raises(ValueError, match="outputs to diagnose"):
        diagnose(np.broadcast_to(0.5, (10**5, 10**4, 2)), np.arange(10**5) % 2)


@pytest.mark.parametrize(
    "dtype", [np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn]
)
@pytest.mark.parametrize(
    "convert",
    [
        lambda outputs: outputs,
        lambda outputs: outputs[:, :, 1],
        lambda outputs: np.ma.array(outputs[:, :, 1], mask=np.eye(200, 5)),
        lambda outputs: [np.float16(outputs[:, 0, 1]), *outputs[:, 1:, 1].T],
    ],
)
def test_low_precision_floats_are_probabilities(rng, dtype, convert):
    outputs, y, expected_error = make_outputs(rng, 2)
    diagnosis = diagnose(convert(outputs.astype(dtype)), y)
    assert diagnosis.error == pytest.approx(expected_error, abs=0.02)


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("kind", ["sigmoids", "labels", "probabilities"])
def test_peak_memory_is_a_few_bytes_per_output(rng, monkeypatch, kind, masked):
    monkeypatch.setattr(members, "_MAX_VALUES_PER_BLOCK", 2**17)
    y = np.arange(10_000) % 2
    outputs = rng.uniform(0, 0.8, (10_000, 300)) + 0.2 * y[:, None]
    if masked:
        outputs = np.ma.array(outputs, mask=rng.random(outputs.shape) < 0.5)
    if kind == "labels":
        outputs = outputs.round().astype(int)
    elif kind == "probabilities":
        outputs = np.ma.stack([1 - outputs, outputs], axis=2)

    tracemalloc.start()
    diagnose(outputs, y)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes / outputs.size < 6
