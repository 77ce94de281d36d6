"""Report values on W2, W3 and W4 under each of the five readings."""

from collections.abc import Iterable, Sequence

import pandas as pd

from ....reporting.markup import (
    IntervalLayout,
    ReportValues,
    describe_estimate,
    format_colored_verdict,
    format_interval,
    format_list,
    format_longtable,
    format_number,
    format_tabular,
    typeset_math,
)
from ....stats.estimates import Estimate
from ....stats.margins import Margin
from ..claims.by_reading import (
    ALL_EPOCHS_CHECK,
    GROUPED_DUPLICATES_CHECK,
    RANDOM_CONTROL_CHECK,
    RELATIVE_GAIN_CHECK,
)
from ..claims.evidence import POOLED, get_dataset_margin
from ..studies.readings import BEST_FITTING_READINGS, FORCED_SIGN, STANDARD_READING
from ..tables.labels import (
    OVERFITTING_CHAIN,
    PAPER_CHAIN,
    READING_LABELS,
    format_chain_label,
)

_KEY_COLUMNS = ["claim", "reading", "dataset", "chain"]
_CHECK_KEYS = {
    RELATIVE_GAIN_CHECK: "share",
    RANDOM_CONTROL_CHECK: "random",
    GROUPED_DUPLICATES_CHECK: "copies",
    ALL_EPOCHS_CHECK: "all",
}
# These replace the verdict if the interval lies above zero, whatever the margin.
_GAIN_LABELS = {"negligible": "small gain", "inconclusive": "some gain"}
# Probability that a 95 % interval lies entirely above the true value.
_TAIL_PROBABILITY = 0.025


def describe_by_reading(
    tests: pd.DataFrame, checks: pd.DataFrame, readings: pd.DataFrame, margin: Margin
) -> ReportValues:
    """Build the values of each test by reading, and the tables of tests and controls.

    Parameters
    ----------
    tests : DataFrame
        The table ``by_reading.csv``.
    checks : DataFrame
        The table ``by_reading_checks.csv``.
    readings : DataFrame
        The table ``readings.csv``, which scores each reading's fit to the paper.
    margin : Margin
        The margin of W2, in percentage points.

    Returns
    -------
    ReportValues
    """
    checks = checks.set_index(["check", *_KEY_COLUMNS]).sort_index()
    fit_scores = readings.groupby("reading").fit.first()
    ranks = fit_scores.rank(ascending=False, method="min")
    testable = tests[tests.verdict != "not testable"]
    is_cancer = testable.dataset == "cancer"
    return {
        **_describe_tests(tests, checks),
        "ours.by.chain": _format_standard_gains(tests),
        "best.fitting.ranks": format_list(
            format_number(ranks[name]) for name in BEST_FITTING_READINGS
        ),
        "tests.cancer": format_number(is_cancer.sum()),
        "tests.cancer.gaining": format_number(testable.gains[is_cancer].sum()),
        "tests.other": format_number((~is_cancer).sum()),
        "tests.other.gaining": format_number(testable.gains[~is_cancer].sum()),
        "tests.other.losing": format_number((testable.high[~is_cancer] < 0).sum()),
        "tests.other.chance": format_number(_TAIL_PROBABILITY * (~is_cancer).sum(), 1),
        "table.cancer": _format_cancer_table(tests, checks, fit_scores, margin),
        "table.by_reading": _format_tests_table(tests),
        "table.controls": _format_controls_table(tests[tests.gains], checks),
    }


def describe_first_run(tests: pd.DataFrame) -> ReportValues:
    """Build the forced sign's W2 and W3 estimates on cancer, from the first run.

    Parameters
    ----------
    tests : DataFrame
        The first run's ``by_reading.csv``.

    Returns
    -------
    ReportValues
    """
    forced = tests[(tests.reading == FORCED_SIGN) & (tests.dataset == "cancer")]
    by_test = forced.set_index(["claim", "chain"])
    gain = Estimate.from_row(by_test.loc["W2", PAPER_CHAIN])
    removed = Estimate.from_row(by_test.loc["W3", OVERFITTING_CHAIN])
    return {
        **describe_estimate("first.gain", gain),
        **describe_estimate("first.removed", removed, 0),
    }


def _get_decimals(claim: str) -> int:
    """Return a claim's decimal places: W2 is in points, the others in per cent."""
    return 2 if claim == "W2" else 0


def _describe_tests(tests: pd.DataFrame, checks: pd.DataFrame) -> ReportValues:
    """Build each test under `DATASET.CLAIM.READING.KIND`, and its checks under that.

    If the paper has several chains for a data set, the last one overwrites the others.
    """
    values = {}
    for test in tests.itertuples():
        kind = "overfit" if test.chain == OVERFITTING_CHAIN else PAPER_CHAIN
        prefix = f"{test.dataset}.{test.claim}.{test.reading}.{kind}"
        values.update(
            describe_estimate(
                prefix, Estimate.from_row(test), _get_decimals(test.claim)
            )
        )
        values[f"{prefix}.verdict"] = test.verdict
        values[f"{prefix}.strict"] = test.verdict_at_smallest_margin
        values[f"{prefix}.margin"] = f"{test.margin:g}"
        for check, suffix in _CHECK_KEYS.items():
            key = (check, test.claim, test.reading, test.dataset, test.chain)
            if key in checks.index:
                decimals = (
                    1 if check == RELATIVE_GAIN_CHECK else _get_decimals(test.claim)
                )
                estimate = Estimate.from_row(checks.loc[key])
                values.update(
                    describe_estimate(f"{prefix}.{suffix}", estimate, decimals)
                )
    return values


