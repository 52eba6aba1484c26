"""A program while it is drawn, with the oracle's value of each step for each family of inputs."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from opgauge.dtypes import Array
from opgauge.fuzz.drawing.inputs import SPECIALS, Scale, Source
from opgauge.fuzz.fairness import FairCarrier, Unfair
from opgauge.oracle.bounded import Bounded
from opgauge.program import Builder, Node, Parameter, Program, Type
from opgauge.table.record import Attributes, Op

# A step is kept if this share of its results is decided and a number, on inputs with no special value.
_LEAST_JUDGED = 0.4


class Kind(NamedTuple):
    """What an engine may refuse as a whole: an op in one dtype and variant, perhaps under a transform."""

    op: str
    dtype: str
    variant: str
    under: str = ""


@dataclass
class Draft:
    """Values go by their number in the program. Lists by family may lose their last entry, the specials."""

    families: list[str]
    scale: Scale
    meanings: Mapping[str, str]
    # Whether an op takes an earlier result wherever one fits, so that paths part and meet again.
    rejoins: bool = False
    builder: Builder = field(default_factory=Builder)
    values: list[list[Bounded]] = field(default_factory=list)
    sources: dict[int, Source] = field(default_factory=dict)
    inputs: dict[int, list[Array]] = field(default_factory=dict)
    # The op that each result comes from, and the values that some op takes.
    producers: dict[int, str] = field(default_factory=dict)
    taken: set[int] = field(default_factory=set)
    kinds: list[Kind] = field(default_factory=list)
    pairs: set[tuple[str, str]] = field(default_factory=set)

    def type_of(self, operand: int | Source) -> Type:
        typed = self.builder.types[operand] if isinstance(operand, int) else operand.operand
        return Type(typed.shape, typed.dtype)

    def add_operand(self, source: Source, inputs: Sequence[Array] | None = None) -> int:
        inputs = [source.values(family) for family in self.families] if inputs is None else inputs
        value = self.builder.operand(source.operand)
        self.sources[value], self.inputs[value] = source, list(inputs)
        self.values.append(list(map(Bounded.exactly, inputs)))
        return value

    def add(self, op: Op, operands: Sequence[int | Source], attributes: Attributes) -> list[int]:
        """Raises ValueError, and adds nothing, for a call that is invalid or would show little."""
        self._require_small(list(map(self.type_of, operands)))
        with np.errstate(all="ignore"):
            types = op.types(list(map(self.type_of, operands)), attributes)
        self._require_small(types)
        sources = [each for each in operands if isinstance(each, Source)]
        inputs = {source: [source.values(family) for family in self.families] for source in sources}
        columns = [
            self.values[each] if isinstance(each, int) else list(map(Bounded.exactly, inputs[each]))
            for each in operands
        ]
        results = self._results(Node(op, (), attributes, tuple(types)), columns)
        del self.families[len(results) :]
        numbers = {source: self.add_operand(source, arrays) for source, arrays in inputs.items()}
        taken = [each if isinstance(each, int) else numbers[each] for each in operands]
        added = self.builder.node(op, taken, attributes, types)
        self.values += map(list, zip(*results, strict=True))
        self.pairs.update((self.producers[each], op.name) for each in taken if each in self.producers)
        self.producers |= dict.fromkeys(added, op.name)
        self.taken.update(taken)
        return added

    def checkpoint(self) -> Callable[[], None]:
        """Gives a function that takes back all that is added from now on."""
        before = {name: copy.copy(value) for name, value in vars(self).items()}
        count = len(self.builder.steps), len(self.builder.types)

        def undo() -> None:
            vars(self).update(before)
            del self.builder.steps[count[0] :], self.builder.types[count[1] :]

        return undo

    def program(self, outputs: Sequence[int]) -> Program:
        return self.builder.program(outputs)

    @property
    def loose_ends(self) -> list[int]:
        return [value for value in self.producers if value not in self.taken]

    @property
    def feeds(self) -> list[Array]:
        """For each parameter, its values by family."""
        parameters = (value for value, each in self.sources.items() if isinstance(each.operand, Parameter))
        return [np.stack(self.inputs[value][: len(self.families)]) for value in parameters]

    def _require_small(self, types: Sequence[Type]) -> None:
        if not all(0 < math.prod(each.shape) <= self.scale.most_elements for each in types):
            raise ValueError("an array is empty, or too large")

    def _results(self, node: Node, columns: Sequence[Sequence[Bounded]]) -> list[list[Bounded]]:
        carrier, results = FairCarrier(self.meanings), []
        for at, family in enumerate(self.families):
            try:
                results.append(carrier.apply(node, [column[at] for column in columns]))
            except IndexError as error:
                raise ValueError(str(error)) from error
            except Unfair:
                if family != SPECIALS:
                    raise
        plain = (each for family, each in zip(self.families, results, strict=False) if family != SPECIALS)
        if max(_judged_share(of_family) for of_family in plain) < _LEAST_JUDGED:
            raise ValueError("too few results can be judged")
        return results


def _judged_share(results: Sequence[Bounded]) -> float:
    """Of the result that has the most. A factorisation has others, which many values would do for."""
    return max(float((~each.unknown & (each.value == each.value)).mean()) for each in results)
