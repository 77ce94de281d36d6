"""Build `comparisons.csv`: each method's test error against excluding the ICS."""

from collections.abc import Iterator

import pandas as pd

from ....experiments.comparisons import compare_with_ics, substitute_member_error
from ....experiments.gains import (
    estimate_excess_error,
    estimate_gain,
    select_finite_k,
    select_infinite_k,
)
from ..studies.readings import STANDARD_READING
from .selection import get_random_control_variant, select_later_recursions

_RANDOM_CONTROL_VARIANT = get_random_control_variant(STANDARD_READING)


def build_comparisons_table(
    contrasts: pd.DataFrame, baselines: pd.DataFrame
) -> pd.DataFrame:
    """Build `comparisons.csv`.

    Parameters
    ----------
    contrasts : DataFrame
        Rows of `contrasts.csv`.
    baselines : DataFrame
        Result rows of the bagging and AdaBoost trials.

    Returns
    -------
    DataFrame
        One estimate per `dataset`, `method` and `measure`, in percentage points.
    """
    records = [
        *_compare_methods_at_setting(contrasts, baselines),
        *_compare_random_control_at_highest_complexity(contrasts),
        *_compare_weighted_combiner_with_vote(contrasts),
    ]
    return pd.DataFrame(records)


def _compare_methods_at_setting(
    contrasts: pd.DataFrame, baselines: pd.DataFrame
) -> Iterator[dict[str, object]]:
    for dataset, rows in contrasts.groupby("dataset"):
        standard_rows = select_later_recursions(rows, "setting")
        controls = select_infinite_k(standard_rows)
        baseline_rows = baselines[baselines.dataset == dataset]
        rows_by_method = {
            "single": substitute_member_error(controls),
            "infinite": controls,
            "ics": select_finite_k(standard_rows),
            "random": select_later_recursions(rows, "setting", _RANDOM_CONTROL_VARIANT),
            "bagging": baseline_rows[baseline_rows.method == "bagging"],
            "adaboost": baseline_rows[baseline_rows.method == "adaboost"],
        }
        for record in compare_with_ics(rows_by_method):
            yield {"dataset": dataset, **record}


def _compare_random_control_at_highest_complexity(
    contrasts: pd.DataFrame,
) -> Iterator[dict[str, object]]:
    high_complexity_rows = contrasts[contrasts.study == "high"]
    for (dataset, chain), rows in high_complexity_rows.groupby(["dataset", "chain"]):
        ics_rows = select_finite_k(select_later_recursions(rows, "high"))
        random_rows = select_later_recursions(rows, "high", _RANDOM_CONTROL_VARIANT)
        difference = estimate_gain(ics_rows, random_rows)
        measure = f"over_ics_at_{chain}"
        yield difference.to_row(dataset=dataset, method="random", measure=measure)


def _compare_weighted_combiner_with_vote(
    contrasts: pd.DataFrame,
) -> Iterator[dict[str, object]]:
    ics_rows = select_finite_k(select_later_recursions(contrasts, "setting"))
    for dataset, rows in ics_rows.groupby("dataset"):
        difference = estimate_excess_error(rows, "test_weighted")
        yield difference.to_row(dataset=dataset, method="weighted", measure="over_vote")
