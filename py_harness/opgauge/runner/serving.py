"""What runs inside a worker: it starts the engine, and then performs each task that it is sent."""

import gc
import os
import pickle
import signal
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Literal

import cloudpickle

from opgauge.engines.base import Engine
from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.runner.environment import environment_of

_FRAMES_KEPT = 4


@dataclass(frozen=True)
class Death:
    """How a task took its worker with it."""

    kind: Literal["crash", "timeout"]
    message: str


def serve(descriptor: int) -> None:
    """The first request is an EngineSpec. Each reply is a result, a UsageError or a Death."""
    os.set_inheritable(descriptor, False)
    connection = Connection(descriptor)
    engine: Engine

    def start(spec: EngineSpec) -> object:
        nonlocal engine
        engine = spec.start()
        # A framework's millions of objects would be searched at every full collection.
        gc.freeze()
        return environment_of(spec, engine), engine.features

    def perform(task: Callable[[Engine], object]) -> object:
        # What earlier tasks logged says nothing about a crash in this one.
        os.ftruncate(2, 0)
        # gmpy2 takes this signal for an overflow of its own, and aborts.
        signal.signal(signal.SIGFPE, signal.SIG_DFL)
        return task(engine)

    connection.send_bytes(_reply(start, connection.recv_bytes()))
    while True:
        connection.send_bytes(_reply(perform, connection.recv_bytes()))


def _reply(handle: Callable[..., object], request: bytes) -> bytes:
    try:
        return bytes(cloudpickle.dumps(handle(pickle.loads(request))))
    except UsageError as error:
        return pickle.dumps(UsageError(str(error)))
    except BaseException as error:  # An engine may call sys.exit, or use up the judge's memory.
        frames = "".join(traceback.format_tb(error.__traceback__, -_FRAMES_KEPT))
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        return pickle.dumps(Death("crash", f"the engine's worker stopped with {cause}\n{frames}".strip()))
