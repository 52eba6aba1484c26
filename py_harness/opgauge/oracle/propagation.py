"""How far an op's results can move, given how far its operands may be off."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from opgauge.dtypes import Array
from opgauge.oracle.bounded import Bounded, deviation
from opgauge.table.record import Attributes, Conversion, Elementwise, Lanes, Lanewise, Op
from opgauge.table.structured import Structured

# Moves of random sign stand in for the worst one, which they understate by about this factor.
_RANDOM_MOVES, _UNDERSTATEMENT = 3, 4.0
# Past this share of a radian, the ends of an interval say nothing of a periodic function inside it.
_WIDEST_ANGLE = 2.0**-4
# A result that moves this many times as far as its operands, and by a quarter, is at a step or a pole.
_STEEP = 16.0
_HAIR = 1e-300

type _Evaluate = Callable[[Sequence[Array]], list[Array]]


def moved_by_operands(
    op: Op,
    m: Any,
    operands: Sequence[Bounded],
    arrays: Sequence[Array],
    attributes: Attributes,
    values: list[Array],
) -> list[Any]:
    """A radius for each of `values`, the op's results. `arrays` are the operands as it takes them."""

    def evaluate(moved: Sequence[Array]) -> list[Array]:
        return op.values(m, moved, attributes)

    if isinstance(op, Elementwise):
        moved = _on_each_element(op, evaluate, operands, arrays, values)
        if isinstance(op, Conversion) and op.free:
            # A number that may be rounded out of the target's range may become anything.
            ((x,), radius) = arrays, operands[0].radius
            for end in (x - radius, x + radius) if radius.any() else ():
                moved = [np.where(op.free(m, end, **attributes), np.inf, moved[0])]
        return moved
    assert isinstance(op, Lanewise | Structured)
    radii = [np.where(each.unknown, 0, each.radius) for each in operands]
    moved = [0.0] * len(values)
    if any(radius.any() for radius in radii):
        moved = _on_whole_arrays(op.structure, evaluate, arrays, radii, values)
    if isinstance(op, Lanewise):
        return _with_open_lanes(operands[0], attributes, values, moved)
    if values[0].dtype.kind in "iu" and arrays[0].dtype.kind == "f":
        # A computed zero may have either sign, which an op that reads its bits would show.
        flipped = [np.where(arrays[0] == 0, -arrays[0], arrays[0]), *arrays[1:]]
        moved = list(map(np.maximum, moved, _largest(evaluate, iter([flipped]), values)))
    if any(each.unknown.any() for each in operands):
        return [
            np.maximum(*pair)
            for pair in zip(moved, _tainted(op, evaluate, operands, arrays, values), strict=True)
        ]
    return moved


def _largest(evaluate: _Evaluate, candidates: Iterator[Sequence[Array]], values: list[Array]) -> list[Any]:
    largest: list[Any] = [0.0] * len(values)
    for candidate in candidates:
        triples = zip(largest, evaluate(candidate), values, strict=True)
        largest = [np.maximum(so_far, deviation(moved, value)) for so_far, moved, value in triples]
    return largest


def _on_each_element(
    op: Elementwise,
    evaluate: _Evaluate,
    operands: Sequence[Bounded],
    arrays: Sequence[Array],
    values: list[Array],
) -> list[Any]:
    shape = values[0].shape
    xs = [np.broadcast_to(x, shape) for x in arrays]
    radii = [np.broadcast_to(each.radius, shape) for each in operands]
    widest = np.maximum.reduce(radii)
    # A computed zero may have either sign.
    zeros = [
        (x.real == 0) | (x.imag == 0) if x.dtype.kind == "c" else x == 0 for x in xs if x.dtype.kind in "fc"
    ]
    at = (np.logical_or.reduce([widest > 0, *zeros])) & (widest < np.inf)
    moved = [np.where(widest == np.inf, np.inf, 0.0) for _ in values]
    if not at.any():
        return moved
    xs, reach = [x[at] for x in xs], widest[at]
    ends = [_ends(x, radius[at], xs) for x, radius in zip(xs, radii, strict=True)]
    centres = [value[at] for value in values]
    for radius, centre, far in zip(
        moved, centres, _largest(evaluate, itertools.product(*ends), centres), strict=True
    ):
        size = np.abs(centre) if centre.dtype.kind in "fc" else 0
        far = np.where(far < _HAIR**0.25, 0, far) if xs[0].dtype.kind == "c" else far
        steep = (far > size / 4) & (far > _STEEP * reach)
        wraps = reach > (
            0 if op.left_open else _WIDEST_ANGLE if op.periodic or xs[0].dtype.kind == "c" else np.inf
        )
        radius[at] = np.where(steep | wraps, np.inf, far)
    return moved


