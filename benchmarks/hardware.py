"""Names the hardware that a benchmark ran on."""

import platform
import re
from pathlib import Path

from oonp.runtime import count_usable_cores

_CPU_INFO = Path("/proc/cpuinfo")
_RELEVANT_FLAGS = ("avx2", "avx512f", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8")


def describe_hardware(device: str = "cpu") -> str:
    """Return the processor's name, vector extensions and usable cores, and the GPU's name if `device` is one."""
    cpu_info = _CPU_INFO.read_text() if _CPU_INFO.exists() else ""
    name = match[1] if (match := re.search(r"model name\s*: (.+)", cpu_info)) else platform.processor()
    parts = [name or platform.machine(), *(flag for flag in _RELEVANT_FLAGS if flag in cpu_info.split())]
    parts.append(f"{count_usable_cores()} cores")
    if device != "cpu":
        import torch

        parts.append(torch.cuda.get_device_name(device))
    return ", ".join(parts)
