"""Write a command's output file without losing or changing what is already there."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from ..utils.errors import InputError

_STDOUT_DESCRIPTOR = 1


def write_output_file(path: Path, content: bytes) -> None:
    """Write a file, atomically where that preserves what `path` refers to.

    A regular file is replaced, so a failed write leaves it intact. It keeps its mode
    and owner, and a symbolic link to it stays a link. A pipe, a device or a file with
    several hard links is written in place.

    Parameters
    ----------
    path : Path
        File to write.
    content : bytes
        Its new content.

    Raises
    ------
    InputError
        If the write fails. The message names `path` and the cause.
    """
    try:
        if is_standard_output(path):
            # Reopening it would truncate a file to which the shell appends.
            with open(_STDOUT_DESCRIPTOR, "wb", closefd=False) as stream:
                stream.write(content)
        elif path.exists() and not path.is_file():
            path.write_bytes(content)
        else:
            _replace_file(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def is_standard_output(path: Path) -> bool:
    """Return whether a path, such as /dev/stdout, refers to the standard output.

    Parameters
    ----------
    path : Path
        Path that need not exist.

    Returns
    -------
    bool
    """
    return path.exists() and os.path.samestat(path.stat(), os.fstat(_STDOUT_DESCRIPTOR))


def _replace_file(path: Path, content: bytes) -> None:
    """Write a regular file through a temporary file in its directory."""
    with tempfile.TemporaryDirectory(dir=path.parent) as temporary_directory:
        temporary_path = Path(temporary_directory, "content")
        temporary_path.write_bytes(content)
        if path.exists():
            status = path.stat()
            if status.st_nlink > 1:
                # The temporary file has shown that the content fits.
                temporary_path.unlink()
                path.write_bytes(content)
                return
            # Only root may change a file's owner.
            with suppress(PermissionError):
                os.chown(temporary_path, -1, status.st_gid)
                os.chown(temporary_path, status.st_uid, -1)
            shutil.copymode(path, temporary_path)
        temporary_path.replace(path)
