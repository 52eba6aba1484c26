"""Prints a comparison, for a terminal or for a pull request."""

from collections.abc import Iterator

from opgauge.reports import markdown
from opgauge.reports.comparison import Change, Comparison, Side, Verdict
from opgauge.reports.grouping import bucketed
from opgauge.reports.phrases import counted, listed, printable, title_of, ulps
from opgauge.reports.rerun import rerun_command

# Keeps the Markdown within the 65,536 characters of a comment on a pull request.
_MOST_ROWS = 30


def as_plain_text(comparison: Comparison, verbose: bool) -> str:
    lines = [_title(comparison), *(f"Note: {caveat}" for caveat in comparison.caveats)]
    for heading, changes, rest in _sections(comparison, verbose):
        lines += ["", heading]
        width = max(len(change.op + change.dtype) for change in changes) + 1
        for change in changes:
            name = f"{change.op} {change.dtype}"
            lines.append(f"  {name:{width}}  {_side(change.old)} -> {_side(change.new)}{_forms(change)}")
            lines += [f"      {text}" for text in _particulars(comparison, change)]
        lines += [f"  {rest}"] if rest else []
    return printable("\n".join([*lines, "", _tally(comparison)]))


def as_markdown(comparison: Comparison, verbose: bool) -> str:
    lines = [f"## opgauge: {markdown.plain(_title(comparison))}", "", _tally(comparison)]
    for caveat in comparison.caveats:
        lines += ["", f"> {markdown.plain(caveat)}"]
    for heading, changes, rest in _sections(comparison, verbose):
        rows = (
            [
                markdown.plain(change.op),
                markdown.plain(change.dtype + _forms(change)),
                _side(change.old),
                _side(change.new),
                "<br>".join(map(markdown.code, _particulars(comparison, change))),
            ]
            for change in changes
        )
        lines += [
            "",
            f"### {heading}",
            "",
            *markdown.table(["Op", "Dtype", "Before", "After", "Worst input"], rows),
        ]
        lines += ["", rest] if rest else []
    return "\n".join(lines)


def _sections(comparison: Comparison, verbose: bool) -> Iterator[tuple[str, list[Change], str]]:
    for verdict, changes in bucketed(comparison.changes, lambda change: change.verdict).items():
        if verbose or verdict is not Verdict.SAME:
            shown = changes if verbose else changes[:_MOST_ROWS]
            hidden = len(changes) - len(shown)
            rest = f"and {hidden:,} more; --verbose lists all" if hidden else ""
            yield f"{verdict.value.capitalize()} ({len(changes):,})", shown, rest


def _title(comparison: Comparison) -> str:
    return f"from {title_of(comparison.old.environment)} to {title_of(comparison.new.environment)}"


def _tally(comparison: Comparison) -> str:
    by_verdict = bucketed(comparison.changes, lambda change: change.verdict)
    parts = ", ".join(f"{len(changes):,} {verdict.value}" for verdict, changes in by_verdict.items())
    conclusion = "There is a regression." if comparison.has_regression else "No regression."
    return f"{counted(len(comparison.changes), 'pair')} of op and dtype: {parts}. {conclusion}"


def _side(side: Side) -> str:
    if not side.ran:
        return "did not run"
    error = [] if side.max_ulp is None else [ulps(side.max_ulp)]
    wrong = [f"{side.wrong:,} wrong"] if side.wrong else []
    return ", ".join(error + wrong) or "right"


def _forms(change: Change) -> str:
    return f" ({listed(change.forms, 3)})" if change.verdict is not Verdict.SAME else ""


def _particulars(comparison: Comparison, change: Change) -> list[str]:
    rerun = change.regressed and rerun_command(comparison.new.environment, *change.regressed)
    return [text for text in (change.detail, change.movement, rerun) if text]
