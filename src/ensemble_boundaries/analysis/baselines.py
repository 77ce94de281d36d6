"""The random forest baseline for a user's table."""

from collections.abc import Sequence

from ..ensemble.recursion import Complexity
from ..experiments.baselines import wrap_single_classifier
from ..experiments.trials import Baseline, FittedBaseline, TrialContext
from ..utils.types import FloatArray, IntArray

_MAX_SAMPLES_PER_TREE = 10_000
_MAX_ABS_VALUE = 1e30


def clip_to_float32_range(inputs: FloatArray, train_indices: IntArray) -> FloatArray:
    """Clip `inputs` to ±1e30, since scikit-learn's trees convert them to float32.

    Parameters
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Raw feature values.
    train_indices : ndarray of shape (n_train,)
        Unused; required by the signature of `Trial.scaling`.

    Returns
    -------
    ndarray of shape (n_samples, n_features)
        The clipped inputs. NaN is preserved.
    """
    return inputs.clip(-_MAX_ABS_VALUE, _MAX_ABS_VALUE)


def _fit_random_forest(
    context: TrialContext, schedule: Sequence[Complexity]
) -> FittedBaseline:
    # Every Snakemake command imports this module, and scikit-learn is slow to import.
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        max_samples=min(len(context.train.classes), _MAX_SAMPLES_PER_TREE),
        random_state=context.seed.child("forest").make_rng().integers(2**31),
    )
    forest.fit(context.train.inputs, context.train.classes)
    return wrap_single_classifier(forest.predict)


RANDOM_FOREST = Baseline("forest", _fit_random_forest)
