"""Baseline methods to compare with a chain.

Bagging and AdaBoost start from the initial weights of the chain's last recursion.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..ensemble.combiners import compute_vote_score
from ..ensemble.output_codes import Predictions, predict_classes
from ..ensemble.recursion import ChainTrainer, Complexity
from ..networks import MLP, Ensemble, train
from ..utils.types import BoolArray, FloatArray, IntArray, Patterns
from .trials import Baseline, FittedBaseline, TrialContext

# After a boosting step, the same errors have a weighted rate of 0.5 up to rounding.
_CHANCE_ERROR_RATE = 0.5 - 1e-9


def _fit_bagging(
    context: TrialContext, schedule: Sequence[Complexity]
) -> FittedBaseline:
    ensembles = []
    for trainer in context.trainer.column_trainers:
        ensembles.append(trainer.train_bagging(len(schedule), schedule[-1]))
    return FittedBaseline(partial(predict_classes, context.trainer.code, ensembles))


def _fit_adaboost(
    context: TrialContext, schedule: Sequence[Complexity]
) -> FittedBaseline:
    ensembles = []
    scorers = []
    discarded_counts = []
    for trainer in context.trainer.column_trainers:
        ensemble, vote_weights = train_adaboost(trainer, len(schedule), schedule[-1])
        ensembles.append(ensemble)
        scorers.append(partial(_compute_weighted_vote, vote_weights))
        discarded_counts.append(np.sum(vote_weights == 0))
    predict = partial(
        predict_classes, context.trainer.code, ensembles, combiners={"vote": scorers}
    )
    return FittedBaseline(predict, {"discarded": float(np.mean(discarded_counts))})


def _compute_weighted_vote(vote_weights: FloatArray, outputs: FloatArray) -> FloatArray:
    """Return +1 or −1 for the label with the larger total weight, and 0 for a tie."""
    return np.sign(np.where(outputs > 0, 1, -1) @ vote_weights)


def _fit_one_vs_rest(
    context: TrialContext, schedule: Sequence[Complexity]
) -> FittedBaseline:
    """Train one ensemble per class without exclusion; the highest vote score wins."""
    template = context.trainer.column_trainers[0]
    ensembles = []
    for class_index in range(len(context.trainer.code)):
        patterns = Patterns(context.train.inputs, context.train.classes == class_index)
        seed = context.seed.child("one against the rest", class_index)
        trainer = ChainTrainer(patterns, template.n_members, seed, template.exact)
        (recursion,) = trainer.run(schedule[-1:], k=math.inf)
        ensembles.append(recursion.ensemble)

    def predict(inputs: FloatArray) -> IntArray:
        scores = [
            compute_vote_score(ensemble.outputs(inputs)) for ensemble in ensembles
        ]
        return np.argmax(scores, axis=0)

    return wrap_single_classifier(predict)


def _fit_logistic(
    context: TrialContext, schedule: Sequence[Complexity]
) -> FittedBaseline:
    # Lazy import: every Snakemake command loads this module, and scikit-learn is slow.
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(max_iter=1000)
    model.fit(context.train.inputs, context.train.classes)
    return wrap_single_classifier(model.predict)


def _fit_majority_class(
    context: TrialContext, schedule: Sequence[Complexity]
) -> FittedBaseline:
    majority_class = np.bincount(context.train.classes).argmax()
    return wrap_single_classifier(lambda inputs: np.full(len(inputs), majority_class))


def wrap_single_classifier(predict: Callable[[FloatArray], IntArray]) -> FittedBaseline:
    """Wrap a fitted classifier as a baseline with one member.

    Parameters
    ----------
    predict : callable
        Maps inputs (n_samples, n_features) to class indices (n_samples,).

    Returns
    -------
    FittedBaseline
    """
    return FittedBaseline(
        lambda inputs: Predictions.from_single_classifier(predict(inputs))
    )


BAGGING = Baseline("bagging", _fit_bagging)
ADABOOST = Baseline("adaboost", _fit_adaboost)
ONE_VS_REST = Baseline("one_against_rest", _fit_one_vs_rest)
LOGISTIC = Baseline("logistic", _fit_logistic)
MAJORITY_CLASS = Baseline("majority", _fit_majority_class)


def train_adaboost(
    trainer: ChainTrainer, recursion_number: int, complexity: Complexity
) -> tuple[Ensemble, FloatArray]:
    """Train an AdaBoost ensemble that is paired with one recursion.

    Parameters
    ----------
    trainer : ChainTrainer
        Supplies the training set, the initial weights and `exact`.
    recursion_number : int
        The recursion, from 1, whose initial weights are used.
    complexity : Complexity
        The members' hidden nodes and epochs.

    Returns
    -------
    ensemble : Ensemble
        The members, in training order.
    vote_weights : ndarray of shape (n_members,)
        Each member's weight in the vote; 0 for a discarded member.
    """
    inputs, labels = trainer.patterns
    initial_weights = trainer.draw_initial_weights(recursion_number, complexity.hidden)
    sample_weight = np.ones(len(labels))
    trained_weights = []
    vote_weights = []
    for member_weights in initial_weights:
        member = train(
            MLP(),
            member_weights[None],
            inputs,
            trainer.targets,
            complexity.epochs,
            sample_weight[:, None],
            exact=trainer.exact,
        )
        is_wrong = (member.outputs(inputs)[:, 0] > 0) != labels
        vote_weight, sample_weight = compute_boosting_step(sample_weight, is_wrong)
        trained_weights.append(member.weights[0])
        vote_weights.append(vote_weight)
    ensemble = Ensemble(MLP(), np.array(trained_weights), inputs.shape[1])
    return ensemble, np.array(vote_weights)


def compute_boosting_step(
    sample_weight: FloatArray, is_wrong: BoolArray
) -> tuple[float, FloatArray]:
    """Compute one member's vote weight and the next member's sample weights.

    The vote weight is log((1 − ε) / ε), where ε is the weighted error rate. It is 0 if
    ε ≥ 0.5, and ε = 0 counts as half of one error. In both of those cases the sample
    weights are reset to 1.

    Parameters
    ----------
    sample_weight : ndarray of shape (n_samples,)
        The weights with which the member was trained.
    is_wrong : ndarray of bool, shape (n_samples,)
        True where the member misclassifies a training pattern.

    Returns
    -------
    vote_weight : float
    next_sample_weight : ndarray of shape (n_samples,)
        Normalised to a mean of 1.
    """
    n_samples = len(is_wrong)
    error_rate = sample_weight[is_wrong].sum() / sample_weight.sum()
    if error_rate >= _CHANCE_ERROR_RATE:
        return 0.0, np.ones(n_samples)
    if error_rate == 0:
        return np.log(2 * n_samples - 1), np.ones(n_samples)
    odds = (1 - error_rate) / error_rate
    next_sample_weight = np.where(is_wrong, odds, 1) * sample_weight
    return np.log(odds), next_sample_weight / next_sample_weight.mean()
