"""Content-based cache keys, and the record of which key produced each output."""

import ast
import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from .import_graph import (
    PACKAGE_DIRECTORY,
    PROJECT_PACKAGE_DIRECTORIES,
    clear_import_caches,
    find_imported_libraries,
    find_init_files,
    find_source_files,
    is_docstring,
    parse_file,
)

DISPLAY_KEYWORDS = ("label", "description")
"""Keyword arguments whose values are only displayed. Training must not read them."""

EDITED_DURING_RUN_MESSAGE = (
    "Its code, its settings or a file that it reads was edited during the run. "
    "Run again."
)
"""The error of a job whose cache key became invalid during the run."""

_DIGEST_LENGTH = 16
_RECORDS_DIRECTORY = Path("results/.records")
# The top-level module of each distribution that can change a result.
_LIBRARY_MODULES = {
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "pylatexenc": "pylatexenc",
    "scipy": "scipy",
    "beautifulsoup4": "bs4",
    "seaborn": "seaborn",
    "scikit-learn": "sklearn",
    "clevercsv": "clevercsv",
    "tensorflow": "tensorflow",
    "tensorflow-cpu": "tensorflow",
}


@dataclass(frozen=True)
class JobSignature:
    """A digest of a job's params and code, with the data to check it at run time.

    Only `digest` is in its representation.

    Attributes
    ----------
    digest : str
        Digest of the job's wildcards, params, code and numerical libraries.
    source_paths : list of str
        The job's script, followed by the modules that its params refer to.
    include_display_text : bool
        Whether the values of `DISPLAY_KEYWORDS` count as code. False for training jobs.
    code_digest : str
        `compute_code_digest` of `source_paths`, when the signature was computed.
    sources_digest : str
        `compute_sources_digest` at the same time.
    """

    digest: str
    source_paths: list[str] = field(repr=False)
    include_display_text: bool = field(repr=False)
    code_digest: str = field(repr=False)
    sources_digest: str = field(repr=False)

    def is_code_unchanged(self) -> bool:
        """Return whether the code on disk still matches `code_digest`."""
        files = [Path(file) for file in self.source_paths]
        # Parsing is slow, and is needed only if some byte has changed.
        compute_sources_digest.cache_clear()
        if compute_sources_digest(files[0].parent) == self.sources_digest:
            return True
        compute_code_digest.cache_clear()
        _compute_syntax_digest.cache_clear()
        clear_import_caches()
        current_digest = compute_code_digest(
            *files, include_display_text=self.include_display_text
        )
        return current_digest == self.code_digest


def compute_digest(*values: object) -> str:
    """Compute a truncated SHA-256 digest of JSON-serializable values.

    Parameters
    ----------
    *values : object
        Their order matters. The order of a dict's keys does not.

    Returns
    -------
    str
        16 hexadecimal digits.
    """
    text = json.dumps(values, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]


def compute_file_digest(path: str | Path) -> str:
    """Compute the SHA-256 checksum of a file.

    Parameters
    ----------
    path : str or Path
        The file to read.

    Returns
    -------
    str
        64 hexadecimal digits.
    """
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def get_module_path(module: str) -> Path:
    """Return the source file of one of this package's modules.

    Parameters
    ----------
    module : str
        Dotted name relative to the package, such as "provenance.cache_keys".

    Returns
    -------
    Path
    """
    return PACKAGE_DIRECTORY.joinpath(*module.split(".")).with_suffix(".py")


@cache
def compute_code_digest(*entry_paths: Path, include_display_text: bool = True) -> str:
    """Compute a digest of source files, their transitive imports and library versions.

    Comments, docstrings and formatting do not affect it. The result is memoized.

    Parameters
    ----------
    *entry_paths : Path
        The source files from which imports are followed.
    include_display_text : bool, default=True
        Whether the keyword arguments named in `DISPLAY_KEYWORDS` affect the digest.

    Returns
    -------
    str
    """
    files = find_source_files(*entry_paths)
    imported_modules = find_imported_libraries(files)
    versions = {
        library: library_version
        for library, library_version in get_library_versions().items()
        if _LIBRARY_MODULES[library] in imported_modules
    }
    # `__init__.py` files run too. Their imports count only if the code uses them.
    executed_files = files | find_init_files(files)
    syntax_digests = sorted(
        (file.name, _compute_syntax_digest(file, include_display_text))
        for file in executed_files
    )
    return compute_digest(syntax_digests, versions)


@cache
def compute_sources_digest(scripts_directory: Path) -> str:
    """Compute a digest of the raw bytes of all source files, and library versions.

    It is faster than `compute_code_digest`, but any edit changes it. The result is
    memoized.

    Parameters
    ----------
    scripts_directory : Path
        Directory of the workflow's scripts, which are included with the package.

    Returns
    -------
    str
    """
    files = sorted(scripts_directory.glob("*.py"))
    for directory in PROJECT_PACKAGE_DIRECTORIES:
        files += sorted(directory.rglob("*.py"))
    file_digests = [
        (str(file), compute_file_digest(file)) for file in files if file.is_file()
    ]
    return compute_digest(file_digests, get_library_versions())


@cache
def get_library_versions() -> dict[str, str]:
    """Return the version of each installed library that can change a result."""
    versions = {}
    for library in _LIBRARY_MODULES:
        with suppress(PackageNotFoundError):
            versions[library] = version(library)
    return versions


def record_output(path: str, key: str, content_path: Path) -> None:
    """Record that a cache key produced an output file.

    Parameters
    ----------
    path : str
        Final path of the output, relative to the working directory.
    key : str
        Cache key of the job.
    content_path : Path
        The file to checksum: `path` itself, or a temporary file about to replace it.
    """
    _RECORDS_DIRECTORY.mkdir(parents=True, exist_ok=True)
    _get_record_path(path).write_text(f"{key} {compute_file_digest(content_path)}")


def is_up_to_date(path: str, key: str, *, allow_edits: bool = False) -> bool:
    """Return whether an output was produced under a cache key and is unmodified.

    Parameters
    ----------
    path : str
        Path of the output, as passed to `record_output`.
    key : str
        The job's current cache key.
    allow_edits : bool, default=False
        Whether to compare only the key, and not the file's checksum.

    Returns
    -------
    bool
        False if there is no record.
    """
    try:
        record = _get_record_path(path).read_text(errors="replace")
        recorded_key, _, recorded_digest = record.partition(" ")
        if recorded_key != key:
            return False
        return allow_edits or recorded_digest == compute_file_digest(path)
    except FileNotFoundError:
        return False


def _get_record_path(path: str) -> Path:
    return _RECORDS_DIRECTORY / compute_digest(path)


@cache
def _compute_syntax_digest(file: Path, include_display_text: bool) -> str:
    """Compute a digest of a file's syntax tree, without its docstrings."""
    if not include_display_text:
        source = file.read_bytes()
        if not any(name.encode() in source for name in DISPLAY_KEYWORDS):
            # With no display text to omit, both digests share one memoized parse.
            return _compute_syntax_digest(file, True)
    tree = parse_file(file)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [child for child in node.body if not is_docstring(child)]
        elif isinstance(node, ast.Call) and not include_display_text:
            node.keywords = [
                keyword
                for keyword in node.keywords
                if keyword.arg not in DISPLAY_KEYWORDS
            ]
    return compute_digest(ast.dump(tree))
