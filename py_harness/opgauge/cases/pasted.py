"""The cases of `opgauge check`: operands as text, tried in each form that they fit."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opgauge.cases.case import Forms, Trial, parameters_for, trial_of
from opgauge.cases.elementwise import ORDINALS
from opgauge.cases.families.draws import generator
from opgauge.dtypes import ALL, Array, DType, dtype_named
from opgauge.errors import UsageError, unknown_name
from opgauge.program import Constant, Feature, Program
from opgauge.table.gradients import GRADIENT_DTYPES
from opgauge.table.layout import Draw
from opgauge.table.record import Attributes, Conversion, Elementwise, Lanewise, Mode, Op
from opgauge.table.structured import HigherOrder
from opgauge.table.transforms import differentiated
from opgauge.text import from_text

type _Builders = dict[str, Callable[[], list[Trial]]]

_VECTOR_LENGTH = 255
_LANES = 19
# The forms of a run in whose findings the operands are just elements of a vector.
_ALL_AS_ARRAY = ("array", "broadcast", "rank_6", "lengths", "sweep")
_MODES = ("reverse", "forward")
# The operands just as they are given.
_GIVEN = "given"


def pasted_forms(
    op: Op,
    dtype: DType,
    texts: Sequence[str],
    form: str | None,
    features: frozenset[Feature],
    attributes: Sequence[str] = (),
) -> Forms:
    """The named form, or all but the gradients. A gradient's tangent is one more operand, 1 if left out."""
    if dtype not in op.dtypes:
        raise UsageError(f"{op.name} takes {', '.join(each.name for each in op.dtypes)}, not {dtype}")
    if isinstance(op, HigherOrder):
        raise UsageError(f"{op.name} takes a program; judge it with `opgauge run --op {op.name}`")
    on_rows = isinstance(op, Elementwise | Lanewise)
    if on_rows and len(texts) != op.arity and not (form in _MODES and len(texts) == op.arity + 1):
        raise UsageError(f"{op.name} takes {op.arity} value{'s' * (op.arity > 1)}, not {len(texts)}")
    count = op.arity if on_rows else len(texts)
    operands = [
        from_text(text, of) for text, of in zip(texts, _operand_dtypes(op, dtype, count), strict=False)
    ]
    if on_rows and not all(operand.size for operand in operands):
        raise UsageError("a list needs at least one value")
    forms = _forms(op, operands, dict(map(_attribute, attributes)))
    if form is None:
        return {name: build for name, build in forms.items() if name not in _ALL_AS_ARRAY[1:]}
    if "gradients" in features and op.derivatives and dtype in GRADIENT_DTYPES:
        tangent = texts[op.arity] if len(texts) > op.arity else "1"
        forms |= {mode: partial(_gradients, op, dtype, operands, tangent, mode) for mode in op.modes}
    if form in forms:
        return {form: forms[form]}
    # A run has more ways to lay out an element or a lane than `check` has.
    if on_rows and (form in op.layouts or form in _drawn_forms(op)):
        return {form: forms.get("array") or forms.get("last_axis") or next(iter(forms.values()))}
    raise unknown_name("form", form, forms)


def _drawn_forms(op: Op) -> list[str]:
    return ["pairs", "sizes", "layers", *op.samples.variants] if op.samples else ["pairs"]


def _operand_dtypes(op: Op, dtype: DType, count: int) -> list[DType]:
    if isinstance(op, Elementwise):
        return op.dtypes_of_operands(dtype)
    if op.samples:
        d = Draw(generator(0), dtype, op.samples.variants[0], (3,))
        layout = op.samples.sampler(d, d.shape(op.samples.ranks[-1]))
    else:
        layout = next((layouts[0] for layouts in op.layouts.values()), None)  # type: ignore[assignment]
    own = [getattr(operand, "dtype", None) or dtype for operand in layout.operands] if layout else []
    return own + [dtype] * (count - len(own))


def _attribute(text: str) -> tuple[str, Any]:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value

    name, equals, value = (part.strip() for part in text.partition("="))
    if not (equals and name.isidentifier()):
        raise UsageError(f"--attribute takes NAME=VALUE, such as axis=0; got {text!r}")
    if name == "dtype":
        return name, dtype_named(value)
    try:
        return name, frozen(ast.literal_eval(value))
    except (ValueError, SyntaxError):
        return name, value


def _forms(op: Op, operands: Sequence[Array], attributes: Attributes) -> _Builders:
    if op.only_layouts and isinstance(op, Elementwise | Lanewise):
        # A kernel that was given shapes may take no others, so the values fill the first of them.
        layout = next(iter(op.layouts.values()))[0]
        operands = [np.resize(operand, shape) for operand, shape in zip(operands, layout.shapes, strict=True)]
        attributes = {**layout.attributes, **attributes}
    elif isinstance(op, Elementwise) and not attributes:
        return _elementwise(op, operands)
    elif isinstance(op, Lanewise) and not attributes and operands[0].ndim <= 1:
        return _lanewise(op, np.atleast_1d(operands[0]))
    if isinstance(op, Lanewise) and not op.last_axis_forms:
        attributes = {"axis": -1, **attributes}
    feeds = [operand[None] for operand in operands]
    try:
        program = op.program(parameters_for(feeds), attributes)
    except (ValueError, TypeError, KeyError) as error:
        shapes = " and ".join(str(operand.shape) for operand in operands)
        names = f"; its attributes, given with --attribute NAME=VALUE, are {op.attributes}" * bool(
            op.attributes
        )
        raise UsageError(f"{op.name} cannot take operands of shape {shapes}: {error}{names}") from None
    return {_GIVEN: lambda: [trial_of(program, feeds)]}


