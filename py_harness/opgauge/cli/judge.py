"""`opgauge judge`"""

from pathlib import Path
from typing import Annotated

import typer

from opgauge.cli import options
from opgauge.errors import UsageError
from opgauge.models.limits import DEFAULT_TIMEOUT


def judge(
    module: Annotated[
        Path, typer.Argument(metavar="MODULE", help="StableHLO, as text or bytecode, or HLO text.")
    ],
    inputs: Annotated[
        Path | None,
        typer.Option(metavar="FILE.npz", help="Its inputs, in order. By default the seed makes them."),
    ] = None,
    outputs: Annotated[
        Path | None, typer.Option(metavar="FILE.npz", help="Judge these outputs, and run no engine.")
    ] = None,
    engine: options.EngineName = "jax",
    backend: options.Backend = "cpu",
    plugin: options.Plugin = None,
    expectations: options.ExpectationFiles = None,
    json: options.JsonFile = None,
    junit: options.JunitFile = None,
    repro: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a reproducer of the first fault there.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, metavar="N", help="Workers that run the ops alone.")] = 1,
    seed: options.Seed = 0,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
) -> None:
    """Say whether a model's results are within rounding and, if not, which op is wrong."""
    from opgauge.cli.conclusion import input_files
    from opgauge.engines.registry import EngineSpec
    from opgauge.expectations import load
    from opgauge.files import require_writable
    from opgauge.models.arrays import read_npz
    from opgauge.models.device import Device
    from opgauge.models.judging import Request, judge_on_device, judge_outputs
    from opgauge.models.module import Module
    from opgauge.models.progress import Progress, on_standard_error
    from opgauge.models.reproducer import require_room, write_reproducer
    from opgauge.models.steps import types_of
    from opgauge.reports.junit import write_junit
    from opgauge.results.model import ELSEWHERE
    from opgauge.results.store import write_results
    from opgauge.runner.workers import Workers

    spec = EngineSpec(engine, backend, plugin)
    read = [module, *filter(None, [inputs, outputs]), *input_files(expectations, plugin)]
    require_writable({"--json": json, "--junit": junit}, read)
    if repro:
        if outputs:
            raise UsageError("--repro needs an engine, and with --outputs none runs")
        require_room(repro, read)
    model, progress = Module.read(module), Progress(on_standard_error)
    given = read_npz(inputs, types_of(model.main.parameters), "input") if inputs else None
    if outputs:
        if given is None and types_of(model.main.parameters):
            raise UsageError("--outputs needs --inputs: the inputs that those outputs were computed from")
        got = read_npz(outputs, types_of(model.main.outputs), "output")
        known = load(ELSEWHERE, backend, expectations or [])
        verdict = judge_outputs(Request(model, known, given or [], seed, backend), got, progress)
    else:
        request = Request(model, load(engine, backend, expectations or [], plugin), given, seed, backend)
        with Workers(spec, jobs, timeout) as workers:
            verdict = judge_on_device(request, Device(workers), progress)
    typer.echo(verdict)
    for write, path in ((write_results, json), (write_junit, junit)):
        if path:
            write(verdict.results, path)
    if repro and verdict.findings:
        typer.echo(write_reproducer(spec, verdict.results.environment, verdict.findings[0], repro, timeout))
    elif verdict.exit_status == 1 and not outputs:
        typer.echo("For a reproducer, with its inputs and a script, add: --repro DIR")
    raise typer.Exit(verdict.exit_status)
