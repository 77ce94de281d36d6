"""A study: a list of trials, a number of repeats, and the tables built from them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..datasets.sources import Sample
from .trials import MIN_REPEATS, Trial


@dataclass(frozen=True)
class TableSpec:
    """The result tables of one or more studies, and the function that builds them.

    The function is named rather than imported, so that editing it does not invalidate
    the cached training.

    Attributes
    ----------
    names : tuple of str
        Table names, without the ".csv" suffix.
    function : str
        Name of a function that takes the studies' result rows and returns a dict of
        DataFrames with the keys `names`.
    module : str, default="experiments.tables"
        The function's module, relative to the package.
    margins : tuple of str, default=()
        Claim IDs whose margins are passed to the function after the rows.
    """

    names: tuple[str, ...]
    function: str
    module: str = "experiments.tables"
    margins: tuple[str, ...] = ()


@dataclass(frozen=True)
class Study:
    """A list of trials and the number of times that they are repeated.

    Attributes
    ----------
    name : str
        Value of the `study` column. It also seeds every random draw except the split.
    trials : sequence of Trial
        No two may have the same `Trial.get_labels()`.
    n_repeats : int
        Number of repeats, before `repeat_multipliers` and `Trial.repeat_stride` apply.
    tables : TableSpec, optional
        The tables to build; see `get_table_spec` for the default.
    checks : sequence of callable, default=()
        Called as ``check(trials, sample)`` before training, to reject a data set by
        raising an error. They do not affect results.
    repeat_multipliers : mapping of str to float, default={}
        Factor on `n_repeats`, by data set group. Other groups run `n_repeats`.
    """

    name: str
    trials: Sequence[Trial]
    n_repeats: int
    tables: TableSpec | None = None
    checks: Sequence[Callable[[Sequence[Trial], Sample], None]] = ()
    repeat_multipliers: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        seen_labels = set()
        for trial in self.trials:
            labels = tuple(trial.get_labels().items())
            if labels in seen_labels:
                raise ValueError(
                    f"Two trials of the study {self.name!r} have the same labels, "
                    f"{dict(labels)}. Give one of them a different `part`."
                )
            seen_labels.add(labels)

    def get_table_spec(self) -> TableSpec:
        """Return `tables`, or by default one table of gains named after the study."""
        if self.tables is None:
            return TableSpec((self.name,), "build_gain_table")
        return self.tables

    def count_repeats(self, group: str) -> int:
        """Count the repeats that one group of data sets runs.

        Parameters
        ----------
        group : str
            A value of `Trial.data.group`.

        Returns
        -------
        int
        """
        if group in self.repeat_multipliers:
            return scale_repeats(self.n_repeats, self.repeat_multipliers[group])
        return self.n_repeats

    def group_trials(self) -> dict[str, list[Trial]]:
        """Group the trials by `Trial.data.group`. A training job runs one group."""
        trials_by_group: dict[str, list[Trial]] = {}
        for trial in self.trials:
            trials_by_group.setdefault(trial.data.group, []).append(trial)
        return trials_by_group


def scale_repeats(n_repeats: int, multiplier: float) -> int:
    """Return `multiplier` × `n_repeats`, rounded, and at least `MIN_REPEATS`.

    Parameters
    ----------
    n_repeats : int
        Base number of repeats.
    multiplier : float
        Positive factor, which may exceed 1.

    Returns
    -------
    int
    """
    return max(MIN_REPEATS, round(multiplier * n_repeats))


def add_controls(trials: Iterable[Trial]) -> list[Trial]:
    """Insert each trial's control (k = ∞) after it, unless it is already listed.

    Parameters
    ----------
    trials : iterable of Trial
        The trials to pair.

    Returns
    -------
    list of Trial
        The trials and their distinct controls.
    """
    paired_trials = []
    for trial in trials:
        paired_trials.append(trial)
        control = trial.make_control()
        if control not in paired_trials:
            paired_trials.append(control)
    return paired_trials
