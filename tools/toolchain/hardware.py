"""Describes this machine's CPU, accelerators and drivers in one line, for each test's cache key."""

import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

# PCI's classes for displays and for accelerators. A TPU has neither, so it goes by its maker.
ACCELERATOR_CLASSES = ("0x03", "0x12")
NVIDIA_VENDOR, GOOGLE_VENDOR = "0x10de", "0x1ae0"


def cpu(root: Path) -> str:
    first_core = (root / "proc/cpuinfo").read_text().partition("\n\n")[0]
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", first_core, re.MULTILINE))
    features = " ".join(fields.get(name, "") for name in ("cpu family", "model", "cache size", "flags"))
    digest = hashlib.sha256(features.encode()).hexdigest()[:12]
    # Kernels split their work by the number of cores.
    return f"{fields.get('model name')} x{len(os.sched_getaffinity(0))} features {digest}"


def accelerators(root: Path) -> list[str]:
    found = []
    for device in sorted(root.glob("sys/bus/pci/devices/*")):
        kind, vendor, model = ((device / name).read_text().strip() for name in ("class", "vendor", "device"))
        if kind.startswith(ACCELERATOR_CLASSES) or vendor == GOOGLE_VENDOR:
            driver = device / "driver/module/version"
            # A driver that comes with the kernel has no version of its own.
            version = driver.read_text().strip() if driver.exists() else os.uname().release
            found.append(f"{'NVIDIA' if vendor == NVIDIA_VENDOR else vendor} {model} driver {version}")
    return found


def nvidia_gpus() -> list[str]:
    """Under WSL and in some containers, a GPU is on no PCI bus."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    result = subprocess.run(query, capture_output=True, text=True)
    return [] if result.returncode else [f"NVIDIA: {line}" for line in result.stdout.splitlines()]


def describe(root: Path) -> str:
    return "; ".join([cpu(root), *accelerators(root), *nvidia_gpus()])


if __name__ == "__main__":
    print(describe(Path("/")))
