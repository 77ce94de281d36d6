"""Validation of a config, and comparison of two configs."""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import jsonschema

from ..utils.errors import InputError
from ..utils.types import Settings

FULL_RUN_SIZES = {
    "members": 50,
    "repeats": 10,
    "gaussian.test": 30_000,
    "contrasts.repeats": 10,
}
"""Sizes of Windeatt's experiments. A run below any of them is labelled as quick."""

PROTOCOL_SECTIONS = (
    "members",
    "repeats",
    "gaussian",
    "experiments",
    "contrasts",
    "theory",
    "leave_out",
    "readings",
    "panel",
)
"""The config keys on which two runs must agree for their estimates to be comparable."""


class ConfigDifference(NamedTuple):
    """A setting on which a run differs from the published one.

    Attributes
    ----------
    setting : str
        Dotted path, such as "gaussian.train".
    value, published : object
        The value in this run and in the published one, or "absent".
    """

    setting: str
    value: object
    published: object

    def __str__(self) -> str:
        return f"{self.setting} is {self.value}, not {self.published}"


def validate_config(config: Settings, schema: Settings) -> dict[str, Any]:
    """Validate a config against its JSON Schema.

    Parameters
    ----------
    config : Settings
        Not modified.
    schema : Settings
        A JSON Schema, draft 2020-12.

    Returns
    -------
    dict
        A deep copy of `config`, with numeric strings converted to numbers where the
        schema rejects a string.

    Raises
    ------
    InputError
        With one line per invalid setting.
    """
    settings = copy.deepcopy(dict(config))
    # Snakemake passes the nested numbers of `--config` as strings.
    for error in _find_schema_errors(settings, schema):
        if error.validator == "type" and isinstance(error.instance, str):
            _convert_to_number(settings, list(error.absolute_path))

    lines = [
        _format_schema_error(error) for error in _find_schema_errors(settings, schema)
    ]
    if lines:
        raise InputError("\n".join(lines))
    return settings


def flatten_config(config: Settings, prefix: str = "") -> dict[str, Any]:
    """Flatten a nested config.

    Parameters
    ----------
    config : Settings
        The config, or one section of it.
    prefix : str, default=""
        Prepended to every key.

    Returns
    -------
    dict
        Each leaf value by its dotted path.
    """
    flat_config = {}
    for key, value in config.items():
        path = prefix + key
        if isinstance(value, Mapping):
            flat_config.update(flatten_config(value, f"{path}."))
        else:
            flat_config[path] = value
    return flat_config


def is_quick(config: Settings) -> bool:
    """Return whether a run is smaller than Windeatt's experiments.

    Parameters
    ----------
    config : Settings
        The run's config.

    Returns
    -------
    bool
        True if any setting is below its value in `FULL_RUN_SIZES`.
    """
    flat_config = flatten_config(config)
    return any(flat_config[path] < size for path, size in FULL_RUN_SIZES.items())


def find_config_differences(
    config: Settings, reference: Settings, sections: Iterable[str], prefix: str = ""
) -> list[ConfigDifference]:
    """Find the settings on which two configs differ.

    Parameters
    ----------
    config, reference : Settings
        This run's config, and the published one.
    sections : iterable of str
        The top-level keys to compare, recursively.
    prefix : str, default=""
        Prepended to every reported path.

    Returns
    -------
    list of ConfigDifference
    """
    differences = []
    for name in sections:
        value = config.get(name, "absent")
        expected = reference.get(name, "absent")
        if isinstance(value, Mapping) and isinstance(expected, Mapping):
            keys = dict.fromkeys([*expected, *value])
            differences += find_config_differences(
                value, expected, keys, f"{prefix}{name}."
            )
        elif value != expected:
            differences.append(ConfigDifference(f"{prefix}{name}", value, expected))
    return differences


