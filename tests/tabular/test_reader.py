"""Tests of reading whole files: formats, layouts, dropped rows and error messages."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ensemble_boundaries.datasets import load_table
from ensemble_boundaries.tabular.options import TableOptions
from ensemble_boundaries.tabular.reader import read_table
from ensemble_boundaries.utils import limits
from ensemble_boundaries.utils.errors import InputError

CSV_TEXT = """größe,weight,colour,kind
1.5,1200.25,red,apple
2.25,980,green,pear
-0.5,,red,apple
3,1500.5,green,pear
4.75,1010,red,pear
0.125,870,green,apple
"""
CSV_HEADER, _, CSV_BODY = CSV_TEXT.partition("\n")
EXPECTED_FEATURES = [
    [1.5, 1200.25, 0, 1],
    [2.25, 980, 1, 0],
    [-0.5, np.nan, 0, 1],
    [3, 1500.5, 1, 0],
    [4.75, 1010, 0, 1],
    [0.125, 870, 1, 0],
]
EXPECTED_LABELS = ["apple", "pear", "apple", "pear", "pear", "apple"]
DT_HEADER = "bool_in=0\nreal_in=2\nbool_out=2\nreal_out=0\n"
DT_HEADER += "training_examples=1\nvalidation_examples=1\ntest_examples=1\n"


ARFF_TEXT = """% A harvest
@RELATION fruit
@attribute größe numeric
@attribute 'weight' real [0, 2000]
@attribute colour {red, green}
@attribute kind {apple,'pear'}

