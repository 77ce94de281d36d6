"""Comparison of a run's verdicts and settings with the published ones."""

import textwrap
from typing import Literal

import pandas as pd

from .config_validation import ConfigDifference

_KEY_COLUMNS = ["claim", "basis"]
_DETAIL_COLUMNS = ["estimate", "low", "high", "margin", "marginal"]
_PUBLISHED_PREFIX = "published_"
_LINE_WIDTH = 100


def join_verdicts(
    run: pd.DataFrame,
    published: pd.DataFrame,
    how: Literal["outer", "inner"] = "outer",
) -> pd.DataFrame:
    """Match a run's verdicts with the published ones, by claim and basis.

    Parameters
    ----------
    run, published : DataFrame
        The two runs' ``verdicts.csv``, or any of its columns that include `claim`,
        `basis` and `verdict`. The protocols may differ.
    how : {"outer", "inner"}, default="outer"
        "outer" keeps a test that only one run has, with NaN for the other run.

    Returns
    -------
    DataFrame
        The columns of `run`, those of `published` with the prefix ``published_``, and
        `same`, which is True where the two verdicts are equal.
    """
    run = run.set_index(_KEY_COLUMNS)
    published = published.set_index(_KEY_COLUMNS).add_prefix(_PUBLISHED_PREFIX)
    tests = pd.concat([run, published], axis=1, join=how)
    tests["same"] = tests.verdict == tests.published_verdict
    return tests.reset_index()


def compare_verdicts(run: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Build `compare.csv`.

    Parameters
    ----------
    run, published : DataFrame
        The two runs' ``verdicts.csv``.

    Returns
    -------
    DataFrame
        The verdicts, estimates, intervals and margins from `join_verdicts`.
    """
    columns = [*_KEY_COLUMNS, "verdict", "published_verdict", "same", *_DETAIL_COLUMNS]
    columns += [_PUBLISHED_PREFIX + column for column in _DETAIL_COLUMNS]
    return join_verdicts(run, published)[columns]


def format_config_differences(differences: pd.DataFrame) -> str:
    """Format the settings that differ from the published ones, for the console.

    Parameters
    ----------
    differences : DataFrame
        The table ``compare_settings.csv``, with the fields of `ConfigDifference`.

    Returns
    -------
    str
    """
    if differences.empty:
        return "This run has the published settings."
    lines = ["These settings differ from the published ones:"]
    for row in differences.itertuples(index=False):
        lines.append(f"  {ConfigDifference(*row)}")
    return "\n".join(lines)


def format_verdict_changes(run: pd.DataFrame, published: pd.DataFrame) -> str:
    """Format the verdicts that differ from the published ones, for the console.

    This is only informative: `verify` passes or fails on the estimates alone.

    Parameters
    ----------
    run, published : DataFrame
        The two runs' ``verdicts.csv``.

    Returns
    -------
    str
        The number of equal verdicts, then a paragraph for each changed one.
    """
    tests = join_verdicts(run, published)
    n_same = tests.same.sum()
    lines = [f"{n_same} of {len(tests)} verdicts are the same as the published ones."]
    for _, test in tests[~tests.same].iterrows():
        lines.append(_format_change(test))
    return "\n".join(lines)


def _format_change(test: pd.Series) -> str:
    """Format one row of `join_verdicts` whose verdicts differ."""
    wording = test.published_wording if pd.isna(test.wording) else test.wording
    before = _format_outcome(test, _PUBLISHED_PREFIX)
    after = _format_outcome(test, "")
    text = (
        f"{test.claim} ({test.basis}), “{wording}”, was {before} in the published run "
        f"and is {after} here."
    )
    if pd.notna(test.published_recurrence):
        text += (
            " The published verdict had a chance of "
            f"{test.published_recurrence:.0%} to recur."
        )
    return textwrap.fill(text, _LINE_WIDTH, subsequent_indent="  ")


def _format_outcome(test: pd.Series, prefix: str) -> str:
    """Format the verdict, estimate and margin in the columns that have `prefix`."""
    columns = ("verdict", "marginal", "estimate", "unit", "margin")
    verdict, marginal, estimate, unit, margin = (
        test[prefix + name] for name in columns
    )
    if pd.isna(verdict):
        return "not tested"
    effect = f"{estimate:.3g} {unit}".strip()
    qualifier = "marginal; " if marginal else ""
    return f"{verdict} ({qualifier}{effect} at the margin {margin:g})"