def _program(op: Op, operands: Sequence[Array | Constant], attributes: Attributes) -> Program:
    steps = [each if isinstance(each, Constant) else parameters_for([each])[0] for each in operands]
    return op.program(steps, attributes)


def _trials(op: Op, operands: Sequence[Array | Constant], **attributes: object) -> list[Trial]:
    feeds = [np.ascontiguousarray(operand) for operand in operands if not isinstance(operand, Constant)]
    return [trial_of(_program(op, operands, attributes), feeds)]


def _vectors(columns: Sequence[Array]) -> list[Array]:
    """One execution per value, in which it fills the body and the tail of a vector."""
    return [np.repeat(column[:, None], _VECTOR_LENGTH, 1) for column in columns]


def _columns(operands: Sequence[Array]) -> list[Array]:
    try:
        return [operand.ravel() for operand in np.broadcast_arrays(*operands)]
    except ValueError:
        shapes = ", ".join(" by ".join(map(str, operand.shape)) or "1" for operand in operands)
        raise UsageError(f"the lists differ in length: {shapes}") from None


def _elementwise(op: Elementwise, operands: Sequence[Array]) -> _Builders:
    columns = _columns(operands)
    if max(operand.ndim for operand in operands) > 1 or columns[0].size > _VECTOR_LENGTH:
        if not isinstance(op, Conversion):
            return {_GIVEN: partial(_trials, op, [operand[None] for operand in operands])}
        return {f"to_{each.name}": partial(_trials, op, [operands[0][None]], dtype=each) for each in ALL}
    vectors = _vectors(columns)
    if isinstance(op, Conversion):
        return {f"to_{target.name}": partial(_trials, op, vectors, dtype=target) for target in ALL}
    forms: _Builders = {"scalar": partial(_trials, op, columns)}
    forms |= dict.fromkeys(_ALL_AS_ARRAY, partial(_trials, op, vectors))
    if op.arity == 1:
        return forms | {"constant": partial(_trials, op, [Constant(columns[0])])}

    def with_constant(position: int) -> list[Trial]:
        trials = []
        for row in range(columns[0].size):
            mixed: list[Array | Constant] = [vector[row : row + 1] for vector in vectors]
            mixed[position] = Constant(columns[position][row, ...])
            trials += _trials(op, mixed)
        return trials

    for position, ordinal in enumerate(ORDINALS[: op.arity]):
        forms[f"scalar_{ordinal}"] = partial(
            _trials, op, [*vectors[:position], columns[position], *vectors[position + 1 :]]
        )
        forms[f"constant_{ordinal}"] = partial(with_constant, position)
    return forms


def _lanewise(op: Lanewise, lane: Array) -> _Builders:
    matrix = np.tile(lane, (1, _LANES, 1))

    def on_last_axis(attributes: Attributes, outputs: Sequence[int]) -> list[Trial]:
        program = _program(op, [matrix], {name: min(count, lane.size) for name, count in attributes.items()})
        return [trial_of(replace(program, outputs=tuple(program.outputs[at] for at in outputs)), [matrix])]

    if op.last_axis_forms:
        return {name: partial(on_last_axis, *form) for name, form in op.last_axis_forms.items()}
    return {
        "vector": partial(_trials, op, [lane[None]], axis=0),
        "first_axis": partial(_trials, op, [matrix.swapaxes(1, 2)], axis=0),
        "middle_axis": partial(_trials, op, [np.stack([matrix.swapaxes(1, 2)] * 3, 1)], axis=1),
        "last_axis": partial(_trials, op, [matrix], axis=-1),
    }


def _gradients(op: Op, dtype: DType, operands: Sequence[Array], tangent_text: str, mode: Mode) -> list[Trial]:
    tangent = from_text(tangent_text, op.result(dtype) if mode == "reverse" else dtype)
    if isinstance(op, Lanewise):
        lane, along = _columns([operands[0], tangent])
        tangents = (
            np.tile(tangent.flat[:1], (1, _LANES)) if mode == "reverse" else np.tile(along, (1, _LANES, 1))
        )
        feeds = [np.tile(lane, (1, _LANES, 1)), tangents]
        return [trial_of(differentiated(_program(op, feeds[:1], {"axis": -1}), mode, 0), feeds)]
    feeds = _vectors(_columns([*operands, tangent]))
    positions = [position for position, slope in enumerate(op.derivatives) if slope]
    return [trial_of(differentiated(_program(op, feeds[:-1], {}), mode, at), feeds) for at in positions]
