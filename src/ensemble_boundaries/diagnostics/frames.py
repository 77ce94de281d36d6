"""Convert the arrays and data frames of any library, and read their column names."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .combiners import Outputs
from .labels import normalise_label


def convert_to_array(outputs: ArrayLike) -> Outputs:
    """Convert outputs to a possibly masked array, without a copy where possible.

    Parameters
    ----------
    outputs : array-like
        An array, tensor, series or data frame.

    Returns
    -------
    ndarray
        Floats of dtype object, as from a nullable pandas dtype, become float64.
    """
    array = np.asanyarray(outputs)
    if array.dtype == object and pd.api.types.infer_dtype(array) == "floating":
        array = array.copy()
        np.asarray(array)[pd.isna(np.asarray(array))] = np.nan
        return array.astype(np.float64)
    return array


def has_float_dtype(array: Outputs) -> bool:
    """Return whether an array holds floats, of NumPy's types or of others.

    Parameters
    ----------
    array : ndarray
        Any array. NumPy gives an extension type such as bfloat16 the kind "V".

    Returns
    -------
    bool
    """
    if array.dtype.kind == "V":
        return np.can_cast(array.dtype, np.float32)
    return array.dtype.kind == "f"


def get_column_names(outputs: object) -> list[Any] | None:
    """Return the column names of a pandas, Polars or Arrow table.

    Parameters
    ----------
    outputs : object
        One member's outputs.

    Returns
    -------
    list or None
        None unless there are two or more columns, with other than default names.
    """
    # In an Arrow table, `columns` holds the data.
    names = getattr(outputs, "column_names", getattr(outputs, "columns", []))
    if isinstance(names, pd.RangeIndex) and names.equals(pd.RangeIndex(len(names))):
        return None
    return pd.Index(names).tolist() if len(names) > 1 else None


def match_column_classes(names: list[Any], classes: list[Any]) -> list[Any] | None:
    """Translate column names to classes, where "1" may name the class 1.

    Parameters
    ----------
    names : list
        Column names. Polars, Arrow and CSV files allow only strings.
    classes : list
        The known classes.

    Returns
    -------
    list or None
        The class of each column, or None if no name is a known class.
    """
    name_to_class = {normalise_label(label): label for label in classes}
    known_classes = set(classes)
    matches = [
        name if name in known_classes else name_to_class.get(normalise_label(name))
        for name in names
    ]
    if all(match is None for match in matches):
        return None
    # A member may have a column for a class that the labels lack.
    are_integers = all(isinstance(label, int) for label in classes)
    for index, name in enumerate(names):
        if matches[index] is None:
            is_integer = are_integers and str(name).removeprefix("-").isdecimal()
            matches[index] = int(name) if is_integer else name
    return matches
