"""Test what a key counts as a job's code."""

import ast
import importlib
import pkgutil
import subprocess
import sys
from dataclasses import replace

import pytest
from helpers import ROOT, USER_TOOL_PACKAGES
from studies_helpers import build_studies_by_name, load_test_config

from ensemble_boundaries.datasets.splits import skip_scaling
from ensemble_boundaries.ensemble.exclusion import RANDOM
from ensemble_boundaries.experiments.baselines import BAGGING
from ensemble_boundaries.provenance import cache_keys, import_graph
from ensemble_boundaries.provenance.import_graph import PACKAGE_DIRECTORY
from ensemble_boundaries.provenance.param_serializer import ParamSerializer
from ensemble_boundaries.replication.windeatt.studies import measures
from ensemble_boundaries.replication.windeatt.studies.readings import READINGS

SCRIPTS = ROOT / "workflow/scripts"
WORKFLOW_PACKAGE = import_graph.PROJECT_PACKAGE_DIRECTORIES[1]
TRAINING_SCRIPTS = [
    *SCRIPTS.glob("train_*.py"),
    SCRIPTS / "vote_on_rows.py",
    SCRIPTS / "read_own_table.py",
]
LATER_STAGES = ("tables", "claims", "figures", "report")
LAZY_PACKAGES = [
    "ensemble_boundaries",
    "ensemble_boundaries.datasets",
    "ensemble_boundaries.estimator",
]
LAZY_INIT_SOURCE = """
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .tool import diagnose

__all__ = ["diagnose"]

def __getattr__(name):
    return getattr(import_module(".tool", __name__), name)
"""


def test_importing_package_loads_neither_tensorflow_nor_snakemake():
    program = """
import pkgutil, sys, importlib, ensemble_boundaries as package
for module in pkgutil.walk_packages(package.__path__, "ensemble_boundaries."):
    importlib.import_module(module.name)
print({'tensorflow', 'snakemake'} & set(sys.modules))"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert loaded == "set()\n"


def find_modules(*patterns):
    """Return the package's files that match these globs. Each glob must match."""
    modules = set()
    for pattern in patterns:
        matches = set(PACKAGE_DIRECTORY.glob(pattern))
        assert matches, f"No module matches {pattern}"
        modules |= matches
    return modules


@pytest.mark.parametrize("package", ["stats", "reporting"])
def test_general_packages_import_neither_paper(package):
    files = import_graph.find_source_files(*find_modules(f"{package}/*.py"))
    papers = find_modules("replication/**/*.py", "spectral/*.py", "theory/*.py")
    assert files & papers == set()


def find_files_named_by_trials():
    """Return the files of the functions that the replication's trials name."""
    serializer = ParamSerializer()
    for study in build_studies_by_name(load_test_config()).values():
        serializer.serialize(study.trials)
    return serializer.source_files


def test_replication_training_imports_no_user_tool():
    scripts = [*SCRIPTS.glob("train_*.py"), SCRIPTS / "observe_chains.py"]
    scripts += [SCRIPTS / "gaussian_sets.py", SCRIPTS / "proben1.py"]
    files = import_graph.find_source_files(*scripts, *find_files_named_by_trials())
    assert find_modules("experiments/trials.py", "experiments/baselines.py") < files
    user_tools = find_modules(
        *(f"{package}/**/*.py" for package in USER_TOOL_PACKAGES),
        "utils/limits.py",
        "utils/progress_bar.py",
    )
    assert files & user_tools == set()


def test_every_trial_field_changes_key():
    trial = build_studies_by_name(load_test_config())["panel"].trials[0]
    changes = {
        "data": replace(trial.data, sha256="other"),
        "schedule": trial.schedule[:1],
        "k": 3,
        "part": "other",
        "split": replace(trial.split, max_train_size=5),
        "scaling": skip_scaling,
        "noise": 0.1,
        "reading": replace(READINGS["forced_sign"], name=trial.reading.name),
        "exclusion_strategy": replace(RANDOM, name=trial.exclusion_strategy.name),
        "exact": False,
        "baseline": BAGGING,
        "combiners": {"average": measures.get_average_combiner},
        "measures": (measures.count_subsets,),
        "save_weights": True,
        "repeat_stride": 2,
    }
    assert set(changes) == set(vars(trial))
    trials = [replace(trial, **{name: value}) for name, value in changes.items()]
    digests = {
        cache_keys.compute_digest(ParamSerializer().serialize(variant))
        for variant in [trial, *trials]
    }
    assert len(digests) == len(changes) + 1


def test_training_imports_no_later_stage_and_reads_no_display_text():
    files = import_graph.find_source_files(
        *TRAINING_SCRIPTS, *find_files_named_by_trials()
    )
    assert PACKAGE_DIRECTORY / "networks/levenberg_marquardt.py" in files
    assert WORKFLOW_PACKAGE / "job.py" in files
    later_stages = find_modules(
        *(f"replication/*/{stage}/*.py" for stage in LATER_STAGES),
        "reporting/*.py",
        "datasets/catalogue.py",
        "experiments/gains.py",
        "analysis/studies.py",
        "replication/windeatt/studies/registry.py",
    )
    assert files & later_stages == set()
    for file in files:
        nodes = ast.walk(import_graph.parse_file(file))
        attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        assert attributes.isdisjoint(cache_keys.DISPLAY_KEYWORDS), file


