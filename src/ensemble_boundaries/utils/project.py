"""Locate the project's files that are not Python modules."""

from pathlib import Path


def find_project_directory() -> Path:
    """Find the directory with the installed `Snakefile`, `config/` and `paper/`.

    Returns
    -------
    Path
        A directory inside the package for a wheel, and otherwise the checkout.
    """
    package_directory = Path(__file__).parents[1]
    if (package_directory / "project").is_dir():
        return package_directory / "project"
    return package_directory.parents[1]
