"""`opgauge merge`"""

from pathlib import Path
from typing import Annotated

import typer


def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="SHARD.json...", help="Every shard's results.")],
    json: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the merged results.")],
    expectations: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Your own expectations. Repeatable.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on stale expectations.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="List every cause in the summary.")] = False,
) -> None:
    """Join the shards of one run or sweep into the unsharded result."""
    from rich.console import Console

    from opgauge.expectations import load
    from opgauge.reports.junit import write_junit
    from opgauge.reports.summary import exit_status, print_summary
    from opgauge.results.merge import SWEEP_FORM, merge_shards
    from opgauge.results.store import read_results, write_results

    results = merge_shards([(str(path), read_results(path)) for path in shards])
    known = load(results.environment.engine, results.environment.backend, expectations or [])
    # A run's case keeps its shard's verdict. A sweep's counts are whole only now.
    results.cases = [
        known.apply(case) if expectations or case.form == SWEEP_FORM else case for case in results.cases
    ]
    write_results(results, json)
    if junit is not None:
        write_junit(results, junit)
    stale = known.stale(results.cases)
    print_summary(results, stale, Console(), verbose=verbose)
    raise typer.Exit(exit_status(results, stale, strict))
