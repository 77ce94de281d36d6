"""Input functions that find the data and the training behind a job."""

import sys
from collections.abc import Sequence
from itertools import pairwise

from ensemble_boundaries.datasets.sources import (
    DataSource,
    GaussianSource,
    Proben1Source,
    UserTableSource,
)
from ensemble_boundaries.experiments.study import Study
from ensemble_boundaries.provenance.published_training import get_rows_file_name

from .job_sizes import split_repeats
from .plan import Plan
from .reference import require_reference_file, select_reference_file
from .training_cache import TrainingCache
from .types import InputFunction, Rules, Wildcards

EXAMPLE_STUDIES = ("gaussian_recursions", "diabetes_recursions")
"""The studies whose first ensembles Windeatt's Figures 1 and 5 show."""
EXAMPLES_FILE = "examples.npz"


class Inputs:
    """Find the files whose paths depend on a cache key, or on `training`.

    Training is found under any run name, but data only under a fixed one. Several runs
    may come to have the same data, and Snakemake reruns a job whose input paths change.

    A method with the parameter `wildcards` is an input function. The others make one.

    Parameters
    ----------
    plan : Plan
        The run's studies.
    rules : Rules
        Snakemake's `rules`.
    """

    def __init__(self, plan: Plan, rules: Rules) -> None:
        self._plan = plan
        self._run_name = plan.config["name"]
        self._cache = TrainingCache(plan, rules)

    def select_cached(
        self, rule: str, output: str, *wildcard_names: str
    ) -> InputFunction:
        """Select the output of a rule whose path contains its cache key.

        Parameters
        ----------
        rule, output : str
            Names of the rule, and of its output.
        *wildcard_names : str
            The wildcards that the two jobs share.

        Returns
        -------
        callable
        """

        def find_path(wildcards: Wildcards) -> str:
            shared = {name: getattr(wildcards, name) for name in wildcard_names}
            return self._cache.find_path(rule, output, **shared)

        return find_path

    def select_proben1(self, output: str) -> InputFunction:
        """Select this run's cached file of the data set in the wildcard `dataset`.

        Parameters
        ----------
        output : {"rows", "origin"}
            Name of the output of `proben1`.

        Returns
        -------
        callable
        """
        return lambda wildcards: self._cache.find_path(
            "proben1", output, run=self._run_name, dataset=wildcards.dataset
        )

    def select_own_table(self, output: str) -> InputFunction:
        """Select what was read from the user's table in the wildcard `table`.

        Parameters
        ----------
        output : {"data", "metadata"}
            Name of the output of `read_own_table`.

        Returns
        -------
        callable
            Returns the path under the run name of the table's votes.
        """

        def find_path(wildcards: Wildcards) -> str:
            table = wildcards.table
            run = self._cache.find_run_name("vote_on_rows", "votes", table=table)
            return self._cache.find_path("read_own_table", output, run=run, table=table)

        return find_path

    def select_rows(self, studies: Sequence[Study]) -> InputFunction:
        """Select all result rows of some studies: this run's, or the published ones.

        Parameters
        ----------
        studies : sequence of Study
            The studies.

        Returns
        -------
        callable
        """

        def find_rows(wildcards: Wildcards) -> list[str]:
            paths = []
            for study in studies:
                for group in self._plan.trials[study.name]:
                    paths += self._find_rows(study.name, group)
            return paths

        return find_rows

    def select_own_rows(self, *study_names: str) -> InputFunction:
        """Select the result rows of the user's table in the wildcard `table`.

        Parameters
        ----------
        *study_names : str
            Names of the studies.

        Returns
        -------
        callable
        """

        def find_rows(wildcards: Wildcards) -> list[str]:
            paths = []
            for study_name in study_names:
                paths += self._find_blocks("rows", study_name, wildcards.table)
            return paths

        return find_rows

    def select_gaussian_chains(self, output: str) -> InputFunction:
        """Select the training behind Windeatt's Figure 6.

        Parameters
        ----------
        output : {"rows", "weights"}
            Name of the output of `train_study`.

        Returns
        -------
        callable
        """
        return lambda _: self._find_blocks(output, "gaussian_hidden", "gaussian")

    def find_study_data(self, wildcards: Wildcards) -> list[str]:
        """Find the data file of a job of `train_study`, if its trials have one.

        Parameters
        ----------
        wildcards : Wildcards
            The job's wildcards.

        Returns
        -------
        list of str
        """
        trials = self._plan.trials[wildcards.study][wildcards.group]
        repeats = {"first": wildcards.first, "last": wildcards.last}
        return self._find_data(trials[0].data, wildcards.run, **repeats)

    def find_example_data(self, wildcards: Wildcards) -> list[str]:
        """Find the data of the first repeat of each of `EXAMPLE_STUDIES`.

        Parameters
        ----------
        wildcards : Wildcards
            Wildcards of a job of `train_examples`.

        Returns
        -------
        list of str
        """
        paths = []
        for study_name in EXAMPLE_STUDIES:
            source = self._plan.studies[study_name].trials[0].data
            paths += self._find_data(source, wildcards.run)
        return paths

    def find_examples(self, wildcards: Wildcards) -> str:
        """Find the ensembles of Figures 1 and 5: this run's, or the published ones.

        Parameters
        ----------
        wildcards : Wildcards
            Ignored.

        Returns
        -------
        str
        """
        if self._plan.uses_published_training:
            return require_reference_file(self._plan, f"training/{EXAMPLES_FILE}")
        return self._cache.find_path("train_examples", "arrays")

    def select_recorded_data(self) -> dict[str, InputFunction | list[str]]:
        """Select the files from which `run.json` describes the run's data.

        Returns
        -------
        dict
            Inputs by name.
        """
        plan = self._plan
        if plan.uses_published_training:
            return {"published_record": select_reference_file(plan, "run.json")}
        return {
            "rows": self._find_fixed_datasets,
            "origins": [
                f"data/proben1/{name}.origin.txt" for name in plan.proben1_names
            ],
            "gaussian": list(self.get_gaussian_copy_paths().values()),
        }

    def get_gaussian_copy_paths(self) -> dict[str, str]:
        """Return the copies in `data/` of `find_gaussian_sets`, by output name."""
        directory = f"data/gaussian/{self._run_name}"
        return {
            f"from_{first}": f"{directory}/{first}-{last}.npz"
            for first, last in self._list_gaussian_ranges()
        }

    def find_gaussian_sets(self, wildcards: Wildcards) -> list[str]:
        """Find cached files that hold the Gaussian sets of every repeat of the run.

        Parameters
        ----------
        wildcards : Wildcards
            Ignored.

        Returns
        -------
        list of str
        """
        pattern = self._cache.find_path("gaussian_sets", "sets", run=self._run_name)
        ranges = self._list_gaussian_ranges()
        return [pattern.format(first=first, last=last) for first, last in ranges]

    def _list_gaussian_ranges(self) -> list[tuple[int, int]]:
        """List the first and last repeats of files that cover every Gaussian repeat."""
        n_repeats = max(
            study.count_repeats("gaussian")
            for study in self._plan.replication_studies
            if "gaussian" in self._plan.trials[study.name]
        )
        block_ends = self._split_repeats("contrasts", "gaussian", n_repeats)
        return [(end + 1, last) for end, last in pairwise([0, *block_ends])]

    def _find_fixed_datasets(self, wildcards: Wildcards) -> list[str]:
        paths = []
        for name, dataset in self._plan.fixed_datasets.items():
            if dataset.kind == "proben1":
                paths.append(f"data/proben1/{name}.csv")
            else:
                path = self._cache.find_path(
                    "read_own_table", "data", run=self._run_name, table=name
                )
                paths.append(path)
        return paths

    def _find_data(
        self, source: DataSource, run: str, first: str = "1", last: str = "1"
    ) -> list[str]:
        """Find a source's file under the run name of the training that reads it."""
        find_path = self._cache.find_path
        if isinstance(source, UserTableSource):
            return [find_path("read_own_table", "data", run=run, table=source.group)]
        if isinstance(source, GaussianSource):
            return [find_path("gaussian_sets", "sets", run=run, first=first, last=last)]
        if isinstance(source, Proben1Source):
            return [find_path("proben1", "rows", run=run, dataset=source.name)]
        return []

    def _find_rows(self, study_name: str, group: str) -> list[str]:
        plan = self._plan
        if plan.uses_published_training and study_name in plan.trial_digests:
            file_name = get_rows_file_name(study_name, group)
            return [require_reference_file(plan, f"training/{file_name}")]
        return self._find_blocks("rows", study_name, group)

    def _find_blocks(self, output: str, study_name: str, group: str) -> list[str]:
        if self._plan.uses_published_training:
            sys.exit(
                "Cannot use `training: published`. "
                f"The study {study_name} needs training."
            )
        n_repeats = self._plan.studies[study_name].count_repeats(group)
        block_ends = self._split_repeats(study_name, group, n_repeats)
        return self._cache.find_blocks(output, study_name, group, block_ends)

    def _split_repeats(self, study_name: str, group: str, n_repeats: int) -> list[int]:
        """Return the last repeat of each training job."""
        sizes = self._plan.config["repeats_per_job"]
        study_size = sizes.get(study_name, sizes["other_studies"])
        mean_size = sizes.get(f"{group}_{study_name}", study_size)
        return split_repeats(self._plan.trials[study_name][group], n_repeats, mean_size)
