"""How `run`, `sweep` and `merge` end."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

import typer
from msgspec.structs import replace

from opgauge.cli.terminal import console_for
from opgauge.errors import UsageError
from opgauge.expectations import Expectations
from opgauge.files import require_writable
from opgauge.reports.junit import write_junit
from opgauge.reports.summary import exit_status, print_summary
from opgauge.results.model import FORMAT, CaseResult, Environment, Results, Shard
from opgauge.results.ordinary import ordinary_part
from opgauge.results.store import write_results


@dataclass(frozen=True)
class Outputs:
    json: Path | None
    junit: Path | None
    strict: bool
    only_ordinary: bool
    verbose: bool
    # The files that the command reads, which no output may replace.
    inputs: Sequence[Path] = ()

    def __post_init__(self) -> None:
        require_writable({"--json": self.json, "--junit": self.junit}, self.inputs)

    def conclude(self, results: Results, known: Expectations) -> NoReturn:
        """Each file and the summary is written even if another cannot be."""
        stale = known.stale(results.cases)
        counting, set_aside = ordinary_part(results) if self.only_ordinary else (results, 0)
        failures = []
        for write, written, path in (
            (write_results, results, self.json),
            (write_junit, counting, self.junit),
        ):
            try:
                if path is not None:
                    write(written, path)
            except UsageError as error:
                failures.append(str(error))
        print_summary(counting, stale, console_for(sys.stdout), self.verbose, set_aside)
        if failures:
            raise UsageError("; ".join(failures))
        raise typer.Exit(exit_status(counting, stale, self.strict))


def input_files(expectations: Sequence[Path] | None, *code: str | Path | None) -> list[Path]:
    return [*(expectations or []), *map(Path, filter(None, code))]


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
