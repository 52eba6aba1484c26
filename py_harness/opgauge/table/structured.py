"""The records of ops on whole arrays, and of ops that take a program."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from opgauge.dtypes import Array
from opgauge.program import Parameter, Program, Shape, Type
from opgauge.program.model import Typed
from opgauge.table.record import Attributes, Due, Formula, Mode, Op, Structure, of_output, spread


@dataclass(frozen=True, eq=False, kw_only=True)
class Structured(Op):
    """The formula gets whole operands. A multilinear op is held to the bound of the sums that it forms."""

    structure: Structure = "monotone"
    # For a smooth op: (*operands, **attributes) -> how many terms its longest sum has.
    terms: Callable[..., int] | None = None
    # The relative error of each product where a call asks for the default precision.
    coarse_products: float = 0.0
    # The formula takes NumPy's arrays only, so float64 has the last word.
    float64_only: bool = False
    # The results' shapes come from the formula on zeros, or with this first operand where zeros will not do.
    stand_in: Callable[[Shape], Array] | None = None

    def shapes(self, operands: Sequence[Typed], attributes: Attributes) -> list[Shape]:
        from opgauge.numerics.fast import FastMath

        zeros = [np.broadcast_to(x.dtype.widen(np.zeros((), x.dtype.numpy)), x.shape) for x in operands]
        if self.stand_in:
            zeros[0] = self.stand_in(operands[0].shape)
        try:
            with np.errstate(all="ignore"):
                values = self.values(FastMath(self.dtype_for(operands)), zeros, attributes)
        except IndexError as error:
            raise ValueError(str(error)) from error
        return [value.shape for value in values]

    def due(self, m: Any, operands: Sequence[Array], attributes: Attributes) -> list[Due]:
        if self.structure != "multilinear" or not m.dtype.is_inexact:
            return self._stated(
                m, operands, attributes, self.terms(*operands, **attributes) if self.terms else 1
            )
        (value,), result = self.values(m, operands, attributes), self.result(m.dtype, **attributes)
        sizes = self.of_magnitudes(m, operands, attributes, np.abs)
        if self.terms:
            terms = np.asarray(self.terms(*operands, **attributes))
        else:
            terms = self.of_magnitudes(m, operands, attributes, lambda x: (x != 0).astype(np.float64))
        ulps = self.budget.ulps_of_sums(result, terms)
        if attributes.get("precision") == "default" and m.dtype.real.bits == 32:
            ulps = ulps + 2 * self.coarse_products / result.eps
        # Whether a sum of finite terms overflows depends on their order.
        return [Due(value, ulps, sizes, sizes > result.max)]

    def of_magnitudes(
        self, m: Any, operands: Sequence[Array], attributes: Attributes, magnitude: Callable[[Array], Array]
    ) -> Array:
        """The op on the magnitudes of its finite numbers. Indices stay as they are."""
        sizes = [magnitude(np.where(np.isfinite(x), x, 0)) if x.dtype.kind in "fc" else x for x in operands]
        return np.asarray(np.abs(self.values(m, sizes, attributes)[0]))


class Identity(NamedTuple):
    """Something worked out from an engine's results, what it must equal, and the size to measure it by."""

    got: Any
    want: Any
    # None demands equality.
    scale: Any = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Factorisation(Structured):
    """Many answers are right, or the right one is ill-conditioned. The formula gives just one of them."""

    structure: Structure = "smooth"
    # (results, *operands, **attributes) -> the identities that any right answer meets, by name.
    identities: Callable[..., Mapping[str, Identity]]
    # The outputs that every right answer shares, so that they have derivatives.
    unique_outputs: Sequence[int] = (0,)
    # (m, *operands) -> the condition number, by which rounding may move those outputs.
    condition: Formula | None = None

    def due(self, m: Any, operands: Sequence[Array], attributes: Attributes) -> list[Due]:
        values = self.values(m, operands, attributes)
        condition = self.condition(m, *operands, **attributes) if self.condition else 1
        dues = []
        for at, value in enumerate(values):
            ulps = self.budget.ulps(of_output(self.result(m.dtype), at), max(operands[0].shape[-2:]))
            norm = np.abs(value).max(tuple(range(operands[0].ndim - 2, value.ndim)), initial=0)
            dues.append(
                Due(value, ulps, spread(norm * condition, value.shape), at not in self.unique_outputs)
            )
        return dues


@dataclass(frozen=True, eq=False, kw_only=True)
class HigherOrder(Op):
    """Some attributes are programs. The formula gets each as a function from operands to a list of values.

    Its values are opaque: `m.take`, `m.stack`, `m.scalar` and `m.integer` handle them.
    """

    # Both take the operands' types and the attributes: what each body takes, and what the op gives.
    body_rule: Callable[..., Sequence[Typed]]
    type_rule: Callable[..., Sequence[Typed]]

    def body_parameters(self, operands: Sequence[Typed], attributes: Attributes) -> list[Parameter]:
        return [Parameter(each.shape, each.dtype) for each in self.body_rule(*operands, **attributes)]

    def types(self, operands: Sequence[Typed], attributes: Attributes) -> list[Type]:
        due = self.body_parameters(operands, attributes)
        if any(isinstance(body, Program) and body.operands != due for body in attributes.values()):
            raise ValueError(f"a body must take {', '.join(map(str, due))}")
        return [Type(each.shape, each.dtype) for each in self.type_rule(*operands, **attributes)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Transform(HigherOrder):
    is_transform: ClassVar[bool] = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Derivative(Transform):
    """The derivative of `body` by its operand number `operand`, times the last operand, the tangent."""

    mode: Mode
