"""End-to-end tests of the analysis of a user's table."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from helpers import (
    TINY_CONFIG,
    copy_run,
    extract_pdf_text,
    link_xla_cache,
    parse_planned_rules,
    run_snakemake,
)
from matplotlib.text import Text

from ensemble_boundaries.analysis.figures import plot_own_table_errors
from ensemble_boundaries.provenance.result_files import read_result

# These contain characters that are special in LaTeX, mathtext or spreadsheets.
TARGET = r"Größe_$x^2$ & 5% \input{é}"
LABELS = ["=1+1", "[naïve] #1--2 ~'β'"]
FILE_NAME = "my_1 {table} $HOME 100%.csv"
TABLE_NAME = "my_1-table-HOME-100"
MISLABELLED_INDICES = [7, 30]
CLI_COMMAND = [sys.executable, "-c", "from ensemble_boundaries.cli import main; main()"]


class AnalysisRun(NamedTuple):
    directory: Path
    table_path: Path
    process: subprocess.CompletedProcess
    results_directory: Path


def run_analyse(directory, *settings, env=None):
    """Analyse the table in `directory`, with the working directory `out` below it."""
    command = [*CLI_COMMAND, "analyse", FILE_NAME, "--target", TARGET, "-d", "out"]
    command += ["--configfile", TINY_CONFIG, "--config", "members=10", *settings]
    return subprocess.run(
        command,
        cwd=directory,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
    )


@pytest.fixture(scope="module")
def analysis_run(tmp_path_factory):
    rng = np.random.default_rng(0)
    classes = np.arange(120) % 2
    feature = 1000 * (rng.normal(size=120) + 8 * classes)
    frame = pd.DataFrame({"a_b {c}": feature, "漢": "x"})
    classes[MISLABELLED_INDICES] ^= 1
    frame.insert(0, TARGET, np.array(LABELS)[classes])

    directory = tmp_path_factory.mktemp("own")
    table_path = directory / FILE_NAME
    csv_text = frame.to_csv(index=False, sep=";", decimal=",")
    table_path.write_text(f"A title\n{csv_text}", "utf-8")

    link_xla_cache(directory / "out")
    process = run_analyse(directory)
    assert process.returncode == 0, process.stderr
    results_directory = directory / "out/results/own" / TABLE_NAME
    return AnalysisRun(directory, table_path, process, results_directory)


def test_analyse_prints_summary_and_report_path(analysis_run):
    process = analysis_run.process
    assert "120 rows, 2 features, 2 classes of Größe" in process.stdout
    last_line = process.stdout.splitlines()[-1]
    assert last_line == f"Report: out/results/own/{TABLE_NAME}/report.pdf"
    assert process.stderr.splitlines()[-1].startswith("100 %")
    assert "TensorFlow" not in process.stderr


def test_mislabelled_rows_are_listed_with_escaped_labels(analysis_run):
    rows = pd.read_csv(analysis_run.results_directory / "hard_rows.csv")
    rows = rows.sort_values("row")
    # Lines count from 1, and the title and the header precede the data.
    assert rows.row.tolist() == [index + 3 for index in MISLABELLED_INDICES]
    assert rows.label.tolist() == ["'=1+1", LABELS[1]]
    assert (rows["a_b {c}"] > 4000).tolist() == [True, False]
    assert (rows.filter(like="votes for").sum(axis=1) == 10).all()


def test_comparison_covers_all_methods(analysis_run):
    comparison = pd.read_csv(analysis_run.results_directory / "comparison.csv")
    errors = comparison[comparison.measure == "error"].set_index("method").estimate
    assert set(errors.index) == {
        "single",
        "infinite",
        "ics",
        "bagging",
        "majority",
        "logistic",
        "forest",
    }
    assert errors.ics < 8

    majority_class_errors = comparison.query(
        "method == 'majority' and measure.str.startswith('error on')"
    )
    assert sorted(majority_class_errors.estimate) == [0, 100]


def test_report_shows_user_text_verbatim(analysis_run):
    report_text = extract_pdf_text(analysis_run.results_directory / "report.pdf")
    expected_fragments = [
        analysis_run.table_path.name,
        LABELS[0],
        "[naïve] #1--2",
        "a_b {c}",
        "[U+6F22]",
        "title: line 1",
    ]
    for fragment in expected_fragments:
        assert fragment in report_text
    assert report_text.count(TARGET) == 2, "once in the text, and once in the figure"


def test_figure_title_disables_mathtext(analysis_run):
    errors = read_result(analysis_run.results_directory / "errors.csv")
    figure = plot_own_table_errors(errors, {"file": "f", "target": TARGET})
    (title,) = [text for text in figure.findobj(Text) if TARGET in text.get_text()]
    assert not title.get_parse_math()


def test_edited_table_is_rerun_despite_old_mtime(analysis_run):
    directory = analysis_run.directory
    # Paths to the project's files are relative, so the copy has the same depth.
    directory = copy_run(directory, directory.with_name("own_edited"))
    table_path = directory / FILE_NAME
    own_tables = {TABLE_NAME: {"path": f"../{FILE_NAME}", "target": TARGET}}
    settings = [f"own_tables={json.dumps(own_tables)}", "members=10"]

    def list_planned_rules():
        dry_run = run_snakemake(
            directory / "out", "own_tables", "-n", settings=settings
        )
        return parse_planned_rules(dry_run)

    assert not list_planned_rules()
    table_path.write_bytes(table_path.read_bytes().replace(b";x", b";y", 1))
    os.utime(table_path, (0, 0))
    assert "train_study" in list_planned_rules()


def test_analyse_prints_only_current_summary_when_latex_fails(analysis_run, tmp_path):
    directory = analysis_run.directory
    directory = copy_run(directory, directory.with_name("own_without_latex"))
    (directory / "out/results/own" / TABLE_NAME / "report.pdf").unlink()
    failing_latexmk = tmp_path / "latexmk"
    failing_latexmk.write_text("#!/bin/sh\nexit 1\n")
    failing_latexmk.chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}

    # This run finds the summary up to date, and must still print it.
    process = run_analyse(directory, env=env)
    assert process.returncode == 1
    assert "logistic regression" in process.stdout
    assert "Report: not built" in process.stdout
    assert "Rule own_table_report failed" in process.stderr

    # This run fails before it summarises, so the summary on disk is stale.
    process = run_analyse(directory, "members=100000", env=env)
    assert process.returncode == 1
    assert "logistic regression" not in process.stdout
