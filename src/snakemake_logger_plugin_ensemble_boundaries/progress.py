"""Show a run's progress: as a bar on a terminal, and otherwise as periodic lines."""

import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from typing import TextIO

from tqdm import tqdm


class ProgressDisplay(ABC):
    """The progress of a run, which a thread draws at an interval until `close`.

    It estimates no remaining time, since jobs take from a second to minutes.

    Parameters
    ----------
    stream : TextIO
        Where to draw.
    """

    interval_seconds: float

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._start_time = time.monotonic()
        # Snakemake reports the total only when the first job finishes.
        self._job_counts: tuple[int, int] | None = None
        self._running_rules: list[str] = []
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._draw_until_closed, daemon=True)
        self._draw()
        self._thread.start()

    def set_job_counts(self, finished_count: int, total_count: int) -> None:
        """Set the progress.

        Parameters
        ----------
        finished_count, total_count : int
            Numbers of finished jobs, and of all jobs of the run.
        """
        self._job_counts = (finished_count, total_count)

    def set_running_rules(self, rules: list[str]) -> None:
        """Set the jobs that are running.

        Parameters
        ----------
        rules : list of str
            The rule of each job.
        """
        self._running_rules = rules

    def print_message(self, message: str) -> None:
        """Print a message on lines of its own.

        Parameters
        ----------
        message : str
            The text.
        """
        tqdm.write(message, file=self._stream)

    def close(self) -> None:
        """Stop the thread, and draw the final state."""
        self._closed.set()
        self._thread.join()
        self._draw()

    def _draw_until_closed(self) -> None:
        while not self._closed.wait(self.interval_seconds):
            self._draw()

    def _compute_percentage(self) -> int:
        finished_count, total_count = self._job_counts or (0, 1)
        return 100 * finished_count // total_count

    def _format_status(self) -> str:
        elapsed = tqdm.format_interval(time.monotonic() - self._start_time)
        if self._job_counts is None:
            return f"{elapsed} elapsed"
        finished_count, total_count = self._job_counts
        return f"{finished_count} of {total_count} jobs, {elapsed} elapsed"

    @abstractmethod
    def _draw(self) -> None: ...


class ProgressBar(ProgressDisplay):
    """One line of a terminal, which is redrawn.

    Parameters
    ----------
    stream : TextIO
        The terminal.
    """

    interval_seconds = 0.5

    def __init__(self, stream: TextIO) -> None:
        self._bar = tqdm(
            total=100,
            file=stream,
            bar_format="{n:3d} % {bar} {desc}",
            dynamic_ncols=True,
        )
        super().__init__(stream)

    def close(self) -> None:
        """Stop the thread, draw the final state and end the line."""
        super().close()
        self._bar.close()

    def _draw(self) -> None:
        self._bar.n = self._compute_percentage()
        self._bar.set_description_str(self._format_status())


class ProgressLines(ProgressDisplay):
    """Lines for a log file, which also name the rules that are running."""

    interval_seconds = 30

    def _draw(self) -> None:
        line = f"{self._compute_percentage():3d} %  {self._format_status()}"
        counts = Counter(self._running_rules)
        if counts:
            running = ", ".join(f"{rule} ({count})" for rule, count in counts.items())
            line += f"; running {running}"
        self.print_message(line)
        self._stream.flush()


def create_display(stream: TextIO) -> ProgressDisplay:
    """Start the display that suits a stream.

    Parameters
    ----------
    stream : TextIO
        Where to draw.

    Returns
    -------
    ProgressDisplay
    """
    return ProgressBar(stream) if stream.isatty() else ProgressLines(stream)
