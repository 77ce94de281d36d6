"""Serialization of a job's params for its cache key."""

import dataclasses
import inspect
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from .cache_keys import PACKAGE_DIRECTORY, get_module_path


class ParamSerializer:
    """Convert params to JSON-serializable values, and collect the code they refer to.

    A trial holds functions, such as its exclusion strategy's selector. A job calls them
    without importing them by name, so their files must be added to the cache key.

    Attributes
    ----------
    source_files : set of Path
        This package's files that define a function or class serialized so far.
    """

    def __init__(self) -> None:
        self.source_files: set[Path] = set()

    def serialize(self, value: object) -> object:
        """Convert a value recursively, updating `source_files`.

        Parameters
        ----------
        value : object
            A function or class becomes its qualified name. A dataclass becomes its
            type and fields, without those declared with ``compare=False``.

        Returns
        -------
        object
            Nested lists and dicts. Values of other types are returned unchanged.
        """
        if isinstance(value, Mapping):
            return {name: self.serialize(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.serialize(item) for item in value]
        if isinstance(value, partial):
            return self.serialize([value.func, value.args, value.keywords])
        if inspect.isfunction(value) or inspect.isclass(value):
            self._add_source_file(value.__module__)
            return f"{value.__module__}.{value.__qualname__}"
        if dataclasses.is_dataclass(value):
            compared_fields = {
                field.name: getattr(value, field.name)
                for field in dataclasses.fields(value)
                if field.compare
            }
            return self.serialize([type(value), compared_fields])
        return value

    def _add_source_file(self, module: str) -> None:
        package, _, relative_name = module.partition(".")
        if package == PACKAGE_DIRECTORY.name:
            self.source_files.add(get_module_path(relative_name))
