"""The results that the abstract, the README and the main figure share."""

from dataclasses import dataclass

import pandas as pd

from ....datasets.panel import CLASSIC_GROUP
from ..tables.labels import OVERFITTING_CHAIN, PAPER_CHAIN
from .evidence import POOLED


@dataclass(frozen=True)
class MainResults:
    """Accessors for the main results. Each field is `results/tables/<name>.csv`.

    Attributes
    ----------
    verdicts, claims : DataFrame
        The main tests, and all tests, of both papers' claims.
    by_reading : DataFrame
        W2, W3 and W4 per reading and chain.
    leave_out : DataFrame
        Gain of each exclusion strategy on the Gaussian data.
    panel_pooled, panel_contrasts : DataFrame
        Pooled gains on the panel, and pooled contrasts between methods.
    """

    verdicts: pd.DataFrame
    claims: pd.DataFrame
    by_reading: pd.DataFrame
    leave_out: pd.DataFrame
    panel_pooled: pd.DataFrame
    panel_contrasts: pd.DataFrame

    def get_main_test(self, claim: str, basis: str = "networks") -> pd.Series:
        """Return a claim's main test.

        Parameters
        ----------
        claim : str
            Full code of the claim, such as "W4a".
        basis : str, default="networks"
            Kind of evidence.

        Returns
        -------
        Series
            The row of `verdicts`.
        """
        return self.verdicts.set_index(["claim", "basis"], drop=False).loc[claim, basis]

    def get_linear_combining_gain(self) -> pd.Series:
        """Return the row of `claims` for pooled W1 with a linear output node."""
        is_linear = self.claims.setting == f"{POOLED}, linear output"
        return self.claims[(self.claims.claim == "W1") & is_linear].iloc[0]

    def select_windeatt_chain_gains(self, dataset: str) -> pd.DataFrame:
        """Select the tests of W2 on Windeatt's chains.

        Parameters
        ----------
        dataset : str
            Name of one of the paper's data sets.

        Returns
        -------
        DataFrame
            Rows of `by_reading`, one per reading and chain, indexed by reading.
        """
        rows = self._select_by_reading("W2", dataset)
        return rows[rows.chain.str.startswith(PAPER_CHAIN)]

    def select_overfitting_reductions(self, dataset: str) -> pd.DataFrame:
        """Select the tests of W3 on the chain that is designed to overfit.

        Parameters
        ----------
        dataset : str
            Name of one of the paper's data sets.

        Returns
        -------
        DataFrame
            Rows of `by_reading`, indexed by reading.
        """
        rows = self._select_by_reading("W3", dataset)
        return rows[rows.chain == OVERFITTING_CHAIN]

    def select_exclusion_strategy_gains(self) -> pd.DataFrame:
        """Select the gains at k = 2 and the lowest label noise, indexed by strategy."""
        gains = self.leave_out
        has_min_noise = gains.noise == gains.noise.min()
        return gains[has_min_noise & (gains.k == 2)].set_index("left_out")

    def select_classic_gains(self, flipped: bool) -> pd.DataFrame:
        """Select each method's gain, pooled over the classic data sets.

        Parameters
        ----------
        flipped : bool
            True for the trials with label noise, False for those with clean labels.

        Returns
        -------
        DataFrame
            Rows of `panel_pooled`, indexed by method. Empty if the run has no classic
            data set.
        """
        rows = self.panel_pooled[self.panel_pooled.half == CLASSIC_GROUP]
        return rows[(rows.noise > 0) == flipped].set_index("method")

    def get_out_of_bag_contrast(self) -> pd.Series:
        """Return the gain of `out_of_bag` over bagging on noisy classic data sets."""
        query = "method == 'out_of_bag' and against == 'bagging' and noise > 0"
        return self.panel_contrasts.query(query).iloc[0]

    def _select_by_reading(self, claim: str, dataset: str) -> pd.DataFrame:
        """Select the rows of `by_reading` for a claim and data set, by reading."""
        rows = self.by_reading
        is_selected = (rows.claim == claim) & (rows.dataset == dataset)
        return rows[is_selected].set_index("reading")
