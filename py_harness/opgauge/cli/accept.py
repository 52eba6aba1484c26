"""`opgauge accept`"""

from pathlib import Path
from typing import Annotated

import typer


def accept(
    results: Annotated[
        list[Path],
        typer.Argument(metavar="RESULTS.json...", help="Several seeds give regions that hold for more."),
    ],
    output: Annotated[
        Path,
        typer.Option(metavar="FILE.toml", help="The expectations file to write, or to bring up to date."),
    ],
) -> None:
    """Turn today's findings into expectations. Reasons and comments in the file are kept."""
    import shlex

    from opgauge.expectations.accepting import accept_results
    from opgauge.reports.phrases import counted
    from opgauge.results.store import read_results

    outcome = accept_results([read_results(path) for path in results], output)
    typer.echo(
        f"{output} expects {counted(outcome.findings, 'finding')} in {counted(outcome.cases, 'case')}:"
        f" {counted(outcome.added, 'row')} added, {outcome.revised:,} narrowed or gone."
    )
    if outcome.unexplained:
        typer.echo(f'Write a reason in place of each "Not yet explained" ({outcome.unexplained:,}).')
    for reason in outcome.emptied:
        typer.echo(f"This entry covers no finding any more, and can be deleted: {reason!r}")
    typer.echo(f"From now on, run with --expectations {shlex.quote(str(output))}")
