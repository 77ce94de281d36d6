"""Test Windeatt's claims on synthetic rows with known injected effects.

The rows follow the published protocol, with a user's table "mine" added to the paper's
data sets. Each expected value is derived from the injected effects.
"""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from studies_helpers import (
    MARGINS,
    PANEL,
    THREE_CLASS_DATASETS,
    load_test_config,
    make_synthetic_evidence,
)

from ensemble_boundaries.replication.tumer_ghosh.claims import TUMER_GHOSH
from ensemble_boundaries.replication.windeatt.claims import WINDEATT
from ensemble_boundaries.replication.windeatt.claims.assumptions import (
    build_assumptions_table,
)

CONFIG = load_test_config(
    own_tables={"mine": {"path": "unread"}},
    contrasts={"repeats": 10, "mine": {}},
    leave_out={"noise": [0, 0.2]},
    panel={"datasets": [dataset.name for dataset in PANEL[:6] + PANEL[-2:]]},
)
DATASET_GAINS = {"cancer": 0.75, "diabetes": 1.5, "gaussian": 3, "mine": -6}
DATASET_OVERFITTING = {"cancer": 3, "diabetes": 4, "gaussian": 8, "mine": 12}
PANEL_GAINS = {"confirming": 2, "exploring": -7, "classic": 4}
POOLED = "the paper's sets"


def is_high_complexity(rows):
    return np.where(rows.dataset == "gaussian", rows.hidden >= 10, rows.epochs >= 32)


def is_ics_excluded(rows):
    return (rows.method == "ics") & (rows.recursion > 1)


def compute_error_offsets(rows):
    """Return the effects to inject into the test error, in percentage points.

    A high complexity overfits, and doubles the gain from excluding the ICS.
    """
    if rows.study.iloc[0] == "panel":
        gains = rows.group.map(PANEL_GAINS) + 50 * rows.noise
        gains += 5 * (rows.reading == "forced_sign")
        baseline_offsets = 9 * (rows.method == "majority")
        baseline_offsets += 3 * (rows.method == "one_against_rest")
        return baseline_offsets - is_ics_excluded(rows) * gains
    if rows.study.iloc[0] == "leave_out":
        return -1 * is_ics_excluded(rows) * (8 / rows.k + 100 * rows.noise)
    gains = rows.dataset.map(DATASET_GAINS) * (1 + is_high_complexity(rows))
    gains += 10 * ((rows.part == "chain") & (rows.epochs < 8))
    gains += 0.25 * (rows.part == "copies_together")
    gains += 0.5 * (rows.reading == "forced_sign")
    offsets = rows.dataset.map(DATASET_OVERFITTING) * is_high_complexity(rows)
    offsets -= gains * is_ics_excluded(rows)
    offsets += 2 * rows.dataset.map(DATASET_GAINS) * (rows.method == "bagging")
    offsets += 10 * (rows.method == "adaboost")
    return offsets


def inject_contrast_effects(contrasts):
    """Return `contrasts` with known effects for W1, W6, W7, W11 and W12."""
    rows = contrasts.copy()
    is_user_dataset = rows.dataset == "mine"
    is_undertrained = rows.epochs < 8
    is_control = rows.k == math.inf
    is_first_recursion = rows.recursion == 1

    rows["test_base"] += 0.01 * is_control + 0.3 * is_user_dataset
    rows["test_base"] -= 0.03 * (rows.variant == "linear_output")
    rows["test_base"] += 0.01 * ((rows.study == "high") & (rows.dataset == "cancer"))
    rows["test_base"] += 0.2 * ((rows.study == "choose_k") & (rows.recursion == 3))
    rows["test_weighted"] += 0.2 * is_user_dataset - 0.1 * is_undertrained
    rows["test_weighted"] += 0.5 * (is_control | is_first_recursion)

    # In all other rows, 225 of the 250 patterns in the first subsets are correct.
    rows.loc[is_first_recursion & (rows.study == "chain"), "first_correct"] = 245
    rows.loc[is_first_recursion & (rows.study == "setting"), "first_correct"] = 200
    is_ignored = is_undertrained | is_user_dataset | is_control
    rows.loc[is_ignored | (rows.variant != "standard"), "first_correct"] = 100
    rows.loc[rows.study == "sizes", ["first_class1", "first_class2"]] = [110, 140]

    # The smallest of each three candidates has 3 points more error than the others.
    most_stable_values = {"hidden": [1], "k": [2, 4], "epochs": [32]}
    for parameter, stable_values in most_stable_values.items():
        mask = rows.study == f"choose_{parameter}"
        values = rows[mask][parameter]
        is_smallest = values == values.groupby(rows.dataset[mask]).transform("min")
        rows.loc[mask, "test_vote"] = 0.2 + 0.03 * is_smallest + 0.06 * (values == 32)
        rows.loc[mask, "test_base"] = rows.test_vote + 0.05 * (rows.recursion - 1)
        rows.loc[mask & rows[parameter].isin(stable_values), "ics_overlap"] = 0.9
    return rows


