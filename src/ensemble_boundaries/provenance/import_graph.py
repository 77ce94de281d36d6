"""Static analysis of which project files a piece of code imports."""

import ast
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGE_DIRECTORY = Path(__file__).parents[1]
PROJECT_PACKAGE_DIRECTORIES = (
    PACKAGE_DIRECTORY,
    PACKAGE_DIRECTORY.with_name(f"{PACKAGE_DIRECTORY.name}_workflow"),
)
"""The library, and the package beside it that the workflow's scripts import."""


class _Import(NamedTuple):
    """One imported name: `from ..module import name` has `level` 2."""

    level: int
    module: str
    name: str


def find_source_files(*entry_paths: Path) -> set[Path]:
    """Find the project files that some files import, transitively.

    Parameters
    ----------
    *entry_paths : Path
        The source files from which imports are followed, including those in functions.

    Returns
    -------
    set of Path
        `entry_paths` and the imported files. Third-party libraries are excluded.
    """
    visited = set()
    pending = set(entry_paths)
    while pending:
        file = pending.pop()
        visited.add(file)
        for statement in _parse_imports(file):
            pending.update(_resolve_import(file, statement))
        pending -= visited
    return visited


def find_imported_libraries(files: set[Path]) -> set[str]:
    """Find the top-level modules that some files import directly.

    Parameters
    ----------
    files : set of Path
        Python source files.

    Returns
    -------
    set of str
        Such as "numpy" for ``import numpy.typing``.
    """
    names: set[str] = set()
    for file in files:
        names.update(
            _get_top_level_name(statement.module) for statement in _parse_imports(file)
        )
    return names


def find_init_files(files: set[Path]) -> set[Path]:
    """Find the enclosing `__init__.py` files that could affect some modules.

    Python runs a package's `__init__.py` before any of its modules. One that only binds
    names, or exports them lazily, cannot affect code that imports none of them. Code
    that does import one already has the package in `find_source_files`.

    Parameters
    ----------
    files : set of Path
        Python source files.

    Returns
    -------
    set of Path
        The `__init__.py` files above `files` that may have side effects.
    """
    directories: set[Path] = set()
    for file in files:
        directories.update(file.parents)
    init_files = {
        directory / "__init__.py"
        for directory in directories
        if _is_project_package(directory)
    }
    return {file for file in init_files if not _has_no_side_effects(file)}


def clear_import_caches() -> None:
    """Discard what is memoized about the source files, which may have been edited."""
    _parse_imports.cache_clear()
    _resolve_import.cache_clear()
    _has_no_side_effects.cache_clear()


def parse_file(file: Path) -> ast.Module:
    """Parse a Python source file.

    Parameters
    ----------
    file : Path
        The file to read.

    Returns
    -------
    ast.Module
    """
    return ast.parse(file.read_bytes(), file)


def is_docstring(statement: ast.stmt) -> bool:
    """Return whether a statement is a bare constant, and so has no effect.

    Parameters
    ----------
    statement : ast.stmt
        At any position in its block, so that attribute docstrings count too.

    Returns
    -------
    bool
    """
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _get_top_level_name(module: str) -> str:
    return module.partition(".")[0]


def _is_project_module(module: str) -> bool:
    package_directory = PACKAGE_DIRECTORY.parent / _get_top_level_name(module)
    return package_directory in PROJECT_PACKAGE_DIRECTORIES


def _is_project_package(directory: Path) -> bool:
    is_in_project = any(map(directory.is_relative_to, PROJECT_PACKAGE_DIRECTORIES))
    return is_in_project and (directory / "__init__.py").is_file()


@cache
def _parse_imports(file: Path) -> list[_Import]:
    """Return every import in a file, including those inside functions."""
    imports = []
    for node in ast.walk(parse_file(file)):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                imports.append(_Import(node.level, node.module or "", alias.name))
        elif isinstance(node, ast.Import):
            for alias in node.names:
                imports.extend(
                    _Import(0, module, "*")
                    for module in _list_accessible_modules(alias)
                )
    return imports


def _list_accessible_modules(alias: ast.alias) -> list[str]:
    """List the modules that an import exposes: `import a.b` also exposes `a`."""
    if alias.asname:
        return [alias.name]
    parts = alias.name.split(".")
    return [".".join(parts[: index + 1]) for index in range(len(parts))]


@cache
def _resolve_import(importer: Path, statement: _Import) -> list[Path]:
    """Return the project files that an import refers to; none for a library."""
    if statement.level:
        base_directory = importer.parents[statement.level - 1]
    elif _is_project_module(statement.module):
        base_directory = PACKAGE_DIRECTORY.parent
    else:
        # A script may import a module from its own directory.
        base_directory = importer.parent
    module = base_directory.joinpath(*statement.module.split("."))

    # The name may be a submodule. Only lowercase names are tried, since on a
    # case-insensitive file system the class MLP would match mlp.py.
    if statement.name.islower():
        submodule_files = _list_module_files(module / statement.name)
        if submodule_files:
            return submodule_files
    return _list_module_files(module)


def _list_module_files(module: Path) -> list[Path]:
    # All modules of a package count, since it may discover them dynamically.
    if _is_project_package(module):
        return [file for file in module.glob("*.py") if file.is_file()]
    file = Path(f"{module}.py")
    return [file] if file.is_file() else []


@cache
def _has_no_side_effects(file: Path) -> bool:
    return all(_is_pure_binding(statement) for statement in parse_file(file).body)


def _is_pure_binding(statement: ast.stmt) -> bool:
    """Return whether a statement provably does no more than bind a name."""
    match statement:
        case ast.ImportFrom(level=0, module=str(module)):
            return _get_top_level_name(module) in sys.stdlib_module_names
        case ast.Import(names=[ast.alias(name=module)]):
            return _get_top_level_name(module) in sys.stdlib_module_names
        case ast.If(test=ast.Name(id="TYPE_CHECKING"), orelse=[]):
            return True
        # Decorators and default values run when a function is defined.
        case ast.FunctionDef(
            decorator_list=[], args=ast.arguments(defaults=[], kw_defaults=[])
        ):
            return True
        # Python itself reads some special names, such as `__path__`.
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            is_special = name.startswith("__") and name != "__all__"
            return _is_literal(value) and not is_special
        case _:
            return is_docstring(statement)


def _is_literal(expression: ast.expr) -> bool:
    try:
        ast.literal_eval(expression)
    except ValueError:
        return False
    return True
