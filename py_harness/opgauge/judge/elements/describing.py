"""A finding from its elements, and its elements from a finding."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
from msgspec.structs import asdict, replace

from opgauge.dtypes import Array
from opgauge.judge.elements.packing import pack, unpack
from opgauge.judge.elements.record import OPERAND_NAMES, Elements, wide
from opgauge.judge.elements.thinning import gathered
from opgauge.results.causes import cause_of_finding
from opgauge.results.model import ON_ELEMENTS, CaseResult, Element, Finding, Kind
from opgauge.text import to_text

LARGEST_ULP = 1e300
# In bits of the significand: what it costs a number to be twice as far from 1, and not to be finite.
_COST_OF_A_BINADE, _COST_OF_NO_NUMBER, _COST_OF_ZERO = 4.0, 60.0, 6.0
# A gradient reads best with a seed of 1.
_COST_OF_A_SEED = 40.0


def finding_from(family: str, kind: Kind, blocks: Iterable[Elements]) -> Finding:
    """For a kind that is about single elements."""
    return with_elements(Finding(family=family, kind=kind, count=0, inputs=[], got="", want=""), blocks)


def with_elements(finding: Finding, blocks: Iterable[Elements]) -> Finding:
    """The finding, with all that follows from its elements worked out from these."""
    blocks = gathered(blocks)
    # An input's second wrong result counts for nothing, and may be all that an expectation leaves.
    count = max(sum(int(block.counts.sum()) for block in blocks), 1)
    finding = replace(finding, count=count, elements=pack(blocks))
    if finding.kind not in ON_ELEMENTS:
        return finding
    worst = _lowest(blocks, [-np.nan_to_num(block.ulps, nan=np.inf) for block in blocks], finding.kind)
    plainest = _lowest(blocks, list(map(_intricacy, blocks)), finding.kind)
    is_ordinary = finding.kind != "zero_sign" and any(block.is_ordinary.any() for block in blocks)
    ordinary_count = max(sum(int(block.counts[block.is_ordinary].sum()) for block in blocks), 1)
    return replace(
        finding,
        **asdict(worst),
        plainest=None if plainest == worst else plainest,
        ordinary=bool(is_ordinary),
        ordinary_count=ordinary_count if is_ordinary else 0,
    )


def rejoined(case: CaseResult) -> list[Finding]:
    """The case's findings as the judge gave them, before expectations split them."""

    def key(finding: Finding) -> tuple[str, str, list[str], str]:
        cause = "" if finding.kind in ON_ELEMENTS else cause_of_finding(case, finding)
        return finding.family, finding.kind, finding.ops, cause

    return [joined(list(alike)) for _, alike in groupby(sorted(case.findings, key=key), key)]


def joined(alike: Sequence[Finding]) -> Finding:
    """One finding from several of one kind and family. The result is the same in any order and grouping."""
    worst = min(
        alike, key=lambda each: (-(each.ulp or 0), each.inputs, each.got, each.want, each.message or "")
    )
    if len(alike) == 1:
        return worst
    worst = replace(worst, reason=None, link=None, intended=False)
    if all(each.elements for each in alike):
        return with_elements(worst, (block for each in alike for block in unpack(each.elements)))
    return replace(
        worst,
        count=sum(each.count for each in alike),
        ordinary=any(each.ordinary for each in alike),
        ordinary_count=sum(each.ordinary_count for each in alike),
        elements=b"",
    )


def elements_of(finding: Finding) -> list[Elements]:
    """None for a finding that opgauge 0.1.0 wrote, and for a crash or a hang."""
    return unpack(finding.elements) if finding.elements else []


def _lowest(blocks: Sequence[Elements], scores: Sequence[Array], kind: Kind) -> Element:
    place = int(np.argmin([score.min() for score in scores]))
    block, at = blocks[place], int(scores[place].argmin())
    inputs = [to_text(operand[at]) for operand in block.operands]
    notes = [None if block.notes is None else block.notes[at], block.note]
    has_error = kind in ("accuracy", "value")
    with np.errstate(all="ignore"):
        relative = float(block.distances[at] / np.abs(wide(block.want)[at]))
    return Element(
        inputs=inputs if block.texts is None else block.texts[at].splitlines(),
        got=to_text(block.got[at]),
        want=to_text(block.want[at]),
        ulp=min(float(block.ulps[at]), LARGEST_ULP) if has_error else None,
        relative_error=relative if has_error and np.isfinite(relative) else None,
        budget_ulp=float(block.budgets[at]) if has_error and block.budgets is not None else None,
        message="; ".join(filter(None, notes)) or None,
        by=None if block.by is None else OPERAND_NAMES[block.by],
    )


def _intricacy(block: Elements) -> Array:
    """Low for ordinary operands with few digits and a size near 1, whose result is near 1 too."""
    score = 1e6 * ~block.is_ordinary + _distance_from_one(wide(block.want)) / 2
    for part in block.parts.values():
        is_number = np.isfinite(part) & (part != 0)
        significand = np.ldexp(np.frexp(np.where(is_number, part, 1))[0], 53).astype(np.int64)
        score = score + 53 - np.log2(significand & -significand) + _distance_from_one(part)
    if block.by is not None and block.operands:
        score = score + _COST_OF_A_SEED * (wide(block.operands[-1]) != 1)
    if block.texts is not None:
        # Where the operands cannot be shown, the largest error says most.
        unshown = 1e5 - 100 * np.log1p(np.nan_to_num(block.ulps, nan=LARGEST_ULP, posinf=LARGEST_ULP))
        lengths = np.array(list(map(len, block.texts)))
        score = score + np.where(lengths, lengths, unshown)
    return np.asarray(score + np.log1p(block.measures.get("size", 0)))


def _distance_from_one(values: Array) -> Array:
    with np.errstate(all="ignore"):
        cost = _COST_OF_A_BINADE * np.abs(np.log2(np.abs(values)))
    return np.where(values == 0, _COST_OF_ZERO, np.where(np.isfinite(cost), cost, _COST_OF_NO_NUMBER))
