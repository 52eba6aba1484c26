"""Prints a comparison, for a terminal or for a pull request."""

from collections.abc import Iterator

from opgauge.reports import markdown
from opgauge.reports.diff.comparison import Change, Comparison, Verdict
from opgauge.reports.phrases import counted, listed, printable, title_of
from opgauge.reports.rerun import rerun_command
from opgauge.results.ranking import bucketed

# Keeps the Markdown within the 65,536 characters of a comment on a pull request.
_MOST_ROWS = 30


def as_plain_text(comparison: Comparison, verbose: bool) -> str:
    lines = [_title(comparison), _conclusion(comparison), *(f"Note: {each}" for each in comparison.caveats)]
    for heading, changes, rest in _sections(comparison, verbose):
        lines += ["", heading]
        width = max(len(change.op + change.dtype) for change in changes) + 1
        for change in changes:
            name = f"{change.op} {change.dtype}"
            lines.append(f"  {name:{width}}  {change.headline}{_forms(change)}")
            lines += [f"      {text}" for text in _particulars(comparison, change)]
        lines += [f"  {rest}"] if rest else []
    return printable("\n".join([*lines, "", _tally(comparison)]))


def as_markdown(comparison: Comparison, verbose: bool) -> str:
    lines = [f"## opgauge: {markdown.plain(_title(comparison))}", "", markdown.plain(_tally(comparison))]
    for caveat in comparison.caveats:
        lines += ["", f"> {markdown.plain(caveat)}"]
    for heading, changes, rest in _sections(comparison, verbose):
        rows = (
            [
                markdown.plain(change.op),
                markdown.plain(change.dtype + _forms(change)),
                markdown.plain(change.headline),
                "<br>".join(map(markdown.code, _particulars(comparison, change))),
            ]
            for change in changes
        )
        lines += [
            "",
            f"### {heading}",
            "",
            *markdown.table(["Op", "Dtype", "Change", "Example"], rows),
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


def _conclusion(comparison: Comparison) -> str:
    regressions = [change for change in comparison.changes if change.verdict.is_regression]
    if regressions:
        return f"There is a regression in {listed((f'{each.op} {each.dtype}' for each in regressions), 3)}."
    if comparison.doubt:
        return f"A regression cannot be ruled out, since {comparison.doubt}."
    if comparison.left_out:
        return f"None of these got worse; the new file lacks {counted(comparison.left_out, 'other case')}."
    return "No regression."


def _tally(comparison: Comparison) -> str:
    by_verdict = bucketed(comparison.changes, lambda change: change.verdict)
    parts = ", ".join(f"{len(changes):,} {verdict.value}" for verdict, changes in by_verdict.items())
    return f"{counted(len(comparison.changes), 'pair')} of op and dtype: {parts}. {_conclusion(comparison)}"


def _forms(change: Change) -> str:
    return f" ({listed(change.forms, 3)})" if change.forms else ""


def _particulars(comparison: Comparison, change: Change) -> list[str]:
    lead = change.lead if change.verdict is Verdict.WORSE else None
    rerun = lead and rerun_command(comparison.new.environment, *lead.occurrence)
    return [text for text in (change.detail, rerun) if text]
