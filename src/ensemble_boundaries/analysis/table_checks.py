"""Check that a table can be analysed with random train/test splits."""

import numpy as np

from ..tabular.cells import format_line_numbers, format_names
from ..tabular.reader import Table
from ..utils.errors import InputError
from ..utils.types import IntArray


def check_analysable(table: Table, groups: IntArray) -> None:
    """Check that the rows have equal weights, and that each class can be split.

    Parameters
    ----------
    table : Table
        The user's table.
    groups : ndarray of shape (n_rows,)
        Groups from `find_groups`.

    Raises
    ------
    InputError
        If the file declares unequal row weights, or all rows of a class are in one
        group.
    """
    if table.row_weights is not None and np.ptp(table.row_weights) > 0:
        raise InputError(
            "the file declares row weights, but the analysis counts each row once; "
            "use `fit`, which trains with the weights, or remove them"
        )
    for label in np.unique(table.labels).tolist():
        class_mask = table.labels == label
        if np.ptp(groups[class_mask]) > 0:
            continue
        location = format_line_numbers(table.line_numbers[class_mask])
        if table.group_ids:
            group_columns = format_names(list(table.group_ids))
            raise InputError(
                f"all rows of class {label!r} ({location}) are in one group of "
                f"{group_columns}, so it cannot be split into training and test rows; "
                "choose another --group, or remove those lines"
            )
        raise InputError(
            f"class {label!r} has only one distinct row ({location}), so it cannot be "
            "split into training and test rows; add rows of that class, or remove it"
        )
