"""Check the files of the published run against their committed checksums."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from ..utils.errors import InputError
from .cache_keys import compute_file_digest

REFERENCE_DIRECTORY = "data/reference"
"""Directory of the published run, relative to the project's root."""

# It has the format of `sha256sum`, so `sha256sum --check` reads it too.
_CHECKSUM_FILE = "checksums.sha256"
_CHECKSUM_LINE = re.compile(r"(?P<checksum>[0-9a-f]{64})  (?P<name>[^\0]+)")
_REMEDY = "Restore it from git, or install the package again."


def read_reference_checksums(root: Path) -> dict[str, str]:
    """Read the committed checksums.

    Parameters
    ----------
    root : Path
        The project's root directory.

    Returns
    -------
    dict of str to str
        SHA-256 checksum, by path relative to `REFERENCE_DIRECTORY`.

    Raises
    ------
    InputError
        If the checksum file is missing, empty or malformed.
    """
    path = root / REFERENCE_DIRECTORY / _CHECKSUM_FILE
    try:
        lines = path.read_text("utf-8", errors="replace").splitlines()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. {_REMEDY}") from None
    if not lines:
        raise InputError(f"{path} is empty. {_REMEDY}")
    checksums = {}
    for line_number, line in enumerate(lines, 1):
        match = _CHECKSUM_LINE.fullmatch(line)
        if match is None:
            raise InputError(f"{path} is damaged at line {line_number}. {_REMEDY}")
        checksums[match["name"]] = match["checksum"]
    return checksums


def check_reference_file(root: Path, name: str) -> Path:
    """Check that a file of the published run is as it was committed.

    Parameters
    ----------
    root : Path
        The project's root directory.
    name : str
        Path of the file, relative to `REFERENCE_DIRECTORY`.

    Returns
    -------
    Path
        Path of the file.

    Raises
    ------
    InputError
        If the file or its checksum is missing, or they do not match.
    """
    directory = root / REFERENCE_DIRECTORY
    checksums = read_reference_checksums(root)
    if name not in checksums:
        raise InputError(
            f"{directory / _CHECKSUM_FILE} has no checksum of {name}. {_REMEDY}"
        )
    path = directory / name
    try:
        actual_checksum = compute_file_digest(path)
    except OSError as error:
        raise InputError(
            f"{path}, which {_CHECKSUM_FILE} lists: {error.strerror}. {_REMEDY}"
        ) from None
    if actual_checksum != checksums[name]:
        raise InputError(
            f"{path} is damaged: its checksum is not the one in {_CHECKSUM_FILE}. "
            f"{_REMEDY}"
        )
    return path


def check_reference_directory(root: Path) -> None:
    """Apply `check_reference_file` to every file that has a checksum.

    Other files are ignored, such as a table that a reader has decompressed.

    Parameters
    ----------
    root : Path
        The project's root directory.

    Raises
    ------
    InputError
        For the first file that is damaged or missing.
    """
    for name in read_reference_checksums(root):
        check_reference_file(root, name)


def write_reference_checksums(root: Path, patterns: Sequence[str] = ("*",)) -> None:
    """Record the checksums of files of the published run that were replaced.

    The other files keep their checksums, so that damage to one is still detected.

    Parameters
    ----------
    root : Path
        The project's root directory.
    patterns : sequence of str, default=("*",)
        `fnmatch` patterns of the replaced files, relative to `REFERENCE_DIRECTORY`.
    """

    def is_replaced(name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in patterns)

    checksums = {}
    # After a damaged checksum file, `check_reference_file` reports each lost entry.
    with suppress(InputError):
        for name, checksum in read_reference_checksums(root).items():
            if not is_replaced(name):
                checksums[name] = checksum

    directory = root / REFERENCE_DIRECTORY
    for path in directory.rglob("[!.]*"):
        name = path.relative_to(directory).as_posix()
        if path.is_file() and name != _CHECKSUM_FILE and is_replaced(name):
            checksums[name] = compute_file_digest(path)
    lines = [f"{checksums[name]}  {name}\n" for name in sorted(checksums)]
    (directory / _CHECKSUM_FILE).write_text("".join(lines), "utf-8")
