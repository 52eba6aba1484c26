"""The program of each index."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from opgauge.cases.case import Trial
from opgauge.dtypes import BY_NAME
from opgauge.fuzz.drawing import inputs
from opgauge.fuzz.drawing.aim import Aim, chosen
from opgauge.fuzz.drawing.draft import Draft, Kind
from opgauge.fuzz.drawing.growth import Growth
from opgauge.fuzz.drawing.themes import CHAIN_RULE, THEMES, Theme
from opgauge.fuzz.drawing.tour import add_leg
from opgauge.fuzz.drawing.wrapping import wrapped
from opgauge.oracle.bounded import Bounded
from opgauge.program import Feature
from opgauge.table.registry import OPS

# One program in this many is a leg of the tour. It is prime, so that shards share those evenly.
_TOUR_EVERY = 7
_STEPS, _STEPS_INSIDE, _STEPS_AFTER = (5, 12), (2, 5), (0, 4)
_ATTEMPTS = 8
_FURTHER_OUTPUT = 0.15
_MOST_OUTPUTS = 24
# The transforms around a program's first steps, innermost first, by weight.
_WRAPPINGS: dict[tuple[str, ...], float] = {
    (): 80,
    ("vmap",): 6,
    ("sharded",): 5,
    ("reverse",): 4,
    ("forward",): 2,
    ("reverse", "vmap"): 0.5,
    ("reverse", "forward"): 0.5,
    ("reverse", "reverse"): 0.5,
    ("forward", "forward"): 0.5,
}
# One program in this many takes a second derivative of arithmetic, whose rules meet each value many times.
_CHAIN_RULE_EVERY = 47
_SECOND_DERIVATIVES: dict[tuple[str, ...], float] = dict.fromkeys(
    product(("reverse", "forward"), repeat=2), 1
)
_NEEDS: dict[str, Feature] = {
    "vmap": "vmap",
    "sharded": "devices",
    "reverse": "gradients",
    "forward": "gradients",
}


@dataclass(frozen=True)
class Drawn:
    trial: Trial
    # For each output, the oracle's value by execution.
    due: list[list[Bounded]]
    kinds: list[Kind]
    pairs: set[tuple[str, str]]


def program_at(
    aim: Aim, index: int, refused: Collection[Kind] = (), meanings: Mapping[str, str] | None = None
) -> Drawn | None:
    """None if no op could be drawn. Knowing of a refusal changes only the programs that would meet it."""
    growth = Growth(aim, np.random.default_rng([aim.seed, index]), refused)
    leg, turn = divmod(index, _TOUR_EVERY)
    if turn == _TOUR_EVERY - 1:
        draft = Draft([inputs.WHOLE, inputs.TYPICAL, inputs.SPECIALS], inputs.SMALL, meanings or {})
        add_leg(growth, draft, leg)
    elif index % _CHAIN_RULE_EVERY == _CHAIN_RULE_EVERY - 1 and "gradients" in aim.features:
        draft = _aimed(growth, meanings or {}, CHAIN_RULE, _SECOND_DERIVATIVES)
    else:
        draft = _aimed(growth, meanings or {}, chosen(growth.rng, THEMES), _WRAPPINGS)
    return _finished(growth.rng, draft)


def sample_of(kind: Kind, aim: Aim, meanings: Mapping[str, str]) -> Drawn | None:
    """One call of that kind, the same in every run."""
    under = (kind.under,) if kind.under else ()
    growth = Growth(aim, np.random.default_rng(0), (), under=under, is_plain=True)
    for _ in range(4 * _ATTEMPTS):
        draft = _empty(growth, meanings, inputs.SMALL)
        if growth.call(draft, OPS[kind.op], None, BY_NAME[kind.dtype], None, kind.variant):
            with suppress(ValueError):
                return _finished(growth.rng, wrapped(growth.rng, draft, *under) if under else draft)
    return None


def _empty(growth: Growth, meanings: Mapping[str, str], scale: inputs.Scale) -> Draft:
    # Derivatives come from differences in multiple precision, at a cost that grows with the size squared.
    if {"reverse", "forward"}.intersection(growth.under):
        return Draft([inputs.UNIT], inputs.TINY, meanings)
    return Draft(list(inputs.FAMILIES), inputs.SMALL if growth.under else scale, meanings)


def _aimed(
    growth: Growth, meanings: Mapping[str, str], theme: Theme, wrappings: Mapping[tuple[str, ...], float]
) -> Draft:
    rng, features = growth.rng, growth.aim.features
    offered = {under: w for under, w in wrappings.items() if all(_NEEDS[each] in features for each in under)}
    under, scale = chosen(rng, offered), chosen(rng, theme.scales)
    growth = replace(growth, theme=theme.weights(growth.aim))
    for _ in range(_ATTEMPTS if under else 0):
        inside = replace(growth, under=under)
        draft = replace(_empty(inside, meanings, scale), rejoins=theme.rejoins)
        # Paths need one more step to meet again.
        inside.extend(draft, int(rng.integers(*_STEPS_INSIDE)) + theme.rejoins)
        with suppress(ValueError):
            for transform in under:
                draft = wrapped(rng, draft, transform)
            growth.extend(draft, int(rng.integers(*_STEPS_AFTER)))
            return draft
    draft = _empty(growth, meanings, scale)
    growth.extend(draft, int(rng.integers(*_STEPS)))
    return draft


def _finished(rng: np.random.Generator, draft: Draft) -> Drawn | None:
    """The outputs are the values that no op takes, and a few that one does."""
    inner = [value for value in draft.producers if value in draft.taken and rng.random() < _FURTHER_OUTPUT]
    if not (outputs := sorted([*draft.loose_ends[-_MOST_OUTPUTS:], *inner])):
        return None
    count = len(draft.families) if draft.feeds else 1
    trial = Trial(draft.program(outputs), draft.feeds, families=draft.families[:count])
    return Drawn(trial, [draft.values[output][:count] for output in outputs], draft.kinds, draft.pairs)
