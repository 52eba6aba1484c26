"""The forms whose shapes and attributes are drawn from the seed, by the op's own sampler."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from opgauge.cases.case import Forms, Trial, parameters_for, trial_of
from opgauge.cases.families import arrays
from opgauge.cases.families.draws import generator
from opgauge.cases.layouts import families_for, feeds_for, layout_trials, program_for
from opgauge.dtypes import BFLOAT16, BOOL, COMPLEX64, FLOAT32, FLOAT64, INT32, Array, DType
from opgauge.oracle.bounded import Bounded
from opgauge.oracle.carrying import Carrier
from opgauge.program import Builder, Feature, Program, Type
from opgauge.table import transforms
from opgauge.table.layout import Draw, Layout, Samples
from opgauge.table.record import Elementwise, Mode, Op
from opgauge.table.registry import OPS

# The forms that presubmit leaves to the nightly tier.
LARGE_FORMS = ("sizes", "layers", "reverse_variants", "forward_variants")
_GRADIENT_DTYPES = (BFLOAT16, FLOAT32, FLOAT64, COMPLEX64)
# Derivatives come from differences, at a cost that grows with the square of these.
_TINY_LENGTHS = (3, 4)
_MOST_ELEMENTS = {"first derivatives": 18, "second derivatives": 8}
_SMALL_LENGTHS = (1, 2, 3, 4, 5, 7, 9)
_TILES = (16, 32, 64, 128, 256, 512)
_THRESHOLDS = (4096, 65536)
_DRAWS_IN_USUAL_DTYPE = 3
_BATCH = 3
# A partitioner has a path for each way in which a window lies across the devices.
_SHARDED_DRAWS = 5


def usual_dtype(op: Op) -> DType:
    return next((usual for usual in (FLOAT32, INT32, BOOL, COMPLEX64) if usual in op.dtypes), op.dtypes[0])


def drawn_forms(op: Op, dtype: DType, features: frozenset[Feature], seed: int) -> Forms:
    if op.samples is None:
        return {}
    drawing = _Drawing(op, op.samples, dtype, seed)
    is_usual = dtype == usual_dtype(op)
    count = _DRAWS_IN_USUAL_DTYPE if is_usual else 1
    forms: dict[str, Callable[[], Sequence[Trial]]] = {
        variant: partial(drawing.plain, variant, count)
        # An elementwise op has plain forms of its own, and draws only for its transforms.
        for variant in ([] if isinstance(op, Elementwise) else op.samples.variants_for(dtype))
    }
    if op.samples.longest and (is_usual or dtype in op.samples.large_dtypes):
        forms["sizes"] = drawing.sizes
        if op.samples.layers:
            forms["layers"] = partial(layout_trials, op, dtype, seed, op.samples.layers)
    if "gradients" in features and op.differentiable and dtype in _GRADIENT_DTYPES:
        variants = [
            each for each in op.samples.variants_for(dtype) if each not in op.samples.without_gradient
        ]
        first, others = variants[:1], variants[1:]
        if not dtype.is_complex or is_usual:
            forms |= {mode: partial(drawing.gradients, [mode], first) for mode in op.modes}
        if others and is_usual:
            forms |= {f"{mode}_variants": partial(drawing.gradients, [mode], others) for mode in op.modes}
        if op.differentiable > 1 and is_usual:
            for outer in op.modes:
                forms |= {
                    f"{outer}_of_{inner}": partial(drawing.gradients, [inner, outer], first)
                    for inner in op.modes
                }
    if "vmap" in features and is_usual and op.samples.maps:
        forms["vmap"] = drawing.mapped
    if "devices" in features and is_usual and op.samples.maps:
        forms["sharded"] = drawing.sharded
    return forms


class _Drawing:
    def __init__(self, op: Op, samples: Samples, dtype: DType, seed: int) -> None:
        self._op, self._samples, self._dtype, self._seed = op, samples, dtype, seed

    def _draw(self, purpose: object, variant: str, lengths: Sequence[int]) -> Draw:
        return Draw(
            generator(self._seed, "layouts", self._op.name, self._dtype, purpose),
            self._dtype,
            variant,
            lengths,
        )

    def _layout(self, purpose: str, variant: str, lengths: Sequence[int], turn: int = 0) -> Layout:
        """The ranks take turns, from the highest, so that a few draws meet several."""
        ranks = self._samples.ranks
        d = self._draw((purpose, variant, turn), variant, lengths)
        rank = ranks[(-1 - turn) % len(ranks)] if purpose == "plain" else ranks[min(1, len(ranks) - 1)]
        shape = list(d.shape(rank))
        # The axis that counts a batch goes first, and then the features.
        for axis, length in [(0, 1), (-1, 2), (-1, 1), *((axis, 2) for axis in range(1, rank - 1))]:
            if math.prod(shape) > _MOST_ELEMENTS.get(purpose, math.inf):
                shape[axis] = 2 if rank == 2 else length
        return self._samples.sampler(d, tuple(shape))

    def plain(self, variant: str, count: int) -> list[Trial]:
        first = self._op.dtypes.index(self._dtype) if count == 1 else 0
        layouts = [self._layout("plain", variant, _SMALL_LENGTHS, first + turn) for turn in range(count)]
        return layout_trials(self._op, self._dtype, self._seed, layouts)

    def sizes(self) -> list[Trial]:
        """Each tile and threshold: on it, just under it and just over it."""
        samples = self._samples
        d = self._draw("sizes", samples.variants[0], _SMALL_LENGTHS)
        lengths = [tile + step for tile in _TILES for step in (-1, 0, 1) if tile <= samples.longest]
        shuffled = [lengths[at] for at in d.order(len(lengths))]
        pairs = [
            (d.one_of(*lengths[:9]),) * 2,
            *zip(shuffled[::2], [*shuffled[1::2], lengths[0]], strict=False),
        ]
        layouts = [samples.sampler(replace(d, lengths=lengths), samples.sized(*pair)) for pair in pairs]
        for threshold in (each for each in _THRESHOLDS if each <= samples.longest):
            shapes = [
                samples.sized(threshold - 1, 3),
                samples.sized(2, threshold),
                samples.sized(1, threshold + 1),
            ]
            if 1 in samples.ranks:
                shapes[-1] = (threshold + 1,)
            layouts += [samples.sampler(d, shape) for shape in shapes]
        layouts = [replace(each, families=each.families or samples.large_families) for each in layouts]
        return layout_trials(self._op, self._dtype, self._seed, layouts)

    def _programs(
        self, purpose: str, variants: Sequence[str], lengths: Sequence[int], draws: int = 1
    ) -> Iterator[tuple[Layout, Program]]:
        for variant, turn in itertools.product(variants, range(draws)):
            layout = replace(self._layout(purpose, variant, lengths, turn), constants=())
            feeds = feeds_for(self._op, self._dtype, self._seed, layout, self._families(layout)[:1])
            yield layout, program_for(self._op, layout, parameters_for(feeds))

    def _families(self, layout: Layout) -> list[str]:
        return families_for(self._op, self._dtype, layout)[:2]

    def gradients(self, modes: Sequence[Mode], variants: Sequence[str]) -> list[Trial]:
        """By each operand. With two modes, the second is taken of the first, by the first operand."""
        op, trials = self._op, []
        purpose = "first derivatives" if len(modes) == 1 else "second derivatives"
        rng = generator(self._seed, "tangents", op.name)
        for layout, program in self._programs(purpose, variants, _TINY_LENGTHS):
            # Whole numbers are judged exactly, but an op that compares them meets ties.
            families = ["whole" if op.whole or (op.native and not op.free_sign) else "unit"]
            feeds = feeds_for(op, self._dtype, self._seed, layout, families)
            program = _varying_part(op, program)
            varied = [at for at, each in enumerate(program.operands) if each.dtype.is_inexact]
            for operand in varied[: None if len(modes) == 1 else 1]:
                derived = program
                for mode in modes:
                    derived = transforms.differentiated(derived, mode, operand)
                tangents = [_tangent(rng, each, len(families)) for each in derived.parameters[len(feeds) :]]
                if modes == ["reverse"]:
                    # One result that is left open would leave the whole gradient open.
                    operands = [Bounded.exactly(feed[0, ...]) for feed in feeds]
                    tangents[0][Carrier().without_slope(program, operands)[None]] = 0
                trials.append(Trial(derived, [*feeds, *tangents], families=families))
        return trials

    def mapped(self) -> list[Trial]:
        """Over each operand alone, and over all together, each along an axis of its own."""
        ((layout, program),) = self._programs("vmap", self._samples.variants[:1], _SMALL_LENGTHS[1:5])
        families, count = self._families(layout), len(program.operands)
        feeds = feeds_for(
            self._op, self._dtype, self._seed, layout, [each for each in families for _ in range(_BATCH)]
        )
        feeds = [feed.reshape(len(families), _BATCH, *feed.shape[1:]) for feed in feeds]
        d, trials = self._draw("vmap axes", "", ()), []
        for chosen in dict.fromkeys([*((at,) for at in range(count)), tuple(range(count))]):
            axes = [
                d.integer(0, len(each.shape)) if at in chosen else None
                for at, each in enumerate(program.operands)
            ]
            batched = [
                np.ascontiguousarray(feed[:, 0] if axis is None else np.moveaxis(feed, 1, 1 + axis))
                for feed, axis in zip(feeds, axes, strict=True)
            ]
            trials.append(Trial(transforms.mapped(program, axes, _BATCH), batched, families=families))
        return trials

    def sharded(self) -> list[Trial]:
        """Along each axis of the first operand. Its indices, if it has any, are drawn several times over."""
        trials = []
        variants = self._samples.sharded or self._samples.variants[:1]
        draws = _SHARDED_DRAWS if self._samples.sharded else 1
        for layout, program in self._programs("sharded", variants, (4, 6), draws):
            families = self._families(layout) * 4
            feeds = feeds_for(self._op, self._dtype, self._seed, layout, families)
            for axis, size in enumerate(program.operands[0].shape):
                if size % transforms.DEVICES == 0:
                    axes = [axis, *[None] * (len(feeds) - 1)]
                    trials.append(trial_of(transforms.sharded(program, axes), feeds, families))
        return trials


def _varying_part(op: Op, program: Program) -> Program:
    builder = Builder()
    output = builder.inline(program, list(map(builder.operand, program.operands)))[op.varying_output]
    return builder.program(builder.node(OPS["abs"], [output]) if op.varies_in_magnitude else [output])


def _tangent(rng: np.random.Generator, of: Type, executions: int) -> Array:
    return arrays.small_whole_numbers(rng, of.dtype, (executions, *of.shape), 2**of.dtype.precision / 8, 1)
