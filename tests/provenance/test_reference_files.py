"""Tests of the checksums of the published run, and of the scripts that use them."""

import runpy
import shutil

import pandas as pd
import pytest
from helpers import ROOT

from ensemble_boundaries.provenance.reference_files import (
    REFERENCE_DIRECTORY,
    check_reference_directory,
    check_reference_file,
    read_reference_checksums,
    write_reference_checksums,
)
from ensemble_boundaries.utils.errors import InputError

REFERENCE = ROOT / REFERENCE_DIRECTORY
CHECKSUM_FILE = "checksums.sha256"
GENERATED_FILES = ["reruns.csv", "run.json", "training/rows.csv.gz"]


@pytest.fixture
def reference(tmp_path, rng):
    """Give the project in `tmp_path` a published run of random bytes."""
    directory = tmp_path / REFERENCE_DIRECTORY
    (directory / "training").mkdir(parents=True)
    for name in GENERATED_FILES:
        (directory / name).write_bytes(rng.bytes(100))
    write_reference_checksums(tmp_path)
    return directory


def corrupt_file(path, damage):
    content = path.read_bytes()
    path.unlink()
    if damage == "empty":
        path.touch()
    elif damage == "truncated":
        path.write_bytes(content[:30])
    elif damage == "one_bit":
        path.write_bytes(bytes([content[0] ^ 1]) + content[1:])


def test_committed_checksums_cover_exactly_the_reference_files():
    paths = [path for path in REFERENCE.rglob("[!.]*") if path.is_file()]
    names = {path.relative_to(REFERENCE).as_posix() for path in paths}
    assert set(read_reference_checksums(ROOT)) == names - {CHECKSUM_FILE}
    check_reference_directory(ROOT)
    assert sum(path.stat().st_size for path in paths) <= 5e6


@pytest.mark.parametrize("damage", ["missing", "empty", "truncated", "one_bit"])
@pytest.mark.parametrize("name", [*GENERATED_FILES, CHECKSUM_FILE])
def test_damaged_file_is_named_in_one_line(reference, tmp_path, name, damage):
    corrupt_file(reference / name, damage)
    with pytest.raises(InputError, match=rf"^.*{name}.*\Z"):
        check_reference_directory(tmp_path)


def test_unlisted_file_is_ignored_unless_requested(reference, tmp_path):
    (reference / "training/rows.csv").write_text("repeat\n")
    check_reference_directory(tmp_path)
    with pytest.raises(InputError, match="has no checksum of training/rows"):
        check_reference_file(tmp_path, "training/rows.csv")


def test_refresh_keeps_checksums_of_other_files(reference, tmp_path):
    (reference / "training/rows.csv.gz").rename(reference / "training/new.csv.gz")
    corrupt_file(reference / "run.json", "empty")
    write_reference_checksums(tmp_path, ["training/*"])
    expected_names = ["reruns.csv", "run.json", "training/new.csv.gz"]
    assert list(read_reference_checksums(tmp_path)) == expected_names
    check_reference_file(tmp_path, "training/new.csv.gz")
    with pytest.raises(InputError, match=r"run\.json is damaged"):
        check_reference_directory(tmp_path)


def test_recurrence_benchmark_refreshes_checksum(reference, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr("measuring.PROJECT_ROOT", tmp_path)
    benchmark = runpy.run_path(ROOT / "benchmarks/recurrence.py")
    benchmark["write_reruns"](pd.DataFrame({"claim": ["W1"]}))
    assert check_reference_file(tmp_path, "reruns.csv").read_text() == "claim\nW1\n"


@pytest.mark.parametrize("damage", ["missing", "empty", "truncated"])
@pytest.mark.parametrize("name", ["training/contrasts.cancer.csv.gz", CHECKSUM_FILE])
def test_audit_names_damaged_file_in_one_line(tmp_path, name, damage):
    directory = shutil.copytree(REFERENCE, tmp_path / REFERENCE_DIRECTORY)
    scripts = shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    corrupt_file(directory / name, damage)
    with pytest.raises(SystemExit, match=rf"^.*{name}.*\Z"):
        runpy.run_path(str(scripts / "audit.py"))
