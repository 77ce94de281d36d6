"""Download a file with a timeout, and verify its checksum."""

from pathlib import Path
from urllib.parse import unquote

import pooch
import requests

from ..utils.errors import InputError

TIMEOUT_SECONDS = 4.0
"""Longest wait for a connection, or between two bytes of a response."""


class UnreachableError(InputError):
    """The request failed. A checksum mismatch raises a plain `InputError` instead."""


def download_file(
    base_url: str, file_name: str, sha256: str, output_directory: Path, login: str = ""
) -> Path:
    """Download a file, with one retry, and keep it only if its checksum matches.

    Parameters
    ----------
    base_url : str
        URL of the remote directory.
    file_name : str
        Path of the file, relative to both `base_url` and `output_directory`.
    sha256 : str
        Expected checksum, in hexadecimal.
    output_directory : Path
        Directory in which to save the file.
    login : str, default=""
        `user:password`, percent-encoded as in a URL. Empty for no authentication.

    Returns
    -------
    Path
        Path of the verified file.

    Raises
    ------
    UnreachableError
        If the request fails or times out.
    InputError
        If the checksum differs from `sha256`.
    """
    auth = None
    if login:
        user, _, password = login.partition(":")
        auth = (unquote(user), unquote(password))
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, auth=auth)
    fetcher = pooch.create(
        output_directory, base_url, registry={file_name: sha256}, retry_if_failed=1
    )
    url = fetcher.get_url(file_name)
    try:
        return Path(fetcher.fetch(file_name, downloader=downloader))
    except requests.RequestException as error:
        cause = _describe_failure(error)
        raise UnreachableError(f"Could not download {url} ({cause}).") from None
    except ValueError as error:
        raise InputError(f"{url} has the wrong checksum. {error}") from None


def _describe_failure(error: requests.RequestException) -> str:
    """Return the HTTP status code, or the exception's name if there is no response."""
    if error.response is None:
        return type(error).__name__
    return str(error.response.status_code)
