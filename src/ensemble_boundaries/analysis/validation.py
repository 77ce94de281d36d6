"""Checks that run before a study trains on a user's table."""

from collections.abc import Sequence

from ..datasets.sources import Sample
from ..ensemble.recursion import Complexity
from ..estimator.work_limits import check_work_limit, estimate_and_check_work
from ..experiments.trials import Trial
from ..utils.errors import InputError
from ..utils.limits import check_limit

N_FOLDS = 5
"""Number of cross-validation folds in `compute_row_votes`."""


def check_contrast_dataset(trials: Sequence[Trial], sample: Sample) -> None:
    """Check that a data set can be used in the study "contrasts".

    Parameters
    ----------
    trials : sequence of Trial
        The study's trials on this data set.
    sample : Sample
        The data set.

    Raises
    ------
    InputError
        If the data set is not binary, or a member would have too many weights.
    """
    n_classes = sample.count_classes()
    if n_classes != 2:
        name = trials[0].data.name
        raise InputError(
            f"contrasts.{name} needs two classes, but its table has {n_classes}; "
            "merge classes, or choose another table"
        )
    n_features = sample.inputs.shape[1]
    for trial in trials:
        for complexity in trial.schedule:
            check_limit("weights in a member", complexity.count_weights(n_features))


def check_analysis_limits(
    n_members: int, n_repeats: int, trials: Sequence[Trial], sample: Sample
) -> None:
    """Check a table's whole analysis, including its row votes, against the limits.

    Parameters
    ----------
    n_members : int
        Number of networks per ensemble.
    n_repeats : int
        Number of train/test splits.
    trials : sequence of Trial
        The study's trials on this table, which share one schedule.
    sample : Sample
        All rows of the table.

    Raises
    ------
    InputError
        If a size or the total work exceeds its limit.
    """
    check_analysis_work(sample, trials[0].schedule, n_members, n_repeats)


def check_analysis_work(
    sample: Sample, schedule: Sequence[Complexity], n_members: int, n_repeats: int
) -> None:
    """Check the work of `compute_row_votes` and of all repeats against the limits.

    Parameters
    ----------
    sample : Sample
        All rows of the table.
    schedule : sequence of Complexity
        Hidden nodes and epochs of each recursion.
    n_members : int
        Number of networks per ensemble.
    n_repeats : int
        Number of train/test splits.

    Raises
    ------
    InputError
        If a size exceeds its limit, or the work of the row votes and all repeats does.
    """
    n_samples, n_features = sample.inputs.shape
    n_classes = sample.count_classes()

    def estimate_work(train_fraction: float, recursions: Sequence[Complexity]) -> float:
        input_shape = (round(train_fraction * n_samples), n_features)
        return estimate_and_check_work(input_shape, n_classes, n_members, recursions)

    full_table_work = estimate_work(1, schedule)
    fold_work = estimate_work(1 - 1 / N_FOLDS, schedule)
    row_vote_work = full_table_work + N_FOLDS * fold_work
    ics_and_control_work = 2 * estimate_work(0.5, schedule)
    bagging_work = estimate_work(0.5, schedule[-1:])
    check_work_limit(n_repeats * (ics_and_control_work + bagging_work) + row_vote_work)
