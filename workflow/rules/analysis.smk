# Analyse the user's tables. `train_study` trains on their splits.
from ensemble_boundaries.analysis.studies import build_schedule
from ensemble_boundaries_workflow import params as job_params
from ensemble_boundaries_workflow import paths
from ensemble_boundaries_workflow.inputs import Inputs
from ensemble_boundaries_workflow.keys import Keys
from ensemble_boundaries_workflow.plan import get_plan
from ensemble_boundaries_workflow.signatures import Unkeyed

plan = get_plan(config)
keys = Keys(plan, rules)
inputs = Inputs(plan, rules)


rule vote_on_rows:
    input:
        data=inputs.select_cached("read_own_table", "data", "table", "run"),
        stamp=keys.stamp("vote_on_rows"),
    output:
        votes="results/runs/{run}/own/{table}/{key}/votes.npz",
    log:
        "logs/vote_on_rows.{table}.{key}.{run}.log",
    benchmark:
        "logs/benchmarks/vote_on_rows.{table}.{key}.{run}.tsv"
    priority: 2
    conda:
        "../envs/tools.yaml"
    threads: lambda wildcards: job_params.count_threads(workflow, "analysis")
    params:
        seed=config["seed"],
        members=config["members"],
        schedule=build_schedule(config["analysis"]),
        k=config["analysis"]["k"],
        # The limit on work applies to the whole analysis.
        n_repeats=Unkeyed(config["analysis"]["repeats"]),
        signature=keys.sign("vote_on_rows", "vote_on_rows.py"),
    script:
        "../scripts/vote_on_rows.py"


rule summarise_own_table:
    input:
        data=inputs.select_own_table("data"),
        metadata=inputs.select_own_table("metadata"),
        votes=inputs.select_cached("vote_on_rows", "votes", "table"),
        rows=inputs.select_own_rows("analysis", "analysis_rivals"),
        stamp=keys.stamp("summarise_own_table"),
    output:
        errors="results/own/{table}/errors.csv",
        comparison=paths.mark_for_report(
            "results/own/{table}/comparison.csv", "Your tables", "own_comparison"
        ),
        ics=paths.mark_for_report(
            "results/own/{table}/ics_rows.csv", "Your tables", "own_rows"
        ),
        suspicious=paths.mark_for_report(
            "results/own/{table}/hard_rows.csv", "Your tables", "own_rows"
        ),
        summary="results/own/{table}/summary.txt",
        tex="results/own/{table}/results.tex",
    log:
        "logs/summarise_own_table.{table}.log",
    benchmark:
        "logs/benchmarks/summarise_own_table.{table}.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        settings=job_params.sort_keys(
            config["analysis"] | {"members": config["members"]}
        ),
        repeats=lambda wildcards: job_params.count_own_repeats(plan, wildcards.table),
        signature=keys.sign("summarise_own_table", "summarise_own_table.py"),
    script:
        "../scripts/summarise_own_table.py"


rule plot_own_table:
    input:
        style=plan.get_project_path("figures/style.mplstyle"),
        rows=inputs.select_own_rows("analysis"),
        metadata=inputs.select_own_table("metadata"),
        stamp=keys.stamp("plot_own_table"),
    output:
        pdf="results/own/{table}/errors.pdf",
        png=paths.mark_for_report(
            "results/own/{table}/errors.png", "Your tables", "own_errors"
        ),
    log:
        "logs/plot_own_table.{table}.log",
    benchmark:
        "logs/benchmarks/plot_own_table.{table}.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        repeats=lambda wildcards: job_params.count_own_repeats(plan, wildcards.table),
        signature=keys.sign("plot_own_table", "plot_own_table.py"),
    script:
        "../scripts/plot_own_table.py"


rule own_table_report:
    input:
        files=paths.list_latex_sources(plan, "own_report.tex", "own_table.tex"),
        tables=["results/own/{table}/results.tex"],
        figures=["results/own/{table}/errors.pdf"],
        stamp=keys.stamp("own_table_report"),
    output:
        pdf="results/own/{table}/report.pdf",
    log:
        "logs/own_table_report.{table}.log",
    benchmark:
        "logs/benchmarks/own_table_report.{table}.tsv"
    # A cluster's nodes may have no LaTeX.
    localrule: True
    conda:
        "../envs/tools.yaml"
    params:
        signature=keys.sign("own_table_report", "compile_report.py"),
    script:
        "../scripts/compile_report.py"


rule own_tables:
    """Write a report on each of the user's tables, without the replication."""
    input:
        paths.list_own_result_paths(plan, "report.pdf"),
