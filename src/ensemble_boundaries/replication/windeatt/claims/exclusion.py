"""W2: the effect of excluding ICS patterns on the test error."""

from dataclasses import replace

from ....datasets.panel import CLASSIC_GROUP
from ....experiments.gains import pool_gains
from ....stats.claims import Finding, Findings
from ....stats.decision_rules import DecisionRule
from ....stats.estimates import Estimate
from ....stats.margins import Margin
from ..tables.selection import select_later_recursions
from . import WINDEATT
from .evidence import (
    POOLED,
    Evidence,
    is_trained,
    make_effect_rule,
    make_exclusion_finding,
    make_ics_precondition,
    select_paper_datasets,
)

_PANEL_GROUPS_NEWEST_FIRST = (CLASSIC_GROUP, "confirming", "exploring")


@WINDEATT.register_claim(
    2,
    wording="Leaving out ICS patterns lowers the test error",
    quote="A technique that uses recursive partitioning … is also introduced, and "
    "shown to improve performance and reduce sensitivity to base classifier "
    "complexity",
    source="Abstract",
    statistic="The vote's test error with k = ∞ less that with the finite k, averaged "
    "along the chains. The paper claims no size, so we gave the main test the smallest "
    "of its sets' margins. The paper names no baseline either, and we take k = ∞.",
    unit="points",
)
def evaluate_exclusion_gain(evidence: Evidence, margin: Margin) -> Findings:
    """Test W2: a finite k gives a lower test error than the control with k = ∞.

    Parameters
    ----------
    evidence : Evidence
        `contrasts`, `designs`, `leave_out` and `panel` are read.
    margin : Margin
        Margin per data set and for the panel, in percentage points.

    Yields
    ------
    Finding
        The pooled main test, its supporting tests, then the tests on the basis "panel".
    """
    yield _make_pooled_finding(evidence, margin)
    yield from _iter_chain_findings(evidence, margin)
    yield from _iter_grouped_duplicates_findings(evidence, margin)
    yield from _iter_k_findings(evidence, margin)
    yield from _iter_panel_findings(evidence, margin)


def _make_pooled_finding(evidence: Evidence, margin: Margin) -> Finding:
    """Make the main test, from all trained ensembles of Windeatt's chains."""
    chain_rows = select_later_recursions(evidence.contrasts, "chain")
    rows = select_paper_datasets(chain_rows[is_trained(chain_rows)])
    rule = make_effect_rule(margin, POOLED)
    finding = make_exclusion_finding(rows, rule, POOLED, "chain")
    return replace(finding, main=True, rows={"contrasts": rows})


def _iter_chain_findings(evidence: Evidence, margin: Margin) -> Findings:
    """Test each chain on its trained, most complex and undertrained ensembles."""
    for chain in evidence.iter_chains():
        trained_mask = is_trained(chain.rows)
        rows_by_topic = {
            "chain": chain.rows[trained_mask],
            "highest complexity": chain.highest_complexity_rows,
            "barely trained": chain.rows[~trained_mask],
        }
        rule = make_effect_rule(margin, chain.dataset)
        for topic, rows in rows_by_topic.items():
            if not rows.empty:
                part = chain.format_part(topic)
                yield make_exclusion_finding(rows, rule, chain.dataset, part, topic)


def _iter_grouped_duplicates_findings(evidence: Evidence, margin: Margin) -> Findings:
    """Test the chains whose splits keep duplicate rows on the same side."""
    chain_rows = select_later_recursions(evidence.contrasts, "copies_together")
    for dataset, rows in chain_rows[is_trained(chain_rows)].groupby("dataset"):
        rule = make_effect_rule(margin, dataset)
        yield make_exclusion_finding(
            rows, rule, dataset, "copies together", topic="copies"
        )


def _iter_k_findings(evidence: Evidence, margin: Margin) -> Findings:
    """Test each k > 1 of the ICS strategy in `leave_out`, without label noise."""
    gains = evidence.leave_out.query("noise == 0 and left_out == 'ics' and k > 1")
    for row in gains.itertuples():
        yield Finding(
            f"k = {row.k:g}",
            Estimate.from_row(row),
            make_effect_rule(margin, "gaussian"),
            "gaussian",
            precondition=make_ics_precondition(Estimate(100 * row.shared_out)),
        )


def _iter_panel_findings(evidence: Evidence, margin: Margin) -> Findings:
    """Test each panel group without label noise. The newest is the main test."""
    gains = evidence.panel.query("method == 'ics' and noise == 0")
    available_groups = [
        group for group in _PANEL_GROUPS_NEWEST_FIRST if group in set(gains.half)
    ]
    for group, rows in gains.groupby("half"):
        pooled_gain = pool_gains(rows)
        ics_percent = Estimate(100 * rows.ics_fraction.mean())
        yield Finding(
            f"{group} sets",
            pooled_gain.over_datasets,
            DecisionRule("above", 0, margin.get_value_for("panel")),
            basis="panel",
            precondition=make_ics_precondition(ics_percent),
            rerun_estimate=pooled_gain.over_splits,
            main=group == available_groups[0],
            rows={"panel": rows},
        )
