# Put the findings into words, record the run, and build the report.
import json

from ensemble_boundaries.provenance import run_record
from ensemble_boundaries_workflow import paths
from ensemble_boundaries_workflow.figures import FigureCatalogue
from ensemble_boundaries_workflow.inputs import Inputs
from ensemble_boundaries_workflow.keys import Keys
from ensemble_boundaries_workflow.plan import get_plan
from ensemble_boundaries_workflow.reference import select_reference_files_if_intact

plan = get_plan(config)
keys = Keys(plan, rules)
inputs = Inputs(plan, rules)

catalogue = FigureCatalogue(plan)


rule answer:
    input:
        **paths.get_table_paths(*paths.MAIN_RESULT_TABLES),
        stamp=keys.stamp("answer"),
    output:
        text=paths.ANSWER,
    log:
        "logs/answer.log",
    benchmark:
        "logs/benchmarks/answer.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        origin=plan.origin,
        signature=keys.sign("answer", "answer.py"),
    script:
        "../scripts/answer.py"


rule record_run:
    input:
        **inputs.select_recorded_data(),
        tables=list(paths.get_all_table_paths(plan).values()),
        stamp=keys.stamp("record_run"),
    output:
        record=paths.mark_for_report("results/run.json", "Report"),
    log:
        "logs/record_run.log",
    benchmark:
        "logs/benchmarks/record_run.tsv"
    # A cluster's nodes may have another processor, and no git.
    localrule: True
    conda:
        "../envs/tools.yaml"
    params:
        config=lambda _: json.dumps(config),
        commit=lambda _: plan.commit,
        software=lambda _: run_record.get_software_info(),
        trials=plan.trial_digests,
        datasets=plan.fixed_datasets,
        proben1_names=plan.proben1_names,
        signature=keys.sign("record_run", "record_run.py"),
    script:
        "../scripts/record_run.py"


rule report_numbers:
    input:
        **paths.get_all_table_paths(plan),
        findings="results/findings.csv",
        panel_list=plan.get_project_path("config/panel.csv"),
        examples=inputs.find_examples,
        diagrams=rules.diagram_areas.output.arrays,
        record=rules.record_run.output.record,
        other_runs=select_reference_files_if_intact(
            plan,
            "verdicts.csv",
            "reruns.csv",
            "first_run/verdicts.csv",
            "first_run/by_reading.csv",
        ),
        stamp=keys.stamp("report_numbers"),
    output:
        tex="paper/generated/results.tex",
    log:
        "logs/report_numbers.log",
    benchmark:
        "logs/benchmarks/report_numbers.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        datasets=plan.contrast_datasets,
        designs=plan.designs,
        origin=plan.origin,
        figures=catalogue.describe_sources(),
        signature=keys.sign("report_numbers", "report_numbers.py"),
    script:
        "../scripts/report_numbers.py"


rule report_pdf:
    input:
        files=[
            *paths.list_latex_sources(plan, "report.tex"),
            plan.get_project_path("paper/references.bib"),
            rules.report_numbers.output.tex,
            *paths.list_figure_paths(catalogue.default, ["pdf"]),
        ],
        tables=paths.list_own_result_paths(plan, "results.tex"),
        figures=paths.list_own_result_paths(plan, "errors.pdf"),
        # Without LaTeX this rule fails, so it waits for every other result.
        other_results=[
            paths.ANSWER,
            *paths.list_figure_paths(catalogue.default, ["png"]),
        ],
        stamp=keys.stamp("report_pdf"),
    output:
        pdf=paths.declare_report(),
    log:
        "logs/report_pdf.log",
    benchmark:
        "logs/benchmarks/report_pdf.tsv"
    # A cluster's nodes may have no LaTeX.
    localrule: True
    conda:
        "../envs/tools.yaml"
    params:
        signature=keys.sign("report_pdf", "compile_report.py"),
    script:
        "../scripts/compile_report.py"
