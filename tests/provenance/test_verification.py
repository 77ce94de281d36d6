"""Tests that `verify` accepts a correct run and rejects a faulty one."""

import numpy as np
import pandas as pd
import pytest

from ensemble_boundaries.datasets.gaussian import CIRCLE_PROBLEM
from ensemble_boundaries.datasets.sources import Sample
from ensemble_boundaries.datasets.splits import PredefinedSplit
from ensemble_boundaries.ensemble.recursion import STANDARD, Complexity, Reading
from ensemble_boundaries.experiments.trials import Trial, TrialRunner
from ensemble_boundaries.provenance.summaries import (
    iter_chain_summaries,
    tabulate_summaries,
)
from ensemble_boundaries.provenance.verification import (
    compare_summaries,
    format_verification,
)
from ensemble_boundaries.replication.windeatt.studies import measures
from ensemble_boundaries.spectral import Extraction, Partition, partition
from ensemble_boundaries.utils.seeds import Seed


class SeededGaussianSource:
    name = group = "gaussian"

    def __init__(self, seed):
        self.seed = seed

    def load(self, path, repeat):
        inputs, labels = CIRCLE_PROBLEM.sample_patterns(
            1400, self.seed.child(repeat).make_rng()
        )
        return Sample(inputs, labels.astype(int), labels.astype(int))


def summarise_run(seed, reading=STANDARD):
    """Train 15 repeats of a short chain with k = 2, and return their summaries."""
    trial = Trial(
        SeededGaussianSource(Seed(seed)),
        schedule=(Complexity(3, 20), Complexity(3, 20)),
        k=2,
        split=PredefinedSplit(400),
        reading=reading,
        combiners={"weighted": measures.fit_weighted_combiner},
        measures=(measures.count_subsets,),
    )
    rows = []
    for repeat in range(15):
        runner = TrialRunner("test", repeat, 20, Seed(seed))
        rows += [row for row, _ in runner.run(trial)]
    return tabulate_summaries(
        iter_chain_summaries(pd.DataFrame(rows), ["dataset", "chain"])
    )


@pytest.fixture(scope="module")
def reference():
    return summarise_run(1)


def test_other_seed_is_within_tolerance(reference):
    comparison = compare_summaries(summarise_run(2), reference)
    assert 0 < comparison.used.max() < 1
    assert "Verified" in format_verification(comparison)


def test_empty_second_round_is_detected(reference):
    def partition_without_second_round(decisions, labels, **_):
        first = partition(decisions, labels).first
        second = Extraction(first.h, first.orientation, np.zeros_like(labels))
        return Partition(first, second)

    comparison = compare_summaries(
        summarise_run(2, Reading("broken", partition=partition_without_second_round)),
        reference,
    )
    assert "subset sizes" in set(comparison.kind[comparison.used > 1])
    assert "ics size" in format_verification(comparison)


def test_missing_summary_is_a_mismatch(reference):
    assert (compare_summaries(reference, reference).used == 0).all()
    assert (compare_summaries(reference[1:], reference).used > 1).sum() == 1
