"""Record the run's commit, config, software and data in `results/run.json`."""

import hashlib
import json
from pathlib import Path

from ensemble_boundaries.datasets.catalogue import make_data_source
from ensemble_boundaries.provenance.cache_keys import compute_file_digest
from ensemble_boundaries.provenance.result_files import read_result
from ensemble_boundaries.utils.types import Settings
from ensemble_boundaries_workflow.job import Job, run_job


def compute_gaussian_checksum(paths: list[str]) -> str:
    """Return one checksum of all the Gaussian sets, however the files divide them."""
    arrays = {}
    for path in paths:
        arrays.update(read_result(path))
    checksum = hashlib.sha256()
    for name in sorted(arrays):
        checksum.update(arrays[name].tobytes())
    return checksum.hexdigest()


def describe_training_data(job: Job) -> Settings:
    """Return the checksums, origins and sizes of the data that this run trained on."""
    checksums = {}
    sizes = {}
    datasets = job.params.datasets.items()
    for (name, dataset), path in zip(datasets, job.input.rows, strict=True):
        checksums[name] = compute_file_digest(path)
        sample = make_data_source(name, dataset).load(path, repeat=1)
        n_patterns, n_features = sample.inputs.shape
        n_class_1 = int((sample.classes == 1).sum())
        sizes[name] = {
            "patterns": n_patterns,
            "features": n_features,
            "class_1": n_class_1,
        }
    checksums["gaussian"] = compute_gaussian_checksum(job.input.gaussian)

    origins = {}
    for name, path in zip(job.params.proben1_names, job.input.origins, strict=True):
        origins[name] = Path(path).read_text("utf-8").strip()
    return {"checksums": checksums, "origins": origins, "sizes": sizes}


def describe_published_training(record: Settings) -> Settings:
    """Return the published run's data, and the software that trained it."""
    provenance_fields = ("commit", "version", "code", "packages", "processor")
    return {
        "note": "Nothing was trained. The results are built from the published rows.",
        "published_run": {name: record[name] for name in provenance_fields},
        **{name: record[name] for name in ("checksums", "origins", "sizes")},
    }


with run_job(snakemake) as job:
    config = json.loads(job.params.config)
    if config["training"] == "published":
        training = describe_published_training(job.read("published_record"))
    else:
        training = describe_training_data(job)
    record = {
        "commit": job.params.commit,
        "training": config["training"],
        "config": config,
        **job.params.software,
        **training,
        "trials": job.params.trials,
        "tables": [Path(path).stem for path in job.input.tables],
    }
    job.write(record=record)
