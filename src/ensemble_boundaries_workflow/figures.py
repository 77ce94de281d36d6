"""The catalogue of figures: the function that draws each, and the results it reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ensemble_boundaries.analysis.studies import MULTICLASS_DATASETS
from ensemble_boundaries.datasets.catalogue import DATA_SETS

from .inputs import EXAMPLES_FILE, Inputs
from .paths import MAIN_RESULT_TABLES, get_table_paths
from .plan import Plan
from .types import InputFunction

_WINDEATT = "replication.windeatt.figures"
_TUMER_GHOSH = "replication.tumer_ghosh.figures"
_PAPER_GROUPS = ("examples", "experiments", "diagrams")


class FigureSource(NamedTuple):
    """The function that draws a figure, and its arguments.

    Attributes
    ----------
    module_name : str
        The function's module, relative to the library's package.
    function : str
        Name of the function.
    results : list of str
        Files whose contents are its positional arguments.
    options : mapping
        Its keyword arguments.
    """

    module_name: str
    function: str
    results: list[str]
    options: Mapping[str, Any] = {}


class FigureCatalogue:
    """The figures of a run, and the batches in which jobs draw them.

    Parameters
    ----------
    plan : Plan
        Supplies the data sets' labels, and `training`.

    Attributes
    ----------
    default, paper, multiclass : dict of str to FigureSource
        The figures of the targets `all`, `figures` and `multiclass`.
    batches : dict of str to dict of str to FigureSource
        The figures of each job. Starting a job takes longer than drawing a figure, so
        the figures that need the same training share one.
    """

    def __init__(self, plan: Plan) -> None:
        groups = _group_by_training(plan)
        self.default: dict[str, FigureSource] = {}
        self.paper: dict[str, FigureSource] = {}
        for group, figures in groups.items():
            self.default |= figures
            if group in _PAPER_GROUPS:
                self.paper |= figures
        self.multiclass = {"multiclass": _make_multiclass_source()}

        if plan.uses_published_training:
            # With no training to wait for, three batches are faster.
            separate = self.paper | groups["verdicts"]
            others = {
                name: source
                for name, source in self.default.items()
                if name not in separate
            }
            groups = {
                "studies": others,
                "papers": self.paper,
                "verdicts": groups["verdicts"],
            }
        self.batches = groups | {"multiclass": self.multiclass}

    def describe_sources(self) -> dict[str, tuple[str, str, list[str]]]:
        """Return each default figure's module, function and input file names."""
        descriptions = {}
        for name, source in self.default.items():
            file_names = [Path(result).name for result in source.results]
            descriptions[name] = (source.module_name, source.function, file_names)
        return descriptions


def select_figure_inputs(
    figures: Mapping[str, FigureSource], inputs: Inputs
) -> dict[str, InputFunction]:
    """Make an input function for each figure of a batch.

    Parameters
    ----------
    figures : mapping of str to FigureSource
        The batch.
    inputs : Inputs
        Finds the file for which `EXAMPLES_FILE` stands.

    Returns
    -------
    dict of str to callable
        By the figure's name.
    """

    def select_results(results: list[str]) -> InputFunction:
        return lambda wildcards: [
            inputs.find_examples(wildcards) if result == EXAMPLES_FILE else result
            for result in results
        ]

    return {name: select_results(source.results) for name, source in figures.items()}


