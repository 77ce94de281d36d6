"""Tests of W2, W3 and W4 per chain, under each reading that runs along full chains.

`_iter_findings` computes every test. The rows of a reading, or of one of its robustness
checks, are relabelled as the standard reading before they are passed to it.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from ....datasets.catalogue import WINDEATT_DATASETS
from ....experiments.gains import (
    compute_gain_by_repeat,
    compute_percent_by_repeat,
    select_finite_k,
    select_infinite_k,
)
from ....stats.claims import Finding
from ....stats.estimates import Estimate, estimate_ratio
from ....stats.margins import Margins
from ..studies.contrasts import GROUPED_DUPLICATE_PARTS
from ..studies.readings import FULL_CHAIN_READINGS, STANDARD_READING
from ..tables.labels import OVERFITTING_CHAIN, PAPER_CHAIN
from ..tables.selection import get_random_control_variant, select_later_recursions
from .evidence import (
    POOLED,
    Evidence,
    is_trained,
    make_effect_rule,
    make_exclusion_finding,
)
from .overfitting_statistics import (
    ChainEndpoints,
    estimate_sensitivity_reduction,
    select_endpoints,
)

# Values of the column `check` in `by_reading_checks.csv`.
RELATIVE_GAIN_CHECK = "share of the errors"
RANDOM_CONTROL_CHECK = "over random patterns"
GROUPED_DUPLICATES_CHECK = "copies together"
ALL_EPOCHS_CHECK = "with barely trained networks"

_SENSITIVITY_CLAIM_BY_PARAMETER = {"epochs": "W4a", "hidden": "W4b"}


class _ChainRows(NamedTuple):
    """Rows of a chain with a finite k and of its control, selected for each claim.

    Attributes
    ----------
    dataset, name : str
        Values of the output columns `dataset` and `chain`.
    trained_rows : DataFrame
        Recursions after the first that satisfy `is_trained`, for W2.
    endpoints : ChainEndpoints
        High and low complexity, for W3.
    curve_rows : DataFrame
        Complexities over which W4 measures the standard deviation of the error.
    full_curve_rows : DataFrame
        `curve_rows`, plus the undertrained ensembles of Windeatt's chains.
    """

    dataset: str
    name: str
    trained_rows: pd.DataFrame
    endpoints: ChainEndpoints
    curve_rows: pd.DataFrame
    full_curve_rows: pd.DataFrame


def build_by_reading_table(evidence: Evidence, margins: Margins) -> pd.DataFrame:
    """Build `by_reading.csv`, with uncorrected 95 % intervals.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `designs` are read.
    margins : Margins
        The entries W2, W3, W4a and W4b are read.

    Returns
    -------
    DataFrame
        One row per claim, reading, data set and chain, with its estimate and verdict.
    """
    records = []
    for reading in FULL_CHAIN_READINGS:
        rows = _select_variant(evidence, reading)
        for claim, finding in _iter_findings(evidence, margins, rows):
            verdict_row = finding.to_verdict_row()
            verdict = verdict_row["verdict"]
            smallest_margin_verdict = verdict
            if claim == "W2":
                pooled_rule = make_effect_rule(margins.get_margin("W2"), POOLED)
                pooled_row = replace(finding, rule=pooled_rule).to_verdict_row()
                smallest_margin_verdict = pooled_row["verdict"]
            keys = _make_key_columns(claim, reading, finding.dataset, finding.part)
            record = finding.estimate.to_row(**keys, verdict=verdict)
            record["margin"] = verdict_row["margin"]
            record["marginal"] = verdict_row["marginal"]
            record["gains"] = verdict_row["low"] > 0 and verdict != "not testable"
            record["verdict_at_smallest_margin"] = smallest_margin_verdict
            record["precondition"] = verdict_row["precondition"]
            records.append(record)
    return pd.DataFrame(records).sort_values("claim", kind="stable")


def build_by_reading_checks_table(evidence: Evidence, margins: Margins) -> pd.DataFrame:
    """Build `by_reading_checks.csv`, the robustness checks of `by_reading.csv`.

    A check repeats a test against the random control, with duplicate rows grouped, or
    with an alternative statistic.

    Parameters
    ----------
    evidence : Evidence
        `contrasts` and `designs` are read.
    margins : Margins
        Must have the entries W2, W3, W4a and W4b. They do not affect the estimates.

    Returns
    -------
    DataFrame
        One estimate per claim, reading, data set, chain and `check`.
    """
    records = []
    for reading in FULL_CHAIN_READINGS:
        rows_by_check = {
            RANDOM_CONTROL_CHECK: _pair_with_random_control(evidence, reading),
            GROUPED_DUPLICATES_CHECK: _select_grouped_duplicates(evidence, reading),
        }
        for check, rows in rows_by_check.items():
            for claim, finding in _iter_findings(evidence, margins, rows):
                keys = _make_key_columns(claim, reading, finding.dataset, finding.part)
                records.append(finding.estimate.to_row(**keys, check=check))
        for chain in _iter_chain_rows(evidence, _select_variant(evidence, reading)):
            for claim, check, estimate in _iter_alternative_statistics(chain):
                keys = _make_key_columns(claim, reading, chain.dataset, chain.name)
                records.append(estimate.to_row(**keys, check=check))
    return pd.DataFrame(records).sort_values("claim", kind="stable")


def _make_key_columns(
    claim: str, reading: str, dataset: str, chain: str
) -> dict[str, str]:
    """Return the columns that identify a test in both tables."""
    return {"claim": claim, "reading": reading, "dataset": dataset, "chain": chain}


def _select_variant(evidence: Evidence, variant: str) -> pd.DataFrame:
    """Select `variant` on the paper's data sets, relabelled as the standard reading."""
    rows = evidence.contrasts
    is_selected = (rows.variant == variant) & rows.dataset.isin(WINDEATT_DATASETS)
    return rows[is_selected].assign(variant=STANDARD_READING)


