"""Detect identifier columns, which would leak the class if they were used as features.

In a file that is sorted by class, the row number predicts the class. A subject's ID
predicts the class of that subject's other rows.
"""

import re

import numpy as np
import pandas as pd

from ..utils.errors import InputError
from ..utils.types import FloatArray, IntArray
from .cells import Column

MAX_CATEGORICAL_LEVELS = 5
"""A column with at most this many distinct values is categorical, not an identifier."""

_IDENTIFIER_NAME_PATTERN = re.compile(
    r"""(?ix: (.*[\W_])? (id|u?uid|guid|identifier) | id[ _.].* | unnamed:?[ ]*\d*
        | row [ _.]? (no\.?|nr\.?|num|number|names?|\#|index) )
        | .*[a-z]I[Dd]""",
    re.VERBOSE,
)
_COUNTER_NAME_PATTERN = re.compile(
    r"(?i)(.*[\W_])?(no\.?|nr\.?|num|number|#|key)|index|idx|row"
)
_YEAR_WORDS = frozenset(
    {"year", "years", "yr", "yrs", "yyyy", "fy", "yob", "season", "vintage"}
    | {"jahr", "baujahr", "année", "annee", "año", "ano", "anno", "jaar", "år", "rok"}
)
_WORD_BOUNDARY_PATTERN = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")
_MIN_YEAR = 1800
_MAX_YEAR = 2100
# Fraction of a column's values that must occur with several classes, to rule out that
# they identify subjects.
_MIN_MIXED_CLASS_FRACTION = 0.5
# Fewer distinct values than this are too few to reveal a numbering scheme.
_MIN_DISTINCT_VALUES = 10
# Fraction of the steps that must have one sign. It is below 1 because counters restart.
_MIN_MONOTONIC_FRACTION = 0.9
# A z-score exceeds this by chance with a probability of about 0.001.
_Z_SCORE_THRESHOLD = 3.1
_N_QUANTILE_BINS = 6


def is_identifier_name(name: str) -> bool:
    """Test whether a column name suggests an identifier.

    Parameters
    ----------
    name : str
        Column name.

    Returns
    -------
    bool
        True for names such as "id", "PatientID" and "row no", but not for "paid".
    """
    return _IDENTIFIER_NAME_PATTERN.fullmatch(name) is not None


def has_fractional_values(column: Column) -> bool:
    """Test whether a column is a measurement, such as "ID" for an inner diameter.

    Parameters
    ----------
    column : Column
        Column to test.

    Returns
    -------
    bool
        True if the column has no text, and at least one number is not an integer.
    """
    if not re.search("[.,]", "".join(column.unique_cells)) or column.is_text.any():
        return False
    numbers = column.parse_unique_numbers()
    return bool(np.any(numbers[np.isfinite(numbers)] % 1 != 0))


def is_mostly_unique(column: Column) -> bool:
    """Test whether a column's values rarely repeat.

    Parameters
    ----------
    column : Column
        Column to test. Missing cells are ignored.

    Returns
    -------
    bool
        True if the number of distinct values exceeds both `MAX_CATEGORICAL_LEVELS` and
        half the number of rows.
    """
    counts = column.counts[~column.is_missing]
    return bool(len(counts) > max(MAX_CATEGORICAL_LEVELS, counts.sum() / 2))


def is_row_counter(values: FloatArray, line_numbers: IntArray) -> bool:
    """Test whether a column numbers the rows consecutively.

    Parameters
    ----------
    values : ndarray of shape (n_rows,)
        Values of the column.
    line_numbers : ndarray of shape (n_rows,)
        Line of each row in the file. The counter may skip where lines were dropped.

    Returns
    -------
    bool
        True for 0, 1, 2, … or 1, 2, 3, … over at least ten rows.
    """
    if len(values) < _MIN_DISTINCT_VALUES:
        return False
    if values[0] not in range(max(2, line_numbers[0])):
        return False
    steps = np.diff(values)
    is_valid_step = (steps >= 1) & (steps <= np.diff(line_numbers)) & (steps % 1 == 0)
    return bool(np.all(is_valid_step))


def check_not_suspected_identifier(
    name: str, values: FloatArray, classes: IntArray
) -> None:
    """Reject a numeric column that may be an identifier and would affect the result.

    Parameters
    ----------
    name : str
        Column name.
    values : ndarray of shape (n_rows,)
        Values of the column in file order, with NaN for missing ones.
    classes : ndarray of shape (n_rows,)
        Class index of each row.

    Raises
    ------
    InputError
        If the values look like an identifier and are associated with the class.
    """
    # Fast path: most feature columns have a non-integer among their first values.
    if np.any(values[:_MIN_DISTINCT_VALUES] % 1 > 0):
        return
    is_present = ~np.isnan(values)
    values = values[is_present]
    evidence = _find_identifier_evidence(name, values)
    classes = classes[is_present]
    if evidence is None or _is_year_column(name, values, classes):
        return
    if is_associated_with_class(values, classes):
        raise InputError(
            f"column {name!r} may be an identifier ({evidence}) and is associated with "
            "the class; use --keep if it is a feature, --group if it identifies "
            "subjects, or --drop"
        )