def _ends(x: Array, radius: Array, operands: Sequence[Array]) -> list[Array]:
    """The points of an operand's interval at which an op may be furthest from its centre."""
    others = [other for other in operands if other is not x and other.dtype.kind == x.dtype.kind]
    if x.dtype.kind == "c":
        around = [x + np.maximum(radius, _HAIR) * direction for direction in (1, -1, 1j, -1j)]
        # Truth values change at zero, on the real axis, and where two operands are equal.
        for point in (0j, x.real + 0j, *others[:1]):
            if (is_inside := (np.abs(x - point) <= radius) & (radius > 0)).any():
                around.append(np.where(is_inside, point, x))
        return [*around, x] if others else around
    if x.dtype.kind != "f":
        return [x]
    is_zero = (x == 0) & (radius == 0)
    low, high = np.where(is_zero, -0.0, x - radius), np.where(is_zero, 0.0, x + radius)
    if not radius.any():
        return [low, high] if is_zero.any() else [x]
    # Poles and kinks lie at zero, at other whole numbers, and where two operands are equal.
    inside = [np.where((low < 0) & (high > 0), 0.0, np.rint(x))]
    inside += [others[0], x] if others else []
    if radius.max() >= 0.5:  # Both ends may then be whole too, and hide the step at each whole number.
        inside.append(np.nextafter(np.rint(x), 0))
    return [low, high, *(np.where((low < point) & (point < high), point, x) for point in inside)]


def _on_whole_arrays(
    structure: str, evaluate: _Evaluate, arrays: Sequence[Array], radii: Sequence[Array], values: list[Array]
) -> list[Any]:
    def shifted(by: Callable[[Array, Array], Any]) -> list[Array]:
        return [by(x, radius) if x.dtype.kind in "fc" else x for x, radius in zip(arrays, radii, strict=True)]

    if structure == "multilinear":
        sizes = shifted(lambda x, radius: np.where(np.isfinite(x), np.abs(x), 0))
        grown = [x + radius if x.dtype.kind == "f" else x for x, radius in zip(sizes, radii, strict=True)]
        # An infinity times a factor of uncertain sign is no one value.
        return [np.where(np.isinf(values[0]), np.inf, deviation(evaluate(grown)[0], evaluate(sizes)[0]))]
    together = _largest(evaluate, iter([shifted(np.add), shifted(np.subtract)]), values)
    if structure == "monotone":
        return together
    rng = np.random.default_rng(0)
    moves = (
        shifted(lambda x, radius: x + radius * rng.choice([-1, 1], x.shape)) for _ in range(_RANDOM_MOVES)
    )
    at_random = _largest(evaluate, moves, values)
    # A few draws may cancel at one element by chance, but not over the whole result.
    typical = [np.median(each) if np.size(each) else 0 for each in at_random]
    return [
        _UNDERSTATEMENT * np.maximum(np.maximum(*pair), floor)
        for *pair, floor in zip(together, at_random, typical, strict=True)
    ]


def _with_open_lanes(
    operand: Bounded, attributes: Attributes, values: list[Array], moved: list[Any]
) -> list[Any]:
    """An unknown element leaves its lane open. So does a near tie or a NaN, for indices and truth values."""
    lanes = Lanes.along(operand.shape, attributes.get("axis", -1))
    x, radius = lanes.rows(operand.value), lanes.rows(operand.radius)
    unknown = (radius == np.inf).any(-1)
    results = []
    for value, so_far in zip(values, moved, strict=True):
        is_open = unknown
        if value.dtype.kind == "b":
            is_open = unknown | ((radius > 0) & (np.abs(x) <= radius)).any(-1)
        elif value.dtype.kind in "iu" and x.dtype.kind == "f":
            ordered, reach = np.sort(x, -1), 2 * radius.max(-1, keepdims=True, initial=0)
            near = (np.diff(ordered, axis=-1) <= reach) & ((reach > 0) | (ordered[:, 1:] == 0))
            is_open = unknown | near.any(-1) | np.isnan(x).any(-1)
        across = is_open.reshape(lanes.across)
        mask = across if value.ndim == across.ndim else np.expand_dims(across, lanes.axes)
        results.append(np.where(np.broadcast_to(mask, value.shape), np.inf, so_far))
    return results


def _tainted(
    op: Op, evaluate: _Evaluate, operands: Sequence[Bounded], arrays: Sequence[Array], values: list[Array]
) -> list[Any]:
    """Infinite for each result that depends on an unknown element."""
    if any(each.unknown.any() and not each.dtype.is_inexact for each in operands):
        return [np.inf] * len(values)
    candidates = (
        [
            np.where(each.unknown, stand_in, x) if each.dtype.is_inexact else x
            for each, x in zip(operands, arrays, strict=True)
        ]
        for stand_in in (np.nan, np.inf, -np.inf, 1.0)
    )
    return [np.where(far > 0, np.inf, 0.0) for far in _largest(evaluate, candidates, values)]
