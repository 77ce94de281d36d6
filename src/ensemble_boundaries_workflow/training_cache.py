"""Find the files under `results/runs/`, which earlier runs may already have made.

Each has its job's cache key in its path, so no other training overwrites it.
"""

import re
from pathlib import Path

from .keys import Keys
from .plan import Plan
from .types import Rules

_RUN_COMPONENT_INDEX = 2


class TrainingCache:
    """Name the cached outputs of the rules whose paths contain `{run}` and `{key}`.

    Parameters
    ----------
    plan : Plan
        Supplies the run's name.
    rules : Rules
        Snakemake's `rules`.
    """

    def __init__(self, plan: Plan, rules: Rules) -> None:
        self._run_name = plan.config["name"]
        self._keys = Keys(plan, rules)
        self._rules = rules

    def find_path(self, rule: str, output: str, **wildcards: str) -> str:
        """Return the path of a job's output, with its cache key filled in.

        Parameters
        ----------
        rule, output : str
            Names of the rule, and of its output.
        **wildcards : str
            The job's wildcards. The default for `run` is from `find_run_name`. Other
            omitted wildcards stay in the path.

        Returns
        -------
        str
        """
        if "run" not in wildcards:
            wildcards["run"] = self.find_run_name(rule, output, **wildcards)
        return self._fill_pattern(rule, output, wildcards)

    def find_run_name(self, rule: str, output: str, **wildcards: str) -> str:
        """Return the first run name that has a job's output, or else this run's.

        Parameters
        ----------
        rule, output : str
            Names of the rule, and of its output.
        **wildcards : str
            The job's wildcards, without `run`. An omitted one matches any value.

        Returns
        -------
        str
        """
        existing_paths = _find_matches(self._fill_pattern(rule, output, wildcards))
        if not existing_paths:
            return self._run_name
        return existing_paths[0].parts[_RUN_COMPONENT_INDEX]

    def find_blocks(
        self, output: str, study: str, group: str, block_ends: list[int]
    ) -> list[str]:
        """Return the files of `train_study` that hold a group's repeats.

        Parameters
        ----------
        output : str
            Name of the rule's output.
        study, group : str
            The rule's wildcards.
        block_ends : list of int
            Increasing repeats at which a file that does not exist yet must end. The
            last is the number of repeats that are needed. Existing files may hold more.

        Returns
        -------
        list of str
            Paths, in the order of their repeats.
        """
        pattern = self.find_path("train_study", output, study=study, group=group)
        last_by_first = {}
        for path in _find_matches(pattern):
            match = re.fullmatch(r"(\d+)-(\d+)", path.stem)
            if match is not None:
                last_by_first[int(match[1])] = int(match[2])

        paths = []
        first = 1
        while first <= block_ends[-1]:
            if first in last_by_first:
                last = last_by_first[first]
            else:
                # A new block ends before the next one that exists.
                gap_ends = [start - 1 for start in last_by_first]
                last = min(end for end in block_ends + gap_ends if end >= first)
            paths.append(pattern.format(first=first, last=last))
            first = last + 1
        return paths

    def _fill_pattern(self, rule: str, output: str, wildcards: dict[str, str]) -> str:
        """Return an output's path with the cache key and `wildcards` filled in."""
        pattern = str(getattr(getattr(self._rules, rule).output, output))
        key = self._keys.compute_key(rule, **wildcards)
        for name, value in (wildcards | {"key": key}).items():
            pattern = pattern.replace(f"{{{name}}}", value)
        return pattern


def _find_matches(pattern: str) -> list[Path]:
    """List the existing files that match a path with wildcards, in sorted order."""
    return sorted(Path().glob(re.sub(r"\{\w+\}", "*", pattern)))
