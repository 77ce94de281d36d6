"""The result object of `diagnose` and `diagnose_model`."""

import math
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from .. import spectral
from ..ensemble.output_codes import make_output_code
from ..ensemble.suspicious_rows import find_suspicious_rows
from ..estimator.work_limits import check_work_limit
from ..reporting.markup import format_interval
from ..spectral.sensitivities import estimate_pair_cost
from ..utils.errors import InputError
from ..utils.limits import check_limit
from ..utils.types import BoolArray, IntArray
from .combiners import NO_PREDICTION
from .curve_fit import estimate_curve_offset
from .error_curve import compute_ensemble_error, measure_error_curves
from .forecasting import Forecast
from .labels import EncodedLabels
from .members import MIN_MEMBERS, EnsembleOutputs
from .strata import stratify_samples

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Diagnosis:
    """Measured errors, error forecasts and label diagnostics of an ensemble.

    Error rates are fractions. `correlation`, `ics` and `suspicious` are computed on
    first access.

    Parameters
    ----------
    ensemble : EnsembleOutputs
        Member outputs on held-out or out-of-bag samples.
    labels : EncodedLabels
        True labels of those samples.
    within : float in (0, 1)
        Tolerance on the error rate above `floor`, used for `members_needed`.

    Attributes
    ----------
    members : int
        Number of members.
    members_per_row : float
        Mean number of unmasked members, over the samples that have any.
    error : float
        Error rate of the full ensemble.
    member_error : float
        Mean error rate of a single member.
    gain : float
        `member_error` minus `error`.
    floor : float
        Forecast error rate of infinitely many members.
    members_needed : int
        Size from which the expected error should exceed `floor` by at most `within`.
    too_few_to_tell : bool
        Whether `members_needed` exceeds `members`, and so is only a rough guide.
    """

    def __init__(
        self, ensemble: EnsembleOutputs, labels: EncodedLabels, within: float
    ) -> None:
        self._ensemble = ensemble
        self._y = labels.to_class_indices(ensemble.classes)
        self._has_member = ensemble.n_present > 0
        self.within = within
        self.members = ensemble.n_members
        self.members_per_row = float(ensemble.n_present[self._has_member].mean())
        if self.members_per_row < MIN_MEMBERS:
            raise InputError(
                f"at least {MIN_MEMBERS} members are needed for each row, but the rows "
                f"have {self.members_per_row:.2f} on average; use a larger ensemble"
            )

        strata = stratify_samples(ensemble, self._y)
        offset = estimate_curve_offset(ensemble)
        curves = measure_error_curves(ensemble, self._y, offset, strata)
        self._forecast = Forecast(curves, offset)
        self.member_error = self._forecast.predict_error(1)
        self.error = compute_ensemble_error(ensemble, self._y, strata)
        self.gain = self.member_error - self.error
        self.floor = self._forecast.floor
        self.members_needed = self._forecast.estimate_members_needed(within)
        self.too_few_to_tell = self.members_needed > self.members

    def forecast(self, n: float) -> float:
        """Forecast the expected error rate of `n` members that all predict each sample.

        Parameters
        ----------
        n : int or math.inf
            Number of members, at least 1.

        Returns
        -------
        float in [0, 1]
            Measured on random subsets up to about `members_per_row`, and
            extrapolated beyond.
        """
        _check_ensemble_size(n)
        return self._forecast.predict_error(n)

    def interval(self, n: float) -> tuple[float, float]:
        """Compute a 95 % prediction interval for the error rate of `n` new members.

        The interval is conditional on the diagnosed samples.

        Parameters
        ----------
        n : int or math.inf
            Number of members, at least 1.

        Returns
        -------
        low, high : float in [0, 1]
        """
        _check_ensemble_size(n)
        return self._forecast.predict_interval(n)

    @cached_property
    def correlation(self) -> float:
        """Mean pairwise correlation of the members' 0/1 error indicators.

        It is not Tumer and Ghosh's δ, which needs the true posteriors. Members that
        are always right or always wrong have no correlation and are excluded. The
        result is NaN if no pair remains.
        """
        z_sums = np.zeros(self._ensemble.n_samples)
        z_sums_of_squares = np.zeros(self._ensemble.n_samples)
        member_counts = np.zeros(self._ensemble.n_samples)
        for predictions in self._ensemble.summary.member_predictions:
            present = predictions != NO_PREDICTION
            is_error = present & (predictions != self._y)
            n_errors = np.count_nonzero(is_error)
            n_predictions = np.count_nonzero(present)
            if 0 < n_errors < n_predictions:
                error_rate = n_errors / n_predictions
                std = math.sqrt(error_rate * (1 - error_rate))
                z_scores = (is_error - error_rate * present) / std
                z_sums += z_scores
                z_sums_of_squares += z_scores**2
                member_counts += present
        n_pairs = member_counts @ (member_counts - 1)
        if n_pairs == 0:
            return math.nan
        # (Σ z)² − Σ z² is the sum of z_i z_j over all ordered pairs of members.
        return float(np.sum(z_sums**2 - z_sums_of_squares) / n_pairs)

    @cached_property
    def ics(self) -> BoolArray:
        """Mask (n_samples,) of Windeatt's inconsistently classified set.

        With more than two classes, it is the union over the output code's columns.
        """
        if self._ensemble.present is not None:
            raise InputError(
                "ics needs every member's prediction for every row, which out-of-bag "
                "or masked outputs lack; use unmasked outputs on held-out rows"
            )
        n_classes = max(len(self._ensemble.classes), int(self._y.max()) + 1)
        check_limit("classes", n_classes)
        code_columns = make_output_code(n_classes).T > 0
        n_samples = self._ensemble.n_samples
        cost_per_column = estimate_pair_cost(n_samples**2 / 4, self.members)
        check_work_limit(len(code_columns) * cost_per_column)

        predictions = self._ensemble.summary.member_predictions.T
        ics = np.zeros(n_samples, dtype=bool)
        for column in code_columns:
            ics |= spectral.partition(column[predictions], column[self._y]).ics
        return ics

    @cached_property
    def suspicious(self) -> IntArray:
        """Positions in y of the rows that look mislabelled, most suspicious first."""
        indices = np.flatnonzero(self._has_member)
        means = self._ensemble.summary.means[:, indices].T
        # The extra column of zeros is for labels that are not among the classes.
        probabilities = np.pad(means, ((0, 0), (0, 1)))
        y = self._y[indices].astype(np.int64)
        return indices[find_suspicious_rows(probabilities, y)]

    def plot(self, up_to: int = 1000) -> "Figure":
        """Plot the measured and forecast error against the number of members.

        Parameters
        ----------
        up_to : int, default=1000
            Largest ensemble size to plot. At least 3 times the largest measured
            size is always shown.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from .figure import plot_forecast  # Matplotlib is slow to import.

        return plot_forecast(self._forecast, up_to)

    def __repr__(self) -> str:
        low, high = self.interval(math.inf)
        fields = {}
        if self._ensemble.present is not None:
            fields["members for each row"] = f"{self.members_per_row:.1f} on average"
        if not self._has_member.all():
            fields["rows with no member"] = f"{np.sum(~self._has_member):,}"
        n_unknown = np.sum(self._y == len(self._ensemble.classes))
        if n_unknown:
            fields["rows of unknown classes"] = f"{n_unknown:,}, which count as errors"
        fields["mean member's error"] = f"{self.member_error:.2%}"
        fields["ensemble's error"] = (
            f"{self.error:.2%} by the {self._ensemble.combiner.name}, "
            f"a gain of {100 * self.gain:.2f} points"
        )
        bounds = format_interval(
            100 * self.floor, 100 * low, 100 * high, decimals=2, layout="bounds"
        )
        fields["floor"] = f"{self.floor:.2%} (95% interval {bounds}%)"
        fields["members needed"] = self._format_members_needed()
        fields["correlation of mistakes"] = f"{self.correlation:.2f}"
        fields["suspicious rows"] = f"{len(self.suspicious):,}"

        n_samples = self._ensemble.n_samples
        text = f"Diagnosis of {self.members} members on {n_samples:,} rows"
        for name, value in fields.items():
            text += f"\n  {name:<25}{value}"
        return text

    def _format_members_needed(self) -> str:
        criterion = f"to come within {100 * self.within:g} points of the floor"
        if self.too_few_to_tell:
            return (
                f"perhaps {self.members_needed} {criterion}; "
                f"{self.members} are too few to tell"
            )
        return f"{self.members_needed} should be enough {criterion}"


def _check_ensemble_size(n: object) -> None:
    is_integer_or_inf = isinstance(n, Real) and (n == math.inf or float(n).is_integer())
    if not is_integer_or_inf or float(n) < 1:  # type: ignore[arg-type]
        raise InputError(f"n must be a positive integer or math.inf, got {n!r}")
