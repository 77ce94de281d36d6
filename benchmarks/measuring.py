"""Shared helpers for timing, peak memory (read from Linux's /proc) and output."""

import multiprocessing
import re
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")

PROJECT_ROOT = Path(__file__).parents[1]


def time_call(function: Callable[..., Result], *args: object) -> tuple[float, Result]:
    """Return the wall-clock seconds and the result of `function(*args)`."""
    start = time.perf_counter()
    result = function(*args)
    return time.perf_counter() - start, result


def reset_peak_memory() -> None:
    Path("/proc/self/clear_refs").write_text("5")


def read_peak_memory_mb() -> float:
    """Return this process's peak resident set size since the last reset."""
    status = Path("/proc/self/status").read_text()
    kilobytes = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    return kilobytes / 1024


def run_in_subprocess(function: Callable[..., Result], *args: object) -> Result:
    """Return `function(*args)`, evaluated in a newly spawned interpreter."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def checkout_commit(commit: str, directory: Path) -> Path:
    """Clone the project at `commit` into the new `directory`, and return its path."""
    subprocess.run(["git", "clone", "--quiet", PROJECT_ROOT, directory], check=True)
    subprocess.run(["git", "-C", directory, "checkout", "--quiet", commit], check=True)
    return directory


def iter_panel_datasets(group: str) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield (name, X, y) for each data set in one group of config/panel.csv."""
    from ensemble_boundaries.datasets.panel import load_panel_dataset, read_panel

    for entry in read_panel(PROJECT_ROOT / "config/panel.csv"):
        if entry.half == group:
            yield entry.name, *load_panel_dataset(entry)


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Print a Markdown table, flushing each row as soon as it is available."""
    print(f"\n{title}\n")
    alignments = ["---"] + ["--:"] * (len(header) - 1)
    for row in chain([header, alignments], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
