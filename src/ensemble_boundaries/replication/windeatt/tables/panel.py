"""Build the tables of the panel study."""

from typing import Any

import pandas as pd

from ....datasets.panel import CLASSIC_GROUP
from ....experiments.baselines import MAJORITY_CLASS, ONE_VS_REST
from ....experiments.gains import (
    compute_percent_by_repeat,
    estimate_gain,
    iter_paired_rows,
    pool_gains,
    select_infinite_k,
)
from ....experiments.tables import NamedTables
from ..studies.readings import FORCED_SIGN

LOW_ERROR_PERCENT = 10
"""Bagging's noise-free test error below which a data set is low-error, like cancer."""

# New names for the methods of the forced-sign reading.
_FORCED_SIGN_METHODS = {"ics": FORCED_SIGN, "random": f"{FORCED_SIGN}_random"}
# The (method, reference) pairs that are compared on the classic data sets.
_CLASSIC_CONTRASTS = (
    ("ics", "random"),
    (FORCED_SIGN, f"{FORCED_SIGN}_random"),
    ("out_of_bag", "out_of_bag_random"),
    ("out_of_bag", "bagging"),
)
# The methods that are compared with their control on the low-error data sets.
_LOW_ERROR_METHODS = ("ics", FORCED_SIGN, "out_of_bag")
_TRIAL_COLUMNS = ["dataset", "classes", "method", "noise"]


def build_panel_tables(rows: pd.DataFrame) -> NamedTables:
    """Estimate each method's gain on the panel, in percentage points.

    Parameters
    ----------
    rows : DataFrame
        Result rows of the panel study.

    Returns
    -------
    dict of str to DataFrame
        `panel` has the gains per data set, `panel_pooled` their means per group of data
        sets, and `panel_contrasts` the pooled differences between pairs of methods.
    """
    is_forced_sign = rows.reading == FORCED_SIGN
    needs_rename = is_forced_sign & rows.method.isin(_FORCED_SIGN_METHODS)
    methods = rows.method.mask(needs_rename, rows.method.map(_FORCED_SIGN_METHODS))
    rows = rows.assign(method=methods)
    dataset_gains = _build_dataset_gains_table(rows)
    return {
        "panel": dataset_gains,
        "panel_pooled": _build_pooled_table(dataset_gains),
        "panel_contrasts": _build_contrasts_table(rows[rows.recursion > 1]),
    }


def _build_dataset_gains_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Build `panel.csv`: each method's gain per data set and noise level."""
    majority_rows = rows[rows.method == MAJORITY_CLASS.name]
    method_rows = rows[~rows.method.isin([MAJORITY_CLASS.name, ONE_VS_REST.name])]
    first_recursions = select_infinite_k(rows[rows.recursion == 1])
    by_condition = first_recursions.groupby(["dataset", "noise", "reading"])
    ics_fractions = by_condition.ics_fraction.mean()
    records = []
    for labels, trial_rows, controls in iter_paired_rows(method_rows, _TRIAL_COLUMNS):
        dataset = labels["dataset"]
        noise = labels["noise"]
        reading = trial_rows.reading.iloc[0]
        is_paired = (majority_rows.dataset == dataset) & (majority_rows.noise == noise)
        gain_over_majority = estimate_gain(trial_rows, majority_rows[is_paired])
        record = estimate_gain(trial_rows, controls).to_row(
            dataset=dataset, classes=labels["classes"], method=labels["method"]
        )
        record["half"] = trial_rows.group.iloc[0]
        record["ics_fraction"] = ics_fractions[dataset, noise, reading]
        record["test_error"] = compute_percent_by_repeat(trial_rows, "test_vote").mean()
        record["over_majority"] = gain_over_majority.value
        record["over_majority_error"] = gain_over_majority.standard_error
        record["noise"] = noise
        records.append(record)
    return pd.DataFrame(records)


def _build_pooled_table(dataset_gains: pd.DataFrame) -> pd.DataFrame:
    """Pool each method per group, and over exploring and confirming as "both"."""
    gain_tables = [dataset_gains]
    development_gains = dataset_gains[dataset_gains.half != CLASSIC_GROUP]
    if development_gains.half.nunique() > 1:
        gain_tables.append(development_gains.assign(half="both"))
    records = []
    by_group = pd.concat(gain_tables).groupby(["half", "noise", "method"])
    for (half, noise, method), gains in by_group:
        record = _make_pooled_record(gains, half=half, method=method)
        record["noise"] = noise
        records.append(record)
    return pd.DataFrame(records)


def _make_pooled_record(gains: pd.DataFrame, **labels: object) -> dict[str, Any]:
    """Pool per-data-set gains, and count the intervals above and below 0."""
    record = pool_gains(gains).over_datasets.to_row(**labels)
    record["datasets"] = len(gains)
    record["better"] = (gains.low > 0).sum()
    record["worse"] = (gains.high < 0).sum()
    return record


def _build_contrasts_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Build `panel_contrasts.csv` from each trial's last recursion."""
    classic = rows[rows.group == CLASSIC_GROUP]
    bagging_rows = classic[(classic.method == "bagging") & (classic.noise == 0)]
    bagging_errors = 100 * bagging_rows.groupby("dataset").test_vote.mean()
    low_error_datasets = bagging_errors.index[bagging_errors < LOW_ERROR_PERCENT]

    records = []
    for noise, noise_rows in classic.groupby("noise"):
        for method, reference in _CLASSIC_CONTRASTS:
            records.append(
                _pool_contrast(noise_rows, "classic", noise, method, reference)
            )
        low_error_rows = noise_rows[noise_rows.dataset.isin(low_error_datasets)]
        for method in _LOW_ERROR_METHODS:
            records.append(
                _pool_contrast(low_error_rows, "low error", noise, method, "nothing")
            )

    multiclass_rows = rows[(rows.group != CLASSIC_GROUP) & (rows.classes > 2)]
    records.append(
        _pool_contrast(multiclass_rows, "many classes", 0, "ics", ONE_VS_REST.name)
    )
    return pd.DataFrame(records)


def _pool_contrast(
    rows: pd.DataFrame, group_label: str, noise: float, method: str, reference: str
) -> dict[str, Any]:
    """Pool the gain of `method` over `reference`, across the data sets in `rows`."""
    gain_records = []
    for _, dataset_rows in rows.groupby("dataset"):
        method_rows = dataset_rows[dataset_rows.method == method]
        reference_rows = dataset_rows[dataset_rows.method == reference]
        gain_records.append(estimate_gain(method_rows, reference_rows).to_row())
    columns = ["estimate", "low", "high", "error", "freedom"]
    gains = pd.DataFrame(gain_records, columns=columns, dtype=float)

    record = _make_pooled_record(
        gains, sets=group_label, noise=noise, method=method, against=reference
    )
    over_splits = pool_gains(gains).over_splits
    record["split_error"] = over_splits.standard_error
    record["split_freedom"] = over_splits.degrees_of_freedom
    return record
