"""Look up the stored results that Tumer and Ghosh's claims are tested on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from ....stats.claims import Basis, Finding, Precondition
from ....stats.decision_rules import DecisionRule
from ....stats.estimates import Estimate
from ....stats.margins import Margin
from ....utils.types import Settings
from ..tables.line_tables import DEFAULT_N_MEMBERS


def make_ratio_equivalence_rule(margin: Margin, basis: Basis) -> DecisionRule:
    """Make the rule that a ratio of measured to predicted value is equivalent to 1.

    Parameters
    ----------
    margin : Margin
        The claim's margin.
    basis : {"assumptions", "networks"}
        Key of the value in `margin` to use.

    Returns
    -------
    DecisionRule
        An equivalence rule with target 1.
    """
    return DecisionRule("equivalence", target=1, margin=margin.get_value_for(basis))


@dataclass(frozen=True)
class StoredEstimate:
    """An estimate read from a result table, with its provenance.

    Attributes
    ----------
    estimate : Estimate
        The value and its standard error.
    basis : {"assumptions", "networks"}
        Whether it comes from a simulation or from trained networks.
    rows : mapping of str to DataFrame
        The source row, keyed by the name of its table.
    """

    estimate: Estimate
    basis: Basis
    rows: Mapping[str, pd.DataFrame]

    def scale(self, factor: float) -> "StoredEstimate":
        """Multiply the estimate by a constant.

        Parameters
        ----------
        factor : float
            The multiplier, such as 100 to convert a fraction to a percentage.

        Returns
        -------
        StoredEstimate
            A copy with the scaled estimate, and the same `basis` and `rows`.
        """
        return replace(self, estimate=self.estimate.rescale(factor))

    def make_finding(
        self,
        part: str,
        rule: DecisionRule,
        *,
        topic: str = "",
        precondition: Precondition | None = None,
        main: bool = False,
    ) -> Finding:
        """Pair the estimate with a decision rule, as one test of a claim.

        Parameters
        ----------
        part : str
            Label that distinguishes this test from the claim's other tests.
        rule : DecisionRule
            Rule that gives the verdict.
        topic : str, default=""
            Key by which a figure or the report selects the finding.
        precondition : Precondition, optional
            Condition without which the verdict is "not testable".
        main : bool, default=False
            Whether this test decides the claim's verdict on `basis`.

        Returns
        -------
        Finding
            The test, with this estimate's `basis` and `rows`.
        """
        return Finding(
            part,
            self.estimate,
            rule,
            basis=self.basis,
            topic=topic,
            precondition=precondition,
            main=main,
            rows=self.rows,
        )


class Evidence:
    """The three result tables, and the sizes at which the claims read them.

    Parameters
    ----------
    checks : DataFrame
        The table `theory_checks.csv`.
    curves : DataFrame
        The table `theory_curves.csv`.
    boundaries : DataFrame
        The table `boundaries.csv`.
    circle_settings : mapping
        The config section `theory.circle`.

    Attributes
    ----------
    well_sized_hidden, oversized_hidden : int
        Numbers of hidden nodes h of the well-sized and oversized networks in 2-D.
    max_n_members : int
        Largest ensemble size N on the 1-D problem.
    n_members : int
        `DEFAULT_N_MEMBERS`, capped at `max_n_members`.
    """

    def __init__(
        self,
        checks: pd.DataFrame,
        curves: pd.DataFrame,
        boundaries: pd.DataFrame,
        circle_settings: Settings,
    ) -> None:
        self.checks = checks
        self.curves = curves
        self.boundaries = boundaries

        self.well_sized_hidden: int = circle_settings["well_sized"]
        self.oversized_hidden: int = circle_settings["oversized"]

        line_rows = boundaries[boundaries.study == "line"]
        self.max_n_members = int(line_rows.x.max())
        self.n_members = min(DEFAULT_N_MEMBERS, self.max_n_members)

    def select_check(self, check_name: str) -> pd.DataFrame:
        """Select one check from `theory_checks.csv`.

        Parameters
        ----------
        check_name : str
            Value of the column `check`, such as "eq17_alike".

        Returns
        -------
        DataFrame
            The single matching row.
        """
        return self.checks[self.checks.check == check_name]

    def get_simulated_estimate(self, check_name: str) -> StoredEstimate:
        """Get a check's simulated value.

        Parameters
        ----------
        check_name : str
            Value of the column `check`, such as "eq17_alike".

        Returns
        -------
        StoredEstimate
            The estimate, with the basis "assumptions".
        """
        return _read_estimate(
            "assumptions", "theory_checks", self.select_check(check_name)
        )

    def get_simulated_ratio(self, check_name: str) -> StoredEstimate:
        """Get a check's simulated value divided by its closed form.

        Parameters
        ----------
        check_name : str
            Value of the column `check`, such as "eq17_alike".

        Returns
        -------
        StoredEstimate
            The ratio, with the basis "assumptions".
        """
        closed_form = self.select_check(check_name).closed_form.item()
        return self.get_simulated_estimate(check_name).scale(1 / closed_form)

    def select_measurements(self, study: str, group: str) -> pd.DataFrame:
        """Select the rows of `boundaries.csv` for one group of one study.

        Parameters
        ----------
        study : str
            Value of the column `study`, such as "line", "size" or "mixed".
        group : str
            Value of the column `group`: a family, a member type or a value of k.

        Returns
        -------
        DataFrame
            The matching rows, for every `x` and `measure`.
        """
        rows = self.boundaries
        return rows[(rows.study == study) & (rows.group == group)]

    def get_measured_estimate(
        self, study: str, group: str, x: int, measure: str
    ) -> StoredEstimate:
        """Get one measure of trained networks from `boundaries.csv`.

        Parameters
        ----------
        study : str
            Value of the column `study`, such as "line", "size" or "mixed".
        group : str
            Value of the column `group`: a family, a member type or a value of k.
        x : int
            N in the study "line", 0 in "over_h" and "validated", and otherwise h.
        measure : str
            Value of the column `measure`.

        Returns
        -------
        StoredEstimate
            The estimate, with the basis "networks".

        Raises
        ------
        ValueError
            If the arguments do not match exactly one row.
        """
        rows = self.select_measurements(study, group)
        selected_rows = rows[(rows.x == x) & (rows.measure == measure)]
        return _read_estimate("networks", "boundaries", selected_rows)


def _read_estimate(basis: Basis, table_name: str, rows: pd.DataFrame) -> StoredEstimate:
    """Read the estimate from `rows`, which must contain exactly one row."""
    (row,) = rows.itertuples()
    return StoredEstimate(Estimate.from_row(row), basis, {table_name: rows})