def zero_outside_figure_1(table, column):
    """Set `column` to 0 in every row that is not the ensemble of Figure 1."""
    is_figure_1 = (table.experiment == "gaussian_recursions") & (table.recursion == 1)
    return table.assign(**{column: table[column].where(is_figure_1, 0)})


@pytest.fixture(scope="module")
def evidence():
    synthetic = make_synthetic_evidence(CONFIG, compute_error_offsets)

    partition = synthetic.partition.copy()
    complexity = np.where(
        partition.dataset == "gaussian", partition.hidden, partition.epochs
    )
    partition["test_base"] = partition.test_vote + complexity / 100

    separability = synthetic.separability.copy()
    separability.loc[separability.dataset == "mine", ["separable", "share"]] = 0
    return replace(
        synthetic,
        contrasts=inject_contrast_effects(synthetic.contrasts),
        partition=partition,
        subsets=zero_outside_figure_1(synthetic.subsets, "first_correct"),
        distances=zero_outside_figure_1(synthetic.distances, "ics_distance_sum"),
        separability=separability,
    )


def evaluate_claim(evidence, full_code):
    claims = {claim.full_code: claim for claim in WINDEATT.claims.values()}
    return claims[full_code].compute_verdict_rows(evidence, MARGINS)


def key_by_setting(part, cancer, diabetes, gaussian, user):
    """Key each data set's expected value by its setting. None means no test."""
    values = {
        "cancer": cancer,
        "diabetes": diabetes,
        "gaussian": gaussian,
        "mine": user,
    }
    suffix = f", {part}" if part else ""
    return {name + suffix: value for name, value in values.items() if value is not None}


def make_expected_accuracies(
    chain_mean, chain_start, setting, figure_1, gaussian, user
):
    """Return the expected estimates of W6a or W6b, keyed by setting."""
    return {
        "diabetes, h = 2, 8 epochs": setting,
        POOLED: chain_mean,
        **key_by_setting("", chain_mean, chain_mean, None, user),
        "cancer, h = 1, 8 epochs": setting,
        "cancer, h = 1, 64 epochs": chain_start,
        "diabetes, h = 2, 64 epochs": chain_start,
        "diabetes, h = 4, 64 epochs": chain_start,
        "mine, h = 1, 8 epochs": user,
        "mine, h = 1, 64 epochs": user,
        "gaussian (calibration)": figure_1,
        "gaussian, chain (calibration)": gaussian,
    }


