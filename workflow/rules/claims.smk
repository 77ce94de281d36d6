# Judge every claim of both papers, from the tables.
from ensemble_boundaries_workflow import paths
from ensemble_boundaries_workflow.keys import Keys
from ensemble_boundaries_workflow.plan import get_plan

plan = get_plan(config)
keys = Keys(plan, rules)


rule claims:
    input:
        **paths.get_table_paths("partition", "subsets", "distances"),
        **paths.get_table_paths("contrasts", "baselines", "separability"),
        **paths.get_table_paths("leave_out", "panel", "panel_contrasts"),
        **paths.get_table_paths(*paths.THEORY_TABLES, "boundaries"),
        stamp=keys.stamp("claims"),
    output:
        **paths.declare_tables(*paths.CLAIM_TABLES),
        verdicts=paths.mark_for_report("results/tables/verdicts.csv", "Findings"),
        findings="results/findings.csv",
        readings="results/findings_by_reading.csv",
        source_rows="results/rows_behind.json",
    log:
        "logs/claims.log",
    benchmark:
        "logs/benchmarks/claims.tsv"
    conda:
        "../envs/tools.yaml"
    params:
        designs=plan.designs,
        margins=config["margins"],
        variants_over=config["contrasts"]["variants_over"],
        circle=config["theory"]["circle"],
        origin=plan.origin,
        signature=keys.sign("claims", "claims.py"),
    script:
        "../scripts/claims.py"


rule tables:
    """Build every table, and the record of the run."""
    input:
        paths.get_all_table_paths(plan).values(),
        "results/run.json",
