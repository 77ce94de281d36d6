"""Time clean workflow runs and prediction, against another commit.

Usage: workflow.py [COMMIT [TARGET ...]]

Both commits run in the same Python environment.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import PROJECT_ROOT, checkout_commit, print_table, time_call

DEFAULT_BASELINE_COMMIT = "acaee97"
DEFAULT_TARGETS = ["predicting", "figures", "all"]
PREDICTION_SCRIPT = """
import timeit, numpy as np
from ensemble_boundaries.networks import MLP, Ensemble, nguyen_widrow
rng = np.random.default_rng(0)
inputs = rng.normal(size=(30_000, 2))
chain = [Ensemble(MLP(), nguyen_widrow(inputs, h, 50, rng), 2) for h in range(1, 11)]
print(min(timeit.repeat(
    lambda: [ensemble.outputs(inputs).shape for ensemble in chain], number=1
)) / 10)
"""


def run_python(project: Path, *args: object, **env: str) -> str:
    """Run Python with the sources of `project` on its path, and return its stdout."""
    env |= {"PYTHONPATH": str(project / "src")}
    command = [sys.executable, *map(str, args)]
    return subprocess.check_output(
        command, env=os.environ | env, stderr=subprocess.DEVNULL, text=True
    )


def time_target(project: Path, target: str, directory: Path) -> float:
    """Return the seconds for a Snakemake target, or for "predicting"."""
    if target == "predicting":
        single_thread_env = {"TF_NUM_INTRAOP_THREADS": "1", "OMP_NUM_THREADS": "1"}
        return float(run_python(project, "-c", PREDICTION_SCRIPT, **single_thread_env))
    args = ["-m", "snakemake", target]
    args += ["--snakefile", project / "Snakefile", "--directory", directory]
    args += ["--cores", "all", "--config", "proben1_source=packaged"]
    seconds, _ = time_call(run_python, project, *args)
    return seconds


def compare_with_commit(commit: str, targets: list[str]) -> None:
    """Print the time of each target."""
    rows = []
    with tempfile.TemporaryDirectory() as temporary_directory:
        scratch = Path(temporary_directory)
        baseline = checkout_commit(commit, scratch / "baseline")
        for target in targets:
            runs = scratch / target
            baseline_seconds = time_target(baseline, target, runs / "baseline")
            seconds = time_target(PROJECT_ROOT, target, runs / "current")
            speedup = f"{baseline_seconds / seconds:.2f}"
            rows.append([target, f"{seconds:.3g}", f"{baseline_seconds:.3g}", speedup])
    print_table("Workflow", ["Target", "Seconds", f"At {commit}", "Speed-up"], rows)


if __name__ == "__main__":
    commit, *targets = sys.argv[1:] or [DEFAULT_BASELINE_COMMIT]
    compare_with_commit(commit, targets or DEFAULT_TARGETS)
