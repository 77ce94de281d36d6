"""Public entry points, for arrays of member outputs and for fitted models.

Modules that need scikit-learn are imported lazily, so that `diagnose` does not load it.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..utils.errors import InputError
from ..utils.types import IntArray
from .arrays import read_stacked_array
from .column_order import list_column_orders, select_column_order
from .combiners import VoteCombiner
from .diagnosis import Diagnosis
from .frames import convert_to_array
from .labels import EncodedLabels, format_classes, validate_classes
from .member_lists import (
    MemberOutput,
    is_member_list,
    read_column_names,
    read_member_list,
)
from .members import EnsembleOutputs, Model, ModelInput
from .row_order import RowOrders, list_row_orders, select_row_orders

if TYPE_CHECKING:
    from .wrappers import UnwrappedModel


class ModelOutputs(np.ndarray[Any, Any]):
    """The array returned by `outputs_of`, carrying the model's classes and combiner.

    Attributes
    ----------
    ensemble : EnsembleOutputs or None
        The outputs with their classes and combiner. None on a slice or a copy,
        which `diagnose` treats as a plain array.
    model : UnwrappedModel
        The model that produced them, to be tested for training on the samples.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        The samples, which may have row labels.
    """

    ensemble: EnsembleOutputs | None = None
    model: "UnwrappedModel"
    X: ModelInput

    def __array_wrap__(  # type: ignore[override]
        self, array: NDArray[Any], context: object = None, return_scalar: bool = False
    ) -> NDArray[Any]:
        """Return ufunc results as plain NumPy arrays and scalars."""
        if return_scalar:
            return array[()]
        return np.asarray(array)


def diagnose(
    outputs: ArrayLike,
    y: ArrayLike,
    classes: ArrayLike | None = None,
    within: float = 0.005,
) -> Diagnosis:
    """Diagnose an ensemble from its members' outputs on held-out samples.

    Parameters
    ----------
    outputs : array-like or list of array-like
        One of:

        - labels of shape (n_samples, n_members), combined by majority vote;
        - sigmoid outputs of shape (n_samples, n_members), which are the second
          class's probability and are averaged;
        - probabilities of shape (n_samples, n_members, n_classes), averaged;
        - a list with one such array per member, without the member axis.

        In a masked array, a masked member takes no part in predicting that sample.
        Data frames are aligned by their column names and pandas indexes.
    y : array-like of shape (n_samples,)
        True labels. The result's row indices are positions in `y`.
    classes : array-like of shape (n_classes,), default=None
        The class of each probability column, or the possible labels. If None, the
        sorted labels are used, provided that the outputs do not contradict them.
    within : float in (0, 1), default=0.005
        Tolerance on the error rate above the floor, used for `members_needed`.

    Returns
    -------
    Diagnosis
        Measured errors, forecasts and label diagnostics.

    Raises
    ------
    InputError
        If `outputs` has none of these forms, has fewer than 3 members, exceeds a
        size limit, has rows or columns that cannot be matched to `y`, or is masked so
        that a class is not represented.
    """
    _check_tolerance(within)
    labels = EncodedLabels(y)
    class_list = None if classes is None else validate_classes(classes)
    if (
        isinstance(outputs, ModelOutputs)
        and outputs.ensemble is not None
        and class_list in (None, outputs.ensemble.classes)
    ):
        ensemble, order = _align_rows(outputs.ensemble, outputs.X, y, labels)
        _check_held_out([outputs.model], y, order)
    elif is_member_list(outputs, len(labels)):
        tables = list(outputs)  # type: ignore[arg-type]
        members = read_column_names(tables, class_list or labels.uniques)
        alignments = list_row_orders(tables, y)
        ensemble, _ = _read_members(members, labels, class_list, alignments)
    else:
        ensemble = _read_array(outputs, y, labels, class_list)
    return Diagnosis(ensemble, labels, within)


def diagnose_model(
    model: Model,
    X: ModelInput,
    y: ArrayLike,
    out_of_bag: bool = False,
    *,
    classes: ArrayLike | None = None,
    within: float = 0.005,
) -> Diagnosis:
    """Diagnose a fitted ensemble, using the model's classes and combiner.

    Parameters
    ----------
    model : estimator or list of estimators
        A fitted forest, bagging, voting or partition ensemble classifier, optionally
        inside a pipeline, search, threshold classifier or `FrozenEstimator`; or a
        list of fitted classifiers or Keras models.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        Held-out samples or, with `out_of_bag`, the training samples in their
        original order.
    y : array-like of shape (n_samples,)
        True labels, aligned with `X` by index if both are pandas objects. The
        result's row indices are positions in `y`.
    out_of_bag : bool, default=False
        Whether to predict each sample using only the members not trained on it.
    classes : array-like of shape (n_classes,), default=None
        The class of each output column, for a list of models that have no
        `classes_`, such as Keras models.
    within : float in (0, 1), default=0.005
        Tolerance on the error rate above the floor, used for `members_needed`.

    Returns
    -------
    Diagnosis
        Measured errors, forecasts and label diagnostics.

    Raises
    ------
    TypeError
        If the type of `model` is unsupported, such as boosting or stacking.
    InputError
        If `classes` differs from the model's, or the model was evidently trained on
        `X` and `out_of_bag` is not set. If it is set and `X` is not the training set,
        or the out-of-bag outputs are missing, leak labels or miss a class.
    """
    from .fitted_models import predict_member_outputs, read_model
    from .wrappers import unwrap_model

    _check_tolerance(within)
    labels = EncodedLabels(y)
    class_list = None if classes is None else validate_classes(classes)
    models: Iterable[UnwrappedModel]
    if isinstance(model, list | tuple):
        if out_of_bag:
            raise InputError(
                "out_of_bag=True is not supported for a list of models, which does not "
                "record each one's training rows; pass their outputs to diagnose as a "
                "masked array"
            )
        members = predict_member_outputs(model, X)
        alignments = [orders * len(members) for orders in list_row_orders([X], y)]
        ensemble, (order, *_) = _read_members(members, labels, class_list, alignments)
        models = (unwrap_model(member, X) for member in model)
    else:
        unwrapped = unwrap_model(model, X)
        models = [unwrapped]
        ensemble = read_model(unwrapped, out_of_bag)
        if class_list not in (None, ensemble.classes):
            raise InputError(
                f"classes={format_classes(class_list or [])} differs from the model's "
                f"classes_ {format_classes(ensemble.classes)}; omit `classes=`"
            )
        ensemble, order = _align_rows(ensemble, X, y, labels)
    if not out_of_bag:
        _check_held_out(models, y, order)
    return Diagnosis(ensemble, labels, within)


def outputs_of(model: Model, X: ModelInput) -> NDArray[Any]:
    """Return a fitted ensemble's member outputs, in a form that `diagnose` accepts.

    Parameters
    ----------
    model : estimator
        A fitted ensemble of a type that `diagnose_model` supports, except a list.
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
        Samples to predict.

    Returns
    -------
    ndarray of shape (n_samples, n_members) or (n_samples, n_members, n_classes)
        Labels if the model combines by vote, otherwise probabilities in the order
        of its `classes_`. The array is read-only.
    """
    from .fitted_models import read_model
    from .wrappers import unwrap_model

    unwrapped = unwrap_model(model, X)
    ensemble = read_model(unwrapped)
    if ensemble.combiner.name == "vote":
        array = np.array(ensemble.classes)[ensemble.summary.member_predictions.T]
    else:
        probabilities = ensemble.combiner.compute_probabilities(ensemble.outputs)
        array = probabilities.transpose(2, 0, 1)
    outputs = array.view(ModelOutputs)
    outputs.ensemble = ensemble
    outputs.model = unwrapped.copy_estimators()
    outputs.X = X
    outputs.flags.writeable = False
    return outputs


def _read_array(
    outputs: ArrayLike, y: ArrayLike, labels: EncodedLabels, classes: list[Any] | None
) -> EnsembleOutputs:
    """Read outputs that have the samples on axis 0."""
    if isinstance(outputs, list | tuple) and np.ma.isMaskedArray(outputs[0]):
        outputs = np.ma.stack(outputs)
    ensemble = read_stacked_array(convert_to_array(outputs), labels, classes)
    ensemble, _ = _align_rows(ensemble, outputs, y, labels)
    if classes is None:
        _resolve_classes(ensemble, labels, has_named_columns=False)
    return ensemble


def _read_members(
    members: Sequence[MemberOutput],
    labels: EncodedLabels,
    classes: list[Any] | None,
    alignments: list[RowOrders],
) -> tuple[EnsembleOutputs, RowOrders]:
    """Return the stacked outputs in the order of y, and the alignment that gives it."""
    read_aligned = partial(read_member_list, members, labels, classes)
    row_orders = select_row_orders(alignments, read_aligned, labels)
    ensemble = read_aligned(row_orders)
    if classes is None:
        has_named_columns = any(member.classes for member in members)
        _resolve_classes(ensemble, labels, has_named_columns)
    return ensemble, row_orders


def _resolve_classes(
    ensemble: EnsembleOutputs, labels: EncodedLabels, has_named_columns: bool
) -> None:
    """Replace the provisional order of the probability columns with a tested one."""
    if isinstance(ensemble.combiner, VoteCombiner):
        return
    # Names are tested too, since a forest's trees store class indices in `classes_`.
    orders = [ensemble.classes]
    if not has_named_columns:
        orders = list_column_orders(len(ensemble.classes), labels)
    ensemble.classes = select_column_order(orders, ensemble.predictions, labels)


def _align_rows(
    ensemble: EnsembleOutputs, table: object, y: ArrayLike, labels: EncodedLabels
) -> tuple[EnsembleOutputs, IntArray | None]:
    """Return outputs on the rows of `table` in the order of y, and that order."""
    if ensemble.n_samples != len(labels):
        raise InputError(
            f"the outputs have {ensemble.n_samples} rows, but y has {len(labels)} "
            "labels; pass one label per row"
        )
    (order,) = select_row_orders(
        list_row_orders([table], y),
        lambda orders: ensemble.reorder_samples(orders[0]),
        labels,
    )
    return ensemble.reorder_samples(order), order


def _check_held_out(
    models: Iterable["UnwrappedModel"], y: ArrayLike, order: IntArray | None
) -> None:
    from .training_rows import check_held_out

    row_labels = np.ravel(y)
    if order is not None:
        row_labels = row_labels[np.argsort(order)]
    check_held_out(models, row_labels)


def _check_tolerance(within: float) -> None:
    if not 0 < within < 1:
        raise InputError(
            f"within must be an error rate between 0 and 1, got {within!r}"
        )
