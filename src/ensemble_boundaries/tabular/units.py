"""Check a numeric column's percent and currency signs, and put its cells on one scale.

A *plain* number has no such sign. Beside 21%, the plain number 0.2 is a fraction, and
20 is a percentage that lacks its sign. Zero is ignored, since it is the same on every
scale.
"""

from dataclasses import replace

import numpy as np

from ..utils.types import BoolArray, FloatArray
from .cells import Column
from .literals import UNIT_SIGNS
from .schema import Number

# A scale is implausible if it puts values above the reference's maximum by this factor.
_MAX_PLAUSIBLE_RATIO = 2
# Plain numbers are fractions only if all are below this quantile of the percentages.
_LOW_QUANTILE = 0.1
_AMBIGUOUS_SCALE_MESSAGE = (
    "may be a fraction or a percentage, since the column {source} percent signs; "
    "write it with a percent sign"
)


def infer_unit(column: Column, number_type: Number) -> Number:
    """Infer the unit of a training column, and the scale of its plain numbers.

    Parameters
    ----------
    column : Column
        Numeric column.
    number_type : Number
        Type of the column, with its decimal mark.

    Returns
    -------
    Number
        `number_type` with `unit` and `is_fraction` set.

    Raises
    ------
    InputError
        If the column has several units, or the scale of its plain numbers is ambiguous.
    """
    magnitudes = _compute_magnitudes(column, number_type)
    unit, has_unit = _find_single_unit(column, magnitudes, training_unit="")
    is_plain = (magnitudes > 0) & ~has_unit
    if unit != "%" or not is_plain.any():
        return replace(number_type, unit=unit)

    plain_values, percentages = magnitudes[is_plain], magnitudes[has_unit]
    is_fraction = _is_fraction_scale(plain_values, percentages)
    if not is_fraction and not _is_percent_scale(plain_values, percentages.max()):
        column.reject_cells(
            is_plain,
            _AMBIGUOUS_SCALE_MESSAGE.format(source="also has")
            + f", or use --drop {column.name!r}",
        )
    return replace(number_type, unit=unit, is_fraction=is_fraction)


def adapt_unit(column: Column, number_type: Number) -> Number:
    """Match the unit of a column to predict to that of the training column.

    The scale follows from the training column. The other cells of `column` can only
    confirm it or cause an error, so they never change a row's value.

    Parameters
    ----------
    column : Column
        Numeric column of the table to predict.
    number_type : Number
        Type of the training column, with the decimal mark of `column`.

    Returns
    -------
    Number
        `number_type`, with `is_fraction` set if only `column` has percent signs.

    Raises
    ------
    InputError
        If a cell has another unit than in training, or its scale is ambiguous.
    """
    if number_type.unit is None:
        return number_type
    magnitudes = _compute_magnitudes(column, number_type)
    unit, has_unit = _find_single_unit(column, magnitudes, number_type.unit)
    if unit != "%" or number_type.is_fraction is not None:
        return number_type

    training_maximum = max(abs(number_type.low), abs(number_type.high))
    if number_type.unit == "%":
        is_plain = (magnitudes > 0) & ~has_unit
        if is_plain.any() and not _is_percent_scale(
            magnitudes[is_plain], training_maximum
        ):
            message = _AMBIGUOUS_SCALE_MESSAGE.format(source="was trained with")
            column.reject_cells(is_plain, message)
        return number_type

    is_fraction = training_maximum <= 1
    is_too_large = magnitudes[has_unit].max() > _MAX_PLAUSIBLE_RATIO * training_maximum
    if is_too_large != is_fraction:
        column.reject_cells(
            has_unit,
            "has a percent sign, but the training values had none; write it without "
            f"the sign, on their scale ({number_type.low:g} to {number_type.high:g})",
        )
    return replace(number_type, is_fraction=is_fraction)


def find_cells_with_sign(column: Column, sign: str) -> BoolArray:
    """Find the unique cells that are numbers and contain a character.

    Parameters
    ----------
    column : Column
        Column to search.
    sign : str
        Character to find, such as "%".

    Returns
    -------
    ndarray of bool of shape (n_unique,)
        Mask of the matching unique cells.
    """
    has_sign = np.array([sign in cell for cell in column.unique_cells], bool)
    return has_sign & column.is_number


def _compute_magnitudes(column: Column, number_type: Number) -> FloatArray:
    """Return the absolute value of each unique cell, ignoring its unit, or NaN."""
    return np.abs(column.numbers_by_mark[number_type.decimal or "."])


def _find_single_unit(
    column: Column, magnitudes: FloatArray, training_unit: str
) -> tuple[str, BoolArray]:
    """Return the unit, or "", and a mask of the non-zero unique cells that have it.

    Raise InputError for a cell whose unit is not `training_unit` or, if that is "", not
    the most frequent one.
    """
    characters = "".join(column.unique_cells)
    masks = {}
    for sign in UNIT_SIGNS:
        if sign in characters:
            mask = find_cells_with_sign(column, sign) & (magnitudes > 0)
            if mask.any():
                masks[sign] = mask
    unit = training_unit or max(
        masks, key=lambda sign: column.counts[masks[sign]].sum(), default=""
    )
    reference = "the training values" if training_unit else "other cells"
    for sign, mask in masks.items():
        if sign != unit:
            column.reject_cells(
                mask, f"is in {sign}, but {reference} are in {unit}; convert it"
            )
    return unit, masks.get(unit, np.zeros(len(magnitudes), bool))


def _is_fraction_scale(plain_values: FloatArray, percentages: FloatArray) -> bool:
    """Test whether positive `plain_values` resemble `percentages` only as fractions."""
    upper_bound = min(1, np.quantile(percentages, _LOW_QUANTILE))
    return bool(
        plain_values.min() < 1
        and plain_values.max() <= upper_bound
        and 100 * np.median(plain_values) <= _MAX_PLAUSIBLE_RATIO * percentages.max()
    )


def _is_percent_scale(plain_values: FloatArray, max_percentage: float) -> bool:
    """Test whether positive `plain_values` are too large to be fractions."""
    median = np.median(plain_values)
    return bool(median > 1 and 100 * median > _MAX_PLAUSIBLE_RATIO * max_percentage)
