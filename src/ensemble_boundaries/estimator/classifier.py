"""A scikit-learn classifier for ensembles of small MLPs, including Windeatt's."""

import itertools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..ensemble import combiners
from ..ensemble.output_codes import (
    OutputCodeTrainer,
    ScoreFunction,
    decode_probabilities,
)
from ..ensemble.recursion import Recursion
from ..ensemble.scaling import Standardiser
from ..networks import MLP, Ensemble
from ..utils.limits import LIMITS
from ..utils.parallel import execution_context
from ..utils.progress_bar import create_progress_bar
from ..utils.seeds import Seed
from ..utils.types import BoolArray, FloatArray, IntArray
from .calibration import compute_calibrated_probabilities, fit_inverse_temperature
from .out_of_bag import (
    compute_oob_scores,
    count_auxiliary_members,
    train_auxiliary_ensembles,
)
from .outliers import (
    apply_soft_clip,
    compute_clip_limits,
    fit_rounded_standardiser,
    fit_soft_clip_knots,
)
from .parameters import (
    ChainSpec,
    build_chain_spec,
    check_option,
    compute_training_weights,
    encode_groups,
    validate_integer,
)
from .stacking import (
    Stack,
    apply_linear_model,
    compute_stacked_probabilities,
    fit_stack,
    has_rare_class,
)
from .work_limits import check_work_limit, estimate_and_check_work

_Inputs = Any
"""Validated features: an ndarray, or a SciPy sparse matrix in CSR format."""

_SCORE_FUNCTIONS = {
    "calibrated": combiners.compute_average_score,
    "smoothed": combiners.compute_average_score,
    "vote": combiners.compute_vote_score,
    "average": combiners.compute_average_score,
    "median": combiners.compute_median_score,
}
_COMBINERS = (*_SCORE_FUNCTIONS, "weighted")
# Probability mass that the "smoothed" combiner spreads uniformly over the classes.
_SMOOTHING_MASS = 0.03
_MAX_OUTPUTS_PER_BATCH = 2**19
_ROWS_PER_TILE = 64
_CHECK_ARRAY_PARAMS = {
    "accept_sparse": "csr",
    "dtype": np.float64,
    "ensure_all_finite": "allow-nan",
}


class PartitionEnsembleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Ensemble of small MLPs, each trained with a part of the samples excluded.

    Features are standardised, and missing values are imputed with the training median.
    An output code splits more than two classes into binary problems, its columns, and
    each column has its own ensemble.

    Parameters
    ----------
    n_members : int, default=50
        Number of networks per ensemble.
    hidden : int or sequence of int, default=4
        Number of hidden nodes. A sequence gives one value per recursion.
    epochs : int or sequence of int, default=16
        Number of Levenberg–Marquardt epochs. A sequence gives one value per recursion.
    k : int or math.inf, default=10
        Each member excludes 1/k of the samples that `leave_out` selects. At least 2.
    recursions : int or None, default=None
        Number of ensembles trained in sequence; the last one predicts. None means the
        length of `hidden` or `epochs`. If both are integers, it means 2 for "ics" and
        "out_of_bag", and otherwise 1.
    combiner : str, default="calibrated"
        One of "calibrated", "smoothed", "vote", "weighted", "average" and "median". The
        first two average the members, and give probabilities strictly between 0 and 1.
        "calibrated" fits an inverse temperature to the out-of-bag predictions. If a
        class is rare, it also stacks the ensemble with a logistic regression.
    random_state : int, RandomState or None, default=None
        Seeds the initial weights and the choice of excluded samples.
    exact : bool or None, default=None
        Whether each training step solves its linear system exactly. None does so up to
        100 weights per member, and above that preconditions the low-variance directions
        of the features.
    n_jobs : int or None, default=None
        Number of threads for `fit`, as in scikit-learn. It does not affect the result.
    verbose : bool, default=False
        Whether to show a progress bar with the remaining time.
    class_weight : dict, "balanced" or None, default=None
        Class weights, as in scikit-learn. They multiply `fit`'s `sample_weight`.
    clip : "soft" or bool, default="soft"
        Outlier handling. "soft" moves the values far from a feature's median towards
        it, preserving their order. True clips them to a bound, and False keeps them.
    leave_out : {"all", "ics", "out_of_bag", "nothing"}, default="all"
        The samples of which each member excludes 1/k. "ics" is Windeatt's method: the
        previous recursion's inconsistently classified set (ICS). "out_of_bag" selects
        the samples that are misclassified by the members not trained on them.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        Class labels.
    code_ : ndarray of shape (n_classes, n_columns)
        The ±1 code word of each class. Two classes have one column.
    ics_ : ndarray of shape (n_samples,) or (n_samples, n_columns)
        Mask of the training samples that the last ensemble classifies inconsistently.
        This attribute and the next two have a column axis only for over two classes.
    subsets_ : ndarray of shape (n_samples,) or (n_samples, n_columns)
        1 for the first subsets, 2 for the second, 0 for the ICS, and −1 for a sample of
        zero weight.
    member_outputs_ : ndarray of shape (n_samples, n_members[, n_columns])
        Member outputs on the training samples, as float32 in [−1, 1]. With two classes,
        a positive output means `classes_[1]`.
    history_ : dict of ndarray of shape (n_recursions * n_columns,)
        Training statistics of each recursion and column, for `pandas.DataFrame`.
    sharpness_ : float
        Inverse temperature of the "calibrated" combiner.
    linear_weights_ : ndarray of shape (n_features + 1, n_classes) or None
        Weights and intercepts of the logits that the "calibrated" combiner adds to the
        ensemble's, on the standardised features. None unless a class is rare.
    class_priors_ : ndarray of shape (n_classes,) or None
        Each class's fraction of the training weight. None with `linear_weights_`.
    """

    # Pickles store this path, so it must not follow the layout of the package.
    __module__ = "ensemble_boundaries.estimator"

    # Fitted attributes are plain arrays, so that pickles depend on no internal class.
    # These class-level defaults supply the attributes that older pickles lack.
    exact: bool | None = None
    n_jobs: int | None = None
    verbose: bool = False
    class_weight: Mapping[Any, float] | str | None = None
    clip: bool | str = False
    leave_out: str = "ics"
    limits_: FloatArray | None = None
    knots_: FloatArray | None = None
    sharpness_: float = 1.0
    linear_weights_: FloatArray | None = None
    class_priors_: FloatArray | None = None
    unweighted_classes_: BoolArray | None = None

    def __init__(
        self,
        n_members: int = 50,
        hidden: int | Sequence[int] = 4,
        epochs: int | Sequence[int] = 16,
        k: float = 10,
        recursions: int | None = None,
        combiner: str = "calibrated",
        random_state: int | np.random.RandomState | None = None,
        exact: bool | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        class_weight: Mapping[Any, float] | str | None = None,
        clip: bool | str = "soft",
        leave_out: str = "all",
    ) -> None:
        self.n_members = n_members
        self.hidden = hidden
        self.epochs = epochs
        self.k = k
        self.recursions = recursions
        self.combiner = combiner
        self.random_state = random_state
        self.exact = exact
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.class_weight = class_weight
        self.clip = clip
        self.leave_out = leave_out

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train the ensembles.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Numeric features. NaN marks a missing value.
        y : array-like of shape (n_samples,)
            Class labels, of at least two classes.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights. Samples of zero weight are not trained on.
        groups : array-like of shape (n_samples,), default=None
            Group labels. The samples of a group are excluded together.

        Returns
        -------
        self : PartitionEnsembleClassifier
            The fitted estimator.

        Raises
        ------
        ValueError
            If a parameter or input is invalid, or the problem exceeds a size limit.

        Warns
        -----
        ConvergenceWarning
            If every member predicts a single class for all training samples, unless the
            "calibrated" combiner found a rare class.
        """
        chain_spec = self._validate_parameters()
        all_inputs, labels = validate_data(self, X, y, **_CHECK_ARRAY_PARAMS)
        check_classification_targets(labels)
        class_labels, all_classes = np.unique_inverse(labels)
        n_classes = len(class_labels)
        if n_classes < 2:
            raise ValueError(
                f"y contains only one class, {class_labels[0]}; at least two are needed"
            )

        all_weights = compute_training_weights(labels, self.class_weight, sample_weight)
        has_weight = all_weights > 0
        classes = all_classes[has_weight]
        weights = all_weights[has_weight]
        group_indices = encode_groups(groups, labels, has_weight)
        is_stacked = self.combiner == "calibrated" and has_rare_class(classes, weights)
        n_members = int(self.n_members)
        n_auxiliary_members = 0
        # Stacking needs an out-of-bag score for every sample.
        if is_stacked and chain_spec.exclusion_strategy.first_k > n_members:
            n_auxiliary_members = count_auxiliary_members(n_members)
        work = self._estimate_and_check_work(
            len(classes), n_classes, chain_spec, n_auxiliary_members
        )

        seed = Seed(int(check_random_state(self.random_state).randint(2**31 - 1)))
        inputs = self._fit_and_preprocess(
            _densify(all_inputs if has_weight.all() else all_inputs[has_weight])
        )
        make_trainer = partial(
            OutputCodeTrainer,
            inputs,
            classes,
            n_classes,
            exact=self.exact,
            sample_weight=None if np.all(all_weights == 1) else weights,
            groups=group_indices,
        )
        trainer = make_trainer(n_members, map(seed.child, itertools.count()))
        with (
            create_progress_bar(work, bool(self.verbose)) as progress_bar,
            execution_context(effective_n_jobs(self.n_jobs), progress_bar.update),
        ):
            oob_scores = self._train_chains(trainer, chain_spec, weights)
            if n_auxiliary_members > 0:
                seeds = map(seed.child("auxiliary").child, itertools.count())
                oob_scores = train_auxiliary_ensembles(
                    make_trainer(n_auxiliary_members, seeds), chain_spec.schedule[-1]
                )
            self.classes_ = class_labels
            self.code_ = trainer.code
            self.unweighted_classes_ = np.bincount(classes, minlength=n_classes) == 0
            if is_stacked:
                rng = seed.child("folds").make_rng()
                self.class_priors_, self.sharpness_, self.linear_weights_ = fit_stack(
                    self.code_, oob_scores, inputs, classes, weights, group_indices, rng
                )
            else:
                self.class_priors_ = self.linear_weights_ = None
                self.sharpness_ = fit_inverse_temperature(
                    self.code_, oob_scores, classes, weights
                )

        if not has_weight.all():
            # Per-sample attributes also cover the samples of zero weight.
            subsets = np.full((len(has_weight), *self.subsets_.shape[1:]), -1)
            subsets[has_weight] = self.subsets_
            self.subsets_: IntArray = subsets
            self.member_outputs_ = self.member_outputs(X).astype(np.float32)
        self.ics_ = self.subsets_ == 0
        # The members are right never to predict a rare class whose risk stays low.
        if not is_stacked:
            self._warn_if_collapsed()
        return self

    def predict(self, X: ArrayLike) -> Any:  # noqa: ANN401
        """Predict the most probable class of each sample.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Numeric features. NaN marks a missing value.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels from `classes_`.
        """
        class_indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[class_indices]

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Predict class probabilities.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Numeric features. NaN marks a missing value.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Probabilities, in the order of `classes_`. The "vote" combiner derives them
            from the fractions of votes.
        """
        inputs = self._validate_inputs(X)
        check_option("combiner", self.combiner, _COMBINERS)
        chunks = self._iter_preprocessed_chunks(inputs)
        scores = np.vstack([self._compute_scores(chunk) for _, chunk in chunks])
        return self.decode_scores(scores)

    def decode_scores(self, scores: FloatArray) -> FloatArray:
        """Convert the code columns' combined scores to class probabilities.

        Parameters
        ----------
        scores : ndarray of shape (n_samples, n_columns + n_logits)
            Combined member outputs in [−1, 1], followed by the columns of
            `compute_linear_logits`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Probabilities. A class that had no training weight has probability 0.
        """
        stack = self._get_stack()
        if stack is not None:
            column_scores, linear_logits = np.hsplit(scores, [self.code_.shape[1]])
            probabilities = compute_stacked_probabilities(
                self.code_, column_scores, linear_logits, stack
            )
        elif self.combiner == "calibrated":
            probabilities = compute_calibrated_probabilities(
                self.code_, scores, self.sharpness_
            )
        else:
            probabilities = decode_probabilities(self.code_, scores)
        if self.combiner == "smoothed":
            mass_per_class = _SMOOTHING_MASS / len(self.classes_)
            probabilities = (1 - _SMOOTHING_MASS) * probabilities + mass_per_class
        if self.unweighted_classes_ is not None and self.unweighted_classes_.any():
            probabilities[:, self.unweighted_classes_] = 0
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def member_outputs(self, X: ArrayLike) -> FloatArray:
        """Compute the output of each member.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Numeric features. NaN marks a missing value.

        Returns
        -------
        ndarray of shape (n_samples, n_members[, n_columns])
            Outputs in [−1, 1], laid out like `member_outputs_`.
        """
        inputs = self._validate_inputs(X)
        n_columns, n_members, _ = self.weights_.shape
        outputs = np.empty((inputs.shape[0], n_members, n_columns), order="F")
        for rows, chunk in self._iter_preprocessed_chunks(inputs):
            for column, ensemble in enumerate(self._build_ensembles()):
                outputs[rows, :, column] = ensemble.outputs(chunk)
        return _squeeze_column_axis(outputs)

    def compute_linear_logits(self, X: ArrayLike) -> FloatArray:
        """Compute the logits that the combiner adds to those of the members.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Numeric features. NaN marks a missing value.

        Returns
        -------
        ndarray of shape (n_samples, n_logits)
            One column per class if the "calibrated" combiner found a rare class, and
            otherwise no column.
        """
        chunks = self._iter_preprocessed_chunks(self._validate_inputs(X))
        return np.vstack([self._apply_linear_model(chunk) for _, chunk in chunks])

    def __sklearn_tags__(self) -> Any:  # noqa: ANN401
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _validate_parameters(self) -> ChainSpec:
        """Validate the constructor's parameters, and return the chain they specify."""
        check_option("combiner", self.combiner, _COMBINERS)
        check_option("clip", self.clip, ("soft", True, False))
        validate_integer("n_members", self.n_members)
        return build_chain_spec(
            self.hidden, self.epochs, self.recursions, self.k, self.leave_out
        )

    def _estimate_and_check_work(
        self,
        n_samples: int,
        n_classes: int,
        chain_spec: ChainSpec,
        n_auxiliary_members: int,
    ) -> float:
        """Estimate the work of all the ensembles, and check all size limits."""
        shape = (n_samples, self.n_features_in_)
        estimate = partial(estimate_and_check_work, shape, n_classes, exact=self.exact)
        schedule = chain_spec.schedule
        work = estimate(
            int(self.n_members), schedule, n_repetitions=chain_spec.n_repetitions
        )
        if n_auxiliary_members > 0:
            work += estimate(n_auxiliary_members, schedule[-1:])
            check_work_limit(work)
        return work

    def _fit_and_preprocess(self, inputs: FloatArray) -> FloatArray:
        """Fit and apply the clipping, and then the imputation and standardisation."""
        self.knots_ = None
        self.limits_ = None
        if self.clip == "soft":
            self.knots_ = fit_soft_clip_knots(inputs)
        elif self.clip:
            self.limits_ = compute_clip_limits(inputs)
        clipped_inputs = self._clip_outliers(inputs)
        standardiser = fit_rounded_standardiser(clipped_inputs)
        self.scaling_ = np.array(standardiser)
        return standardiser.transform(clipped_inputs)

    def _clip_outliers(self, inputs: FloatArray) -> FloatArray:
        if self.knots_ is not None:
            return apply_soft_clip(inputs, self.knots_)
        if self.limits_ is not None:
            return inputs.clip(*self.limits_)
        return inputs

    def _validate_inputs(self, X: ArrayLike) -> _Inputs:
        check_is_fitted(self, "weights_")
        return validate_data(self, X, reset=False, **_CHECK_ARRAY_PARAMS)

    def _iter_preprocessed_chunks(
        self, inputs: _Inputs
    ) -> Iterator[tuple[slice, FloatArray]]:
        """Yield slices of the rows with their dense, standardised features."""
        n_samples, n_features = inputs.shape
        standardiser = Standardiser(*self.scaling_)
        for rows in gen_batches(n_samples, LIMITS["cells"].maximum // n_features):
            clipped_inputs = self._clip_outliers(_densify(inputs[rows]))
            yield rows, standardiser.transform(clipped_inputs)

    def _compute_scores(self, inputs: FloatArray) -> FloatArray:
        """Compute the argument of `decode_scores` from standardised features."""
        scores = np.empty((len(inputs), len(self.weights_)))
        for column, ensemble in enumerate(self._build_ensembles()):
            compute_score = self._get_score_function(column)
            batch_size = _MAX_OUTPUTS_PER_BATCH // len(ensemble.weights)
            for batch in gen_batches(len(inputs), batch_size):
                outputs = _compute_tiled_outputs(ensemble, inputs[batch])
                scores[batch, column] = compute_score(outputs)
        return np.hstack([scores, self._apply_linear_model(inputs)])

    def _get_stack(self) -> Stack | None:
        """Return the stacked model's parameters, or None if the combiner uses none."""
        if self.class_priors_ is None or self.linear_weights_ is None:
            return None
        stack = Stack(self.class_priors_, self.sharpness_, self.linear_weights_)
        return stack if self.combiner == "calibrated" else None

    def _apply_linear_model(self, inputs: FloatArray) -> FloatArray:
        stack = self._get_stack()
        if stack is None:
            return np.empty((len(inputs), 0))
        return apply_linear_model(inputs, stack.linear_weights)

    def _train_chains(
        self,
        trainer: OutputCodeTrainer,
        chain_spec: ChainSpec,
        sample_weight: FloatArray,
    ) -> FloatArray:
        """Train one chain per column, and store the last ensembles and the history.

        Return the out-of-bag scores as (n_samples, n_columns), with NaN for none.
        """
        schedule = chain_spec.schedule * chain_spec.n_repetitions
        n_samples = len(sample_weight)
        n_columns = len(trainer.column_trainers)
        outputs_shape = (n_samples, int(self.n_members), n_columns)
        outputs = np.empty(outputs_shape, np.float32, order="F")
        subsets = np.empty((n_samples, n_columns), np.int64)
        oob_scores = np.full((n_samples, n_columns), np.nan)

        def record_recursion(column: int, recursion: Recursion) -> _RecursionRecord:
            if recursion.selected.all():
                oob_scores[:, column] = compute_oob_scores(recursion)
            summary = {"column": column, **recursion.summarise()}
            if recursion.number < len(schedule):
                return _RecursionRecord(summary)
            partition = recursion.partition
            outputs[:, :, column] = recursion.outputs
            subsets[:, column] = partition.first.taken + 2 * partition.second.taken
            perceptron = _fit_perceptron(recursion, sample_weight)
            return _RecursionRecord(summary, recursion.ensemble.weights, perceptron)

        records_by_recursion = trainer.run(
            schedule,
            chain_spec.k,
            record_recursion,
            strategy=chain_spec.exclusion_strategy,
        )
        last_records = records_by_recursion[-1]
        self.weights_ = np.array([record.weights for record in last_records])
        self.perceptrons_ = np.array([record.perceptron for record in last_records])
        self.member_outputs_ = _squeeze_column_axis(outputs)
        self.subsets_ = _squeeze_column_axis(subsets)
        summaries = [
            record.summary for records in records_by_recursion for record in records
        ]
        self.history_ = {
            name: np.array([summary[name] for summary in summaries])
            for name in summaries[0]
        }
        return oob_scores

    def _warn_if_collapsed(self) -> None:
        """Warn if every member of the last recursion predicts a constant class."""
        n_columns = len(self.weights_)
        collapsed_counts = self.history_["collapsed"][-n_columns:]
        if np.all(collapsed_counts == self.n_members):
            message = (
                "Every member predicts a single class for all training samples. "
                f"Increase epochs (currently {self.epochs}), or add training samples."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _get_score_function(self, column: int) -> ScoreFunction:
        if self.combiner != "weighted":
            return _SCORE_FUNCTIONS[self.combiner]
        perceptron = self.perceptrons_[column]
        return partial(
            combiners.compute_weighted_score,
            weights=perceptron[:-1],
            bias=perceptron[-1],
        )

    def _build_ensembles(self) -> list[Ensemble]:
        """Build the ensemble of each code column from `weights_`."""
        return [
            Ensemble(MLP(), weights, self.n_features_in_) for weights in self.weights_
        ]


class _RecursionRecord(NamedTuple):
    """Results of one recursion in one column. Only the last recursion has arrays."""

    summary: Mapping[str, object]
    weights: FloatArray | None = None
    perceptron: FloatArray | None = None


def _densify(inputs: _Inputs) -> FloatArray:
    return inputs.toarray() if issparse(inputs) else inputs


def _compute_tiled_outputs(ensemble: Ensemble, inputs: FloatArray) -> FloatArray:
    """Compute the members' outputs with `inputs` zero-padded to whole tiles.

    BLAS rounds a partial last tile differently, so without padding a sample's output
    would depend on its position in `inputs`.
    """
    n_padding_rows = -len(inputs) % _ROWS_PER_TILE
    padded_inputs = np.pad(inputs, ((0, n_padding_rows), (0, 0)))
    return ensemble.outputs(padded_inputs)[: len(inputs)]


def _fit_perceptron(recursion: Recursion, sample_weight: FloatArray) -> FloatArray:
    """Fit the weighted combiner, and return its member weights followed by its bias.

    A common scale of the weights is fitted as well as the bias. With the bias alone, a
    rare class would never be predicted.
    """
    labels = recursion.labels
    orientation = recursion.partition.first.orientation
    if labels.all() or not labels.any():
        # All classes with the other label have zero weight, so predict a constant.
        return np.append(np.zeros_like(orientation), np.inf if labels[0] else -np.inf)
    member_weights = orientation / (np.abs(orientation).sum() or 1)
    net_inputs = recursion.outputs @ member_weights
    regression = LogisticRegression(C=100)
    regression.fit(net_inputs[:, None], labels, sample_weight)
    scaled_weights = regression.coef_.item() * member_weights
    # The combiner applies tanh, and logistic(x) = (1 + tanh(x / 2)) / 2.
    return np.append(scaled_weights, regression.intercept_) / 2


def _squeeze_column_axis(array: Any) -> Any:  # noqa: ANN401
    """Drop the last axis if the output code has a single column."""
    return array[..., 0] if array.shape[-1] == 1 else array
