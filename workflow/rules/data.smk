# Get the data. Training reads the cached files, and data/ has copies to inspect.
from ensemble_boundaries.datasets.catalogue import DATA_SETS
from ensemble_boundaries_workflow import params as job_params
from ensemble_boundaries_workflow.inputs import Inputs
from ensemble_boundaries_workflow.keys import Keys
from ensemble_boundaries_workflow.plan import get_plan
from ensemble_boundaries_workflow.signatures import Unkeyed

plan = get_plan(config)
keys = Keys(plan, rules)
inputs = Inputs(plan, rules)

PROBEN1_PATTERN = "|".join(
    name for name, dataset in DATA_SETS.items() if dataset.kind == "proben1"
)


rule proben1:
    input:
        stamp=keys.stamp("proben1"),
    output:
        rows="results/runs/{run}/proben1/{key}/{dataset}.csv",
        origin="results/runs/{run}/proben1/{key}/{dataset}.origin.txt",
    log:
        "logs/proben1.{dataset}.{key}.{run}.log",
    benchmark:
        "logs/benchmarks/proben1.{dataset}.{key}.{run}.tsv"
    wildcard_constraints:
        dataset=PROBEN1_PATTERN,
    priority: 3
    # A cluster's nodes may have no network.
    localrule: True
    conda:
        "../envs/tools.yaml"
    params:
        pinned_checksum=lambda wildcards: DATA_SETS[wildcards.dataset].rows_sha256,
        source=Unkeyed(job_params.resolve_proben1_source(plan)),
        signature=keys.sign("proben1", "proben1.py"),
    script:
        "../scripts/proben1.py"


rule copy_proben1:
    input:
        rows=inputs.select_proben1("rows"),
        origin=inputs.select_proben1("origin"),
        stamp=keys.stamp("copy_proben1"),
    output:
        rows="data/proben1/{dataset}.csv",
        origin="data/proben1/{dataset}.origin.txt",
    log:
        "logs/copy_proben1.{dataset}.log",
    benchmark:
        "logs/benchmarks/copy_proben1.{dataset}.tsv"
    wildcard_constraints:
        dataset=PROBEN1_PATTERN,
    localrule: True
    conda:
        "../envs/tools.yaml"
    params:
        signature=keys.sign("copy_proben1", "copy_proben1.py"),
    script:
        "../scripts/copy_proben1.py"


rule gaussian_sets:
    input:
        stamp=keys.stamp("gaussian_sets"),
    output:
        sets="results/runs/{run}/gaussian_sets/{key}/{first}-{last}.npz",
    log:
        "logs/gaussian_sets.{first}-{last}.{key}.{run}.log",
    benchmark:
        "logs/benchmarks/gaussian_sets.{first}-{last}.{key}.{run}.tsv"
    priority: 3
    conda:
        "../envs/tools.yaml"
    params:
        seed=config["seed"],
        sizes=job_params.sort_keys(config["gaussian"]),
        signature=keys.sign("gaussian_sets", "gaussian_sets.py"),
    script:
        "../scripts/gaussian_sets.py"


rule copy_gaussian_sets:
    input:
        sets=inputs.find_gaussian_sets,
        stamp=keys.stamp("copy_gaussian_sets"),
    output:
        **inputs.get_gaussian_copy_paths(),
    log:
        "logs/copy_gaussian_sets.log",
    benchmark:
        "logs/benchmarks/copy_gaussian_sets.tsv"
    localrule: True
    conda:
        "../envs/tools.yaml"
    params:
        signature=keys.sign("copy_gaussian_sets", "copy_gaussian_sets.py"),
    script:
        "../scripts/copy_gaussian_sets.py"


rule read_own_table:
    input:
        stamp=keys.stamp("read_own_table"),
    output:
        data="results/runs/{run}/own/{table}/{key}/data.npz",
        metadata="results/runs/{run}/own/{table}/{key}/metadata.json",
    log:
        "logs/read_own_table.{table}.{key}.{run}.log",
    benchmark:
        "logs/benchmarks/read_own_table.{table}.{key}.{run}.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        path=lambda wildcards: Unkeyed(
            job_params.get_own_table_path(plan, wildcards.table)
        ),
        table=lambda wildcards: job_params.describe_own_table(plan, wildcards.table),
        signature=keys.sign("read_own_table", "read_own_table.py"),
    script:
        "../scripts/read_own_table.py"
