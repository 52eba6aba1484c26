"""Sorts each op and dtype by what changed between two results files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from opgauge.errors import UsageError
from opgauge.reports.grouping import bucketed
from opgauge.reports.phrases import call_text, counted, describe, listed, ulps
from opgauge.results.model import CaseResult, Finding, Kind, Results
from opgauge.results.ranking import BLOCKING, Occurrence, ran, severity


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


class _Pair(NamedTuple):
    old: CaseResult
    new: CaseResult

    @property
    def same_inputs(self) -> bool:
        if self.old.input_digest and self.new.input_digest:
            return self.old.input_digest == self.new.input_digest
        return self.old.values == self.new.values


class _CaseChange(NamedTuple):
    verdict: Verdict
    pair: _Pair
    # The finding that decided `worse` or `better`, on the side that is the worse.
    finding: Finding | None = None


@dataclass(frozen=True)
class Side:
    """An op and dtype in one file, over the cases that decide its verdict."""

    ran: bool
    max_ulp: float | None
    wrong: int


@dataclass(frozen=True)
class Change:
    op: str
    dtype: str
    verdict: Verdict
    old: Side
    new: Side
    forms: list[str]
    # The worst input, or the engine's reason.
    detail: str
    # Where that input's family has such findings in both files: how they moved.
    movement: str
    regressed: Occurrence | None


@dataclass(frozen=True)
class Comparison:
    old: Results
    new: Results
    changes: list[Change]
    # Ways in which the files are not like for like.
    caveats: list[str]

    @property
    def has_regression(self) -> bool:
        return any(change.verdict.is_regression for change in self.changes)


def compare(old: Results, new: Results) -> Comparison:
    before = {case.id: case for case in old.cases}
    pairs = [_Pair(before[case.id], case) for case in new.cases if case.id in before]
    if not pairs:
        raise UsageError("the two files have no case in common, so there is nothing to compare")
    by_cell = bucketed(pairs, lambda pair: (pair.new.op, pair.new.dtype))
    changes = [_change(op, dtype, members) for (op, dtype), members in by_cell.items()]
    changes.sort(key=lambda change: (_PRECEDENCE[change.verdict], -_drift(change), change.op, change.dtype))
    return Comparison(old, new, changes, list(_caveats(old, new, pairs)))


def _drift(change: Change) -> float:
    return abs(change.new.wrong - change.old.wrong)


def _judge(pair: _Pair) -> _CaseChange:
    old, new = pair
    if ran(old) != ran(new):
        return _CaseChange(Verdict.NEWLY_UNSUPPORTED if ran(old) else Verdict.NEWLY_SUPPORTED, pair)
    if old.findings or new.findings:
        if finding := _exceeding(new, old, pair.same_inputs):
            return _CaseChange(Verdict.WORSE, pair, finding)
        if finding := _exceeding(old, new, pair.same_inputs):
            return _CaseChange(Verdict.BETTER, pair, finding)
    has_digests = old.output_digest and new.output_digest
    differs = old.output_digest != new.output_digest if has_digests else old.max_ulp != new.max_ulp
    if differs and pair.same_inputs:
        return _CaseChange(Verdict.STILL_WRONG if new.findings else Verdict.CHANGED_BITS, pair)
    return _CaseChange(Verdict.SAME, pair)


def _exceeding(case: CaseResult, other: CaseResult, same_inputs: bool) -> Finding | None:
    """The worst finding of `case` that shows it to be worse than `other` in some family."""
    blocked = [finding for finding in other.findings if finding.kind in BLOCKING]
    if blocked and not other.values:
        # Any result is better than none, and a clean error is better than a crash.
        worst = min(map(_severity, blocked))
        return min((each for each in case.findings if _severity(each) < worst), key=_severity, default=None)
    theirs = bucketed(other.findings, lambda finding: finding.family)
    exceeding = [
        finding
        for family, ours in bucketed(case.findings, lambda finding: finding.family).items()
        for finding in ours
        if _exceeds(finding, ours, theirs.get(family, []), same_inputs)
    ]
    return min(exceeding, key=_severity, default=None)


def _severity(finding: Finding) -> tuple[int, float]:
    return severity(finding.kind, finding.ulp)


def _exceeds(finding: Finding, ours: list[Finding], theirs: list[Finding], same_inputs: bool) -> bool:
    """Findings count along with the graver ones, since a NaN that turns into a slight error is a gain."""
    rivals = _at_least(finding.kind, theirs)
    if not rivals:
        return True
    if not same_inputs:  # Counts and maxima over other inputs differ by chance.
        return False
    if any(rival.kind in BLOCKING for rival in rivals) and finding.kind not in BLOCKING:
        return False
    if sum(each.count for each in _at_least(finding.kind, ours)) > sum(rival.count for rival in rivals):
        return True
    return (
        finding.ulp is not None
        and _severity(finding) < min(map(_severity, rivals))
        and all(rival.ulp is not None for rival in rivals)
    )


def _at_least(kind: Kind, findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if severity(finding.kind, None) <= severity(kind, None)]


def _change(op: str, dtype: str, pairs: Sequence[_Pair]) -> Change:
    judged = [_judge(pair) for pair in pairs]
    verdict = min((each.verdict for each in judged), key=_PRECEDENCE.__getitem__)
    deciding = [each for each in judged if each.verdict is verdict]
    olds, news = [each.pair.old for each in deciding], [each.pair.new for each in deciding]
    with_findings = [(each.pair, each.finding) for each in deciding if each.finding is not None]
    movement, regressed = "", None
    if with_findings:
        pair, finding = min(with_findings, key=lambda each: _severity(each[1]))
        movement = _movement(pair, finding)
        if verdict is Verdict.WORSE:
            detail, regressed = f"now {describe(pair.new, finding)}", Occurrence(pair.new, finding)
        else:
            detail = f"before, {describe(pair.old, finding)}"
    elif verdict is Verdict.NEWLY_UNSUPPORTED:
        detail = (news[0].reason or "").strip().partition("\n")[0]
    else:
        inputs = max(news, key=lambda case: case.max_ulp or 0.0).max_ulp_inputs
        detail = f"largest error at {call_text(op, inputs)}" if inputs else ""
    forms = [case.form for case in news]
    return Change(op, dtype, verdict, _side(olds), _side(news), forms, detail, movement, regressed)


def _movement(pair: _Pair, finding: Finding) -> str:
    extents = []
    for case in pair:
        alike = [each for each in case.findings if (each.family, each.kind) == (finding.family, finding.kind)]
        extents += [f"{each.count:,}" + (f" up to {ulps(each.ulp)}" if each.ulp else "") for each in alike]
    return f"{finding.kind} in {finding.family}: {' -> '.join(extents)}" if len(extents) == 2 else ""


def _side(cases: Sequence[CaseResult]) -> Side:
    return Side(
        ran=any(map(ran, cases)),
        max_ulp=max((case.max_ulp for case in cases if case.max_ulp is not None), default=None),
        wrong=sum(finding.count for case in cases for finding in case.findings),
    )


def _caveats(old: Results, new: Results, pairs: Sequence[_Pair]) -> Iterator[str]:
    common = {pair.new.id for pair in pairs}
    for name, results in (("old", old), ("new", new)):
        if results.partial:
            yield f"The {name} file is partial: its run was interrupted."
        if only := [case.id for case in results.cases if case.id not in common]:
            yield (
                f"The files cover different cases. Only in the {name} one, and not compared:"
                f" {counted(len(only), 'case')} ({listed(only, 3)})."
            )
    judged_in_both = (pair for pair in pairs if pair.old.values and pair.new.values)
    if other_inputs := [pair.new.id for pair in judged_in_both if not pair.same_inputs]:
        yield (
            f"The files have different inputs in {counted(len(other_inputs), 'case')}"
            f" ({listed(other_inputs, 3)}). There, only a new kind of finding in a family counts as a change."
        )
    for setting in ("seed", "pedantic", "device", "flags", "cpu_features"):
        was, now = getattr(old.environment, setting), getattr(new.environment, setting)
        if was != now:
            how = listed(sorted(set(was) ^ set(now))) if isinstance(was, list) else f"{was!r}, then {now!r}"
            yield f"The runs differ in {setting}: {how}."
