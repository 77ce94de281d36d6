"""Predict a run's time on more cores, from the measured times of its jobs.

Usage: schedule.py DIRECTORY

DIRECTORY holds a finished run of the default config. The prediction takes each job's
time from its `benchmark:` file, and assumes that jobs do not slow each other.
"""

import heapq
import io
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pandas as pd
from measuring import PROJECT_ROOT, print_table

CORE_COUNTS = (2, 8, 32)
# This runs one repeat twice, for one epoch, and prints the first one's extra cost.
START_UP_SCRIPT = """
import os, sys, time
from dataclasses import replace
from pathlib import Path
from ensemble_boundaries.experiments.trials import TrialRunner
from ensemble_boundaries.utils.seeds import Seed
from ensemble_boundaries_workflow.plan import create_plan

root, study, group, data_path = sys.argv[1:]
plan = create_plan({}, Path(root))
(cache,) = Path(".snakemake/xla").iterdir()
os.environ["TF_XLA_FLAGS"] = f"--tf_xla_persistent_cache_directory={cache}"
end_times = []
for _ in range(2):
    runner = TrialRunner(study, 1, plan.config["members"], Seed(0), data_path)
    for trial in plan.trials[study][group]:
        schedule = tuple(replace(step, epochs=1) for step in trial.schedule)
        list(runner.run(replace(trial, schedule=schedule)))
    end_times.append(time.process_time())
print(end_times[0] - (end_times[1] - end_times[0]))
"""


def read_usage(directory: Path) -> pd.DataFrame:
    """Read each job's elapsed time (s) and peak memory (MB), indexed by its name."""
    records = {}
    for path in directory.glob("logs/benchmarks/*.tsv"):
        measured = pd.read_csv(path, sep="\t").iloc[0]
        # Snakemake samples the processor time at intervals, and so misses a job's end.
        seconds = measured.s
        records[path.stem] = {"seconds": seconds, "memory": measured.max_rss}
    return pd.DataFrame.from_dict(records, orient="index")


def read_dependencies(directory: Path) -> dict[str, set[str]]:
    """Return the jobs that each job waits for, by the names of their logs."""
    command = [sys.executable, "-m", "snakemake", "--detailed-summary"]
    command += ["--snakefile", PROJECT_ROOT / "Snakefile", "--directory", directory]
    summary = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)
    table = pd.read_csv(io.StringIO(summary[summary.index("output_file") :]), sep="\t")
    job_names = [Path(log).stem for log in table["log-file(s)"]]
    producers = dict(zip(table.output_file, job_names, strict=True))
    return {
        name: {producers[path] for path in inputs.split(",") if path in producers}
        for name, inputs in zip(job_names, table["input-file(s)"], strict=True)
    }


def simulate_run(
    seconds: pd.Series, dependencies: dict[str, set[str]], n_cores: int
) -> float:
    """Return the time of a run in which a free core takes the longest ready job."""
    sorter = TopologicalSorter(dependencies)
    sorter.prepare()
    clock = 0.0
    ready_jobs = []
    running_jobs = []
    while sorter.is_active():
        ready_jobs = sorted([*ready_jobs, *sorter.get_ready()], key=seconds.get)
        while ready_jobs and len(running_jobs) < n_cores:
            job = ready_jobs.pop()
            heapq.heappush(running_jobs, (clock + seconds[job], job))
        clock, finished_job = heapq.heappop(running_jobs)
        sorter.done(finished_job)
    return clock


def measure_start_up(directory: Path, study: str, group: str) -> float:
    """Measure a training job's imports, and its loading of each compiled shape."""
    data_paths = [
        *directory.glob(f"data/proben1/{group}.csv"),
        *directory.glob(f"data/{group}/*/1-*.npz"),
        "",
    ]
    command = [sys.executable, "-c", START_UP_SCRIPT, PROJECT_ROOT, study, group]
    output = subprocess.check_output(
        [*command, data_paths[0]], cwd=directory, stderr=subprocess.DEVNULL
    )
    return float(output)


def print_predictions(directory: Path) -> None:
    """Print the predicted times, and the cost of the training jobs."""
    dependencies = read_dependencies(directory)
    usage = read_usage(directory).loc[list(dependencies)]
    total = usage.seconds.sum()
    times = {n: simulate_run(usage.seconds, dependencies, n) for n in CORE_COUNTS}
    times["critical path"] = simulate_run(usage.seconds, dependencies, len(usage))
    rows = [
        [cores, round(time), f"{total / time:.1f}"] for cores, time in times.items()
    ]
    title = f"Predicted from {len(usage)} jobs, which took {total:.0f} s"
    print_table(title, ["Cores", "Seconds", "Speed-up"], rows)

    training = usage.filter(like="train_study.", axis=0)
    rows = []
    for (study, group), jobs in training.groupby(
        lambda name: tuple(name.split(".")[1:3])
    ):
        start_up = measure_start_up(directory, study, group)
        values = (jobs.seconds.sum(), jobs.seconds.max(), jobs.memory.max())
        rows.append([study, group, len(jobs), *map(round, values), round(start_up, 1)])
    header = ["Study", "Group", "Jobs", "Total (s)", "Longest (s)", "Memory (MB)"]
    print_table("Training jobs", [*header, "Start-up of each (s)"], rows)


if __name__ == "__main__":
    print_predictions(Path(sys.argv[1]).absolute())
