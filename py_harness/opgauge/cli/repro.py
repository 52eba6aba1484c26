"""`opgauge repro`"""

from pathlib import Path
from typing import Annotated

import typer

from opgauge.cli import options
from opgauge.errors import UsageError


def repro(
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS.json", help="Written by run, sweep, judge or fuzz.")
    ],
    case_id: Annotated[str, typer.Argument(metavar="CASE_ID", help="Such as sqrt/complex64/array.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the files.")],
    family: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, the worst finding's.")
    ] = None,
    kind: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the worst finding's.")] = None,
    engine: Annotated[
        str | None, typer.Option(metavar="E", help="By default the file's, if that comes with opgauge.")
    ] = None,
    plugin: options.Plugin = None,
    kernels: options.Kernels = None,
    timeout: options.Timeout = 30,
) -> None:
    """Write what a bug report needs: the smallest failing input, a script and the StableHLO."""
    from opgauge.repro.bundle import choose, write_bundle
    from opgauge.repro.trust import engine_to_start
    from opgauge.results.model import ELSEWHERE, MODEL_FORM
    from opgauge.results.store import read_results
    from opgauge.runner.kernels import with_kernels

    recorded = read_results(results)
    chosen = choose(recorded, case_id, family, kind)
    if recorded.environment.engine == ELSEWHERE and engine is None:
        raise UsageError("these outputs were computed elsewhere; name an engine to try them on with --engine")
    spec = with_kernels(engine_to_start(recorded.environment, engine, plugin), kernels)
    if chosen.case.form == MODEL_FORM:
        from opgauge.models.reproducer import require_room, write_reproducer

        require_room(output, [results])
        typer.echo(write_reproducer(spec, recorded.environment, chosen, output, timeout))
        return
    for line in write_bundle(spec, recorded.environment, chosen, output, timeout):
        typer.echo(line)
