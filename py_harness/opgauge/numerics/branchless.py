"""A choice between two values that works on arrays and, in a sweep's compiled loop, on scalars."""

from typing import Any

import numpy as np


def select(condition: Any, if_true: Any, if_false: Any) -> Any:
    return np.where(condition, if_true, if_false)
