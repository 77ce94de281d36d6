"""Time the build with `training=published`, in an empty directory for each run."""

import statistics
import subprocess
import sys
import tempfile

from measuring import PROJECT_ROOT, print_table, time_call

N_RUNS = 3


def run_build() -> None:
    with tempfile.TemporaryDirectory() as directory:
        command = [sys.executable, "-m", "snakemake", "--cores", "2"]
        command += ["--snakefile", str(PROJECT_ROOT / "Snakefile")]
        command += ["--directory", directory, "--config", "training=published"]
        subprocess.run(command, check=True, capture_output=True)


if __name__ == "__main__":
    seconds = [time_call(run_build)[0] for _ in range(N_RUNS)]
    row = [N_RUNS, f"{statistics.median(seconds):.0f}", f"{max(seconds):.0f}"]
    header = ["Runs", "Median (s)", "Longest (s)"]
    print_table("The build with no training, on 2 cores", header, [row])
