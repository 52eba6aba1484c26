"""Where an op comes from."""

import os
import re
from collections.abc import Iterable
from typing import Any

_FILE_AND_LINE = re.compile(r'"((?:[^"\\]|\\.)*)":(\d+):')
_LIBRARY = re.compile(r"[/\\](site|dist)-packages[/\\]")


def place_of(ops: Iterable[Any], module_name: str) -> str:
    """Takes an op and the calls around it. The innermost line of the user's own source is best."""
    frames = [frame for op in ops for frame in _FILE_AND_LINE.findall(str(op.location))]
    frames.sort(key=lambda frame: (frame[0] == "-", bool(_LIBRARY.search(frame[0]))))
    if not frames:
        return module_name
    file, line = frames[0]
    return f"{module_name if file == '-' else file.removeprefix(os.getcwd() + os.sep)}:{line}"
