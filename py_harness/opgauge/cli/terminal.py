"""A terminal that may go away while a command runs."""

import os
from typing import Any, TextIO, cast

from rich.console import Console


class _Forgiving:
    """Drops what cannot be written, so that the command still writes its files and gives its verdict."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        return len(text)


def console_for(stream: TextIO | None) -> Console:
    return Console(quiet=True) if stream is None else Console(file=cast(TextIO, _Forgiving(stream)))
