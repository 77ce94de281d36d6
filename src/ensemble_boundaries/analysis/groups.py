"""Group the rows of a table that no train/test split may separate."""

import numpy as np

from ..tabular.cells import format_names
from ..tabular.reader import Table
from ..utils.errors import InputError
from ..utils.types import IntArray
from .copies import MAX_GROUP_FRACTION, find_table_copies


def find_groups(table: Table) -> tuple[IntArray, list[str]]:
    """Group the rows that are copies of each other or belong to the same subject.

    A grouping that the user did not request must leave many small groups: it may put
    at most `MAX_GROUP_FRACTION` of the rows in one. Otherwise the few possible splits
    would decide the result.

    Parameters
    ----------
    table : Table
        The user's table.

    Returns
    -------
    groups : ndarray of shape (n_rows,)
        For each row, the index of the first row of its group.
    notes : list of str
        Messages that describe the grouping to the user.

    Raises
    ------
    InputError
        If columns that only their names mark as identifiers make too large a group.
    """
    n_rows = len(table.labels)
    subject_groups = _merge_groupings([np.arange(n_rows), *table.group_ids.values()])
    max_group_size = max(1, int(MAX_GROUP_FRACTION * n_rows))
    largest_subject_size = int(np.bincount(subject_groups).max())
    if largest_subject_size > max_group_size and not table.is_group_requested:
        raise InputError(
            f"grouping by {format_names(list(table.group_ids))} would put "
            f"{largest_subject_size:,} of {n_rows:,} rows in one group; for each "
            "column, pass --group if it identifies subjects, --keep if it is a "
            "feature, or --drop"
        )
    notes = [
        f"Column “{name}” defines {len(np.unique(subject_ids)):,} groups of rows. "
        "No group is divided between the training and test sets."
        for name, subject_ids in table.group_ids.items()
    ]

    copy_groups = find_table_copies(table)
    n_copies = n_rows - len(np.unique(copy_groups))
    if n_copies == 0:
        return subject_groups, notes
    groups = _merge_groupings([copy_groups, *table.group_ids.values()])
    if np.bincount(groups).max() > max(max_group_size, largest_subject_size):
        # A few equal rows can link many large subjects.
        return subject_groups, notes
    notes.append(
        f"{n_copies:,} rows are copies of another row: they are equal too often for "
        "chance. Copies are never divided between the training and test sets."
    )
    return groups, notes


def _relabel_by_first_row(groups: IntArray) -> IntArray:
    """Replace each group label with the index of the group's first row."""
    _, first_rows, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return first_rows[inverse]


def _merge_groupings(groupings: list[IntArray]) -> IntArray:
    """Compute the finest grouping that divides no group of any of the `groupings`."""
    if len(groupings) == 1:
        return _relabel_by_first_row(groupings[0])
    # Few tables have a group column, and SciPy is slow to import.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # Each grouping adds an edge from every row to the first row of its group.
    n_rows = len(groupings[0])
    sources = np.tile(np.arange(n_rows), len(groupings))
    targets = np.concatenate([_relabel_by_first_row(groups) for groups in groupings])
    edge_weights = np.ones(len(sources))
    adjacency = coo_array((edge_weights, (sources, targets)), shape=(n_rows, n_rows))
    _, components = connected_components(adjacency, directed=False)
    return _relabel_by_first_row(components)
