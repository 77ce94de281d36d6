# Train the studies of Windeatt's method and of the user's tables, and tabulate them.
from ensemble_boundaries_workflow import params as job_params
from ensemble_boundaries_workflow import paths
from ensemble_boundaries_workflow.inputs import EXAMPLE_STUDIES, Inputs
from ensemble_boundaries_workflow.keys import Keys
from ensemble_boundaries_workflow.plan import get_plan
from ensemble_boundaries_workflow.signatures import Opaque, Unkeyed

plan = get_plan(config)
keys = Keys(plan, rules)
inputs = Inputs(plan, rules)


rule train_study:
    """Train some repeats of one study on one group of data sets."""
    input:
        data=inputs.find_study_data,
        stamp=keys.stamp("train_study"),
    output:
        rows="results/runs/{run}/{study}/{group}/{key}/{first}-{last}.csv",
        weights="results/runs/{run}/{study}/{group}/{key}/{first}-{last}.npz",
    log:
        "logs/train_study.{study}.{group}.{first}-{last}.{key}.{run}.log",
    benchmark:
        "logs/benchmarks/train_study.{study}.{group}.{first}-{last}.{key}.{run}.tsv"
    wildcard_constraints:
        study="|".join(plan.studies),
    # The longest jobs start first, so that no core idles at the end.
    priority: lambda wildcards: 1 if wildcards.study == "analysis_rivals" else 2
    conda:
        "../envs/tools.yaml"
    threads: lambda wildcards: job_params.count_threads(workflow, wildcards.study)
    params:
        seed=config["seed"],
        members=config["members"],
        trials=lambda wildcards: Opaque(plan.trials[wildcards.study][wildcards.group]),
        checks=lambda wildcards: Unkeyed(plan.studies[wildcards.study].checks),
        signature=keys.sign("train_study", "train_study.py"),
    script:
        "../scripts/train_study.py"


for table_spec, studies in plan.studies_by_table_spec.items():
    rule_name = f"{table_spec.names[0]}_tables"

    rule:
        name:
            rule_name
        input:
            rows=inputs.select_rows(studies),
            stamp=keys.stamp(rule_name),
        output:
            **paths.declare_study_tables(table_spec),
        log:
            f"logs/{rule_name}.log",
        benchmark:
            f"logs/benchmarks/{rule_name}.tsv"
        # The claims and the figures wait for these.
        priority: 1
        conda:
            "../envs/tools.yaml"
        params:
            modules={"tables": table_spec.module},
            function=table_spec.function,
            repeats=plan.count_repeats(studies),
            margins={claim: config["margins"][claim] for claim in table_spec.margins},
            signature=keys.sign(rule_name, "study_tables.py"),
        script:
            "../scripts/study_tables.py"


rule train_examples:
    """Train the ensembles that Windeatt's Figures 1 and 5 show."""
    input:
        data=inputs.find_example_data,
        stamp=keys.stamp("train_examples"),
    output:
        arrays="results/runs/{run}/examples/{key}.npz",
    log:
        "logs/train_examples.{key}.{run}.log",
    benchmark:
        "logs/benchmarks/train_examples.{key}.{run}.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        seed=config["seed"],
        members=config["members"],
        trials=lambda _: Opaque(
            {name: plan.studies[name].trials[0] for name in EXAMPLE_STUDIES}
        ),
        signature=keys.sign("train_examples", "train_examples.py"),
    script:
        "../scripts/train_examples.py"
