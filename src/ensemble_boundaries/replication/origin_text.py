"""Sentences on where a run's results came from, which precede its findings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..reporting.markup import format_list

if TYPE_CHECKING:
    from ..provenance.run_record import RunOrigin


def format_run_notices(origin: RunOrigin) -> list[str]:
    """Format the caveats that precede a run's findings.

    Parameters
    ----------
    origin : RunOrigin
        How the run's results were made.

    Returns
    -------
    list of str
        One sentence per caveat that applies.
    """
    sentences = []
    if origin["quick"]:
        sentences.append(
            "This is a quick run: it shows that the workflow works, and is too small "
            "to judge a paper by."
        )
    if origin["training"] == "published":
        sentences.append(
            "Nothing was trained: these results are built from the rows of our "
            "published run."
        )
    changed_margins = origin["changed_margins"]
    if changed_margins:
        sentences.append(
            f"The margins of {format_list(changed_margins)} are not the committed ones."
        )
    return sentences


def format_origin(origin: RunOrigin | None) -> str:
    """Format where a run's results came from, for the console.

    Parameters
    ----------
    origin : RunOrigin or None
        How the results were made. None if that was not recorded.

    Returns
    -------
    str
        A line on the training, and one for each other caveat that applies.
    """
    if origin is None:
        return (
            "The origin of these results is not recorded: an earlier version built "
            "them.\nThey may be from the published rows, or have changed margins. "
            "Run the workflow again to record it."
        )
    lines = format_run_notices(origin)
    if origin["training"] == "run":
        lines.insert(0, "These results are from this run's own training.")
    return "\n".join(lines)
