"""Keeps what the workers finish, whatever ends the work."""

import signal
import sys
from collections.abc import Callable, Iterable

from rich.progress import MofNCompleteColumn, Progress

from opgauge.cli.terminal import console_for
from opgauge.errors import UsageError
from opgauge.reports.phrases import printable
from opgauge.runner.workers import Interrupted, Workers

# What a terminal, `timeout`, a CI runner or a batch scheduler sends.
_ENDING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGXCPU")


def gather[T](
    workers: Workers, items: Iterable[T], total: int | None, unit: str, keep: Callable[[T], None]
) -> bool:
    """Keeps each item, with a progress bar on a terminal. Says whether the work was cut short.

    The handlers stay until the process ends, so that a second signal cannot cost the results so far.
    """
    for number in map(signal.Signals.__getitem__, _ENDING_SIGNALS):
        # `nohup` means that the work is to go on.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: workers.interrupt())
    console = console_for(sys.stderr)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    is_cut_short, errors = True, []
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task(unit, total=total)
        try:
            for item in items:
                keep(item)
                progress.advance(bar)
            is_cut_short = False
        except Interrupted:
            pass
        except UsageError as error:
            errors.append(f"error: {error}")
    for line in [*(f"warning: {warning}" for warning in dict.fromkeys(workers.warnings)), *errors]:
        console.out(printable(line), highlight=False)
    return is_cut_short
