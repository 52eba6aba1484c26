"""Reads values as bug reports print them: numbers, nested lists, the frameworks' reprs, and .npy files.

The text is first made into a Python expression, with each number in quotes, for `ast` to parse.
"""

import ast
import re
from pathlib import Path

import numpy as np

from opgauge.dtypes import Array, DType, dtype_named
from opgauge.errors import UsageError
from opgauge.text.npy import read_npy
from opgauge.text.numbers import HINT, UNSIGNED, complex_from, number_from

_LONGEST_QUOTED = 60
_MODULE = re.compile(r"\b(?:jax\.numpy|np|jnp|numpy|math|tf|torch|ml_dtypes)\.")
_TENSOR = re.compile(r"<tensor: shape=(\([\d, ]*\)), dtype=(\w+), numpy=(.*?)>", re.S)
_NUMBER = re.compile(
    rf"(?<![\w.])(?:(?:[-+]?{UNSIGNED}\s*[-+]\s*|[-+])?{UNSIGNED}?[ji]|[-+]?{UNSIGNED}|true_?|false_?)(?![\w.])"
)
# NumPy pads a real part with spaces, and never writes a part without its point.
_NUMPY_COMPLEX = re.compile(r"\S*[.n]\S*\s*[-+]\S*[.n]\S*j")
_BETWEEN_ITEMS = re.compile(r"""(?<=["\])])\s+(?=["\[(a-z])""")
_ARRAY_MAKERS = ("array", "asarray", "devicearray", "tensor", "constant", "float", "int")
_IDLE_KEYWORDS = ("weak_type", "device", "requires_grad")


def from_text(text: str, dtype: DType) -> Array:
    """An array of any rank. What could mean two things is refused."""
    if text.strip().lower().endswith(".npy"):
        return read_npy(Path(text.strip()), dtype)
    try:
        return _value(ast.parse(_as_expression(text), mode="eval").body, dtype)
    except (SyntaxError, RecursionError, MemoryError):
        cause = HINT
    except (ValueError, OverflowError, UsageError) as error:
        cause = str(error)
    quoted = text if len(text) <= _LONGEST_QUOTED else text[:_LONGEST_QUOTED] + " ..."
    raise UsageError(f"cannot read {quoted!r} as {dtype.name}: {cause}")


def _as_expression(text: str) -> str:
    plain = re.sub("['\"`]", "", " ".join(text.split()).lower().replace("\N{MINUS SIGN}", "-"))
    if "..." in plain or "\N{HORIZONTAL ELLIPSIS}" in plain:
        raise ValueError("'...' stands for values that were not printed; save the array with numpy.save")
    plain = _TENSOR.sub(r"tensor(\3, shape=\1, dtype=\2)", _MODULE.sub("", plain))
    # None marks where only spaces stood between two items.
    return _BETWEEN_ITEMS.sub(", None, ", _NUMBER.sub(r'"\g<0>"', plain))


def _value(node: ast.expr, dtype: DType) -> Array:
    match node:
        case ast.Constant(str(number)):
            return number_from(number.replace(" ", "").removesuffix("_"), dtype)
        case ast.List(items):
            return _list(items, dtype)
        case ast.UnaryOp(ast.USub(), ast.Call() as call) if dtype.kind == "float":
            return np.asarray(-_value(call, dtype))
        case ast.Call(ast.Name("complex"), [real, imag], []) if dtype.is_complex:
            return complex_from(_part(real), _part(imag), dtype)
        case ast.Call(ast.Name(name), [argument], keywords):
            return _made(name, argument, keywords, dtype)
        case ast.Tuple():
            raise ValueError("it holds several values; put them in square brackets")
    raise ValueError(HINT)


def _part(node: ast.expr) -> str:
    match node:
        case ast.Constant(str(number)) | ast.Call(ast.Name("float"), [ast.Constant(str(number))]):
            return number
    raise ValueError(HINT)


def _list(items: list[ast.expr], dtype: DType) -> Array:
    is_gap = [isinstance(item, ast.Constant) and item.value is None for item in items]
    if any(is_gap) and is_gap != [place % 2 == 1 for place in range(len(items) | 1)]:
        raise ValueError("some values have commas between them, and some only spaces")
    if any(is_gap) or len(items) == 1:
        items = items[::2]
        for item in items:
            if isinstance(item, ast.Constant):
                _require_one_number(str(item.value))
    values = [_value(item, dtype) for item in items]
    if len({value.shape for value in values}) > 1:
        raise ValueError("its rows differ in length")
    return np.stack(values) if values else np.empty(0, dtype.numpy)


def _require_one_number(text: str) -> None:
    if re.search(r" [-+]\S", text) and not _NUMPY_COMPLEX.fullmatch(text):
        raise ValueError(f"'{text}' may be one value or two; write it with no space, or with a comma")


def _made(name: str, argument: ast.expr, keywords: list[ast.keyword], dtype: DType) -> Array:
    """`array([1.0], dtype=float32)`, `float32(1.0)` and the like."""
    options = {each.arg: each.value for each in keywords if each.arg not in _IDLE_KEYWORDS}
    stated = [] if name in (*_ARRAY_MAKERS, "complex") else [name]
    if "dtype" in options:
        stated.append(ast.unparse(options.pop("dtype")))
    for spelling in stated:
        if dtype_named(spelling.removesuffix("_")) != dtype:
            raise ValueError(f"it says that it is {spelling}")
    values = _value(argument, dtype)
    if "shape" in options:
        shape = tuple(map(int, re.findall(r"\d+", ast.unparse(options.pop("shape")))))
        if values.shape != shape and not (values.size == 0 and 0 in shape):
            raise ValueError(f"it says that its shape is {shape}, and its values have {values.shape}")
        values = values.reshape(shape)
    if options:
        raise ValueError(f"it has the unknown argument {next(iter(options))}")
    return values
