"""How `run`, `sweep` and `merge` show progress, and end."""

import os
import signal
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import typer
from msgspec.structs import replace
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from opgauge.errors import UsageError
from opgauge.expectations import Expectations
from opgauge.reports.junit import write_junit
from opgauge.reports.summary import exit_status, print_summary
from opgauge.results.model import FORMAT, CaseResult, Environment, Results, Shard
from opgauge.results.store import write_results


@dataclass(frozen=True)
class Outputs:
    json: Path | None
    junit: Path | None
    strict: bool
    verbose: bool

    def __post_init__(self) -> None:
        # Found out now, not after the work is done.
        for path in filter(None, (self.json, self.junit)):
            if path.is_dir() or not os.access(path.parent, os.W_OK):
                why = "it is a directory" if path.is_dir() else f"{path.parent} is not a writable directory"
                raise UsageError(f"cannot write {path}: {why}")

    def conclude(self, results: Results, known: Expectations) -> NoReturn:
        if self.json:
            write_results(results, self.json)
        if self.junit:
            write_junit(results, self.junit)
        stale = known.stale(results.cases)
        print_summary(results, stale, Console(), self.verbose)
        raise typer.Exit(exit_status(results, stale, self.strict))


def results_of(
    environment: Environment,
    seed: int,
    pedantic: bool,
    cases: Iterable[CaseResult],
    partial: bool,
    shard: Shard | None,
) -> Results:
    return Results(
        format=FORMAT,
        environment=replace(environment, seed=seed, pedantic=pedantic),
        cases=sorted(cases, key=lambda case: case.id),
        partial=partial,
        shard=shard,
    )


def gather[T](items: Iterable[T], total: int, unit: str, keep: Callable[[T], None]) -> bool:
    """Keeps each item, with a progress bar on a terminal. Says whether it was interrupted."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(unit, total=total)
        try:
            for item in items:
                keep(item)
                progress.advance(bar)
        except KeyboardInterrupt:
            # A second Ctrl-C must not cost the results so far.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            return True
    return False
