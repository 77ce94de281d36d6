"""The slices of `partition.csv` that Windeatt's Figures 2, 3 and 6 show."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import pandas as pd

PARAMETER_SYMBOLS = {"epochs": "epochs", "hidden": "$h$", "k": "$k$"}
"""Display symbol of each swept column."""


@dataclass(frozen=True)
class Sweep:
    """The chains of one experiment that each panel of its figure shows.

    Attributes
    ----------
    experiment : str
        Value of the `experiment` column.
    recursion_column : str
        Column that changes from one recursion to the next.
    chain_column : str
        Column that distinguishes the chains.
    curve_values : tuple of float
        Values of `chain_column` that panels (a) and (b) show.
    focus_value : float
        Value of `chain_column` that panel (c) shows.
    slice_value : float
        Value of `recursion_column` at which panel (d) compares the chains.
    """

    experiment: str
    recursion_column: str
    chain_column: str
    curve_values: tuple[float, ...]
    focus_value: float
    slice_value: float

    def match_table(self, table: pd.DataFrame) -> tuple[Sweep, pd.DataFrame]:
        """Replace each of the paper's values by the nearest one that was run.

        Parameters
        ----------
        table : DataFrame
            Rows of `partition.csv`.

        Returns
        -------
        sweep : Sweep
            A copy whose values occur in `table`, without duplicate curves.
        rows : DataFrame
            The rows of this sweep's experiment.
        """
        rows = table[table.experiment == self.experiment]
        chain_values = rows[self.chain_column]
        curve_values = []
        for paper_value in self.curve_values:
            nearest_value = _find_nearest(chain_values, paper_value)
            if nearest_value not in curve_values:
                curve_values.append(nearest_value)
        sweep = replace(
            self,
            curve_values=tuple(curve_values),
            focus_value=_find_nearest(chain_values, self.focus_value),
            slice_value=_find_nearest(rows[self.recursion_column], self.slice_value),
        )
        return sweep, rows


def _find_nearest(values: pd.Series, target: float) -> float:
    """Find the value nearest to `target`, by reciprocals because k may be infinite."""
    return float(min(values.unique(), key=lambda value: abs(1 / value - 1 / target)))


CANCER_SWEEP = Sweep(
    experiment="cancer_epochs",
    recursion_column="epochs",
    chain_column="k",
    curve_values=(2, 3, math.inf),
    focus_value=2,
    slice_value=8,
)
DIABETES_SWEEP = Sweep(
    experiment="diabetes_epochs",
    recursion_column="epochs",
    chain_column="hidden",
    curve_values=(2, 3, 4),
    focus_value=2,
    slice_value=8,
)
GAUSSIAN_SWEEP = Sweep(
    experiment="gaussian_hidden",
    recursion_column="hidden",
    chain_column="k",
    curve_values=(10, 5, 4),
    focus_value=4,
    slice_value=7,
)
