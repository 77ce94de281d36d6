"""Validate the config, and build the studies that it specifies."""

import os
import sys
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from snakemake.utils import update_config

from ensemble_boundaries.analysis.studies import (
    build_multiclass_study,
    build_own_table_studies,
)
from ensemble_boundaries.analysis.validation import check_contrast_dataset
from ensemble_boundaries.datasets.catalogue import DatasetInfo
from ensemble_boundaries.datasets.panel import read_panel, select_panel_datasets
from ensemble_boundaries.experiments.study import Study, TableSpec
from ensemble_boundaries.experiments.trials import Trial
from ensemble_boundaries.provenance.config_validation import (
    find_changed_margins,
    is_quick,
    validate_config,
    validate_margins,
)
from ensemble_boundaries.provenance.published_training import (
    check_same_training,
    compute_trial_digests,
)
from ensemble_boundaries.provenance.run_record import (
    RunOrigin,
    get_commit,
    read_reference_record,
)
from ensemble_boundaries.replication.windeatt.studies.designs import (
    ContrastDesign,
    read_designs,
)
from ensemble_boundaries.replication.windeatt.studies.registry import build_all_studies
from ensemble_boundaries.utils.errors import InputError
from ensemble_boundaries.utils.project import find_project_directory
from ensemble_boundaries.utils.types import Settings

# A workflow may import this one several times, each with a config of its own.
_PLANS_BY_CONFIG_ID: dict[int, "Plan"] = {}


@dataclass(frozen=True)
class Plan:
    """Everything that the rules derive from the config.

    Attributes
    ----------
    config : dict
        The validated config.
    root : Path
        The project's root directory.
    designs : dict of str to ContrastDesign
        Design of the contrasts, by data set.
    replication_studies, own_studies : list of Study
        The studies of Windeatt's method, and those of the user's tables.
    multiclass_study : Study
        The study of the optional target `multiclass`.
    published_config : dict
        Config of the published run, or the default one if its record is damaged.
    """

    config: Settings
    root: Path
    designs: dict[str, ContrastDesign]
    replication_studies: list[Study]
    own_studies: list[Study]
    multiclass_study: Study
    published_config: Settings

    @property
    def uses_published_training(self) -> bool:
        """Whether the published rows replace the replication's training."""
        return self.config["training"] == "published"

    @cached_property
    def studies(self) -> dict[str, Study]:
        """Every study, by name."""
        all_studies = [*self.replication_studies, self.multiclass_study]
        all_studies += self.own_studies
        studies = {study.name: study for study in all_studies}
        # A user's table may be contrasted, and the replication imports no size limits.
        checks = [check_contrast_dataset]
        studies["contrasts"] = replace(studies["contrasts"], checks=checks)
        return studies

    @cached_property
    def trials(self) -> dict[str, dict[str, list[Trial]]]:
        """Every study's trials, by its name and then by group of data sets."""
        return {name: study.group_trials() for name, study in self.studies.items()}

    @cached_property
    def studies_by_table_spec(self) -> dict[TableSpec, list[Study]]:
        """The studies with tables in `results/tables/`, grouped by those tables."""
        studies: dict[TableSpec, list[Study]] = {}
        for study in [*self.replication_studies, self.multiclass_study]:
            studies.setdefault(study.get_table_spec(), []).append(study)
        return studies

    @cached_property
    def contrast_datasets(self) -> dict[str, DatasetInfo]:
        """The data sets of the contrasts, by name."""
        return {name: design.dataset for name, design in self.designs.items()}

    @cached_property
    def fixed_datasets(self) -> dict[str, DatasetInfo]:
        """The contrasts' data sets that are read from a file, and not generated."""
        datasets = self.contrast_datasets.items()
        return {
            name: dataset for name, dataset in datasets if dataset.kind != "gaussian"
        }

    @cached_property
    def proben1_names(self) -> list[str]:
        """Names of the contrasts' data sets that come from Proben1."""
        datasets = self.contrast_datasets.items()
        return [name for name, dataset in datasets if dataset.kind == "proben1"]

    @cached_property
    def trial_digests(self) -> dict[str, str]:
        """Digest of the trials of each study of the replication."""
        return compute_trial_digests(
            {
                study.name: [trial.get_labels() for trial in study.trials]
                for study in self.replication_studies
            }
        )

    @cached_property
    def origin(self) -> RunOrigin:
        """What a reader of the results must be told about how they were made."""
        return RunOrigin(
            training=self.config["training"],
            quick=is_quick(self.config),
            changed_margins=find_changed_margins(self.config, self.published_config),
        )

    @cached_property
    def commit(self) -> str:
        """The checked-out commit, as it was when it was first needed."""
        return get_commit(self.root)

    def count_repeats(self, studies: list[Study]) -> dict[str, dict[str, int]]:
        """Count the repeats of some studies.

        Parameters
        ----------
        studies : list of Study
            The studies to count.

        Returns
        -------
        dict of str to dict of str to int
            Number of repeats, by study name and then by group of data sets.
        """
        return {
            study.name: {
                group: study.count_repeats(group) for group in study.group_trials()
            }
            for study in studies
        }

    def get_project_path(self, path: str | Path) -> str:
        """Return the path of one of the project's files, from the working directory.

        Parameters
        ----------
        path : str or Path
            Path relative to `root`.

        Returns
        -------
        str
        """
        return os.path.relpath(self.root / path)

    def resolve_user_path(self, text: str) -> str:
        """Resolve a path from the config.

        Parameters
        ----------
        text : str
            A relative path starts at the working directory or, if nothing is there, at
            `root`.

        Returns
        -------
        str
        """
        path = Path(text).expanduser()
        if not path.exists() and (self.root / path).exists():
            return self.get_project_path(path)
        return str(path)


