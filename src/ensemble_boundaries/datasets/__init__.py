"""Benchmark datasets, Gaussian problems with exact posteriors, and data splits."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..tabular.reader import load_table

__all__ = ["load_table"]


def __getattr__(name: str) -> object:
    """Import `load_table` lazily, because it depends on pandas, a slow import."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ..tabular.reader import load_table

    return load_table
