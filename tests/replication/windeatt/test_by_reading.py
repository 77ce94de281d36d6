"""Test `by_reading.csv` on synthetic rows with a gain in one reading and data set."""

import numpy as np
import pytest
from studies_helpers import (
    MARGINS,
    THREE_CLASS_DATASETS,
    load_test_config,
    make_synthetic_evidence,
)

from ensemble_boundaries.replication.windeatt.claims.by_reading import (
    build_by_reading_checks_table,
    build_by_reading_table,
)
from ensemble_boundaries.replication.windeatt.studies.readings import (
    FULL_CHAIN_READINGS,
)

CONFIG = load_test_config(
    own_tables={"mine": {"path": "unread"}},
    contrasts={"repeats": 16, "mine": {}},
    leave_out={"noise": [0]},
    panel={"datasets": THREE_CLASS_DATASETS},
)
KEY_COLUMNS = ["claim", "dataset", "chain"]


def compute_error_offsets(rows):
    """Return the effects to inject into the test error, in percentage points.

    The highest complexity overfits by 2. On cancer under `forced_sign`, excluding the
    ICS gains 1.2 of that, or 0.6 with grouped duplicates. The random control gains 0.4.
    """
    if rows.study.iloc[0] != "contrasts":
        return 0
    # A chain is named after its highest complexity.
    complexity_names = "h" + rows.hidden.astype(str) + "-e" + rows.epochs.astype(str)
    is_highest = rows.chain == complexity_names
    gains = rows.method.map({"ics": 1.2, "random": 0.4}).fillna(0)
    gains *= np.where(rows.part.str.endswith("copies_together"), 0.5, 1)
    gains *= (rows.reading == "forced_sign") & (rows.dataset == "cancer")
    gains *= np.where(is_highest, 1, 0.25)
    is_underfitted = (rows.part == "chain") & (rows.epochs == 1)
    return 2 * is_highest + 5 * is_underfitted - gains


@pytest.fixture(scope="module")
def evidence():
    return make_synthetic_evidence(CONFIG, compute_error_offsets)


@pytest.fixture(scope="module")
def table(evidence):
    return build_by_reading_table(evidence, MARGINS)


def test_claims_cover_chains_that_vary_their_parameter(table):
    epochs_chains = [
        ("cancer", "his"),
        ("diabetes", "his, h = 2"),
        ("diabetes", "his, h = 4"),
        ("cancer", "made to overfit"),
        ("diabetes", "made to overfit"),
    ]
    hidden_chains = [("gaussian", "his"), ("gaussian", "made to overfit")]
    chains_by_claim = {
        "W2": epochs_chains + hidden_chains,
        "W3": epochs_chains + hidden_chains,
        "W4a": epochs_chains,
        "W4b": hidden_chains,
    }
    expected = sorted(
        (claim, *chain) for claim, chains in chains_by_claim.items() for chain in chains
    )
    assert set(table.reading) == set(FULL_CHAIN_READINGS)
    for _, rows in table.groupby("reading"):
        assert sorted(rows[KEY_COLUMNS].itertuples(index=False)) == expected


def compute_spread_reduction(control_curve, curve):
    return 100 * (1 - np.std(curve) / np.std(control_curve))


def test_gain_appears_only_in_its_reading_and_dataset(table):
    has_gain = (table.reading == "forced_sign") & (table.dataset == "cancer")
    assert table.estimate[~has_gain].abs().max() < 0.2

    paper_reduction = compute_spread_reduction([2] + [0] * 3, [0.8] + [-0.3] * 3)
    overfitting_reduction = compute_spread_reduction([2, 0, 0], [0.8, -0.3, -0.3])
    expected = {
        ("W2", "his"): 0.3,
        ("W2", "made to overfit"): (1.2 + 0.3) / 2,
        ("W3", "his"): 60,
        ("W3", "made to overfit"): 60,
        ("W4a", "his"): paper_reduction,
        ("W4a", "made to overfit"): overfitting_reduction,
    }
    estimates = table[has_gain].set_index(["claim", "chain"]).estimate
    assert estimates.to_dict() == pytest.approx(expected, rel=0.01)


def test_gain_between_margins_gets_both_verdicts(table):
    query = "claim == 'W2' and dataset == 'cancer' and chain == 'his'"
    row = table.query(query).set_index("reading").loc["forced_sign"]
    assert (row.margin, row.verdict) == (0.5, "negligible")
    assert row.verdict_at_smallest_margin == "reproduced"
    assert row.gains


def test_checks_recover_injected_effects(evidence, table):
    checks = build_by_reading_checks_table(evidence, MARGINS)
    query = "reading == 'forced_sign' and dataset == 'cancer' and chain == 'his'"
    actual = checks.query(query).set_index(["claim", "check"]).estimate
    assert actual["W2", "over random patterns"] == pytest.approx(0.2, rel=0.01)
    assert actual["W2", "copies together"] == pytest.approx(0.15, rel=0.01)
    assert actual["W3", "copies together"] == pytest.approx(30, rel=0.01)
    # The random control overfits by 2 − 0.4 + 0.1, and the ICS gains 0.8 over it.
    assert actual["W3", "over random patterns"] == pytest.approx(80 / 1.7, rel=0.01)
    expected = compute_spread_reduction([2, *[0] * 5, 5], [0.8, *[-0.3] * 5, 4.7])
    all_epochs_reduction = actual["W4a", "with barely trained networks"]
    assert all_epochs_reduction == pytest.approx(expected, abs=0.1)
    # The synthetic error rates are about 30 %.
    assert actual["W2", "share of the errors"] == pytest.approx(1, rel=0.15)

    row_counts = checks.groupby("check").size()
    assert row_counts["over random patterns"] == len(table)
    assert row_counts["copies together"] == np.sum(table.dataset == "cancer")
    # The standard reading's random control has fewer repeats, and must still be paired.
    assert checks.query("reading == 'standard'").estimate.abs().max() < 0.2
