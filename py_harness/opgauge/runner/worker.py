"""One worker process, as its parent sees it."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import cloudpickle

from opgauge.runner import strays
from opgauge.runner.serving import Death

# Unlike multiprocessing's start, this does not run the caller's main script again.
_PROGRAM = (
    "import sys; descriptor, *sys.path[:] = sys.argv[1:]; del sys.argv[1:];"
    " from opgauge.runner.serving import serve; serve(int(descriptor))"
)
_LAST_WORDS = 400
_EXIT_ALLOWANCE = 5.0
# Half of what Linux allows by default. Counting them takes milliseconds.
_MOST_MAPPINGS, _SECONDS_BETWEEN_INSPECTIONS = 2**15, 1.0
_SIGNAL_NAMES = {number.value: number.name for number in signal.Signals}

# OpenBLAS's idle threads spin for 2 to this power of cycles after each call. The default is 26 or more.
_DEFAULTS = {"OPENBLAS_THREAD_TIMEOUT": "12"}


class Worker:
    """It has a process group of its own, so a signal from the terminal is never taken for a crash."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self._log = tempfile.TemporaryFile("a+b", prefix="opgauge-")  # noqa: SIM115
        self._warden = subprocess.Popen(
            [sys.executable, "-I", "-S", strays.__file__],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            process_group=0,
        )
        self.connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-u", "-c", _PROGRAM, str(theirs.fileno()), *map(str, sys.path)],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                env={**_DEFAULTS, **os.environ, **settings, strays.MARK: str(self._warden.pid)},
                pass_fds=[theirs.fileno()],
                process_group=self._warden.pid,
            )
        self._asked_at = self._timeout = self._inspected_at = 0.0

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def is_worn_out(self) -> bool:
        """TensorFlow never unmaps a kernel, and past Linux's limit on mappings nothing more compiles."""
        if time.monotonic() - self._inspected_at < _SECONDS_BETWEEN_INSPECTIONS:
            return False
        self._inspected_at = time.monotonic()
        try:
            return Path(f"/proc/{self._process.pid}/maps").read_bytes().count(b"\n") > _MOST_MAPPINGS
        except OSError:  # Another system, or the worker has ended.
            return False

    @property
    def seconds_since_asked(self) -> float:
        return time.monotonic() - self._asked_at

    def ask(self, request: object, timeout: float) -> None:
        message = cloudpickle.dumps(request)
        with suppress(OSError):  # It has died, which `answer` will say.
            self.connection.send_bytes(message)
        self._asked_at, self._timeout = time.monotonic(), timeout

    @property
    def has_answer(self) -> bool:
        return self.connection.poll() or not self.is_alive or self.seconds_since_asked > self._timeout

    def answer(self) -> Any:
        """Once it `has_answer`: the reply, or a Death."""
        if self.connection.poll():
            with suppress(EOFError, OSError):
                return pickle.loads(self.connection.recv_bytes())
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_EXIT_ALLOWANCE)
        if self.is_alive:
            return Death("timeout", f"no result after {self._timeout:g} s")
        return Death("crash", f"the engine died with {self.ending()}\n{self.log_tail(_LAST_WORDS)}".strip())

    def ending(self) -> str:
        code = self._process.returncode
        return _SIGNAL_NAMES.get(-code, f"signal {-code}") if code < 0 else f"exit status {code}"

    def log_tail(self, size: int) -> str:
        """The end of what it wrote to its standard output and error, from Python or from native code."""
        start = max(0, os.fstat(self._log.fileno()).st_size - size)
        return os.pread(self._log.fileno(), size, start).decode(errors="replace").strip()

    def end(self) -> None:
        self._process.kill()
        self._warden.communicate(b"\n")
        self._process.wait()
        self.connection.close()
        self._log.close()
