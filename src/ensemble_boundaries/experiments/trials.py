"""Define and run the paired trial on which every study of Windeatt's method is built.

A trial trains one chain on one split of a data set, and tests each of its ensembles.
Its control is the same trial with k = ∞, which excludes nothing. Within one repeat of a
study, both get the same split, the same flipped labels and the same initial weights.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..datasets.sources import DataSource
from ..datasets.splits import (
    RandomHalfSplit,
    Scaler,
    Splitter,
    flip_labels,
    skip_scaling,
)
from ..ensemble.combiners import compute_vote_score
from ..ensemble.exclusion import ICS, ExclusionStrategy
from ..ensemble.output_codes import (
    OutputCodeTrainer,
    Predictions,
    ScoreFunction,
    predict_classes,
)
from ..ensemble.recursion import STANDARD, Complexity, Reading, Recursion
from ..networks import Ensemble
from ..utils.seeds import Seed
from ..utils.types import FloatArray, IntArray

NO_EXCLUSION = "nothing"
"""Value of the `method` column for a chain with k = ∞."""

MIN_REPEATS = 3
"""Minimum number of repeats per trial, so that every estimate has an interval."""

ResultRow = dict[str, str | float]
"""One ensemble's results by column name. `docs/extending.md` lists the columns."""

Measure = Callable[[Recursion, FloatArray], Mapping[str, float]]
"""Computes extra result columns from a recursion and its training inputs."""

CombinerFactory = Callable[[Recursion], ScoreFunction]
"""Fits a combiner to a recursion's outputs on the training set."""


class LabelledData(NamedTuple):
    """A training set or a test set.

    Attributes
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Inputs after the trial's scaling.
    classes : ndarray of int, shape (n_samples,)
        Class indices.
    """

    inputs: FloatArray
    classes: IntArray


class TrialContext(NamedTuple):
    """State shared by all trials on one split.

    Attributes
    ----------
    train, test : LabelledData
        The split. Label noise is applied to `train` only.
    trainer : OutputCodeTrainer
        Trains paired chains on `train`, and caches their ensembles.
    seed : Seed
        Seed specific to the study, the data set and the repeat.
    """

    train: LabelledData
    test: LabelledData
    trainer: OutputCodeTrainer
    seed: Seed


class FittedBaseline(NamedTuple):
    """A trained baseline.

    Attributes
    ----------
    predict : callable
        Maps inputs (n_samples, n_features) to `Predictions`.
    metrics : mapping of str to float, default={}
        Extra columns for its result row.
    """

    predict: Callable[[FloatArray], Predictions]
    metrics: Mapping[str, float] = {}


@dataclass(frozen=True)
class Baseline:
    """A method, such as bagging, that is compared with a chain's last recursion.

    Attributes
    ----------
    name : str
        Value of the `method` column.
    fit : callable
        Called as ``fit(context, schedule)``; returns a `FittedBaseline`.
    """

    name: str
    fit: Callable[[TrialContext, Sequence[Complexity]], FittedBaseline]


@dataclass(frozen=True)
class Trial:
    """Specification of one chain, apart from the repeat and the ensemble size.

    Attributes
    ----------
    data : DataSource
        The data set.
    schedule : tuple of Complexity
        Hidden nodes and epochs of each recursion.
    k : int or math.inf, default=inf
        Each member excludes 1/k of the selected patterns.
    part : str, default=""
        Name that distinguishes it from the study's other trials on the same data.
    split : Splitter, default=RandomHalfSplit()
        Divides the rows into a training set and a test set.
    scaling : Scaler, default=skip_scaling
        Preprocesses the inputs, using statistics of the training rows.
    noise : float, default=0
        Fraction of the training labels to flip.
    reading : Reading, default=STANDARD
        Architecture, weight initialisation and partition function.
    exclusion_strategy : ExclusionStrategy, default=ICS
        Selects the patterns to exclude.
    exact : bool or None, default=True
        Whether training steps are exact, as in `networks.train`.
    baseline : Baseline, optional
        Method to train instead of the chain.
    combiners : mapping of str to CombinerFactory, default={}
        Combiners to test in addition to the vote. Each adds the columns `train_NAME`
        and `test_NAME`.
    measures : tuple of Measure, default=()
        Functions that add result columns.
    save_weights : bool, default=False
        Whether the workflow stores the trained weights.
    repeat_stride : int, default=1
        The trial runs in one of every `repeat_stride` repeats; see `is_scheduled`.
    """

    data: DataSource
    schedule: tuple[Complexity, ...] = ()
    k: float = math.inf
    part: str = ""
    split: Splitter = field(default_factory=RandomHalfSplit)
    scaling: Scaler = skip_scaling
    noise: float = 0
    reading: Reading = STANDARD
    exclusion_strategy: ExclusionStrategy = ICS
    exact: bool | None = True
    baseline: Baseline | None = None
    combiners: Mapping[str, CombinerFactory] = field(default_factory=dict)
    measures: tuple[Measure, ...] = ()
    save_weights: bool = False
    repeat_stride: int = 1

    def is_scheduled(self, repeat: int) -> bool:
        """Return whether the trial runs in a given repeat.

        It runs in each multiple of `repeat_stride`, except that its first `MIN_REPEATS`
        runs are moved to the first repeats, so that a short study includes them.

        Parameters
        ----------
        repeat : int
            Repeat number, from 1.

        Returns
        -------
        bool
        """
        if repeat <= MIN_REPEATS:
            return True
        run_number, remainder = divmod(repeat, self.repeat_stride)
        return remainder == 0 and run_number > MIN_REPEATS

    def make_control(self) -> Trial:
        """Make the paired control: the same chain with k = ∞ and no baseline."""
        return replace(self, k=math.inf, exclusion_strategy=ICS, baseline=None)

    def get_labels(self) -> ResultRow:
        """Return the column values that identify this trial's rows in its study."""
        first_complexity = self.schedule[0]
        labels: ResultRow = {
            "part": self.part,
            "dataset": self.data.name,
            "group": self.data.group,
            "chain": f"h{first_complexity.hidden}-e{first_complexity.epochs}",
            "noise": self.noise,
            "reading": self.reading.name,
        }
        if self.baseline is not None:
            labels["method"] = self.baseline.name
        elif self.k == math.inf:
            labels.update(method=NO_EXCLUSION, k=self.k)
        else:
            labels.update(method=self.exclusion_strategy.name, k=self.k)
        return labels


