"""The cases of `opgauge check`: operands as text, tried in each form that they fit."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from opgauge.cases.call import Call, Constant, Feature, Gradient, Parameter
from opgauge.cases.case import Trial
from opgauge.cases.elementwise import ORDINALS
from opgauge.cases.given import given_trial
from opgauge.dtypes import ALL, Array, DType, dtype_of
from opgauge.errors import UsageError, unknown_name
from opgauge.table.gradients import GRADIENT_DTYPES
from opgauge.table.record import Conversion, Elementwise, Lanewise, Mode, Op
from opgauge.text import from_text

type Forms = dict[str, Callable[[], list[Trial]]]

_VECTOR_LENGTH = 255
_LANES = 19
_ALL_AS_ARRAY = ("array", "broadcast", "lengths", "sweep")
_MODES = ("reverse", "forward")


def pasted_forms(
    op: Op, dtype: DType, texts: Sequence[str], form: str | None, features: frozenset[Feature]
) -> Forms:
    """The named form, or all but the gradients. A gradient's seed is one more operand, 1 if left out."""
    if not isinstance(op, Elementwise | Lanewise):
        raise UsageError(f"{op.name} takes whole arrays; judge it with `opgauge run --op {op.name}`")
    if dtype not in op.dtypes:
        raise UsageError(f"{op.name} takes {', '.join(each.name for each in op.dtypes)}, not {dtype}")
    if len(texts) != op.arity and not (form in _MODES and len(texts) == op.arity + 1):
        raise UsageError(f"{op.name} takes {op.arity} value{'s' * (op.arity > 1)}, not {len(texts)}")
    dtypes = op.dtypes_of_operands(dtype) if isinstance(op, Elementwise) else [dtype]
    operands = [np.atleast_1d(from_text(text, of)) for text, of in zip(texts, dtypes, strict=False)]
    if not all(operand.size for operand in operands):
        raise UsageError("a list needs at least one value")
    forms = _elementwise(op, operands) if isinstance(op, Elementwise) else _lanewise(op, operands[0])
    if form is None:
        return {name: build for name, build in forms.items() if name not in _ALL_AS_ARRAY[1:]}
    if "gradients" in features and op.derivatives and dtype in GRADIENT_DTYPES:
        seed = texts[op.arity] if len(texts) > op.arity else "1"
        forms |= {mode: partial(_gradients, op, dtype, operands, seed, mode) for mode in op.modes}
    if form not in forms:
        raise unknown_name("form", form, forms)
    return {form: forms[form]}


def _trials(
    op: Op, operands: Sequence[Array | Constant], gradient: Gradient | None = None, **attributes: object
) -> list[Trial]:
    feeds = [np.ascontiguousarray(operand) for operand in operands if not isinstance(operand, Constant)]
    specs = tuple(
        operand if isinstance(operand, Constant) else Parameter(operand.shape[1:], dtype_of(operand))
        for operand in operands
    )
    return [given_trial(Call(op, specs, attributes, gradient), feeds)]


def _vectors(columns: Sequence[Array]) -> list[Array]:
    """One execution per value, in which it fills the body and the tail of a vector."""
    return [np.repeat(column[:, None], _VECTOR_LENGTH, 1) for column in columns]


def _broadcast(operands: Sequence[Array]) -> Sequence[Array]:
    if len({operand.size for operand in operands} - {1}) > 1:
        raise UsageError(
            f"the lists differ in length: {', '.join(str(operand.size) for operand in operands)}"
        )
    return np.broadcast_arrays(*operands)


def _elementwise(op: Elementwise, operands: Sequence[Array]) -> Forms:
    columns = _broadcast(operands)
    vectors = _vectors(columns)
    if isinstance(op, Conversion):
        return {f"to_{target.name}": partial(_trials, op, vectors, dtype=target) for target in ALL}
    forms: Forms = {"scalar": partial(_trials, op, columns)}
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


def _lanewise(op: Lanewise, lane: Array) -> Forms:
    matrix = np.tile(lane, (1, _LANES, 1))
    if op.last_axis_forms:
        return {
            name: partial(_trials, op, [matrix], **{**attributes, "k": min(attributes["k"], lane.size)})
            for name, attributes in op.last_axis_forms.items()
        }
    return {
        "vector": partial(_trials, op, [lane[None]], axis=0),
        "first_axis": partial(_trials, op, [matrix.swapaxes(1, 2)], axis=0),
        "middle_axis": partial(_trials, op, [np.stack([matrix.swapaxes(1, 2)] * 3, 1)], axis=1),
        "last_axis": partial(_trials, op, [matrix], axis=-1),
    }


def _gradients(op: Op, dtype: DType, operands: Sequence[Array], seed_text: str, mode: Mode) -> list[Trial]:
    seed = np.atleast_1d(from_text(seed_text, op.result(dtype) if mode == "reverse" else dtype))
    if isinstance(op, Lanewise):
        lane, tangent = _broadcast([operands[0], seed])
        seeds = np.tile(seed[:1], (1, _LANES)) if mode == "reverse" else np.tile(tangent, (1, _LANES, 1))
        return _trials(op, [np.tile(lane, (1, _LANES, 1)), seeds], Gradient(mode, 0), axis=-1)
    vectors = _vectors(_broadcast([*operands, seed]))
    positions = [position for position, slope in enumerate(op.derivatives) if slope]
    return [trial for position in positions for trial in _trials(op, vectors, Gradient(mode, position))]
