"""Build the study that repeats the comparison on the panel of public data sets."""

from collections.abc import Sequence
from dataclasses import replace

from ....datasets.panel import CLASSIC_GROUP, PanelDataset
from ....datasets.splits import RandomHalfSplit, standardise_inputs
from ....ensemble.exclusion import (
    ALL,
    ICS_AND_SECOND,
    ORACLE,
    OUT_OF_BAG,
    OUT_OF_BAG_RANDOM,
    RANDOM,
    SECOND,
    ExclusionStrategy,
)
from ....ensemble.recursion import Complexity
from ....experiments.baselines import (
    BAGGING,
    LOGISTIC,
    MAJORITY_CLASS,
    ONE_VS_REST,
)
from ....experiments.study import Study, TableSpec, add_controls
from ....experiments.trials import Trial
from ....utils.types import Settings
from .readings import FORCED_SIGN, READINGS, STANDARD_READING

ALTERNATIVE_STRATEGIES = (SECOND, ICS_AND_SECOND, ALL)
"""Strategies that exclude other unions of the sets in Windeatt's partition."""


def build_panel_study(config: Settings, datasets: Sequence[PanelDataset]) -> Study:
    """Build the trials on the panel's exploring, confirming and classic groups.

    Parameters
    ----------
    config : mapping
        The workflow's configuration. `panel` and `repeats` are read.
    datasets : sequence of PanelDataset
        The data sets to run.

    Returns
    -------
    Study
    """
    panel_config = config["panel"]
    complexity = Complexity(panel_config["hidden"], panel_config["epochs"])
    (alternative_strategy,) = [
        strategy
        for strategy in ALTERNATIVE_STRATEGIES
        if strategy.name == panel_config["picked"]
    ]
    trials = []
    multipliers = {}
    for dataset in datasets:
        is_classic = dataset.half == CLASSIC_GROUP
        ics_trial = Trial(
            dataset,
            schedule=(complexity, complexity),
            k=panel_config["k"],
            split=RandomHalfSplit(
                group_duplicates=is_classic,
                max_train_size=panel_config["train"],
                max_test_size=panel_config["test"],
            ),
            scaling=standardise_inputs,
            reading=READINGS[STANDARD_READING],
        )
        if is_classic:
            noisy_trial = replace(ics_trial, noise=panel_config["noise"])
            trials += _build_classic_trials(ics_trial)
            trials += _build_classic_trials(noisy_trial)
        else:
            trials += _build_development_trials(ics_trial, alternative_strategy)
            multipliers[dataset.half] = panel_config["seen_share"]
    tables = TableSpec(
        ("panel", "panel_pooled", "panel_contrasts"),
        "build_panel_tables",
        module="replication.windeatt.tables.panel",
    )
    n_repeats = config["repeats"]
    return Study("panel", trials, n_repeats, tables, repeat_multipliers=multipliers)


def _build_development_trials(
    ics_trial: Trial, alternative_strategy: ExclusionStrategy
) -> list[Trial]:
    """Build the trials on one data set of the exploring or the confirming group."""
    chains = [
        ics_trial,
        replace(ics_trial, exclusion_strategy=RANDOM),
        replace(ics_trial, exclusion_strategy=alternative_strategy),
    ]
    trials = add_controls(chains)
    for baseline in (BAGGING, LOGISTIC, ONE_VS_REST, MAJORITY_CLASS):
        trials.append(replace(ics_trial, baseline=baseline))
    return trials


def _build_classic_trials(ics_trial: Trial) -> list[Trial]:
    """Build the trials on one data set of the classic group, at one noise level."""
    forced_sign_trial = replace(ics_trial, reading=READINGS[FORCED_SIGN])
    chains = [
        ics_trial,
        replace(ics_trial, exclusion_strategy=RANDOM),
        forced_sign_trial,
        replace(forced_sign_trial, exclusion_strategy=RANDOM),
        replace(ics_trial, exclusion_strategy=OUT_OF_BAG),
        replace(ics_trial, exclusion_strategy=OUT_OF_BAG_RANDOM),
    ]
    # Without label noise, the oracle would select no patterns.
    if ics_trial.noise > 0:
        chains.append(replace(ics_trial, exclusion_strategy=ORACLE))
    trials = add_controls(chains)
    for baseline in (BAGGING, LOGISTIC, MAJORITY_CLASS):
        trials.append(replace(ics_trial, baseline=baseline))
    return trials
