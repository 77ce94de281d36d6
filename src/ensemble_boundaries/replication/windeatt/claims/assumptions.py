"""Tests of W1, W2 and W6 under each named reading of the paper."""

import pandas as pd

from ....experiments.gains import estimate_excess_error, select_finite_k
from ....stats.claims import Finding, compute_bonferroni_level
from ....stats.margins import Margins
from ..studies.readings import NAMED_READINGS
from ..tables.selection import select_later_recursions
from .evidence import Evidence, is_trained, make_effect_rule, make_exclusion_finding
from .subsets import make_accuracy_finding, make_size_finding, select_first_recursion

_ACCURACY_CLAIM_BY_SUBSET = {"first": "W6a", "second": "W6b"}
_SIZE_CLAIM_BY_SUBSET = {"first": "W6c", "second": "W6d"}


def build_assumptions_table(
    evidence: Evidence, margins: Margins, variants_over: str
) -> pd.DataFrame:
    """Compute the verdicts on W1, W2 and W6 under each named reading.

    The intervals are Bonferroni-corrected within each pair of claim and reading.

    Parameters
    ----------
    evidence : Evidence
        Only `contrasts` is read.
    margins : Margins
        The entries W2 and W6a to W6d are read.
    variants_over : {"setting", "chains"}
        The config value `contrasts.variants_over`: whether the readings ran at one
        setting or along whole chains.

    Returns
    -------
    DataFrame
        One `VerdictRow` per test, plus the columns `claim` and `variant` (the reading).
    """
    study = "chain" if variants_over == "chains" else "setting"
    records = []
    for reading in NAMED_READINGS:
        findings_by_claim = _collect_findings(evidence, margins, study, reading)
        for claim, findings in findings_by_claim.items():
            level = compute_bonferroni_level(len(findings))
            for finding in findings:
                verdict_row = finding.to_verdict_row(level)
                records.append({**verdict_row, "claim": claim, "variant": reading})
    return pd.DataFrame(records)


def _collect_findings(
    evidence: Evidence, margins: Margins, study: str, reading: str
) -> dict[str, list[Finding]]:
    """Return the findings on every data set under `reading`, keyed by claim."""
    findings: dict[str, list[Finding]] = {"W1": [], "W2": [], "W6": []}
    for dataset, rows in evidence.contrasts.groupby("dataset"):
        # Here W1 only requires a non-negligible gain, so it uses the margin of W2.
        rule = make_effect_rule(margins.get_margin("W2"), dataset)
        later_rows = select_later_recursions(rows, study, reading)
        trained_rows = later_rows[is_trained(later_rows)]

        vote_gain = estimate_excess_error(select_finite_k(trained_rows), "test_base")
        findings["W1"].append(
            Finding("gain from combining", vote_gain, rule, dataset, topic="combining")
        )
        findings["W2"].append(
            make_exclusion_finding(
                trained_rows, rule, dataset, "gain from leaving out", "leaving out"
            )
        )
        first_rows = select_first_recursion(rows, reading)
        for subset in ("first", "second"):
            margin = margins.get_margin(_ACCURACY_CLAIM_BY_SUBSET[subset])
            findings["W6"].append(
                make_accuracy_finding(first_rows, subset, margin, dataset)
            )
            if dataset == "gaussian":
                margin = margins.get_margin(_SIZE_CLAIM_BY_SUBSET[subset])
                findings["W6"].append(make_size_finding(first_rows, subset, margin))
    return findings
