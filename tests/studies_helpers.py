"""Build the real studies, and synthetic results for them, without the workflow."""

import math
from importlib import import_module

import numpy as np
import pandas as pd
import yaml
from helpers import ROOT

from ensemble_boundaries.analysis.studies import build_own_table_studies
from ensemble_boundaries.datasets.panel import read_panel, select_panel_datasets
from ensemble_boundaries.experiments.trials import TrialRunner
from ensemble_boundaries.replication.windeatt.claims.evidence import Evidence
from ensemble_boundaries.replication.windeatt.studies.designs import read_designs
from ensemble_boundaries.replication.windeatt.studies.registry import build_all_studies
from ensemble_boundaries.stats.margins import Margins
from ensemble_boundaries.utils.seeds import Seed

PANEL = read_panel(ROOT / "config/panel.csv")
THREE_CLASS_DATASETS = [dataset.name for dataset in PANEL[:3]]
"""The panel data sets that have three classes in `make_synthetic_evidence`."""


def merge_config(config, overrides):
    """Return a copy of `config` with `overrides` merged in recursively."""
    merged = dict(config)
    for key, value in overrides.items():
        if isinstance(value, dict) and key in config:
            value = merge_config(config[key], value)
        merged[key] = value
    return merged


def load_test_config(*paths, **overrides):
    """Merge the default config, the YAML files `paths`, and then `overrides`."""
    config = {}
    for path in ("config/config.yaml", *paths):
        config = merge_config(config, yaml.safe_load((ROOT / path).read_bytes()))
    return merge_config(config, overrides)


MARGINS = Margins(load_test_config()["margins"])
"""The margins of the default config."""


def build_studies_by_name(config):
    """Build every study of Windeatt's method, keyed by name."""
    panel = select_panel_datasets(PANEL, config["panel"]["datasets"])
    return {study.name: study for study in build_all_studies(config, panel)}


def save_table_arrays(path, inputs, classes, groups=None):
    """Save arrays in the workflow's format for a user's table."""
    if groups is None:
        groups = np.arange(len(classes))
    np.savez(path, inputs=inputs, classes=classes, groups=groups)


def run_analysis_studies(
    directory, inputs, classes, settings, n_members, n_repeats, seed, groups=None
):
    """Run the user-table studies with the `analysis` `settings`; return their rows."""
    path = directory / "table.npz"
    save_table_arrays(path, inputs, classes, groups)
    config = {
        "analysis": settings | {"repeats": n_repeats},
        "own_tables": ["t"],
        "members": n_members,
    }
    rows = []
    for study in build_own_table_studies(config):
        for repeat in range(1, n_repeats + 1):
            runner = TrialRunner(study.name, repeat, n_members, Seed(seed), path)
            for trial in study.trials:
                rows += [result.row for result in runner.run(trial)]
    return pd.DataFrame(rows)


# The same in every synthetic row. The first subsets are 90 % correct and the second
# 10 %. The ICS's mean distance from the boundary is a quarter of all patterns'.
CONSTANT_COLUMNS = {
    "first_class1": 150,
    "first_class2": 100,
    "first_correct": 225,
    "second_class1": 50,
    "second_class2": 50,
    "second_correct": 10,
    "ics_class1": 20,
    "ics_class2": 30,
    "ics_correct": 25,
    "ics_distance_sum": 25,
    "mean_distance": 2,
    "ics_fraction": 0.125,
    "shared_out": 0.125,
    "ics_overlap": 0.5,
    "stopped": 0,
    "collapsed": 0,
    "discarded": 0,
    "classes": 2,
    "members": 50,
    "train_base": 0.1,
    "train_vote": 0.1,
}
for _round_name in ("first", "second"):
    CONSTANT_COLUMNS[f"{_round_name}_subset_tested"] = 10
    CONSTANT_COLUMNS[f"{_round_name}_subset_separable"] = 9
    CONSTANT_COLUMNS[f"{_round_name}_class_tested"] = 10
    CONSTANT_COLUMNS[f"{_round_name}_class_separable"] = 4
    CONSTANT_COLUMNS[f"{_round_name}_subset_share"] = 9.9
    CONSTANT_COLUMNS[f"{_round_name}_class_share"] = 8


def make_synthetic_rows(study, compute_effect, noise=0.001):
    """Make a study's result rows, with a known effect on the test errors.

    Each test error is the sum of a base error per split, `compute_effect(rows)`, and
    Gaussian noise with the standard deviation `noise`, all in percentage points. Base
    errors vary by far more than any effect, so only a paired estimate recovers one.
    """
    records = []
    for trial in study.trials:
        repeats = range(1, study.count_repeats(trial.data.group) + 1)
        for repeat in filter(trial.is_scheduled, repeats):
            labels = {"study": study.name, "k": math.nan, **trial.get_labels()}
            for recursion_number, complexity in enumerate(trial.schedule, 1):
                if trial.baseline is None or recursion_number == len(trial.schedule):
                    position = {"repeat": repeat, "recursion": recursion_number}
                    records.append(labels | position | vars(complexity))
    rows = pd.DataFrame(records).assign(**CONSTANT_COLUMNS)
    rng = np.random.default_rng(0)
    split_indices = rows.groupby(["dataset", "repeat"]).ngroup()
    base_errors = rng.uniform(20, 40, split_indices.max() + 1)[split_indices]
    percent_errors = base_errors + compute_effect(rows)
    error_rates = (percent_errors + rng.normal(0, noise, len(rows))) / 100
    offsets = rng.normal(0, 0.01, (len(rows), 2))
    return rows.assign(
        test_vote=error_rates,
        test_base=error_rates + 0.05,
        test_weighted=error_rates + 0.003,
        test_average=2 * error_rates,
        boundary=3 * error_rates,
        own_variance=0.01,
        offset_0=offsets[:, 0],
        offset_1=offsets[:, 1],
    )


def build_study_tables(study, rows):
    """Call the function that the study's `TableSpec` names, as the workflow does."""
    spec = study.get_table_spec()
    module = import_module(f"ensemble_boundaries.{spec.module}")
    build_tables = getattr(module, spec.function)
    margins = [MARGINS.get_margin(claim_id) for claim_id in spec.margins]
    tables = build_tables(rows, *margins)
    assert set(tables) == set(spec.names)
    return tables


def make_synthetic_evidence(config, compute_effect, noise=0.001):
    """Build the claims' `Evidence` from `make_synthetic_rows` of each study."""
    studies = build_studies_by_name(config)
    del studies["readings"]
    studies_by_spec = {}
    for study in studies.values():
        studies_by_spec.setdefault(study.get_table_spec(), []).append(study)

    tables = {}
    for spec_studies in studies_by_spec.values():
        row_tables = []
        for study in spec_studies:
            rows = make_synthetic_rows(study, compute_effect, noise)
            if study.name == "panel":
                rows.loc[rows.dataset.isin(THREE_CLASS_DATASETS), "classes"] = 3
            row_tables.append(rows)
        all_rows = pd.concat(row_tables, ignore_index=True)
        tables |= build_study_tables(spec_studies[0], all_rows)
    for unused_name in ("comparisons", "leave_out_terms", "panel_pooled"):
        del tables[unused_name]
    return Evidence(**tables, designs=read_designs(config))
