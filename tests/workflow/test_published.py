"""The build from the published rows, and what a reviewer does with it."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
from dataclasses import fields, replace
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from helpers import (
    ROOT,
    copy_project,
    copy_run,
    extract_pdf_text,
    parse_planned_rules,
    run_snakemake,
)
from studies_helpers import MARGINS, load_test_config

from ensemble_boundaries import cli
from ensemble_boundaries.provenance.result_files import read_result
from ensemble_boundaries.replication.trace import TABLE_BUILDERS, locate_function
from ensemble_boundaries.replication.tumer_ghosh.claims import TUMER_GHOSH
from ensemble_boundaries.replication.tumer_ghosh.claims import (
    evidence as theory_evidence,
)
from ensemble_boundaries.replication.windeatt.claims import WINDEATT
from ensemble_boundaries.replication.windeatt.claims import (
    evidence as windeatt_evidence,
)
from ensemble_boundaries.replication.windeatt.studies.designs import read_designs
from ensemble_boundaries_workflow.plan import create_plan

REFERENCE = ROOT / "data/reference"
VERSION = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())["version"]
PUBLISHED_NOTICE = "Nothing was trained"


def build_from_published(directory, *arguments, settings=(), root=ROOT, **options):
    settings = ["training=published", *settings]
    config = root / "config/config.yaml"
    return run_snakemake(
        directory, *arguments, config=config, settings=settings, root=root, **options
    )


def format_margins_setting():
    """Put W1's margin just past its stated range, and T3b's just within its own."""
    verdicts = read_result(REFERENCE / "verdicts.csv").set_index(["claim", "basis"])
    outside_range = round(verdicts.margin_to["W1", "networks"] * 1.2, 3)
    inside_range = round(verdicts.margin_from["T3b", "networks"] * 1.02, 4)
    return f"margins={{W1: {outside_range}, T3b: {{networks: {inside_range}}}}}"


@pytest.fixture(scope="module")
def build_directory(tmp_path_factory):
    """Build everything where TensorFlow cannot be imported, and there are no data."""
    stub_directory = tmp_path_factory.mktemp("stubs")
    (stub_directory / "tensorflow.py").write_text(
        "raise SystemExit('TensorFlow was imported')"
    )
    directory = tmp_path_factory.mktemp("published")
    search_path = os.pathsep.join([str(stub_directory), str(ROOT / "src")])
    build_from_published(
        directory, settings=["proben1_source=absent"], env={"PYTHONPATH": search_path}
    )
    return directory


@pytest.fixture(scope="module")
def comparison_run(build_directory, tmp_path_factory):
    """Run `compare` with changed margins, where `run.json` describes a trained run."""
    directory = copy_run(build_directory, tmp_path_factory.mktemp("compared") / "run")
    shutil.copy(REFERENCE / "run.json", directory / "results")
    settings = [format_margins_setting()]
    process = build_from_published(directory, "compare", settings=settings)
    return SimpleNamespace(directory=directory, process=process)


def run_trace(*arguments):
    return CliRunner().invoke(cli.main, ["trace", *map(str, arguments)])


def test_build_matches_published_tables_without_training(build_directory):
    compared_names = []
    for path in build_directory.glob("results/tables/*.csv"):
        if (REFERENCE / path.name).exists():
            # Another processor may round the theory's simulations differently.
            pd.testing.assert_frame_equal(
                read_result(path),
                read_result(REFERENCE / path.name),
                rtol=1e-6,
                atol=1e-9,
            )
            compared_names.append(path.stem)
    assert {"verdicts", "claims", "by_reading", "panel", "readings"} < set(
        compared_names
    )
    assert not (build_directory / "results/runs").exists()
    assert not (build_directory / "data").exists()


def test_report_and_record_state_no_training(build_directory):
    page = extract_pdf_text(build_directory / "paper/report.pdf", n_pages=1)
    assert PUBLISHED_NOTICE in page
    assert "committed" not in page
    record = read_result(build_directory / "results/run.json")
    assert record["training"] == "published"
    assert (
        record["published_run"]["commit"]
        == read_result(REFERENCE / "run.json")["commit"]
    )
    answer = (build_directory / "results/answer.txt").read_text("utf-8")
    assert answer.startswith(PUBLISHED_NOTICE)
    assert run_trace("W2", "-d", build_directory).output.startswith(PUBLISHED_NOTICE)
    assert PUBLISHED_NOTICE not in extract_pdf_text(ROOT / "docs/report.pdf", n_pages=1)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"seed": 7}, "seed is 7, not"),
        ({"panel": {"k": 3}}, "panel.k is 3, not 2"),
        ({"contrasts": {"card": {}}}, "contrasts.card is {}, not absent"),
        ({"own_tables": {"mine": {"path": "a.csv"}}}, "own_tables.mine"),
        ({"margins": {"W22": 1}}, "margins.W22: the claims are W1"),
    ],
)
def test_settings_that_need_training_are_rejected(settings, cause):
    with pytest.raises(SystemExit, match=re.escape(cause)):
        create_plan({"training": "published", **settings}, ROOT)


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("multiclass", "The study multiclass needs training"),
        ("results/chains_on_circle.npz", "needs training"),
        ("verify", "Cannot verify. With `training: published` nothing"),
        ("reference", "Cannot publish. With `training: published`"),
    ],
)
def test_targets_that_need_training_are_rejected(tmp_path, target, cause):
    process = build_from_published(tmp_path, target, "-n", check=False)
    assert process.returncode
    assert cause in process.stdout
    assert "Traceback" not in process.stdout


def test_added_panel_dataset_is_rejected(tmp_path):
    project = copy_project(tmp_path)
    panel = project / "config/panel.csv"
    last_line = panel.read_text("utf-8").splitlines()[-1]
    with panel.open("a", encoding="utf-8") as file:
        file.write(f"another_{last_line}\n")
    with pytest.raises(SystemExit, match=r"trials are not the published ones: panel\."):
        create_plan({"training": "published"}, project)


def test_changed_margin_changes_verdict_without_training(comparison_run):
    results = comparison_run.directory / "results"
    planned_rules = parse_planned_rules(comparison_run.process)
    assert "claims" in planned_rules
    assert not [rule for rule in planned_rules if rule.startswith("train")]
    comparison = read_result(results / "compare.csv")
    changed_verdicts = comparison[~comparison.same]
    assert changed_verdicts[
        ["claim", "verdict", "published_verdict"]
    ].to_numpy().tolist() == [["W1", "negligible", "reproduced"]]
    assert (comparison.estimate - comparison.published_estimate).abs().max() < 1e-4
    (margin,) = changed_verdicts.margin
    assert f"margins.W1 is {margin}, not 1" in comparison_run.process.stdout
    assert read_result(results / "compare_settings.csv").setting.tolist() == [
        "training",
        "margins.W1",
        "margins.T3b.networks",
    ]


def test_compare_over_trained_record_names_true_origin(comparison_run):
    directory = comparison_run.directory
    assert read_result(directory / "results/run.json")["training"] == "published"
    trace_output = run_trace("W1", "-d", directory).output
    assert "W1 on trained networks: negligible" in trace_output
    origin = trace_output.partition("\n\n")[0]
    assert origin.startswith(PUBLISHED_NOTICE)
    assert origin.endswith("The margins of W1 and T3b are not the committed ones.")
    assert origin in comparison_run.process.stdout


def test_verify_names_recorded_origin(comparison_run, tmp_path):
    """The script runs alone, since its rule would train the published protocol."""
    results = comparison_run.directory / "results"
    inputs = {
        "summaries": str(REFERENCE / "summaries.csv"),
        "published_summaries": str(REFERENCE / "summaries.csv"),
        "verdicts": str(results / "tables/verdicts.csv"),
        "published_verdicts": str(REFERENCE / "verdicts.csv"),
        "source_rows": str(results / "rows_behind.json"),
    }
    preamble = (
        "from types import SimpleNamespace\n"
        f"snakemake = SimpleNamespace(input={inputs}, output={{}}, params={{}}, "
        "wildcards=None, threads=1, log=['log'], rule='verify')\n"
    )
    script = preamble + (ROOT / "workflow/scripts/verify.py").read_text("utf-8")
    process = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    assert process.stderr.lstrip().startswith(PUBLISHED_NOTICE)
    assert "The margins of W1 and T3b are not the committed ones" in process.stderr


def test_report_is_built_without_damaged_reference(comparison_run, tmp_path):
    """A run that trains builds its report. Published tables stand in for its own."""
    project = copy_project(tmp_path / "project")
    (project / "data/reference/run.json").write_text("{")
    (project / "data/reference/reruns.csv").unlink()
    directory = copy_run(comparison_run.directory, tmp_path / "run")
    options = {
        "root": project,
        "config": project / "config/config.yaml",
        "settings": [format_margins_setting()],
    }
    dry_run = run_snakemake(directory, "-n", **options)
    assert {"train_study", "report_pdf"} <= parse_planned_rules(dry_run)

    examples_path = re.search(r"results/runs/\S+/examples/\w+\.npz", dry_run.stdout)[0]
    (directory / examples_path).parent.mkdir(parents=True)
    shutil.copy(REFERENCE / "training/examples.npz", directory / examples_path)
    arguments = ["paper/report.pdf", "--allowed-rules", "report_numbers", "report_pdf"]
    process = run_snakemake(directory, *arguments, **options)
    for output in (dry_run.stdout, process.stdout):
        (warning,) = re.findall("^Warning.*", output, re.MULTILINE)
        assert "reruns.csv" in warning
    text = extract_pdf_text(directory / "paper/report.pdf")
    assert "not the committed ones for W1 and T3b" in text
    assert "our other runs are unavailable" in text
    assert "??" not in text


def test_claims_and_margins_match_one_to_one():
    claims = [*WINDEATT.claims.values(), *TUMER_GHOSH.claims.values()]
    assert {claim.full_code for claim in claims} == set(MARGINS.settings)


def test_trace_prints_quote_test_rows_and_code(build_directory):
    output = run_trace("w2", "--directory", build_directory).output
    flattened_output = " ".join(output.split())
    for phrase in (
        "shown to improve performance",
        "Windeatt: Abstract",
        "0.2, from margins.W2",
        "evaluate_exclusion_gain, in",
        "study chain; variant standard; dataset cancer, diabetes, gaussian",
        "W2 on the panel",
        "by_reading.csv judges W2",
    ):
        assert phrase in flattened_output
    file, line = re.search(r"(\S+exclusion.py):(\d+)", output).groups()
    source = (ROOT / file).read_text("utf-8").splitlines()
    assert source[int(line) - 1].startswith("def evaluate_exclusion_gain(")


def test_traced_rows_reproduce_estimate(build_directory):
    output = run_trace("W9", "-d", build_directory, "--all-rows").output
    table = (build_directory / "results/tables/baselines.csv").read_text().splitlines()
    excess = []
    for line, row in re.findall(r"^ +(\d+)  (.*)$", output, re.MULTILINE):
        assert table[int(line) - 1] == row
        _, _, bagging, adaboost, _ = row.split(",")
        excess.append(100 * (float(adaboost) - float(bagging)))
    assert f"{sum(excess) / len(excess):.2f} points" in output


def test_every_claim_is_traceable(build_directory):
    for code in read_result(REFERENCE / "claims.csv").claim.unique():
        process = run_trace(code, "-d", build_directory)
        assert process.exit_code == 0, process.output
        assert ("names none" in process.output) == (code == "W10")
    for builders in TABLE_BUILDERS.values():
        for builder in builders:
            assert locate_function(*f"replication/{builder}".split(":"))


def test_estimates_depend_only_on_traced_rows(build_directory):
    """An estimate changes if its traced rows are perturbed, and not otherwise."""
    config = load_test_config()
    tables = {
        path.stem: read_result(path)
        for path in build_directory.glob("results/tables/*.csv")
    }
    measured_columns = [
        *("test_vote", "bagging", "adaboost", "first_correct", "second_correct"),
        *("first_class1", "first_class2", "ics_distance_sum", "separable", "share"),
        *("estimate", "y", "quadrature"),
    ]

    def compute_perturbed_estimate(entry, is_perturbed):
        table = tables[entry["table"]]
        # Each column gets a factor of its own, or a ratio of two would stay the same.
        factor = 1 + 0.1 * is_perturbed * (1 + table.index % 3)
        perturbed = table.copy()
        for power, name in enumerate(table.columns.intersection(measured_columns), 1):
            perturbed[name] = table[name] * factor**power
        perturbed_tables = tables | {entry["table"]: perturbed}
        if entry["claim"].startswith("W"):
            registry = WINDEATT
            names = [field.name for field in fields(windeatt_evidence.Evidence)][:-1]
            evidence = windeatt_evidence.Evidence(
                *[perturbed_tables[name] for name in names], read_designs(config)
            )
        else:
            registry = TUMER_GHOSH
            names = ["theory_checks", "theory_curves", "boundaries"]
            evidence = theory_evidence.Evidence(
                *[perturbed_tables[name] for name in names], config["theory"]["circle"]
            )
        (claim,) = [
            candidate
            for candidate in registry.claims.values()
            if candidate.full_code == entry["claim"]
        ]
        findings = claim.evaluator(evidence, MARGINS.get_margin(entry["claim"]))
        if entry["claim"] in ("W7", "W8"):
            # The least favourable set gives the verdict, so the others matter too.
            dataset = table.dataset[entry["rows"][0]]
            findings = [
                replace(finding, main=finding.dataset == dataset)
                for finding in findings
            ]
        main = next(
            finding
            for finding in findings
            if finding.main and finding.basis == entry["basis"]
        )
        return main.estimate.value

    verdicts = tables["verdicts"].set_index(["claim", "basis"])
    entries = read_result(build_directory / "results/rows_behind.json")["tests"]
    assert len(entries) >= len(verdicts) - 1
    for entry in entries:
        expected = verdicts.estimate[entry["claim"], entry["basis"]]
        is_traced = tables[entry["table"]].index.isin(entry["rows"])
        assert compute_perturbed_estimate(entry, ~is_traced) == pytest.approx(
            expected
        ), entry["claim"]
        assert compute_perturbed_estimate(entry, is_traced) != pytest.approx(
            expected
        ), entry["claim"]


def test_trace_rejects_any_modified_table(build_directory, tmp_path):
    results = shutil.copytree(build_directory / "results", tmp_path / "results")
    table_names = [*TABLE_BUILDERS, "claim_rules", "by_reading"]
    for name in ["findings.csv", *(f"tables/{table}.csv" for table in table_names)]:
        content = (results / name).read_bytes()
        (results / name).write_bytes(content + b"\n")
        process = run_trace("W9", "-d", tmp_path)
        assert process.exit_code == 1
        assert f"{name} has changed since the claims were judged" in process.output
        (results / name).write_bytes(content)


def test_report_cites_source_of_each_figure_and_verdict(build_directory):
    text = extract_pdf_text(build_directory / "paper/report.pdf").replace(" ", "")
    assert "unavailable" not in text
    definitions = (build_directory / "paper/generated/results.tex").read_text("utf-8")
    for figure in build_directory.glob("figures/*.pdf"):
        source = re.search(rf"source\.{figure.stem}}}.*?(\.py:\w+)", definitions)
        assert f"{source[1]}." in text
    for test in read_result(REFERENCE / "verdicts.csv").itertuples():
        assert f".py:{test.function}" in text
    sources = [
        build_directory / "paper/generated/results.tex",
        *ROOT.glob("paper/sections/*"),
    ]
    latex = "".join(path.read_text("utf-8") for path in sources)
    for file, function in re.findall(r"\\source\{.*?\}\}\{(.*?):(\w+)\}", latex):
        assert locate_function(f"replication/{file}", function)


def test_audit_matches_abstract_and_detects_changed_number(build_directory, tmp_path):
    def run_audit(text):
        (tmp_path / "text").write_text(text, "utf-8")
        command = [sys.executable, ROOT / "scripts/audit.py", tmp_path / "text"]
        return subprocess.run(command, capture_output=True, text=True)

    answer = (build_directory / "results/answer.txt").read_text("utf-8")
    passing_audit = run_audit(answer)
    assert passing_audit.returncode == 0, passing_audit.stdout
    # It recomputes every number of the findings, and the abstract prints each.
    numbers = re.findall(r"\d+(?:\.\d+)?", passing_audit.stdout)
    findings = answer.partition("Points are")[0]
    assert numbers == re.findall(r"\d+(?:\.\d+)?", findings)
    page = extract_pdf_text(ROOT / "docs/report.pdf", n_pages=1)
    abstract_findings = page.partition("intervals.")[2]
    assert re.findall(r"\d+(?:\.\d+)?", abstract_findings)[: len(numbers)] == numbers

    failing_audit = run_audit(answer.replace(numbers[0], "9.99"))
    assert failing_audit.returncode
    assert "DIFFERS falls by" in failing_audit.stdout
    assert "ensemble_boundaries" not in (ROOT / "scripts/audit.py").read_text("utf-8")


def test_snakemake_report_works_without_pdf(build_directory, tmp_path):
    directory = copy_run(build_directory, tmp_path / "run")
    (directory / "paper/report.pdf").unlink()
    build_from_published(directory, "--report", tmp_path / "report.html")
    assert PUBLISHED_NOTICE in (tmp_path / "report.html").read_text()


def test_codecheck_manifest_lists_all_outputs(build_directory):
    manifest = yaml.safe_load((ROOT / "codecheck.yml").read_bytes())["manifest"]
    built_paths = [
        *build_directory.glob("figures/*.pdf"),
        *build_directory.glob("results/tables/*"),
    ]
    expected = {
        "paper/report.pdf",
        *(str(path.relative_to(build_directory)) for path in built_paths),
    }
    assert {entry["file"] for entry in manifest} == expected


def test_version_is_consistent(build_directory):
    assert f'\nversion = "{VERSION}"\n' in (ROOT / "pyproject.toml").read_text()
    released = re.findall(
        r"^## ([\d.]+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M
    )
    assert released[0] == VERSION
    assert VERSION in CliRunner().invoke(cli.main, ["--version"]).output
    for report in (build_directory / "paper/report.pdf", ROOT / "docs/report.pdf"):
        assert f"Version {VERSION}" in extract_pdf_text(report, n_pages=1)
    assert json.loads((REFERENCE / "run.json").read_bytes())["version"] == VERSION


def derive_verdict(test):
    """Apply the glossary's definition of a verdict, with none of the library's code."""
    low = test.low - test.target
    high = test.high - test.target
    effect = test.estimate - test.target
    if test.kind == "below":
        low, effect, high = -high, -effect, -low
    if test.kind in ("above", "below"):
        if low > 0 and effect > test.margin:
            return "reproduced"
        if high < 0 and effect < -test.margin:
            return "contradicted"
        return "negligible" if high <= test.margin else "inconclusive"

    upper_bound = math.inf if test.kind == "not below" else test.margin
    if low >= -test.margin and high <= upper_bound:
        return "reproduced"
    if high < -test.margin or low > upper_bound:
        return "contradicted"
    return "inconclusive"


def test_verdicts_follow_from_intervals(build_directory):
    claims = pd.read_csv(build_directory / "results/tables/claims.csv")
    assert ",".join(claims.columns) == "claim,setting,estimate,low,high,verdict"
    assert set(claims.claim) >= {f"W{n}" for n in range(1, 14)} | {
        f"T{n}" for n in range(1, 9)
    }
    assert not claims.duplicated(["claim", "setting"]).any()
    tests = pd.read_csv(build_directory / "results/tables/claim_rules.csv")
    is_untestable = tests.verdict == "not testable"
    assert tests.precondition[is_untestable].notna().all()
    tests = tests[~is_untestable]
    expected = [derive_verdict(test) for test in tests.itertuples()]
    assert tests.verdict.tolist() == expected
    assert len(set(expected)) == 4
