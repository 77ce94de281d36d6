import os
import resource
import stat
import subprocess
import sys

import pytest

from ensemble_boundaries.analysis.output_files import write_output_file

WRITE_SCRIPT = """
import sys
from pathlib import Path
from ensemble_boundaries.analysis.output_files import write_output_file
from ensemble_boundaries.cli.messages import print_messages
write_output_file(Path(sys.argv[1]), b"new")
print_messages(["message"], Path(sys.argv[1]))
"""


@pytest.fixture
def existing_path(tmp_path):
    path = tmp_path / "existing.csv"
    path.write_bytes(b"old")
    return path


def test_mode_is_preserved(existing_path):
    existing_path.chmod(0o600)
    write_output_file(existing_path, b"new")
    assert existing_path.read_bytes() == b"new"
    assert stat.S_IMODE(existing_path.stat().st_mode) == 0o600


@pytest.mark.parametrize("make_link", [os.symlink, os.link])
def test_link_is_written_through(existing_path, make_link):
    link_path = existing_path.with_name("link.csv")
    make_link(existing_path, link_path)
    write_output_file(link_path, b"new")
    assert existing_path.read_bytes() == b"new"
    assert link_path.samefile(existing_path)


def test_pipe_receives_the_content(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_output_file(path, b"new")
        assert reader.read() == b"new"
    assert path.is_fifo()


def test_redirected_standard_output_is_appended_to_without_messages(existing_path):
    command = [sys.executable, "-c", WRITE_SCRIPT, "/dev/stdout"]
    with existing_path.open("ab") as stdout:
        result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE)
    assert existing_path.read_bytes() == b"oldnew"
    assert result.stderr == b"message\n"


def test_failed_write_names_the_file_and_preserves_it(existing_path):
    result = subprocess.run(
        [sys.executable, "-B", "-c", WRITE_SCRIPT, existing_path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1)),
        capture_output=True,
        text=True,
    )
    assert f"cannot write {existing_path}: File too large" in result.stderr
    assert existing_path.read_bytes() == b"old"
    assert list(existing_path.parent.iterdir()) == [existing_path]
