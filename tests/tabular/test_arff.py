"""Tests of ARFF files: date patterns, separators, row weights and row names."""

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


def format_arff(attributes, rows):
    """Return ARFF text whose last attribute is the target `kind`."""
    header = "".join(f"@attribute {attribute}\n" for attribute in attributes)
    return f"@relation r\n{header}@attribute kind {{a,b}}\n@data\n" + "\n".join(rows)


def format_date_arff(pattern, cell):
    """Return ARFF text in which `opened` is `cell` and then missing."""
    return format_arff([f'opened date "{pattern}"'], [f'"{cell}",a', "?,b"])


def convert_to_days(iso_date):
    return (pd.Timestamp(iso_date) - pd.Timestamp(0)) / pd.Timedelta(days=1)


@pytest.mark.parametrize(
    ("pattern", "cell", "expected"),
    [
        ("", "2004-03-02T18:00:30", "2004-03-02 18:00:30"),
        ("yy/MM/dd", "04/03/02", "2004-03-02"),
        ("yy/MM/dd", "98/03/02", "1998-03-02"),
        ("yyyy-dd-MM", "2004-02-03", "2004-03-02"),
        ("yyyyMMdd", "20040302", "2004-03-02"),
        ("ddMMyy", "020304", "2004-03-02"),
        ("yyyyMMddHHmmss", "20040302180030", "2004-03-02 18:00:30"),
        ("M/d/yyyy h:mm a", "3/2/2004 12:05 AM", "2004-03-02 00:05"),
        ("ddMMMyyyy kk:mm", "02MAR2004 24:05", "2004-03-02 00:05"),
        ("MMMM d, yyyy K:mm a", "March 2, 2004 0:05 PM", "2004-03-02 12:05"),
        ("yyyy", "2004", "2004-01-01"),
        ("MMM-yy", "Mar-04", "2004-03-01"),
        ("yyyy.DDD", "2004.062", "2004-03-02"),
        ("YYYY-'W'ww-u", "2004-W10-2", "2004-03-02"),
        ("HH:mm", "18:00", "1970-01-01 18:00"),
        ("h 'o''clock' a", "6 o'clock PM", "1970-01-01 18:00"),
        (
            "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            "2004-03-02T18:00:30.250-05:30",
            "2004-03-02 23:30:30.25",
        ),
        (
            "EEE MMM dd HH:mm:ss zzz yyyy",
            "Tue Mar 02 10:00:00 PST 2004",
            "2004-03-02 18:00",
        ),
        # Patterns with letters in the wrong case, and a cell that omits the time.
        ("yyyy-mm-dd hh:mm", "2004-03-02 18:05", "2004-03-02 18:05"),
        ("DD/MM/YYYY HH:MM:SS", "02/03/2004 18:05:30", "2004-03-02 18:05:30"),
        ("yyyy-MM-dd HH:mm:ss", "2004-03-02", "2004-03-02"),
    ],
)
def test_date_follows_declared_pattern(write_file, pattern, cell, expected):
    X, _ = load_table(write_file(format_date_arff(pattern, cell), "t.arff"))
    assert_allclose(X["opened"], [convert_to_days(expected), np.nan], rtol=1e-12)


@pytest.mark.parametrize(
    ("pattern", "cell", "message"),
    [
        ("yyyyMMdd", "20040230", "line 5.*'20040230' is not a date.*'yyyyMMdd'"),
        ("yyyy-dd-MM", "2004-03-25", "is not a date"),
        ("yyyy-DDD", "2003-366", "is not a date"),
        ("h a", "13 PM", "is not a date"),
        ("HH:mm z", "10:00 XYZ", "is not a date"),
        ("yy/MM/dd", "45/03/02", "ambiguous century"),
        ("yyyy-QQ", "2004-01", "'opened'.*unsupported field 'QQ'"),
        ("yyyy/yy", "2004/05", "repeats the field 'yy'"),
    ],
)
def test_invalid_date_or_pattern_raises(write_file, pattern, cell, message):
    with pytest.raises(InputError, match=message):
        load_table(write_file(format_date_arff(pattern, cell), "t.arff"))