class TrialResult(NamedTuple):
    """The result of one recursion or one baseline.

    Attributes
    ----------
    row : dict
        Labels, error rates and metrics, by column name.
    ensembles : sequence of Ensemble
        One ensemble per column of the output code; empty for a baseline.
    """

    row: ResultRow
    ensembles: Sequence[Ensemble]


class _ColumnResult(NamedTuple):
    """The retained results of one recursion in one column of the output code."""

    ensemble: Ensemble
    scorers: Mapping[str, ScoreFunction]
    metrics: Mapping[str, float]


class TrialRunner:
    """Run trials in one repeat of a study, and cache the work that they share.

    Parameters
    ----------
    study_name : str
        Name of the study.
    repeat : int
        Repeat number, from 1.
    n_members : int
        Number of members per ensemble.
    seed : Seed
        Root seed of the run.
    path : str, default=""
        File from which the trials' data source loads, if it needs one.
    """

    def __init__(
        self, study_name: str, repeat: int, n_members: int, seed: Seed, path: str = ""
    ) -> None:
        self.study_name = study_name
        self.repeat = repeat
        self.n_members = n_members
        self.seed = seed
        self.path = path
        self._context_cache: dict[object, TrialContext] = {}
        self._error_cache: dict[object, dict[str, float]] = {}
        self._measure_cache: dict[object, Mapping[str, float]] = {}

    def run(self, trial: Trial) -> Iterator[TrialResult]:
        """Train and test one trial.

        Parameters
        ----------
        trial : Trial
            The trial to run.

        Yields
        ------
        TrialResult
            One per recursion of a chain, or a single one for a baseline. A chain's
            metrics are averaged over the columns of the output code.
        """
        context = self.get_context(trial)
        if trial.baseline is not None:
            baseline = trial.baseline.fit(context, trial.schedule)
            row = self._make_row_labels(trial, context, len(trial.schedule))
            row.update(_evaluate_predictor(baseline.predict, context))
            row.update(baseline.metrics)
            yield TrialResult(row, ())
            return

        def extract_result(_: int, recursion: Recursion) -> _ColumnResult:
            return self._extract_column_result(trial, context, recursion)

        results_by_recursion = context.trainer.run(
            trial.schedule,
            trial.k,
            extract_result,
            trial.reading,
            trial.exclusion_strategy,
        )
        for recursion_number, column_results in enumerate(results_by_recursion, 1):
            row = self._make_row_labels(trial, context, recursion_number)
            row.update(self._evaluate_cached(column_results, context))
            for name in column_results[0].metrics:
                total = sum(result.metrics[name] for result in column_results)
                row[name] = total / len(column_results)
            yield TrialResult(row, [result.ensemble for result in column_results])

    def get_context(self, trial: Trial) -> TrialContext:
        """Return the trial's split and trainer, building them on first use.

        Parameters
        ----------
        trial : Trial
            Only `data`, `split`, `scaling`, `noise` and `exact` are read, so a trial
            and its control get the same context.

        Returns
        -------
        TrialContext
        """
        key = (trial.data, trial.split, trial.scaling, trial.noise, trial.exact)
        if key not in self._context_cache:
            self._context_cache[key] = self._build_context(trial)
        return self._context_cache[key]

    def _build_context(self, trial: Trial) -> TrialContext:
        sample = trial.data.load(self.path, self.repeat)
        n_classes = sample.count_classes()
        # All studies share the seed of the split. Every other draw differs by study.
        split_seed = self.seed.child(trial.data.name, "split", self.repeat)
        seed = self.seed.child(self.study_name, trial.data.name, self.repeat)

        split = trial.split(sample, split_seed.make_rng())
        inputs = trial.scaling(sample.inputs, split.train)
        noise_rng = seed.child("flips").make_rng()
        noisy_classes = flip_labels(
            sample.classes[split.train], n_classes, trial.noise, noise_rng
        )
        train = LabelledData(inputs[split.train], noisy_classes)
        test = LabelledData(inputs[split.test], sample.classes[split.test])

        trainer = OutputCodeTrainer(
            train.inputs,
            train.classes,
            n_classes,
            self.n_members,
            _iter_column_seeds(seed),
            trial.exact,
            true_classes=sample.true_classes[split.train],
        )
        return TrialContext(train, test, trainer, seed)

    def _make_row_labels(
        self, trial: Trial, context: TrialContext, recursion_number: int
    ) -> ResultRow:
        """Make the columns that identify one ensemble's result row."""
        complexity = trial.schedule[recursion_number - 1]
        return {
            "study": self.study_name,
            **trial.get_labels(),
            "classes": len(context.trainer.code),
            "members": self.n_members,
            "repeat": self.repeat,
            "recursion": recursion_number,
            "hidden": complexity.hidden,
            "epochs": complexity.epochs,
        }

    def _extract_column_result(
        self, trial: Trial, context: TrialContext, recursion: Recursion
    ) -> _ColumnResult:
        """Fit the combiners and compute the training metrics of one code column."""
        scorers: dict[str, ScoreFunction] = {"vote": compute_vote_score}
        for name, make_combiner in trial.combiners.items():
            scorers[name] = make_combiner(recursion)

        summary = recursion.summarise()
        metrics = {
            "ics_fraction": summary["ics_fraction"],
            "ics_overlap": summary["ics_overlap"],
            "stopped": summary["stopped"],
            "collapsed": summary["collapsed"],
            "shared_out": recursion.selected.mean(),
        }
        for measure in trial.measures:
            key = (measure, recursion.ensemble, trial.reading)
            if key not in self._measure_cache:
                self._measure_cache[key] = measure(recursion, context.train.inputs)
            metrics.update(self._measure_cache[key])
        return _ColumnResult(recursion.ensemble, scorers, metrics)

    def _evaluate_cached(
        self, column_results: Sequence[_ColumnResult], context: TrialContext
    ) -> dict[str, float]:
        """Compute the error rates, once per set of ensembles and combiners."""
        ensembles = tuple(result.ensemble for result in column_results)
        combiners = {}
        for name in column_results[0].scorers:
            combiners[name] = tuple(result.scorers[name] for result in column_results)

        def predict(inputs: FloatArray) -> Predictions:
            return predict_classes(context.trainer.code, ensembles, inputs, combiners)

        key = (ensembles, tuple(combiners.items()))
        if key not in self._error_cache:
            self._error_cache[key] = _evaluate_predictor(predict, context)
        return self._error_cache[key]


