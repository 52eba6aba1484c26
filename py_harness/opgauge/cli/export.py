"""`opgauge export`"""

from pathlib import Path
from typing import Annotated

import typer


def export(
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the files.")],
    op: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this op's cases. Repeatable.")
    ] = None,
    generators: Annotated[
        Path | None,
        typer.Option(metavar="FILE.py", help="Your own generator classes, in place of the built-in ones."),
    ] = None,
) -> None:
    """Write graph cases as GraphDef, TFLite and StableHLO, with their inputs and right outputs."""
    from opgauge.graphs.export import export_cases

    for line in export_cases(output, op or [], generators):
        typer.echo(line)
