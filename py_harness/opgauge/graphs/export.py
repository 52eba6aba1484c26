"""Writes the files of all the chosen cases, or of none."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from opgauge.errors import UsageError
from opgauge.graphs.discovery import graph_cases


def export_cases(folder: Path, ops: Sequence[str], source: Path | None) -> list[str]:
    """Gives the lines to tell the user."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"cannot write to {folder}: it is not a directory")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    cases = graph_cases(ops, source)
    with _native_logs_hidden():
        try:
            from opgauge.graphs.files import files_of
            from opgauge.graphs.freezing import FrozenCase
        except ModuleNotFoundError as error:
            raise UsageError(
                f"export needs the module {error.name}; install opgauge's `tflite` extra"
            ) from error
        frozen = [FrozenCase(case) for case in cases]
        all_files = [files_of(each) for each in frozen]
    lines = []
    for files in all_files:
        files.write(folder)
        lines += [f"No {files.name}{ending}: {reason}" for ending, reason in files.refusals.items()]
    written = sum(len(files.contents) for files in all_files)
    return [*lines, f"Wrote {written} files for {len(cases)} case{'s' * (len(cases) > 1)} to {folder}"]


@contextmanager
def _native_logs_hidden() -> Iterator[None]:
    """The converter writes several lines for each model, whatever the log level."""
    original = os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
