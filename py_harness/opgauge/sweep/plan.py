"""Cuts a sweep into pieces, and runs them in workers."""

from collections import deque
from collections.abc import Iterator, Sequence

from opgauge.dtypes import DType
from opgauge.errors import UsageError
from opgauge.results.model import HISTOGRAM_EDGES, SWEEP_FORM, CaseResult, Sweep
from opgauge.runner.batches import died
from opgauge.runner.selection import Selection
from opgauge.runner.workers import Death, Workers
from opgauge.sweep.pieces import Piece
from opgauge.sweep.space import MOST_EXHAUSTIVE_BITS, Space, operand_bits
from opgauge.table.record import Conversion, Elementwise, Op

DEFAULT_SAMPLES = 2**20
_CHUNKS_PER_PIECE = 256
_CHUNKS_PER_SAMPLE_PIECE = 4


def pieces_of(selection: Selection, samples: int | None, seed: int, pedantic: bool) -> list[Piece]:
    """Every input where there are at most 2**32, or at most `samples` if that is given."""
    pairs = [
        (_sweepable(op), dtype) for op in selection.ops for dtype in selection.dtypes if dtype in op.dtypes
    ]
    if not pairs:
        raise UsageError(f"no case is selected: {selection.dtypes_on_offer()}")
    return [piece for op, dtype in pairs for piece in _cut(op, dtype, samples, seed, pedantic)]


def _sweepable(op: Op) -> Elementwise:
    if not isinstance(op, Elementwise) or isinstance(op, Conversion) or op.only_layouts:
        raise UsageError(
            f"{op.name} is not a plain elementwise op; judge it with `opgauge run --op {op.name}`"
        )
    return op


def _cut(op: Elementwise, dtype: DType, samples: int | None, seed: int, pedantic: bool) -> list[Piece]:
    fits = 2 ** operand_bits(op, dtype) <= (samples or 2**MOST_EXHAUSTIVE_BITS)
    size = None if fits else samples or DEFAULT_SAMPLES
    chunks = range(Space(op, dtype, size, seed).chunks)
    step = _CHUNKS_PER_PIECE if fits else _CHUNKS_PER_SAMPLE_PIECE
    return [
        Piece(op.name, dtype.name, chunks[start : start + step], size, seed, pedantic)
        for start in chunks[::step]
    ]


def run_pieces(workers: Workers, pieces: Sequence[Piece]) -> Iterator[CaseResult]:
    """A case ends at a piece that crashes or hangs, since each of the others might too."""
    queue = deque(pieces)
    for piece, outcome in workers.results(queue):
        result = outcome
        if isinstance(outcome, Death):
            result = died(piece.op, piece.dtype, SWEEP_FORM, outcome)
            others = [each for each in queue if (each.op, each.dtype) != (piece.op, piece.dtype)]
            queue.clear()
            queue.extend(others)
        if result.findings and result.sweep is None:
            # Its inputs were not judged, so the whole is not exhaustive.
            result.sweep = Sweep(exhaustive=False, histogram=[0] * (len(HISTOGRAM_EDGES) + 1), by_exponent=[])
        yield result
