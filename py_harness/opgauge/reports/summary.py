"""What the terminal shows after a run, and the exit status that goes with it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from opgauge.expectations import Stale
from opgauge.reports.blockers import blockers
from opgauge.reports.grouping import Group, group_findings, group_not_run
from opgauge.reports.phrases import (
    HISTOGRAM_LABELS,
    call_text,
    counted,
    describe,
    extent_of,
    listed,
    printable,
    share_text,
    title_of,
    ulps,
)
from opgauge.reports.rerun import rerun_command
from opgauge.results.fuzzed import hits_of, listing_of, pairs_met
from opgauge.results.model import ON_ELEMENTS, CaseResult, Finding, Results
from opgauge.results.ranking import bucketed, ran, shown_element, tested_something

_MOST_UNEXPECTED = 20
_MOST_KNOWN = 10
_MOST_OTHER = 6
_BAR_WIDTH = 30
_DEVIATIONS = {"subnormal": "from flushed subnormals", "annex_g": "from C99 Annex G's finer points"}


def exit_status(results: Results, stale: Sequence[Stale], strict: bool) -> int:
    if results.partial or any(case.status == "fail" for case in results.cases):
        return 1
    if not tested_something(results.cases):
        return 2
    return int(strict and bool(_stale_for_certain(results, stale)))


def _stale_for_certain(results: Results, stale: Sequence[Stale]) -> Sequence[Stale]:
    """A part of a sweep may just lack the inputs that fail."""
    is_part = results.partial or results.shard is not None
    return [] if is_part and any(case.sweep is not None for case in results.cases) else stale


def print_summary(
    results: Results, stale: Sequence[Stale], console: Console, verbose: bool = False, set_aside: int = 0
) -> None:
    """`verbose` lifts the limits on each list. `set_aside` counts the findings that `--ordinary` took out."""
    _Summary(results, console, verbose).print(_stale_for_certain(results, stale), set_aside)


class _Summary:
    def __init__(self, results: Results, console: Console, verbose: bool) -> None:
        self.results = results
        self.console = console
        self.verbose = verbose
        self.groups = group_findings(results.cases)

    def print(self, stale: Sequence[Stale], set_aside: int) -> None:
        environment, shard = self.results.environment, self.results.shard
        part = "" if shard is None else f", shard {shard.index}/{shard.count}"
        device = "" if environment.device == environment.backend else f" ({environment.device})"
        self.line(f"{title_of(environment)}{device}, seed {environment.seed}{part}", "bold")
        for case in self.results.cases:
            self.sweep(case)
        self.unexpected("Errors, by cause", self.groups.blocking, "blocks ")
        self.unexpected("Unexpected wrong results, ordinary inputs first", self.groups.wrong, "")
        self.known()
        self.blockers()
        self.stale(stale)
        self.not_run()
        self.totals(set_aside)

    def line(self, text: str, style: str = "") -> None:
        # Text() is never read as markup, and an unbroken line can be pasted into a shell.
        self.console.print(Text(printable(text), style), soft_wrap=True)

    def section[T](self, heading: str, style: str, items: Sequence[T], most: int) -> Iterator[T]:
        if not items:
            return
        self.line(f"\n{heading}", f"bold {style}")
        shown = items if self.verbose else items[:most]
        yield from shown
        if len(shown) < len(items):
            self.line(f"  and {len(items) - len(shown):,} more; --verbose lists all", "dim")

    def sweep(self, case: CaseResult) -> None:
        if case.sweep is None or not ran(case):
            return
        if self.results.partial or self.results.shard is not None:
            extent = "part of an exhaustive sweep" if case.sweep.exhaustive else "part of a sample"
        else:
            extent = "exhaustive" if case.sweep.exhaustive else "a sample"
        self.line(f"\n{case.op} {case.dtype}: {counted(case.values, 'value')}, {extent}", "bold")
        if case.max_ulp is not None:
            place = f" at {call_text(case.op, case.max_ulp_inputs)}" if case.max_ulp_inputs else ""
            budget = "" if case.budget_ulp is None else f", budget {case.budget_ulp:g}"
            self.line(f"  maximum error {ulps(case.max_ulp)}{place}{budget}")
        total = sum(case.sweep.histogram)
        for label, count in zip(HISTOGRAM_LABELS, case.sweep.histogram, strict=False):
            if count:
                bar = "#" * round(_BAR_WIDTH * count / total)
                self.line(f"  {label:>8} ULP {count:>14,} {count / total:>9.4%} {bar}".rstrip())

    def known(self) -> None:
        heading = f"Known wrong results, ordinary inputs first ({counted(len(self.groups.known), 'cause')})"
        for group in self.section(heading, "yellow", self.groups.known, _MOST_KNOWN):
            case, finding = group.lead.occurrence
            self.line(f"  {case.dtype} {describe(case, finding)}")
            words = [group.label, "Documented as intended." * finding.intended, finding.link, _reach(group)]
            self.line(f"    {' '.join(filter(None, words))}", "dim")
            if self.verbose:
                self.program(finding)
                self.line(f"    {extent_of(group.cases)}", "dim")
                self.line(f"    {rerun_command(self.results.environment, case, finding)}", "cyan")

    def program(self, finding: Finding) -> None:
        for line in listing_of(finding):
            self.line(f"      {line}")

    def stale(self, stale: Sequence[Stale]) -> None:
        heading = f"Stale expectations ({counted(len(stale), 'expected finding')} did not occur)"
        by_reason = list(bucketed(stale, lambda each: (each.reason, each.seen_on)).items())
        for (reason, seen_on), members in self.section(heading, "yellow", by_reason, _MOST_OTHER):
            self.line(f"  {reason}" + (f" [last seen on {seen_on}]" if seen_on else ""))
            places = (f"{each.case_id} ({each.what})" for each in members)
            self.line(f"    {listed(places, len(members) if self.verbose else 2)}", "dim")

    def blockers(self) -> None:
        heading = "StableHLO ops that block the most cases"
        for op, cases in self.section(heading, "", blockers(self.results.cases), _MOST_UNEXPECTED):
            self.line(f"  {op}: {counted(len(cases), 'case')}")
            self.line(f"    {extent_of(cases)}", "dim")

    def not_run(self) -> None:
        groups = group_not_run(self.results.cases)
        for label, cases in self.section("Did not run", "", groups, _MOST_OTHER):
            self.line(f"  {counted(len(cases), 'case')}, {label}", "red" if cases[0].status == "fail" else "")
            self.line(f"    {extent_of(cases)}", "dim")

    def unexpected(self, heading: str, groups: Sequence[Group], verb: str) -> None:
        for group in self.section(heading, "red", groups, _MOST_UNEXPECTED):
            case, finding = group.lead.occurrence
            families = listed((finding.family for _, finding in group.occurrences), 4)
            echoes = listed((case.op for case, _ in group.echoes), 4)
            self.line(f"  {group.label} {_reach(group, verb)}", "bold")
            extent = (
                f"on {listed(each.dtype for each in group.cases)}"
                if finding.drawing
                else extent_of(group.cases)
            )
            self.line(f"    {extent}; in {families}{echoes and '; also through '}{echoes}", "dim")
            self.line(f"    {case.id}: {describe(case, finding)}")
            self.program(finding)
            self.line(f"    {rerun_command(self.results.environment, case, finding)}", "cyan")

    def totals(self, set_aside: int) -> None:
        cases = self.results.cases
        self.line("")
        deviations: Counter[str] = Counter()
        for case in cases:
            if case.counted:
                deviations.update(case.counted)
        if deviations := +deviations:
            parts = (f"{count:,} {_DEVIATIONS.get(rule, rule)}" for rule, count in sorted(deviations.items()))
            self.line(f"Deviations that only --pedantic reports: {', '.join(parts)}.")
        if undecided := sum(case.undecided for case in cases):
            self.line(f"Undecided by the oracle, so neither right nor wrong: {counted(undecided, 'value')}.")
        if untested := self.results.environment.untested:
            self.line(f"Not tested, since the engine has none: {listed(untested)}.")
        if set_aside:
            self.line(f"Left out by --ordinary: {counted(set_aside, 'finding')} that no real model meets.")
        if fuzzed := self.results.fuzzed:
            refused = f"; the engine refused {fuzzed.refused:,} more" if fuzzed.refused else ""
            self.line(f"{counted(fuzzed.programs, 'program')} with {counted(fuzzed.ops, 'op')} ran{refused}.")
            self.line(f"Pairs of producer and consumer judged: {pairs_met(fuzzed):,} of {fuzzed.pairs:,}.")
        statuses = Counter[str](case.status for case in cases)
        order = ("pass", "known", "fail", "unsupported", "skipped")
        tally = ", ".join(f"{statuses[status]:,} {status}" for status in order if statuses[status])
        values = counted(sum(case.values for case in cases), "value")
        self.line(f"{counted(len(cases), 'case')}, {values}: {tally or 'none ran'}.")
        known = sum(len(group.occurrences) for group in self.groups.known)
        unexpected = sum(len(case.findings) for case in cases) - known
        verdict = f"{counted(unexpected, 'unexpected finding')}, {counted(known, 'known finding')}."
        self.line(verdict, "bold red" if statuses["fail"] else "bold green")
        if self.results.partial:
            self.line("These results are partial: the run was interrupted.", "bold red")
        elif not tested_something(cases):
            self.line("Nothing was tested.", "bold red")


def _reach(group: Group, verb: str = "") -> str:
    (case, finding), share = group.lead
    if finding.drawing:
        hits = counted(sum(hits_of(each) for _, each in group.occurrences), "time")
        return f"[met {hits}{'' if finding.ordinary else '; no ordinary input'}]"
    words = [verb + counted(len(group.cases), "case")]
    if finding.kind in ON_ELEMENTS:
        words.append(f"{share_text(share)} of ordinary inputs" if share else "no ordinary input")
    alike = (each for of, each in group.occurrences if of is case and each.ordinary == finding.ordinary)
    largest = max(each.ulp or 0 for each in alike)
    if finding.kind == "accuracy" and largest > 2 * (shown_element(finding).ulp or 0):
        words.append(f"up to {ulps(largest)}")
    return f"[{'; '.join(words)}]"
