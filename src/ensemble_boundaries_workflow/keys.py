"""Tell Snakemake which results are stale by their content.

Snakemake's rerun triggers ignore imported code, and need its metadata. So each job
records the cache key and checksum of its outputs, and each rule has two entries:

- The param `signature` digests the job's params, code and numerical libraries.
- The input `stamp` is a small file. It is renewed if an output does not match its
  record, so that Snakemake reruns the job, and is otherwise marked `ancient`.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from snakemake.io import ancient

from ensemble_boundaries.provenance import cache_keys
from ensemble_boundaries.provenance.cache_keys import JobSignature
from ensemble_boundaries.provenance.param_serializer import ParamSerializer

from . import stamps
from .plan import Plan
from .signatures import STAMP_INPUT, Unkeyed, compute_job_key, list_input_paths
from .types import InputFunction, Rules, Wildcards

# These wildcards say where a result is and which repeats it holds, so they are not in
# its key. They have these values while a key is computed for a path.
_PLACEHOLDER_WILDCARDS = {"run": "any", "key": "0", "first": "1", "last": "1"}
# Users may annotate the results of their own tables.
_EDITABLE_DIRECTORY = "results/own/"

# No file changes while the jobs are planned.
_compute_file_digest = cache(cache_keys.compute_file_digest)


class Keys:
    """Provide the rules' `stamp` inputs and `signature` params.

    Parameters
    ----------
    plan : Plan
        Supplies the directory of the scripts.
    rules : Rules
        Snakemake's `rules`.
    """

    def __init__(self, plan: Plan, rules: Rules) -> None:
        self._scripts_directory = plan.root / "workflow/scripts"
        self._rules = rules

    def sign(self, rule: str, script: str) -> Callable[[Wildcards], JobSignature]:
        """Make a rule's `signature` param.

        Parameters
        ----------
        rule : str
            Name of the rule.
        script : str
            File name of its script.

        Returns
        -------
        callable
            Computes a job's signature from its wildcards.
        """

        @cache
        def compute_signature(**subject: str) -> JobSignature:
            return self._compute_signature(rule, script, subject)

        return lambda wildcards: compute_signature(**_select_subject(wildcards))

    def stamp(self, rule: str) -> InputFunction:
        """Make a rule's `stamp` input.

        Parameters
        ----------
        rule : str
            Name of the rule, which must have a `signature` and a `benchmark:`.

        Returns
        -------
        callable
            Returns the path of a job's stamp from its wildcards.
        """

        def get_stamp(wildcards: Wildcards) -> str:
            values = dict(wildcards.items())
            path = stamps.get_stamp_path(rule, values)
            definition = getattr(self._rules, rule)
            outputs = [str(pattern).format(**values) for pattern in definition.output]
            # Snakemake counts the benchmark among the outputs when it compares times.
            products = [*outputs, str(definition.benchmark).format(**values)]
            if self._has_stale_output(rule, values, outputs):
                stamps.renew_stamp(path, products)
                return str(path)

            if not path.exists():
                stamps.renew_stamp(path)
            if "key" in values or _is_editable(outputs[0]):
                # A needless rerun would repeat training, or discard annotations. All
                # scripts count, so that no input is advanced beyond its consumer.
                scripts = self._scripts_directory.glob("*.py")
                input_paths = self._list_inputs(rule, values)
                stamps.advance_mtimes(products, input_paths, scripts)
            return ancient(str(path))

        return get_stamp

    def compute_key(self, rule: str, **wildcards: str) -> str:
        """Compute the cache key of a job.

        Parameters
        ----------
        rule : str
            Name of the rule.
        **wildcards : str
            The job's wildcards. Those that are not in a key may be omitted.

        Returns
        -------
        str

        Raises
        ------
        FileNotFoundError
            If an input that counts by its bytes is missing.
        """
        job_wildcards = _Wildcards(**(_PLACEHOLDER_WILDCARDS | wildcards))
        signature = getattr(self._rules, rule).params.signature(job_wildcards)
        paths = self._list_inputs(rule, wildcards)
        return compute_job_key(signature.digest, paths, _compute_file_digest)

    def _list_inputs(self, rule: str, wildcards: Mapping[str, str]) -> list[str]:
        """List a job's inputs, without its stamp."""
        values = {**_PLACEHOLDER_WILDCARDS, **wildcards}
        entries = getattr(self._rules, rule).input
        inputs = _evaluate(entries, _Wildcards(**values), skipped=STAMP_INPUT)
        return [path.format(**values) for path in list_input_paths(inputs)]

    def _has_stale_output(
        self, rule: str, wildcards: Mapping[str, str], outputs: list[str]
    ) -> bool:
        """Return whether an output exists that does not match the job's cache key."""
        existing_outputs = [path for path in outputs if Path(path).exists()]
        if not existing_outputs:
            return False
        try:
            # A cached file of other settings is valid for the key in its own path.
            key = wildcards.get("key") or self.compute_key(rule, **wildcards)
        except FileNotFoundError:
            return True
        return not all(
            cache_keys.is_up_to_date(path, key, allow_edits=_is_editable(path))
            for path in existing_outputs
        )

    def _compute_signature(
        self, rule: str, script: str, subject: Mapping[str, str]
    ) -> JobSignature:
        definition = getattr(self._rules, rule)
        # This precedes all parsing, so that an edit between the two is detected.
        sources_digest = cache_keys.compute_sources_digest(self._scripts_directory)

        wildcards = _Wildcards(**_PLACEHOLDER_WILDCARDS, **subject)
        keyed_params = {
            name: value
            for name, value in _evaluate(definition.params, wildcards, "signature")
            if not isinstance(value, Unkeyed)
        }
        serializer = ParamSerializer()
        params = serializer.serialize(keyed_params)

        source_paths = [self._scripts_directory / script]
        source_paths += sorted(serializer.source_files)
        # The scripts import these modules by name.
        for module in keyed_params.get("modules", {}).values():
            source_paths.append(cache_keys.get_module_path(module))
        # Cached training must survive an edit to a label.
        is_cached = any("{key}" in str(pattern) for pattern in definition.output)
        code_digest = cache_keys.compute_code_digest(
            *source_paths, include_display_text=not is_cached
        )
        # Such data are identified by their checksum, whatever code fetches them.
        keyed_code = None if "pinned_checksum" in keyed_params else code_digest
        return JobSignature(
            digest=cache_keys.compute_digest(subject, params, keyed_code),
            source_paths=[str(path) for path in source_paths],
            include_display_text=not is_cached,
            code_digest=code_digest,
            sources_digest=sources_digest,
        )


class _Wildcards(SimpleNamespace):
    """Wildcards with the interface of Snakemake's."""

    def items(self) -> Any:  # noqa: ANN401
        return vars(self).items()


def _select_subject(wildcards: Wildcards) -> dict[str, str]:
    """Select the wildcards that say what a job computes, and so are in its key."""
    return {
        name: value
        for name, value in sorted(wildcards.items())
        if name not in _PLACEHOLDER_WILDCARDS
    }


def _evaluate(
    entries: Mapping[str, Any], wildcards: Wildcards, skipped: str
) -> Iterator[tuple[str, Any]]:
    """Yield a rule's named inputs or params, with each function's value for a job."""
    for name, value in entries.items():
        if name != skipped:
            yield name, value(wildcards) if callable(value) else value


def _is_editable(path: str) -> bool:
    return path.startswith(_EDITABLE_DIRECTORY)
