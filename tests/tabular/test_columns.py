"""Tests of column selection, type inference and the errors for ambiguous columns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ensemble_boundaries.datasets import load_table
from ensemble_boundaries.tabular.options import TableOptions
from ensemble_boundaries.tabular.reader import read_table
from ensemble_boundaries.utils import limits
from ensemble_boundaries.utils.errors import InputError

N_ROWS = 60


@pytest.fixture
def table_writer(write_file, rng):
    """A function that writes `columns`, a feature `x` and the target `kind` as CSV.

    Each column's values, and the labels, are cycled or truncated to `N_ROWS`.
    """

    def write_table(labels=("no", "yes"), separator=",", **columns):
        frame = pd.DataFrame(
            {name: np.resize(values, N_ROWS) for name, values in columns.items()}
        )
        frame["x"] = rng.integers(0, 9, N_ROWS)
        frame["kind"] = np.resize(labels, N_ROWS)
        return write_file(frame.to_csv(index=False, sep=separator))

    return write_table


def format_arff(attributes, rows):
    """Return ARFF text in which `rows` are repeated four times."""
    header = "".join(f"@attribute {attribute}\n" for attribute in attributes)
    return f"@relation r\n{header}@data\n" + "\n".join(rows * 4)


@pytest.mark.parametrize("cell", ["#DIV/0!", "inf", "1,5", "01/02/2024", "12 kg"])
def test_dropped_column_is_not_parsed(table_writer, cell):
    path = table_writer(ratio=[0.25, 0.5, cell, *np.arange(N_ROWS) / 7], size=["5.125"])
    X, _ = load_table(path, drop="ratio")
    assert X.shape == (N_ROWS, 2)
    assert set(X["size"]) == {5.125}


def test_invalid_cell_error_lists_options(table_writer):
    path = table_writer(ratio=[0.25, "#DIV/0!", *np.arange(N_ROWS) / 7])
    with pytest.raises(InputError, match=r"line 3, column 'ratio'.*--drop 'ratio'"):
        load_table(path)


def test_unused_columns_do_not_count_towards_limits(table_writer, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "features", limits.Limit(3, "remedy"))
    names = [f"n{index}" for index in range(N_ROWS)]
    path = table_writer(town=[*"abcdefgh"], name=names)
    with pytest.raises(InputError, match="'town' gives 8 features"):
        read_table(path)
    table = read_table(path, TableOptions(drop=["town"]))
    assert list(table.features) == ["x"]


def test_alphanumeric_codes_are_dropped_with_warning(table_writer):
    tickets = [
        f"PC {number}" if number % 4 == 0 else f"{number * 37}"
        for number in range(900, 960)
    ]
    with pytest.warns(UserWarning, match="Dropped column “ticket”"):
        X, _ = load_table(table_writer(ticket=tickets))
    assert X.shape == (N_ROWS, 1)


@pytest.mark.parametrize(
    "labels", [["hid", "hId", "hEd"], ["EU", "NA", "AS"], ["1", "01", "001"]]
)
def test_labels_are_never_merged_or_dropped(write_file, table_writer, labels):
    attributes = ["x numeric", f"kind {{{','.join(labels)}}}"]
    rows = [f"0.5,{label}" for label in labels]
    _, y = load_table(write_file(format_arff(attributes, rows), "t.arff"))
    assert y.tolist() == labels * 4

    csv_path = table_writer(labels)
    with pytest.raises(InputError, match=f"'{labels[1]}'.*--keep 'kind'"):
        load_table(csv_path)
    _, y = load_table(csv_path, keep="kind")
    assert y.tolist() == labels * 20


def test_singleton_class_requires_keep(table_writer):
    path = table_writer(["rare", *["no", "yes"] * 30])
    with pytest.raises(InputError, match=r"line 2.*'rare'.*remove the line.*--keep"):
        load_table(path)
    _, y = load_table(path, keep="kind")
    assert y[0] == "rare"


def test_arff_declared_types_override_inference(write_file):
    attributes = [r"'owner\'s zone' {1,2,3}", "note string", "kind {'a b',c}"]
    rows = ["1,7,'a b'", "2,8,c", "3,8,c"]
    X, y = load_table(write_file(format_arff(attributes, rows), "t.arff"))
    zone_names = [f"owner's zone = {zone}" for zone in (1, 2, 3)]
    assert list(X) == [*zone_names, "note = 7", "note = 8"]
    assert set(y) == {"a b", "c"}


@pytest.mark.parametrize(
    ("cells", "categories"),
    [(["x", ""], ["(blank)", "x"]), (["NA", "EU", ""], ["(blank)", "EU", "NA"])],
)
def test_blank_text_cell_is_a_category(table_writer, cells, categories):
    X, _ = load_table(table_writer(mark=cells))
    assert list(X)[:-1] == [f"mark = {category}" for category in categories]
    assert_array_equal(X["mark = (blank)"], np.resize(cells, N_ROWS) == "")


def test_word_ending_in_id_is_not_an_identifier(table_writer, rng):
    columns = {name: rng.integers(0, 9000, N_ROWS) for name in ("paid", "folic_acid")}
    X, _ = load_table(table_writer(**columns))
    assert list(X) == ["paid", "folic_acid", "x"]


@pytest.mark.parametrize(
    "values", [np.arange(N_ROWS) * 5 + 10, 700 + np.arange(N_ROWS) // 2]
)
def test_suspected_identifier_raises_only_if_predictive(table_writer, values):
    X, _ = load_table(table_writer(dose=values))
    assert "dose" in X

    sorted_labels = np.repeat(["no", "yes"], N_ROWS // 2)
    path = table_writer(sorted_labels, dose=values)
    with pytest.raises(InputError, match=r"'dose' may be .*--keep.*--group.*--drop"):
        load_table(path)
    X, _ = load_table(path, keep="dose")
    assert_array_equal(X["dose"], values)


@pytest.mark.parametrize("keyword", ["SD", "Total", "mean"])
def test_summary_keyword_in_data_row_is_ignored(table_writer, keyword):
    states = [*["TX", "OH"] * 29, "TX", keyword]
    _, y = load_table(table_writer(state=states))
    assert len(y) == N_ROWS


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_ambiguous_decimal_mark_requires_option(table_writer, separator):
    path = table_writer(separator=separator, pay=["31.400", "850"])
    with pytest.raises(InputError, match=r"'pay': '31.400' .*--decimal"):
        load_table(path)
    for decimal, expected in [("comma", {31400, 850}), ("point", {31.4, 850})]:
        X, _ = load_table(path, decimal=decimal)
        assert set(X["pay"]) == expected


@pytest.mark.parametrize(
    "date_format",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%FT%TZ"],
)
@pytest.mark.parametrize("n_dates", [3, N_ROWS])
def test_dates_are_encoded_as_days(table_writer, date_format, n_dates):
    days = 19_000 + 11 * np.arange(n_dates)
    cells = pd.to_datetime(days, unit="D").strftime(date_format)
    X, _ = load_table(table_writer(opened=cells))
    assert list(X) == ["opened", "x"]
    assert_allclose(X["opened"], np.resize(days, N_ROWS))


def test_ambiguous_date_order_requires_option(table_writer):
    path = table_writer(opened=["01/02/1970", "01/03/1970"])
    with pytest.raises(InputError, match=r"'opened'.*--dates"):
        load_table(path)
    for order, expected in [("dmy", {31, 59}), ("mdy", {1, 2})]:
        X, _ = load_table(path, dates=order)
        assert set(X["opened"]) == expected


def make_long_frame(cell, rng):
    """Return 5,000 numeric rows, with `cell` in a row that type inference skips."""
    frame = pd.DataFrame({"x": rng.random(5000).round(2).astype(str)})
    frame.loc[4321, "x"] = cell
    return frame.assign(kind=np.arange(5000) % 2)


def test_missing_marker_outside_sampled_rows_is_nan(write_file, rng):
    X, _ = load_table(write_file(make_long_frame("?", rng)))
    assert np.flatnonzero(X["x"].isna()).tolist() == [4321]


@pytest.mark.parametrize("cell", ["1,5", "12x"])
def test_invalid_cell_outside_sampled_rows_raises(write_file, rng, cell):
    path = write_file(make_long_frame(cell, rng))
    with pytest.raises(InputError, match="line 4323, column 'x'"):
        load_table(path)


@pytest.mark.parametrize(
    ("name", "first_year"), [("model_year", 2001), ("YearBuilt", 1950), ("yr", 70)]
)
def test_sorted_years_are_a_feature(table_writer, name, first_year):
    years = first_year + np.arange(N_ROWS) // 5
    sorted_labels = np.repeat(["old", "new"], N_ROWS // 2)
    X, _ = load_table(table_writer(sorted_labels, **{name: years}))
    assert_array_equal(X[name], years)


def test_sorted_years_with_mixed_classes_need_no_name(table_writer):
    years = 2001 + np.arange(N_ROWS) // 6
    labels = np.repeat(["old", "new"], N_ROWS // 2)
    labels[::6] = np.flip(labels[::6])
    X, _ = load_table(table_writer(labels, built=years))
    assert_array_equal(X["built"], years)


@pytest.mark.parametrize("rows_per_value", [1, 5])
@pytest.mark.parametrize("name", ["subject", "yearbook"])
def test_identifier_in_range_of_years_raises(table_writer, name, rows_per_value):
    values = 2001 + np.arange(N_ROWS) // rows_per_value
    path = table_writer(np.repeat(["no", "yes"], N_ROWS // 2), **{name: values})
    with pytest.raises(InputError, match="may be an identifier"):
        load_table(path)
