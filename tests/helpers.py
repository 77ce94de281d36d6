import atexit
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import yaml
from pypdf import PdfReader

ROOT = Path(__file__).parents[1]
TINY_CONFIG = ROOT / "tests/tiny.yaml"
CONFIG_SCHEMA = yaml.safe_load(
    (ROOT / "workflow/schemas/config.schema.yaml").read_bytes()
)
TIMEOUT_SECONDS = 300
USER_TOOL_PACKAGES = ("analysis", "cli", "diagnostics", "estimator", "tabular")
_SNAKEMAKE = [sys.executable, "-m", "snakemake"]
_GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
GIT_INIT_COMMANDS = [
    [*_GIT, "init", "-q"],
    [*_GIT, "add", "."],
    [*_GIT, "commit", "-qm", "Test", "--no-gpg-sign"],
]
"""The commands that turn a directory into a repository."""
XLA_CACHE_DIRECTORY = None
"""The XLA cache that all workflow runs in the tests share. conftest.py sets it."""


def link_xla_cache(directory):
    """Point the XLA cache of a run in `directory` at the shared one."""
    link = Path(directory, ".snakemake/xla")
    if not link.exists():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(XLA_CACHE_DIRECTORY)


def build_snakemake_command(
    directory, *arguments, config=TINY_CONFIG, settings=(), root=ROOT
):
    command = [*_SNAKEMAKE, "--cores", "all"]
    command += map(str, arguments)
    command += ["--snakefile", root / "Snakefile", "--directory", directory]
    command += ["--configfile", config]
    command += ["--config", "proben1_source=packaged", *settings]
    return command


@cache
def _start_snakemake_server():
    """Start `snakemake_server.py`, which exits when its standard input closes."""
    # Each request has a PYTHONPATH of its own.
    server = subprocess.Popen(
        [sys.executable, "-P", ROOT / "tests/snakemake_server.py"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": ""},
    )
    atexit.register(server.communicate)
    return server


def fork_snakemake(*arguments, cwd=None, env=None):
    """Run Snakemake with only these arguments, by forking a preloaded process.

    Return a `CompletedProcess`, with stderr merged into `stdout`.
    """
    server = _start_snakemake_server()
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as output:
        request = {
            "arguments": [str(argument) for argument in arguments],
            "cwd": str(cwd or Path.cwd()),
            "env": os.environ | (env or {}),
            "output_path": output.name,
        }
        print(json.dumps(request, default=str), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        return subprocess.CompletedProcess(arguments, status, output.read())


def run_snakemake(
    directory, *arguments, env=None, check=True, use_empty_cache=False, **options
):
    """Run the workflow in `directory`, with stderr merged into `stdout`."""
    if not use_empty_cache:
        link_xla_cache(directory)
    command = build_snakemake_command(directory, *arguments, **options)
    process = fork_snakemake(*command[len(_SNAKEMAKE) :], env=env)
    assert not check or process.returncode == 0, process.stdout
    return process


def run_snakemake_commands(directory, argument_lists, check=False, **options):
    """Call `run_snakemake` with each list of arguments, and return the processes."""
    return [
        run_snakemake(directory, *arguments, check=check, **options)
        for arguments in argument_lists
    ]


@contextmanager
def start_snakemake(directory, *arguments, env=None, **options):
    """Start the workflow in a process group, which is killed at the block's end."""
    process = subprocess.Popen(
        build_snakemake_command(directory, *arguments, **options),
        env=os.environ | (env or {}),
        # A shell's background job ignores Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        start_new_session=True,
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until(process, is_ready):
    """Wait until `is_ready()` is true, and fail if `process` ends first."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not is_ready():
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.05)


def make_responder(body, status=200, length=None):
    """Return a request handler for the `start_server` fixture."""

    def respond(request):
        request.send_response(status)
        request.send_header("Content-Length", str(length or len(body)))
        request.end_headers()
        request.wfile.write(body)

    return respond


def copy_project(destination):
    """Copy the project as a source archive holds it, with no `.git` and no results."""
    ignore_generated = shutil.ignore_patterns("*.pdf", "*.png", "generated")
    for name in (
        "config",
        "data/reference",
        "figures",
        "paper",
        "profiles",
        "scripts",
        "src",
        "workflow",
    ):
        shutil.copytree(ROOT / name, destination / name, ignore=ignore_generated)
    for name in (
        "Snakefile",
        "environment.yml",
        "pyproject.toml",
        "requirements.txt",
        "README.md",
        "LICENSE",
    ):
        shutil.copy(ROOT / name, destination)
    return destination


def copy_run(directory, destination):
    """Copy a run's directory, keeping its XLA cache as a symbolic link."""
    return shutil.copytree(directory, destination, symlinks=True)


def keep_two_experiments(project):
    """Cut a copy of the project down to two training jobs for Windeatt's figures.

    Keys, locks and interruptions treat every job alike, and each one takes seconds.
    """
    studies = project / "src/ensemble_boundaries/replication/windeatt/studies"
    with (studies / "registry.py").open("a") as file:
        file.write('del EXPERIMENT_DATASETS["diabetes_epochs"]\n')
        file.write('del EXPERIMENT_DATASETS["diabetes_recursions"]\n')
        file.write('del EXPERIMENT_DATASETS["gaussian_recursions"]\n')
    # One job draws Figures 2, 3, 4 and 6, and two of them have lost their experiments.
    figures = project / "src/ensemble_boundaries_workflow/figures.py"
    figures.write_text(re.sub(r' +"windeatt_fig[34]",\n', "", figures.read_text()))
    return project


def write_own_table(path):
    """Write a small table that the tiny config can analyse, and return its path."""
    rows = "".join(f"{n % 7},{n % 5},{'ab'[n % 7 + n % 5 > 5]}\n" for n in range(60))
    path.write_text(f"x,z,y\n{rows}")
    return path


def write_proben1(directory, name, csv_text, n_classes):
    """Write CSV rows as a Proben1 `.dt` file, in reverse order."""
    rows = csv_text.replace(",", " ").splitlines()
    n_inputs = len(rows[0].split()) - n_classes
    header = f"bool_in=0 real_in={n_inputs} bool_out={n_classes} real_out=0 "
    header += f"training_examples={len(rows)} validation_examples=0 test_examples=0"
    (directory / name).mkdir(parents=True, exist_ok=True)
    (directory / name / f"{name}1.dt").write_text(
        "\n".join([*header.split(), *reversed(rows)])
    )


def extract_code_blocks(page):
    """Return the language and text of each code block in a Markdown page."""
    return re.findall(
        r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def parse_planned_rules(process):
    """Return the rules in Snakemake's table of jobs."""
    table = process.stdout.partition("Job stats:")[2].partition("total")[0]
    return {line.split()[0] for line in table.splitlines()[3:] if line.strip()}


def extract_pdf_text(path, n_pages=None):
    pages = PdfReader(path).pages[:n_pages]
    text = "".join(page.extract_text() for page in pages)
    return " ".join(text.split())
