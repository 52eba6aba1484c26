"""Python source for a call, worked out by running the engine's own spelling on symbols.

A script then says `jnp.sqrt(x)` with no second table of spellings to keep in step.
"""

import builtins
import importlib
import inspect
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from opgauge.dtypes import Array, dtype_of
from opgauge.engines.spelling import Function
from opgauge.text import to_text

# What a script calls each framework's modules.
_SHORT_NAMES = {"jax": "jax", "jax.numpy": "jnp", "tensorflow": "tf"}
_OPERATORS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "gt": ">",
}


class Symbol:
    """An expression's text. It is evaluated only where a spelling branches on it or unpacks it."""

    def __init__(self, text: str, scope: Mapping[str, Any]) -> None:
        self._text, self._scope = _SHORT_NAMES.get(text, text), scope

    def _then(self, suffix: str) -> "Symbol":
        return Symbol(self._text + suffix, self._scope)

    def _value(self) -> Any:
        return eval(self._text, dict(self._scope))

    def __repr__(self) -> str:
        return self._text

    def __getattr__(self, name: str) -> "Symbol":
        is_plain_name = "(" not in self._text
        if is_plain_name and not hasattr(self._value(), name):
            raise AttributeError(name)
        return self._then(f".{name}")

    def __call__(self, *arguments: Any, **keywords: Any) -> "Symbol":
        texts = [
            *map(source_of, arguments),
            *(f"{key}={source_of(value)}" for key, value in keywords.items()),
        ]
        return self._then(f"({', '.join(texts)})")

    def __getitem__(self, index: int) -> "Symbol":
        return self._then(f"[{int(index)}]")

    def __iter__(self) -> Iterator["Symbol"]:
        return (self[index] for index in range(len(self._value())))

    def __bool__(self) -> bool:
        return bool(self._value())


def _operator(sign: str) -> Function:
    return lambda left, right: Symbol(f"({left} {sign} {source_of(right)})", left._scope)


for _name, _sign in _OPERATORS.items():
    setattr(Symbol, f"__{_name}__", _operator(_sign))


def symbolic_copy(module_name: str, scope: Mapping[str, Any]) -> dict[str, Any]:
    """The globals of a fresh copy of one of our modules, in which the frameworks are symbols."""

    def import_symbol(name: str, own: Any = None, local: Any = None, wanted: Any = (), level: int = 0) -> Any:
        package = name.partition(".")[0]
        if package not in _SHORT_NAMES:
            return builtins.__import__(name, own, local, wanted, level)
        return Symbol(name if wanted else package, scope)

    copy = {"__name__": module_name, "__builtins__": vars(builtins) | {"__import__": import_symbol}}
    exec(inspect.getsource(importlib.import_module(module_name)), copy)
    return copy


def source_of(value: Any) -> str:
    match value:
        case np.ndarray() | np.generic():
            return array_source(np.asarray(value))
        case np.dtype():
            return f'np.dtype("{value}")'
        case tuple():
            return f"({', '.join(map(source_of, value))}{',' * (len(value) == 1)})"
        case list():
            return f"[{', '.join(map(source_of, value))}]"
    return repr(value)


def is_uniform(values: Array) -> bool:
    return values.size > 1 and values.tobytes() == values.flat[:1].tobytes() * values.size


def array_source(values: Array) -> str:
    if not values.size:
        return f'np.zeros({values.shape}, "{values.dtype}")'
    if is_uniform(values):
        return f'np.full({values.shape}, {_elements(values.flat[:1].reshape(()))}, "{values.dtype}")'
    return f'np.array({_elements(values)}, "{values.dtype}")'


def _elements(values: Array) -> str:
    if values.ndim:
        return f"[{', '.join(_elements(values[index, ...]) for index in range(len(values)))}]"
    dtype = dtype_of(values)
    if dtype.is_complex:
        return f"complex({_elements(values.real)}, {_elements(values.imag)})"
    if not dtype.is_inexact:
        return to_text(values)
    wide = float(dtype.widen(values))
    if not math.isfinite(wide):
        return f"{'-' * (math.copysign(1, wide) < 0)}np.{abs(wide)}"
    # The short text passes through a Python float, which may round it a second time.
    return to_text(values) if np.array(float(to_text(values)), values.dtype) == values else repr(wide)
