"""Compiles a loop with numba, and keeps it for the next run where that is possible."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(loop: Callable[..., Any], **options: Any) -> Any:
    try:
        return numba.njit(cache=True, error_model="numpy", **options)(loop)
    except RuntimeError:  # Neither the install nor the home directory can hold a cache.
        return numba.njit(error_model="numpy", **options)(loop)
