"""`opgauge repro`"""

from pathlib import Path
from typing import Annotated

import typer


def repro(
    results: Annotated[Path, typer.Argument(metavar="RESULTS.json", help="Written by run or sweep.")],
    case_id: Annotated[str, typer.Argument(metavar="CASE_ID", help="Such as sqrt/complex64/array.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the files.")],
) -> None:
    """Write what a bug report needs: the smallest failing input, a script and the StableHLO."""
    from opgauge.repro.bundle import write_bundle
    from opgauge.results.store import read_results

    typer.echo(write_bundle(read_results(results), case_id, output))