def _select_paper_chain_w2(tests: pd.DataFrame) -> pd.DataFrame:
    return tests[(tests.claim == "W2") & (tests.chain != OVERFITTING_CHAIN)]


def _format_standard_gains(tests: pd.DataFrame) -> str:
    """List the standard reading's gain on each of the paper's chains."""
    gains = []
    for test in _select_paper_chain_w2(
        tests[tests.reading == STANDARD_READING]
    ).itertuples():
        chain = typeset_math(format_chain_label(test.dataset, test.chain))
        gains.append(f"{format_number(test.estimate, 2)} ({chain})")
    return format_list(gains)


def _format_estimate_cell(
    row: pd.Series, decimals: int, layout: IntervalLayout = "compact"
) -> str:
    return format_interval(
        row.estimate, row.low, row.high, decimals, layout=layout, latex=True
    )


def _format_check_cell(
    checks: pd.DataFrame, check: str, test: pd.Series, decimals: int
) -> str:
    """Format a test's check, or a dash if it does not apply to the data set."""
    key = (check, *test[_KEY_COLUMNS])
    if key not in checks.index:
        return "--"
    return _format_estimate_cell(checks.loc[key], decimals)


def _format_cancer_table(
    tests: pd.DataFrame, checks: pd.DataFrame, fit_scores: pd.Series, margin: Margin
) -> str:
    """Format W2 on the paper's cancer chain, with one column per reading."""
    cancer_tests = _select_paper_chain_w2(
        tests[tests.dataset == "cancer"]
    ).drop_duplicates("reading")
    columns = []
    for _, test in cancer_tests.iterrows():
        columns.append(
            [
                format_number(fit_scores[test.reading], 2),
                _format_estimate_cell(test, 2),
                format_colored_verdict(test.verdict_at_smallest_margin),
                format_colored_verdict(test.verdict),
                _format_check_cell(checks, RELATIVE_GAIN_CHECK, test, 1),
                _format_check_cell(checks, RANDOM_CONTROL_CHECK, test, 2),
                _format_check_cell(checks, GROUPED_DUPLICATES_CHECK, test, 2),
            ]
        )
    titles = [
        "Fit to his text",
        "Gain",
        f"At margin {get_dataset_margin(margin, POOLED):g}",
        f"At margin {cancer_tests.margin.iloc[0]:g}",
        r"\% of the errors",
        "Over random",
        "Copies together",
    ]
    table_rows = list(zip(titles, *columns, strict=True))
    return _format_reading_columns("", table_rows)


def _format_tests_table(tests: pd.DataFrame) -> str:
    """Format all tests, with one row per chain and one column per reading."""
    groups = []
    for claim, claim_tests in tests.groupby("claim"):
        table_rows = []
        for (dataset, chain), rows in claim_tests.groupby(["dataset", "chain"]):
            chain_label = typeset_math(format_chain_label(dataset, chain))
            chain_label = chain_label.replace("$ = ", "$~=~")
            cells = [rf"\addlinespace[2pt]\textbf{{{claim}}} {chain_label}"]
            cells += [_format_test_cell(test) for _, test in rows.iterrows()]
            table_rows.append(cells)
        groups.append(table_rows)
    return _format_reading_columns("Claim and chain", *groups)


def _format_test_cell(test: pd.Series) -> str:
    label = _GAIN_LABELS.get(test.verdict, "") if test.gains else ""
    verdict = format_colored_verdict(test.verdict, label)
    if test.verdict == "not testable":
        return verdict
    marginal_mark = "*" if test.marginal else ""
    interval = _format_estimate_cell(test, _get_decimals(test.claim), "stacked")
    return f"{verdict}{marginal_mark} {interval}"


def _format_reading_columns(
    first_heading: str, *groups: Iterable[Sequence[str]]
) -> str:
    header = [first_heading, *(label.capitalize() for label in READING_LABELS.values())]
    column_spec = "@{}P{0.135}" + "R{0.162}" * len(READING_LABELS) + "@{}"
    table = format_tabular(column_spec, header, *groups)
    return r"\scriptsize\setlength{\tabcolsep}{2pt}" + table


def _format_controls_table(gaining_tests: pd.DataFrame, checks: pd.DataFrame) -> str:
    """Format the controls of each test that shows a gain."""
    table_rows = []
    sorted_tests = gaining_tests.sort_values(
        ["claim", "dataset", "chain"], kind="stable"
    )
    for _, test in sorted_tests.iterrows():
        decimals = _get_decimals(test.claim)
        chain_label = typeset_math(format_chain_label(test.dataset, test.chain))
        cells = [
            f"{test.claim} {chain_label}",
            READING_LABELS[test.reading],
            _format_estimate_cell(test, decimals),
            _format_check_cell(checks, RANDOM_CONTROL_CHECK, test, decimals),
            _format_check_cell(checks, GROUPED_DUPLICATES_CHECK, test, decimals),
        ]
        table_rows.append(cells)
    if not table_rows:
        return "No test gains in this run."
    header = ["Claim and chain", "Reading", "Gain", "Over random", "Copies together"]
    return format_longtable("@{}llrrr@{}", header, table_rows)