def _pair_with_random_control(evidence: Evidence, reading: str) -> pd.DataFrame:
    """Select a reading's rows, with its random control relabelled as k = ∞.

    The random control excludes as many patterns as the ICS has, chosen at random.
    """
    ics_rows = select_finite_k(_select_variant(evidence, reading))
    random_rows = _select_variant(evidence, get_random_control_variant(reading))
    rows = pd.concat([ics_rows, random_rows.assign(k=math.inf)], ignore_index=True)
    rows = rows[rows.study.isin(GROUPED_DUPLICATE_PARTS)]
    # The random control may have fewer repeats. Keep the repeats that ran every trial.
    group_keys = [rows.dataset, rows.study == "overfitting"]
    row_counts = rows.groupby([*group_keys, rows.repeat]).k.transform("size")
    return rows[row_counts == row_counts.groupby(group_keys).transform("max")]


def _select_grouped_duplicates(evidence: Evidence, reading: str) -> pd.DataFrame:
    """Select the studies that keep duplicate rows on one side of the split.

    Each is relabelled as the corresponding study with an ungrouped split.
    """
    rows = _select_variant(evidence, reading)
    ungrouped_parts = {
        grouped: ungrouped for ungrouped, grouped in GROUPED_DUPLICATE_PARTS.items()
    }
    rows = rows[rows.study.isin(ungrouped_parts)]
    return rows.assign(study=rows.study.map(ungrouped_parts))


def _iter_chain_rows(evidence: Evidence, rows: pd.DataFrame) -> Iterator[_ChainRows]:
    """Yield Windeatt's chains in `rows`, then the chains designed to overfit."""
    for chain in replace(evidence, contrasts=rows).iter_chains():
        # Recursion 1 excludes nothing, so substitute a recursion 2 of equal complexity.
        highest_rows = chain.highest_complexity_rows
        curve_rows = pd.concat([highest_rows.assign(recursion=1), chain.rows])
        yield _ChainRows(
            dataset=chain.dataset,
            name=f"{PAPER_CHAIN}, {chain.name}" if chain.name else PAPER_CHAIN,
            trained_rows=chain.rows[is_trained(chain.rows)],
            endpoints=ChainEndpoints(highest_rows, chain.moderate_complexity_rows),
            curve_rows=curve_rows[is_trained(curve_rows)],
            full_curve_rows=curve_rows,
        )
    overfitting_rows = select_later_recursions(rows, "overfitting")
    for dataset, curve_rows in overfitting_rows.groupby("dataset"):
        yield _ChainRows(
            dataset=dataset,
            name=OVERFITTING_CHAIN,
            trained_rows=curve_rows[is_trained(curve_rows)],
            endpoints=select_endpoints(curve_rows),
            curve_rows=curve_rows,
            full_curve_rows=curve_rows,
        )


def _iter_findings(
    evidence: Evidence, margins: Margins, rows: pd.DataFrame
) -> Iterator[tuple[str, Finding]]:
    """Yield (claim, finding) for W2, W3 and either W4a or W4b, on each chain."""
    for chain in _iter_chain_rows(evidence, rows):
        dataset, part = chain.dataset, chain.name
        rule = make_effect_rule(margins.get_margin("W2"), dataset)
        yield "W2", make_exclusion_finding(chain.trained_rows, rule, dataset, part)

        must_overfit = chain.endpoints.make_overfitting_precondition()
        reduction = chain.endpoints.estimate_overfitting_reduction()
        rule = make_effect_rule(margins.get_margin("W3"), dataset)
        yield "W3", Finding(part, reduction, rule, dataset, precondition=must_overfit)

        # Windeatt's curves can also vary through underfitting, so need not overfit.
        precondition = must_overfit if chain.name == OVERFITTING_CHAIN else None
        reduction = estimate_sensitivity_reduction(chain.curve_rows)["spread"]
        parameter = evidence.designs[dataset].chain.varying_parameter
        claim = _SENSITIVITY_CLAIM_BY_PARAMETER[parameter]
        rule = make_effect_rule(margins.get_margin(claim), dataset)
        yield claim, Finding(part, reduction, rule, dataset, precondition=precondition)


def _iter_alternative_statistics(
    chain: _ChainRows,
) -> Iterator[tuple[str, str, Estimate]]:
    """Yield (claim, check, estimate): W2 as a relative gain, W4a over all epochs."""
    yield "W2", RELATIVE_GAIN_CHECK, _estimate_relative_gain(chain.trained_rows)
    if len(chain.full_curve_rows) > len(chain.curve_rows):
        reduction = estimate_sensitivity_reduction(chain.full_curve_rows)["spread"]
        yield "W4a", ALL_EPOCHS_CHECK, reduction


def _estimate_relative_gain(rows: pd.DataFrame) -> Estimate:
    """Estimate the gain as a percentage of the control's test error."""
    controls = select_infinite_k(rows)
    gains = compute_gain_by_repeat(select_finite_k(rows), controls)
    return estimate_ratio(100 * gains, compute_percent_by_repeat(controls, "test_vote"))
