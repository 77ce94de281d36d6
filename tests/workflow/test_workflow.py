"""The rules' declarations, and what the workflow decides before it trains."""

import re

import pytest
from helpers import ROOT, copy_project, run_snakemake

from ensemble_boundaries_workflow.plan import create_plan

QUICK_CONFIG = ROOT / "config/quick.yaml"


def read_script_rules():
    """Return the text of each rule with a script, as a parameter of a test.

    A rule that a loop makes has the name `{rule_name}`.
    """
    parameters = []
    for path in sorted(ROOT.glob("workflow/rules/*.smk")):
        pattern = r"^( *)rule ?(\w*):\n((?:\1 +.*\n|\n)+)"
        for _, name, text in re.findall(pattern, path.read_text(), re.MULTILINE):
            if "script:" in text:
                test_id = name or f"loop in {path.name}"
                parameters.append(pytest.param(name or "{rule_name}", text, id=test_id))
    return parameters


SCRIPT_RULES = read_script_rules()


def get_directive(rule_text, directive):
    """Return the first string under a directive, or an empty one if there is none."""
    match = re.search(rf'^ +{directive}:\s+f?"(.*)"', rule_text, re.MULTILINE)
    return match[1] if match else ""


def test_every_script_belongs_to_a_rule():
    used = {get_directive(rule.values[1], "script") for rule in SCRIPT_RULES}
    scripts = ROOT.glob("workflow/scripts/*.py")
    assert used == {f"../scripts/{path.name}" for path in scripts}


@pytest.mark.parametrize(("name", "text"), SCRIPT_RULES)
def test_rule_has_own_log_and_benchmark(name, text):
    assert get_directive(text, "log").startswith(f"logs/{name}.")
    assert get_directive(text, "benchmark").startswith(f"logs/benchmarks/{name}.")


@pytest.mark.parametrize(
    ("name", "text"), [rule for rule in SCRIPT_RULES if "output:" in rule.values[1]]
)
def test_stamp_and_signature_name_own_rule_and_script(name, text):
    name_argument = "rule_name" if name == "{rule_name}" else f'"{name}"'
    script = get_directive(text, "script").removeprefix("../scripts/")
    compact_text = "".join(text.split())
    assert f"stamp=keys.stamp({name_argument})" in compact_text
    assert f'signature=keys.sign({name_argument},"{script}")' in compact_text


def test_latex_and_download_rules_are_local():
    rules = [rule.values for rule in SCRIPT_RULES]
    local_rules = {name for name, text in rules if "localrule: True" in text}
    assert {"proben1", "report_pdf", "own_table_report"} <= local_rules
    assert "train_study" not in local_rules


def test_quick_config_plans_whole_report(tmp_path):
    output = run_snakemake(tmp_path, "-n", config=QUICK_CONFIG).stdout
    assert "rule report_pdf:" in output
    assert "results/runs/quick/" in output


def test_unknown_config_key_fails_before_any_job(tmp_path):
    process = run_snakemake(tmp_path, settings=["repeets=3"], check=False)
    assert process.returncode
    assert "'repeets' was unexpected" in process.stdout
    assert "Traceback" not in process.stdout
    assert not (tmp_path / "logs").exists()


def test_unknown_dataset_error_lists_options():
    message = "contrasts.glass: the two-class sets are cancer, card,"
    with pytest.raises(SystemExit, match=message):
        create_plan({"contrasts": {"glass": {}}}, ROOT)


def test_verify_rejects_other_protocol_before_any_job(tmp_path):
    process = run_snakemake(tmp_path, "verify", config=QUICK_CONFIG, check=False)
    assert process.returncode
    assert "members is 10, not 50" in process.stdout
    assert not (tmp_path / "logs").exists()


@pytest.mark.parametrize("target", ["docs", "reference"])
def test_quick_run_cannot_be_published(tmp_path, target):
    project = copy_project(tmp_path)
    process = run_snakemake(
        project, target, root=project, config=QUICK_CONFIG, check=False
    )
    assert process.returncode
    assert "Cannot publish. This is a quick run" in process.stdout
    assert not (project / "logs").exists()


def test_format_1_config_scales_later_studies(tmp_path):
    settings = ["repeats=3", "contrasts={repeats: 6}"]
    process = run_snakemake(
        tmp_path,
        "tables",
        "-n",
        config=ROOT / "tests/format_1/config.yaml",
        settings=settings,
    )
    for study in ("leave_out", "readings", "panel"):
        last_repeats = re.findall(rf"/{study}/\w+/\w+/\d+-(\d+)", process.stdout)
        assert max(map(int, last_repeats)) == 3
