"""Keeps a test program that ends early with status 0, as by `os._exit(0)`, from passing in Bazel."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def premature_exit_fails() -> Iterator[None]:
    # Taken out of the environment, or a child that follows the same protocol would remove the file.
    marker = os.environ.pop("TEST_PREMATURE_EXIT_FILE", None)
    if marker:
        Path(marker).touch()
    try:
        yield
    finally:
        if marker:
            Path(marker).unlink(missing_ok=True)
