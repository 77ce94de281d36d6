"""Display labels of methods, strategies, readings, chains and noise levels."""

from ..studies.readings import FULL_CHAIN_READINGS

# Values of the `chain` column in `by_reading.csv`.
PAPER_CHAIN = "his"
OVERFITTING_CHAIN = "made to overfit"

_FULL_CHAIN_READING_LABELS = (
    "first reading",
    "forced sign",
    "best fit",
    "second-best fit",
    "third-best fit",
)
READING_LABELS = dict(zip(FULL_CHAIN_READINGS, _FULL_CHAIN_READING_LABELS, strict=True))
CLASSIC_LABELS = {
    "ics": "ICS, first reading",
    "forced_sign": "ICS, forced sign",
    "random": "as many at random",
    "out_of_bag": "out of bag",
    "oracle": "oracle",
    "bagging": "bagging",
    "logistic": "logistic regression",
}
ICS_PART_LABELS = {
    "ics_misleading": "its misleading part",
    "ics_sound": "its sound part",
    "ics": "the whole ICS",
}
# Each strategy is labelled by the patterns that it excludes.
STRATEGY_LABELS = {
    "ics": "the ICS",
    "random": "as many at random",
    "oracle": "the oracle's patterns",
    "second": "the second subsets",
    "ics_and_second": "ICS and second subsets",
    "all": "all patterns",
}


def format_noise_label(noise: float) -> str:
    """Format a noise level, as in "20 % of labels flipped".

    Parameters
    ----------
    noise : float
        Fraction of the training labels that are flipped.

    Returns
    -------
    str
    """
    return f"{100 * noise:g} % of labels flipped"


def format_chain_label(dataset: str, chain: str) -> str:
    """Format the label of a chain, as in "diabetes, h = 4".

    Parameters
    ----------
    dataset, chain : str
        Values of these two columns in `by_reading.csv`.

    Returns
    -------
    str
    """
    name = "Gaussian" if dataset == "gaussian" else dataset
    if chain == PAPER_CHAIN:
        return name
    return f"{name}, {chain.removeprefix(f'{PAPER_CHAIN}, ')}"
