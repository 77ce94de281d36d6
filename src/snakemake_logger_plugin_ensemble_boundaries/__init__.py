"""The Snakemake logger plugin `ensemble-boundaries`: progress, warnings and failures.

Every Snakemake command imports this package, so it imports only what Snakemake already
has. It writes no file, and Snakemake's own log still gets every record.
"""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

if TYPE_CHECKING:
    from .progress import ProgressDisplay

# These messages have no event. If Snakemake rewords one, it is merely printed again.
_ROUTINE_PREFIXES = (
    "Assuming unrestricted shared filesystem",
    "Using shell",
    "Conda environments: ignored",
    "Exiting because a job execution failed",
)
# A script that exits with this status has printed the cause itself.
_SCRIPT_FAILURE = "exit status 1."
_LOG_TAIL_LENGTH = 3


class _Job(NamedTuple):
    rule: str
    log_paths: list[str]


class LogHandler(LogHandlerBase):
    """Replace Snakemake's account of each job with a display of the run's progress.

    Until Snakemake announces the jobs of a run, its messages pass through. So `--dag`,
    `--summary`, `--lint` and the like keep their output.
    """

    writes_to_file = False
    has_filter = True
    has_formatter = False
    needs_rulegraph = False

    def __post_init__(self) -> None:
        self._quiet = {str(kind) for kind in self.common_settings.quiet or ()}
        self._has_run_started = False
        self._has_error_preceded = False
        self._running_jobs: dict[int, _Job] = {}
        self._display: ProgressDisplay | None = None

    @property
    def writes_to_stream(self) -> bool:
        """Whether to replace Snakemake's console handler, or leave it in place."""
        settings = self.common_settings
        return not (
            settings.dryrun
            or settings.verbose
            or settings.printshellcmds
            or settings.debug_dag
            or settings.show_failed_logs
            or "all" in self._quiet
        )

    def emit(self, record: logging.LogRecord) -> None:
        """Update the display with a record, or print or drop it.

        Parameters
        ----------
        record : LogRecord
            Snakemake's record, whose `event` determines its other fields.
        """
        if not self.writes_to_stream:
            return
        try:
            self._dispatch(record)
        except Exception:
            # An exception would end the thread that delivers all later records.
            self.handleError(record)

    def close(self) -> None:
        """End the display, if there is one."""
        if self._display is not None:
            self._display.close()
            self._display = None
        super().close()

    def _dispatch(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        match fields.get("event"):
            case LogEvent.RUN_INFO:
                self._has_run_started = True
            case LogEvent.JOB_INFO:
                job = _Job(fields["rule_name"], fields["log"] or [])
                self._running_jobs[fields["jobid"]] = job
                self._show_running_jobs()
            case LogEvent.JOB_FINISHED:
                self._running_jobs.pop(fields["job_id"], None)
                self._show_running_jobs()
            case LogEvent.JOB_ERROR if fields["jobid"] in self._running_jobs:
                job = self._running_jobs.pop(fields["jobid"])
                self._print_failure(job, fields.get("rule_msg"))
                self._show_running_jobs()
            case LogEvent.JOB_ERROR if self._has_run_started:
                # Snakemake repeats each failure at the end of the run.
                pass
            case LogEvent.PROGRESS if self._display is not None:
                self._display.set_job_counts(fields["done"], fields["total"])
            case LogEvent.ERROR:
                self._has_error_preceded = True
                if not (self._running_jobs and _SCRIPT_FAILURE in record.getMessage()):
                    self._print(self.format(record))
            case event:
                is_description = event is None and not self._has_run_started
                is_routine = record.getMessage().startswith(_ROUTINE_PREFIXES)
                is_warning = record.levelno >= logging.WARNING
                if (is_description or is_warning) and not is_routine:
                    self._print(self.format(record))

    def _show_running_jobs(self) -> None:
        if "progress" in self._quiet:
            return
        if self._display is None:
            from .progress import create_display

            self._display = create_display(sys.stderr)
        rules = [job.rule for job in self._running_jobs.values()]
        self._display.set_running_rules(rules)

    def _print_failure(self, job: _Job, executor_message: str | None) -> None:
        lines = []
        # A job on a cluster cannot print to this console, and raises no error here.
        if not self._has_error_preceded:
            for path in job.log_paths:
                lines += _read_last_lines(Path(path))
        self._has_error_preceded = False
        if executor_message:
            lines.append(executor_message)
        summary = f"Rule {job.rule} failed."
        if job.log_paths:
            summary += f" Its log is {', '.join(job.log_paths)}"
        self._print("\n".join([*lines, summary]))

    def _print(self, message: str) -> None:
        if self._display is None:
            print(message, file=sys.stderr, flush=True)
        else:
            self._display.print_message(message)


def _read_last_lines(path: Path) -> list[str]:
    """Read the last lines of a log that are not blank, or none if it is unreadable."""
    try:
        text = path.read_text("utf-8", errors="replace")
    except OSError:
        return []
    lines = [line for line in text.splitlines() if line.strip()]
    return lines[-_LOG_TAIL_LENGTH:]
