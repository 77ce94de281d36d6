"""Prepare Snakemake's process, and the environment that its jobs inherit."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from ensemble_boundaries.provenance.machine import check_platform
from ensemble_boundaries.utils.garbage_collection import reduce_gc_frequency

# The credentials precede the host's @. A password may contain a slash, but a colon
# followed by digits and a slash starts a port.
_URL_WITH_CREDENTIALS = re.compile(
    r"https?://(?P<credentials>[^/]*|[^/:]*:(?!\d+/).*)@"
)


def prepare_process() -> None:
    """Check the platform, and set the environment of the jobs."""
    check_platform()
    reduce_gc_frequency()
    # A notebook would pass on a Matplotlib backend that works only within it.
    os.environ["MPLBACKEND"] = "agg"
    # Snakemake passes the interpreter's path to the shell unquoted.
    if shlex.quote(sys.executable) != sys.executable:
        interpreter = Path(sys.executable)
        search_path = [str(interpreter.parent), *os.get_exec_path()]
        os.environ["PATH"] = os.pathsep.join(search_path)
        sys.executable = interpreter.name


def move_credentials_to_environment(
    config: dict[str, Any], config_arguments: list[str] | None
) -> None:
    """Remove a mirror's credentials from all that Snakemake logs, reports or submits.

    The download reads them from the variable `ENSEMBLE_BOUNDARIES_LOGIN` instead.

    Parameters
    ----------
    config : dict
        The workflow's config, whose `proben1_source` is modified in place.
    config_arguments : list of str or None
        The values of `--config`, which are modified in place. Snakemake copies them
        into the command line of each cluster job.
    """
    source = str(config.get("proben1_source"))
    match = _URL_WITH_CREDENTIALS.match(source)
    if match is None:
        return
    os.environ["ENSEMBLE_BOUNDARIES_LOGIN"] = match["credentials"]
    secret = f"{match['credentials']}@"
    config["proben1_source"] = source.replace(secret, "")
    for arguments in (sys.argv, config_arguments or []):
        arguments[:] = [argument.replace(secret, "") for argument in arguments]
