"""What a person writes to add graph cases."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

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
    # For a node with several results, the further attributes that select each from the op's record.
    results: ClassVar[Sequence[Mapping[str, Any]]] = ({},)

    @abstractmethod
    def getTestCases(self) -> Mapping[str, Sequence[Tensor]]:
        """Each case's inputs, by the name of its output node, which also starts the names of its files."""

    def build(self, *operands: Any, **attributes: Any) -> Any:
        """The output tensor, or a list of them. By default, the op as the `tf` engine spells it."""
        from opgauge.cases.call import Call
        from opgauge.engines.tensorflow.spelling import spelling

        return Call(self.record, (), attributes).function(spelling)(*operands)

    @property
    def record(self) -> Op:
        return self.op if isinstance(self.op, Op) else op_named(self.op)
