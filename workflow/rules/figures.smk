# Draw the figures from stored results.
from ensemble_boundaries_workflow import paths
from ensemble_boundaries_workflow.figures import FigureCatalogue, select_figure_inputs
from ensemble_boundaries_workflow.inputs import Inputs
from ensemble_boundaries_workflow.keys import Keys
from ensemble_boundaries_workflow.plan import get_plan

plan = get_plan(config)
keys = Keys(plan, rules)
inputs = Inputs(plan, rules)

catalogue = FigureCatalogue(plan)


for batch, figures in catalogue.batches.items():
    rule_name = f"plot_{batch}"

    rule:
        name:
            rule_name
        input:
            **select_figure_inputs(figures, inputs),
            style=plan.get_project_path("figures/style.mplstyle"),
            stamp=keys.stamp(rule_name),
        output:
            **paths.declare_figures(figures),
        log:
            f"logs/{rule_name}.log",
        benchmark:
            f"logs/benchmarks/{rule_name}.tsv"
        conda:
            "../envs/tools.yaml"
        params:
            modules={name: source.module_name for name, source in figures.items()},
            functions={name: source.function for name, source in figures.items()},
            options={name: source.options for name, source in figures.items()},
            signature=keys.sign(rule_name, "plot.py"),
        script:
            "../scripts/plot.py"


rule figures:
    """Draw the nine figures of the two papers."""
    input:
        paths.list_figure_paths(catalogue.paper),


rule multiclass:
    """Compare the methods on Proben1's multiclass data sets."""
    input:
        paths.list_figure_paths(catalogue.multiclass),