# Estimates by claim and setting. The first entry on each basis is the main test.
EXPECTED_ESTIMATES = {
    "W1": {
        POOLED: 5,
        f"{POOLED}, linear output": 2,
        **key_by_setting("linear output", 2, 2, 2, 32),
        **{f"cancer, k = {k}": 8 for k in (2, 3, 4, 5, 10, "∞")},
        **{f"diabetes, k = {k}": 5 for k in (2, 4, 10)},
        "diabetes, k = ∞": 6,
        **{f"gaussian, k = {k}": 7 for k in (2, 3, 4, 5, 10, "∞")},
        **{"mine, k = 2": 20, "mine, k = 4": 5, "mine, k = 10": 5, "mine, k = ∞": 36},
    },
    "W2": {
        f"{POOLED}, chain": 2,
        **key_by_setting("chain", 1, None, 3, -8),
        **key_by_setting("highest complexity", 1.5, None, 6, -12),
        **key_by_setting("barely trained", 10.75, None, None, 4),
        **{f"diabetes, h = {h}, chain": 2 for h in (2, 4)},
        **{f"diabetes, h = {h}, highest complexity": 3 for h in (2, 4)},
        **{f"diabetes, h = {h}, barely trained": 11.5 for h in (2, 4)},
        "cancer, copies together": 1.25,
        "gaussian, k = 2": 4,
        "gaussian, k = 4": 2,
        "classic sets (panel)": 4,
        "confirming sets (panel)": 2,
        "exploring sets (panel)": -7,
    },
    "W3": {
        f"{POOLED}, made to overfit": 70,
        **key_by_setting("made to overfit", 50, 75, 75, -100),
        **key_by_setting("his range", 50, None, 75, -100),
        **{f"diabetes, h = {h}, his range": 75 for h in (2, 4)},
    },
    "W4a": {
        f"{POOLED}, epochs, spread": 225 / 7,
        f"{POOLED}, epochs, cost of not tuning": 900 / 7,
        **key_by_setting("epochs, spread", 25, 37.5, None, -50),
        **key_by_setting("epochs, cost of not tuning", 100, 150, None, -200),
    },
    # Two of the three complexities are high, so the cost is 2 · 8 / 3 and falls by 5.
    "W4b": {"gaussian, h, spread": 37.5, "gaussian, h, cost of not tuning": 93.75},
    "W5": {"gaussian (calibration)": 0.25},
    "W6a": make_expected_accuracies(92, 98, 80, 90, 90.8, 40),
    "W6b": make_expected_accuracies(10, 10, 10, 10, 10, 10),
    "W6c": {
        "gaussian, best-fitting reading, our class 2 (calibration)": 140,
        "gaussian, our reading, our class 1 (calibration)": 150,
        "gaussian, our reading, our class 2 (calibration)": 100,
    },
    "W6d": {
        "gaussian, best-fitting reading, our class 2 (calibration)": 50,
        "gaussian, our reading, our class 1 (calibration)": 50,
        "gaussian, our reading, our class 2 (calibration)": 50,
    },
    "W6e": {
        f"{POOLED}, separable from the other subset": 90,
        **key_by_setting("separable from the other subset", 90, 90, 90, 0),
    },
    "W6f": {
        f"{POOLED}, share of the patterns": 80,
        **key_by_setting("share of the patterns", 80, 80, 80, 0),
        f"{POOLED}, whole subsets": 40,
        **key_by_setting("whole subsets", 40, 40, 40, 0),
    },
    "W7": {
        "gaussian, trained": 0.3,
        **key_by_setting("trained", 0.3, 0.3, 0.3, 20.3),
        **key_by_setting("barely trained", -9.7, -9.7, None, 10.3),
    },
    "W8": {"gaussian": 6, **key_by_setting("", 1.5, 3, 6, -12)},
    "W9": {"diabetes": 7},
    "W10": {"gaussian": 18.49},
    # The most stable candidate is the worst, except on Gaussian data, where all tie.
    "W11a": {f"{POOLED}, h": -4 / 3, **key_by_setting("h", -2, -2, 0, -2)},
    "W11b": {f"{POOLED}, k": -0.5, **key_by_setting("k", -0.5, -0.5, -0.5, -0.5)},
    "W11c": {
        f"{POOLED}, epochs": -2,
        **key_by_setting("epochs", -3, -3, 0, -3),
        **key_by_setting("epochs, with barely trained candidates", -3, -3, 0, -3),
    },
    "W12": {f"{POOLED}, vote": -4.5, f"{POOLED}, mean member": -4},
    "W13": {
        "over one against the rest (panel)": 3 + (2 - 7 + 2) / 3,
        "over the commonest class (panel)": 9 + (2 - 7 + 2) / 3,
    },
}

