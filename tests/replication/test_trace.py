"""Tests that `trace` names the functions that build each table."""

import pandas as pd
from helpers import ROOT

from ensemble_boundaries.provenance.run_record import read_reference_record
from ensemble_boundaries.replication.trace import TABLE_BUILDERS, locate_function
from ensemble_boundaries.replication.windeatt.studies.registry import build_all_studies


def test_table_builders_exist():
    for builders in TABLE_BUILDERS.values():
        for builder in builders:
            file, function = builder.split(":")
            assert locate_function(f"replication/{file}", function).startswith(function)


def test_table_builders_cover_published_verdicts():
    verdicts = pd.read_csv(ROOT / "data/reference/verdicts.csv")
    table_names = set(verdicts.tables.dropna().str.split().explode())
    assert table_names <= set(TABLE_BUILDERS)


def test_table_builders_match_table_specs():
    config = read_reference_record(ROOT)["config"]
    expected = {}
    for study in build_all_studies(config, []):
        spec = study.get_table_spec()
        path = spec.module.removeprefix("replication.").replace(".", "/")
        for name in set(spec.names) & set(TABLE_BUILDERS):
            expected[name] = [f"{path}.py:{spec.function}"]
    windeatt_builders = {
        name: builders
        for name, builders in TABLE_BUILDERS.items()
        if builders[0].startswith("windeatt/")
    }
    assert windeatt_builders == expected
