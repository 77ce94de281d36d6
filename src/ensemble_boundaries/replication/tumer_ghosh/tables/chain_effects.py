"""Estimate the effect of Windeatt's k on the terms of the added error.

The designs are the ensembles of Windeatt's chains on the 2-D problem. `Design.group` is
k, `Design.x` is h, and the independent groups are the chain's repeats.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....stats.estimates import estimate_by_jackknife
from ....utils.types import IntArray, NamedArrays
from ..studies.circle_observations import Design, DesignMeasurements, unstack_designs
from .decomposition import decompose_added_error

_ABSOLUTE_MEASURES = ("level", "foresight", "recovered_bayes")
_DIFFERENCE_MEASURES = ("bias", "variance", "correlation", "averaged")


def iter_k_effect_rows(arrays: NamedArrays) -> Iterator[dict[str, Any]]:
    """Yield the rows of `boundaries.csv` for the study "over_h".

    Parameters
    ----------
    arrays : dict of str to ndarray
        Result of `circle_networks.measure_chains`.

    Yields
    ------
    dict
        One measure at one k (`group`), averaged over h, with its jackknife interval
        over the repeats. A measure named `*_change` is the paired difference from the
        largest k.
    """
    designs = unstack_designs(arrays)
    k_values = sorted({design.group for design in designs}, key=float)
    hidden_sizes = _select_informative_sizes(list(designs))
    chains = {}
    for k in k_values:
        chains[k] = [designs[Design("windeatt", k, h)] for h in hidden_sizes]

    repeat_indices = np.arange(arrays["added"].shape[1])
    reference_chain = chains[k_values[-1]]
    for k in k_values:
        compare = partial(_compare_chains, chains[k], reference_chain)
        estimates = estimate_by_jackknife(compare, repeat_indices=repeat_indices)
        for measure, estimate in estimates.items():
            yield estimate.to_row(study="over_h", group=k, x=0, measure=measure)


def _select_informative_sizes(designs: list[Design]) -> list[int]:
    """Return the values of h at which k can have an effect, in the chain's order.

    The first recursion is identical for every k, and at h = 1 the members are nearly
    identical. Both are excluded, unless no other h remains.
    """
    hidden_sizes = list(dict.fromkeys(design.x for design in designs))
    informative_sizes = [h for h in hidden_sizes[1:] if h != 1]
    if not informative_sizes:
        return hidden_sizes
    return informative_sizes


def _compare_chains(
    chain: list[DesignMeasurements],
    reference_chain: list[DesignMeasurements],
    repeat_indices: IntArray,
) -> dict[str, float]:
    """Return the means over h of `chain`, and differences from `reference_chain`."""
    means = _average_over_sizes(chain, repeat_indices)
    changes = means - _average_over_sizes(reference_chain, repeat_indices)
    statistics = {measure: means[measure] for measure in _ABSOLUTE_MEASURES}
    for measure in _DIFFERENCE_MEASURES:
        statistics[f"{measure}_change"] = changes[measure]
    return statistics


def _average_over_sizes(
    chain: list[DesignMeasurements], repeat_indices: IntArray
) -> pd.Series:
    """Average each measure over the ensembles of `chain`, using `repeat_indices`.

    Two ratios of predicted to true value are added: "level" for a single member's added
    error, and "foresight" for its reduction by averaging.
    """
    table = pd.DataFrame(
        decompose_added_error(
            measurements.offsets[repeat_indices],
            measurements.added_errors[repeat_indices],
            measurements.mean_squared_errors[repeat_indices],
        )
        for measurements in chain
    )
    table["level"] = table.predicted_single / table.single
    table["foresight"] = table.predicted_reduction / table.reduction
    return table.mean()
