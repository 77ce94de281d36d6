"""Build the study of paired chains that tests Windeatt's claims.

All contrasts form one study, so that trials with identical ensembles train them once.
Each kind of trial runs in only as many of the repeats as its claim's margin requires.
"""

from dataclasses import replace

from ....datasets.catalogue import WINDEATT_DATASETS
from ....datasets.splits import RandomHalfSplit
from ....ensemble.exclusion import RANDOM
from ....ensemble.recursion import Complexity
from ....experiments.baselines import ADABOOST, BAGGING
from ....experiments.study import Study, TableSpec, add_controls
from ....experiments.trials import Trial
from ....utils.types import Settings
from . import measures
from .designs import ContrastDesign, make_base_trial, read_designs
from .readings import (
    BEST_FITTING_READINGS,
    FORCED_SIGN,
    FULL_CHAIN_READINGS,
    NAMED_READINGS,
    READINGS,
    STANDARD_READING,
)

GROUPED_DUPLICATE_PARTS = {
    "chain": "copies_together",
    "high": "high_copies_together",
    "overfitting": "overfitting_copies_together",
}
"""Maps a chain's `part` to that of its rerun with no duplicates across the split."""

_N_STABILITY_RECURSIONS = 3


def build_contrasts_study(config: Settings) -> Study:
    """Build the trials of every contrast, for each data set in `contrasts`.

    Parameters
    ----------
    config : mapping
        The workflow's configuration.

    Returns
    -------
    Study
    """
    trials = []
    multipliers = {}
    for name, design in read_designs(config).items():
        base = make_base_trial(config, name, design.dataset)
        chain_base = replace(
            base,
            k=design.chain.get_k_values()[0],
            combiners={"weighted": measures.fit_weighted_combiner},
            measures=(measures.count_subsets,),
        )
        trials += _build_standard_reading_trials(chain_base, design)
        if name in WINDEATT_DATASETS:
            trials += _build_alternative_reading_trials(chain_base, design)
        if config["contrasts"]["variants_over"] == "chains":
            trials += _build_named_reading_trials(chain_base, design)
        trials += _build_setting_trials(chain_base, design)
        trials += _build_model_selection_trials(chain_base, design)
        trials += _build_baseline_trials(base, design)
        trials += _build_separability_trials(base, design)
        multipliers[name] = design.repeat_multipliers.maximum
    tables = TableSpec(
        ("contrasts", "baselines", "separability", "comparisons"),
        "build_contrast_tables",
        module="replication.windeatt.tables.contrasts",
    )
    n_repeats = config["contrasts"]["repeats"]
    return Study("contrasts", trials, n_repeats, tables, repeat_multipliers=multipliers)


def _apply_multiplier(trial: Trial, design: ContrastDesign, multiplier: float) -> Trial:
    """Set the trial's stride so that it runs `multiplier` × `contrasts.repeats`."""
    stride = design.repeat_multipliers.compute_stride(multiplier)
    return replace(trial, repeat_stride=stride)


def _build_chains(base: Trial, design: ContrastDesign) -> list[Trial]:
    """Build the three kinds of chain, without their controls.

    They are the paper's chains ("chain"), two recursions at the highest complexity of
    each ("high"), and a chain that starts where k = ∞ overfits ("overfitting").
    """
    trials = []
    for schedule in design.chain.build_schedules():
        trials.append(replace(base, part="chain", schedule=schedule))
        trials.append(replace(base, part="high", schedule=(schedule[0], schedule[0])))
    (complexities,) = design.overfitting.build_schedules()
    (k,) = design.overfitting.get_k_values()
    # The first recursion excludes nothing, so the highest complexity is run twice.
    schedule = (complexities[0], *complexities)
    trials.append(replace(base, part="overfitting", schedule=schedule, k=k))
    return trials


def _build_grouped_duplicate_trials(
    chains: list[Trial], design: ContrastDesign
) -> list[Trial]:
    """Rerun `chains` on a split in which no test row duplicates a training row."""
    if not design.dataset.has_duplicates:
        return []
    split = RandomHalfSplit(group_duplicates=True)
    return add_controls(
        replace(chain, part=GROUPED_DUPLICATE_PARTS[chain.part], split=split)
        for chain in chains
    )


def _build_standard_reading_trials(base: Trial, design: ContrastDesign) -> list[Trial]:
    """Build the chains of the main tests, with their k = ∞ and random controls."""
    multipliers = design.repeat_multipliers
    base = _apply_multiplier(base, design, multipliers.chains)
    chains = _build_chains(base, design)
    trials = _build_grouped_duplicate_trials(chains, design)
    for chain in chains:
        random_control = replace(chain, exclusion_strategy=RANDOM)
        if chain.part != "high":
            # Only `by_reading_checks.csv` reads these random controls.
            random_control = _apply_multiplier(
                random_control, design, multipliers.readings
            )
        if chain.part == "overfitting":
            chain = _apply_multiplier(chain, design, multipliers.overfitting)
        trials += [chain, chain.make_control(), random_control]
    return trials


