"""Measure how the treatment of equal rows affects an estimate of the test error.

Usage: python benchmarks/equal_rows.py simulated [SEED]
       python benchmarks/equal_rows.py panel

`simulated` compares each rule's estimate with the error on new rows. `panel` reruns
the classic sets on which the copy rule and the published split differ most.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from sklearn.ensemble import ExtraTreesClassifier

from ensemble_boundaries.analysis.copies import find_copies
from ensemble_boundaries.datasets.panel import (
    CLASSIC_GROUP,
    load_panel_dataset,
    read_panel,
)
from ensemble_boundaries.datasets.sources import Sample
from ensemble_boundaries.datasets.splits import Split, Splitter, find_duplicate_rows
from ensemble_boundaries.datasets.stratified import split_stratified_halves
from ensemble_boundaries.experiments.trials import TrialRunner
from ensemble_boundaries.replication.windeatt.studies.panel import build_panel_study
from ensemble_boundaries.replication.windeatt.tables.panel import build_panel_tables
from ensemble_boundaries.utils.seeds import Seed

ROOT = Path(__file__).parents[1]
N_TABLES = 6
N_NEW_ROWS = 3000
# A panel set is rerun if this fraction of its rows is equal to another by chance.
MIN_CHANCE_FRACTION = 0.25


@dataclass(frozen=True)
class Scenario:
    """Population in which each combination of values has a random class."""

    n_columns: int
    n_levels: int
    noise: float
    n_independent_rows: int
    n_copies: int = 1
    # Each column occurs this many times, as a code and its name do.
    redundancy: int = 1

    def draw_rows(
        self, n_rows: int, population_seed: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Draw independent rows, and return their inputs and classes."""
        values = rng.integers(self.n_levels, size=(n_rows, self.n_columns))
        hashes = pd.util.hash_pandas_object(
            pd.DataFrame(values).assign(seed=population_seed), index=False
        )
        is_flipped = rng.random(n_rows) < self.noise
        classes = (hashes.to_numpy() % 1009 % 2 == 1) ^ is_flipped
        return np.tile(values, self.redundancy).astype(float), classes.astype(int)


SCENARIOS = {
    "8 combinations": Scenario(3, 2, 0.1, 600),
    "8 combinations, no noise": Scenario(3, 2, 0, 600),
    "16 combinations, redundant columns": Scenario(2, 4, 0, 600, redundancy=2),
    "27 combinations, very redundant": Scenario(3, 3, 0.1, 600, redundancy=4),
    "256 combinations": Scenario(4, 4, 0.1, 600),
    "1,024 combinations": Scenario(5, 4, 0.1, 600),
    "4,096 combinations": Scenario(6, 4, 0.1, 600),
    "continuous, 6 copies": Scenario(3, 1000, 0.5, 20, n_copies=6),
    "continuous, 2 copies": Scenario(2, 1000, 0.5, 300, n_copies=2),
    "4,096 combinations, 2 copies": Scenario(6, 4, 0.5, 300, n_copies=2),
    "1,024 combinations, 4 copies": Scenario(5, 4, 0.5, 150, n_copies=4),
    "256 combinations, 4 copies": Scenario(4, 4, 0.5, 150, n_copies=4),
    "8 combinations, 4 copies": Scenario(3, 2, 0.1, 150, n_copies=4),
}


def measure_biases(scenario: Scenario, rng: np.random.Generator) -> dict[str, float]:
    """Return each rule's estimate minus the error on new rows, in points."""
    population_seed = int(rng.integers(2**31))
    inputs, classes = scenario.draw_rows(
        scenario.n_independent_rows, population_seed, rng
    )
    original_rows = np.repeat(np.arange(len(classes)), scenario.n_copies)
    inputs = inputs[original_rows]
    classes = classes[original_rows]
    new_inputs, new_classes = scenario.draw_rows(N_NEW_ROWS, population_seed, rng)

    def fit_forest(groups: np.ndarray) -> tuple[ExtraTreesClassifier, np.ndarray]:
        split = split_stratified_halves(Sample(inputs, classes, classes, groups), rng)
        forest = ExtraTreesClassifier(20, random_state=0)
        return forest.fit(inputs[split.train], classes[split.train]), split.test

    true_accuracy = fit_forest(original_rows)[0].score(new_inputs, new_classes)
    groups_by_rule = {
        "no groups": np.arange(len(classes)),
        "all equal rows": find_duplicate_rows(inputs),
        "copies": find_copies(pd.DataFrame(inputs), classes),
    }
    biases = {}
    for rule, groups in groups_by_rule.items():
        forest, test_rows = fit_forest(groups)
        accuracy = forest.score(inputs[test_rows], classes[test_rows])
        biases[rule] = 100 * (true_accuracy - accuracy)
    return biases