DATASET_MARGINS = {
    "cancer": 0.5,
    "diabetes": 0.5,
    "gaussian": 0.2,
    "mine": 0.5,
    POOLED: 0.4,
    "": 0.5,
}
# (kind, target, margin) by claim. A mapping holds one margin per data set.
EXPECTED_RULES = {
    "W1": ("above", 0, 1),
    "W2": ("above", 0, DATASET_MARGINS | {POOLED: 0.2}),
    "W3": ("above", 0, 33),
    "W4a": ("above", 0, 33),
    "W4b": ("above", 0, 33),
    "W5": ("below", 1, 0.1),
    "W6a": ("above", 75, 1),
    "W6b": ("below", 25, 1),
    "W6c": ("equivalence", 150, 30),
    "W6d": ("equivalence", 50, 10),
    "W6e": ("above", 75, 1),
    "W6f": ("above", 75, 1),
    "W7": ("equivalence", 0, DATASET_MARGINS),
    "W8": ("equivalence", 0, DATASET_MARGINS),
    "W9": ("above", 0, DATASET_MARGINS),
    "W10": ("exact", 18.49, 0.005),
    "W11a": ("above", 0, DATASET_MARGINS),
    "W11b": ("above", 0, DATASET_MARGINS),
    "W11c": ("above", 0, DATASET_MARGINS),
    "W12": ("above", 0, 0.5),
    "W13": ("above", 0, 0.5),
}


# The report selects supporting tests by topic only. Each claim maps a substring of a
# test's `part` to its topic.
EXPECTED_TOPICS = {
    "W1": {"linear output": "linear"},
    "W2": {
        "highest complexity": "highest complexity",
        "barely trained": "barely trained",
        "copies together": "copies",
        "chain": "chain",
    },
    "W4a": {"spread": "spread", "cost of not tuning": "cost of not tuning"},
    "W4b": {"spread": "spread", "cost of not tuning": "cost of not tuning"},
    "W6a": {"": "first"},
    "W6b": {"": "second"},
    "W6c": {"best": "first_size", "class 1": "class1", "class 2": "class2"},
    "W6d": {"best": "second_size", "class 1": "class1", "class 2": "class2"},
    "W6f": {"share": "share"},
    "W8": {"": "each"},
    "W13": {"commonest": "commonest"},
    "W7": {"barely trained": "dead"},
    "W11c": {"barely trained": "dead"},
}


def find_expected_topic(claim, part):
    for substring, topic in EXPECTED_TOPICS.get(claim, {}).items():
        if substring in part:
            return topic
    return ""


def test_every_claim_has_expected_estimates():
    assert {claim.full_code for claim in WINDEATT.claims.values()} == set(
        EXPECTED_ESTIMATES
    )
    # The expected values of W13 assume these panel groups.
    groups = [dataset.half for dataset in PANEL if dataset.name in THREE_CLASS_DATASETS]
    assert groups == ["confirming", "exploring", "confirming"]


@pytest.mark.parametrize("claim", EXPECTED_ESTIMATES)
def test_claim_recovers_injected_effects_and_uses_its_rule(evidence, claim):
    rows = evaluate_claim(evidence, claim)
    subset_label = r", (first|second) (subsets' accuracy|subset's size)"
    rows_by_setting = {re.sub(subset_label, "", row["setting"]): row for row in rows}
    assert len(rows_by_setting) == len(rows)
    estimates = {setting: row["estimate"] for setting, row in rows_by_setting.items()}
    assert estimates == pytest.approx(EXPECTED_ESTIMATES[claim], rel=0.002, abs=0.005)

    first_setting_by_basis = {}
    for setting in EXPECTED_ESTIMATES[claim]:
        first_setting_by_basis.setdefault(rows_by_setting[setting]["basis"], setting)
    main_settings = {setting for setting, row in rows_by_setting.items() if row["main"]}
    assert main_settings == set(first_setting_by_basis.values())

    kind, target, margins = EXPECTED_RULES[claim]
    for row in rows:
        margin = margins[row["dataset"]] if isinstance(margins, dict) else margins
        expected_rule = (kind, target, margin)
        if claim == "W13" and row["main"]:
            expected_rule = ("not below", 0, 0.5)
        assert (row["kind"], row["target"], row["margin"]) == expected_rule
        if not (claim == "W2" and row["main"]):
            assert row["topic"] == find_expected_topic(claim, row["part"])


