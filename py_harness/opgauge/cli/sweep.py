"""`opgauge sweep`"""

from typing import Annotated

import typer

from opgauge.cli import options


def sweep(
    op: Annotated[list[str], typer.Option(metavar="NAME", help="Repeatable.")],
    dtype: Annotated[list[str], typer.Option(metavar="NAME", help="Repeatable.")],
    engine: options.EngineName = "jax",
    backend: options.Backend = "cpu",
    plugin: options.Plugin = None,
    kernels: options.Kernels = None,
    samples: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=2**32,
            metavar="N",
            help="Judge a sample of N inputs wherever there are more. By default, 2**20 of more than 2**32.",
        ),
    ] = None,
    expectations: options.ExpectationFiles = None,
    json: options.JsonFile = None,
    junit: options.JunitFile = None,
    jobs: options.Jobs = None,
    shard: options.ShardText = None,
    seed: options.Seed = 0,
    timeout: Annotated[
        float, typer.Option(min=0.1, metavar="SECONDS", help="When a piece of 2**24 inputs counts as hung.")
    ] = 300,
    pedantic: options.Pedantic = False,
    strict: options.Strict = False,
    ordinary: options.Ordinary = False,
    verbose: options.Verbose = False,
) -> None:
    """Judge every input of an op, or a stratified sample where there are more than 2**32."""
    from opgauge.cli.conclusion import Outputs, input_files, results_of
    from opgauge.cli.gathering import gather
    from opgauge.engines.registry import EngineSpec
    from opgauge.expectations import load
    from opgauge.results.combine import combine
    from opgauge.results.model import CaseResult
    from opgauge.runner.kernels import with_kernels
    from opgauge.runner.selection import Selection, parse_shard, take_shard
    from opgauge.runner.workers import Workers
    from opgauge.sweep.plan import pieces_of, run_pieces

    # The workers already fill the cores, and a chunk is too small to share out.
    spec = with_kernels(EngineSpec(engine, backend, plugin, threads=1), kernels)
    pieces, shard_record = take_shard(
        pieces_of(Selection.named(op, dtype), samples, seed, pedantic), parse_shard(shard) if shard else None
    )
    outputs = Outputs(json, junit, strict, ordinary, verbose, input_files(expectations, plugin, kernels))
    cases: dict[str, CaseResult] = {}

    def keep(part: CaseResult) -> None:
        cases[part.id] = combine([cases[part.id], part]) if part.id in cases else part

    with Workers(spec, jobs, timeout, tasks=len(pieces)) as workers:
        known = load(engine, backend, expectations or [], plugin)
        workers.wait_for_engine()
        interrupted = gather(workers, run_pieces(workers, pieces), len(pieces), "pieces", keep)
    judged = map(known.apply, cases.values())
    outputs.conclude(
        results_of(workers.environment, seed, pedantic, judged, interrupted, shard_record), known
    )
