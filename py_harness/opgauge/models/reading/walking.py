"""Walks over MLIR."""

from typing import Any

from jaxlib.mlir import ir


def all_operations(root: Any) -> list[Any]:
    """An op comes after those in its regions."""
    found = []

    def keep(op: Any) -> Any:
        found.append(op)
        return ir.WalkResult.ADVANCE

    root.walk(keep)
    return found


def symbols_used_by(root: Any) -> set[str]:
    names = set()
    for op in all_operations(root):
        for key in ("callee", "decomposition", "called_computations"):
            if (attribute := op.attributes.get(key)) is not None:
                names |= {
                    each.value for each in (attribute if isinstance(attribute, ir.ArrayAttr) else [attribute])
                }
    return names