def _build_alternative_reading_trials(
    base: Trial, design: ContrastDesign
) -> list[Trial]:
    """Build the same trials under the forced-sign and the best-fitting readings."""
    multipliers = design.repeat_multipliers
    base = _apply_multiplier(base, design, multipliers.readings)
    trials = []
    for name in (FORCED_SIGN, *BEST_FITTING_READINGS):
        chains = _build_chains(replace(base, reading=READINGS[name]), design)
        trials += _build_grouped_duplicate_trials(chains, design)
        for chain in chains:
            if name == FORCED_SIGN and chain.part == "overfitting":
                # W3 and W4 are noisy. More repeats are cheap here, because the control
                # reuses the standard reading's ensembles.
                chain = _apply_multiplier(chain, design, multipliers.chains)
            random_control = replace(chain, exclusion_strategy=RANDOM)
            trials += [chain, chain.make_control(), random_control]
    return trials


def _build_named_reading_trials(base: Trial, design: ContrastDesign) -> list[Trial]:
    """Build the paper's chains under each named reading that does not yet have them."""
    is_paper_dataset = base.data.name in WINDEATT_DATASETS
    covered_readings = FULL_CHAIN_READINGS if is_paper_dataset else [STANDARD_READING]
    base = replace(base, part="chain")
    base = _apply_multiplier(base, design, design.repeat_multipliers.readings)
    trials = []
    for name in NAMED_READINGS:
        if name not in covered_readings:
            for schedule in design.chain.build_schedules():
                trials.append(replace(base, schedule=schedule, reading=READINGS[name]))
    return add_controls(trials)


def _build_setting_trials(base: Trial, design: ContrastDesign) -> list[Trial]:
    """Build each named reading at `design.setting`, two with a random control."""
    base = replace(base, part="setting", schedule=(design.setting, design.setting))
    standard = _apply_multiplier(base, design, design.repeat_multipliers.baselines)
    variant_base = _apply_multiplier(base, design, design.repeat_multipliers.others)

    chains = [standard, replace(standard, exclusion_strategy=RANDOM)]
    for name in NAMED_READINGS:
        if name != STANDARD_READING:
            chains.append(replace(variant_base, reading=READINGS[name]))
    plain_weights = replace(variant_base, reading=READINGS["plain_weights"])
    chains.append(replace(plain_weights, exclusion_strategy=RANDOM))
    trials = add_controls(chains)

    if design.dataset.kind == "gaussian":
        # Subset sizes need only the first recursion, so they run in every repeat.
        best_reading = READINGS[BEST_FITTING_READINGS[0]]
        schedule = (design.setting,)
        trials.append(
            replace(base, part="sizes", schedule=schedule, reading=best_reading)
        )
    return trials


def _build_model_selection_trials(base: Trial, design: ContrastDesign) -> list[Trial]:
    """Build the candidate chains for choosing h, k and epochs by ICS stability."""
    base = _apply_multiplier(base, design, design.repeat_multipliers.others)

    def make_candidate(part: str, complexity: Complexity, k: float) -> Trial:
        schedule = (complexity,) * _N_STABILITY_RECURSIONS
        return replace(base, part=part, schedule=schedule, k=k)

    trials = []
    for hidden in design.candidates["hidden"]:
        complexity = replace(design.setting, hidden=int(hidden))
        trials.append(make_candidate("choose_hidden", complexity, base.k))
    for k in design.candidates["k"]:
        trials.append(make_candidate("choose_k", design.setting, float(k)))
    for epochs in design.candidates["epochs"]:
        complexity = replace(design.setting, epochs=int(epochs))
        trials.append(make_candidate("choose_epochs", complexity, base.k))
    return trials


def _build_baseline_trials(base: Trial, design: ContrastDesign) -> list[Trial]:
    """Build bagging and AdaBoost, paired with recursion 2 at `design.setting`."""
    base = replace(base, part="baselines", schedule=(design.setting, design.setting))
    base = _apply_multiplier(base, design, design.repeat_multipliers.baselines)
    return [replace(base, baseline=BAGGING), replace(base, baseline=ADABOOST)]


def _build_separability_trials(base: Trial, design: ContrastDesign) -> list[Trial]:
    """Build one recursion at `design.setting` and at each chain's first complexity."""
    complexities = [design.setting]
    for schedule in design.chain.build_schedules():
        if schedule[0] not in complexities:
            complexities.append(schedule[0])
    base = replace(base, part="separability", measures=(measures.measure_separability,))
    base = _apply_multiplier(base, design, design.repeat_multipliers.others)
    return [replace(base, schedule=(complexity,)) for complexity in complexities]
