import numpy as np
import pytest
from sklearn.datasets import load_wine

from ensemble_boundaries.analysis.flagged_rows import build_flagged_row_tables
from ensemble_boundaries.analysis.row_votes import compute_row_votes
from ensemble_boundaries.datasets.sources import Sample
from ensemble_boundaries.ensemble.recursion import Complexity
from ensemble_boundaries.tabular.schema import Number, Schema
from ensemble_boundaries.utils.seeds import Seed


@pytest.mark.slow
def test_votes_recover_label_that_members_could_memorise():
    inputs, classes = load_wine(return_X_y=True)
    true_class = classes[100]
    classes[100] = 2
    sample = Sample(inputs, classes, classes)
    schedule = [Complexity(4, 16)] * 2
    row_votes = compute_row_votes(sample, schedule, k=2, n_members=10, seed=Seed(0))
    assert row_votes["votes"][100].argmax() == true_class == 1


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [2, 3])
def test_ics_table_has_the_votes_that_define_the_ics(rng, n_classes):
    n_members = 10
    classes = np.arange(150) % n_classes
    inputs = rng.normal(size=(150, 1)) + classes[:, None]
    sample = Sample(inputs, classes, classes)
    row_votes = compute_row_votes(sample, [Complexity(4, 8)], 2, n_members, Seed(0))
    data = {"inputs": inputs, "classes": classes, "lines": np.arange(150)}
    schema = Schema({"a": Number()}, None).to_json()
    metadata = {"classes": list(range(n_classes)), "schema": schema}

    ics_rows, _ = build_flagged_row_tables(data, row_votes, metadata)

    correct_counts = ics_rows.get("code_column_right", ics_rows.members_right)
    vote_margins = abs(2 * correct_counts - n_members)
    assert vote_margins.is_monotonic_increasing
    assert vote_margins.iloc[0] < n_members / 2
    if n_classes == 2:
        # A row that every member gets right belongs to a first subset.
        assert ics_rows.members_right.max() < n_members
        expected_counts = row_votes["ics_correct_counts"][ics_rows.index]
        assert ics_rows.members_right.tolist() == expected_counts.tolist()
