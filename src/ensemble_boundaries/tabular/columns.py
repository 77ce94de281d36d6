"""Step 2: assign roles to a table's columns by name, before any cell is parsed."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ..utils.errors import InputError
from ..utils.limits import LIMITS, check_limit
from .cells import Cells, format_names
from .headers import TARGET_NAME_PATTERN, make_positional_name, normalise_name
from .options import TableOptions


class ColumnRoles(NamedTuple):
    """Roles of a table's columns, by their exact names.

    Attributes
    ----------
    target : str
        Column of class labels.
    group : str or None
        Column of subject IDs.
    candidates : list of str
        The other columns, except those in `TableOptions.drop`. They become features
        unless they are identifiers or empty.
    keep : set of str
        Columns in `TableOptions.keep`, which are exempt from the heuristic checks.
    """

    target: str
    group: str | None
    candidates: list[str]
    keep: set[str]


def assign_column_roles(cells: Cells, options: TableOptions) -> ColumnRoles:
    """Resolve the column names in the options, and assign each column its role.

    Parameters
    ----------
    cells : Cells
        The unparsed table.
    options : TableOptions
        The user's options.

    Returns
    -------
    ColumnRoles
        The target, the group column and the candidate features.

    Raises
    ------
    InputError
        If a name is missing or duplicated, a column has conflicting roles, the target
        is ambiguous, or the table is far above a size limit.
    """
    drop = set()
    for query in options.drop:
        drop.update(_find_matching_names(cells.names, query))
    names = [name for name in cells.names if name not in drop]
    _check_unique_names(names)

    group = None
    if options.group is not None:
        group = find_column(cells.names, options.group)
    keep = {find_column(cells.names, query) for query in options.keep}
    candidates = [name for name in names if name != group]
    if options.target is None:
        target = _infer_target(candidates)
    else:
        target = find_column(cells.names, options.target)
    _check_role_conflicts(target, group, keep, drop)
    candidates.remove(target)

    # Some candidates may still be dropped, so fail early only above twice the limit.
    sizes = {"features": len(candidates), "cells": len(candidates) * len(cells.rows)}
    for quantity, size in sizes.items():
        if size > 2 * LIMITS[quantity].maximum:
            check_limit(quantity, size)
    return ColumnRoles(target, group, candidates, keep)


def find_column(names: Sequence[str], query: str) -> str:
    """Find the one column name that matches a query.

    Parameters
    ----------
    names : sequence of str
        Column names of the table.
    query : str
        Name to find. Its whitespace is normalised, and its case is ignored unless there
        is an exact match.

    Returns
    -------
    str
        The matching element of `names`.

    Raises
    ------
    InputError
        If no name matches, or several do.
    """
    matches = _find_matching_names(names, query)
    _check_unique_names(matches)
    if len(matches) > 1:
        raise InputError(
            f"more than one column matches {query!r}: {format_names(matches)}; "
            "use the exact name"
        )
    return matches[0]


def is_unnamed(cells: Cells, name: str) -> bool:
    """Test whether a column's cell in the header is empty.

    Parameters
    ----------
    cells : Cells
        The unparsed table.
    name : str
        Element of `cells.names`.

    Returns
    -------
    bool
        True if the table has a header, and `name` is the column's positional name.
    """
    return cells.has_header and name == make_positional_name(cells.names.index(name))


def _find_matching_names(names: Sequence[str], query: str) -> list[str]:
    """Return the exact matches of `query`, or else the case-insensitive ones."""
    key = unicodedata.normalize("NFC", normalise_name(str(query)))
    matches = [name for name in names if name == key]
    if not matches:
        matches = [name for name in names if name.casefold() == key.casefold()]
    if not matches:
        raise InputError(
            f"the file has no column {query!r}; its columns are {format_names(names)}"
        )
    return matches


def _check_unique_names(names: Sequence[str]) -> None:
    seen_names = set()
    for name in names:
        if name in seen_names:
            raise InputError(f"the header has two columns named {name!r}; rename one")
        seen_names.add(name)


def _infer_target(names: Sequence[str]) -> str:
    """Return the last name. Raise InputError if only another looks like a target's."""
    if not names:
        raise InputError(
            "no column is left to use as the target; check --drop and --group"
        )
    last_name = names[-1]
    target_like_names = [name for name in names if TARGET_NAME_PATTERN.fullmatch(name)]
    if target_like_names and last_name not in target_like_names:
        raise InputError(
            f"the target could be {target_like_names[0]!r} or {last_name!r}; "
            "specify it with --target"
        )
    return last_name


def _check_role_conflicts(
    target: str, group: str | None, keep: set[str], drop: set[str]
) -> None:
    if target == group:
        raise InputError(f"column {target!r} cannot be both the target and --group")
    if target in drop:
        raise InputError(f"column {target!r} is the target; remove it from --drop")
    if group in keep:
        raise InputError(
            f"column {group!r} is the --group, so it cannot be a feature; "
            "remove it from --keep"
        )