def find_project_root(snakefile: str) -> Path:
    """Find the directory whose config, published run and LaTeX sources are used.

    Parameters
    ----------
    snakefile : str
        Path or URL of `workflow/Snakefile`.

    Returns
    -------
    Path
        The checkout that contains a local Snakefile. For a remote one, the installed
        package's copy of the project.
    """
    if Path(snakefile).is_file():
        return Path(snakefile).absolute().parents[1]
    return find_project_directory()


def create_plan(config: dict[str, Any], root: Path) -> Plan:
    """Complete and validate the config, and register its plan for `get_plan`.

    Parameters
    ----------
    config : dict
        Snakemake's `config`, which is modified in place.
    root : Path
        The project's root directory.

    Returns
    -------
    Plan

    Raises
    ------
    SystemExit
        With a one-line message, if the config is invalid.
    """
    try:
        plan = _build_plan(config, root)
    except InputError as error:
        sys.exit(str(error))
    if plan.uses_published_training:
        try:
            record = read_reference_record(root)
            check_same_training(config, plan.trial_digests, record)
        except InputError as error:
            sys.exit(f"Cannot use `training: published`. {error}")
    _PLANS_BY_CONFIG_ID[id(config)] = plan
    return plan


def get_plan(config: Settings) -> Plan:
    """Return the plan that `create_plan` made.

    Parameters
    ----------
    config : dict
        Snakemake's `config`.

    Returns
    -------
    Plan
    """
    return _PLANS_BY_CONFIG_ID[id(config)]


def _build_plan(config: dict[str, Any], root: Path) -> Plan:
    defaults = _read_yaml(root / "config/config.yaml")
    # Snakemake skips a module's `configfile:` if the importing workflow sets a config.
    merged_config = deepcopy(defaults)
    update_config(merged_config, config)
    schema = _read_yaml(root / "workflow/schemas/config.schema.yaml")
    config.update(validate_config(merged_config, schema))
    validate_margins(config["margins"], defaults["margins"])

    try:
        published_config = read_reference_record(root)["config"]
    except InputError:
        # Training does not need the record. The rules that do report the damage.
        published_config = defaults
    panel = read_panel(root / "config/panel.csv")
    panel = select_panel_datasets(panel, config["panel"]["datasets"])
    return Plan(
        config=config,
        root=root,
        designs=read_designs(config),
        replication_studies=build_all_studies(config, panel),
        own_studies=build_own_table_studies(config),
        multiclass_study=build_multiclass_study(config),
        published_config=published_config,
    )


def _read_yaml(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_bytes())
