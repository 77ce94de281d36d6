"""Tests of splitting delimited text into rows and cells."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble_boundaries.datasets import load_table
from ensemble_boundaries.tabular import rows as rows_module
from ensemble_boundaries.tabular import spans
from ensemble_boundaries.tabular.cells import Column
from ensemble_boundaries.tabular.delimited import Dialect, split_rows
from ensemble_boundaries.tabular.options import TableOptions
from ensemble_boundaries.tabular.prediction_input import read_prediction_input
from ensemble_boundaries.tabular.reader import read_table
from ensemble_boundaries.utils.errors import InputError

N_ROWS = 40
LONG_CELL_LENGTH = 150_000
WORDS = ["the", "it's", "cat,", "dog;", '"hi"', "a|b", "12", "'so'"]


def make_rows(n_rows):
    """Generate rows with two numbers and a label."""
    rng = np.random.default_rng(0)
    return [
        [f"{rng.random():.2f}", f"{1 + rng.random():.4f}", ["yes", "no"][index % 2]]
        for index in range(n_rows)
    ]


def format_rows(rows, **writer_options):
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n", **writer_options).writerows(rows)
    return stream.getvalue()


def make_long_cell(kind, length, rng):
    if kind == "token":
        return "x" * length
    if kind == "repeated word":
        return "word " * (length // 5)
    words = [*WORDS, "\n"] if kind == "paragraphs" else WORDS
    return " ".join(rng.choice(words, length // 4))


@settings(max_examples=500)
@given(st.lists(st.sampled_from(['"', '"a,b"', '""', ",", ",", "\n", " ", "1"])))
def test_quoted_fast_path_matches_csv_module(tokens):
    content = ("".join(tokens) + "\n").encode()

    def split_content(escape):
        try:
            rows = split_rows(content, Dialect(",", '"', escape))
        except InputError as error:
            return str(error)
        row_cells = [rows.get_cells(index) for index in range(len(rows))]
        codes, unique_cells = rows.factorise_column(0)
        first_cells = [unique_cells[code] for code in codes]
        is_empty = rows.find_empty_rows()
        return rows.line_numbers.tolist(), row_cells, first_cells, is_empty.tolist()

    # An escape character disables the fast path, even if it never occurs.
    assert split_content(escape=None) == split_content(escape="~")


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("has_collisions", [False, True])
def test_columns_match_written_cells_across_blocks(
    monkeypatch, quoting, has_collisions
):
    monkeypatch.setattr(rows_module, "_BYTES_PER_BLOCK", 1000)
    if has_collisions:
        monkeypatch.setattr(spans, "_hash_rows", lambda padded: padded[:, 0])
    values = ["", "a", " a", "été", 'a,"b"', "12345678", "123456789", "12345678" * 3]
    table = np.random.default_rng(0).choice(values, (2000, 3)).tolist()
    table[-1][-1] = "a"
    content = format_rows(table, quoting=quoting).encode()

    rows = split_rows(content, Dialect(",", '"', None))

    for column_index in range(3):
        expected = [row[column_index].strip() for row in table]
        codes, unique_cells = rows.factorise_column(column_index)
        assert unique_cells == list(dict.fromkeys(expected))
        assert [unique_cells[code] for code in codes] == expected


@pytest.mark.parametrize("content", [b"1,2,\n", b"1,2\n1,2,,\n", b"1,2,\n1,2\n"])
def test_truncated_rows_end_with_line_feeds(content):
    rows = split_rows(content, Dialect(",", '"', None)).truncate_rows(2)
    assert rows.to_bytes() == b"1,2\n" * len(rows)


def test_markers_and_dates_are_not_words():
    words = ["Family", "x", "Информация", "nat"]
    others = ["", "NA", "n/a", "None", "NULL", "Infinity", "Feb 3, 2020", "2pm", "$5"]
    cells = words + others
    column = Column("a", cells, np.arange(len(cells)), np.arange(len(cells)))
    assert column.select_unique_cells(column.is_word) == words


@pytest.mark.parametrize("kind", ["token", "repeated word", "prose", "paragraphs"])
@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("in_every_row", [False, True])
@pytest.mark.parametrize("has_header", [False, True])
def test_long_cell_in_dropped_column_changes_nothing(
    tmp_path, kind, separator, in_every_row, has_header
):
    rng = np.random.default_rng(0)
    rows = make_rows(N_ROWS)
    if in_every_row:
        notes = [make_long_cell(kind, rng.integers(1500, 3000), rng) for _ in rows]
    else:
        notes = [make_long_cell(kind, LONG_CELL_LENGTH, rng)] + ["ok"] * (N_ROWS - 1)
    table_rows = [[note, *row] for note, row in zip(notes, rows, strict=True)]
    if has_header:
        table_rows.insert(0, ["note", "a", "b", "kind"])
    path = tmp_path / "table.csv"
    path.write_text(format_rows(table_rows, delimiter=separator))
    field_size_limit = csv.field_size_limit()

    table = read_table(path, TableOptions(drop=["note" if has_header else "column 1"]))
    prediction_input = read_prediction_input(path, table.schema, TableOptions())

    expected = np.array([row[:2] for row in rows], float)
    np.testing.assert_allclose(table.features, expected)
    np.testing.assert_allclose(prediction_input.features, expected)
    assert csv.field_size_limit() == field_size_limit


def test_long_cell_in_dropped_arff_attribute_changes_nothing(tmp_path):
    rows = [[*row, "ok"] for row in make_rows(N_ROWS)]
    rows[3][-1] = "'" + "50% of it, " * (LONG_CELL_LENGTH // 10) + "'"
    types = {"a": "numeric", "b": "numeric", "kind": "{yes,no}", "note": "string"}
    lines = [f"@attribute {name} {kind}" for name, kind in types.items()]
    path = tmp_path / "table.arff"
    path.write_text("\n".join(["@relation r", *lines, "@data", *map(",".join, rows)]))
    features, _ = load_table(path, drop="note")
    assert features.shape == (N_ROWS, 2)


@pytest.mark.parametrize(
    ("n_rows", "stray_row_indices"), [(N_ROWS, [10]), (9000, [300]), (9000, [70, 8900])]
)
def test_stray_quote_never_hides_rows(tmp_path, n_rows, stray_row_indices):
    lines = [",".join([*row, "ok"]) for row in make_rows(n_rows)]
    for index in stray_row_indices:
        lines[index] = lines[index].replace("ok", '"ok')
    # With a blank line, not every line inside the quotes looks like a row.
    lines.insert(stray_row_indices[0] + 5, "")
    path = tmp_path / "table.csv"
    path.write_text("\n".join(["a,b,kind,note", *lines]))
    message = f"line {stray_row_indices[0] + 2}: .*unclosed quotation mark"
    with pytest.raises(InputError, match=message):
        load_table(path, drop="note")


@pytest.mark.parametrize(
    "header",
    [
        ["a,b,kind"],
        [
            "@relation r",
            "@attribute a numeric",
            "@attribute b numeric",
            "@attribute kind {yes,no}",
            "@data",
        ],
    ],
)
@pytest.mark.parametrize("opening_fence", ["```", "```csv"])
def test_code_fence_is_skipped(tmp_path, header, opening_fence):
    lines = ["", opening_fence, *header, *map(",".join, make_rows(N_ROWS)), "```", ""]
    path = tmp_path / "table.txt"
    path.write_text("\n".join(lines))
    table = read_table(path)
    assert list(table.features) == ["a", "b"]
    assert table.line_numbers.tolist() == list(range(len(header) + 3, len(lines) - 1))


def test_error_shortens_long_cell(tmp_path):
    rows = make_rows(N_ROWS)
    rows[5][0] = "x" * 5000
    path = tmp_path / "table.csv"
    path.write_text(format_rows([["a", "b", "kind"], *rows]))
    with pytest.raises(InputError, match=r"line 7, column 'a': 'x{60}…' is not"):
        load_table(path)
