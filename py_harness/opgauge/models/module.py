"""A user's module: its steps, its text, and the text of any piece of it."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from opgauge.errors import UsageError
from opgauge.models import limits
from opgauge.models.meaning.folds import combiner_of, running_axis
from opgauge.models.steps import Block, Step, types_of

try:
    from opgauge.models.cutting import text_of
    from opgauge.models.reading.importing import Importer
    from opgauge.models.reading.parsing import parse
    from opgauge.models.reading.places import place_of
except ModuleNotFoundError as missing:
    raise UsageError(f"reading a module needs {missing.name}: pip install 'opgauge[jax]'") from None


def _window_terms(step: Step) -> int:
    if step.meaning != "reduce_window" or (combiner_of(step) and running_axis(step)):
        return 0
    return int(math.prod([*step.shape, *step.attributes["window_dimensions"]]))


class Module:
    def __init__(self, source: bytes | str, name: str) -> None:
        self.name = name
        self._mlir, self._own_text = parse(source.encode() if isinstance(source, str) else source, name)
        importer = Importer(self._mlir, name)
        self._functions = importer.functions
        self._entry = self._find_entry()
        self.main = importer.function(self._entry)
        self._refuse_if_too_large(self.main, 0)

    @classmethod
    def read(cls, path: Path) -> "Module":
        try:
            return cls(path.read_bytes(), str(path))
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror}") from None

    def place(self, step: Step) -> str:
        return place_of([step.mlir, *step.mlir_calls], self.name)

    @cached_property
    def text(self) -> str:
        """The user's own, unless an engine could not call it: it takes and gives arrays, as `main`."""
        values = [*self.main.parameters, *self.main.outputs]
        if self._entry != "main" or any(isinstance(value.type, tuple) for value in values):
            return self.text_of([self.main])
        return self._own_text or str(self._mlir)

    def text_of(self, pieces: Sequence[Block]) -> str:
        """One module whose `main` takes all the pieces' arrays in order, and gives all of theirs."""
        return text_of(self._mlir, self._functions, pieces)

    def _find_entry(self) -> str:
        public = [
            name
            for name, op in self._functions.items()
            if "private" not in str(op.attributes.get("sym_visibility"))
        ]
        if "main" in self._functions or len(public) == 1:
            return "main" if "main" in self._functions else public[0]
        raise UsageError(
            f"{self.name} needs a function @main, or just one public function; it has {len(public)}"
        )

    def _refuse_if_too_large(self, block: Block, around: int) -> None:
        inputs = sum(value.size for value in block.parameters)
        if block is self.main and (
            inputs > limits.MOST_ELEMENTS
            or any(value.size > limits.LARGEST_ARRAY for value in block.parameters)
        ):
            raise self._too_large(self.name, f"its inputs have {inputs:,} elements")
        live = around + inputs
        for step, spent in zip(block.steps, block.spent, strict=True):
            live += sum(value.size for value in step.results)
            if any(value.size > limits.LARGEST_ARRAY for value in step.results):
                raise self._too_large(self.place(step), f"{step.name} makes {types_of(step.results)[0]}")
            if live > limits.MOST_ELEMENTS:
                raise self._too_large(self.place(step), f"{live:,} elements are needed at once")
            if _window_terms(step) > limits.MOST_WINDOW_TERMS:
                problem = (
                    f"its windows have more than the limit of {limits.MOST_WINDOW_TERMS:,} elements in all"
                )
                raise UsageError(f"{self.place(step)}: {step.name}: {problem}")
            for region in step.regions:
                self._refuse_if_too_large(region, live - sum(value.size for value in region.parameters))
            live -= sum(value.size for value in spent if value in block.makers)

    @staticmethod
    def _too_large(place: str, problem: str) -> UsageError:
        return UsageError(
            f"{place}: {problem}. The memory limit is {limits.LARGEST_ARRAY:,} elements in one array and"
            f" {limits.MOST_ELEMENTS:,} in all: judge a smaller batch, or a part of the model"
        )
