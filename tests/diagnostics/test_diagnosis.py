"""Tests of `Diagnosis` against brute force and simulations with known error curves."""

import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import special

from ensemble_boundaries import diagnose, spectral

CLASSES = np.array(["ash", "elm", "oak"])
# Column 0 holds the labels of 12 samples, and columns 1 to 4 the members' votes.
VOTE_TABLES = arrays(int, (12, 5), elements=st.integers(0, 2), fill=st.nothing())


class SimulatedEnsemble:
    """Members that are correct if a sample's margin plus Gaussian noise is positive."""

    def __init__(self, rng, n_samples, noise_std=2):
        self.rng = rng
        self.noise_std = noise_std
        self.y = rng.integers(0, 2, n_samples)
        self.margins = rng.normal(1, 1, n_samples)
        self.floor = np.mean(self.margins < 0)

    def draw_votes(self, n_members):
        noise = self.rng.normal(0, self.noise_std, (len(self.y), n_members))
        is_correct = self.margins[:, None] + noise > 0
        return np.where(is_correct, self.y[:, None], 1 - self.y[:, None])

    def compute_expected_error(self, n_members):
        """Return the exact expected error of a vote, with a tie as half an error."""
        member_accuracy = special.ndtr(self.margins / self.noise_std)
        odd_size = n_members - 1 + n_members % 2
        return special.bdtr(odd_size // 2, odd_size, member_accuracy).mean()


def compute_vote_error(votes, y):
    predictions = [np.bincount(row).argmax() for row in votes]
    return np.mean(predictions != y)


@given(VOTE_TABLES, st.booleans())
def test_errors_and_correlation_match_brute_force(table, as_probabilities):
    votes, y = table[:, 1:], table[:, 0]
    outputs = np.eye(3)[votes] if as_probabilities else CLASSES[votes]
    diagnosis = diagnose(outputs, CLASSES[y], CLASSES)

    for size in range(1, 5):
        subsets = itertools.combinations(range(4), size)
        errors = [compute_vote_error(votes[:, list(subset)], y) for subset in subsets]
        tolerance = 1e-12 if size in (1, 4) else 0.05
        assert diagnosis.forecast(size) == pytest.approx(np.mean(errors), abs=tolerance)
    is_error = votes != y[:, None]
    expected_gain = np.mean(is_error) - compute_vote_error(votes, y)
    assert diagnosis.gain == pytest.approx(expected_gain)

    varying_columns = [column for column in is_error.T if column.std()]
    pairs = itertools.combinations(varying_columns, 2)
    correlations = [np.corrcoef(pair)[0, 1] for pair in pairs]
    expected = np.mean(correlations or math.nan)
    assert diagnosis.correlation == pytest.approx(expected, nan_ok=True, abs=1e-9)


@given(VOTE_TABLES, st.integers(0, 100))
def test_masked_values_are_ignored(table, seed):
    votes, y = table[:, 1:], table[:, 0]
    rng = np.random.default_rng(seed)
    mask = np.eye(4, dtype=bool)[rng.integers(0, 4, 12)]
    masked_votes = np.ma.array(np.where(mask, 99, votes), mask=mask)
    vote_diagnosis = diagnose(masked_votes, y, range(3))
    probabilities = np.where(mask[:, :, None], np.nan, np.eye(3)[votes])
    average_diagnosis = diagnose(np.ma.masked_invalid(probabilities), y, range(3))

    unmasked_votes = votes[~mask].reshape(12, 3)
    expected_member_error = np.mean(unmasked_votes != y[:, None])
    for diagnosis in (vote_diagnosis, average_diagnosis):
        assert diagnosis.members == 4
        assert diagnosis.members_per_row == 3
        assert diagnosis.error == pytest.approx(compute_vote_error(unmasked_votes, y))
        assert diagnosis.member_error == pytest.approx(expected_member_error)
    assert vote_diagnosis.floor == pytest.approx(average_diagnosis.floor)


def test_forecast_counts_only_unmasked_members(rng):
    simulation = SimulatedEnsemble(rng, 20_000)
    votes = simulation.draw_votes(40)
    mask = rng.random(votes.shape) > 0.37
    diagnosis = diagnose(np.ma.array(votes, mask=mask), simulation.y)

    for size in (1, 7, 15, 40, 200):
        expected = simulation.compute_expected_error(size)
        assert diagnosis.forecast(size) == pytest.approx(expected, abs=0.015)
    # These would be equal if all 40 members were counted for every sample.
    assert diagnosis.error - diagnosis.forecast(40) > 0.02
    unmasked = diagnose(votes, simulation.y)
    assert diagnosis.correlation == pytest.approx(unmasked.correlation, abs=0.005)
    with pytest.raises(ValueError, match="needs every member's prediction"):
        _ = diagnosis.ics


def test_fully_masked_rows_are_excluded_without_shifting_indices():
    y = np.arange(40) % 2
    votes = np.ma.array(np.tile(y, (5, 1)).T)
    votes[:10] = np.ma.masked
    y[20] = 1
    diagnosis = diagnose(votes, y)
    assert diagnosis.error == pytest.approx(1 / 30)
    assert diagnosis.suspicious.tolist() == [20]
    assert "rows with no member      10" in repr(diagnosis)


@pytest.mark.slow
@pytest.mark.parametrize("n_samples", [100, 2000])
def test_floor_accuracy_and_interval_coverage(rng, n_samples):
    floor_errors = []
    baseline_errors = []
    is_covered = []
    half_widths = []
    for _ in range(100):
        simulation = SimulatedEnsemble(rng, n_samples)
        diagnosis = diagnose(simulation.draw_votes(10), simulation.y)
        floor_errors.append(abs(diagnosis.floor - simulation.floor))
        baseline_errors.append(abs(diagnosis.error - simulation.floor))
        low, high = diagnosis.interval(201)
        new_error = compute_vote_error(simulation.draw_votes(201), simulation.y)
        is_covered.append(low <= new_error <= high)
        half_widths.append((high - low) / 2)
    assert np.mean(floor_errors) < 0.7 * np.mean(baseline_errors)
    assert np.mean(is_covered) >= 0.93
    # Coverage alone would be satisfied by the interval [0, 1].
    assert np.mean(half_widths) < 6 * np.mean(floor_errors)


@pytest.mark.slow
def test_undersized_ensemble_is_flagged(rng):
    for _ in range(40):
        simulation = SimulatedEnsemble(rng, 100, noise_std=4)
        diagnosis = diagnose(simulation.draw_votes(10), simulation.y)
        assert simulation.compute_expected_error(10) - simulation.floor > 0.05
        assert diagnosis.members_needed > 30
        assert diagnosis.too_few_to_tell
        assert "10 are too few to tell" in repr(diagnosis)


def test_members_needed_is_sufficient_and_tight(rng):
    simulation = SimulatedEnsemble(rng, 5000, noise_std=1)
    diagnosis = diagnose(simulation.draw_votes(301), simulation.y)
    n_needed = diagnosis.members_needed
    assert not diagnosis.too_few_to_tell
    assert f"{n_needed} should be enough" in repr(diagnosis)
    assert simulation.compute_expected_error(n_needed) - simulation.floor < 0.005
    assert simulation.compute_expected_error(n_needed // 4) - simulation.floor > 0.005


@pytest.mark.parametrize("n_samples", [50, 1000])
@pytest.mark.parametrize("within", [0.002, 0.1, 0.5])
def test_forecast_is_within_tolerance_from_members_needed(rng, within, n_samples):
    simulation = SimulatedEnsemble(rng, n_samples)
    diagnosis = diagnose(simulation.draw_votes(11), simulation.y, within=within)
    sizes = range(diagnosis.members_needed, diagnosis.members_needed + 20)
    assert max(map(diagnosis.forecast, sizes)) <= diagnosis.floor + within
    assert diagnosis.forecast(math.inf) == diagnosis.floor


def test_identical_members_need_one_member(rng):
    simulation = SimulatedEnsemble(rng, 1000)
    votes = np.repeat(simulation.draw_votes(1), 5, axis=1)
    diagnosis = diagnose(votes, simulation.y)
    assert diagnosis.floor == pytest.approx(diagnosis.error)
    assert diagnosis.members_needed == 1


@pytest.mark.parametrize("size", [0, 2.5, -math.inf, math.nan, "3"])
def test_invalid_ensemble_size_raises(size):
    diagnosis = diagnose([[0, 1, 1], [1, 0, 0]], [1, 0])
    for method in (diagnosis.forecast, diagnosis.interval):
        with pytest.raises(ValueError, match="n must be a positive integer"):
            method(size)


@pytest.fixture
def mislabelled_outputs(rng):
    """Probabilities of 7 members, and labels of which the first 9 are flipped."""
    y = rng.integers(0, 2, 300)
    logits = 5 * np.eye(2)[y][:, None] + rng.normal(0, 2, (300, 7, 2))
    y[:9] ^= 1
    return special.softmax(logits, axis=2), y


def test_suspicious_finds_flipped_labels(mislabelled_outputs):
    diagnosis = diagnose(*mislabelled_outputs)
    assert set(diagnosis.suspicious) == set(range(9))
    assert "suspicious rows          9" in repr(diagnosis)


def test_ics_matches_spectral_partition(mislabelled_outputs):
    probabilities, y = mislabelled_outputs
    expected = spectral.partition(probabilities[:, :, 1] > 0.5, y).ics
    assert np.array_equal(diagnose(probabilities, y).ics, expected)


def test_plotted_forecast_starts_at_measured_error(mislabelled_outputs):
    diagnosis = diagnose(*mislabelled_outputs)
    measured_line, forecast_line, _ = diagnosis.plot().axes[0].lines
    assert measured_line.get_ydata()[-1] == 100 * diagnosis.error
    assert forecast_line.get_ydata()[0] == 100 * diagnosis.error


def test_diagnose_imports_neither_tensorflow_nor_sklearn():
    script = """import sys, ensemble_boundaries
ensemble_boundaries.diagnose([[0, 1, 1], [1, 0, 0]], [1, 0]).ics
print({'tensorflow', 'sklearn'} & set(sys.modules))"""
    stdout = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert stdout == "set()\n"