def test_combining_main_test_uses_smaller_gain(evidence):
    rows = evidence.contrasts
    rows = rows.assign(test_base=rows.test_base - 0.04 * (rows.k == math.inf))
    main_row = evaluate_claim(replace(evidence, contrasts=rows), "W1")[0]
    assert main_row["estimate"] == pytest.approx(2)


def test_equivalence_is_contradicted_when_differences_cancel(evidence):
    controls = evidence.contrasts.query("study == 'setting' and variant == 'standard'")
    controls = controls[(controls.k == math.inf) & (controls.recursion == 2)]
    offsets = controls.dataset.map({"cancer": -0.01, "diabetes": 0.009}).fillna(0)
    bagging_errors = controls.test_vote + offsets
    baselines = controls[["dataset", "repeat"]].assign(bagging=bagging_errors)
    rows = evaluate_claim(replace(evidence, baselines=baselines), "W8")
    (main_row,) = [row for row in rows if row["main"]]
    assert (main_row["dataset"], main_row["verdict"]) == ("cancer", "contradicted")


def test_settings_are_unique_within_claim(evidence):
    findings = WINDEATT.build_findings_table(evidence, MARGINS)
    assert not findings.duplicated(["claim", "setting"]).any()


def test_every_claim_has_quote():
    claims = [*WINDEATT.claims.values(), *TUMER_GHOSH.claims.values()]
    assert [claim.full_code for claim in claims if not claim.quote] == []


def test_precondition_labels(evidence):
    assert {row["precondition"] for row in evaluate_claim(evidence, "W2")} == {
        "ICS 12.5 %"
    }
    for claim, overfitting in {"W3": 5, "W4a": 3.5, "W4b": 8}.items():
        main_row, *supporting_rows = evaluate_claim(evidence, claim)
        assert main_row["precondition"] == f"overfits by {overfitting:.2f}"
        for row in supporting_rows:
            assert row["precondition"].startswith("overfits by")


def test_chains_select_moderate_complexity(evidence):
    actual = set()
    for chain in evidence.iter_chains():
        complexities = chain.moderate_complexity_rows[["hidden", "epochs"]]
        hidden, epochs = complexities.drop_duplicates().squeeze()
        actual.add((chain.dataset, hidden, epochs))
    assert actual == {
        ("cancer", 1, 8),
        ("diabetes", 2, 8),
        ("diabetes", 4, 8),
        ("mine", 1, 8),
        ("gaussian", 3, 50),
    }


def test_flat_curve_is_not_testable(evidence):
    constant_errors = evidence.contrasts.assign(test_vote=0.25)
    main_row = evaluate_claim(replace(evidence, contrasts=constant_errors), "W4a")[0]
    assert (main_row["estimate"], main_row["verdict"]) == (0, "not testable")


def test_panel_main_test_falls_back_to_exploring_half(evidence):
    panel = evidence.panel[evidence.panel.half == "exploring"]
    row = evaluate_claim(replace(evidence, panel=panel), "W2")[-1]
    assert (row["setting"], row["main"]) == ("exploring sets (panel)", True)


def test_panel_recurrence_uses_split_error(evidence):
    panel = evidence.panel.assign(estimate=np.arange(len(evidence.panel)) % 3 - 0.5)

    def compute_recurrences(split_error):
        w2_evidence = replace(evidence, panel=panel.assign(error=split_error))
        w13_evidence = replace(
            evidence,
            panel=panel.assign(over_majority_error=split_error),
            panel_contrasts=evidence.panel_contrasts.assign(split_error=split_error),
        )
        rows = evaluate_claim(w2_evidence, "W2") + evaluate_claim(w13_evidence, "W13")
        return [row["recurrence"] for row in rows[-4:]]

    assert compute_recurrences(0.001) == [1, 1, 1, 1]
    assert max(compute_recurrences(10)) < 0.99


