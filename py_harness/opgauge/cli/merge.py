"""`opgauge merge`"""

from pathlib import Path
from typing import Annotated

import typer

from opgauge.cli import options


def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="SHARD.json...", help="Every shard's results.")],
    json: options.JsonFile = None,
    expectations: options.ExpectationFiles = None,
    junit: options.JunitFile = None,
    strict: options.Strict = False,
    ordinary: options.Ordinary = False,
    verbose: options.Verbose = False,
) -> None:
    """Join the shards of one run or sweep into the unsharded result."""
    from opgauge.cli.conclusion import Outputs
    from opgauge.expectations import load
    from opgauge.results.merge import merge_shards
    from opgauge.results.model import SWEEP_FORM
    from opgauge.results.store import read_results

    outputs = Outputs(json, junit, strict, ordinary, verbose, [*shards, *(expectations or [])])
    results = merge_shards([(str(path), read_results(path)) for path in shards])
    environment = results.environment
    known = load(environment.engine, environment.backend, expectations or [], environment.plugin)
    # A run's case keeps its shard's verdict. A sweep's counts are whole only now.
    results.cases = [
        known.apply(case) if expectations or case.form == SWEEP_FORM else case for case in results.cases
    ]
    outputs.conclude(results, known)
