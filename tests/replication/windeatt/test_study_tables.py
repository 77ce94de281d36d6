"""Tests that a known gain in synthetic rows reaches the tables, in sign and size."""

from dataclasses import replace

import numpy as np
import pytest
from studies_helpers import (
    build_studies_by_name,
    build_study_tables,
    load_test_config,
    make_synthetic_rows,
)

from ensemble_boundaries.analysis import summary
from ensemble_boundaries.analysis.studies import (
    build_multiclass_study,
    build_own_table_studies,
)
from ensemble_boundaries.provenance import result_files
from ensemble_boundaries.replication.windeatt.studies import readings
from ensemble_boundaries.replication.windeatt.tables.boundary_terms import predict_gain

CONFIG = load_test_config(
    contrasts={"repeats": 10}, own_tables={"mine": {"path": "unread"}}
)
STUDIES = build_studies_by_name(CONFIG)
TRUE_GAINS = {
    "nothing": 0,
    "ics": 1,
    "random": -2,
    "oracle": 3,
    "second": 4,
    "ics_and_second": 5,
    "all": 6,
    "bagging": 7,
    "adaboost": 8,
    "logistic": 9,
    "forest": 10,
    "majority": -11,
    "one_against_rest": -12,
    "ics_misleading": 13,
    "ics_sound": -14,
    "out_of_bag": 15,
    "out_of_bag_random": 16,
}


def compute_method_effect(rows):
    """Return minus the true gain, tripled in recursion 1, which tables must ignore."""
    return -rows.method.map(TRUE_GAINS) * np.where(rows.recursion == 1, 3, 1)


def build_synthetic_tables(study, compute_effect):
    return build_study_tables(study, make_synthetic_rows(study, compute_effect))


def build_panel_study(dataset_names):
    config = load_test_config(panel={"datasets": dataset_names})
    return build_studies_by_name(config)["panel"]


def approx(expected):
    """Apply the tolerance that the synthetic rows' noise requires."""
    return pytest.approx(expected, abs=0.02)


def test_contrast_tables_compare_each_method_with_ics():
    def compute_effect(rows):
        reading_factor = np.where(rows.reading == "standard", 1, 100)
        part_factor = np.where(rows.part == "high", 2, 1)
        return compute_method_effect(rows) * reading_factor * part_factor

    tables = build_synthetic_tables(STUDIES["contrasts"], compute_effect)
    comparisons = tables["comparisons"].query("dataset == 'diabetes'")
    over_ics = comparisons.query("measure == 'over_ics'").set_index("method").estimate
    assert over_ics.to_dict() == approx(
        {
            "single": 6,
            "infinite": 1,
            "ics": 0,
            "random": 3,
            "bagging": -6,
            "adaboost": -7,
        }
    )
    errors = comparisons.query("measure == 'error'").set_index("method").estimate
    assert (errors - errors.ics).to_dict() == approx(over_ics.to_dict())
    estimates_by_measure = comparisons.set_index("measure").estimate
    assert estimates_by_measure.drop(["error", "over_ics"]).to_dict() == approx(
        {"over_ics_at_h2-e64": 6, "over_ics_at_h4-e64": 6, "over_vote": 0.3}
    )

    baselines = tables["baselines"]
    differences = 100 * (baselines.bagging - baselines.adaboost)
    assert differences.tolist() == approx([1] * (30 + 60 + 5))

    random_control_readings = ["plain_weights", *readings.FULL_CHAIN_READINGS[1:]]
    variants = {*readings.NAMED_READINGS, *readings.FULL_CHAIN_READINGS, "random_set"}
    variants |= {f"{name}_random_set" for name in random_control_readings}
    assert set(tables["contrasts"].variant) == variants


def test_strategies_are_paired_with_control_at_same_noise():
    def compute_effect(rows):
        method_effect = compute_method_effect(rows) * (1 + rows.noise) / rows.k
        return 30 * rows.noise + method_effect

    tables = build_synthetic_tables(STUDIES["leave_out"], compute_effect)
    gains = tables["leave_out"]
    expected = gains.left_out.map(TRUE_GAINS) * (1 + gains.noise) / gains.k
    assert len(gains) == 3 * (6 * 3 - 1 + 2)
    assert gains.estimate.tolist() == approx(expected.tolist())

    expected = expected[~gains.left_out.isin(["ics_misleading", "ics_sound"])]
    estimates_by_term = tables["leave_out_terms"].set_index("term").estimate
    for term, factor in {"vote": 1, "average": 2, "boundary": 3}.items():
        assert estimates_by_term[term].tolist() == approx((factor * expected).tolist())


