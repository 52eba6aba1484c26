"""Rewrites pins/NAME.lock from pins/NAME.in.

usage: tools/env python tools/toolchain/lock.py NAME...
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PINS = HERE / "pins"


def lock_command(name: str) -> list[str | Path]:
    source = PINS / f"{name}.in"
    if name == "conda":
        with_rattler = ["uv", "run", "--no-project", "--with-requirements", str(PINS / "bootstrap.in")]
        return [*with_rattler, HERE / "conda_packages.py", source]
    command: list[str | Path] = ["uv", "pip", "compile", source, "--quiet", "--generate-hashes"]
    command += ["--no-header", "--no-annotate", "--python", sys.executable]
    command += ["--python-platform", "x86_64-manylinux_2_28"]
    if name not in ("bootstrap", "python"):
        # An extra lies on top of the Python layer: it agrees with that, and holds only what that lacks.
        base = PINS / "python.lock"
        command += ["--constraints", base]
        for package in re.findall(r"^(\S+)==", base.read_text(), re.MULTILINE):
            command += ["--no-emit-package", package]
    return command


if __name__ == "__main__":
    for name in sys.argv[1:]:
        (PINS / f"{name}.lock").write_bytes(subprocess.check_output(lock_command(name)))
