"""Generation of the README's summary and table of verdicts."""

import re

import pandas as pd

from .verdicts import BASIS_LABELS, format_effect, format_margin_range, format_verdict

# (claim, basis) of each paper's central claims and of the contradicted ones.
_README_TESTS = (
    ("W1", "networks"),
    ("W2", "networks"),
    ("W2", "panel"),
    ("W3", "networks"),
    ("W4a", "networks"),
    ("W4b", "networks"),
    ("W5", "calibration"),
    ("W7", "networks"),
    ("W8", "networks"),
    ("T3a", "networks"),
    ("T3b", "networks"),
    ("T4c", "assumptions"),
    ("T5a", "networks"),
    ("T5d", "networks"),
    ("T6", "networks"),
    ("T8", "networks"),
)


def update_readme(readme: str, summary: str, verdicts: pd.DataFrame) -> str:
    """Replace the README's two generated blocks, `answer` and `verdicts`.

    Parameters
    ----------
    readme : str
        Current text of the README.
    summary : str
        The run's findings, as in ``results/answer.txt``.
    verdicts : DataFrame
        The table ``verdicts.csv``.

    Returns
    -------
    str
        The updated text.
    """
    readme = _replace_block(readme, "answer", summary.strip())
    return _replace_block(readme, "verdicts", _format_verdict_table(verdicts))


def _format_verdict_table(verdicts: pd.DataFrame) -> str:
    lines = [
        "| | Claim | Verdict | Estimate | Margin | Holds for margins |",
        "|---|---|---|---|--:|---|",
    ]
    tests = verdicts.set_index(["claim", "basis"], drop=False)
    for test in tests.loc[list(_README_TESTS)].itertuples():
        claim = test.wording
        if test.basis != "networks":
            claim += f", *{BASIS_LABELS[test.basis]}*"
        margin = f"{test.margin:g}"
        cells = [
            test.claim,
            claim,
            format_verdict(test),
            format_effect(test),
            margin,
            format_margin_range(test),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _replace_block(readme: str, name: str, text: str) -> str:
    """Replace the text between `<!-- name -->` and `<!-- /name -->`."""
    block = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    # `sub` would interpret the backslashes of a replacement passed as a string.
    return block.sub(lambda _: f"{text}\n", readme)
