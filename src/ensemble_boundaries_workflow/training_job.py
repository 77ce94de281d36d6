"""Run the scripts that use TensorFlow as jobs."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from ensemble_boundaries.provenance import cache_keys

from .job import Job, run_job
from .types import ScriptContext


@contextmanager
def run_training_job(snakemake: ScriptContext) -> Iterator[Job]:
    """Extend `run_job` with a cache in which the jobs share what XLA compiles.

    Each machine has its own cache, since the code is specific to the processor.

    Parameters
    ----------
    snakemake : ScriptContext
        The script's `snakemake` object.

    Yields
    ------
    Job
    """
    machine_digest = cache_keys.compute_digest(
        platform.node(), psutil.boot_time(), cache_keys.get_library_versions()
    )
    cache_directory = f".snakemake/xla/{machine_digest}"
    os.environ["TF_XLA_FLAGS"] = (
        f"--tf_xla_persistent_cache_directory={cache_directory}"
    )
    with run_job(snakemake) as job:
        yield job
