"""scripts/setup.sh, with stubs for Python and LaTeX. Nothing is installed."""

import os
import pty
import shutil
import subprocess

import pytest
from helpers import copy_project

SNAKEMAKE_ARGUMENTS = "--logger ensemble-boundaries --cores all -n\n"
PYTHON_STUB = """#!/bin/sh
case "$2" in
    venv) mkdir -p .venv/bin && cp "$0" .venv/bin/python ;;
    pip) echo "$*" >>"$CALLS"
         if [ -n "$KILL" ]; then touch .venv/half-installed; kill -9 $PPID; fi ;;
esac
"""


@pytest.fixture
def run_reproduce(tmp_path):
    bin_directory = tmp_path / "bin"
    pip_log = tmp_path / "calls"
    bin_directory.mkdir()
    for name, text in {
        "python3": PYTHON_STUB,
        "latexmk": "",
        "flock": "#!/bin/sh\nexit 71",  # as on a file system without locks
        "snakemake": '#!/bin/sh\necho "$@"',
    }.items():
        (bin_directory / name).write_text(text)
        (bin_directory / name).chmod(0o755)

    def run(project, kill=""):
        """Return Snakemake's arguments, and whether pip was called."""
        pip_log.write_text("")
        env = os.environ | {
            "PATH": f"{bin_directory}:{os.environ['PATH']}",
            "CALLS": str(pip_log),
            "KILL": kill,
        }
        process = subprocess.run(
            [project / "scripts/reproduce.sh", "-n"],
            env=env,
            capture_output=True,
            text=True,
        )
        return process.stdout, bool(pip_log.read_text())

    return run


def test_setup_reruns_only_after_move_or_lock_change(run_reproduce, tmp_path):
    project = copy_project(tmp_path / "a é")
    assert run_reproduce(project) == (SNAKEMAKE_ARGUMENTS, True)
    assert run_reproduce(project) == (SNAKEMAKE_ARGUMENTS, False)
    project = shutil.copytree(project, tmp_path / "b")
    assert run_reproduce(project)[1]
    (project / "requirements.txt").write_text("numpy\n")
    assert run_reproduce(project)[1]


def test_killed_setup_restarts_from_scratch(run_reproduce, tmp_path):
    project = copy_project(tmp_path / "project")
    assert run_reproduce(project, kill="yes") == ("", True)
    assert (project / ".venv/half-installed").exists()
    assert run_reproduce(project) == (SNAKEMAKE_ARGUMENTS, True)
    assert not (project / ".venv/half-installed").exists()


@pytest.mark.parametrize("reply", ["y", "", None])
def test_latex_install_uses_sudo_only_after_confirmation(tmp_path, reply):
    project = copy_project(tmp_path / "project")
    bin_directory = tmp_path / "bin"
    bin_directory.mkdir()
    for name in (
        "bash",
        "cat",
        "cksum",
        "cp",
        "dirname",
        "mkdir",
        "rm",
        "touch",
        "uname",
    ):
        (bin_directory / name).symlink_to(shutil.which(name))
    stubs = {"python3": PYTHON_STUB, "sudo": '#!/bin/sh\necho sudo "$@"'}
    stubs |= dict.fromkeys(["apt-get", "snakemake"], "#!/bin/sh")
    for name, text in stubs.items():
        (bin_directory / name).write_text(text)
        (bin_directory / name).chmod(0o755)
    pty_master, pty_slave = pty.openpty()
    os.write(pty_master, f"{reply}\n".encode())
    process = subprocess.run(
        [project / "scripts/reproduce.sh"],
        # Bash takes EUID from the environment.
        env={"PATH": str(bin_directory), "CALLS": os.devnull, "EUID": "1000"},
        stdin=subprocess.DEVNULL if reply is None else pty_slave,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "apt-get install texlive-latex-recommended" in process.stderr
    assert ("sudo" in (project / "logs/setup.log").read_text()) == (reply == "y")
