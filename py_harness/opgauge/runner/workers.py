"""Worker processes, each with an engine of its own, that may crash or hang without ending the run."""

import gc
import multiprocessing
import os
import signal
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

import pebble

from opgauge.cases.call import Feature
from opgauge.engines.base import Engine
from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.results.model import Environment
from opgauge.runner.environment import environment_of
from opgauge.runner.strays import end_descendants, mark_descendants

type Task[T] = Callable[[Engine], T]

DEFAULT_TIMEOUT = 30.0
_START_TIMEOUT = 600.0
_LOG_TAIL = 400


@dataclass(frozen=True)
class Death:
    """How a task took its worker with it."""

    kind: Literal["crash", "timeout"]
    message: str


class Workers:
    """Entering starts the first `tasks` workers side by side; the others start when there is work."""

    environment: Environment
    features: frozenset[Feature]

    def __init__(
        self, spec: EngineSpec, jobs: int | None = None, timeout: float = DEFAULT_TIMEOUT, tasks: int = 1
    ) -> None:
        self._timeout, self._tasks = timeout, tasks
        self._logs = tempfile.TemporaryDirectory(prefix="opgauge-")
        accelerators = _visible_gpus() if spec.backend == "gpu" else []
        usual = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        count = jobs or (usual if spec.backend == "cpu" else len(accelerators) or 1)
        self._slots = [
            _Slot(spec, Path(self._logs.name, str(number)), _gpu_settings(accelerators, number))
            for number in range(count)
        ]

    def __enter__(self) -> Self:
        for slot in self._slots[: self._tasks]:
            slot.start()
        return self

    def __exit__(self, *exception: object) -> None:
        for slot in self._slots:
            slot.stop()
        for slot in self._slots:
            slot.join()
        self._logs.cleanup()

    def wait_for_engine(self) -> None:
        """Sets `environment` and `features`, or says why the engine cannot start."""
        self.environment, self.features = self._slots[0].greeting()

    def results[K: Task[Any]](self, queue: deque[K]) -> Iterator[tuple[K, Any]]:
        """Yields each task with its result or its Death. The caller may add to the queue meanwhile."""
        running: dict[Future[Any], tuple[_Slot, K | None]] = {}
        idle = deque(self._slots)
        while queue or any(task for _, task in running.values()):
            starting = sum(task is None for _, task in running.values())
            for slot in sorted(idle, key=lambda slot: not slot.is_ready):
                if slot.is_ready and queue:
                    task = queue.popleft()
                    running[slot.submit(task, self._timeout)] = slot, task
                elif not slot.is_ready and starting < len(queue):
                    running[slot.start()], starting = (slot, None), starting + 1
                else:
                    continue
                idle.remove(slot)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                slot, finished = running.pop(future)
                idle.append(slot)
                if finished is None:
                    slot.greeting()
                else:
                    yield finished, slot.outcome(future, self._timeout)


class _Slot:
    """One worker at a time. Starting the engine is a task of its own, so no case's time limit pays for it."""

    def __init__(self, spec: EngineSpec, log: Path, settings: Mapping[str, str]) -> None:
        self._spec, self._log, self._settings = spec, log, settings
        self._pool: pebble.ProcessPool | None = None
        self._greeting: Future[Any] | None = None
        self.is_ready = False

    def start(self) -> Future[Any]:
        if self._pool is None:
            context: Any = multiprocessing.get_context("spawn")
            self._pool = pebble.ProcessPool(1, 0, _prepare, [self._log, self._settings], context)
        if self._greeting is None:
            self._greeting = self._pool.schedule(_greet, [self._spec], timeout=_START_TIMEOUT)
        return self._greeting

    def greeting(self) -> tuple[Environment, frozenset[Feature]]:
        outcome = self.outcome(self.start(), _START_TIMEOUT)
        if isinstance(outcome, Death):
            raise UsageError(f"the {self._spec.name} engine did not start: {outcome.message}")
        self.is_ready = True
        return outcome  # type: ignore[no-any-return]

    def submit(self, task: Task[Any], timeout: float) -> Future[Any]:
        assert self._pool is not None
        return self._pool.schedule(_perform, [self._spec, task], timeout=timeout)

    def outcome(self, future: Future[Any], timeout: float) -> Any:
        try:
            return future.result()
        except TimeoutError:
            death = Death("timeout", f"no result after {timeout:g} s")
        except pebble.ProcessExpired as expired:
            code = expired.exitcode
            cause = signal.Signals(-code).name if code < 0 else f"exit status {code}"
            last_words = (
                self._log.read_text(errors="replace")[-_LOG_TAIL:].strip() if self._log.exists() else ""
            )
            death = Death("crash", f"the engine died with {cause}\n{last_words}".strip())
        end_descendants(str(self._log))
        self.is_ready, self._greeting = False, None
        return death

    def stop(self) -> None:
        if self._pool is not None:
            self._pool.stop()  # type: ignore[no-untyped-call]

    def join(self) -> None:
        if self._pool is not None:
            self._pool.join()
            end_descendants(str(self._log))


def _visible_gpus() -> list[str]:
    if listed := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return listed.split(",")
    return [str(number) for number, _ in enumerate(Path("/dev").glob("nvidia[0-9]*"))]


def _gpu_settings(gpus: list[str], worker: int) -> dict[str, str]:
    if not gpus:
        return {}
    # Neither framework may claim all the memory, since workers can share a GPU.
    return {
        "CUDA_VISIBLE_DEVICES": gpus[worker % len(gpus)],
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    }


def _prepare(log: Path, settings: Mapping[str, str]) -> None:
    """Native code writes past Python's streams, so the descriptors themselves go to the log."""
    os.environ.update(settings)
    mark_descendants(str(log))
    descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(descriptor, stream)


@cache
def _engine(spec: EngineSpec) -> Engine:
    engine = spec.start()
    # A framework's millions of objects would be searched at every full collection.
    gc.freeze()
    return engine


def _greet(spec: EngineSpec) -> tuple[Environment, frozenset[Feature]]:
    return environment_of(spec, _engine(spec)), _engine(spec).features


def _perform[T](spec: EngineSpec, task: Task[T]) -> T:
    # What earlier tasks logged says nothing about a crash in this one.
    os.ftruncate(2, 0)
    return task(_engine(spec))
