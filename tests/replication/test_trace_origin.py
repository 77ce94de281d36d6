"""Tests that `trace` names the origin of a run, and rejects damaged or mixed files."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from helpers import ROOT

from ensemble_boundaries import cli
from ensemble_boundaries.provenance.result_files import read_result, write_result
from ensemble_boundaries.provenance.verdict_record import (
    build_verdict_record,
    get_table_path,
)

TRAINED = {"training": "run", "quick": False, "changed_margins": []}
TRACED_FILES = [
    "rows_behind.json",
    "findings.csv",
    "tables/baselines.csv",
    "tables/contrasts.csv",
    "tables/by_reading.csv",
]
CORRUPTIONS = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 8],
    "binary": lambda content: bytes(range(255, 0, -1)),
    "object": lambda content: b"{}",
    "array": lambda content: b"[]",
}


def write_results(directory, origin=TRAINED, seed=0, **finding_fields):
    """Write the results of a run that judged only W9. Return their directory."""
    rng = np.random.default_rng(seed)
    verdicts = read_result(ROOT / "data/reference/verdicts.csv")
    findings = verdicts[verdicts.claim == "W9"].assign(
        lettered="W9", paper="W", statistic="A difference.", main=True
    )
    tables = {
        "findings": findings.assign(estimate=rng.random(), **finding_fields),
        "baselines": pd.DataFrame({"repeat": [1, 2], "bagging": rng.random(2)}),
        "contrasts": pd.DataFrame({"repeat": [1, 2], "test_vote": rng.random(2)}),
        "by_reading": pd.DataFrame({"claim": ["W2"], "estimate": rng.random(1)}),
    }
    results = directory / "results"
    (results / "tables").mkdir(parents=True)
    paths = {name: get_table_path(results, name) for name in tables}
    for name, table in tables.items():
        write_result(table, paths[name])
    tests = [{"claim": "W9", "basis": "networks", "table": "baselines", "rows": [0]}]
    record = build_verdict_record(origin, tests, paths)
    if origin is None:
        # This is the format of the versions that recorded no origin.
        names = ("baselines", "contrasts")
        checksums = {name: record["checksums"][name] for name in names}
        record = {"checksums": checksums, "tests": tests}
    write_result(record, results / "rows_behind.json")
    return results


def run_trace(directory, claim="W9"):
    arguments = ["trace", claim, "--directory", str(directory)]
    return CliRunner().invoke(cli.main, arguments, catch_exceptions=False)


def get_error_line(directory, claim="W9"):
    process = run_trace(directory, claim)
    assert process.exit_code == 1
    (line,) = process.output.splitlines()
    return line


@pytest.mark.parametrize(
    ("origin", "expected_phrases"),
    [
        (TRAINED, ["own training"]),
        (TRAINED | {"quick": True}, ["own training", "a quick run"]),
        (TRAINED | {"changed_margins": ["W1"]}, ["own training", "margins of W1 are"]),
        (TRAINED | {"training": "published"}, ["Nothing was trained"]),
        (None, ["is not recorded", "may be from the published rows"]),
    ],
)
def test_origin_comes_first_whatever_run_record_says(
    tmp_path, origin, expected_phrases
):
    results = write_results(tmp_path, origin)
    (results / "run.json").write_text('{"training": "run"}')
    notice, description = run_trace(tmp_path).output.split("\n\n", 1)
    for line, phrase in zip(notice.splitlines(), expected_phrases, strict=True):
        assert phrase in line
    assert description.startswith("W9: ")


@pytest.mark.parametrize(
    "finding_fields", [{"function": "renamed"}, {"file": "replication/moved.py"}]
)
def test_results_of_renamed_code_are_traced(tmp_path, finding_fields):
    write_results(tmp_path, None, **finding_fields)
    output = " ".join(run_trace(tmp_path).output.split())
    assert "The installed version does not have it" in output
    assert "Rows 1 of 2" in output


@pytest.mark.parametrize("name", TRACED_FILES)
@pytest.mark.parametrize("origin", [TRAINED, None])
def test_damaged_or_missing_file_gives_one_line(tmp_path, origin, name):
    path = write_results(tmp_path, origin) / name
    content = path.read_bytes()
    for corrupt in CORRUPTIONS.values():
        path.write_bytes(corrupt(content))
        assert name in get_error_line(tmp_path)
    path.unlink()
    assert f"{name} is missing" in get_error_line(tmp_path)


@pytest.mark.parametrize("name", TRACED_FILES)
def test_file_from_another_run_is_rejected(tmp_path, name):
    results = write_results(tmp_path)
    other_origin = TRAINED | {"training": "published"}
    other_results = write_results(tmp_path / "other", other_origin, seed=1)
    (other_results / name).replace(results / name)
    assert "from another run" in get_error_line(tmp_path)


@pytest.mark.parametrize("field", ["origin", "tests", "checksums"])
def test_edited_record_is_rejected(tmp_path, field):
    path = write_results(tmp_path) / "rows_behind.json"
    record = json.loads(path.read_bytes())
    record[field].clear()
    path.write_text(json.dumps(record))
    assert "rows_behind.json is damaged" in get_error_line(tmp_path)


@pytest.mark.parametrize(
    "finding_fields", [{"lettered": "W8"}, {"kind": "abov"}, {"margin": "o.5"}]
)
def test_invalid_findings_without_checksum_give_one_line(tmp_path, finding_fields):
    write_results(tmp_path, None, **finding_fields)
    assert "findings.csv" in get_error_line(tmp_path)


def test_errors_list_remedy_and_claims(tmp_path):
    assert "training=published" in get_error_line(tmp_path)
    write_results(tmp_path)
    assert "The claims are W9." in get_error_line(tmp_path, "X1")
