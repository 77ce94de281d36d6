"""The readings of Windeatt's text: the standard one and the alternatives.

A reading takes one option for each choice that the text leaves open. Its name lists the
options that differ from the standard reading's, joined by "+".
"""

import itertools
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from ....ensemble.recursion import STANDARD, Reading
from ....networks import MLP, draw_uniform_weights, nguyen_widrow
from ....spectral import partition

STANDARD_READING = STANDARD.name
FORCED_SIGN = "forced_sign"

READING_CHOICES: dict[str, dict[str, Any]] = {
    "eq4": {"distance": 1, "squared_distance": 2},
    "eq5": {"own_sums": "own", "total_sum": "total", "unnormalised": "none"},
    "threshold": {"peak": 1, "near_peak": 0.95},
    "second_sign": {"signum": False, "forced_sign": True},
    "second_scoring": {"among_remainder": False, "against_all": True},
    "class_order": {"together": None, "class_1_first": True, "class_2_first": False},
    "output": {"tanh_output": MLP(), "linear_output": MLP(linear_output=True)},
    "weights": {"nguyen_widrow": nguyen_widrow, "plain_weights": draw_uniform_weights},
}
"""Argument values by choice and option. Each choice's first option is the standard."""

# Coprime to every choice's number of options, so all options are sampled about equally.
_SAMPLING_STRIDE = 17


def _sample_option_combinations() -> dict[str, dict[str, str]]:
    """Select the standard options, each single change, and every 17th combination."""
    combinations = list(itertools.product(*READING_CHOICES.values()))
    standard_options = combinations[0]
    options_by_reading = {}
    for index, options in enumerate(combinations):
        changes = [option for option in options if option not in standard_options]
        if len(changes) <= 1 or index % _SAMPLING_STRIDE == 0:
            name = "+".join(changes) if changes else STANDARD_READING
            options_by_reading[name] = dict(zip(READING_CHOICES, options, strict=True))
    return options_by_reading


def make_reading(name: str, options: Mapping[str, str]) -> Reading:
    """Make a reading from one option per choice.

    Parameters
    ----------
    name : str
        Name of the reading.
    options : mapping of str to str
        The option's name, for every key of `READING_CHOICES`.

    Returns
    -------
    Reading
    """
    arguments = {
        choice: READING_CHOICES[choice][option] for choice, option in options.items()
    }
    partition_function = partial(
        partition,
        power=arguments["eq4"],
        denominators=arguments["eq5"],
        peak=arguments["threshold"],
        forced_sign=arguments["second_sign"],
        against_all=arguments["second_scoring"],
        first_label=arguments["class_order"],
    )
    return Reading(
        name,
        architecture=arguments["output"],
        initial_weights=arguments["weights"],
        partition=partition_function,
    )


OPTIONS_BY_READING = _sample_option_combinations()
"""Option names by reading and choice."""

READINGS = {
    name: make_reading(name, options) for name, options in OPTIONS_BY_READING.items()
}
"""All readings by name. Each is tested in `readings.csv`."""

BEST_FITTING_READINGS = (
    "total_sum+near_peak+forced_sign+linear_output",
    "forced_sign+class_2_first+linear_output",
    "squared_distance+near_peak+forced_sign+against_all+linear_output",
)
"""The readings with the highest `fit`, best first, in the run with seed 20270104."""

FULL_CHAIN_READINGS = (STANDARD_READING, FORCED_SIGN, *BEST_FITTING_READINGS)
"""The readings of `by_reading.csv`. `FORCED_SIGN` was added post hoc, for its gain."""


class ReadingText(NamedTuple):
    """Display text of a reading.

    Attributes
    ----------
    label : str
        Short label for figures.
    description : str
        Noun phrase for the report's prose.
    """

    label: str
    description: str


NAMED_READINGS = {
    STANDARD_READING: ReadingText("our reading", "our reading"),
    "linear_output": ReadingText("linear output", "a linear output node"),
    "plain_weights": ReadingText(
        "plain weights", "plain initial weights (uniform from −0.5 to 0.5)"
    ),
    "unnormalised": ReadingText("unnormalised", "Eq. 5 without its denominators"),
    FORCED_SIGN: ReadingText("forced sign", "the second round's signum forced to −1"),
}
"""The readings that also run in the contrasts study, for `assumptions.csv`."""