@pytest.mark.parametrize("variants_over", ["setting", "chains"])
def test_assumptions_table_uses_rows_of_each_reading(variants_over):
    config = load_test_config(
        contrasts={"repeats": 10, "variants_over": variants_over},
        leave_out={"noise": [0]},
        panel={"datasets": THREE_CLASS_DATASETS},
    )
    evidence = make_synthetic_evidence(config, compute_error_offsets)
    table = build_assumptions_table(evidence, MARGINS, variants_over)
    estimates = table.groupby(["topic", "variant"]).estimate.agg(list)
    gains = np.array([0.75, 1.5, 3] if variants_over == "setting" else [1, 2, 3])
    expected = {
        ("leaving out", "standard"): gains,
        ("leaving out", "forced_sign"): gains + 0.5,
        ("combining", "plain_weights"): [5] * 3,
        ("first", "unnormalised"): [90] * 3,
        ("second", "unnormalised"): [10] * 3,
        ("first_size", "linear_output"): [150],
        ("second_size", "linear_output"): [50],
    }
    for key, values in expected.items():
        assert estimates[key] == pytest.approx(values, abs=0.005)
    assert table.query("claim != 'W6'").margin.tolist() == [0.5, 0.5, 0.2] * 10


def compute_main_verdicts(compute_offsets, claims, ics_fraction=0.125):
    """Return the verdicts on `claims`, with offsets and noise in the contrasts."""

    def compute_contrast_offsets(rows):
        return compute_offsets(rows) if rows.study.iloc[0] == "contrasts" else 0

    config = load_test_config(
        contrasts={"repeats": 30},
        leave_out={"noise": [0]},
        panel={"datasets": THREE_CLASS_DATASETS},
    )
    evidence = make_synthetic_evidence(config, compute_contrast_offsets, noise=0.05)
    evidence.contrasts["shared_out"] = ics_fraction
    return [evaluate_claim(evidence, claim)[0]["verdict"] for claim in claims]


def is_undertrained_or_first(rows):
    return ((rows.part == "chain") & (rows.epochs < 8)) | (rows.recursion == 1)


@pytest.mark.parametrize(
    ("compute_offsets", "expected"),
    [
        (lambda rows: 0, ["negligible", "not testable", "not testable"]),
        (
            lambda rows: 0.2 * is_high_complexity(rows),
            ["negligible", *["not testable"] * 2],
        ),
        (lambda rows: 0.3 * is_high_complexity(rows), ["negligible"] * 3),
        (
            lambda rows: 2 * is_high_complexity(rows) * ~is_ics_excluded(rows),
            ["reproduced"] * 3,
        ),
        (
            lambda rows: is_high_complexity(rows) * (2 + 2 * is_ics_excluded(rows)),
            ["contradicted"] * 3,
        ),
        (
            lambda rows: (
                2 * is_high_complexity(rows)
                + 9 * is_undertrained_or_first(rows) * (rows.k > 4)
            ),
            ["negligible"] * 3,
        ),
    ],
    ids=[
        "no effect",
        "overfitting below threshold",
        "overfitting unchanged",
        "overfitting removed",
        "overfitting increased",
        "gain only in ignored rows",
    ],
)
def test_verdicts_on_noisy_effects(compute_offsets, expected):
    assert compute_main_verdicts(compute_offsets, ["W2", "W3", "W4a"]) == expected


@pytest.mark.parametrize(
    ("ics_fraction", "verdict"), [(0.004, "not testable"), (0.006, "reproduced")]
)
def test_exclusion_gain_requires_minimum_ics_size(ics_fraction, verdict):
    def compute_offsets(rows):
        return -0.3 * is_ics_excluded(rows)

    assert compute_main_verdicts(compute_offsets, ["W2"], ics_fraction) == [verdict]
