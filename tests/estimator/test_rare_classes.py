import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression

from ensemble_boundaries import PartitionEnsembleClassifier

N_TEST_SAMPLES = 5000


def make_classifier(**parameters):
    """Make a small, seeded estimator."""
    defaults = {"n_members": 10, "random_state": 0}
    return PartitionEnsembleClassifier(**(defaults | parameters))


def compute_linear_posteriors(X, intercept=-5):
    risks = expit(1.5 * X[:, 0] + intercept)
    return np.c_[1 - risks, risks]


def compute_nonlinear_posteriors(X):
    risks = expit(2 * X[:, 0] * X[:, 1] - 5)
    return np.c_[1 - risks, risks]


def compute_multiclass_posteriors(X):
    return softmax(np.c_[X[:, 1], -X[:, 1], X[:, 2], 1.5 * X[:, 0] - 4], axis=1)


def draw_samples(rng, compute_posteriors, n_samples=3000, n_features=4):
    """Return training X and y, and test X with its true posteriors."""
    X = rng.normal(size=(n_samples, n_features))
    y = rng.multinomial(1, compute_posteriors(X)).argmax(axis=1)
    X_test = rng.normal(size=(N_TEST_SAMPLES, n_features))
    return X, y, X_test, compute_posteriors(X_test)


def compute_gain(probabilities, posteriors):
    """Compute the expected log-loss of the base rates minus that of `probabilities`."""
    joint = posteriors / posteriors.sum()
    return np.sum(joint * np.log(probabilities / joint.sum(axis=0)))


def assert_gain_nears_logistic_regression(model, X, y, X_test, posteriors):
    baseline = LogisticRegression(class_weight=model.class_weight).fit(X, y)
    baseline_gain = compute_gain(baseline.predict_proba(X_test), posteriors)
    gain = compute_gain(model.fit(X, y).predict_proba(X_test), posteriors)
    assert gain > 0.9 * baseline_gain > 0


@pytest.mark.parametrize(
    ("n_samples", "n_features", "intercept"),
    [(3000, 4, -5), (3000, 25, -5), (10_000, 2, -7), (400, 8, -3)],
)
@pytest.mark.slow
def test_gain_nears_logistic_regression(rng, n_samples, n_features, intercept):
    data = draw_samples(
        rng, lambda X: compute_linear_posteriors(X, intercept), n_samples, n_features
    )
    assert_gain_nears_logistic_regression(make_classifier(), *data)


@pytest.mark.parametrize(
    "parameters",
    [
        {"leave_out": "ics"},
        {"leave_out": "out_of_bag"},
        {"leave_out": "nothing"},
        {"n_members": 2},
    ],
    ids=str,
)
def test_gain_does_not_depend_on_excluded_samples(rng, parameters):
    data = draw_samples(rng, compute_linear_posteriors)
    assert_gain_nears_logistic_regression(make_classifier(**parameters), *data)


def test_rare_class_among_many_has_accurate_probabilities(rng):
    X, y, X_test, posteriors = draw_samples(rng, compute_multiclass_posteriors)
    risks = make_classifier().fit(X, y).predict_proba(X_test)[:, -1]
    true_risks = posteriors[:, -1]
    assert np.abs(risks - true_risks).mean() < 0.3 * true_risks.mean()


def test_nonlinear_risk_is_learned(rng):
    X, y, X_test, posteriors = draw_samples(rng, compute_nonlinear_posteriors)
    probabilities = make_classifier(n_members=50).fit(X, y).predict_proba(X_test)
    best_gain = compute_gain(posteriors, posteriors)
    assert compute_gain(probabilities, posteriors) > 0.7 * best_gain


def test_balanced_class_weight_gives_posteriors_for_equal_priors(rng):
    X, y, X_test, posteriors = draw_samples(rng, compute_linear_posteriors)
    model = make_classifier(class_weight="balanced")
    weighted_posteriors = posteriors / np.bincount(y)
    assert_gain_nears_logistic_regression(model, X, y, X_test, weighted_posteriors)


def test_sample_weight_restores_prevalence_of_case_control_sample(rng):
    X, y, X_test, posteriors = draw_samples(rng, compute_linear_posteriors, 20_000)
    is_sampled = (y == 1) | (np.arange(len(y)) % 40 == 0)
    sample_weight = np.where(y[is_sampled] == 1, 1, 40)
    model = make_classifier().fit(X[is_sampled], y[is_sampled], sample_weight)
    best_gain = compute_gain(posteriors, posteriors)
    assert compute_gain(model.predict_proba(X_test), posteriors) > 0.9 * best_gain


def test_groups_prevent_overconfidence_on_rare_duplicates(rng):
    subjects = np.repeat(np.arange(60), 5)
    X = rng.normal(size=(60, 20))[subjects]
    y = subjects < 6
    grouped = make_classifier().fit(X, y, groups=subjects)
    assert grouped.predict_proba(X[y])[:, 1].mean() < 0.5
    assert make_classifier().fit(X, y).predict_proba(X[y])[:, 1].mean() > 0.8


def test_singleton_class_and_zero_weight_class_give_valid_probabilities(rng):
    y = np.r_[2, np.arange(99) % 2]
    X = rng.normal(size=(100, 2))
    model = make_classifier().fit(X, y, sample_weight=y != 1)
    probabilities = model.predict_proba(1e30 * X)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert (probabilities[:, [0, 2]] > 0).all()
    assert not probabilities[:, 1].any()


@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_uninformative_features_give_base_rate_without_warning():
    X = np.ones((1000, 2))
    model = make_classifier().fit(X, np.arange(1000) < 10)
    assert_allclose(model.predict_proba(X[:1]), [[0.99, 0.01]], rtol=0.05)


def test_refit_without_rare_class_discards_linear_model(rng):
    X = rng.normal(size=(200, 2))
    model = make_classifier().fit(X, X[:, 0] > 1.5)
    assert model.compute_linear_logits(X).shape == (200, 2)
    expected = make_classifier().fit(X, X[:, 0] > 0).predict_proba(X)
    assert_array_equal(model.fit(X, X[:, 0] > 0).predict_proba(X), expected)
    assert model.compute_linear_logits(X).shape == (200, 0)
