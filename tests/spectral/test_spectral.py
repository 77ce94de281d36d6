"""Check the spectral measures against exact arithmetic and worked examples."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from ensemble_boundaries import spectral
from ensemble_boundaries.spectral import sensitivities


@st.composite
def truth_tables(draw):
    """Draw the truth table of a function of one to five variables."""
    n_variables = draw(st.integers(1, 5))
    return draw(arrays(bool, 2**n_variables, fill=st.nothing()))


@st.composite
def labelled_decisions(draw):
    """Draw decisions (n_samples, n_members) and their labels."""
    n_samples = draw(st.integers(0, 14))
    n_members = draw(st.integers(1, 10))
    decisions = draw(arrays(bool, (n_samples, n_members), fill=st.nothing()))
    labels = draw(arrays(bool, n_samples, fill=st.nothing()))
    return decisions, labels


def count_variables(truth_table):
    return len(truth_table).bit_length() - 1


def make_hypercube(n_variables):
    """Return all vertices, in the order of a truth table."""
    return np.array(list(itertools.product((0, 1), repeat=n_variables)))


def compute_exact_sensitivity(decisions, labels, power=1):
    """Return σ⁺ and σ⁻ (Eq. 4) as fractions, from a loop over the pairs."""
    plus = np.full(decisions.shape, Fraction(0))
    minus = np.full(decisions.shape, Fraction(0))
    for m, n in itertools.permutations(range(len(labels)), 2):
        if labels[m] == labels[n]:
            continue
        differing_bits = np.flatnonzero(decisions[m] != decisions[n])
        for j in differing_bits:
            sigma = plus if decisions[m, j] == labels[m] else minus
            sigma[m, j] += Fraction(1, len(differing_bits) ** power)
    return plus, minus


def normalise(values):
    """Divide the values by their sum, unless it is 0."""
    total = sum(values)
    return values / total if total > 0 else values


def compute_exact_h(decisions, labels):
    """Return h (Eq. 5) as fractions, from a loop over the members."""
    excitatory, inhibitory = compute_exact_sensitivity(decisions, labels)
    h = np.full(len(labels), Fraction(0))
    for plus, minus in zip(excitatory.T, inhibitory.T, strict=True):
        term = normalise(plus) - normalise(minus)
        if sum(plus) > sum(minus):
            h += term
        elif sum(plus) < sum(minus):
            h -= term
    return h


@given(truth_tables())
def test_fast_spectrum_matches_hadamard_product(table):
    matrix = spectral.hadamard(count_variables(table))
    assert_array_equal(matrix, scipy.linalg.hadamard(len(table)))
    assert_array_equal(spectral.spectrum(table), matrix @ (1 - 2 * table))


def test_chow_parameters_of_projection_function():
    assert_array_equal(spectral.chow_parameters([0, 0, 0, 0, 1, 1, 1, 1]), [0, 8, 0, 0])


@given(truth_tables())
def test_nearest_only_sensitivity_sums_to_first_order_spectrum(table):
    vertices = make_hypercube(count_variables(table))
    plus, minus = spectral.sensitivity(vertices, table, nearest_only=True)
    assert_allclose((plus - minus).sum(axis=0), spectral.chow_parameters(table)[1:])


@given(labelled_decisions(), st.integers(1, 2))
def test_sensitivity_matches_pairwise_loop(sample, power):
    decisions, labels = sample
    expected = np.array(
        compute_exact_sensitivity(decisions, labels, power), dtype=float
    )
    assert_allclose(spectral.sensitivity(decisions, labels, power=power), expected)


def test_sensitivity_is_independent_of_tile_size(rng, monkeypatch):
    decisions = rng.random((150, 12)) < 0.5
    labels = rng.random(150) < 0.5
    expected = spectral.sensitivity(decisions, labels)
    monkeypatch.setattr(sensitivities, "_TILE_SIZE", 16)
    assert_allclose(spectral.sensitivity(decisions, labels), expected)


@given(labelled_decisions())
def test_partition_matches_exact_arithmetic(sample):
    decisions, labels = sample
    first = compute_exact_h(decisions, labels) > 0
    ics = ~first
    ics[~first] = compute_exact_h(decisions[~first], labels[~first]) <= 0
    result = spectral.partition(decisions, labels)
    assert_array_equal(result.first.taken, first)
    assert_array_equal(result.ics, ics)


@given(labelled_decisions(), st.booleans())
def test_first_label_and_against_all_match_exact_arithmetic(sample, label):
    decisions, labels = sample

    def select_subset(pool, class_mask):
        positive = np.zeros_like(labels)
        positive[pool] = compute_exact_h(decisions[pool], labels[pool]) > 0
        return positive & class_mask

    first_class = labels == label
    first = select_subset(pool=np.ones_like(labels), class_mask=first_class)

    sequential = spectral.partition(decisions, labels, first_label=label)
    assert_array_equal(
        sequential.first.taken,
        first | select_subset(pool=~first, class_mask=~first_class),
    )

    against_all = spectral.partition(decisions, labels, against_all=True)
    assert_array_equal(
        against_all.second.taken & first_class,
        select_subset(pool=~first, class_mask=first_class),
    )


@given(labelled_decisions())
def test_peak_selects_smallest_sufficient_subset(sample):
    decisions, labels = sample
    first = spectral.partition(decisions, labels, peak=0.7).first
    for class_mask in (labels, ~labels):
        h = first.h[class_mask]
        threshold = 0.7 * h[h > 0].sum()
        taken_h = first.h[class_mask & first.taken]
        assert taken_h.sum() >= threshold - 1e-12
        if len(taken_h) > 0:
            above_minimum = taken_h[taken_h > taken_h.min()]
            assert above_minimum.sum() < threshold + 1e-12


def test_worked_example():
    positives = np.array([[1, 1, 1], [1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]])
    decisions = np.vstack([positives, 1 - positives])
    labels = np.repeat([1, 0], 5)
    plus, minus = spectral.sensitivity(decisions, labels)
    assert_allclose(plus.sum(axis=0), [18, 22 / 3, 8 / 3])
    assert_allclose(minus.sum(axis=0), [2 / 3, 10 / 3, 10])
    result = spectral.partition(decisions, labels)
    class_h = [0.0295, 0.0295, 0.4670, 0.0407, -0.5667]
    assert_allclose(result.first.h, np.tile(class_h, 2), atol=5e-5)
    assert_allclose(result.first.orientation, [18, 22 / 3, -10])
    assert result.second.h[4] == pytest.approx(1.5)
    assert not result.ics.any()


@given(labelled_decisions())
def test_forced_sign_never_extracts_always_correct_patterns(sample):
    decisions, labels = sample
    second = spectral.partition(decisions, labels, forced_sign=True).second.taken
    is_always_correct = (decisions == labels[:, None]).all(axis=1)
    assert not (second & is_always_correct).any()


def test_separability_options_match_worked_example():
    plus = np.array([[3.0, 0], [1, 1]])
    minus = np.array([[0.0, 4], [2, 0]])
    assert_allclose(spectral.separability(plus, minus, denominators="none"), [7, -2])
    total_h = spectral.separability(plus, minus, denominators="total")
    assert_allclose(total_h, [3 / 6 + 4 / 5, -1 / 6 - 1 / 5])
    assert_allclose(spectral.separability(plus, minus, sign=-1), [1 / 4, -1 / 4])


@given(arrays(int, 4, elements=st.integers(-5, 5)), st.integers(-8, 8))
def test_threshold_functions_are_one_monotonic(weights, threshold):
    vertices = make_hypercube(4)
    assert spectral.is_one_monotonic(vertices, vertices @ weights > threshold).all()


def test_exclusive_or_is_not_one_monotonic():
    assert not spectral.is_one_monotonic(make_hypercube(2), [0, 1, 1, 0]).any()


def test_all_distances_check_can_reject_separable_function():
    is_monotonic = spectral.is_one_monotonic(
        make_hypercube(2), [0, 0, 1, 1], nearest_only=False
    )
    assert_array_equal(is_monotonic, [True, False])


@pytest.mark.parametrize(
    ("decisions", "labels", "message"),
    [
        ([[1, -1]], [1], "decisions must contain only 0 and 1, got -1"),
        ([[1, 0]], [2], "labels must contain only 0 and 1, got 2"),
        ([[1, 0]], [1, 0], "shape"),
        ([1, 0], [1, 0], "shape"),
    ],
)
def test_invalid_arrays_raise(decisions, labels, message):
    with pytest.raises(ValueError, match=message):
        spectral.partition(decisions, labels)


def test_invalid_denominators_raise():
    with pytest.raises(ValueError, match="denominators must be"):
        spectral.partition([[1], [0]], [1, 0], denominators="both")


@pytest.mark.parametrize(
    ("truth_table", "message"),
    [([0, 1, 1], r"power of 2, got shape \(3,\)"), ([0, 2], "only 0 and 1, got 2")],
)
def test_invalid_truth_table_raises(truth_table, message):
    with pytest.raises(ValueError, match=message):
        spectral.spectrum(truth_table)
