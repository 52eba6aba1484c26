"""A kernel of the user's own, and the record that judges it."""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from opgauge.dtypes import FLOAT32, INEXACT, Array, DType, dtype_named
from opgauge.errors import UsageError
from opgauge.program import Shape, Type
from opgauge.table.budgets import FUNCTION_OF_SUM, Budget, Tolerance
from opgauge.table.layout import Layout
from opgauge.table.record import Elementwise, Lanewise, Op, always
from opgauge.table.registry import OWN, op_named
from opgauge.table.structured import Structured

# Long enough for a vector's body and its tail, and a tile that accelerators take.
_USUAL_SHAPES = ((1021,), (8, 128))
_ORDINARY_FAMILIES = ("typical", "unit", "whole", "moderate")
_EDGE_FAMILIES = ("random_bits", "specials", "near_overflow", "near_underflow", "tiny", "ties", "subnormals")


@dataclass(frozen=True)
class Kernel:
    """`function` takes the engine's arrays. `op` says what is right.

    It is the name of an op in the table, a record, or a function on NumPy arrays of float64.
    """

    function: Callable[..., Any]
    op: str | Op | Callable[..., Any]
    _: KW_ONLY
    dtypes: Sequence[Any] = (FLOAT32,)
    # One entry for each call: a shape that all operands have, or a list with a shape for each.
    shapes: Sequence[Any] = ()
    # The lowest and the highest value to give any operand.
    domain: tuple[float, float] | None = None
    ulps: float | None = None
    rtol: float | None = None
    atol: float | None = None
    # Those of the table's op, such as `axis`. The function does not get them.
    attributes: Mapping[str, Any] = field(default_factory=dict)
    # By default the function's.
    name: str | None = None

    @cached_property
    def record(self) -> Op:
        base = self._base()
        function = self.function
        changes: dict[str, Any] = {
            "name": OWN + re.sub(r"\W", "", self.name or getattr(function, "__name__", "kernel")),
            "kernel": lambda *operands, **attributes: function(*operands),
            "dtypes": self._dtypes(base),
            "domain": self._domain(),
            # A kernel is judged by its values. Its gradient, if it has one, is a kernel of its own.
            "derivatives": (),
            "differentiable": 0,
            "samples": None,
            "layouts": {},
            "meanings": {},
            **self._allowance(),
        }
        if isinstance(base, Elementwise):
            changes |= {"promotes": None, "families": (*_ORDINARY_FAMILIES, *_EDGE_FAMILIES)}
        if self.shapes or self.domain or self.attributes or not isinstance(base, Elementwise):
            changes |= {"layouts": self._layouts(base), "only_layouts": True}
        return replace(base, **changes)

    def _base(self) -> Op:
        if isinstance(self.op, Op):
            return self.op
        return op_named(self.op) if isinstance(self.op, str) else _of_reference(self.op)

    def _dtypes(self, base: Op) -> list[DType]:
        given = [self.dtypes] if isinstance(self.dtypes, str | DType | type | np.dtype) else self.dtypes
        names = (
            each if isinstance(each, str) else getattr(each, "name", None) or np.dtype(each).name
            for each in given
        )
        dtypes = list(map(dtype_named, names))
        if not dtypes or any(dtype not in base.dtypes for dtype in dtypes):
            raise UsageError(f"{base.name} takes {', '.join(map(str, base.dtypes))}; got {dtypes}")
        return dtypes

    def _domain(self) -> tuple[float, float] | None:
        if self.domain is not None and not (len(self.domain) == 2 and self.domain[0] < self.domain[1]):
            raise UsageError(
                f"a domain is its lowest and its highest value, such as (-8, 8); got {self.domain}"
            )
        return self.domain

    def _allowance(self) -> dict[str, Any]:
        stated = {
            name: getattr(self, name) for name in ("ulps", "rtol", "atol") if getattr(self, name) is not None
        }
        for name, value in stated.items():
            if not 0 <= value < math.inf:
                raise UsageError(f"{name} must be a finite number, and not negative; got {value}")
        if self.ulps is None:
            return {"tolerance": Tolerance(self.rtol or 0, self.atol or 0), "whole": False} if stated else {}
        if len(stated) > 1:
            raise UsageError("give a tolerance in `ulps`, or as `rtol` and `atol`, not both")
        return {"budget": Budget(self.ulps, "yours"), "whole": False}

    def _layouts(self, base: Op) -> dict[str, list[Layout]]:
        if not self.shapes and isinstance(self.op, str) and not isinstance(base, Elementwise | Lanewise):
            raise UsageError(f"{base.name} takes whole arrays, so give their `shapes`")
        attributes = dict(self.attributes)
        if isinstance(base, Lanewise) and not base.last_axis_forms:
            attributes.setdefault("axis", -1)
        layouts = {}
        for call in self.shapes or _USUAL_SHAPES:
            if isinstance(call, int):
                raise UsageError(
                    f"`shapes` has an entry for each call, such as [(8, 128)]; got {self.shapes}"
                )
            is_one_shape = all(isinstance(size, int) for size in call)
            given: Sequence[Any] = [call] * base.arity if is_one_shape else call
            shapes = list(map(tuple, given))
            name = "_and_".join("x".join(map(str, shape)) or "scalar" for shape in dict.fromkeys(shapes))
            _require_valid(base, shapes, attributes, self._dtypes(base)[0])
            layouts[f"shape_{name}"] = [Layout(shapes, attributes)]
        return layouts


def _require_valid(op: Op, shapes: Sequence[Shape], attributes: Mapping[str, Any], dtype: DType) -> None:
    try:
        op.types([Type(shape, dtype) for shape in shapes], attributes)
    except Exception as error:  # A reference function may raise anything.
        listed = " and ".join(map(str, shapes))
        raise UsageError(f"{op.name} cannot take operands of shape {listed}: {error}") from error


def _of_reference(reference: Callable[..., Any]) -> Op:
    """Nothing is known of its conditioning, so it meets ordinary values, and a sum's bound."""

    def formula(m: Any, *operands: Array, **attributes: Any) -> Any:
        return np.asarray(reference(*operands))

    def scale(m: Any, result: Array, *operands: Array, **attributes: Any) -> Any:
        sizes = np.abs(result[np.isfinite(result)])
        return np.median(sizes) if sizes.size else 0

    parameters = inspect.signature(reference).parameters.values()
    required = [
        each for each in parameters if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
    ]
    names = ["m", *(f"x{at}" for at in range(len(required) or 1))]
    formula.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
    )
    return Structured(
        "a reference function",
        formula,
        INEXACT,
        FUNCTION_OF_SUM,
        structure="smooth",
        scale=scale,
        terms=lambda *operands, **attributes: max(size for x in operands for size in (1, *x.shape)),
        free_sign=always,
        families=_ORDINARY_FAMILIES,
        float64_only=True,
    )
