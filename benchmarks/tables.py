"""Time `load_table` against pandas, and the commands against the previous release.

Each command runs in a new process and a new directory, so its time includes start-up.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import (
    checkout_commit,
    print_table,
    read_peak_memory_mb,
    reset_peak_memory,
    run_in_subprocess,
    time_call,
)

from ensemble_boundaries.datasets import load_table

ROOT = Path(__file__).parents[1]
BASELINE_COMMIT = "81d0f89"
CLI = [sys.executable, "-c", "from ensemble_boundaries.cli import main; main()"]
N_RUNS = 3

CommandTimer = Callable[[Path, str, Path], dict[str, float]]


def make_numeric_frame(n_rows: int, n_features: int) -> pd.DataFrame:
    """Generate uniform features and a binary target, `kind`."""
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1, 1, (n_rows, n_features)).round(5)
    scores = inputs[:, 0] + inputs[:, 1] * inputs[:, 2] + rng.normal(0, 0.2, n_rows)
    frame = pd.DataFrame(inputs).add_prefix("x")
    return frame.assign(kind=np.where(scores > 0, "yes", "no"))


def make_mixed_frame(n_rows: int, n_features: int) -> pd.DataFrame:
    """Generate a table with IDs, quoted names, dates, text and missing values."""
    rng = np.random.default_rng(1)
    frame = make_numeric_frame(n_rows, n_features - 5)
    frame["x1"] = frame.x1.mask(rng.random(n_rows) < 0.1)
    dates = pd.to_datetime(rng.integers(15_000, 20_000, n_rows), unit="D")
    extra_columns = {
        "customer_id": rng.permutation(n_rows) * 7,
        "name": [f"Family {index}, Mr" for index in range(n_rows)],
        "opened": dates.strftime("%Y-%m-%d"),
        "region": rng.choice(["north", "south", "east", "west"], n_rows),
        "plan": rng.choice(["basic", "plus", "family"], n_rows),
    }
    return pd.concat([pd.DataFrame(extra_columns), frame], axis=1)


FRAME_FACTORIES = {"numbers": make_numeric_frame, "mixed": make_mixed_frame}


def write_table(directory: Path, kind: str, n_rows: int, n_features: int) -> Path:
    """Write a table unless it exists. Its file name is its label in the output."""
    path = directory / f"{kind}, {n_rows:,} × {n_features}.csv"
    if not path.exists():
        FRAME_FACTORIES[kind](n_rows, n_features).to_csv(path, index=False)
    return path


def benchmark_reader(path: Path) -> list[str]:
    """Return a result row: the times of both readers, and `load_table`'s memory."""
    warnings.simplefilter("ignore")
    reset_peak_memory()
    load_table(path)
    peak_memory_mb = read_peak_memory_mb()
    seconds = []
    pandas_seconds = []
    for _ in range(N_RUNS):
        seconds.append(time_call(load_table, path)[0])
        pandas_seconds.append(time_call(pd.read_csv, path)[0])
    timings = format_timings(seconds, pandas_seconds)
    return [path.stem, *timings, f"{peak_memory_mb:,.0f}"]


def format_timings(seconds: list[float], baseline_seconds: list[float]) -> list[str]:
    """Format the two median times and their ratio."""
    median = np.median(seconds)
    baseline_median = np.median(baseline_seconds)
    ratio = median / baseline_median
    return [f"{median:.3g}", f"{baseline_median:.3g}", f"{ratio:.2f}"]


def time_command(source: Path, directory: str, *arguments: object) -> float:
    """Return the seconds that a command takes with `source` as its PYTHONPATH."""
    environment = os.environ | {"PYTHONPATH": str(source)}
    run_command = partial(
        subprocess.run, check=True, cwd=directory, env=environment, capture_output=True
    )
    seconds, _ = time_call(run_command, [*CLI, *arguments])
    return seconds


def time_analyse(source: Path, directory: str, table: Path) -> dict[str, float]:
    return {"analyse": time_command(source, directory, "analyse", table)}


def time_fit_predict(source: Path, directory: str, table: Path) -> dict[str, float]:
    time_in_directory = partial(time_command, source, directory)
    return {
        "fit": time_in_directory("fit", table, "--model", "m"),
        "predict": time_in_directory("predict", "m", table, "--output", "p.csv"),
    }


def compare_with_baseline(
    baseline_source: Path, time_commands: CommandTimer, table: Path, n_runs: int
) -> Iterator[list[str]]:
    """Yield a result row per command, alternating current and baseline runs."""
    current_runs = []
    baseline_runs = []
    runs_by_source = {ROOT / "src": current_runs, baseline_source: baseline_runs}
    for _ in range(n_runs):
        for source, runs in runs_by_source.items():
            with tempfile.TemporaryDirectory() as directory:
                runs.append(time_commands(source, directory, table))
    for command in current_runs[0]:
        seconds = [run[command] for run in current_runs]
        baseline_seconds = [run[command] for run in baseline_runs]
        yield [f"`{command}`, {table.stem}", *format_timings(seconds, baseline_seconds)]


def benchmark_commands(directory: Path) -> Iterator[list[str]]:
    """Yield the result rows of `analyse`, `fit` and `predict`."""
    baseline_source = checkout_commit(BASELINE_COMMIT, directory / "baseline") / "src"
    for source in (ROOT / "src", baseline_source):
        compileall.compile_dir(source, quiet=1)
    cases = [
        (time_analyse, write_table(directory, "numbers", 200, 20), N_RUNS),
        (time_analyse, write_table(directory, "numbers", 5000, 20), 1),
        (time_fit_predict, write_table(directory, "numbers", 200, 20), N_RUNS),
        (time_fit_predict, write_table(directory, "numbers", 100_000, 30), 1),
    ]
    for time_commands, table, n_runs in cases:
        yield from compare_with_baseline(baseline_source, time_commands, table, n_runs)


def main(directory: Path) -> None:
    paths = [
        write_table(directory, "numbers", 400, 50),
        write_table(directory, "numbers", 200_000, 50),
        write_table(directory, "mixed", 200_000, 50),
    ]
    header = ["Table", "Ours (s)", "pandas (s)", "Ratio", "Peak memory (MB)"]
    rows = (run_in_subprocess(benchmark_reader, path) for path in paths)
    print_table("`load_table` against `pandas.read_csv`", header, rows)

    header = ["Command", "Now (s)", f"At `{BASELINE_COMMIT}` (s)", "Ratio"]
    print_table("The commands", header, benchmark_commands(directory))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory))
