"""`opgauge run`"""

from typing import Annotated

import typer

from opgauge.cli import options


def run(
    engine: options.EngineName = "jax",
    backend: options.Backend = "cpu",
    plugin: options.Plugin = None,
    kernels: options.Kernels = None,
    op: options.Ops = None,
    dtype: options.Dtypes = None,
    form: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Repeatable.")] = None,
    expectations: options.ExpectationFiles = None,
    json: options.JsonFile = None,
    junit: options.JunitFile = None,
    jobs: options.Jobs = None,
    shard: options.ShardText = None,
    seed: options.Seed = 0,
    timeout: options.Timeout = 30,
    pedantic: options.Pedantic = False,
    strict: options.Strict = False,
    ordinary: options.Ordinary = False,
    verbose: options.Verbose = False,
) -> None:
    """Judge the op table, or part of it, on an engine."""
    from opgauge.cli.conclusion import Outputs, input_files, results_of
    from opgauge.cli.gathering import gather
    from opgauge.engines.registry import EngineSpec
    from opgauge.expectations import load
    from opgauge.results.model import CaseResult
    from opgauge.runner.batches import batches_of, run_batches
    from opgauge.runner.kernels import with_kernels
    from opgauge.runner.selection import Selection, parse_shard, take_shard
    from opgauge.runner.workers import Workers
    from opgauge.table.registry import own_names

    spec = with_kernels(EngineSpec(engine, backend, plugin), kernels)
    selection = Selection.named(op or own_names(), dtype or [], form or [])
    part = parse_shard(shard) if shard else None
    outputs = Outputs(json, junit, strict, ordinary, verbose, input_files(expectations, plugin, kernels))
    cases: list[CaseResult] = []
    with Workers(spec, jobs, timeout, tasks=selection.pairs()) as workers:
        known = load(engine, backend, expectations or [], plugin)
        workers.wait_for_engine()
        batches, shard_record = take_shard(
            batches_of(selection.cases(workers.features), seed, pedantic), part
        )
        total = sum(len(batch.forms) for batch in batches)
        interrupted = gather(workers, run_batches(workers, batches), total, "cases", cases.append)
    judged = map(known.apply, cases)
    outputs.conclude(
        results_of(workers.environment, seed, pedantic, judged, interrupted, shard_record), known
    )
