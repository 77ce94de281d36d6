# Check Tumer and Ghosh's theory, and test it on trained networks.
from ensemble_boundaries_workflow import params as job_params
from ensemble_boundaries_workflow import paths
from ensemble_boundaries_workflow.inputs import Inputs
from ensemble_boundaries_workflow.keys import Keys
from ensemble_boundaries_workflow.plan import get_plan
from ensemble_boundaries_workflow.reference import select_reference_file

plan = get_plan(config)
keys = Keys(plan, rules)
inputs = Inputs(plan, rules)


rule diagram_areas:
    input:
        stamp=keys.stamp("diagram_areas"),
    output:
        arrays="results/diagrams.npz",
    log:
        "logs/diagram_areas.log",
    benchmark:
        "logs/benchmarks/diagram_areas.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        seed=config["seed"],
        signature=keys.sign("diagram_areas", "diagram_areas.py"),
    script:
        "../scripts/diagram_areas.py"


rule check_theory:
    input:
        stamp=keys.stamp("check_theory"),
    output:
        **paths.declare_tables(*paths.THEORY_TABLES),
    log:
        "logs/check_theory.log",
    benchmark:
        "logs/benchmarks/check_theory.tsv"
    # The claims wait for it, and without training it is the longest job.
    priority: 1
    conda:
        "../envs/tools.yaml"
    params:
        seed=config["seed"],
        draws=config["theory"]["draws"],
        signature=keys.sign("check_theory", "check_theory.py"),
    script:
        "../scripts/check_theory.py"


rule train_on_line:
    input:
        stamp=keys.stamp("train_on_line"),
    output:
        arrays="results/runs/{run}/line/{key}.npz",
    log:
        "logs/train_on_line.{key}.{run}.log",
    benchmark:
        "logs/benchmarks/train_on_line.{key}.{run}.tsv"
    priority: 1
    conda:
        "../envs/tools.yaml"
    params:
        seed=config["seed"],
        members=config["members"],
        settings=job_params.sort_keys(config["theory"]["line"]),
        signature=keys.sign("train_on_line", "train_on_line.py"),
    script:
        "../scripts/train_on_line.py"


rule train_on_circle:
    input:
        stamp=keys.stamp("train_on_circle"),
    output:
        arrays="results/runs/{run}/circle/{key}.npz",
    log:
        "logs/train_on_circle.{key}.{run}.log",
    benchmark:
        "logs/benchmarks/train_on_circle.{key}.{run}.tsv"
    priority: 1
    conda:
        "../envs/tools.yaml"
    params:
        seed=config["seed"],
        n_train=config["gaussian"]["train"],
        settings=job_params.sort_keys(config["theory"]["circle"]),
        signature=keys.sign("train_on_circle", "train_on_circle.py"),
    script:
        "../scripts/train_on_circle.py"


rule observe_chains:
    input:
        chains=inputs.select_gaussian_chains("rows"),
        weights=inputs.select_gaussian_chains("weights"),
        stamp=keys.stamp("observe_chains"),
    output:
        arrays="results/chains_on_circle.npz",
    log:
        "logs/observe_chains.log",
    benchmark:
        "logs/benchmarks/observe_chains.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        repeats=plan.count_repeats([plan.studies["gaussian_hidden"]]),
        signature=keys.sign("observe_chains", "observe_chains.py"),
    script:
        "../scripts/observe_chains.py"


if plan.uses_published_training:

    rule restore_boundaries:
        input:
            **{
                name: select_reference_file(plan, f"training/{name}.csv.gz")
                for name in paths.NETWORK_TABLES
            },
            stamp=keys.stamp("restore_boundaries"),
        output:
            **paths.declare_tables(*paths.NETWORK_TABLES),
        log:
            "logs/restore_boundaries.log",
        benchmark:
            "logs/benchmarks/restore_boundaries.tsv"
        conda:
            "../envs/tools.yaml"
        params:
            signature=keys.sign("restore_boundaries", "restore_tables.py"),
        script:
            "../scripts/restore_tables.py"

else:

    rule boundaries_table:
        input:
            line=inputs.select_cached("train_on_line", "arrays"),
            circle=inputs.select_cached("train_on_circle", "arrays"),
            chains=rules.observe_chains.output.arrays,
            stamp=keys.stamp("boundaries_table"),
        output:
            **paths.declare_tables(*paths.NETWORK_TABLES),
        log:
            "logs/boundaries_table.log",
        benchmark:
            "logs/benchmarks/boundaries_table.tsv"
        conda:
            "../envs/tools.yaml"
        params:
            well_sized=config["theory"]["circle"]["well_sized"],
            signature=keys.sign("boundaries_table", "boundaries_table.py"),
        script:
            "../scripts/boundaries_table.py"
