"""`opgauge fuzz`"""

from typing import Annotated

import typer

from opgauge.cli import options
from opgauge.errors import UsageError

_DEFAULT_PROGRAMS = 1000


def fuzz(
    engine: options.EngineName = "jax",
    backend: options.Backend = "cpu",
    plugin: options.Plugin = None,
    programs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"How many to draw. By default {_DEFAULT_PROGRAMS}."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(metavar="M", help="Draw for this long instead.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seeds the programs and their inputs.")] = 0,
    op: options.Ops = None,
    dtype: options.Dtypes = None,
    expectations: options.ExpectationFiles = None,
    json: options.JsonFile = None,
    junit: options.JunitFile = None,
    jobs: options.Jobs = None,
    shard: options.ShardText = None,
    timeout: options.Timeout = 30,
    ordinary: options.Ordinary = False,
    verbose: options.Verbose = False,
) -> None:
    """Find miscompilations with generated programs, and shrink them."""
    import math

    from opgauge.cli.conclusion import Outputs, input_files, results_of
    from opgauge.cli.gathering import gather
    from opgauge.engines.registry import EngineSpec
    from opgauge.expectations import load
    from opgauge.fuzz.campaign import Campaign
    from opgauge.fuzz.plan import Plan
    from opgauge.runner.selection import Selection, parse_shard
    from opgauge.runner.workers import Workers

    if programs is not None and minutes is not None:
        raise UsageError("give --programs or --minutes, not both")
    if minutes is not None and not 0 < minutes < math.inf:
        raise UsageError(f"--minutes takes a number above 0; got {minutes:g}")
    spec, selection = EngineSpec(engine, backend, plugin), Selection.named(op or [], dtype or [])
    programs = None if minutes else programs or _DEFAULT_PROGRAMS
    plan = Plan(selection, seed, programs, minutes, parse_shard(shard) if shard else None)
    outputs = Outputs(json, junit, False, ordinary, verbose, input_files(expectations, plugin))
    with Workers(spec, jobs, timeout, tasks=programs or _DEFAULT_PROGRAMS) as workers:
        known = load(engine, backend, expectations or [], plugin)
        workers.wait_for_engine()
        campaign = Campaign(workers, plan.aim(workers.features), known)
        done = campaign.run(plan.indices(), plan.seconds)
        interrupted = gather(workers, done, plan.count, "programs", lambda index: None)
    results = results_of(workers.environment, seed, False, campaign.ledger.cases(), interrupted, plan.shard)
    results.fuzzed = campaign.ledger.fuzzed()
    outputs.conclude(results, known)
