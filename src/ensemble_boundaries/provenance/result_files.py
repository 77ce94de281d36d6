"""Result files: tables as CSV, arrays as `.npz`, records as JSON, and text."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..utils.types import NamedArrays

if TYPE_CHECKING:
    import pandas as pd

Result: TypeAlias = "pd.DataFrame | NamedArrays | str"


def write_result(result: Result, path: Path) -> None:
    """Write a result in the format given by its type and by the suffix of `path`.

    Parameters
    ----------
    result : DataFrame, mapping or str
        A string is written as UTF-8 text, and a DataFrame as CSV. A mapping is written
        as JSON if `path` ends in ``.json``, and otherwise as a NumPy archive.
    path : Path
        Destination.

    Raises
    ------
    ValueError
        If a DataFrame contains NaN. Use `write_rows` to allow it.
    """
    if isinstance(result, str):
        path.write_text(result, "utf-8")
    elif path.suffix == ".json":
        path.write_text(json.dumps(result, indent=2) + "\n", "utf-8")
    elif isinstance(result, Mapping):
        np.savez_compressed(path, allow_pickle=False, **result)
    else:
        _check_no_nan(result, path)
        write_rows(result, path)


def write_rows(rows: pd.DataFrame, path: Path) -> None:
    """Write a table as CSV, with ten significant digits and a blank cell for NaN.

    Parameters
    ----------
    rows : DataFrame
        Its index is not written.
    path : Path
        Destination.
    """
    rows.to_csv(path, index=False, float_format="%.10g", lineterminator="\n")


def read_result(path: str | Path) -> Any:  # noqa: ANN401
    """Read a table, record or archive written by `write_result`.

    Parameters
    ----------
    path : str or Path
        A ``.csv``, ``.json`` or ``.npz`` file.

    Returns
    -------
    DataFrame or dict
        A table's blank cells are read as empty strings.
    """
    path = Path(path)
    if path.suffix == ".csv":
        return _read_csv(path, na_values=[])
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    with np.load(path) as archive:
        return dict(archive)


def read_rows(path: str | Path) -> pd.DataFrame:
    """Read a table written by `write_rows`.

    Parameters
    ----------
    path : str or Path
        A CSV file, which may be compressed.

    Returns
    -------
    DataFrame
        Blank cells are read as NaN.
    """
    return _read_csv(Path(path), na_values=[""])


def _read_csv(path: Path, na_values: list[str]) -> pd.DataFrame:
    # pandas is slow to import, and some jobs read no table.
    import pandas as pd

    # A user's table may be named 007 or NA, which must not be parsed as a number.
    text_dtypes = {"dataset": str, "group": str}
    return pd.read_csv(
        path, keep_default_na=False, na_values=na_values, dtype=text_dtypes
    )


def _check_no_nan(table: pd.DataFrame, path: Path) -> None:
    nan_columns = list(table.columns[table.isna().any()])
    if nan_columns:
        raise ValueError(
            f"{path} would hold NaN in {nan_columns}. Fill those columns, or use "
            "write_rows to store blank cells."
        )
