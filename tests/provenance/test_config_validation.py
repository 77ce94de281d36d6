"""Tests of config validation and comparison."""

import pytest
import yaml
from helpers import CONFIG_SCHEMA, ROOT

from ensemble_boundaries.provenance.config_validation import (
    PROTOCOL_SECTIONS,
    check_protocol,
    find_changed_margins,
    find_config_differences,
    validate_config,
    validate_margins,
)
from ensemble_boundaries.utils.errors import InputError

DEFAULT_CONFIG = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name
)
def test_bundled_configs_are_valid(path):
    config = yaml.safe_load(path.read_bytes())
    assert validate_config(config, CONFIG_SCHEMA) == config


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("repeets: 3", "config: .*'repeets' was unexpected"),
        ("gaussian: {tests: 3}", "gaussian: .*'tests' was unexpected"),
        ("members: 50.0", "members: 50.0 is not of type 'integer'"),
        ("members: true", "members: True is not"),
        ("members: 501", "members: 501 is greater than the maximum of 500"),
        ("training: none", r"training: 'none' is not one of \['run', 'published'\]"),
        ("margins: {W1: -1}", "margins.W1: -1 is less than the minimum of 0"),
        ("margins: {W1: .nan}", "margins.W1: nan is not of type 'number'"),
        ("margins: {W2: {panel: big}}", "margins.W2.panel: 'big' is not of type"),
        ("name: ../up", "name: '../up' does not match"),
        (
            "experiments: {cancer_epochs: {k: [2, 1]}}",
            "k.1: 1 is less than the minimum of 2",
        ),
        ("experiments: {cancer_epochs: {k: [2, 2]}}", "non-unique"),
        ("contrasts: {card: {hidden: [0]}}", "contrasts.card.hidden.0: 0 is less"),
        (
            "contrasts: {card: {epoch: [2, 1]}}",
            "contrasts.card: .*'epoch' was unexpected",
        ),
    ],
)
def test_invalid_setting_error_names_path_and_constraint(config, message):
    with pytest.raises(InputError, match=message):
        validate_config(yaml.safe_load(config), CONFIG_SCHEMA)


def test_numeric_strings_are_converted():
    config = validate_config(
        {"experiments": {"cancer_epochs": {"k": ["2", "inf"]}}}, CONFIG_SCHEMA
    )
    assert config["experiments"]["cancer_epochs"]["k"] == [2, "inf"]
    config = validate_config({"readings": {"share": "0.5"}}, CONFIG_SCHEMA)
    assert config["readings"]["share"] == 0.5
    margins = {"W1": "1e-3", "W2": {"panel": "2"}}
    assert validate_config({"margins": margins}, CONFIG_SCHEMA) == {
        "margins": {"W1": 0.001, "W2": {"panel": 2}}
    }


@pytest.mark.parametrize(
    ("margins", "message"),
    [
        ({"W4": 1}, "margins.W4: the claims are W1, W2, W3, W4a"),
        ({"W1": {"cancer": 1}}, "margins.W1: give one number, not {"),
        ({"T2": {"networks": 1}}, "margins.T2: .* under assumptions, networks"),
        ({"T2": {"assumptions": 1, "networks": 1, "network": 1}}, "margins.T2"),
    ],
)
def test_unused_margin_is_rejected(margins, message):
    with pytest.raises(InputError, match=message):
        validate_margins(margins, DEFAULT_CONFIG["margins"])


def test_changed_margins_are_compared_by_value():
    margins = DEFAULT_CONFIG["margins"] | {"W1": 1.0, "W2": 0.2, "T8": 3, "W20": 1}
    assert find_changed_margins({"margins": margins}, DEFAULT_CONFIG) == ["W2", "T8"]


def test_added_empty_section_is_a_difference():
    config = DEFAULT_CONFIG | {"contrasts": DEFAULT_CONFIG["contrasts"] | {"card": {}}}
    (difference,) = find_config_differences(config, DEFAULT_CONFIG, PROTOCOL_SECTIONS)
    assert str(difference) == "contrasts.card is {}, not absent"


def test_check_protocol_ignores_other_settings():
    reference = {"name": "paper", "seed": 1, "gaussian": {"train": 400}}
    check_protocol(
        reference | {"name": "mine", "seed": 2, "proben1_source": "packaged"}, reference
    )
    with pytest.raises(InputError, match=r"gaussian\.train is 40, not 400"):
        check_protocol(reference | {"gaussian": {"train": 40}}, reference)
