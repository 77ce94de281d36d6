"""Column types that a file declares."""

from collections.abc import Sequence
from typing import NamedTuple


class DeclaredType(NamedTuple):
    """Column type that an ARFF or `.dt` file declares.

    Attributes
    ----------
    kind : {"number", "text", "nominal", "date"}
        The type.
    values : sequence of str
        Allowed values of a nominal column.
    pattern : str
        Java `SimpleDateFormat` pattern of a date column, or "" if it declares none.
    """

    kind: str
    values: Sequence[str] = ()
    pattern: str = ""
