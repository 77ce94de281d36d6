from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from helpers import ROOT
from numpy.testing import assert_allclose, assert_array_equal

from ensemble_boundaries import PartitionEnsembleClassifier, cli
from ensemble_boundaries.analysis.model_file import read_model
from ensemble_boundaries.datasets import load_table
from ensemble_boundaries.tabular.reader import read_table


class FitResult(NamedTuple):
    frame: pd.DataFrame
    table_path: Path
    model_path: Path


def run_cli(*arguments):
    return CliRunner().invoke(cli.main, list(map(str, arguments)))


def run_predict(model_path, table_text):
    """Run `predict` on a UTF-16 table.

    Return the console output, and the predictions or None if the command failed.
    """
    table_path = model_path.with_name("new.txt")
    output_path = model_path.with_name("predictions.csv")
    table_path.write_text(table_text, "utf-16")
    result = run_cli("predict", model_path, table_path, "--output", output_path)
    predictions = None if result.exit_code else pd.read_csv(output_path)
    return result.output, predictions


@pytest.fixture(scope="module")
def fit_result(tmp_path_factory):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": rng.normal(size=60).round(2), "note": rng.random(60)})
    frame["colour"] = rng.choice(["red", "green", "blue"], 60)
    label_by_size = np.where(frame["size"] > 0, "pear", "fig")
    frame["kind"] = np.where(frame.colour == "red", "=apple", label_by_size)

    directory = tmp_path_factory.mktemp("fit")
    table_path = directory / "train.csv"
    model_path = directory / "model"
    frame.to_csv(table_path)
    result = run_cli("fit", table_path, "--drop", "note", "--model", model_path)
    assert result.exit_code == 0, result.output
    return FitResult(frame, table_path, model_path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("rows", [slice(None), slice(1), slice(3, 5)])
@pytest.mark.slow
def test_predict_matches_estimator_for_other_csv_dialect(fit_result, rows):
    X, y = load_table(fit_result.table_path, drop=["note"])
    estimator = PartitionEnsembleClassifier(random_state=0).fit(X, y)
    expected_probabilities = estimator.predict_proba(X)[rows]
    expected_labels = fit_result.frame.kind[rows].replace("=apple", "'=apple")

    new_frame = fit_result.frame[["colour", "note", "size"]][rows]
    new_frame = new_frame.rename(columns=str.upper).replace("red", "RED")
    table_text = new_frame.to_csv(sep=";", decimal=",", index=False)
    _, predictions = run_predict(fit_result.model_path, table_text)

    assert list(predictions) == [
        "prediction",
        "probability of =apple",
        "probability of fig",
        "probability of pear",
        "line",
    ]
    assert_allclose(predictions.iloc[:, 1:-1], expected_probabilities, atol=1e-5)
    assert predictions.prediction.tolist() == expected_labels.tolist()


def test_unseen_category_is_missing_and_target_is_ignored(fit_result):
    table_text = "size,colour,kind\n1,mauve,average\n1,,\n"
    output, predictions = run_predict(fit_result.model_path, table_text)
    assert "category not seen in training ('mauve', '')" in output
    assert predictions.pop("line").tolist() == [2, 3]
    assert predictions.iloc[0].tolist() == predictions.iloc[1].tolist()


def test_every_input_row_has_output_row_with_line_number(fit_result):
    table_text = "size,colour\ncm,\n-1,blue\n\n,\n2,blue\nTotal,\n"
    output, predictions = run_predict(fit_result.model_path, table_text)
    assert predictions.line.tolist() == [2, 3, 5, 6, 7]
    assert predictions.prediction.isna().tolist() == [True, False, False, False, True]
    assert predictions.prediction[[1, 3]].tolist() == ["fig", "pear"]
    assert "Not predicted, as units, totals or means: lines 2, 7." in output


def test_soft_clipping_keeps_large_doses_distinct(write_file, rng, tmp_path):
    doses = rng.choice([0.1, 1, 10, 100, 1000], 200, p=[0.3, 0.3, 0.2, 0.1, 0.1])
    table_path = write_file(pd.DataFrame({"dose": doses, "harm": doses > 500}))
    run_cli("fit", table_path, "--model", tmp_path / "model")
    _, predictions = run_predict(tmp_path / "model", "dose\n10\n100\n1000\n5000\n")
    assert predictions.prediction.tolist() == [False, False, True, True]


def test_fit_passes_options_and_seed_to_estimator(fit_result, tmp_path):
    model_path = tmp_path / "model"
    options = "--members 6 --hidden 3,2 --epochs 5 --leave-out ics -k 2 --seed 7"
    options += " --combiner median --balanced"
    run_cli("fit", fit_result.table_path, "--model", model_path, *options.split())
    estimator = PartitionEnsembleClassifier(
        n_members=6,
        hidden=[3, 2],
        epochs=5,
        leave_out="ics",
        k=2,
        random_state=7,
        combiner="median",
        class_weight="balanced",
    )
    table = read_table(fit_result.table_path)
    inputs = table.features.to_numpy()
    expected = estimator.fit(inputs, table.labels).predict_proba(inputs)
    saved_model, _ = read_model(model_path)
    assert_array_equal(saved_model.predict_proba(inputs), expected)


@pytest.mark.parametrize(
    ("table_text", "expected_message"),
    [
        ("size,colour\n", "no rows"),
        ("size,kind\n1,fig\n", "no column 'colour'"),
        ("size,colour\nbig,red\n", "'big' is not a number"),
    ],
)
def test_incompatible_table_gives_one_line_error(
    fit_result, table_text, expected_message
):
    output, predictions = run_predict(fit_result.model_path, table_text)
    assert predictions is None
    assert output.count("\n") == 1
    assert expected_message in output


def test_single_feature_model_reads_single_column_file(write_file, tmp_path):
    rows = "".join(f"{index / 7},{index > 9}\n" for index in range(20))
    run_cli("fit", write_file(f"x,y\n{rows}"), "--model", tmp_path / "model")
    _, predictions = run_predict(tmp_path / "model", "x\n0.1\n2.5\n0.2\n")
    assert predictions.prediction.tolist() == [False, True, False]


def test_output_cannot_overwrite_input(fit_result):
    _, table_path, model_path = fit_result
    result = run_cli("fit", table_path, "--model", table_path)
    assert f"--model {table_path} is also an input" in result.output
    result = run_cli("predict", model_path, table_path, "--output", model_path)
    assert f"--output {model_path} is also an input" in result.output


def test_missing_output_directory_is_named(fit_result, tmp_path):
    directory = tmp_path / "missing"
    result = run_cli("fit", fit_result.table_path, "--model", directory / "model")
    assert result.exit_code == 1
    assert f"there is no directory {directory}" in result.output


@pytest.mark.parametrize("format_name", ["format_2", "format_3"])
def test_stored_model_reproduces_stored_predictions(tmp_path, format_name):
    directory = ROOT / "tests" / format_name
    model_path = directory / "model.npz"
    output_path = tmp_path / "predictions.csv"
    run_cli("predict", model_path, directory / "rows.csv", "--output", output_path)
    expected = pd.read_csv(directory / "predictions.csv")
    actual = pd.read_csv(output_path)[expected.columns]
    pd.testing.assert_frame_equal(actual, expected, atol=1e-5)