def check_no_differences(differences: Sequence[ConfigDifference], heading: str) -> None:
    """Raise an error that lists config differences, if there are any.

    Parameters
    ----------
    differences : sequence of ConfigDifference
        Each becomes one line of the message.
    heading : str
        First line of the message.

    Raises
    ------
    InputError
        If `differences` is not empty.
    """
    if differences:
        lines = [f"  {difference}" for difference in differences]
        raise InputError("\n".join([heading, *lines]))


def check_protocol(
    config: Settings, reference: Settings, extra_sections: tuple[str, ...] = ()
) -> None:
    """Check that a config has the reference's protocol.

    Parameters
    ----------
    config, reference : Settings
        This run's config, and the published one.
    extra_sections : tuple of str, default=()
        Top-level keys that must match in addition to `PROTOCOL_SECTIONS`.

    Raises
    ------
    InputError
        With one line per differing setting.
    """
    differences = find_config_differences(
        config, reference, PROTOCOL_SECTIONS + extra_sections
    )
    check_no_differences(differences, "This run's protocol is not the published one:")


def find_changed_margins(config: Settings, reference: Settings) -> list[str]:
    """Find the claims whose margin differs from the reference's.

    Parameters
    ----------
    config, reference : Settings
        This run's config, and the published one.

    Returns
    -------
    list of str
        Claim codes, such as "W4a". Claims absent from `reference` are ignored.
    """
    return [
        claim
        for claim, reference_margin in reference["margins"].items()
        if config["margins"].get(claim) != reference_margin
    ]


def validate_margins(margins: Settings, defaults: Settings) -> None:
    """Reject a margin that no test reads, since setting it would silently do nothing.

    Parameters
    ----------
    margins : Settings
        The config's `margins`: for each claim, a number or a number per kind of test.
    defaults : Settings
        The default config's `margins`, which define the valid keys.

    Raises
    ------
    InputError
        If a claim is unknown, or its keys differ from the default's.
    """
    for claim, margin in margins.items():
        prefix = f"Bad setting: margins.{claim}"
        if claim not in defaults:
            raise InputError(f"{prefix}: the claims are {', '.join(defaults)}")
        if not isinstance(margin, Mapping):
            continue
        if not isinstance(defaults[claim], Mapping):
            raise InputError(f"{prefix}: give one number, not {margin}")
        if margin.keys() != defaults[claim].keys():
            allowed_keys = ", ".join(defaults[claim])
            raise InputError(
                f"{prefix}: give one number, or a number under {allowed_keys}; "
                f"got the keys {list(margin)}"
            )


def _find_schema_errors(
    settings: Settings, schema: Settings
) -> list[jsonschema.ValidationError]:
    base_class = jsonschema.Draft202012Validator
    type_checker = base_class.TYPE_CHECKER.redefine_many(
        {"integer": _is_integer, "number": _is_number}
    )
    validator_class = jsonschema.validators.extend(
        base_class, type_checker=type_checker
    )
    return list(validator_class(schema).iter_errors(settings))


def _is_integer(_checker: object, value: object) -> bool:
    # JSON Schema accepts 50.0 as an integer, but `range` does not.
    return type(value) is int


def _is_number(_checker: object, value: object) -> bool:
    # NaN would pass every minimum and maximum.
    return type(value) is int or (type(value) is float and not math.isnan(value))


def _convert_to_number(settings: dict[str, Any], path: list[Any]) -> None:
    """Replace the string at `path` in place, if it parses as a finite number."""
    section = settings
    for key in path[:-1]:
        section = section[key]
    name = path[-1]
    text = str(section[name])
    with suppress(ValueError):
        number = int(text) if text.lstrip("-").isdigit() else float(text)
        if math.isfinite(number):
            section[name] = number


def _format_schema_error(error: jsonschema.ValidationError) -> str:
    if error.absolute_path:
        setting = ".".join(str(key) for key in error.absolute_path)
    else:
        setting = "config"
    return f"Bad setting: {setting}: {error.message}"
