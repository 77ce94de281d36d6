"""The command, from a built wheel and from a git URL, outside the checkout."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from helpers import (
    GIT_INIT_COMMANDS,
    ROOT,
    copy_project,
    parse_planned_rules,
)

from ensemble_boundaries import cli

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE_OPTIONS = ["--no-deps", "--no-build-isolation", "--no-index"]


def install_package(source, site):
    subprocess.run(
        [*PIP, "install", *OFFLINE_OPTIONS, "--no-compile", "--target", site, source],
        check=True,
    )


@pytest.fixture(scope="module")
def installed_cli(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    project = copy_project(directory / "project")
    subprocess.run(
        [*PIP, "wheel", *OFFLINE_OPTIONS, "--wheel-dir", directory, project], check=True
    )
    (wheel,) = directory.glob("*.whl")
    install_package(wheel, directory / "site")
    project.rename(directory / "gone")

    def run(cwd, *arguments):
        process = subprocess.run(
            [directory / "site/bin/ensemble-boundaries", *arguments],
            cwd=cwd,
            env=os.environ | {"PYTHONPATH": str(directory / "site")},
            capture_output=True,
            text=True,
        )
        assert process.returncode == 0, process.stderr
        return process

    run.site = directory / "site"
    return run


def read_files(directory, *patterns):
    """Return the bytes of the matching files, other than bytecode, by relative path."""
    return {
        path.relative_to(directory): path.read_bytes()
        for pattern in patterns
        for path in directory.glob(pattern)
        if path.is_file() and path.suffix != ".pyc"
    }


def test_wheel_holds_every_module_and_workflow_file(installed_cli, tmp_path):
    project = copy_project(tmp_path)
    modules = read_files(project / "src", "**/*")
    installed_files = read_files(installed_cli.site, "**/*")
    assert [
        path for path in modules if installed_files.get(path) != modules[path]
    ] == []

    directories = ("config", "data", "figures", "paper", "profiles", "workflow")
    patterns = ["Snakefile", *(f"{name}/**/*" for name in directories)]
    packaged_project = installed_cli.site / "ensemble_boundaries/project"
    assert read_files(packaged_project, *patterns) == read_files(project, *patterns)


@pytest.mark.parametrize(
    ("target", "training"), [("verify", "run"), ("compare", "published")]
)
def test_wheel_has_inputs_of_every_job(installed_cli, tmp_path, target, training):
    arguments = ["all", target, "-n", "-C", f"training={training}"]
    process = installed_cli(tmp_path, "reproduce", *arguments)
    rules = parse_planned_rules(process)
    assert {target, "report_pdf"} < rules
    assert ("train_study" in rules) == (training == "run")
    assert "Warning" not in process.stderr


def test_git_url_installs_same_files_as_wheel(installed_cli, tmp_path):
    project = copy_project(tmp_path / "project")
    for git_command in GIT_INIT_COMMANDS:
        subprocess.run(git_command, cwd=project, check=True)
    install_package(f"git+{project.as_uri()}", tmp_path / "site")
    patterns = ["bin/*", "*ensemble_boundaries/**/*", "*_workflow/**/*"]
    wheel_files = read_files(installed_cli.site, *patterns)
    assert Path("bin/ensemble-boundaries") in wheel_files
    assert read_files(tmp_path / "site", *patterns) == wheel_files


def test_reproduce_runs_packaged_workflow_in_cwd(installed_cli, tmp_path):
    process = installed_cli(
        tmp_path, "reproduce", "--quick", "figures/tumer_ghosh_fig2.png"
    )
    assert f"{installed_cli.site}/ensemble_boundaries/project/config" in process.stderr
    assert "100 %" in process.stderr
    assert (tmp_path / "figures/tumer_ghosh_fig2.png").exists()


def test_analyse_plans_report_under_ascii_name(installed_cli, tmp_path):
    rows = [f"{'yes' if n % 2 else 'no'};{n % 2 * 9 + n % 7},5" for n in range(40)]
    text = "\n".join(["Sick;Größe", *rows, ""])
    (tmp_path / "Mes données.csv").write_text(text, "utf-8")
    options = ["--target", "sick", "--quick", "-n"]
    process = installed_cli(tmp_path, "analyse", "Mes données.csv", *options)
    assert "output: results/own/Mes-donnees/report.pdf" in process.stdout


def test_dependencies_exclude_tensorflow_cpu():
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text())
    names = [entry.partition(">")[0] for entry in pyproject["project"]["dependencies"]]
    assert [name for name in names if "tensorflow" in name] == ["tensorflow"]
    environment = yaml.safe_load((ROOT / "environment.yml").read_text())
    pip_requirements = environment["dependencies"][-1]["pip"]
    assert pip_requirements[0] == "-c requirements.txt"
    assert f"\n{pip_requirements[1]} ;" in (ROOT / "requirements.txt").read_text()


def test_help_imports_no_heavy_library():
    program = (
        "import sys, ensemble_boundaries.cli\n"
        "print({'numpy', 'snakemake'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
    )
    assert "analyse" in CliRunner().invoke(cli.main, ["--help"]).output


def test_missing_table_gives_one_line_error_and_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    process = CliRunner().invoke(cli.main, ["analyse", "absent.csv"])
    assert (process.exit_code, process.output) == (
        1,
        "Error: absent.csv: No such file or directory\n",
    )
    assert not list(tmp_path.iterdir())
