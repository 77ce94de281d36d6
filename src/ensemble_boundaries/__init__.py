"""Tumer and Ghosh's boundary analysis and Windeatt's recursive partitioning.

In every array, axis 0 indexes patterns and axis 1 indexes members. Windeatt's class 1
has the label 1, and his class 2 has the label 0.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .diagnostics import diagnose, diagnose_model, outputs_of
    from .estimator.classifier import PartitionEnsembleClassifier

__all__ = ["PartitionEnsembleClassifier", "diagnose", "diagnose_model", "outputs_of"]


def __getattr__(name: str) -> object:
    """Import a public name on first use, since pandas and scikit-learn load slowly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    package = ".estimator" if name == "PartitionEnsembleClassifier" else ".diagnostics"
    return getattr(import_module(package, __name__), name)
