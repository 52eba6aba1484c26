"""From a failing program to the faults in it, each in its smallest form. These are tasks for a worker."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from opgauge.engines.base import Engine
from opgauge.expectations import Expectations
from opgauge.fuzz.alone import wrong_alone
from opgauge.fuzz.fairness import require_fair
from opgauge.fuzz.faults import Fault, causes_of
from opgauge.fuzz.visiting import Suspect
from opgauge.results.causes import cause_of
from opgauge.results.model import ON_ELEMENTS, Finding
from opgauge.results.ranking import severity
from opgauge.shrink import Example, Witness, shrink
from opgauge.shrink.editing import pruned
from opgauge.shrink.example import trial_for, witnesses
from opgauge.shrink.passes import FEWER_OPS, PASSES, Pass

_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Isolate:
    """Finds the fewest ops of each fault. That is quick, and tells whether the fault has been met before."""

    suspect: Suspect
    index: int
    seconds: float

    def __call__(self, engine: Engine) -> list[Fault]:
        return [Fault(each, self.suspect.family, self.index) for each in self._witnesses(engine)]

    def _witnesses(self, engine: Engine) -> list[Witness]:
        """An op that is wrong alone is taken out, so that it hides no fault of the others."""
        example, _, wrong_outputs = self.suspect
        found, rest = wrong_alone(engine, pruned(example, wrong_outputs))
        # A fault may need the outputs that are right, too.
        if together := (rest and _worst(engine, rest)) or (not found and _worst(engine, example)):
            found.append(together)
        shrunk = [_shrunk(engine, each, FEWER_OPS, self.seconds / len(found)) for each in found]
        return [each for witness in shrunk for each in _pinned(engine, witness)]


@dataclass(frozen=True, eq=False)
class Polish:
    """Goes on to the smallest shapes and plainest inputs. A new fault may not turn into a known one."""

    # As it was met, and in its simplest form so far.
    met: Fault
    fault: Fault
    known: Expectations
    seconds: float
    # How many more times to go on, where the time runs out on a slow engine.
    rounds_left: int = _ROUNDS

    def __call__(self, engine: Engine) -> Fault:
        causes = causes_of(self.fault, self.known)

        def is_same(witness: Witness) -> bool:
            return causes_of(replace(self.fault, witness=witness), self.known) == causes

        witness = _shrunk(engine, self.fault.witness, PASSES, self.seconds, is_same)
        return replace(self.fault, witness=witness)


@dataclass(frozen=True, eq=False)
class Survive:
    """Runs an example, to see whether it takes the worker with it."""

    example: Example

    def __call__(self, engine: Engine) -> None:
        _worst(engine, self.example)


def _pinned(engine: Engine, witness: Witness) -> list[Witness]:
    """Shrinking changes operands, and may so have come upon an op that is wrong alone."""
    program = witness.example.program
    if len(program.nodes) == 1 and len(set(program.nodes[0].operands)) == len(program.nodes[0].operands):
        return [witness]
    return wrong_alone(engine, witness.example)[0] or [witness]


def _shrunk(
    engine: Engine,
    witness: Witness,
    passes: Sequence[Pass],
    seconds: float,
    is_same: Callable[[Witness], bool] = lambda witness: True,
) -> Witness:
    deadline = time.monotonic() + seconds

    def attempt(example: Example) -> Witness | None:
        found = _worst(engine, example, lambda each: _is_alike(each.finding, witness.finding))
        return found if found and is_same(found) else None

    return shrink(witness, attempt, lambda: time.monotonic() < deadline, passes)


def _worst(
    engine: Engine, example: Example, is_wanted: Callable[[Witness], bool] = lambda witness: True
) -> Witness | None:
    try:
        require_fair(example, engine.meanings)
        found = witnesses(engine, trial_for([example], engine))
    except (ValueError, IndexError):  # An edit has put an operand out of its range.
        return None
    # A step's rounding may soundly change the sign of a zero.
    wanted = (each for each in found if each.finding.kind != "zero_sign" and is_wanted(each))
    return min(wanted, key=lambda each: severity(each.finding.kind, each.finding.ulp), default=None)


def _is_alike(found: Finding, wanted: Finding) -> bool:
    """A wrong value may look another way after the next op. An error keeps its cause."""
    if wanted.kind in ON_ELEMENTS:
        return found.kind in ON_ELEMENTS
    if wanted.kind == "error":
        return cause_of(found.message or "", "") == cause_of(wanted.message or "", "")
    return found.kind == wanted.kind
