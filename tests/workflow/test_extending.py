"""Data sets beyond the default ones.

test_quick_run.py applies the recipes of docs/extending.md.
"""

import json
import re

import pandas as pd
from extending_helpers import add_synthetic_proben1
from helpers import ROOT, copy_project, extract_pdf_text, run_snakemake


def test_contrasts_reject_three_class_table(tmp_path):
    rows = "".join(f"{n % 7},{'abc'[n % 3]}\n" for n in range(30))
    (tmp_path / "three.csv").write_text(f"x,y\n{rows}")
    settings = ["own_tables={a: {path: three.csv}}", "contrasts={a: {}}"]
    plan = run_snakemake(
        tmp_path, "results/tables/contrasts.csv", "-n", settings=settings
    )
    # The other data sets need not be trained.
    target = re.search(r"results/runs/tiny/contrasts/a/\w+/[\d-]+\.csv", plan.stdout)[0]
    process = run_snakemake(tmp_path, target, settings=settings, check=False)
    assert process.returncode
    assert "contrasts.a needs two classes, but its table has 3" in process.stdout


def test_multiclass_target_builds_table_and_figure(tmp_path):
    project = copy_project(tmp_path)
    mirror = add_synthetic_proben1(project, ["glass", "soybean", "thyroid"])
    settings = [f"proben1_source={json.dumps(str(mirror))}", "multiclass={repeats: 3}"]
    env = {"PYTHONPATH": str(project / "src")}
    run_snakemake(project, "multiclass", root=project, env=env, settings=settings)
    table = pd.read_csv(project / "results/tables/multiclass.csv").query(
        "measure == 'error'"
    )
    stored = pd.read_csv(ROOT / "tests/format_3/tables/multiclass.csv")
    assert set(stored.columns) <= set(table.columns)
    errors = table.pivot(index="dataset", columns="method", values="estimate")
    assert errors.index.tolist() == ["glass", "soybean", "thyroid"]
    assert errors.columns.tolist() == ["bagging", "ics", "infinite", "single"]
    assert (errors.ics < 10).all()
    assert "Soybean" in extract_pdf_text(project / "figures/multiclass.pdf")
