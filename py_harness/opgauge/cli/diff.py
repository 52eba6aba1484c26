"""`opgauge diff`"""

from pathlib import Path
from typing import Annotated

import typer

from opgauge.cli import options


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD.json", help="The results before the change.")],
    new: Annotated[Path, typer.Argument(metavar="NEW.json", help="The results after it.")],
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown, for a pull request.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="List every op and dtype.")] = False,
    ordinary: options.Ordinary = False,
) -> None:
    """Show what changed numerically between two results files. Exits 1 for a regression."""
    from opgauge.reports.diff import as_markdown, as_plain_text, compare
    from opgauge.results.store import read_results

    comparison = compare(read_results(old), read_results(new), ordinary)
    typer.echo((as_markdown if markdown else as_plain_text)(comparison, verbose))
    raise typer.Exit(comparison.exit_status)
