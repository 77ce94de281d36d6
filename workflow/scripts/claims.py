"""Judge every claim of both papers."""

import pandas as pd

from ensemble_boundaries.provenance.verdict_record import build_verdict_record
from ensemble_boundaries.replication.tumer_ghosh.claims import TUMER_GHOSH
from ensemble_boundaries.replication.tumer_ghosh.claims.evidence import (
    Evidence as TheoryEvidence,
)
from ensemble_boundaries.replication.windeatt.claims import WINDEATT
from ensemble_boundaries.replication.windeatt.claims.assumptions import (
    build_assumptions_table,
)
from ensemble_boundaries.replication.windeatt.claims.by_reading import (
    build_by_reading_checks_table,
    build_by_reading_table,
)
from ensemble_boundaries.replication.windeatt.claims.evidence import (
    Evidence as WindeattEvidence,
)
from ensemble_boundaries.stats.claims import (
    PUBLIC_COLUMNS,
    RULE_COLUMNS,
    build_verdicts_table,
    list_source_rows,
)
from ensemble_boundaries.stats.margins import Margins
from ensemble_boundaries_workflow.job import run_job
from ensemble_boundaries_workflow.signatures import STAMP_INPUT

COLUMNS_WITH_RULES = [*PUBLIC_COLUMNS, *RULE_COLUMNS]
NOTE_COLUMNS = ["marginal", "precondition"]
# `trace` reads or cites these, and so checks them as it does the inputs.
TRACED_OUTPUTS = ["findings", "by_reading", "claim_rules"]

with run_job(snakemake) as job:
    windeatt_evidence = job.read_fields(WindeattEvidence, designs=job.params.designs)
    theory_evidence = TheoryEvidence(
        job.read("theory_checks"),
        job.read("theory_curves"),
        job.read("boundaries"),
        job.params.circle,
    )
    margins = Margins(job.params.margins)
    findings = pd.concat(
        [
            WINDEATT.build_findings_table(windeatt_evidence, margins),
            TUMER_GHOSH.build_findings_table(theory_evidence, margins),
        ]
    )
    assumptions = build_assumptions_table(
        windeatt_evidence, margins, job.params.variants_over
    )
    job.write(
        findings=findings.drop(columns="rows"),
        readings=assumptions,
        by_reading=build_by_reading_table(windeatt_evidence, margins),
        by_reading_checks=build_by_reading_checks_table(windeatt_evidence, margins),
        verdicts=build_verdicts_table(findings),
        claims=findings[PUBLIC_COLUMNS],
        claim_rules=findings[
            [*COLUMNS_WITH_RULES, "basis", "lettered", "main", *NOTE_COLUMNS]
        ],
        assumptions=assumptions[[*COLUMNS_WITH_RULES, "variant", *NOTE_COLUMNS]],
    )

    table_paths = dict(job.input.items())
    del table_paths[STAMP_INPUT]
    for name in TRACED_OUTPUTS:
        table_paths[name] = job.drafts[name]
    tests = list_source_rows(findings)
    job.write(source_rows=build_verdict_record(job.params.origin, tests, table_paths))