def _is_year_column(name: str, values: FloatArray, classes: IntArray) -> bool:
    """Test whether integer `values` are years, which a file is often sorted by.

    The range alone is insufficient, because subjects may be numbered from 2001. So the
    name must say so, or the rows that share a value must differ in class.
    """
    if values.max() > _MAX_YEAR or is_identifier_name(name):
        return False
    words = {word.casefold() for word in _WORD_BOUNDARY_PATTERN.split(name)}
    if not words.isdisjoint(_YEAR_WORDS):
        return True
    if values.min() < _MIN_YEAR or _COUNTER_NAME_PATTERN.fullmatch(name):
        return False
    class_counts = pd.Series(classes).groupby(values).nunique()
    return bool(np.mean(class_counts > 1) >= _MIN_MIXED_CLASS_FRACTION)


def _find_identifier_evidence(name: str, values: FloatArray) -> str | None:
    """Return the reason why `values` look like an identifier, or None."""
    if len(values) == 0 or np.any(values % 1 != 0):
        return None
    if is_identifier_name(name):
        return "its name suggests one"
    n_distinct = len(np.unique(values))
    if n_distinct < _MIN_DISTINCT_VALUES:
        return None

    steps = np.diff(values)
    changes = steps[steps != 0]
    increasing_fraction = np.mean(changes > 0)
    if max(increasing_fraction, 1 - increasing_fraction) >= _MIN_MONOTONIC_FRACTION:
        return "its integers follow the row order"
    if len(changes) < len(values) * 2 / 3 and len(changes) < 2 * n_distinct:
        return "its integers repeat in runs of consecutive rows"
    is_dense = np.ptp(values) < 2 * n_distinct
    is_unique = n_distinct == len(values)
    if is_unique and (is_dense or _COUNTER_NAME_PATTERN.fullmatch(name)):
        return "every row has a different integer"
    return None


def is_associated_with_class(values: FloatArray, classes: IntArray) -> bool:
    """Test for an association between a column and the class.

    The rows are sorted by value. The sequence of classes then undergoes a runs test, a
    rank-sum test and a χ² test across quantile bins.

    Parameters
    ----------
    values : ndarray of shape (n_rows,)
        Values of the column, without NaN.
    classes : ndarray of shape (n_rows,)
        Class index of each row.

    Returns
    -------
    bool
        True if any test's z-score exceeds 3.1.
    """
    # Break ties at random, so that the file's row order has no effect.
    tie_breakers = np.random.default_rng(0).random(len(values))
    row_order = np.lexsort([tie_breakers, values])
    _, sorted_classes = np.unique_inverse(classes[row_order])
    if sorted_classes.max() == 0:
        return False
    tests = (_compute_runs_z, _compute_rank_sum_z, _compute_chi_square_z)
    return any(compute_z(sorted_classes) > _Z_SCORE_THRESHOLD for compute_z in tests)


def _compute_runs_z(sorted_classes: IntArray) -> float:
    """Return the z-score of the fraction of adjacent rows that have the same class."""
    n_rows = len(sorted_classes)
    class_sizes = np.bincount(sorted_classes)
    expected = np.sum(class_sizes * (class_sizes - 1)) / (n_rows * (n_rows - 1))
    if expected == 0:
        return 0
    observed = np.mean(sorted_classes[1:] == sorted_classes[:-1])
    return float((observed - expected) / np.sqrt(expected * (1 - expected) / n_rows))


def _compute_rank_sum_z(sorted_classes: IntArray) -> float:
    """Return the largest absolute z-score of any class's rank sum."""
    n_rows = len(sorted_classes)
    class_sizes = np.bincount(sorted_classes)
    centred_ranks = np.arange(n_rows) - (n_rows - 1) / 2
    rank_sums = np.bincount(sorted_classes, weights=centred_ranks)
    deviations = np.sqrt(class_sizes * (n_rows - class_sizes) * (n_rows + 1) / 12)
    return float(np.max(np.abs(rank_sums) / deviations))


def _compute_chi_square_z(sorted_classes: IntArray) -> float:
    """Return the z-score of a χ² test of independence of class and quantile bin."""
    n_rows = len(sorted_classes)
    bin_indices = np.arange(n_rows) * _N_QUANTILE_BINS // n_rows
    observed = pd.crosstab(bin_indices, sorted_classes).to_numpy()
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / n_rows
    degrees_of_freedom = (observed.shape[0] - 1) * (observed.shape[1] - 1)
    chi_square = np.sum((observed - expected) ** 2 / expected)
    # Fisher's normal approximation to the χ² distribution.
    return float(np.sqrt(2 * chi_square) - np.sqrt(2 * degrees_of_freedom - 1))
