"""What a person writes to add graph cases."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from opgauge.dtypes import dtype_named
from opgauge.program import Parameter
from opgauge.table.record import Op
from opgauge.table.registry import op_named


@dataclass(frozen=True)
class Tensor:
    """An input of a case: a constant if it has a `const_val`, and otherwise a placeholder.

    `dtype` is a name, or NumPy's or TensorFlow's type. `const_val` is nested lists in the given shape, a
    flat list of as many elements, or one number for all of them.
    """

    shape: Sequence[int]
    dtype: Any = "float32"
    const_val: Any = None


class GraphCaseGenerator(ABC):
    # The name of an op in the table, or a record of your own. It gives the right outputs.
    op: ClassVar[str | Op]
    # The op's attributes, such as `axis`. Each case's last inputs are constants that give their values.
    attributes: ClassVar[Sequence[str]] = ()

    @abstractmethod
    def getTestCases(self) -> Mapping[str, Sequence[Tensor]]:
        """Each case's inputs, by the name of its output node, which also starts the names of its files."""

    def build(self, *operands: Any, **attributes: Any) -> Any:
        """The output tensor, or a list of them. By default, the op as the `tf` engine spells it."""
        from opgauge.engines.tensorflow.spelling import SPELLINGS

        parameters = [Parameter(tuple(each.shape), dtype_named(each.dtype.name)) for each in operands]
        return self.record.program(parameters, attributes).function(SPELLINGS.function)(*operands)

    @property
    def record(self) -> Op:
        return self.op if isinstance(self.op, Op) else op_named(self.op)
