"""The schema of a table: the type and format of each used column.

Model files store the class names `Number`, `Date`, `Time` and `Text`, and their field
names. A field that an older model file lacks takes its default, which must therefore
read cells as that release did.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from .dates import format_date
from .headers import make_positional_name
from .times import format_time


@dataclass(frozen=True)
class Number:
    """Type of a numeric column, which is encoded as one feature.

    Attributes
    ----------
    decimal : {".", ","} or None
        Decimal mark, or None if the training cells contain neither character.
    thousands : {".", ","} or None
        Thousands separator, or None if the training cells use neither character as one.
    low, high : float
        Minimum and maximum of the training values, or infinite if unknown.
    unit : str or None
        Percent or currency sign of the training cells, or "" if they have none. None if
        unknown, in which case all signs are ignored.
    is_fraction : bool or None
        Whether a number without a percent sign is a fraction, so that 21% is encoded as
        0.21 and not as 21. None unless the column has numbers with and without one.
    """

    decimal: str | None = None
    thousands: str | None = None
    low: float = -math.inf
    high: float = math.inf
    unit: str | None = None
    is_fraction: bool | None = None

    def format_value(self, value: float) -> str:
        """Format a value of this column for a message.

        Parameters
        ----------
        value : float
            Feature value.

        Returns
        -------
        str
            The value, to six significant digits.
        """
        return f"{value:g}"


@dataclass(frozen=True)
class Date:
    """Type of a date column, which is encoded as days since 1970-01-01.

    Attributes
    ----------
    order : {"dmy", "mdy"} or None
        Order of day and month, or None if no training date depends on it, as with
        2024-02-01.
    low, high : float
        Minimum and maximum of the training values in days, or infinite if unknown.
    pattern : str or None
        Java `SimpleDateFormat` pattern that the training file declares, or "" if it
        declares none. None if unknown, in which case all declared patterns are ignored.
    """

    order: str | None = None
    low: float = -math.inf
    high: float = math.inf
    pattern: str | None = None

    def format_value(self, value: float) -> str:
        """Format a value of this column for a message.

        Parameters
        ----------
        value : float
            Days since 1970-01-01.

        Returns
        -------
        str
            The date in ISO 8601.
        """
        return format_date(value)


@dataclass(frozen=True)
class Time:
    """Type of a column of times of day or durations, which is encoded as hours.

    Attributes
    ----------
    low, high : float
        Minimum and maximum of the training values in hours, or infinite if unknown.
    """

    low: float = -math.inf
    high: float = math.inf

    def format_value(self, value: float) -> str:
        """Format a value of this column for a message.

        Parameters
        ----------
        value : float
            Hours since midnight.

        Returns
        -------
        str
            The time, such as "14:30".
        """
        return format_time(value)


@dataclass(frozen=True)
class Text:
    """Type of a categorical column, which is one-hot encoded.

    Attributes
    ----------
    values : list of str
        Categories seen in training, in the order of their features.
    ignores_punctuation : bool
        Whether a cell matches a category regardless of trailing punctuation.
    """

    values: list[str]
    ignores_punctuation: bool = False


ColumnType = Number | Date | Time | Text
_COLUMN_TYPES_BY_NAME: dict[str, type[ColumnType]] = {
    "Number": Number,
    "Date": Date,
    "Time": Time,
    "Text": Text,
}


class ColumnPositions(NamedTuple):
    """Column layout of a training table that had no header.

    Attributes
    ----------
    n_columns : int or None
        Number of columns, including unused ones. None if the model file omits it.
    target : str or None
        Positional name of the target column. None if the model file omits it.
    """

    n_columns: int | None
    target: str | None


@dataclass(frozen=True)
class Schema:
    """Description of how a table's columns are encoded as features.

    Attributes
    ----------
    features : dict of str to ColumnType
        Type of each used column, in the order of the encoded features.
    positions : ColumnPositions or None
        Layout of a headerless training table, or None if it had a header.
    """

    features: dict[str, ColumnType]
    positions: ColumnPositions | None = None

    def iter_feature_slices(self) -> Iterator[tuple[str, ColumnType, slice]]:
        """Yield each column's name, its type and its slice of the encoded features."""
        start = 0
        for name, column_type in self.features.items():
            n_features = len(column_type.values) if isinstance(column_type, Text) else 1
            yield name, column_type, slice(start, start + n_features)
            start += n_features

    def get_feature_names(self) -> list[str]:
        """Return the encoded features' names, with "column = value" for a category."""
        names = []
        for name, column_type in self.features.items():
            if isinstance(column_type, Text):
                for category in column_type.values:
                    names.append(f"{name} = {category or '(blank)'}")
            else:
                names.append(name)
        return names

    def match_positional_names(self, n_columns: int) -> list[str] | None:
        """Name the columns of a headerless table after those of the training table.

        Parameters
        ----------
        n_columns : int
            Number of columns in the headerless table.

        Returns
        -------
        list of str or None
            The first of these lists with length `n_columns`: all training columns, all
            but the target, or only the used ones. None if none matches, or if the
            training table had a header.
        """
        if self.positions is None:
            return None
        n_training_columns = self.positions.n_columns or n_columns
        all_names = [make_positional_name(index) for index in range(n_training_columns)]
        non_target_names = [name for name in all_names if name != self.positions.target]
        for names in (all_names, non_target_names, list(self.features)):
            if len(names) == n_columns and set(self.features) <= set(names):
                return names
        return None

    def to_json(self) -> dict[str, Any]:
        """Convert the schema to the JSON-serialisable dict in a model file's header."""
        features = {}
        for name, column_type in self.features.items():
            features[name] = {"kind": type(column_type).__name__, **asdict(column_type)}
        return {"features": features, "places": self.positions}

    @staticmethod
    def from_json(document: dict[str, Any]) -> Schema:
        """Restore a schema from a model file's header.

        Parameters
        ----------
        document : dict
            Output of `to_json`.

        Returns
        -------
        Schema
            The stored schema.
        """
        features = {}
        for name, entry in document["features"].items():
            fields = dict(entry)
            column_class = _COLUMN_TYPES_BY_NAME[fields.pop("kind")]
            features[name] = column_class(**fields)
        if document["places"] is None:
            return Schema(features)
        return Schema(features, ColumnPositions(*document["places"]))
