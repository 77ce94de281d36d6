"""Compare the estimator's default inexact steps with exact steps.

The ensembles have 10 members, because exact steps are slow on these data sets.
"""

import warnings
from functools import partial

from fits import (
    WIDE_DATASETS,
    compare_estimators,
    make_partition_ensemble,
    split_in_half,
)
from problems import ILL_CONDITIONED_DATASETS

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    make_default = partial(make_partition_ensemble, n_members=10, n_jobs=-1)
    make_exact = partial(make_default, exact=True)
    datasets = WIDE_DATASETS | {
        name: partial(split_in_half, load_dataset)
        for name, load_dataset in ILL_CONDITIONED_DATASETS.items()
    }
    compare_estimators("Against exact steps", datasets, make_default, make_exact, 5)
