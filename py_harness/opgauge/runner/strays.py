"""Ends the programs that a worker started, such as a compiler that hangs, once the worker is gone.

They are found by a mark in their environment. A process group would do too, but would hide the workers
from the signals that a terminal or a CI runner sends.
"""

import os
import signal
from contextlib import suppress
from pathlib import Path

_MARK = "OPGAUGE_WORKER"


def mark_descendants(worker: str) -> None:
    os.environ[_MARK] = worker


def end_descendants(worker: str) -> None:
    mark = os.fsencode(f"{_MARK}={worker}")
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if mark in (process / "environ").read_bytes().split(b"\0"):
                os.kill(int(process.name), signal.SIGKILL)
