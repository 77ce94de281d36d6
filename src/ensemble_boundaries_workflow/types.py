"""Types of the objects that Snakemake provides to rule files and scripts."""

from collections.abc import Callable
from typing import Any

Wildcards = Any
"""A job's wildcards, as attributes."""

Rules = Any
"""Snakemake's `rules`, which has an attribute for each rule."""

ScriptContext = Any
"""The `snakemake` object of a script."""

InputFunction = Callable[[Wildcards], str | list[str]]
