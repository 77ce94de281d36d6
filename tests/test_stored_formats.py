"""Test that the files which each released format stored still open.

tests/workflow/test_workflow.py checks that today's tables keep each stored column.
"""

import pickle

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from helpers import CONFIG_SCHEMA, ROOT
from sklearn.base import clone
from sklearn.datasets import load_iris
from studies_helpers import build_studies_by_name, load_test_config

from ensemble_boundaries import cli
from ensemble_boundaries.provenance.comparison import compare_verdicts
from ensemble_boundaries.provenance.config_validation import validate_config
from ensemble_boundaries.provenance.result_files import read_result

TESTS = ROOT / "tests"
# Some parameters of each pickled estimator, under the prefix of its files.
PICKLED_PARAMETERS = {
    "format_1/": {"k": 2, "clip": False},
    "format_2/": {"k": 10, "clip": True, "class_weight": "balanced"},
    "format_3/": {"k": 10, "clip": "soft", "combiner": "calibrated"},
    "format_3/weighted_": {"leave_out": "ics", "clip": True, "combiner": "weighted"},
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("prefix", PICKLED_PARAMETERS)
def test_pickled_estimator_keeps_predictions_and_refits(prefix):
    model = pickle.loads((TESTS / f"{prefix}estimator.pickle").read_bytes())
    iris = load_iris(as_frame=True)
    expected = np.loadtxt(TESTS / f"{prefix}probabilities.csv", delimiter=",")
    actual = model.predict_proba(iris.data[1::15])
    np.testing.assert_allclose(actual, expected, atol=1e-5)
    assert model.classes_.tolist() == iris.target_names.tolist()
    assert model.ics_.shape == (50, 3)
    assert len(model.history_["recursion"]) == 6
    assert clone(model).get_params().items() >= PICKLED_PARAMETERS[prefix].items()
    assert model.fit(iris.data, iris.target).ics_.shape == (150, 3)


# The header's format number is 1 in format_2/, and 2 in format_3/.
@pytest.mark.parametrize(
    "prefix", ["format_2/", "format_3/", "format_3/headerless_", "format_3/outliers_"]
)
def test_model_file_keeps_predictions(prefix, tmp_path):
    output_path = tmp_path / "predictions.csv"
    inputs = [f"{TESTS}/{prefix}model.npz", f"{TESTS}/{prefix}rows.csv"]
    arguments = ["predict", *inputs, "--output", str(output_path)]
    result = CliRunner().invoke(cli.main, arguments)
    assert result.exit_code == 0, result.output
    expected = pd.read_csv(TESTS / f"{prefix}predictions.csv")
    actual = pd.read_csv(output_path)[expected.columns]
    pd.testing.assert_frame_equal(actual, expected, atol=1e-5)


@pytest.mark.parametrize("directory", ["format_1", "format_2", "format_3"])
def test_config_validates_unchanged_and_builds_studies(directory):
    path = TESTS / directory / "config.yaml"
    config = yaml.safe_load(path.read_bytes())
    assert validate_config(config, CONFIG_SCHEMA) == yaml.safe_load(path.read_bytes())
    contrasts = build_studies_by_name(load_test_config(path))["contrasts"]
    assert contrasts.n_repeats == config["contrasts"]["repeats"]


@pytest.mark.parametrize("directory", ["format_2", "format_3"])
def test_stored_verdicts_compare_with_published_verdicts(directory):
    stored = read_result(TESTS / directory / "tables/verdicts.csv")
    published = read_result(ROOT / "data/reference/verdicts.csv")
    comparison = compare_verdicts(stored, published).dropna(subset="verdict")
    assert comparison.claim.tolist() == stored.claim.tolist()
    assert comparison.estimate.tolist() == stored.estimate.tolist()
    assert comparison.published_verdict.notna().all()
