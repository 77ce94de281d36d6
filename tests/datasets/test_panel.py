"""Tests of the panel's public datasets."""

from collections import Counter
from dataclasses import replace

import pytest
from studies_helpers import PANEL

from ensemble_boundaries.datasets.panel import CLASSIC_GROUP, load_panel_dataset
from ensemble_boundaries.utils.errors import InputError


@pytest.mark.slow
def test_panel_loads_offline_and_has_credits():
    dataset_counts = Counter()
    for dataset in PANEL:
        _, classes = load_panel_dataset(dataset)
        is_multiclass = classes.max() > 1
        dataset_counts[dataset.half, is_multiclass] += 1
        assert dataset.credit
    assert sorted(dataset_counts.values()) == [4, 4, 12, 12, 17]


def test_checksum_mismatch_is_rejected():
    dataset = replace(PANEL[-1], sha256=PANEL[0].sha256)
    with pytest.raises(InputError, match=f"wrong checksum: got {PANEL[-1].sha256}"):
        load_panel_dataset(dataset)


def test_classic_datasets_meet_selection_criteria():
    datasets = [dataset for dataset in PANEL if dataset.half == CLASSIC_GROUP]
    assert len(datasets) >= 14
    assert len({dataset.item for dataset in datasets}) == len(datasets)
    for dataset in datasets:
        inputs, classes = load_panel_dataset(dataset)
        n_samples, n_features = inputs.shape
        assert n_samples >= 300
        assert n_features <= 40
        assert 0.1 <= classes.mean() <= 0.9
