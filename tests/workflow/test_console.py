"""The logger plugin, on synthetic records and in Snakemake."""

import base64
import io
import logging
import re
import subprocess
import sys
import threading

import pytest
from helpers import make_responder
from snakemake.settings.enums import Quietness
from snakemake.settings.types import OutputSettings
from snakemake_interface_logger_plugins.common import LogEvent

from ensemble_boundaries.cli.launcher import build_snakemake_command
from snakemake_logger_plugin_ensemble_boundaries import LogHandler
from snakemake_logger_plugin_ensemble_boundaries.progress import ProgressLines

TIMEOUT_SECONDS = 60


class Terminal(io.StringIO):
    def isatty(self):
        return True


def create_handler(**settings):
    return LogHandler(OutputSettings(**settings), None)


def send_record(handler, message="", level=logging.INFO, **fields):
    handler.handle(logging.makeLogRecord({"msg": message, "levelno": level} | fields))


def start_job(handler, job_id, rule="train", logs=("logs/train.log",)):
    send_record(handler, "Job stats:", event=LogEvent.RUN_INFO)
    send_record(
        handler, event=LogEvent.JOB_INFO, jobid=job_id, rule_name=rule, log=logs
    )


def finish_job(handler, job_id, total):
    send_record(handler, "Finished jobid", event=LogEvent.JOB_FINISHED, job_id=job_id)
    send_record(handler, event=LogEvent.PROGRESS, done=job_id, total=total)


def fail_job(handler, job_id, **fields):
    send_record(
        handler, "", logging.ERROR, event=LogEvent.JOB_ERROR, jobid=job_id, **fields
    )


def run_reproduce(directory, *arguments):
    """Run the command of `reproduce`, with stderr merged into `stdout`."""
    return subprocess.run(
        build_snakemake_command(arguments, quick=False),
        cwd=directory,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_many_short_jobs_give_two_lines(capsys):
    handler = create_handler()
    for job_id in range(1, 301):
        start_job(handler, job_id)
        send_record(handler, "Select jobs to execute...")
        finish_job(handler, job_id, total=300)
    handler.close()
    first_line, last_line = capsys.readouterr().err.splitlines()
    assert first_line.startswith("  0 %")
    assert last_line.startswith("100 %  300 of 300 jobs")


def test_lines_continue_while_no_job_finishes(monkeypatch):
    assert ProgressLines.interval_seconds < 60
    monkeypatch.setattr(ProgressLines, "interval_seconds", 0.001)
    line_count = threading.Semaphore(0)

    class Log(io.StringIO):
        def write(self, text):
            if text.endswith("elapsed; running train (2), plot (1)"):
                line_count.release()

    display = ProgressLines(Log())
    display.set_running_rules(["train", "plot", "train"])
    has_lines = all(line_count.acquire(timeout=TIMEOUT_SECONDS) for _ in range(3))
    display.close()
    assert has_lines


def test_terminal_gets_one_bar_below_warnings(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    handler = create_handler()
    for job_id in (1, 2, 3):
        start_job(handler, job_id)
        finish_job(handler, job_id, total=4)
    send_record(handler, "Low on disk space", logging.WARNING)
    handler.close()
    lines = terminal.getvalue().split("\n")
    warning, bar, remainder = (line.rpartition("\r")[2] for line in lines)
    assert warning == "Low on disk space"
    assert re.match(r" 75 % .+ 3 of 4 jobs, [\d:]+ elapsed", bar)
    assert remainder == ""


@pytest.mark.parametrize(
    "settings",
    [
        {"dryrun": True},
        {"verbose": True},
        {"printshellcmds": True},
        {"debug_dag": True},
        {"show_failed_logs": True},
        {"quiet": {Quietness.ALL}},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_options_leave_console_to_snakemake(capsys, settings):
    handler = create_handler(**settings)
    start_job(handler, 1)
    fail_job(handler, 1)
    handler.close()
    assert not handler.writes_to_stream
    assert capsys.readouterr() == ("", "")


def test_messages_before_run_pass_unless_routine(capsys):
    handler = create_handler()
    send_record(handler, "Using shell: /bin/bash")
    send_record(handler, "Provided cores: 2", event=LogEvent.RESOURCES_INFO)
    send_record(handler, "Command: snakemake", event=LogEvent.WORKFLOW_STARTED)
    send_record(handler, "Congratulations")
    handler.close()
    assert capsys.readouterr().err == "Congratulations\n"


@pytest.mark.parametrize(
    ("error", "is_printed"), [("exit status 1.", False), ("exit status 137.", True)]
)
def test_failure_is_reported_once(capsys, error, is_printed):
    handler = create_handler(quiet={Quietness.PROGRESS})
    start_job(handler, 1)
    send_record(handler, error, logging.ERROR, event=LogEvent.ERROR)
    fail_job(handler, 1)
    fail_job(handler, 1)
    handler.close()
    expected = [error] if is_printed else []
    expected.append("Rule train failed. Its log is logs/train.log")
    assert capsys.readouterr().err.splitlines() == expected


def test_cluster_failure_shows_end_of_log(capsys, write_file):
    log_path = write_file("1\n2\n3\n\nError in train: no data\n\n", "train.log")
    handler = create_handler(quiet={Quietness.PROGRESS})
    start_job(handler, 1, logs=[str(log_path)])
    fail_job(handler, 1, rule_msg="The job's status is FAILED.")
    handler.close()
    assert capsys.readouterr().err.splitlines() == [
        "2",
        "3",
        "Error in train: no data",
        "The job's status is FAILED.",
        f"Rule train failed. Its log is {log_path}",
    ]


def test_import_adds_no_library_to_snakemake():
    program = """
import sys, snakemake_interface_logger_plugins.registry
loaded = set(sys.modules)
import snakemake_logger_plugin_ensemble_boundaries
print(*(set(sys.modules) - loaded))"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["snakemake_logger_plugin_ensemble_boundaries"]


def test_failed_download_shows_cause_and_log_but_no_password(tmp_path, start_server):
    auth_headers = []

    def record_and_respond(request):
        auth_headers.append(request.headers["Authorization"])
        make_responder(b"<html></html>")(request)

    url = start_server(record_and_respond).replace("//", "//me:s3cr3t%402@")
    arguments = ["data/proben1/cancer.csv", "--config", f"proben1_source={url}"]
    process = run_reproduce(tmp_path, *arguments)
    assert process.returncode
    assert process.stdout.count("wrong checksum") == 1
    (log_path,) = re.findall(r"Rule proben1 failed. Its log is (.*)", process.stdout)
    assert "wrong checksum" in (tmp_path / log_path).read_text()
    assert len(process.stdout.splitlines()) < 20
    assert not list(tmp_path.glob("**/cancer.csv"))

    # Without `--quiet host`, Snakemake prints and logs its command line.
    verbose = run_reproduce(tmp_path, *arguments, "--verbose", "--quiet", "reason")
    assert "rule proben1:" in verbose.stdout
    assert "proben1_source=http://127.0.0.1" in verbose.stdout

    assert set(auth_headers) == {f"Basic {base64.b64encode(b'me:s3cr3t@2').decode()}"}
    assert "s3cr3t" not in process.stdout + verbose.stdout
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"s3cr3t" in path.read_bytes()]
