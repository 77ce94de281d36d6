import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ensemble_boundaries import PartitionEnsembleClassifier
from ensemble_boundaries.analysis.model_file import read_model
from ensemble_boundaries.analysis.prediction import fit_and_save_model
from ensemble_boundaries.tabular.reader import read_table
from ensemble_boundaries.utils.errors import InputError

N_FEATURES = 4
CORRUPT_MESSAGE = "the file is corrupt, or is not a model file"


class FailsWhenUnpickled:
    def __reduce__(self):
        return pytest.fail, ("code from the model file was run",)


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("model")
    features = np.random.default_rng(0).normal(size=(60, N_FEATURES)).round(2)
    frame = pd.DataFrame(features).add_prefix("x")
    frame["kind"] = np.array(["a", "b", "c"])[features[:, :3].argmax(axis=1)]
    frame.to_csv(directory / "train.csv", index=False)
    table = read_table(directory / "train.csv")
    path = directory / "model.npz"
    fit_and_save_model(table, PartitionEnsembleClassifier(random_state=0), path)
    return path


def test_file_keeps_rare_class_probabilities_and_stores_no_outlier(rng, tmp_path):
    outliers = [48_271.5, 91_733.25, 305_119.0, 777_001.0]
    frame = pd.DataFrame({"amount": np.r_[outliers, rng.normal(50, 5, 196).round(2)]})
    frame["kind"] = np.where(frame.amount < 43, "rare", "common")
    frame.to_csv(tmp_path / "train.csv", index=False)
    model = PartitionEnsembleClassifier(10, random_state=0)
    path = tmp_path / "model.npz"
    fit_and_save_model(read_table(tmp_path / "train.csv"), model, path)

    inputs = frame[["amount"]].to_numpy()
    stored_model, _ = read_model(path)
    assert_array_equal(stored_model.predict_proba(inputs), model.predict_proba(inputs))
    with np.load(path) as archive:
        arrays = dict(archive)
    assert json.loads(arrays.pop("header").item())["format"] == 3
    assert "linear_weights_" in arrays
    for array in arrays.values():
        assert not np.isclose(array[..., None], outliers, rtol=1e-3).any()


def test_invalid_files_are_rejected_without_unpickling(model_path, tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps(FailsWhenUnpickled()))
    (tmp_path / "truncated").write_bytes(model_path.read_bytes()[:-99])
    np.savez(tmp_path / "objects.npz", header=np.array(FailsWhenUnpickled(), object))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=CORRUPT_MESSAGE):
            read_model(path)


def test_newer_format_error_names_version(tmp_path):
    np.savez(tmp_path / "newer.npz", header='{"format": 4}')
    with pytest.raises(InputError, match="format 4, but this release reads formats 1"):
        read_model(tmp_path / "newer.npz")


def test_corrupt_byte_raises_or_leaves_predictions_unchanged(model_path, tmp_path):
    content = model_path.read_bytes()
    inputs = np.eye(N_FEATURES)
    original_model, _ = read_model(model_path)
    expected = original_model.predict_proba(inputs)

    corrupt_path = tmp_path / "corrupt.npz"
    n_rejected = 0
    for offset in range(0, len(content), len(content) // 300):
        corrupt_content = bytearray(content)
        corrupt_content[offset] ^= 0x55
        corrupt_path.write_bytes(corrupt_content)
        try:
            model, _ = read_model(corrupt_path)
        except InputError as error:
            n_rejected += CORRUPT_MESSAGE in str(error)
        else:
            assert_array_equal(model.predict_proba(inputs), expected)
    assert n_rejected > 250
