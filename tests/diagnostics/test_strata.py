"""Tests that masked and out-of-bag outputs speak for all rows, class by class."""

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier

from ensemble_boundaries import diagnose, diagnose_model

pytestmark = pytest.mark.filterwarnings("ignore:Some inputs do not have OOB scores")


def draw_correctness(rng, accuracies, n_members):
    """Return whether each of `n_members` independent members is right on each row."""
    return rng.random((len(accuracies), n_members)) < accuracies[:, None]


def mask_at_random(rng, votes, presence_rates):
    return np.ma.array(votes, mask=rng.random(votes.shape) > presence_rates[:, None])


@pytest.mark.parametrize("by_class", [True, False])
def test_rows_with_few_members_keep_their_weight(rng, by_class):
    is_hard = np.arange(4000) < 800
    y = is_hard if by_class else np.arange(4000) % 2 == 0
    accuracies = np.where(is_hard, rng.uniform(0.1, 0.7, 4000), 0.95)
    votes = draw_correctness(rng, accuracies, 150) == y[:, None]
    masked = mask_at_random(rng, votes, np.where(is_hard, 0.08, 0.6))

    diagnosis = diagnose(masked, y)
    unmasked = diagnose(votes, y)
    assert diagnosis.member_error == pytest.approx(unmasked.member_error, abs=0.005)
    for size in (5, 21, 149):
        expected = pytest.approx(unmasked.forecast(size), abs=0.015)
        assert diagnosis.forecast(size) == expected
    low, high = diagnosis.interval(149)
    assert low < unmasked.forecast(149) < high
    assert diagnosis.forecast(diagnosis.members_needed) <= diagnosis.floor + 0.005
    measured_line, forecast_line, _ = diagnosis.plot().axes[0].lines
    assert measured_line.get_ydata()[-1] == forecast_line.get_ydata()[0]


def test_fully_masked_rows_take_their_class_error():
    y = np.arange(1000) < 200
    votes = np.ma.array(np.zeros((1000, 5), dtype=bool))
    votes[:80] = np.ma.masked
    diagnosis = diagnose(votes, y)
    assert diagnosis.error == pytest.approx(0.2)
    assert diagnosis.member_error == pytest.approx(0.2)
    assert diagnosis.floor == pytest.approx(0.2)

    votes[:190] = np.ma.masked
    with pytest.raises(ValueError, match="190 of the 200 rows of class True"):
        diagnose(votes, y)


def test_single_row_with_few_members_is_measured(rng):
    y = np.arange(300) % 2
    votes = np.ma.array(np.tile(y[:, None], 2000))
    votes[0] = 1
    votes[0, 3:] = np.ma.masked
    assert diagnose(votes, y).floor == pytest.approx(1 / 300)


def make_rare_class_dataset(rng, n_samples=600):
    y = np.where(np.arange(n_samples) % 15 == 0, "rare", "common")
    return rng.normal(size=(n_samples, 3)) + (y == "rare")[:, None], y


@pytest.mark.parametrize("model_type", [RandomForestClassifier, BaggingClassifier])
@pytest.mark.parametrize("weighted_rows", ["class", "some"])
def test_rows_that_are_in_every_bag_are_refused(rng, model_type, weighted_rows):
    X, y = make_rare_class_dataset(rng)
    is_heavy = y == "rare" if weighted_rows == "class" else np.arange(600) % 15 == 1
    model = model_type(n_estimators=30, max_samples=600, random_state=0)
    model.fit(X, y, sample_weight=np.where(is_heavy, 15, 1))
    if is_heavy[model.estimators_samples_[0]].mean() < 0.3:
        pytest.skip("this scikit-learn does not draw bags by weight")
    with pytest.raises(ValueError, match=f"rows of class '{y[is_heavy][0]}'"):
        diagnose_model(model, X, y, out_of_bag=True)


def test_balanced_subsample_matches_oob_score(rng):
    X, y = make_rare_class_dataset(rng)
    model = RandomForestClassifier(
        40, class_weight="balanced_subsample", oob_score=True, random_state=0
    ).fit(X, y)
    diagnosis = diagnose_model(model, X, y, out_of_bag=True)
    assert diagnosis.error == pytest.approx(1 - model.oob_score_)


def test_row_in_every_bag_is_not_assigned_the_first_class():
    y = np.arange(1000) % 2
    X = y[:, None]
    model = RandomForestClassifier(9, oob_score=True, random_state=0).fit(X, y)
    assert model.oob_score_ < 1
    assert diagnose_model(model, X, y, out_of_bag=True).error == 0
