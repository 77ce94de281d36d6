"""Studies of a user's tables and of Proben1's multiclass data sets."""

from dataclasses import replace
from functools import partial

from ..datasets.catalogue import DATA_SETS, make_data_source
from ..datasets.sources import UserTableSource
from ..datasets.splits import standardise_inputs
from ..datasets.stratified import split_stratified_halves
from ..ensemble.recursion import Complexity
from ..estimator.outliers import soft_clip_and_standardise
from ..experiments.baselines import BAGGING, LOGISTIC, MAJORITY_CLASS
from ..experiments.study import Study, TableSpec
from ..experiments.trials import Trial
from ..utils.types import Settings
from .baselines import RANDOM_FOREST, clip_to_float32_range
from .validation import check_analysis_limits

MULTICLASS_DATASETS = ("glass", "soybean", "thyroid")


def build_schedule(section: Settings) -> tuple[Complexity, ...]:
    """Build the schedule of recursions from a config section.

    Parameters
    ----------
    section : mapping
        The config's `analysis` or `multiclass` section. `hidden` is an int, and
        `epochs` has one int per recursion.

    Returns
    -------
    tuple of Complexity
        One entry per recursion.
    """
    return tuple(Complexity(section["hidden"], epochs) for epochs in section["epochs"])


def build_own_table_studies(config: Settings) -> list[Study]:
    """Build the two studies of the user's tables: networks, and other baselines.

    Both use the same splits. They are separate so that neither waits for the other: the
    baselines do not need TensorFlow, and the figure does not need the baselines.

    Parameters
    ----------
    config : mapping
        Workflow config, of which `analysis`, `own_tables` and `members` are read.

    Returns
    -------
    list of Study
        The studies "analysis" and "analysis_rivals".
    """
    section = config["analysis"]
    network_trials = []
    baseline_trials = []
    for name in config["own_tables"]:
        ics_trial = Trial(
            # Seeds derive from the fixed name "table", so that renaming a file changes
            # no result.
            UserTableSource("table", group=name),
            schedule=build_schedule(section),
            k=section["k"],
            part=name,
            split=split_stratified_halves,
            scaling=soft_clip_and_standardise,
            exact=None,
        )
        network_trials += _build_network_trials(ics_trial)
        # Each baseline gets its conventional preprocessing, without soft clipping.
        baseline_trials += [
            replace(ics_trial, baseline=LOGISTIC, scaling=standardise_inputs),
            replace(ics_trial, baseline=MAJORITY_CLASS, scaling=standardise_inputs),
            replace(ics_trial, baseline=RANDOM_FOREST, scaling=clip_to_float32_range),
        ]
    n_repeats = section["repeats"]
    checks = [partial(check_analysis_limits, config["members"], n_repeats)]
    return [
        Study("analysis", network_trials, n_repeats, checks=checks),
        Study("analysis_rivals", baseline_trials, n_repeats, checks=checks),
    ]


def build_multiclass_study(config: Settings) -> Study:
    """Build the study of `MULTICLASS_DATASETS`, for the optional target `multiclass`.

    Parameters
    ----------
    config : mapping
        Workflow config, of which `multiclass` and `members` are read.

    Returns
    -------
    Study
    """
    section = config["multiclass"]
    trials = []
    for name in MULTICLASS_DATASETS:
        ics_trial = Trial(
            make_data_source(name, DATA_SETS[name]),
            schedule=build_schedule(section),
            k=section["k"],
            split=split_stratified_halves,
            scaling=standardise_inputs,
            exact=None,
        )
        trials += _build_network_trials(ics_trial)
    table_spec = TableSpec(
        ("multiclass",), "build_multiclass_tables", module="analysis.summary"
    )
    checks = [partial(check_analysis_limits, config["members"], section["repeats"])]
    return Study("multiclass", trials, section["repeats"], table_spec, checks)


def _build_network_trials(ics_trial: Trial) -> list[Trial]:
    """Return `ics_trial`, its control with k = ∞, and its bagging baseline."""
    return [ics_trial, ics_trial.make_control(), replace(ics_trial, baseline=BAGGING)]
