"""Says what long work is doing."""

import sys
import time
from collections.abc import Callable

_SECONDS_APART = 5.0


class Progress:
    def __init__(self, show: Callable[[str], None] | None = None) -> None:
        self._show, self._stage, self._ops = show, "", 0
        self._start = self._shown = time.monotonic()

    def begin(self, stage: str) -> None:
        self._stage, self._ops = stage, 0
        self._show_if_due()

    def tick(self) -> None:
        self._ops += 1
        self._show_if_due()

    def _show_if_due(self) -> None:
        if self._show and (now := time.monotonic()) - self._shown >= _SECONDS_APART:
            self._shown = now
            self._show(
                f"{now - self._start:.0f} s: {self._stage}" + f", {self._ops:,} ops so far" * bool(self._ops)
            )


def on_standard_error(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
