import pytest

from ensemble_boundaries.stats.margins import Margin, Margins
from ensemble_boundaries.utils.errors import InputError


def test_scalar_margin_applies_to_every_kind():
    margin = Margins({"W1": 0.5}).get_margin("W1")
    assert margin.value == 0.5
    assert margin.get_value_for("cancer") == 0.5


def test_mapping_margin_is_selected_by_kind():
    margin = Margin("W2", {"cancer": 0.5, "pooled": 0.2})
    assert margin.get_value_for("pooled") == 0.2


def test_mapping_instead_of_scalar_raises():
    margin = Margin("W1", {"cancer": 1})
    with pytest.raises(InputError, match=r"margins\.W1 must be one number.*cancer"):
        _ = margin.value


def test_missing_kind_raises():
    margin = Margin("W2", {"cancer": 1})
    with pytest.raises(InputError, match=r"margins\.W2\.panel is missing"):
        margin.get_value_for("panel")


def test_missing_claim_raises():
    with pytest.raises(InputError, match="W2 has no margin"):
        Margins({"W1": 1}).get_margin("W2")
