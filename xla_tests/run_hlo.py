"""Judges modules in HLO text on the TensorFlow wheel's XLA, or on the plugin, as `opgauge judge` does."""

import argparse
import math
import os
import sys
from pathlib import Path

import numpy as np

from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.expectations import load
from opgauge.models.device import Device
from opgauge.models.judging import Request, judge_on_device
from opgauge.models.limits import DEFAULT_TIMEOUT
from opgauge.models.meaning.outcomes import wide
from opgauge.models.module import Module
from opgauge.models.progress import Progress, on_standard_error
from opgauge.models.verdict import Verdict
from opgauge.oracle.bounded import deviation
from opgauge.runner.workers import Workers
from opgauge.testing.backends import current_backend, current_plugin

WORDS = {0: "PASS", 1: "FAIL", 2: "CANNOT CHECK"}


def bound(text: str) -> float:
    if not 0 <= (number := float(text)) < math.inf:
        raise ValueError(text)
    return number


def seed(text: str) -> int:
    return int(bound(text))


def outside_tolerance(verdict: Verdict, absolute: float | None, relative: float | None) -> int:
    """Counts elements. Where only one bound is given, rounding stands in for the other."""
    count = 0
    for got, right, output in zip(verdict.got, verdict.right, verdict.outputs, strict=True):
        with np.errstate(all="ignore"):
            allowed = np.fmax(absolute or 0, (relative or 0) * np.abs(np.where(np.isfinite(right), right, 0)))
            outside = np.ravel(deviation(wide(got), right) > allowed)
        count += int(np.sum(outside[output.wrong.places] if None in (absolute, relative) else outside))
    return count


def check(path: Path, device: Device, spec: EngineSpec, options: argparse.Namespace) -> int:
    known = load(spec.name, spec.backend, plugin=spec.plugin)
    request = Request(Module.read(path), known, seed=options.seed, backend=spec.backend)
    verdict = judge_on_device(request, device, Progress(on_standard_error))
    status, note = verdict.exit_status, ""
    if (options.abs_error, options.rel_error) != (None, None) and verdict.outputs and status != 2:
        outside = outside_tolerance(verdict, options.abs_error, options.rel_error)
        status, note = int(outside > 0), f", with {outside} elements outside your tolerance"
    print(f"{WORDS[status]} {path}{note}\n{verdict}\n", flush=True)
    return status


def main() -> int:
    parser = argparse.ArgumentParser("run_hlo", description=__doc__, allow_abbrev=False)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--abs_error", type=bound, metavar="X")
    parser.add_argument("--rel_error", type=bound, metavar="X")
    parser.add_argument("--seed", type=seed, default=0, metavar="N")
    options = parser.parse_intermixed_args()
    # `bazel run` starts the program elsewhere than where the user typed the paths.
    os.chdir(os.environ.get("BUILD_WORKING_DIRECTORY", "."))

    spec = EngineSpec("jax" if current_plugin() else "tf-xla", current_backend(), current_plugin())
    statuses = set()
    with Workers(spec, 1, DEFAULT_TIMEOUT) as workers:
        device = Device(workers)
        for path in options.files:
            try:
                statuses.add(check(path, device, spec, options))
            except UsageError as error:
                print(f"{WORDS[2]} {path}\nerror: {error}\n", flush=True)
                statuses.add(2)
    return 1 if 1 in statuses else max(statuses)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UsageError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
