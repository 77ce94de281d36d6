"""Tests of units, accounting negatives, times of day, spellings and very long cells."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ensemble_boundaries.datasets import load_table
from ensemble_boundaries.tabular.options import TableOptions
from ensemble_boundaries.tabular.prediction_input import read_prediction_input
from ensemble_boundaries.tabular.reader import read_table
from ensemble_boundaries.tabular.schema import Schema
from ensemble_boundaries.utils.errors import InputError


@pytest.fixture
def column_writer(write_file):
    """A function that writes `cells` as the column `x`, twice, with a target."""

    def write_column(cells):
        labels = np.repeat(["a", "b"], len(cells))
        return write_file(pd.DataFrame({"x": [*cells, *cells], "kind": labels}))

    return write_column


@pytest.fixture
def read_new_cells(column_writer):
    """A function that encodes `new_cells` with the schema of `training_cells`."""

    def read_cells(training_cells, new_cells):
        document = read_table(column_writer(training_cells)).schema.to_json()
        path = column_writer(new_cells)
        table = read_prediction_input(path, Schema.from_json(document), TableOptions())
        return table.features[: len(new_cells)].squeeze()

    return read_cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["21%", "5 %", "0"], [21, 5, 0]),
        (["21%", "0.2", "5%", "0.07"], [0.21, 0.2, 0.05, 0.07]),
        (["21%", "20", "5%", "0.5", "9"], [21, 20, 5, 0.5, 9]),
        (["$5", "7.5", "€0"], [5, 7.5, 0]),
        (["(0.5)", "1.5", "($2.25)", "$ (1,200.5)"], [-0.5, 1.5, -2.25, -1200.5]),
        (["(5%)", "(7)%", "3%"], [-5, -7, 3]),
        (["00:00", "9:45", "23:59:24", "", "24:00"], [0, 9.75, 23.99, np.nan, 24]),
        (["12:30 AM", "12:30 pm", "2pm", "1:15 p.m."], [0.5, 12.5, 14, 13.25]),
        (["0:00:01.8", "36:30:00"], [0.0005, 36.5]),
    ],
)
def test_column_is_one_numeric_feature(column_writer, cells, expected):
    X, _ = load_table(column_writer(cells))
    assert_allclose(X["x"], expected * 2)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["0.4%", "0.9%", "0.5"], "line 4.*'0.5' may be a fraction or a percentage"),
        (["2%", "3%", "0.5"], "'0.5' may be a fraction.*--drop 'x'"),
        (["$5", "$6", "7 €"], "'7 €' is in €, but other cells are in \\$"),
        (["$5", "$6", "7%"], "'7%' is in %"),
        (["(0.5)", "-1.5", "2"], "'\\(0.5\\)' may be negative or not.*--keep"),
        (["58:10", "1:02:30"], "'58:10' may start with hours or minutes"),
        ([*(f"{hour}:30" for hour in range(12)), "9:75"], "'9:75' is not a time"),
    ],
)
def test_ambiguous_column_raises(column_writer, cells, message):
    with pytest.raises(InputError, match=message):
        load_table(column_writer(cells))


@pytest.mark.parametrize("cells", [["(1)", "(2)", "(3)"], ["1:20", "1:40", "1:80"]])
def test_codes_and_ratios_are_categories(column_writer, cells):
    X, _ = load_table(column_writer(cells))
    assert list(X) == [f"x = {cell}" for cell in cells]


def test_ambiguous_parentheses_are_text_if_kept(column_writer):
    X, _ = load_table(column_writer(["(0.5)", "-1.5"]), keep="x")
    assert list(X) == ["x = (0.5)", "x = -1.5"]


@pytest.mark.parametrize(
    ("training_cells", "new_cells", "expected"),
    [
        (["0.05", "0.3"], ["21%", "0.5%", "0.2"], [0.21, 0.005, 0.2]),
        (["5", "30"], ["21%", "20"], [21, 20]),
        (["5%", "30%"], ["21", "20%"], [21, 20]),
        (["5%", "30%", "0.2"], ["21%", "0.25"], [0.21, 0.25]),
        (["5", "30"], ["$21", "20"], [21, 20]),
        (["08:00", "17:30"], ["2:15 PM", "09:00"], [14.25, 9]),
    ],
)
def test_new_cells_get_training_scale(
    read_new_cells, training_cells, new_cells, expected
):
    assert_allclose(read_new_cells(training_cells, new_cells), expected)


@pytest.mark.parametrize(
    ("training_cells", "new_cells", "message"),
    [
        (["5%", "30%"], ["0.21", "0.1"], "'0.21' may be a fraction or a percentage"),
        (["0.1", "0.9"], ["0.5%"], "training values had none.*0.1 to 0.9"),
        (["0.5", "2.5"], ["150%"], "training values had none"),
        (["$5", "$30"], ["£7"], "is in £, but the training values are in \\$"),
        (["5", "30"], ["$7", "$8", "£7"], "is in £, but other cells are in \\$"),
    ],
)
def test_new_cells_in_other_unit_raise(
    read_new_cells, training_cells, new_cells, message
):
    with pytest.raises(InputError, match=message):
        read_new_cells(training_cells, new_cells)


@pytest.mark.parametrize(
    ("entry", "cells", "expected"),
    [
        ({"kind": "Number", "low": 0.1, "high": 0.3}, ["21%", "€5"], [21, 5]),
        ({"kind": "Text", "values": ["red"]}, ["Red", "red."], [1, np.nan]),
    ],
)
def test_schema_without_new_fields_encodes_as_released(
    column_writer, entry, cells, expected
):
    schema = Schema.from_json({"features": {"x": entry}, "places": None})
    table = read_prediction_input(column_writer(cells), schema, TableOptions())
    assert_array_equal(table.features[:, 0], expected * 2)


def test_trailing_punctuation_is_not_a_new_category(read_new_cells):
    features = read_new_cells(["red", "red", "Red.", "blue"], ["red.", "blue;"])
    assert features.tolist() == [[0, 1], [1, 0]]


# With a quadratic regular expression, each of these cells takes minutes to parse.
@pytest.mark.parametrize(
    "cell",
    [
        "1" + " " * 120_000 + "x",
        "1" + "." * 120_000 + " 1",
        "total" + "(" * 120_000 + "x",
    ],
    ids=["spaces", "points", "parentheses"],
)
def test_very_long_cell_is_parsed(write_file, cell):
    rows = [f"{index / 7},{'ab'[index % 2]}" for index in range(300)]
    path = write_file("\n".join(["x,kind", *rows, f"{cell},c"]))
    with pytest.raises(InputError, match=r"line 302, column 'x'.*is not a number"):
        load_table(path, keep="kind")
