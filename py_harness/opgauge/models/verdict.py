"""What `judge` found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from opgauge.dtypes import Array
from opgauge.models.measurement import Measurement
from opgauge.results.model import Results
from opgauge.results.ranking import Occurrence, occurrences_in

type Status = Literal["within rounding", "known", "wrong", "blocked", "undecided"]


class Mention(NamedTuple):
    """An op of the module, and its result's dtype."""

    name: str
    dtype: str
    place: str


class Cost(NamedTuple):
    """The ops of one name and dtype: the least accurate of them, and how many there are."""

    op: Mention
    ops: int
    # Of a typical output, by its norm, if nothing else were rounded.
    relative_error: float


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """It is true if the module ran, enough of it was judged, and all that is wrong is known."""

    name: str
    status: Status
    # What `opgauge judge --json` writes.
    results: Results
    # For each output: how it compares, what the engine gave, and its right values in float64.
    outputs: Sequence[Measurement]
    got: Sequence[Array]
    right: Sequence[Array]
    # Where the inputs came from, and how many ops were judged alone.
    inputs: str
    ops_judged: int
    # Ops that the oracle lacks, and ops that the engine cannot run alone though it runs the module.
    lacking: Sequence[Mention]
    not_alone: Sequence[Mention]
    costs: Sequence[Cost]
    # The places of each case's faults, by its id.
    places: dict[str, list[str]]

    @property
    def share_judged(self) -> float:
        return share_judged(self.outputs)

    @property
    def findings(self) -> list[Occurrence]:
        """The unexpected ones first."""
        return sorted(occurrences_in(self.results.cases), key=lambda each: each.finding.reason is not None)

    @property
    def exit_status(self) -> int:
        return {"wrong": 1, "blocked": 1, "undecided": 2}.get(self.status, 0)

    def __bool__(self) -> bool:
        return self.exit_status == 0

    def __repr__(self) -> str:
        from opgauge.models.answer import answer_lines

        return "\n".join(answer_lines(self))


def share_judged(outputs: Sequence[Measurement]) -> float:
    size = sum(each.size for each in outputs)
    return sum(each.judged for each in outputs) / size if size else float(bool(outputs))
