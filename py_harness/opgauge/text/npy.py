"""Reads an array that `numpy.save` wrote."""

from pathlib import Path

import numpy as np

from opgauge.dtypes import BFLOAT16, FLOAT8, Array, DType
from opgauge.errors import UsageError


def read_npy(path: Path, dtype: DType) -> Array:
    try:
        with path.open("rb") as file:
            values: Array = np.lib.format.read_array(file, allow_pickle=False)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, MemoryError) as error:
        # float8_e5m2 saves itself under a name that NumPy cannot read back.
        advice = "; save `x.view('V1')` in place of `x`" if "'<f1'" in str(error) else ""
        raise UsageError(f"cannot read {path} as a .npy file: {error}{advice}") from None
    # NumPy stores the types that it lacks as raw bytes.
    if dtype in (BFLOAT16, *FLOAT8) and values.dtype == np.dtype(f"V{dtype.numpy.itemsize}"):
        return values.view(dtype.numpy)
    if values.dtype.newbyteorder("=") != dtype.numpy:
        raise UsageError(f"{path} holds {values.dtype.name}, not {dtype}")
    return values.astype(dtype.numpy, order="C")
