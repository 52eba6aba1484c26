"""Ends a worker, and the programs that it started, when its parent says so or is gone.

This file runs as a program of its own, the warden, since a parent that is killed can end nothing. The worker
joins the warden's process group. A program that leaves the group is found by a mark in its environment.
"""

import os
import signal
import sys
from contextlib import suppress

MARK = "OPGAUGE_WARDEN"


def _end_marked_programs() -> None:
    mark = f"{MARK}={os.getpid()}".encode()
    for process in os.listdir("/proc") if os.path.isdir("/proc") else ():
        with suppress(OSError, ValueError), open(f"/proc/{int(process)}/environ", "rb") as environment:
            if mark in environment.read().split(b"\0"):
                os.kill(int(process), signal.SIGKILL)


if __name__ == "__main__":
    sys.stdin.buffer.read(1)
    _end_marked_programs()
    os.killpg(0, signal.SIGKILL)
