"""The scikit-learn classifier, its parameters, calibration and outlier handling."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .classifier import PartitionEnsembleClassifier

__all__ = ["PartitionEnsembleClassifier"]


def __getattr__(name: str) -> object:
    """Import the classifier on first use, since scikit-learn is slow to import."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .classifier import PartitionEnsembleClassifier

    return PartitionEnsembleClassifier
