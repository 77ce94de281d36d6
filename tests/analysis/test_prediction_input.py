"""The training schema alone determines how a table to predict is parsed."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ensemble_boundaries import PartitionEnsembleClassifier
from ensemble_boundaries.analysis.prediction import (
    fit_and_save_model,
    write_predictions,
)
from ensemble_boundaries.tabular.options import TableOptions
from ensemble_boundaries.tabular.prediction_input import read_prediction_input
from ensemble_boundaries.tabular.reader import read_table
from ensemble_boundaries.utils.errors import InputError

TRAINING_CSV = "length,mass,kind\n" + "4.25,20.5,low\n9.5,31,high\n" * 4


@pytest.fixture
def read_with_schema(write_file):
    """A function that reads one CSV text with the schema inferred from another."""

    def read_new_table(training_csv, new_csv, **options):
        schema = read_table(write_file(training_csv), TableOptions(**options)).schema
        new_path = write_file(new_csv, "new.csv")
        return read_prediction_input(new_path, schema, TableOptions())

    return read_new_table


def test_thousands_separator_follows_training(read_with_schema):
    training_csv = "pay;age;kind\n" + "1.250.000;3;rich\n9.500;4;poor\n" * 4
    table = read_with_schema(training_csv, "pay;age\n55.000;3\n")
    assert table.features[0, 0] == 55_000


def test_unused_column_does_not_affect_decimal_mark(read_with_schema):
    new_csv = "length;mass;price\n5.125;22;1,5\n9.250;30;2,75\n"
    table = read_with_schema(TRAINING_CSV, new_csv)
    assert table.features[:, 0].tolist() == [5.125, 9.25]


def test_conflicting_decimal_mark_raises(read_with_schema):
    with pytest.raises(InputError, match=r"'length': '5.125' .*--decimal"):
        read_with_schema(TRAINING_CSV, "length;mass\n5.125;22,5\n")


@pytest.mark.parametrize("first_row", [",", "none,none", "NA,?"])
def test_all_missing_first_row_is_kept(read_with_schema, first_row):
    table = read_with_schema(TRAINING_CSV, f"length,mass\n{first_row}\n5.5,22\n")
    assert table.line_numbers.tolist() == [2, 3]
    assert_array_equal(table.features, [[np.nan, np.nan], [5.5, 22]])


@pytest.mark.parametrize(("length", "n_notes"), [(8500, 1), (0.0085, 1), (10.5, 0)])
def test_out_of_range_values_are_reported(read_with_schema, length, n_notes):
    table = read_with_schema(TRAINING_CSV, f"length,mass\n{length},25\n")
    assert len(table.notes) == n_notes
    for note in table.notes:
        assert note.startswith("Column “length” has values far outside")


@pytest.mark.parametrize(
    "training_literals", [("True", "False"), ("yes", "no"), ("1", "0")]
)
@pytest.mark.parametrize(
    "new_literals", [("TRUE", "FALSE"), ("Yes", "No"), ("1.0", "0.0")]
)
def test_boolean_literals_are_interchangeable(
    write_file, read_with_schema, training_literals, new_literals
):
    def format_csv(true_literal, false_literal):
        return "member,age,kind\n" + f"{true_literal},3,in\n{false_literal},3,out\n" * 4

    training_csv = format_csv(*training_literals)
    expected = read_table(write_file(training_csv)).features
    table = read_with_schema(training_csv, format_csv(*new_literals))
    assert_array_equal(table.features, expected)


@pytest.mark.parametrize("new_row", ["1.5,7\n", "?,1.5,7\n", "low,1.5,7\n"])
def test_target_is_optional_in_headerless_table(read_with_schema, new_row):
    training_csv = "low,1.25,6\nhigh,2.5,9\n" * 4
    table = read_with_schema(training_csv, new_row * 3, target="column 1")
    assert table.features.tolist() == [[1.5, 7]] * 3


# For each feature column, cells whose parsing could depend on the other cells.
FEATURE_CELLS = {
    "length": ["5.125", "9.250", "7", "0.5", "1e1", "", "none", "-"],
    "pay": ["55,000", "1,250,000", "900", "12,500.5", "", "?"],
    "region": ["EU", "NA", "asia", "ASIA", "", "Mars", "1"],
    "opened": ["01/02/2024", "25/12/2023", "2024-03-04", ""],
}
UNUSED_CELLS = [
    "1,5",
    "2.000,25",
    "#DIV/0!",
    "Total",
    "12/31/2024",
    "'",
    '"',
    "a;b",
    "",
]
feature_rows = st.fixed_dictionaries(
    {name: st.sampled_from(cells) for name, cells in FEATURE_CELLS.items()}
)
unused_cells = st.one_of(st.sampled_from(UNUSED_CELLS), st.text("a1,.;| \t\n'é"))


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    """A model file whose probabilities depend on every feature column."""
    directory = tmp_path_factory.mktemp("model")
    rng = np.random.default_rng(0)
    dates = pd.to_datetime(rng.integers(19_600, 19_900, 80), unit="D")
    columns = {
        "length": rng.uniform(0, 10, 80).round(2),
        "pay": [f"{pay:,}" for pay in rng.integers(500, 2_000_000, 80)],
        "region": rng.choice(["EU", "NA", "Asia", ""], 80),
        "opened": dates.strftime("%d/%m/%Y"),
        "kind": rng.choice(["a", "b"], 80),
    }
    pd.DataFrame(columns).to_csv(directory / "train.csv", index=False)
    estimator = PartitionEnsembleClassifier(10, epochs=2, random_state=0)
    path = directory / "model.npz"
    fit_and_save_model(read_table(directory / "train.csv"), estimator, path)
    return path


def predict_frame(model_path, frame, separator=","):
    """Return the label and probabilities of each row, as written to the CSV file."""
    table_path = model_path.with_name("new.csv")
    output_path = model_path.with_name("predictions.csv")
    frame.to_csv(table_path, sep=separator, index=False)
    write_predictions(model_path, table_path, TableOptions(), output_path)
    predictions = pd.read_csv(output_path, dtype=str).drop(columns="line")
    return predictions.to_numpy().tolist()


def test_every_feature_column_affects_predictions(model_path):
    base_row = {name: cells[0] for name, cells in FEATURE_CELLS.items()}
    varied_rows = [base_row | {name: cells[1]} for name, cells in FEATURE_CELLS.items()]
    predictions = predict_frame(model_path, pd.DataFrame([base_row, *varied_rows]))
    assert len({probability for _, probability, _ in predictions}) == 5


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(feature_rows, unused_cells), min_size=1, max_size=6),
    column_order=st.permutations([*FEATURE_CELLS, "unused"]),
    separator=st.sampled_from(",;\t"),
)
def test_prediction_ignores_other_rows_unused_columns_and_order(
    model_path, rows, column_order, separator
):
    expected = [predict_frame(model_path, pd.DataFrame([row]))[0] for row, _ in rows]
    frame = pd.DataFrame([row | {"unused": cell} for row, cell in rows])
    assert predict_frame(model_path, frame[column_order], separator) == expected