@data
""" + CSV_BODY.replace(",,", ",?,").replace("pear", "'pear'")
GERMAN_CSV_TEXT = CSV_TEXT.replace(",", ";").replace(".", ",")
FILE_VARIANTS = {
    "clean": CSV_TEXT,
    "semicolons and decimal commas": GERMAN_CSV_TEXT,
    "German thousands separators": GERMAN_CSV_TEXT.replace("1200", "1.200").replace(
        "1010", "1.010"
    ),
    "quoted thousands": CSV_TEXT.replace("1200.25", '"1,200.25"').replace(
        "1010", '"1,010"'
    ),
    "ARFF": ARFF_TEXT,
    "spaces": CSV_TEXT.replace(",,", ",?,").replace(",", "   "),
    "units": CSV_TEXT.replace("kind\n", "kind\ncm,g,,\n"),
    "totals and means": CSV_TEXT + "Total,5560.75,,\n1.85,1112.15,,Mean\n",
    "tabs": CSV_TEXT.replace(",", "\t"),
    "byte-order mark": CSV_TEXT.encode("utf-8-sig"),
    "UTF-16": CSV_TEXT.replace(",", "\t").encode("utf-16"),
    "Windows": CSV_TEXT.replace("\n", "\r\n").encode("cp1252"),
    "CR line endings": CSV_TEXT.replace("\n", "\r"),
    "blank rows": "\n" + CSV_TEXT.replace("\n", "\n\n,,,\n"),
    "title": "Harvest of 2026, by tree\n\n" + CSV_TEXT,
    "padded title": "Harvest,,,\n,,,\n" + CSV_TEXT,
    "sep= line": "sep=;\n" + CSV_TEXT.replace(",", ";"),
    "padding": CSV_TEXT.replace(",", " , "),
    "trailing separators": CSV_TEXT.replace("\n", ",\n"),
    "empty first column": "".join(
        f",{line}" for line in CSV_TEXT.splitlines(keepends=True)
    ),
    "no final newline": CSV_TEXT.rstrip(),
    "mixed case": CSV_TEXT.replace("kind", " KIND").replace(".5,green", ".5,Green"),
    "single quotes": CSV_TEXT.replace("apple", "'apple'").replace("pear", "'pear'"),
    "ARFF with comments": ARFF_TEXT.replace("apple\n", "apple % it's ripe\n"),
    "missing-value marker": CSV_TEXT.replace(",,", ",N/A,"),
    "repeated header": CSV_TEXT.replace("3,1500.5", CSV_HEADER + "\n3,1500.5"),
}


@pytest.mark.filterwarnings("ignore:.*Dropped")
@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_file_variants_give_same_table(write_file, variant):
    X, y = load_table(write_file(FILE_VARIANTS[variant]), target="Kind")
    assert list(X) == ["größe", "weight", "colour = green", "colour = red"]
    assert_array_equal(X, EXPECTED_FEATURES)
    assert list(y) == EXPECTED_LABELS


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=4, max_size=12),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), (";", ".")]),
)
def test_pandas_csv_round_trip(tmp_path_factory, values, dialect):
    separator, decimal_mark = dialect
    path = tmp_path_factory.mktemp("table") / "t.csv"
    frame = pd.DataFrame({"x": values, "y": np.resize(["yes", "no"], len(values))})
    frame.to_csv(path, sep=separator, decimal=decimal_mark, index=False)
    X, _ = load_table(path)
    # pandas 3.0 does not round a long decimal correctly.
    assert X["x"].tolist() == pytest.approx(values, rel=1e-12, abs=1e-300)


def test_headerless_file_keeps_first_row(write_file):
    X, y = load_table(write_file(CSV_BODY))
    assert_array_equal(X, EXPECTED_FEATURES)
    assert list(y) == EXPECTED_LABELS


@pytest.mark.parametrize(
    "options", [{"target": "apple"}, {"drop": "1.5"}, {"keep": "red"}]
)
def test_option_does_not_turn_data_row_into_header(write_file, options):
    with pytest.raises(InputError, match=r"no column .*its columns are 'column 1'"):
        load_table(write_file(CSV_BODY), **options)


def test_option_identifies_numeric_header(write_file, rng):
    frame = pd.DataFrame({"730": rng.random(30), "512": rng.random(30)})
    frame["9"] = np.arange(30) % 2
    X, _ = load_table(write_file(frame), drop="730")
    assert list(X) == ["512"]


def test_line_numbers_and_notes(write_file):
    text = "Harvest\n\n" + CSV_TEXT.replace("3,1500.5", "\n3,1500.5")
    table = read_table(write_file(text))
    assert table.line_numbers.tolist() == [4, 5, 6, 8, 9, 10]
    assert table.notes == [
        "Skipped as a title: line 1.",
        "Column “weight”: 1 row has a missing value; imputed with the training median.",
        "Column “colour” is text, one-hot encoded: 2 categories.",
    ]


def test_identifier_columns_are_dropped_with_warnings(write_file, rng):
    columns = {
        "name": [f"tree {index}" for index in range(30)],
        "x": rng.random(30),
        "tree_id": np.arange(30) * 7,
        "y": np.arange(30) > 15,
    }
    path = write_file(pd.DataFrame(columns).to_csv(index=True))
    with pytest.warns(UserWarning, match="Dropped column") as warnings:
        X, _ = load_table(path)
    assert list(X) == ["x"]
    assert len(warnings) == 3


@pytest.mark.parametrize("aggregates", [["sum"], ["mean"], ["sum", "mean"]])
def test_aggregate_rows_without_keyword_are_dropped(write_file, rng, aggregates):
    frame = pd.DataFrame(rng.normal(size=(30, 3)).round(2))
    frame["y"] = np.arange(30) % 2
    footer = frame.agg(aggregates).round(3)
    path = write_file(pd.concat([frame, footer]))
    with pytest.warns(UserWarning, match="Dropped rows of units, totals or means"):
        X, _ = load_table(path)
    assert X.shape == (30, 3)


@pytest.mark.parametrize(
    "header", ["0,1,2", "400,410,class", "2025,2026,2027", "7031,512,label"]
)
def test_numeric_header_is_detected(write_file, rng, header):
    rows = [
        f"{x1:.2f},{x2:.2f},{index % 2}"
        for index, (x1, x2) in enumerate(rng.random((30, 2)))
    ]
    X, _ = load_table(write_file("\n".join([header, *rows])))
    assert list(X) == header.split(",")[:2]
    X, _ = load_table(write_file("\n".join(rows)))
    assert len(X) == 30


def test_sorted_features_are_used_unless_options_override(write_file, rng):
    columns = {
        "dose": np.arange(48) / 3,
        "age": np.arange(48) // 3,
        "month": np.arange(48) % 12,
        "mass index": rng.integers(15, 40, 48),
        "row": np.arange(48),
        "y": rng.integers(0, 2, 48),
    }
    path = write_file(pd.DataFrame(columns))
    assert list(read_table(path).features) == ["dose", "age", "month", "mass index"]
    table = read_table(path, TableOptions(keep=["ROW"], drop=["age", "dose"]))
    assert list(table.features) == ["month", "mass index", "row"]


def test_unlabelled_rows_are_dropped_with_warning(write_file):
    with pytest.warns(UserWarning, match="no label: line 8"):
        _, y = load_table(write_file(CSV_TEXT + "1,5560,,\n"))
    assert len(y) == 6


@pytest.mark.filterwarnings("ignore:.*has no name")
def test_r_header_without_row_name_cell(write_file):
    path = write_file('"x","y"\n"1",0.5,"+"\n"2",1.5,"-"\n"3",2.5,"-"\n')
    X, y = load_table(path, target="y")
    assert X["x"].tolist() == [0.5, 1.5, 2.5]
    assert y.tolist() == ["+", "-", "-"]


def test_years_as_column_names(write_file):
    X, _ = load_table(write_file("2025,2026,kind\n5,3,a\n6,1,b\n7,2,a\n"))
    assert list(X) == ["2025", "2026"]


def test_dt_outputs_become_class_indices(write_file):
    text = DT_HEADER + "0.1 0.2 1 0\n0.3 0.4 0 1\n0.5 0.6 0 1\n"
    table = read_table(write_file(text, "small.DT"))
    assert table.labels.tolist() == [0, 1, 1]
    assert table.line_numbers.tolist() == [8, 9, 10]


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        (CSV_TEXT, "größe", "regression target"),
        (CSV_TEXT, "species", "no column 'species'; its columns are 'größe'"),
        (CSV_TEXT.replace("pear", "apple"), None, "single class.*'apple'"),
        (
            CSV_TEXT.replace("980", "-inf"),
            None,
            "line 3, column 'weight': '-inf' is infinite",
        ),
        (CSV_TEXT.replace("980", "1e999"), None, "is infinite"),
        (CSV_TEXT[:-14], None, "line 7 has 2 cells.*truncated"),
        (CSV_TEXT[:-3], None, "line 7, .*'app' is the only row of its class"),
        (
            CSV_TEXT.replace("red,pear", "red,pear."),
            None,
            "'pear', 'pear.' differ only",
        ),
        ("a,b\n" + "1,True\n2,1\n3,False\n" * 4, None, "'1', 'True' differ only"),
        (
            "a,b\n" + "".join(f"1,name {i}\n" for i in range(9)),
            None,
            "9 distinct labels in 9 rows",
        ),
        (
            CSV_TEXT.replace("colour", "Class"),
            None,
            "could be 'Class' or 'kind'.*--target",
        ),
        (CSV_TEXT.replace(",red", ',"red', 2), None, "line 2: one cell spans 3 rows"),
        (
            '[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]',
            None,
            "supported formats .*commas.*ARFF",
        ),
        (
            ARFF_TEXT.replace("980,", ""),
            None,
            "line 10 does not match the 4 declared attributes",
        ),
        (
            CSV_TEXT.replace("980", "98O"),
            None,
            "line 3, column 'weight': '98O' is not a number",
        ),
        (CSV_TEXT.replace("980", "9,80"), None, "line 3 has 5 cells"),
        (
            CSV_TEXT.replace("green,pear", '"green,pear', 1),
            None,
            "line 3: .* unclosed quotation mark",
        ),
        (CSV_TEXT.replace("weight", "colour"), None, "two columns named 'colour'"),
        ("a\tb\n1,234\tyes\n987\tno\n", None, "'1,234' may have a decimal mark"),
        ("a,b\n1,Y\n2,y\n3,n\n", None, "differ only in case"),
        (
            "x,y,kind\n1,5,2,5,a\n3,5,4,0,b\n1,5,2,5,a\n",
            None,
            "line 1 has 3 names, but the rows have 5",
        ),
        ("x,kind\n1,5,a\n3,5,b\n7,5,a\n", None, "line 1 has 2 names"),
        ("1 2:1 8:1\n-1 3:1 9:1\n" * 9, None, "LIBSVM format; supported formats"),
        ("", None, "no table"),
        (CSV_HEADER, None, "fewer than two rows"),
        (b"PK\x03\x04\x14\x00\x00\x00", None, "not a plain-text table"),
    ],
)
def test_error_is_one_line_with_path_and_cause(write_file, content, target, message):
    path = write_file(content)
    with pytest.raises(InputError, match=rf"^{path}: .*{message}.*$"):
        load_table(path, target)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("0.1 0.2 0.7 0.3\n" * 3, "regression target"),
        ("0.1 0.2 1 0\n" * 2, "declares 3 patterns"),
    ],
)
def test_dt_error_is_one_line_with_path_and_cause(write_file, body, message):
    path = write_file(DT_HEADER + body, "bad.dt")
    with pytest.raises(InputError, match=rf"^{path}: .*{message}.*$"):
        load_table(path)


@pytest.mark.parametrize("quantity", ["rows", "features", "cells", "bytes", "classes"])
def test_file_above_limit_is_rejected(write_file, monkeypatch, quantity):
    monkeypatch.setitem(limits.LIMITS, quantity, limits.Limit(1, "remedy"))
    path = write_file(CSV_TEXT)
    with pytest.raises(InputError, match=rf"^{path}: .*{quantity}.*limit of 1; remedy"):
        load_table(path)
