"""Unit tests of `analyse`. tests/workflow/test_own_table.py runs it end to end."""

from ensemble_boundaries.cli.analyse import _reserve_results_name


def test_tables_with_same_stem_get_distinct_stable_names(tmp_path):
    def reserve_names():
        return [
            _reserve_results_name(tmp_path / path, tmp_path / "results", dry_run=False)
            for path in ("a/data.csv", "b/data.csv", "a/data.tsv")
        ]

    names = reserve_names()
    assert names[0] == "data"
    assert len(set(names)) == 3
    assert reserve_names() == names
