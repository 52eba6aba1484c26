"""`opgauge report`"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer


def report(
    results: Annotated[list[Path], typer.Argument(metavar="RESULTS.json...", help="One or several files.")],
    html: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the page.")],
) -> None:
    """Write one self-contained page: a matrix of op by dtype, the findings, and the sweeps' plots."""
    from opgauge.files import require_writable, write_atomically
    from opgauge.reports.page import render_page
    from opgauge.results.store import read_results

    with suppress(OSError):  # The check says why.
        html.parent.mkdir(parents=True, exist_ok=True)
    require_writable({"--html": html}, results)
    write_atomically(html, render_page([(path.name, read_results(path)) for path in results]))
    typer.echo(f"Wrote {html}")