def test_dynamically_imported_claims_are_in_key():
    files = import_graph.find_source_files(SCRIPTS / "claims.py")
    assert set(PACKAGE_DIRECTORY.glob("replication/*/claims/*.py")) < files


def test_planning_modules_are_in_no_training_key():
    files = import_graph.find_source_files(*TRAINING_SCRIPTS)
    modules = {file.stem for file in files if file.parent == WORKFLOW_PACKAGE}
    assert modules == {"job", "signatures", "training_job", "types"}


@pytest.mark.parametrize(
    ("edited", "same_without_text", "same_with_text"),
    [
        ('"""Text."""\nf( 1,\n  label="a")  # Why.', True, True),
        ('f(1, label="b")', True, False),
        ('f(2, label="a")', False, False),
    ],
)
def test_digest_ignores_comments_layout_and_display_text(
    tmp_path, edited, same_without_text, same_with_text
):
    for name, text in (("before", 'f(1, label="a")'), ("after", edited)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "script.py").write_text("import helper")
        (tmp_path / name / "helper.py").write_text(text)

    def has_same_digest(include_display_text):
        before = cache_keys.compute_code_digest(
            tmp_path / "before/script.py", include_display_text=include_display_text
        )
        after = cache_keys.compute_code_digest(
            tmp_path / "after/script.py", include_display_text=include_display_text
        )
        return before == after

    assert has_same_digest(include_display_text=False) == same_without_text
    assert has_same_digest(include_display_text=True) == same_with_text


@pytest.mark.parametrize(
    ("addition", "is_unchanged"), [("# A comment.", True), ("LIMIT = 2", False)]
)
def test_signature_detects_edit_after_earlier_check(tmp_path, addition, is_unchanged):
    script = tmp_path / "script.py"
    script.write_text("import helper")
    helper = tmp_path / "helper.py"
    helper.write_text("")
    signature = cache_keys.JobSignature(
        digest="any",
        source_paths=[str(script)],
        include_display_text=True,
        code_digest=cache_keys.compute_code_digest(script, include_display_text=True),
        sources_digest=cache_keys.compute_sources_digest(tmp_path),
    )
    assert signature.is_code_unchanged()
    helper.write_text(addition)
    assert signature.is_code_unchanged() == is_unchanged


@pytest.fixture
def changes_key(tmp_path, monkeypatch):
    """Return a function that tells whether an addition to a file changes a key."""

    def compute_digest(directory, script, additions):
        package = directory / "package"
        package.mkdir(parents=True)
        files = {"__init__.py": LAZY_INIT_SOURCE, "tool.py": "", "trainer.py": ""}
        for name, text in files.items():
            (package / name).write_text(text + additions.get(name, ""))
        (directory / "script.py").write_text(script)
        monkeypatch.setattr(import_graph, "PACKAGE_DIRECTORY", package)
        monkeypatch.setattr(import_graph, "PROJECT_PACKAGE_DIRECTORIES", (package,))
        return cache_keys.compute_code_digest(directory / "script.py")

    def is_key_changed(script, file, addition):
        before = compute_digest(tmp_path / "before", script, {})
        return before != compute_digest(tmp_path / "after", script, {file: addition})

    return is_key_changed


@pytest.mark.parametrize(
    ("file", "addition"),
    [
        ("__init__.py", '__all__ = ["diagnose", "diagnose_model"]'),
        ("__init__.py", "if TYPE_CHECKING:\n    from .tool import diagnose_model"),
        ("__init__.py", '_HOMES = {"diagnose_model": ".tool"}'),
        ("__init__.py", "def __dir__():\n    return __all__"),
        ("tool.py", "LIMIT = 2"),
    ],
)
def test_new_lazy_export_keeps_other_keys(changes_key, file, addition):
    assert not changes_key("from package.trainer import train", file, addition)


@pytest.mark.parametrize(
    "addition",
    [
        "import os\nos.environ['THREADS'] = '1'",
        "import numpy",
        "from . import tool",
        "_DONE = __getattr__('diagnose')",
        "__path__ = ['elsewhere']",
        "if TYPE_CHECKING:\n    pass\nelse:\n    patch()",
        "@patch\ndef decorated():\n    pass",
        "def with_default(value=patch()):\n    pass",
    ],
)
def test_init_file_with_side_effect_is_in_key(changes_key, addition):
    assert changes_key("from package.trainer import train", "__init__.py", addition)


@pytest.mark.parametrize("file", ["__init__.py", "tool.py"])
@pytest.mark.parametrize(
    "script", ["from package import diagnose", "import package.trainer"]
)
def test_lazy_export_is_in_key_of_its_importer(changes_key, script, file):
    assert changes_key(script, file, "LIMIT = 2")


@pytest.mark.parametrize("name", LAZY_PACKAGES)
def test_lazy_packages_have_no_side_effects(name):
    package = importlib.import_module(name)
    modules = find_modules("datasets/gaussian.py", "estimator/outliers.py")
    init_files = [str(file) for file in import_graph.find_init_files(modules)]
    assert package.__file__ not in init_files
    # Otherwise `from package import module` could get the lazy export instead.
    names = {module.name for module in pkgutil.iter_modules(package.__path__)}
    assert names.isdisjoint(package.__all__)