def test_removing_boundary_bias_gives_predicted_gain():
    study = STUDIES["leave_out"]
    rows = make_synthetic_rows(study, compute_method_effect)
    rows["offset_0"] = rows.repeat / 1e4 + 0.1 * (rows.method != "oracle")
    rows["offset_1"] = 0
    terms = build_study_tables(study, rows)["leave_out_terms"]
    predictions = terms.query("term == 'predicted'")
    expected = np.where(predictions.left_out == "oracle", 1.0, 0.0)
    assert predictions.estimate.tolist() == approx(expected.tolist())


def test_predict_gain_attributes_change_to_correct_term(rng):
    def simulate_offset_statistics(bias=0.1, variance=0.04, correlation=0.5):
        common_noise = rng.normal(size=(4000, 1, 2))
        member_noise = rng.normal(size=(4000, 5, 2))
        noise = correlation**0.5 * common_noise
        noise = noise + (1 - correlation) ** 0.5 * member_noise
        offsets = bias + np.sqrt(variance) * noise
        return np.c_[offsets.var(axis=1, ddof=1).sum(axis=1), offsets.mean(axis=1)]

    def compute_added_error(offset_statistics):
        return np.sum(offset_statistics[:, 1:] ** 2, axis=1).mean()

    for term, new_value, expected_gain in (
        ("bias", 0, 2 * 0.01),
        ("variance", 0.02, 2 * 0.02 * 0.6),
        ("correlation", 0, 2 * 0.04 * 0.4),
    ):
        before = simulate_offset_statistics()
        after = simulate_offset_statistics(**{term: new_value})
        expected = {"bias": 0, "variance": 0, "correlation": 0}
        expected |= {term: expected_gain, "predicted": expected_gain}
        gains = predict_gain(5, before, after)
        assert gains == pytest.approx(expected, abs=0.003)
        measured_gain = compute_added_error(before) - compute_added_error(after)
        assert gains["predicted"] == pytest.approx(measured_gain, abs=1e-4)


def test_readings_table_has_gain_and_verdict_per_reading():
    study = replace(STUDIES["readings"], n_repeats=10)

    def compute_effect(rows):
        factor = rows.reading.map({"standard": -1, "forced_sign": 0.3}).fillna(0)
        return rows.reading.str.len() + compute_method_effect(rows) * factor

    rows = make_synthetic_rows(study, compute_effect)
    rows.loc[rows.reading == "unnormalised", "shared_out"] = 0
    table = build_study_tables(study, rows)["readings"]
    table = table.set_index(["reading", "dataset"])
    assert len(table) == 3 * len(readings.READINGS)
    assert table.estimate["standard"].tolist() == approx([-1] * 3)
    assert table.estimate["forced_sign"].tolist() == approx([0.3] * 3)
    assert set(table.verdict["standard"]) == {"contradicted"}
    assert table.verdict["forced_sign"].to_dict() == {
        "cancer": "negligible",
        "diabetes": "negligible",
        "gaussian": "reproduced",
    }
    assert set(table.verdict["unnormalised"]) == {"not testable"}
    assert table.second_sign["forced_sign", "cancer"] == "forced_sign"
    assert table.fit.tolist() == approx([(1 + 0.8 + 0.8 + 0.75) / 4] * len(table))


def test_panel_pools_with_dataset_as_sampling_unit():
    dataset_factors = {"birth_weight": 1, "college": 2, "parabolic": 6, "arrests": -1}
    names = list(dataset_factors)

    def compute_effect(rows):
        factor = rows.dataset.map(dataset_factors).where(rows.method != "majority", 1)
        return compute_method_effect(rows) * factor

    tables = build_synthetic_tables(build_panel_study(names), compute_effect)
    panel = tables["panel"]
    ics_rows = panel.query("method == 'ics'").set_index("dataset").loc[names]
    assert ics_rows.half.tolist() == ["exploring"] * 3 + ["confirming"]
    assert ics_rows.estimate.tolist() == approx([1, 2, 6, -1])
    assert ics_rows.over_majority.tolist() == approx([12, 13, 17, 10])
    college_gains = panel.query("dataset == 'college'").set_index("method").estimate
    expected = {method: 2 * TRUE_GAINS[method] for method in college_gains.index}
    assert college_gains.to_dict() == approx(expected)

    pooled = tables["panel_pooled"].set_index(["half", "method"])
    columns = ["estimate", "error", "freedom", "better", "worse"]
    exploring_row = pooled.loc[("exploring", "ics"), columns]
    assert exploring_row.tolist() == approx([3, np.sqrt(7 / 3), 2, 3, 0])
    assert pooled.loc[("both", "ics"), ["estimate", "worse"]].tolist() == approx([2, 1])
    expected_methods = {"ics", "random", "all", "bagging", "logistic"}
    assert set(pooled.loc["both"].index) == expected_methods


