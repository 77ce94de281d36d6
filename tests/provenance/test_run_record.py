"""Tests of the checks before publishing a run."""

import subprocess

import pytest
import yaml
from helpers import GIT_INIT_COMMANDS, copy_project

from ensemble_boundaries.provenance.run_record import check_publishable
from ensemble_boundaries.utils.errors import InputError


@pytest.fixture(params=["clone", "archive"])
def project(request, tmp_path):
    copy_project(tmp_path)
    if request.param == "clone":
        for command in GIT_INIT_COMMANDS:
            subprocess.run(command, cwd=tmp_path, check=True)
    return tmp_path


def test_check_publishable_requires_committed_config(project):
    config_path = project / "config/config.yaml"
    config = yaml.safe_load(config_path.read_bytes())
    check_publishable(config | {"name": "mine", "proben1_source": "packaged"}, project)
    for override, message in (
        ({"members": 10}, "quick run"),
        ({"members": 60}, "members is 60"),
        ({"training": "published"}, "nothing is trained"),
        ({"margins": config["margins"] | {"W1": 3}}, "margins.W1 is 3, not 1"),
        ({"seed": 7}, "seed is 7"),
        ({"own_tables": {"private": {"path": "p.csv"}}}, "own_tables.private"),
    ):
        with pytest.raises(InputError, match=message):
            check_publishable(config | override, project)
    config_path.write_text(yaml.safe_dump(config | {"members": 60}))
    with pytest.raises(InputError, match=r"config\.yaml|members is 60"):
        check_publishable(config | {"members": 60}, project)
