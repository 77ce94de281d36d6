"""Platform check, and identification of the processor."""

import platform
import re
import subprocess
import sys
from pathlib import Path

_SUPPORTED_PLATFORMS = {("Linux", "x86_64"), ("Linux", "aarch64"), ("Darwin", "arm64")}
_IDENTIFYING_FIELDS = (
    "model name",
    "cpu family",
    "model",
    "CPU implementer",
    "CPU part",
)
_FIELD_PATTERN = re.compile(r"^(.*?)\t*: (.*)", re.MULTILINE)
_VECTOR_EXTENSION_PATTERN = re.compile(r"\b(?:s?sse|avx|fma|amx|asimd|sve)\w*")


def check_platform() -> None:
    """Exit with a message if the operating system or architecture is unsupported."""
    system = platform.system()
    machine = platform.machine()
    if (system, machine) not in _SUPPORTED_PLATFORMS:
        requirement = "Linux (on Windows, WSL 2) or a Mac with Apple silicon"
        sys.exit(f"This needs {requirement}, not {system} {machine}.")


def describe_processor(cpuinfo_path: Path = Path("/proc/cpuinfo")) -> str:
    """Describe the processor by its name, model numbers and vector extensions.

    The name alone is ambiguous: virtual machines report one name for many processors,
    which may round differently.

    Parameters
    ----------
    cpuinfo_path : Path, default="/proc/cpuinfo"
        If it does not exist, as on macOS, only the name from `sysctl` is returned.

    Returns
    -------
    str
    """
    if not cpuinfo_path.exists():
        return _read_mac_processor_name()
    fields = dict(_FIELD_PATTERN.findall(cpuinfo_path.read_text()))
    parts = [f"{name} {fields[name]}" for name in _IDENTIFYING_FIELDS if name in fields]
    identity = ", ".join(parts).removeprefix("model name ")
    # x86 names this field "flags", and Arm names it "Features".
    flags = fields.get("flags", fields.get("Features", ""))
    extensions = " ".join(_VECTOR_EXTENSION_PATTERN.findall(flags))
    return f"{identity}; {extensions}"


def _read_mac_processor_name() -> str:
    command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
    return subprocess.check_output(command, text=True).strip()