def test_classic_datasets_are_pooled_per_noise_level():
    dataset_factors = {"bupa": 1, "ecoli": 2, "yeast": 6, "college": 50}
    study = build_panel_study(list(dataset_factors))

    def compute_effect(rows):
        factor = rows.dataset.map(dataset_factors)
        factor *= np.where(rows.reading == "forced_sign", 0.5, 1) * (1 + 5 * rows.noise)
        return compute_method_effect(rows) * factor / 10

    rows = make_synthetic_rows(study, compute_effect)
    # Make ecoli the only low-error data set.
    rows.loc[rows.dataset == "ecoli", "test_vote"] -= 0.3
    tables = build_study_tables(study, rows)

    pooled = tables["panel_pooled"].query("half == 'classic'")
    clean_gains = {
        "ics": 1,
        "random": -2,
        "forced_sign": 0.5,
        "forced_sign_random": -1,
        "out_of_bag": 15,
        "out_of_bag_random": 16,
        "bagging": 7,
        "logistic": 9,
    }
    for noise, gains in {0: clean_gains, 0.2: clean_gains | {"oracle": 3}}.items():
        estimates = pooled[pooled.noise == noise].set_index("method").estimate
        scale = 0.3 * (1 + 5 * noise)
        expected = {method: scale * gain for method, gain in gains.items()}
        assert estimates.to_dict() == approx(expected)
    assert set(tables["panel_pooled"].half) == {"classic", "exploring"}

    contrasts = tables["panel_contrasts"].query("noise == 0.2")
    estimates = contrasts.set_index(["sets", "method", "against"]).estimate
    assert estimates.to_dict() == approx(
        {
            ("classic", "ics", "random"): 0.6 * 3,
            ("classic", "forced_sign", "forced_sign_random"): 0.6 * 1.5,
            ("classic", "out_of_bag", "out_of_bag_random"): 0.6 * -1,
            ("classic", "out_of_bag", "bagging"): 0.6 * 8,
            ("low error", "ics", "nothing"): 0.4,
            ("low error", "forced_sign", "nothing"): 0.4 * 0.5,
            ("low error", "out_of_bag", "nothing"): 0.4 * 15,
        }
    )


def test_user_table_is_compared_at_last_recursion():
    def compute_effect(rows):
        return -rows.method.map(TRUE_GAINS) * (rows.recursion - 2)

    network_study, baseline_study = build_own_table_studies(CONFIG)
    trials = [*network_study.trials, *baseline_study.trials]
    rows = make_synthetic_rows(replace(network_study, trials=trials), compute_effect)
    rows = rows.assign(test_class_0=0.25, test_class_1=0.5)
    table = summary.build_comparison_table(rows, ["a", "b"])
    estimates = table.set_index(["measure", "method"]).estimate
    assert estimates["over_ics"].to_dict() == approx(
        {
            "majority": 12,
            "logistic": -8,
            "forest": -9,
            "single": 6,
            "infinite": 1,
            "ics": 0,
            "bagging": -6,
        }
    )
    assert set(estimates["error on b"]) == {50}
    assert "infinite" in set(summary.build_errors_table(rows).method)


def test_multiclass_datasets_are_compared_separately():
    def compute_effect(rows):
        return compute_method_effect(rows) * np.where(rows.dataset == "glass", 2, 1)

    study = build_multiclass_study(CONFIG)
    table = build_synthetic_tables(study, compute_effect)["multiclass"]
    over_ics = table.query("method == 'infinite' and measure == 'over_ics'")
    assert over_ics.estimate.tolist() == approx([2, 1, 1])


def test_study_without_table_spec_gets_gain_table(tmp_path):
    study = replace(build_panel_study(["college"]), name="mine", tables=None)
    rows = make_synthetic_rows(study, compute_method_effect)
    result_files.write_rows(rows, tmp_path / "rows.csv")
    stored_rows = result_files.read_rows(tmp_path / "rows.csv")
    table = build_study_tables(study, stored_rows)["mine"]
    assert len(table) == 7
    assert table.estimate.tolist() == approx(table.method.map(TRUE_GAINS).tolist())

    result_files.write_result(table, tmp_path / "mine.csv")
    csv_text = (tmp_path / "mine.csv").read_text()
    assert "college,,h4-e16,0,standard,ics,2," in csv_text
    assert "college,,h4-e16,0,standard,bagging,," in csv_text
