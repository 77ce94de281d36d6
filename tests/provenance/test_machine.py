"""Tests of the processor description and the platform check."""

import platform

import pytest

from ensemble_boundaries.provenance.machine import check_platform, describe_processor


def test_description_distinguishes_processors_with_same_name(tmp_path):
    def describe_cpuinfo(family=25, model=1, flags="fpu sse2 avx2"):
        (tmp_path / "cpuinfo").write_text(
            f"cpu family\t: {family}\n"
            f"model\t\t: {model}\n"
            "model name\t: EPYC\n"
            f"flags\t\t: {flags}\n"
        )
        return describe_processor(tmp_path / "cpuinfo")

    baseline = describe_cpuinfo()
    assert baseline == "EPYC, cpu family 25, model 1; sse2 avx2"
    variants = {
        describe_cpuinfo(family=26),
        describe_cpuinfo(model=2),
        describe_cpuinfo(flags="avx512f"),
    }
    assert len(variants - {baseline}) == 3


@pytest.mark.parametrize(
    ("system", "machine"), [("Windows", "AMD64"), ("Darwin", "x86_64")]
)
def test_unsupported_platform_exits_with_message(monkeypatch, system, machine):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    message = f"^This needs Linux .*, not {system} {machine}.$"
    with pytest.raises(SystemExit, match=message):
        check_platform()
