"""Build the command line that runs the workflow in Snakemake."""

import sys
from collections.abc import Sequence

from ..utils.project import find_project_directory

_CONFIG_FILE_FLAGS = ("--configfile", "--configfiles")


def build_snakemake_command(arguments: Sequence[str], quick: bool) -> list[str]:
    """Build the command that runs the Snakefile on all cores, with our logger.

    Parameters
    ----------
    arguments : sequence of str
        Snakemake's targets and options. They override the defaults set here.
    quick : bool
        Whether to add `config/quick.yaml` as the first config file.

    Returns
    -------
    list of str
        The argument vector, starting with the Python interpreter.
    """
    project_directory = find_project_directory()
    if quick:
        quick_config = str(project_directory / "config/quick.yaml")
        arguments = prepend_option_value(arguments, _CONFIG_FILE_FLAGS, quick_config)
    command = [sys.executable, "-m", "snakemake", "--cores", "all"]
    command += ["--logger", "ensemble-boundaries"]
    command += ["--snakefile", str(project_directory / "Snakefile")]
    command += arguments
    return command


def prepend_option_value(
    arguments: Sequence[str], flags: tuple[str, ...], value: str
) -> list[str]:
    """Add a value to a multi-valued Snakemake option.

    Snakemake keeps only the last occurrence of an option, so `value` is inserted there.
    It precedes the user's values, so that those override it.

    Parameters
    ----------
    arguments : sequence of str
        Snakemake's command-line arguments.
    flags : tuple of str
        Aliases of the option. The first is appended if none occurs in `arguments`.
    value : str
        Value to add.

    Returns
    -------
    list of str
        The new arguments.
    """
    tokens = []
    for argument in arguments:
        flag, equals_sign, attached_value = argument.partition("=")
        if equals_sign and flag in flags:
            tokens += [flag, attached_value]
        else:
            tokens.append(argument)

    flag_indices = [index for index, token in enumerate(tokens) if token in flags]
    if flag_indices:
        tokens.insert(flag_indices[-1] + 1, value)
    else:
        tokens += [flags[0], value]
    return tokens