def _iter_column_seeds(seed: Seed) -> Iterator[Seed]:
    """Yield an endless sequence of seeds, one per column of the output code."""
    while True:
        yield seed
        seed = seed.child("next column")


def _evaluate_predictor(
    predict: Callable[[FloatArray], Predictions], context: TrialContext
) -> dict[str, float]:
    """Compute training and test error rates, and the vote's test error per class."""
    train, test = context.train, context.test
    train_predictions = predict(train.inputs)
    test_predictions = predict(test.inputs)
    error_rates = _compute_error_rates("train", train_predictions, train.classes)
    error_rates.update(_compute_error_rates("test", test_predictions, test.classes))

    is_wrong = test_predictions.by_combiner["vote"] != test.classes
    for class_index in range(len(context.trainer.code)):
        class_mask = test.classes == class_index
        n_errors = np.count_nonzero(is_wrong & class_mask)
        class_size = int(np.count_nonzero(class_mask))
        error_rates[f"test_class_{class_index}"] = n_errors / max(1, class_size)
    return error_rates


def _compute_error_rates(
    prefix: str, predictions: Predictions, classes: IntArray
) -> dict[str, float]:
    """Compute the members' mean error rate (`PREFIX_base`) and each combiner's."""
    # Comparing arrays of the same dtype is several times faster.
    expected_classes = classes.astype(predictions.by_member.dtype)
    is_wrong = predictions.by_member != expected_classes[:, None]
    error_rates = {f"{prefix}_base": np.count_nonzero(is_wrong) / is_wrong.size}
    for name, predicted_classes in predictions.by_combiner.items():
        n_errors = np.count_nonzero(predicted_classes != classes)
        error_rates[f"{prefix}_{name}"] = n_errors / len(classes)
    return error_rates
