"""Installs one layer of the toolchain for tools/env. Runs on the machine's own python3."""

from __future__ import annotations

import fcntl
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
PINS = HERE / "pins"
OLDEST_PYTHON = (3, 10)
OLDEST_GLIBC = (2, 28)

Run = Callable[..., None]


class InstallError(Exception):
    """A failure that one line explains."""


def run_step(log: Path, lock: int, step: str, *command: str | Path) -> None:
    # The child inherits the lock, so that a second installer also waits for the orphans of a killed one.
    with log.open("a") as output:
        result = subprocess.run(command, stdout=output, stderr=output, pass_fds=[lock])
    if result.returncode:
        raise InstallError(f"could not {step}; details are in {log}")


def install_conda(run: Run, prefix: Path) -> None:
    with tempfile.TemporaryDirectory() as bootstrap:
        python = Path(bootstrap, "bin", "python")
        run("make a venv (is python3-venv installed?)", sys.executable, "-E", "-m", "venv", bootstrap)
        run(
            "download from PyPI (is the network up?)",
            *(python, "-E", "-m", "pip", "install", "--retries=2"),
            *("--require-hashes", "-r", PINS / "bootstrap.lock"),
        )
        run(
            "download from conda-forge (is the network up?)",
            *(python, "-E", HERE / "conda_packages.py", PINS / "conda.lock", prefix),
        )


def install_wheels(run: Run, name: str, prefix: Path, conda: Path) -> None:
    uv, python = conda / "bin" / "uv", conda / "bin" / "python"
    destination: tuple[str | Path, ...] = ("--python", python, "--target", prefix)
    if name == "python":
        run("make a venv", uv, "venv", "--no-project", "--python", python, prefix)
        destination = ("--python", prefix / "bin" / "python")
    run(
        "download from PyPI (is the network up?)",
        *(uv, "pip", "install", *destination, "--compile-bytecode", "--no-deps"),
        *("--require-hashes", "-r", PINS / f"{name}.lock"),
    )


def check_machine() -> None:
    if sys.version_info < OLDEST_PYTHON:
        raise InstallError(f"python3 must be 3.10 or newer, not {platform.python_version()}")
    glibc = platform.libc_ver()[1]
    if tuple(map(int, glibc.split(".")[:2])) < OLDEST_GLIBC:
        raise InstallError(f"glibc must be 2.28 or newer, not {glibc}")


def install(name: str, prefix: Path, conda: Path) -> None:
    """Installs in place, since the packages record their own path; `.complete` marks a usable layer."""
    check_machine()
    prefix.parent.mkdir(parents=True, exist_ok=True)
    complete, log = prefix / ".complete", prefix.with_suffix(".log")
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if complete.exists():
            return
        print(f"tools/env: installing {prefix}", flush=True)
        if prefix.exists():
            shutil.rmtree(prefix)
        log.write_text("")
        run = partial(run_step, log, lock.fileno())
        if name == "conda":
            install_conda(run, prefix)
        else:
            install_wheels(run, name, prefix, conda)
        complete.touch()


if __name__ == "__main__":
    try:
        install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
    except (InstallError, OSError) as error:
        print(f"tools/env: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
