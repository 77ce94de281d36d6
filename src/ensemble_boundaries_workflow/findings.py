"""End a run that built the report with its findings."""

import atexit
from pathlib import Path

from .paths import ANSWER, REPORT


def print_findings_if_built(start_time: float) -> None:
    """Print the findings and the report's path at exit, if this run built the report.

    A logger plugin writes from another thread, which has stopped by then.

    Parameters
    ----------
    start_time : float
        When the run started, in seconds since the epoch.
    """
    report_path = Path(REPORT)
    if report_path.exists() and report_path.stat().st_mtime >= start_time:
        findings = Path(ANSWER).read_text("utf-8")
        atexit.register(print, f"{findings}\nThe report is {report_path.absolute()}")
