"""User options that select columns and resolve ambiguities in a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..utils.errors import InputError

_DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class TableOptions:
    """Options shared by the commands, `load_table` and the config's `own_tables`.

    Attributes
    ----------
    target : str or None
        Column of class labels. None selects the last column.
    keep : sequence of str
        Columns to use without the checks for identifiers and suspicious labels.
    drop : sequence of str
        Columns to ignore.
    group : str or None
        Column of subject IDs, which is not a feature.
    decimal : {"point", "comma"} or None
        Decimal mark of all numbers. None infers it.
    dates : {"dmy", "mdy"} or None
        Order of day and month in a date such as 01/02/2024. None infers it.
    """

    target: str | None = None
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    group: str | None = None
    decimal: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, *_DECIMAL_MARKS):
            raise InputError(
                f"decimal must be 'point' or 'comma', not {self.decimal!r}"
            )
        if self.dates not in (None, "dmy", "mdy"):
            raise InputError(f"dates must be 'dmy' or 'mdy', not {self.dates!r}")

    def get_decimal_mark(self) -> str | None:
        """Return `decimal` as the character "." or ",", or None if it is not set."""
        if self.decimal is None:
            return None
        return _DECIMAL_MARKS[self.decimal]

    def list_named_columns(self) -> list[str]:
        """List the column names in `target`, `group`, `keep` and `drop`."""
        names = [self.target, self.group, *self.keep, *self.drop]
        return [str(name) for name in names if name is not None]
