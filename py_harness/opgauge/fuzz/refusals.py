"""Finds the kinds of call that an engine refuses, by a sample call of each."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile

from opgauge.engines.base import Engine
from opgauge.fuzz.drawing.aim import Aim
from opgauge.fuzz.drawing.calls import variants_of
from opgauge.fuzz.drawing.draft import Kind
from opgauge.fuzz.drawing.programs import sample_of
from opgauge.runner.outcomes import outcome_of
from opgauge.table.registry import OPS

# In this worker.
_KINDS_RUN: set[Kind] = set()


def note_as_run(kinds: Iterable[Kind]) -> None:
    _KINDS_RUN.update(kinds)


def refused_among(engine: Engine, aim: Aim, kinds: Sequence[Kind], refusal: str) -> set[Kind]:
    """One of a refused program's kinds, if any is refused alone, with its op's others as far as they are too.

    A sample call that runs costs a compilation, so the likeliest go first.
    """

    def order(kind: Kind) -> tuple[bool, bool]:
        return kind in _KINDS_RUN, kind.op.replace("_", "") not in refusal.lower().replace("_", "")

    first = next((kind for kind in sorted(kinds, key=order) if _is_refused(engine, aim, kind)), None)
    if first is None:
        return set()
    op = OPS[first.op]
    others = [
        Kind(op.name, dtype.name, variant, first.under)
        for dtype in sorted(aim.dtypes_of(op), key=lambda dtype: dtype.name != first.dtype)
        for variant in variants_of(op, dtype, aim)
    ]
    return {first, *takewhile(lambda kind: kind not in _KINDS_RUN and _is_refused(engine, aim, kind), others)}


@cache
def _is_refused(engine: Engine, aim: Aim, kind: Kind) -> bool:
    if (drawn := sample_of(kind, aim, engine.meanings)) is None:
        return False
    outcome = outcome_of(engine, drawn.trial)
    return isinstance(outcome, Exception) and engine.is_unsupported(outcome)