@pytest.fixture
def date_schema(write_file):
    """The schema of a table with the pattern yy/MM/dd, restored from JSON."""
    path = write_file(format_date_arff("yy/MM/dd", "04/01/01"), "t.arff")
    return Schema.from_json(read_table(path).schema.to_json())


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("opened\n04/03/02\n", None),
        ("opened\n2004-03-02\n", None),
        ("opened\n02/03/04\n", "dmy"),
        (format_date_arff("ddMMyyyy", "02032004").replace("opened", "Opened"), None),
    ],
)
def test_stored_schema_reads_new_dates(write_file, date_schema, text, dates):
    options = TableOptions(dates=dates)
    table = read_prediction_input(write_file(text), date_schema, options)
    assert table.features[0, 0] == convert_to_days("2004-03-02")


def test_schema_without_pattern_field_ignores_declared_pattern(write_file):
    features = {"opened": {"kind": "Date", "order": "mdy", "low": 0, "high": 20_000}}
    schema = Schema.from_json({"features": features, "places": None})
    path = write_file(format_date_arff("yy/MM/dd", "04/03/02"), "t.arff")
    table = read_prediction_input(path, schema, TableOptions())
    assert table.features[0, 0] == convert_to_days("2002-04-03")


@pytest.mark.parametrize("separator", ["\t", " ", " , ", ",\t", "\t\t"])
def test_whitespace_separates_values(write_file, separator):
    attributes = ["x\tnumeric", f"town\t{{'St. Ives, UK'{separator}Rome}}"]
    rows = [["1.5", "'St. Ives, UK'", "a"], ["?", "Rome", "b"]]
    text = format_arff(attributes, [separator.join(row) for row in rows])
    X, y = load_table(write_file(text, "t.arff"))
    assert list(X) == ["x", "town = Rome", "town = St. Ives, UK"]
    assert_array_equal(X, [[1.5, 0, 1], [np.nan, 1, 0]])
    assert y.tolist() == ["a", "b"]


def test_quoted_values_keep_special_characters(write_file):
    rows = [r"'50\% {x}',a % it's a comment", r'"caf\u00e9 \"A\"",b,']
    X, _ = load_table(write_file(format_arff(["note string"], rows), "t.arff"))
    assert list(X) == ["note = 50% {x}", 'note = café "A"']


def test_row_weights_follow_their_rows(write_file):
    rows = ["0.5,a,{2.5}", "1.5,?,{9}", "2.5,b", "3.5,'a' { 0 }", "4.5\tb,\t{4} % c"]
    path = write_file(format_arff(["x real"], rows), "t.arff")
    assert read_table(path).row_weights.tolist() == [2.5, 1, 0, 4]


def test_load_table_returns_weights_or_warns(write_file):
    path = write_file(format_arff(["x real"], ["0.5,a,{3}", "1.5,b"]), "t.arff")
    with pytest.warns(UserWarning, match="row weights.*return_weights=True"):
        load_table(path)
    _, _, weights = load_table(path, return_weights=True)
    assert weights.tolist() == [3, 1]


def test_file_without_weights_has_unit_weights(write_file):
    path = write_file(format_arff(["x real"], ["0.5,a", "1.5,b"]), "t.arff")
    assert read_table(path).row_weights is None
    _, _, weights = load_table(path, return_weights=True)
    assert weights.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.5,b,{-1}", "line 6 has the weight '-1'"),
        ("1.5,b,{heavy}", "line 6 has the weight 'heavy'"),
        ("1.5,b,{0}", "every row has the weight 0"),
        ("1.5,{2}", "line 6 does not match"),
        ("1.5,b,?", "line 6 does not match"),
        ("1.5,'b", "line 6 does not match"),
    ],
)
def test_invalid_row_raises(write_file, row, message):
    with pytest.raises(InputError, match=message):
        load_table(write_file(format_arff(["x real"], ["0.5,a,{0}", row]), "t.arff"))


def test_nominal_row_names_are_dropped_unless_kept(write_file):
    names = [f"animal{index}" for index in range(20)]
    rows = [f"{name},0.5,{'ab'[index % 2]}" for index, name in enumerate(names)]
    text = format_arff([f"animal {{{','.join(names)}}}", "x real"], rows)
    path = write_file(text, "t.arff")
    with pytest.warns(UserWarning, match="Dropped column “animal”"):
        X, _ = load_table(path)
    assert list(X) == ["x"]
    X, _ = load_table(path, keep="animal")
    assert X.shape == (20, 21)