def _group_by_training(plan: Plan) -> dict[str, dict[str, FigureSource]]:
    """Return the default figures, grouped by the training that they need."""
    labels = {name: dataset.label for name, dataset in plan.contrast_datasets.items()}
    return {
        "examples": _share_results(
            f"{_WINDEATT}.subsets", [EXAMPLES_FILE], "windeatt_fig1", "windeatt_fig5"
        ),
        "experiments": _share_results(
            f"{_WINDEATT}.error_curves",
            _list_tables("partition"),
            "windeatt_fig2",
            "windeatt_fig3",
            "windeatt_fig4",
            "windeatt_fig6",
        ),
        "diagrams": _share_results(
            f"{_TUMER_GHOSH}.diagrams",
            ["results/diagrams.npz"],
            "tumer_ghosh_fig1",
            "tumer_ghosh_fig2",
            "tumer_ghosh_fig3",
        ),
        "theory": _share_results(
            f"{_TUMER_GHOSH}.theory",
            _list_tables("theory_curves"),
            "theory_limits",
            "theory_reduction",
        ),
        "networks": {
            "network_offsets": FigureSource(
                module_name=f"{_TUMER_GHOSH}.averaging",
                function="plot_network_offsets",
                results=_list_tables("line_offsets"),
            ),
            "network_averaging": FigureSource(
                module_name=f"{_TUMER_GHOSH}.averaging",
                function="plot_network_averaging",
                results=_list_tables("boundaries"),
            ),
            "network_advice": FigureSource(
                module_name=f"{_TUMER_GHOSH}.decomposition",
                function="plot_network_advice",
                results=_list_tables("boundaries"),
            ),
        },
        "leave_out": {
            "leave_out": FigureSource(
                module_name=f"{_WINDEATT}.leave_out",
                function="plot_exclusion_gains",
                results=_list_tables("leave_out"),
            ),
            "ics_parts": FigureSource(
                module_name=f"{_WINDEATT}.ics_parts",
                function="plot_ics_parts",
                results=_list_tables("leave_out", "leave_out_terms"),
            ),
            "joint_theory": FigureSource(
                module_name=f"{_WINDEATT}.joint_theory",
                function="plot_joint_theory",
                results=_list_tables("leave_out_terms"),
            ),
        },
        "readings": {
            "specification_curve": FigureSource(
                module_name=f"{_WINDEATT}.specification_curve",
                function="plot_specification_curve",
                results=_list_tables("readings"),
            ),
        },
        "panel": {
            "panel": FigureSource(
                module_name=f"{_WINDEATT}.panel",
                function="plot_panel_gains",
                results=_list_tables("panel", "panel_pooled"),
                options={"picked": plan.config["panel"]["picked"]},
            ),
            "classic": FigureSource(
                module_name=f"{_WINDEATT}.panel",
                function="plot_classic_gains",
                results=_list_tables("panel", "panel_pooled"),
            ),
        },
        "contrasts": {
            "overfitting": FigureSource(
                module_name=f"{_WINDEATT}.contrasts",
                function="plot_overfitting_curves",
                results=_list_tables("contrasts"),
                options={"labels": labels},
            ),
            "method_comparison": FigureSource(
                module_name=f"{_WINDEATT}.contrasts",
                function="plot_method_comparison",
                results=_list_tables("comparisons"),
                options={"labels": labels},
            ),
        },
        "verdicts": {
            "main_results": FigureSource(
                module_name="replication.figures",
                function="plot_main_results",
                results=_list_tables(*MAIN_RESULT_TABLES),
            ),
            "assumptions_forest": FigureSource(
                module_name=f"{_WINDEATT}.contrasts",
                function="plot_assumptions_forest",
                results=["results/findings_by_reading.csv"],
                options={"labels": labels},
            ),
        },
    }


def _make_multiclass_source() -> FigureSource:
    labels = {name: DATA_SETS[name].label for name in MULTICLASS_DATASETS}
    return FigureSource(
        module_name="analysis.figures",
        function="plot_multiclass_errors",
        results=_list_tables("multiclass"),
        options={"dataset_labels": labels},
    )


def _share_results(
    module_name: str, results: list[str], *names: str
) -> dict[str, FigureSource]:
    """Return the figures that `plot_NAME` draws from the same results."""
    return {name: FigureSource(module_name, f"plot_{name}", results) for name in names}


def _list_tables(*names: str) -> list[str]:
    return list(get_table_paths(*names).values())
