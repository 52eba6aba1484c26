"""Arrays in .npz files, whose types a module gives."""

import ast
import io
import math
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np

from opgauge.dtypes import Array
from opgauge.errors import UsageError
from opgauge.program import Type

_MAGIC = b"\x93NUMPY"
_LONGEST_HEADER = 10_000


def npz_of(arrays: Sequence[Array]) -> bytes:
    """bfloat16 and the 8-bit floats go as raw bytes, which NumPy alone can read back."""
    file = io.BytesIO()
    np.savez_compressed(file, *(x if x.dtype.isbuiltin == 1 else x.view(f"V{x.itemsize}") for x in arrays))
    return file.getvalue()


def read_npz(source: Path | IO[bytes], types: Sequence[Type], role: str) -> list[Array]:
    """`role` is "input" or "output"."""
    try:
        with zipfile.ZipFile(source) as archive:
            names = archive.namelist()
            if len(names) != len(types):
                raise UsageError(
                    f"{source} holds {len(names)} arrays, and the module has {len(types)} {role}s"
                )
            numbered = [f"arr_{at}.npy" for at in range(len(names))]
            in_order = zip(numbered if set(numbered) == set(names) else names, types, strict=True)
            return [
                _read_array(archive.open(name), of, f"{source}: {role} {at} ({name.removesuffix('.npy')})")
                for at, (name, of) in enumerate(in_order)
            ]
    except OSError as error:
        raise UsageError(f"cannot read {source}: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UsageError(f"{source} is no .npz file, as numpy.savez writes them: {error}") from None


def _read_array(file: IO[bytes], of: Type, place: str) -> Array:
    """NumPy cannot load what it saved for float8_e5m2, and allocates before the shape is checked."""
    try:
        start = file.read(len(_MAGIC) + 2)
        if not start.startswith(_MAGIC):
            raise ValueError("it is no array")
        length = int.from_bytes(file.read(2 if start[-2] == 1 else 4), "little")
        header = ast.literal_eval(file.read(min(length, _LONGEST_HEADER)).decode())
        stored = np.dtype("V1" if header["descr"][1:] == "f1" else header["descr"])
        if tuple(header["shape"]) != of.shape:
            raise UsageError(f"{place} has shape {header['shape']}, and the module wants {of}")
        flat = np.frombuffer(file.read(math.prod(of.shape) * stored.itemsize), stored)
        values = flat.reshape(of.shape, order="F" if header["fortran_order"] else "C")
    except (ValueError, TypeError, KeyError, IndexError, SyntaxError) as error:
        raise UsageError(f"{place} cannot be read: {error}") from None
    is_raw = (
        stored.kind == "V" and stored.itemsize == of.dtype.numpy.itemsize and of.dtype.numpy.isbuiltin != 1
    )
    return values.view(of.dtype.numpy) if is_raw else fitted(values, of, place)


def fitted(values: Array, of: Type, place: str) -> Array:
    """Another dtype will do if no value changes."""
    if values.shape != of.shape:
        raise UsageError(f"{place} has shape {values.shape}, and the module wants {of}")
    if values.dtype == of.dtype.numpy:
        return values
    is_number = values.dtype.kind in "biufc" or values.dtype.isbuiltin == 2
    if is_number and (of.dtype.is_complex or values.dtype.kind != "c"):
        with np.errstate(all="ignore"):
            converted = values.astype(of.dtype.numpy)
            if np.all((converted == values) | ((converted != converted) & (values != values))):
                return converted
    raise UsageError(f"{place} is {values.dtype}, with values that the module's {of.dtype} does not hold")
