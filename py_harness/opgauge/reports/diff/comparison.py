"""Sorts each op and dtype by what changed between two results files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from msgspec.structs import replace

from opgauge.errors import UsageError
from opgauge.reports.diff.drawn import drawn_pairs
from opgauge.reports.diff.excess import NEW_REGION, Excess, Pair, excesses
from opgauge.reports.phrases import call_text, counted, describe, is_gradient_form, listed, ulps
from opgauge.results.model import CaseResult, Results
from opgauge.results.ranking import Lead, bucketed, lead_of, ran, tested_something


class Verdict(Enum):
    """In order of precedence: an op and dtype takes the first that any of its cases has."""

    WORSE = "worse"
    NEWLY_UNSUPPORTED = "newly unsupported"
    BETTER = "better"
    NEWLY_SUPPORTED = "newly supported"
    CHANGED_BITS = "changed bits within budget"
    STILL_WRONG = "changed bits with the same findings"
    SAME = "same"

    @property
    def is_regression(self) -> bool:
        return self in (Verdict.WORSE, Verdict.NEWLY_UNSUPPORTED)


_PRECEDENCE = {verdict: rank for rank, verdict in enumerate(Verdict)}


@dataclass(frozen=True)
class Change:
    op: str
    dtype: str
    verdict: Verdict
    forms: list[str]
    # What changed, in a few words.
    headline: str
    # The input that shows it, or the engine's reason.
    detail: str = ""
    # The finding that decided `worse` or `better`, on the side that is the worse.
    lead: Lead | None = None


@dataclass(frozen=True)
class Comparison:
    old: Results
    new: Results
    changes: list[Change]
    # Ways in which the files are not like for like.
    caveats: list[str]
    # Cases of the old file that the new one lacks.
    left_out: int
    # Why no regression can be ruled out, if that is so.
    doubt: str | None

    @property
    def has_regression(self) -> bool:
        return any(change.verdict.is_regression for change in self.changes)

    @property
    def exit_status(self) -> int:
        return 1 if self.has_regression else 2 if self.doubt else 0


def compare(old: Results, new: Results, only_ordinary: bool = False) -> Comparison:
    before = {case.id: case for case in old.cases}
    pairs = [
        Pair(before[case.id], case) for case in (*new.cases, *_lost_gradients(old, new)) if case.id in before
    ]
    if is_drawn := bool(old.fuzzed and new.fuzzed):
        pairs = drawn_pairs(old, new)
    if not pairs:
        raise UsageError("the two files have no case in common, so there is nothing to compare")
    by_cell = bucketed(pairs, lambda pair: (pair.other.op, pair.other.dtype))
    changes = sorted((_change(members, only_ordinary) for members in by_cell.values()), key=_order)
    caveats, left_out = list(_caveats(old, new, pairs)), 0 if is_drawn else len(before) - len(pairs)
    return Comparison(old, new, changes, caveats, left_out, _doubt(old, new, pairs))


def _lost_gradients(old: Results, new: Results) -> list[CaseResult]:
    """An engine that stops offering gradients has no such cases at all."""
    cells = {(case.op, case.dtype) for case in new.cases} if "gradients" in new.environment.untested else ()
    return [
        replace(case, status="unsupported", findings=[], values=0, reason="the engine offers no gradients")
        for case in old.cases
        if is_gradient_form(case.form) and (case.op, case.dtype) in cells
    ]


def _order(change: Change) -> tuple[object, ...]:
    return _PRECEDENCE[change.verdict], change.lead.order if change.lead else (), change.op, change.dtype


def _change(pairs: Sequence[Pair], only_ordinary: bool) -> Change:
    def change(verdict: Verdict, deciding: Sequence[Pair], headline: str, detail: str = "") -> Change:
        case = pairs[0].other
        return Change(case.op, case.dtype, verdict, [pair.other.form for pair in deciding], headline, detail)

    def excesses_of(sides: Sequence[Pair]) -> list[Excess]:
        found = [] if all(map(_is_identical, sides)) else excesses(sides)
        return [excess for excess in found if excess.occurrence.finding.ordinary or not only_ordinary]

    if worse := excesses_of(pairs):
        return _led_by(Verdict.WORSE, worse, "now")
    if lost := [pair for pair in pairs if _has_lost_coverage(pair)]:
        old, new = lost[0]
        headline = f"{new.values:,} values judged, against {old.values:,}" if ran(new) else "does not run"
        return change(
            Verdict.NEWLY_UNSUPPORTED, lost, headline, (new.reason or "").strip().partition("\n")[0]
        )
    if better := excesses_of([Pair(new, old) for old, new in pairs]):
        return _led_by(Verdict.BETTER, better, "before,")
    if gained := [pair for pair in pairs if ran(pair.other) and not ran(pair.base)]:
        return change(Verdict.NEWLY_SUPPORTED, gained, _extent([pair.other for pair in gained]))
    changed = [pair for pair in pairs if pair.same_inputs and _has_other_bits(pair)]
    for verdict, is_wrong in ((Verdict.CHANGED_BITS, False), (Verdict.STILL_WRONG, True)):
        if deciding := [pair for pair in changed if bool(pair.other.findings) == is_wrong]:
            olds, news = zip(*deciding, strict=True)
            inputs = max(news, key=lambda case: case.max_ulp or 0.0).max_ulp_inputs
            detail = f"largest error at {call_text(news[0].op, inputs)}" if inputs else ""
            return change(verdict, deciding, f"{_extent(olds)} -> {_extent(news)}", detail)
    return change(Verdict.SAME, [], _extent([pair.other for pair in pairs]))


def _is_identical(pair: Pair) -> bool:
    return pair.base.findings == pair.other.findings


def _has_lost_coverage(pair: Pair) -> bool:
    old, new = pair
    return ran(old) and (not ran(new) or new.refused > old.refused or new.values < old.values / 2)


def _has_other_bits(pair: Pair) -> bool:
    old, new = pair
    has_digests = old.output_digest and new.output_digest
    return old.output_digest != new.output_digest if has_digests else old.max_ulp != new.max_ulp


def _led_by(verdict: Verdict, found: Sequence[Excess], when: str) -> Change:
    lead = lead_of([excess.occurrence for excess in found])
    what = next(excess.what for excess in found if excess.occurrence is lead.occurrence)
    case = lead.occurrence.case
    forms = list(dict.fromkeys([case.form, *(excess.occurrence.case.form for excess in found)]))
    headline = what if verdict is Verdict.WORSE else f"no longer {what}"
    if what == NEW_REGION:
        count = sum(finding.count for (of, finding), each in found if of is case and each == what)
        headline = f"{counted(count, 'wrong result')} {what if verdict is Verdict.WORSE else 'gone'}"
    return Change(case.op, case.dtype, verdict, forms, headline, f"{when} {describe(*lead.occurrence)}", lead)


def _extent(cases: Sequence[CaseResult]) -> str:
    if not any(map(ran, cases)):
        return "does not run"
    errors = [case.max_ulp for case in cases if case.max_ulp is not None]
    wrong = sum(finding.count for case in cases for finding in case.findings)
    words = ([ulps(max(errors))] if errors else []) + ([f"{wrong:,} wrong"] if wrong else [])
    return ", ".join(words) or "right"


def _doubt(old: Results, new: Results, pairs: Sequence[Pair]) -> str | None:
    for name, results in (("new", new), ("old", old)):
        if results.partial:
            return f"the {name} file is partial: its run was interrupted"
        if results.shard and old.shard != new.shard:
            return f"the {name} file is only shard {results.shard.index}/{results.shard.count}"
    return None if tested_something([pair.other for pair in pairs]) else "no case ran in the new file"


def _caveats(old: Results, new: Results, pairs: Sequence[Pair]) -> Iterator[str]:
    common = {pair.other.id for pair in pairs}
    for name, results in (("old", old), ("new", new)):
        if only := [case.id for case in results.cases if case.id not in common]:
            yield (
                f"The files cover different cases. Only in the {name} one, and not compared:"
                f" {counted(len(only), 'case')} ({listed(only, 3)})."
            )
    judged_in_both = (pair for pair in pairs if pair.base.values and pair.other.values)
    if other_inputs := [pair.other.id for pair in judged_in_both if not pair.same_inputs]:
        yield (
            f"The files have different inputs in {counted(len(other_inputs), 'case')}"
            f" ({listed(other_inputs, 3)}). There, what chance could explain counts as no change."
        )
    for setting in ("seed", "pedantic", "device", "flags", "cpu_features"):
        was, now = getattr(old.environment, setting), getattr(new.environment, setting)
        if was != now:
            how = listed(sorted(set(was) ^ set(now))) if isinstance(was, list) else f"{was!r}, then {now!r}"
            yield f"The runs differ in {setting}: {how}."
