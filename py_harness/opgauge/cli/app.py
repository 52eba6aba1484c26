"""The `opgauge` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import sys
from typing import Annotated

import typer

from opgauge import __version__
from opgauge.cli.accept import accept
from opgauge.cli.check import check
from opgauge.cli.diff import diff
from opgauge.cli.export import export
from opgauge.cli.fuzz import fuzz
from opgauge.cli.judge import judge
from opgauge.cli.listing import list_ops
from opgauge.cli.merge import merge
from opgauge.cli.report import report
from opgauge.cli.repro import repro
from opgauge.cli.run import run
from opgauge.cli.sweep import sweep
from opgauge.errors import UsageError

app = typer.Typer(
    help="Finds the ops of XLA, TensorFlow and JAX that give wrong answers on your device.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("list")(list_ops)
for command in (run, check, sweep, judge, fuzz, merge, diff, accept, report, repro, export):
    app.command()(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"opgauge {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # An engine's message may hold what the terminal lacks.
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="opgauge")
    except UsageError as error:
        from opgauge.reports.phrases import printable

        print(printable(f"error: {error}"), file=sys.stderr)
        sys.exit(2)
