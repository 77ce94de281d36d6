"""Rerun the published protocol, and compare changed verdicts with their recurrence.

Usage: recurrence.py [SEED ...]

Each seed starts in an empty directory and takes as long as a default run. The verdicts
are written to data/reference/reruns.csv, which the report reads, and its checksum is
refreshed.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measuring import PROJECT_ROOT, print_table

from ensemble_boundaries.provenance import reference_files
from ensemble_boundaries.utils.errors import InputError

REFERENCE = PROJECT_ROOT / reference_files.REFERENCE_DIRECTORY
RERUNS_FILE = "reruns.csv"
DEFAULT_SEEDS = ["201"]


def rerun_protocol(seed: str) -> pd.DataFrame:
    """Return one rerun's verdicts, and whether its `verify` target succeeded."""
    with tempfile.TemporaryDirectory() as directory:
        command = [sys.executable, "-m", "snakemake", "verify"]
        command += ["--cores", "all", "--quiet", "all"]
        command += ["--snakefile", str(PROJECT_ROOT / "Snakefile")]
        command += ["--directory", directory]
        command += ["--config", "proben1_source=packaged", f"seed={seed}"]
        return_code = subprocess.run(command).returncode
        verdicts = pd.read_csv(Path(directory, "results/tables/verdicts.csv"))
    verdicts = verdicts[["claim", "basis", "verdict", "estimate"]]
    return verdicts.assign(verified=return_code == 0, rerun=f"seed {seed}")


def print_changes(reruns: pd.DataFrame, published: pd.DataFrame) -> None:
    published = published[["claim", "basis", "verdict", "recurrence", "marginal"]]
    merged = reruns.merge(published.rename(columns={"verdict": "published"}))
    rows = []
    for name, verdicts in merged.groupby("rerun", sort=False):
        changed = verdicts[verdicts.verdict != verdicts.published]
        changed_names = ", ".join(changed.claim + " " + changed.basis)
        expected_changes = f"{(1 - verdicts.recurrence).sum():.1f}"
        n_not_marginal = (~changed.marginal).sum()
        is_verified = verdicts.verified.all()
        rows.append(
            [name, is_verified, expected_changes, changed_names, n_not_marginal]
        )
    header = ["Rerun", "Verified", "Expected changes", "Changed", "Not marginal"]
    print_table("Reruns", header, rows)


def write_reruns(reruns: pd.DataFrame) -> None:
    """Replace the published table of reruns, and its checksum."""
    reruns.to_csv(REFERENCE / RERUNS_FILE, index=False, lineterminator="\n")
    reference_files.write_reference_checksums(PROJECT_ROOT, [RERUNS_FILE])


if __name__ == "__main__":
    try:
        reference_files.check_reference_directory(PROJECT_ROOT)
    except InputError as error:
        sys.exit(str(error))
    published = pd.read_csv(REFERENCE / "verdicts.csv")
    seeds = sys.argv[1:] or DEFAULT_SEEDS
    reruns = pd.concat(rerun_protocol(seed) for seed in seeds)
    write_reruns(reruns)
    print_changes(reruns, published)
