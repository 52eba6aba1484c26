"""How fast `opgauge judge` is, as ratios of CPU time: `python -m tools.benchmarks.models`."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.interpreters import mlir
from jaxlib.mlir.dialects import stablehlo

from opgauge.models.arithmetic import Arithmetic, Freedom
from opgauge.models.frameworks import from_jax
from opgauge.models.module import Module
from opgauge.models.oracle import Oracle

sys.path.append(str(Path(__file__).parents[2] / "py_harness" / "tests"))
transformer: Any = __import__("networks").transformer


def against_the_reference_interpreter() -> None:
    function, arguments = transformer(np.float32, layers=1, length=32, width=64)
    text, inputs = from_jax(function, arguments, {}, "other")
    module = Module(text, "layer")
    oracle, runs = Oracle(module, None, Freedom(), lambda: None), 20
    start = time.process_time()
    for _ in range(runs):
        (ours,) = oracle.evaluate(module.main, inputs, Arithmetic())
    own = (time.process_time() - start) / runs
    with mlir.make_ir_context(), mlir.ir.Location.unknown():
        parsed, attributes = mlir.ir.Module.parse(text), list(map(mlir.ir.DenseElementsAttr.get, inputs))
        start = time.process_time()
        (theirs,) = stablehlo.eval_module(parsed, attributes)
        reference = time.process_time() - start
        np.testing.assert_allclose(np.array(theirs), ours, atol=1e-4)
    print(f"a 32 by 64 layer: {reference / own:.0f} times as fast as the reference interpreter")


def growth() -> None:
    for layers in (2, 4, 8, 16):
        function, arguments = transformer(np.float32, layers=layers, length=64, width=256)
        with tempfile.NamedTemporaryFile("w") as file:
            print(jax.jit(function).lower(*arguments).as_text(), file=file, flush=True)
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run(
                [sys.executable, "-m", "opgauge", "judge", file.name], capture_output=True, check=True
            )
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(f"{layers} layers of 64 by 256: {seconds:.1f} CPU s, {after.ru_maxrss / 2**10:.0f} MiB")


if __name__ == "__main__":
    against_the_reference_interpreter()
    growth()
