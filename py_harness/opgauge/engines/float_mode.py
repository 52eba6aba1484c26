"""Keeps an engine's floating-point mode, such as flush-to-zero or a rounding direction, from the judge."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

# The process has C's maths library loaded already, by way of Python's own.
_C = ctypes.CDLL(None)
# Room for any platform's fenv_t.
_ENVIRONMENT_BYTES = 256

_engines_mode: ctypes.Array[ctypes.c_char] | None = None


def _current() -> ctypes.Array[ctypes.c_char]:
    mode = ctypes.create_string_buffer(_ENVIRONMENT_BYTES)
    _C.fegetenv(mode)
    return mode


@contextmanager
def engines_mode(starting: bool = False) -> Iterator[None]:
    """The engine's code runs in the mode that it last left. Everything else keeps its own."""
    global _engines_mode
    own = _current()
    if _engines_mode is not None and not starting:
        _C.fesetenv(_engines_mode)
    try:
        yield
    finally:
        _engines_mode = _current()
        _C.fesetenv(own)


@contextmanager
def default_mode() -> Iterator[None]:
    """For work in a caller's thread, whose mode may be any."""
    callers = _current()
    _C.fesetenv(
        ctypes.c_void_p(-1) if hasattr(_C, "gnu_get_libc_version") else callers
    )  # glibc's FE_DFL_ENV.
    try:
        yield
    finally:
        _C.fesetenv(callers)
