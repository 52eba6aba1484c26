"""The verdict in a few lines."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from opgauge.models.measurement import Measurement
from opgauge.models.verdict import Mention, Verdict
from opgauge.reports.phrases import counted, describe, listed, printable, title_of
from opgauge.results.model import ELSEWHERE, Finding
from opgauge.results.ranking import Occurrence, bucketed, shown_element
from opgauge.text import to_text

_MOST_OUTPUTS, _MOST_COSTS, _MOST_PLACES = 5, 3, 3
# A piece of a module with no more lines and characters than these is shown as it is.
_MOST_LINES, _LONGEST_TEXT = 12, 1200
# An engine's error may quote the whole op.
_LONGEST_LINE = 240


def answer_lines(verdict: Verdict) -> list[str]:
    environment = verdict.results.environment
    source = "outputs computed elsewhere" if environment.engine == ELSEWHERE else title_of(environment)
    lines = [f"{verdict.name}: {source}, {verdict.inputs}", _headline(verdict), *_outputs(verdict.outputs)]
    if verdict.outputs:
        lines.append(_share(verdict))
    # The kinds of one fault come from the same op, so the commonest stands for them.
    for alike in bucketed(
        verdict.findings, lambda each: (each.case.id, *each.finding.ops, each.finding.reason)
    ).values():
        lines += _fault(verdict, max(alike, key=lambda each: each.finding.count))
    if verdict.lacking:
        fate = (
            "nothing that follows is judged"
            if environment.engine == ELSEWHERE
            else "the engine's results are taken"
        )
        lines += [f"Not judged, since the oracle lacks them; {fate}:", *_mentions(verdict.lacking)]
    if verdict.not_alone:
        lines += [
            "Not judged alone, since the engine does not run them alone:",
            *_mentions(verdict.not_alone),
        ]
    if verdict.costs:
        lines.append("Ops that cost the most accuracy, by the relative error that they give the outputs:")
        for op, count, error in verdict.costs[:_MOST_COSTS]:
            where = f"at {op.place}" if count == 1 else f"in {count:,} places, worst at {op.place}"
            lines.append(f"  {error:.1e}  {op.name} ({op.dtype}) {where}")
    return [printable(line) for line in lines]


def _headline(verdict: Verdict) -> str:
    if not verdict.outputs:
        return "The module does not run" + (", for a known reason." if verdict.status == "known" else ".")
    if any(each.wrong for each in verdict.outputs):
        return "Not within rounding" + (", because of a known fault." if verdict.status == "known" else ".")
    if verdict.status == "undecided":
        return "No verdict: too little of the outputs could be judged. Try other inputs, or a shorter piece."
    if verdict.status == "wrong":
        return "An op is wrong, though on these inputs that moves the outputs no more than rounding may."
    return "Within rounding."


def _outputs(outputs: Sequence[Measurement]) -> Iterator[str]:
    def urgency(at: int) -> tuple[bool, bool, float]:
        output = outputs[at]
        return not output.wrong, output.judged > 0, -output.largest_error / (output.largest_allowed or 1)

    shown = sorted(sorted(range(len(outputs)), key=urgency)[:_MOST_OUTPUTS])
    for at in shown:
        yield f"  output {at}, {outputs[at].type}: {_distance(outputs[at])}"
    if rest := [each for at, each in enumerate(outputs) if at not in shown]:
        wrong = sum(bool(each.wrong) for each in rest)
        yield f"  and {counted(len(rest), 'more output')}, {wrong or 'none'} of them wrong"


def _distance(output: Measurement) -> str:
    if wrong := output.wrong:
        worst = int(np.argmax(np.where(np.isfinite(wrong.excess), wrong.excess, 0)))
        index = list(map(int, np.unravel_index(wrong.places[worst], output.type.shape)))
        excess = wrong.excess[worst]
        how_far = f", {excess:.3g} times as far off as rounding explains" if np.isfinite(excess) else ""
        values = f"{to_text(wrong.got[worst])} for {to_text(wrong.want[worst])}"
        return f"{len(wrong):,} of {output.size:,} elements are wrong; {index} is {values}{how_far}"
    if output.size and not output.judged:
        return "not judged"
    if not output.largest_error:
        return "exact"
    return (
        f"off by up to {output.largest_error:.2g}, where rounding explains up to {output.largest_allowed:.2g}"
    )


def _share(verdict: Verdict) -> str:
    size, share = sum(each.size for each in verdict.outputs), verdict.share_judged
    rest = {
        "undecided": sum(each.undecided for each in verdict.outputs),
        "NaN": sum(each.nans for each in verdict.outputs),
    }
    reasons = ", ".join(f"{count:,} {why}" for why, count in rest.items() if count)
    percent = "100%" if share == 1 else f"{min(share, 0.999):.1%}"
    alone = f", and {counted(verdict.ops_judged, 'op')} alone" if verdict.ops_judged else ""
    return f"Judged {percent} of {counted(size, 'output element')}{reasons and f' ({reasons})'}{alone}."


def _fault(verdict: Verdict, shown: Occurrence) -> Iterator[str]:
    (case, finding), environment = shown, verdict.results.environment
    if environment.engine == ELSEWHERE:
        return
    is_blocking = not verdict.outputs and not finding.elements
    what = " + ".join(finding.ops) or "the module as a whole, since no piece of it shows the fault,"
    places = listed(verdict.places.get(case.id, []), _MOST_PLACES)
    heading = "Known" if finding.reason else "Blocked by" if is_blocking else "At fault, and not known"
    yield f"{heading}: {what} on {case.dtype}" + (f" at {places}" if places else "")
    yield f"  {describe(case, _without_place(finding))[:_LONGEST_LINE]}"
    if finding.reason:
        yield f"  {' '.join(filter(None, [finding.reason, finding.link]))}"
    elif (
        finding.module.count("\n") <= _MOST_LINES
        and 0 < len(finding.module) <= _LONGEST_TEXT
        and not is_blocking
    ):
        yield from (f"  | {line}" for line in finding.module.splitlines())


def _without_place(finding: Finding) -> Finding:
    """The heading has it already."""
    return (
        replace(finding, plainest=replace(shown_element(finding), message=None))
        if finding.elements
        else finding
    )


def _mentions(ops: Sequence[Mention]) -> Iterator[str]:
    for name, alike in bucketed(ops, lambda op: op.name).items():
        yield f"  {name} at {listed((op.place for op in alike), _MOST_PLACES)}"
