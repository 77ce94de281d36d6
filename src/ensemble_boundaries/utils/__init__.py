"""Utilities for every layer: types, seeds, errors, limits, parallelism, progress."""
