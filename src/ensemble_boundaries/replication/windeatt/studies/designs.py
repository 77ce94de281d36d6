"""Parse the config into the chains that each data set runs."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace

from ....datasets.catalogue import (
    DATA_SETS,
    WINDEATT_DATASETS,
    DatasetInfo,
    make_data_source,
    make_user_table_info,
)
from ....datasets.splits import PredefinedSplit, RandomHalfSplit, standardise_inputs
from ....ensemble.recursion import Complexity
from ....experiments.trials import Trial
from ....utils.errors import InputError
from ....utils.types import Settings
from .readings import READINGS, STANDARD_READING


@dataclass(frozen=True)
class ChainGrid:
    """A set of chains, in the format of the config.

    Attributes
    ----------
    hidden : int or list of int
        Hidden nodes. A list gives one chain per value if `epochs` is also a list, and
        otherwise one value per recursion.
    epochs : int or list of int
        Training epochs. A list gives one value per recursion.
    k : int, "inf" or list of these
        Values of k to run.
    recursions : int, optional
        Length of a chain of constant complexity, if `hidden` and `epochs` are integers.
    """

    hidden: int | list[int]
    epochs: int | list[int]
    k: int | str | list[int | str]
    recursions: int | None = None

    @property
    def varying_parameter(self) -> str:
        """The parameter that changes along a chain: "epochs" or "hidden"."""
        return "epochs" if isinstance(self.epochs, list) else "hidden"

    def get_k_values(self) -> list[float]:
        """Return the values of k as floats, with "inf" converted to `math.inf`."""
        k_values = self.k if isinstance(self.k, list) else [self.k]
        return [float(k) for k in k_values]

    def build_schedules(self) -> list[tuple[Complexity, ...]]:
        """Build one schedule per chain, with one `Complexity` per recursion."""
        hidden_sizes = self.hidden if isinstance(self.hidden, list) else [self.hidden]
        if isinstance(self.epochs, list):
            return [
                tuple(Complexity(hidden, epochs) for epochs in self.epochs)
                for hidden in hidden_sizes
            ]
        schedule = tuple(Complexity(hidden, self.epochs) for hidden in hidden_sizes)
        if self.recursions is not None:
            return [schedule * self.recursions]
        return [schedule]


@dataclass(frozen=True)
class RepeatMultipliers:
    """Repeats of each kind of contrast, as multiples of `contrasts.repeats`.

    The config gives them under `contrasts.NAME.shares`.

    Attributes
    ----------
    chains : float, default=1
        For the paper's chains and their highest complexity, under the standard reading.
    overfitting : float, default=1
        For the overfitting chain under the standard reading.
    readings : float, default=1
        For the chains under other readings, and most random controls.
    baselines : float, default=1
        For bagging, AdaBoost and the chain with which they are compared.
    others : float, default=1
        For the named readings at the setting, model selection and separability.
    """

    chains: float = 1
    overfitting: float = 1
    readings: float = 1
    baselines: float = 1
    others: float = 1

    @property
    def maximum(self) -> float:
        """The largest multiplier. Its kind of contrast runs in every repeat."""
        return max(astuple(self))

    def compute_stride(self, multiplier: float) -> int:
        """Convert a multiplier to a `Trial.repeat_stride`.

        Parameters
        ----------
        multiplier : float
            One of this object's multipliers.

        Returns
        -------
        int
            `maximum` / `multiplier`, rounded.
        """
        return round(self.maximum / multiplier)


@dataclass(frozen=True)
class ContrastDesign:
    """One data set's entry in the config's `contrasts` section.

    Attributes
    ----------
    dataset : DatasetInfo
        The data set.
    chain : ChainGrid
        The paper's chains.
    moderate : int
        Value of `chain.varying_parameter` against which overfitting is measured.
    setting : Complexity
        Complexity at which the baselines and the named readings are compared.
    candidates : mapping of str to sequence
        Values of "hidden", "k" and "epochs" for model selection by ICS stability.
    overfitting : ChainGrid
        One chain, from a complexity at which k = ∞ overfits to one where it does not.
    repeat_multipliers : RepeatMultipliers
        Repeats of each kind of contrast.
    """

    dataset: DatasetInfo
    chain: ChainGrid
    moderate: int
    setting: Complexity
    candidates: Mapping[str, Sequence[int | str]]
    overfitting: ChainGrid
    repeat_multipliers: RepeatMultipliers


def read_designs(config: Settings) -> dict[str, ContrastDesign]:
    """Parse each data set's entry in `contrasts`.

    Omitted keys default to those of `contrasts.cancer`, except that multipliers
    default to 1.

    Parameters
    ----------
    config : mapping
        The workflow's configuration.

    Returns
    -------
    dict of str to ContrastDesign
        Designs by data set name, in alphabetical order.

    Raises
    ------
    InputError
        If an entry names neither a two-class catalogue data set nor a user's table.
    """
    binary_datasets = {
        name: dataset for name, dataset in DATA_SETS.items() if dataset.n_classes == 2
    }
    for name in config["own_tables"]:
        # A user's table shadows a catalogue data set, unless the paper uses that one.
        if name not in WINDEATT_DATASETS:
            binary_datasets[name] = make_user_table_info(name)

    designs = {}
    defaults = config["contrasts"]["cancer"]
    for name in sorted(config["contrasts"].keys() - {"repeats", "variants_over"}):
        if name not in binary_datasets:
            valid_names = ", ".join(binary_datasets)
            raise InputError(
                f"Bad setting: contrasts.{name}: the two-class sets are {valid_names}. "
                f"Use one of them, or define {name!r} in own_tables."
            )
        overrides = config["contrasts"][name]
        entry = defaults | overrides
        designs[name] = ContrastDesign(
            dataset=binary_datasets[name],
            chain=ChainGrid(entry["hidden"], entry["epochs"], entry["k"]),
            moderate=entry["moderate"],
            setting=Complexity(**(defaults["setting"] | entry["setting"])),
            candidates=defaults["candidates"] | entry["candidates"],
            overfitting=ChainGrid(**(defaults["overfitting"] | entry["overfitting"])),
            # Not inherited: cancer's multipliers are tuned to its variance and cost.
            repeat_multipliers=RepeatMultipliers(**overrides.get("shares", {})),
        )
    return designs


def make_base_trial(config: Settings, name: str, dataset: DatasetInfo) -> Trial:
    """Make a template trial with the split and scaling that suit a data set.

    Parameters
    ----------
    config : mapping
        The workflow's configuration. Only `gaussian.train` is read.
    name : str
        Name of the data set.
    dataset : DatasetInfo
        Its catalogue entry.

    Returns
    -------
    Trial
        A trial under the standard reading, with an empty schedule.
    """
    trial = Trial(make_data_source(name, dataset), reading=READINGS[STANDARD_READING])
    if dataset.kind == "gaussian":
        return replace(trial, split=PredefinedSplit(config["gaussian"]["train"]))
    if dataset.kind == "table":
        split = RandomHalfSplit(group_duplicates=True)
        return replace(trial, split=split, scaling=standardise_inputs)
    return trial
