# Compare a run with the published one, or publish it.
from ensemble_boundaries.provenance import run_record
from ensemble_boundaries.provenance.reference_files import check_reference_directory
from ensemble_boundaries.provenance.summaries import SUMMARISED_TABLES
from ensemble_boundaries_workflow import paths
from ensemble_boundaries_workflow.inputs import Inputs
from ensemble_boundaries_workflow.keys import Keys
from ensemble_boundaries_workflow.plan import get_plan
from ensemble_boundaries_workflow.reference import (
    require_precondition,
    select_reference_file,
)

plan = get_plan(config)
keys = Keys(plan, rules)
inputs = Inputs(plan, rules)


rule summarise_run:
    """Reduce the tables to the estimates that `verify` compares."""
    input:
        **paths.get_table_paths(*SUMMARISED_TABLES),
        stamp=keys.stamp("summarise_run"),
    output:
        summaries="results/summaries.csv",
    log:
        "logs/summarise_run.log",
    benchmark:
        "logs/benchmarks/summarise_run.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        signature=keys.sign("summarise_run", "summarise_run.py"),
    script:
        "../scripts/summarise_run.py"


rule verify:
    """Compare this run with the published one, within their sampling errors."""
    input:
        require_precondition(
            "verify", lambda: run_record.check_verifiable(config, plan.root)
        ),
        published_summaries=select_reference_file(plan, "summaries.csv"),
        published_verdicts=select_reference_file(plan, "verdicts.csv"),
        summaries=rules.summarise_run.output.summaries,
        verdicts=rules.claims.output.verdicts,
        source_rows=rules.claims.output.source_rows,
        record=rules.record_run.output.record,
    log:
        "logs/verify.log",
    benchmark:
        "logs/benchmarks/verify.tsv"
    localrule: True
    conda:
        "../envs/tools.yaml"
    script:
        "../scripts/verify.py"


rule compare_tables:
    input:
        published_record=select_reference_file(plan, "run.json"),
        published_verdicts=select_reference_file(plan, "verdicts.csv"),
        record=rules.record_run.output.record,
        verdicts=rules.claims.output.verdicts,
        stamp=keys.stamp("compare_tables"),
    output:
        verdicts="results/compare.csv",
        settings="results/compare_settings.csv",
    log:
        "logs/compare_tables.log",
    benchmark:
        "logs/benchmarks/compare_tables.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        signature=keys.sign("compare_tables", "compare_tables.py"),
    script:
        "../scripts/compare_tables.py"


rule compare:
    """Put this run's verdicts beside the published ones, whatever its protocol."""
    input:
        published_verdicts=select_reference_file(plan, "verdicts.csv"),
        verdicts=rules.claims.output.verdicts,
        source_rows=rules.claims.output.source_rows,
        comparison=rules.compare_tables.output.verdicts,
        settings=rules.compare_tables.output.settings,
    log:
        "logs/compare.log",
    benchmark:
        "logs/benchmarks/compare.tsv"
    localrule: True
    conda:
        "../envs/tools.yaml"
    script:
        "../scripts/compare.py"


rule reference:
    """Publish this run as the one that others compare with, and build from."""
    input:
        require_precondition(
            "publish", lambda: run_record.check_publishable(config, plan.root)
        ),
        results=[
            rules.summarise_run.output.summaries,
            rules.record_run.output.record,
            *paths.get_table_paths(*paths.PUBLISHED_TABLES).values(),
        ],
        rows=inputs.select_rows(plan.replication_studies),
        networks=paths.get_table_paths(*paths.NETWORK_TABLES).values(),
        examples=inputs.find_examples,
    log:
        "logs/reference.log",
    benchmark:
        "logs/benchmarks/reference.tsv"
    localrule: True
    conda:
        "../envs/tools.yaml"
    params:
        root=lambda _: plan.root,
        repeats=plan.count_repeats(plan.replication_studies),
    script:
        "../scripts/reference.py"


rule docs:
    """Copy this run's report, forest plot and findings into docs/ and the README."""
    input:
        require_precondition(
            "publish", lambda: run_record.check_publishable(config, plan.root)
        ),
        require_precondition("publish", lambda: check_reference_directory(plan.root)),
        report=rules.report_pdf.output.pdf,
        figure="figures/main_results.png",
        answer=paths.ANSWER,
        verdicts=rules.claims.output.verdicts,
    log:
        "logs/docs.log",
    benchmark:
        "logs/benchmarks/docs.tsv"
    localrule: True
    conda:
        "../envs/tools.yaml"
    params:
        root=lambda _: plan.root,
    script:
        "../scripts/docs.py"
