"""`opgauge report`"""

from pathlib import Path
from typing import Annotated

import typer


def report(
    results: Annotated[list[Path], typer.Argument(metavar="RESULTS.json...", help="One or several files.")],
    html: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the page.")],
) -> None:
    """Write one self-contained page: a matrix of op by dtype, the findings, and the sweeps' plots."""
    from opgauge.errors import UsageError
    from opgauge.files import write_atomically
    from opgauge.reports.page import render_page
    from opgauge.results.store import read_results

    if html.resolve() in {path.resolve() for path in results}:
        raise UsageError(f"--html {html} would overwrite a results file")
    write_atomically(html, render_page([(path.name, read_results(path)) for path in results]))
    typer.echo(f"Wrote {html}")
