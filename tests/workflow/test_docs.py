"""The examples in the docs, and their links."""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from helpers import (
    CONFIG_SCHEMA,
    ROOT,
    extract_code_blocks,
    fork_snakemake,
    link_xla_cache,
)

from ensemble_boundaries.provenance.config_validation import validate_config
from ensemble_boundaries.utils.limits import LIMITS

PAGES = [ROOT / "README.md", ROOT / "data/README.md", ROOT / "config/README.md"]
PAGES += sorted(ROOT.glob("docs/*.md"))
CLI = [sys.executable, "-c", "from ensemble_boundaries.cli import main; main()"]
# .ci/run or other tests run these commands, or they need a cluster or a package index.
SKIPPED_COMMANDS = (
    "scripts/test.sh",
    "scripts/setup.sh",
    "source .venv/bin/activate",
    "python scripts/audit.py",
    "ensemble-boundaries trace",
    "pip ",
    "uv ",
    "snakemake --profile",
    "benchmarks/",
    "tests/check_installs.sh",
    "python benchmarks/",
)


# test_quick_run.py applies the recipes of extending.md to a copy of the project.
PAGES_WITH_EXAMPLES = [
    page for page in PAGES if extract_code_blocks(page) and page.name != "extending.md"
]


def run_shell_example(line, directory, is_dry_run):
    program, *arguments = shlex.split(line, comments=True)
    arguments = [
        ROOT / argument if argument.startswith("config/") else argument
        for argument in arguments
    ]
    if is_dry_run:
        arguments += ["-n", "--directory", directory]
    if program == "ensemble-boundaries":
        process = subprocess.run(
            [*CLI, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    else:
        assert program in ("snakemake", "scripts/reproduce.sh")
        process = fork_snakemake("--snakefile", ROOT / "Snakefile", *arguments)
    assert process.returncode == 0, process.stdout
    assert "TensorFlow" not in process.stdout


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    """The tutorial's commands run in full, and the other pages' as dry runs."""
    monkeypatch.chdir(tmp_path)
    link_xla_cache(tmp_path)
    is_tutorial = page.name == "tutorial.md"
    if not is_tutorial:
        _, write_wine_csv = extract_code_blocks(ROOT / "docs/tutorial.md")[0]
        exec(write_wine_csv, {})
    for language, text in extract_code_blocks(page):
        assert language in ("python", "yaml", "sh", "snakemake")
        if language == "python":
            exec(text, {})
        elif language == "yaml":
            assert validate_config(yaml.safe_load(text), CONFIG_SCHEMA)
        # test_module.py runs the Snakemake example.
        elif language == "sh":
            for line in text.splitlines():
                if not line.startswith(SKIPPED_COMMANDS):
                    run_shell_example(line, tmp_path, is_dry_run=not is_tutorial)
    assert (tmp_path / "results/own/wine/hard_rows.csv").exists() == is_tutorial
    if is_tutorial:
        expected = pd.read_csv("wine.csv").cultivar[::10].tolist()
        assert pd.read_csv("predictions.csv").prediction.tolist() == expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_documented_limits_match_code():
    page = (ROOT / "docs/tables.md").read_text("utf-8").replace(" MB", ",000,000")
    assert sorted(re.findall(r"\| ([\d,]+) \|", page)) == sorted(
        f"{limit.maximum:,}" for limit in LIMITS.values()
    )


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda p: p.name)
def test_heading_anchors_resolve(page):
    missing = []
    for file, anchor in re.findall(r"\]\(([^)#]*)#([^)]+)\)", page.read_text("utf-8")):
        text = (page.parent / file if file else page).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.MULTILINE)
        slugs = [
            re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings
        ]
        if anchor not in slugs:
            missing.append(f"{file}#{anchor}")
    assert missing == []
