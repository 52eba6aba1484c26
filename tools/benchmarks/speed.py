"""opgauge's speed beside its peers', with cold caches: `python -m tools.benchmarks.speed [PART]...`."""

import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from opgauge.results.model import CaseResult
from opgauge.results.ranking import ran
from opgauge.results.store import read_results

_RUN_OPS = (
    *("abs", "negative", "floor", "sqrt", "exp", "log", "sin", "cos", "tanh"),
    *("add", "subtract", "multiply", "divide", "power", "maximum", "minimum", "less", "equal"),
)
_SWEEPS = (*((op, "float32") for op in ("log", "tanh")), ("multiply", "bfloat16"))
_FUZZ_SECONDS, _NODES = 120, 7
_SURVEY_POINTS = 500_000
# Most CPUs have no more, and AVX-512 would favour one side or the other.
_AVX2_ONLY = {
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
}


class Cost(NamedTuple):
    wall: float
    cpu: float
    # Of the largest process.
    mebibytes: float
    output: str


def _measure(*command: str | Path) -> Cost:
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        variables = os.environ | _AVX2_ONLY | {"NUMBA_CACHE_DIR": cache}
        process = subprocess.Popen(command, stdout=output, env=variables)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        output.seek(0)
        # 1 only says that there are findings.
        if os.waitstatus_to_exitcode(status) not in ((0, 1) if "opgauge" in command else (0,)):
            sys.exit(f"{command} failed:\n{output.read()}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def fuzz_rate() -> None:
    """NNSmith must be importable. Each side judges programs on TensorFlow's XLA for the same time."""
    with tempfile.TemporaryDirectory() as folder:
        settings = (
            f"fuzz.time={_FUZZ_SECONDS}s model.type=tensorflow backend.type=xla mgen.max_nodes={_NODES}"
        )
        places = f"fuzz.root={folder}/bugs", f"hydra.run.dir={folder}/logs"
        theirs = _measure(sys.executable, "-m", "nnsmith.cli.fuzz", *settings.split(), *places)
        path = Path(folder, "results.json")
        command = f"fuzz --engine tf-xla --jobs 1 --seed 7 --minutes {_FUZZ_SECONDS / 60}"
        ours = _measure(sys.executable, "-m", "opgauge", *command.split(), "--json", path)
        fuzzed = read_results(path).fuzzed
    assert fuzzed is not None
    (programs,) = re.findall(r"Total (\d+) testcases", theirs.output)
    own, other = fuzzed.ops / ours.cpu, int(programs) * _NODES / theirs.cpu
    _report("`fuzz`, ops per CPU second", f"{own:.1f}", f"NNSmith: {other:.1f}", own / other)


def _opgauge(command: str) -> tuple[Cost, list[CaseResult]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.json")
        cost = _measure(sys.executable, "-m", "opgauge", *command.split(), "--json", path)
        return cost, [case for case in read_results(path).cases if ran(case)]


def _peer(*arguments: str) -> Cost:
    return _measure(sys.executable, "-m", f"{__package__}.peers", *arguments)


def _report(work: str, ours: str, theirs: str = "", ratio: float | None = None) -> None:
    print(f"| {work} | {ours} | {theirs} | {'' if ratio is None else f'{ratio:,.2f}x'} |", flush=True)


def exp_sweep() -> None:
    ours, (case,) = _opgauge("sweep --op exp --dtype float32 --jobs 1")
    plain = _peer("plain_numpy_sweep")
    work, theirs = "Sweep of float32 `exp`, CPU time", f"plain NumPy: {plain.cpu:.1f} s"
    _report(work, f"{ours.cpu:.1f} s, {ours.mebibytes:.0f} MiB", theirs, plain.cpu / ours.cpu)
    with tempfile.TemporaryDirectory() as folder:
        options = f"--functions exp --backends jax --dtypes f32 --points {_SURVEY_POINTS} --out".split()
        survey = _measure("ulpwise", "survey", *options, folder)
        (row,) = csv.DictReader(Path(folder, "results.csv").read_text().splitlines())
    rate, their_rate = case.values / ours.cpu, int(row["n"]) / survey.cpu
    _report(
        "Values per CPU second", f"{rate:,.0f}", f"`ulpwise survey`: {their_rate:,.0f}", rate / their_rate
    )


def sweep_overhead() -> None:
    for op, dtype in _SWEEPS:
        ours, _ = _opgauge(f"sweep --op {op} --dtype {dtype} --jobs 1")
        bare = _peer("engine_and_reference", op, dtype)
        theirs = f"engine and reference: {bare.cpu:.1f} s"
        _report(f"Sweep of {dtype} `{op}`, CPU time", f"{ours.cpu:.1f} s", theirs, bare.cpu / ours.cpu)


def run_rate() -> None:
    (ours, cases), theirs = _opgauge(f"run --op {','.join(_RUN_OPS)} --jobs 1"), _peer("jax_way", *_RUN_OPS)
    their_cases, their_values = map(int, theirs.output.split())
    rate, their_rate = len(cases) / ours.cpu, their_cases / theirs.cpu
    _report("`run`, cases per CPU second", f"{rate:.1f}", f"JAX's way: {their_rate:.1f}", rate / their_rate)
    size, their_size = sum(case.values for case in cases) / len(cases), their_values / their_cases
    _report("The same, values per case", f"{size:,.0f}", f"{their_size:.1f}", size / their_size)


def commands() -> None:
    for command in ("--help", "list", "run --op exp"):
        cost = _measure(sys.executable, "-m", "opgauge", *command.split())
        _report(f"`opgauge {command}`, wall time", f"{cost.wall:.2f} s")


def whole_table() -> None:
    cost, cases = _opgauge("run")
    _report(f"`opgauge run`, {len(cases):,} cases", f"{cost.wall:.0f} s, {cost.cpu:.0f} s of CPU")


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part for part in (exp_sweep, sweep_overhead, run_rate, fuzz_rate, commands, whole_table)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"unknown part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    print("| Work | opgauge | Baseline | Ratio |\n|---|---|---|---|")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
