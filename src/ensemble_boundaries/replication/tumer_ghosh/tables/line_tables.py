"""Summarise the 1-D problem's measurements in two tables small enough to publish."""

from itertools import product

import numpy as np
import pandas as pd

from ....utils.types import NamedArrays
from ..studies.line_networks import make_sub_ensembles
from ..studies.members import FAMILIES

DEFAULT_N_MEMBERS = 10
"""Ensemble size N at which most claims about averages are tested."""

_HISTOGRAM_FAMILIES = ("per_class", "independent", "tanh")
_N_HISTOGRAM_BINS = 45
# Half-width of a histogram, in standard deviations of the wider predicted Gaussian.
_HISTOGRAM_RANGE_STDS = 4.5


def build_line_groups_table(line_arrays: NamedArrays) -> pd.DataFrame:
    """Build `line_groups.csv`, the mean added error rate of each group.

    Parameters
    ----------
    line_arrays : dict of str to ndarray
        Result of `line_networks.measure_families`.

    Returns
    -------
    DataFrame
        One row per `family`, ensemble size `n` and `group` (numbered from 1). The
        sizes are 1, `DEFAULT_N_MEMBERS` if a group is that large, and the whole group.
    """
    n_members = line_arrays["noise"].shape[2]
    sizes, _ = make_sub_ensembles(n_members)
    blocks = []
    for family_index, family in enumerate(FAMILIES):
        family_errors = line_arrays["added_error"][family_index]
        for n in sorted({1, min(DEFAULT_N_MEMBERS, n_members), n_members}):
            added_errors = family_errors[:, sizes == n].mean(axis=1)
            columns = {
                "family": family,
                "n": n,
                "group": np.arange(1, len(added_errors) + 1),
                "added_error": added_errors,
            }
            blocks.append(pd.DataFrame(columns))
    return pd.concat(blocks)


def build_line_offsets_table(
    line_arrays: NamedArrays, boundaries: pd.DataFrame
) -> pd.DataFrame:
    """Build `line_offsets.csv`, the offset histograms of members and of averages.

    Parameters
    ----------
    line_arrays : dict of str to ndarray
        Result of `line_networks.measure_families`.
    boundaries : DataFrame
        The table `boundaries.csv`, for its measure "stated_variance".

    Returns
    -------
    DataFrame
        One row per `family`, ensemble size `n` and bin. `total` includes the offsets
        outside the bins. `stated_variance` is the paper's σ_b² / N, and
        `difference_variance` is Var(ηᵢ − ηⱼ) / N, which is Eq. 4's value at s = 1.
    """
    n_members = line_arrays["noise"].shape[2]
    sizes, _ = make_sub_ensembles(n_members)
    stated_rows = boundaries.query("study == 'line' and measure == 'stated_variance'")
    stated_variances = stated_rows.set_index(["group", "x"]).estimate

    blocks = []
    histogram_sizes = (1, min(DEFAULT_N_MEMBERS, n_members))
    for n, family in product(histogram_sizes, _HISTOGRAM_FAMILIES):
        family_index = list(FAMILIES).index(family)
        offsets = line_arrays["offsets"][family_index][:, sizes == n].ravel()
        stated_variance = stated_variances[family, n]
        difference_variance = np.var(line_arrays["noise"][family_index] @ [1, -1]) / n
        max_variance = max(stated_variance, difference_variance)
        max_offset = _HISTOGRAM_RANGE_STDS * np.sqrt(max_variance)
        counts, edges = np.histogram(
            offsets, _N_HISTOGRAM_BINS, (-max_offset, max_offset)
        )
        columns = {
            "family": family,
            "n": n,
            "left": edges[:-1],
            "right": edges[1:],
            "count": counts,
            "total": len(offsets),
            "stated_variance": stated_variance,
            "difference_variance": difference_variance,
        }
        blocks.append(pd.DataFrame(columns))
    return pd.concat(blocks)