def print_simulated_biases(seed: int) -> None:
    """Print each rule's mean bias in each scenario."""
    rng = np.random.default_rng(seed)
    mean_biases = {}
    for name, scenario in SCENARIOS.items():
        biases = [measure_biases(scenario, rng) for _ in range(N_TABLES)]
        mean_biases[name] = pd.DataFrame(biases).mean()
    print(pd.DataFrame(mean_biases).T.round(1).to_string())


@dataclass(frozen=True)
class CopyGroupedSplit:
    """`Splitter` that applies another one with only the copies as groups."""

    split: Splitter

    def __call__(self, sample: Sample, rng: np.random.Generator) -> Split:
        groups = find_copies(pd.DataFrame(sample.inputs), sample.classes)
        return self.split(sample._replace(groups=groups), rng)


def compute_chance_fraction(inputs: np.ndarray, classes: np.ndarray) -> float:
    """Return the fraction of rows that equal another row but are not copies."""
    has_equal_row = pd.DataFrame(inputs).duplicated(keep=False)
    copy_groups = pd.Series(find_copies(pd.DataFrame(inputs), classes))
    return float(np.mean(has_equal_row & ~copy_groups.duplicated(keep=False)))


def print_panel_gains() -> None:
    """Print the gains on the affected sets, and the pooled gains, under both splits."""
    config = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())
    datasets = []
    for dataset in read_panel(ROOT / "config/panel.csv"):
        if dataset.half == CLASSIC_GROUP:
            fraction = compute_chance_fraction(*load_panel_dataset(dataset))
            print(f"{dataset.name}: {fraction:.0%} of the rows are equal by chance")
            if fraction >= MIN_CHANCE_FRACTION:
                datasets.append(dataset)

    study = build_panel_study(config, datasets)
    records = []
    for repeat in range(1, study.count_repeats(CLASSIC_GROUP) + 1):
        seed = Seed(config["seed"])
        runner = TrialRunner(study.name, repeat, config["members"], seed, "")
        for trial in study.trials:
            regrouped_trial = replace(trial, split=CopyGroupedSplit(trial.split))
            records += [result.row for result in runner.run(regrouped_trial)]
    new_rows = pd.DataFrame(records)

    published_rows = pd.read_csv(ROOT / "data/reference/training/panel.classic.csv.gz")
    other_rows = published_rows[~published_rows.dataset.isin(new_rows.dataset)]
    rows_by_split = {
        "all equal rows": published_rows,
        "copies": pd.concat([other_rows, new_rows], ignore_index=True),
    }
    for split_name, rows in rows_by_split.items():
        tables = build_panel_tables(rows)
        gains = tables["panel"]
        gains = gains[gains.dataset.isin(new_rows.dataset) & (gains.method == "ics")]
        interval = ["estimate", "low", "high"]
        print(f"\nKept together: {split_name}")
        print(gains[["dataset", "noise", "test_error", *interval]].round(2))
        print(tables["panel_pooled"][["method", "noise", *interval]].round(2))
        contrast = ["sets", "noise", "method", "against"]
        print(tables["panel_contrasts"][[*contrast, *interval]].round(2))


if __name__ == "__main__":
    if sys.argv[1] == "panel":
        print_panel_gains()
    else:
        print_simulated_biases(int(sys.argv[2]) if sys.argv[2:] else 0)
