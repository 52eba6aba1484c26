"""Worker processes, each with an engine of its own, that may crash or hang without ending the run."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from typing import Any, Self

from opgauge.engines.base import Engine
from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.program import Feature
from opgauge.results.model import Environment
from opgauge.runner.devices import worker_settings
from opgauge.runner.health import Health
from opgauge.runner.serving import Death
from opgauge.runner.worker import Worker

__all__ = ["DEFAULT_TIMEOUT", "Death", "Interrupted", "Task", "Workers"]

# One that has a `patience` gets that many times the time limit.
type Task[T] = Callable[[Engine], T]

DEFAULT_TIMEOUT = 30.0
_START_TIMEOUT = 600.0
_POLL_SECONDS = 0.1
_START_LOG_BYTES, _START_LOG_LINES = 2**16, 20


class Interrupted(Exception):
    """`Workers.interrupt` was called."""


@dataclass(eq=False)
class _Slot:
    """Holds one worker at a time. Starting the engine has its own time limit, so no case pays for it."""

    settings: Mapping[str, str]
    worker: Worker | None = None
    is_ready: bool = False
    task: Any = None

    def vacate(self) -> None:
        if self.worker is not None:
            self.worker.end()
        self.worker, self.is_ready, self.task = None, False, None


class Workers:
    """Entering starts the first `tasks` workers side by side; the others start when there is work."""

    environment: Environment
    features: frozenset[Feature]

    def __init__(
        self,
        spec: EngineSpec,
        jobs: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        tasks: int = 1,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        """`variables` are added to each worker's environment."""
        self._spec, self.timeout, self._tasks = spec, timeout, tasks
        self._slots = [_Slot({**each, **(variables or {})}) for each in worker_settings(spec.backend, jobs)]
        self._health = Health()
        self._is_interrupted = False
        # What went wrong with no task to blame.
        self.warnings: list[str] = []
        # How long the task that `results` last yielded took.
        self.last_seconds = 0.0

    def __enter__(self) -> Self:
        for slot in self._slots[: self._tasks]:
            self._start(slot)
        return self

    def __exit__(self, *exception: object) -> None:
        for slot in self._slots:
            slot.vacate()

    @property
    def count(self) -> int:
        return len(self._slots)

    def interrupt(self) -> None:
        """Safe in a signal handler: `results` yields what is finished, and then raises Interrupted."""
        self._is_interrupted = True

    def wait_for_engine(self) -> None:
        """Sets `environment` and `features`, or says why the engine cannot start."""
        first = self._slots[0]
        if first.worker is None:
            self._start(first)
        if not first.is_ready:
            self._wait_for([first])
            self.environment, self.features = self._greeting(first)

    def results[K: Task[Any]](self, queue: deque[K]) -> Iterator[tuple[K, Any]]:
        """Yields each task with its result or its Death. The caller may add to the queue meanwhile.

        A task travels by cloudpickle, so it may hold a lambda or a function of the caller's main script.
        """
        for slot in self._slots:
            if slot.task is not None:  # An earlier caller stopped before its results came.
                slot.vacate()
        while queue or any(slot.task is not None for slot in self._slots):
            if not self._is_interrupted:
                self._hand_out(queue)
            busy = [slot for slot in self._slots if slot.task is not None or _is_starting(slot)]
            for slot in self._wait_for(busy):
                if not slot.is_ready:
                    self._admit(slot)
                    continue
                assert slot.worker is not None
                task, seconds = slot.task, slot.worker.seconds_since_asked
                outcome, self.last_seconds = self._answer(slot), seconds
                yield task, outcome
                if slot.is_ready and self._health.is_spoiled(
                    task, outcome, seconds, partial(self._perform, slot)
                ):
                    slot.vacate()

    def _start(self, slot: _Slot) -> None:
        try:
            slot.worker = Worker(slot.settings)
        except OSError as error:
            raise UsageError(f"cannot start a worker: {error}") from None
        slot.worker.ask(self._spec, _START_TIMEOUT)

    def _hand_out(self, queue: deque[Any]) -> None:
        for slot in self._slots:
            if not (queue and slot.worker and slot.is_ready and slot.task is None):
                continue
            if slot.worker.is_worn_out():
                slot.vacate()
            elif slot.worker.is_alive:
                slot.task = queue.popleft()
                slot.worker.ask(slot.task, self.timeout * getattr(slot.task, "patience", 1))
            else:
                self.warnings.append(f"a worker died between tasks, with {slot.worker.ending()}")
                slot.vacate()
        for slot in self._slots:
            if slot.worker is None and sum(map(_is_starting, self._slots)) < len(queue):
                self._start(slot)

    def _wait_for(self, slots: list[_Slot]) -> list[_Slot]:
        """Those that have an answer, as soon as any has."""
        workers = {slot: slot.worker for slot in slots if slot.worker}
        while not (answering := [slot for slot, worker in workers.items() if worker.has_answer]):
            if self._is_interrupted:
                raise Interrupted
            wait([worker.connection for worker in workers.values()], _POLL_SECONDS)
        return answering

    def _answer(self, slot: _Slot) -> Any:
        assert slot.worker is not None
        outcome, slot.task = slot.worker.answer(), None
        if isinstance(outcome, UsageError):
            raise outcome
        if isinstance(outcome, Death):
            slot.vacate()
        return outcome

    def _perform(self, slot: _Slot, task: Task[Any]) -> Any:
        assert slot.worker is not None
        slot.task = task
        slot.worker.ask(task, self.timeout)
        self._wait_for([slot])
        return self._answer(slot)

    def _greeting(self, slot: _Slot) -> tuple[Environment, frozenset[Feature]]:
        assert slot.worker is not None
        reply = slot.worker.answer()
        if not isinstance(reply, Death | UsageError):
            slot.is_ready = True
            return reply  # type: ignore[no-any-return]
        if isinstance(reply, Death):
            reply = f"the {self._spec.name} engine did not start: {reply.message.splitlines()[0]}"
        logged = _without_tracebacks(slot.worker.log_tail(_START_LOG_BYTES))[-_START_LOG_LINES:]
        slot.vacate()
        raise UsageError("\n  ".join([f"{reply}\nThe engine logged:", *logged]) if logged else str(reply))

    def _admit(self, slot: _Slot) -> None:
        """The work goes on for as long as any worker can start."""
        try:
            self._greeting(slot)
        except UsageError as error:
            if len(self._slots) == 1:
                raise
            self._slots.remove(slot)
            self.warnings.append(f"going on with one worker fewer: {error}")


def _is_starting(slot: _Slot) -> bool:
    return slot.worker is not None and not slot.is_ready


def _without_tracebacks(log: str) -> list[str]:
    return [line for line in log.splitlines() if line and not line.startswith(("  ", "Traceback ("))]
