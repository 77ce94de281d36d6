"""Build the list of all studies of Windeatt's method from the config."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ....datasets.catalogue import DATA_SETS, WINDEATT_DATASETS, DatasetInfo
from ....datasets.panel import PanelDataset
from ....ensemble.exclusion import ALL, ICS, ICS_MISLEADING, ICS_SOUND, ORACLE, RANDOM
from ....experiments.study import Study, TableSpec, add_controls, scale_repeats
from ....experiments.trials import Measure
from ....utils.types import Settings
from . import measures
from .contrasts import build_contrasts_study
from .designs import ChainGrid, make_base_trial, read_designs
from .panel import ALTERNATIVE_STRATEGIES, build_panel_study
from .readings import READINGS

EXPERIMENT_DATASETS = {
    "cancer_epochs": "cancer",
    "diabetes_epochs": "diabetes",
    "diabetes_recursions": "diabetes",
    "gaussian_recursions": "gaussian",
    "gaussian_hidden": "gaussian",
}
"""Data set name for each experiment in Windeatt's figures."""


def _get_subset_measures(dataset: DatasetInfo) -> tuple[Measure, ...]:
    """Return the measures of subset size and, for Gaussian data, of ICS distance."""
    if dataset.kind == "gaussian":
        return (measures.count_subsets, measures.measure_distances)
    return (measures.count_subsets,)


def _count_study_repeats(config: Settings, study_name: str) -> int:
    """Return `contrasts.repeats`, scaled by the study's `share` setting."""
    return scale_repeats(config["contrasts"]["repeats"], config[study_name]["share"])


def build_leave_out_study(config: Settings) -> Study:
    """Build the comparison of exclusion strategies on Gaussian data with label noise.

    The oracle is the positive control: it shows that a trial can detect a gain. The
    mislabelled and the correctly labelled parts of the ICS are also excluded
    separately.

    Parameters
    ----------
    config : mapping
        The workflow's configuration. `leave_out` gives the noise levels and the k's.

    Returns
    -------
    Study
    """
    design = read_designs(config)["gaussian"]
    base = replace(
        make_base_trial(config, "gaussian", design.dataset),
        schedule=(design.setting, design.setting),
        combiners={"average": measures.get_average_combiner},
        measures=(measures.measure_boundaries,),
    )
    trials = []
    for noise in config["leave_out"]["noise"]:
        noisy_base = replace(base, noise=noise)
        for strategy in (ICS, RANDOM, ORACLE, *ALTERNATIVE_STRATEGIES):
            for k in config["leave_out"]["k"]:
                excludes_everything = strategy == ALL and k == 1
                if not excludes_everything:
                    trials.append(replace(noisy_base, exclusion_strategy=strategy, k=k))
        for strategy in (ICS_MISLEADING, ICS_SOUND):
            trials.append(replace(noisy_base, exclusion_strategy=strategy, k=2))
    n_repeats = _count_study_repeats(config, "leave_out")
    tables = TableSpec(
        ("leave_out", "leave_out_terms"),
        "build_leave_out_tables",
        module="replication.windeatt.tables.leave_out",
    )
    return Study("leave_out", add_controls(trials), n_repeats, tables)


def build_readings_study(config: Settings) -> Study:
    """Build two recursions per reading, at the `setting` of each paper data set.

    Parameters
    ----------
    config : mapping
        The workflow's configuration. `readings` gives k.

    Returns
    -------
    Study
    """
    designs = read_designs(config)
    trials = []
    for name in WINDEATT_DATASETS:
        design = designs[name]
        base = replace(
            make_base_trial(config, name, design.dataset),
            schedule=(design.setting, design.setting),
            k=config["readings"]["k"],
            measures=_get_subset_measures(design.dataset),
        )
        trials += add_controls(
            replace(base, reading=reading) for reading in READINGS.values()
        )
    n_repeats = _count_study_repeats(config, "readings")
    tables = TableSpec(
        ("readings",),
        "build_readings_table",
        module="replication.windeatt.claims.readings_table",
        margins=("W2",),
    )
    return Study("readings", trials, n_repeats, tables)


def build_experiment_study(config: Settings, name: str) -> Study:
    """Build one of the experiments in Windeatt's figures, with the paper's protocol.

    Parameters
    ----------
    config : mapping
        The workflow's configuration. `experiments.NAME` gives the chains.
    name : str
        A key of `EXPERIMENT_DATASETS`.

    Returns
    -------
    Study
    """
    dataset_name = EXPERIMENT_DATASETS[name]
    dataset = DATA_SETS[dataset_name]
    base = replace(
        make_base_trial(config, dataset_name, dataset),
        combiners={"weighted": measures.fit_weighted_combiner},
        measures=_get_subset_measures(dataset),
        # Tumer and Ghosh's theory is also tested on these ensembles.
        save_weights=name == "gaussian_hidden",
    )
    grid = ChainGrid(**config["experiments"][name])
    trials = []
    for schedule in grid.build_schedules():
        for k in grid.get_k_values():
            trials.append(replace(base, schedule=schedule, k=k))
    tables = TableSpec(
        ("partition", "subsets", "distances"),
        "build_experiment_tables",
        module="replication.windeatt.tables.experiments",
    )
    return Study(name, trials, config["repeats"], tables)


STUDY_BUILDERS: list[Callable[[Settings], Study]] = [
    build_contrasts_study,
    build_leave_out_study,
    build_readings_study,
]
"""Functions that build a study from the config alone. Register new studies here."""


def build_all_studies(config: Settings, panel: Sequence[PanelDataset]) -> list[Study]:
    """Build every study of Windeatt's method.

    Parameters
    ----------
    config : mapping
        The workflow's configuration.
    panel : sequence of PanelDataset
        The data sets of the panel study.

    Returns
    -------
    list of Study
        The figures' experiments, those of `STUDY_BUILDERS`, and then the panel.
    """
    studies = [build_experiment_study(config, name) for name in EXPERIMENT_DATASETS]
    studies += [build_study(config) for build_study in STUDY_BUILDERS]
    studies.append(build_panel_study(config, panel))
    return studies
