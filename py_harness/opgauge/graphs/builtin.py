"""The built-in generators."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opgauge.graphs.generator import GraphCaseGenerator, Tensor

type InputsByName = Mapping[str, Sequence[Tensor]]

# No two axes are equally long, so that a swapped axis shows.
_SHAPES = {rank: (2, 3, 5, 7)[4 - rank :] for rank in range(5)}
_RANKS = (1, 2, 3, 4)


def _integers(value: Any) -> Tensor:
    return Tensor(np.shape(value), "int32", value)


def _pairs(prefix: str, dtype: str) -> InputsByName:
    """Equal shapes at each rank, and each rank with every lower one."""
    return {
        f"{prefix}_{rank}d_{other}d": [Tensor(_SHAPES[rank], dtype), Tensor(_SHAPES[other], dtype)]
        for rank in _RANKS
        for other in range(rank + 1)
    }


def _arithmetic(prefix: str) -> InputsByName:
    return {
        f"{prefix}_const_const": [
            Tensor([3], const_val=[1.0, -7.5, 0.1]),
            Tensor([3], const_val=[3.0, 2.0, -0.7]),
        ],
        **{f"{prefix}_{rank}d_scalar": [Tensor(_SHAPES[rank]), Tensor([], const_val=3.0)] for rank in _RANKS},
        **_pairs(prefix, "float32"),
    }


def _on_each_axis(prefix: str, operands: int = 1, new_axes: int = 0) -> InputsByName:
    return {
        f"{prefix}_{rank}d_axis_{axis}": [*[Tensor(_SHAPES[rank])] * operands, _integers(axis)]
        for rank in _RANKS[: len(_RANKS) - new_axes]
        for axis in range(rank + new_axes)
    }


class Div(GraphCaseGenerator):
    op = "divide"

    def getTestCases(self) -> InputsByName:
        return _arithmetic("div")


class Mul(GraphCaseGenerator):
    op = "multiply"

    def getTestCases(self) -> InputsByName:
        return _arithmetic("mul")


class Pad(GraphCaseGenerator):
    op = "pad"
    attributes = ("pad_width",)

    def getTestCases(self) -> InputsByName:
        return {
            "pad_4d": [Tensor(_SHAPES[4]), _integers([[1, 0], [0, 2], [3, 1], [2, 2]])],
            "pad_4d_spatial": [Tensor(_SHAPES[4]), _integers([[0, 0], [1, 1], [2, 2], [0, 0]])],
            "pad_4d_nothing": [Tensor(_SHAPES[4]), _integers([[0, 0]] * 4)],
        }


class Stack(GraphCaseGenerator):
    op = "stack"
    attributes = ("axis",)

    def getTestCases(self) -> InputsByName:
        return _on_each_axis("stack", operands=4, new_axes=1)


class Unstack(GraphCaseGenerator):
    op = "unstack"
    attributes = ("axis",)

    def getTestCases(self) -> InputsByName:
        return _on_each_axis("unstack")


class TopK(GraphCaseGenerator):
    op = "top_k"
    attributes = ("k",)

    def getTestCases(self) -> InputsByName:
        return {
            f"top_k_{rank}d_k_{k}": [Tensor(_SHAPES[rank]), _integers(k)]
            for rank in (2, 3)
            for k in (1, 3, 7)
        }


class Floor(GraphCaseGenerator):
    op = "floor"

    def getTestCases(self) -> InputsByName:
        return {f"floor_{rank}d": [Tensor(shape)] for rank, shape in _SHAPES.items()}


class Transpose(GraphCaseGenerator):
    op = "transpose"
    attributes = ("axes",)

    def getTestCases(self) -> InputsByName:
        orders = ("10", "021", "201", "0231", "0312", "3210")
        return {
            f"transpose_{len(order)}d_{order}": [
                Tensor(_SHAPES[len(order)]),
                _integers(list(map(int, order))),
            ]
            for order in orders
        }


class Squeeze(GraphCaseGenerator):
    op = "squeeze"
    attributes = ("axis",)

    def getTestCases(self) -> InputsByName:
        return {
            "squeeze_2d": [Tensor([1, 7]), _integers([0])],
            "squeeze_3d": [Tensor([5, 7, 1]), _integers([-1])],
            "squeeze_4d": [Tensor([1, 5, 1, 7]), _integers([0, 2])],
            "squeeze_4d_one_of_two": [Tensor([1, 5, 1, 7]), _integers([2])],
        }


class Argmax(GraphCaseGenerator):
    op = "argmax"
    attributes = ("axis",)

    def getTestCases(self) -> InputsByName:
        return _on_each_axis("argmax")


class Argmin(GraphCaseGenerator):
    op = "argmin"
    attributes = ("axis",)

    def getTestCases(self) -> InputsByName:
        return _on_each_axis("argmin")


class LogicalAnd(GraphCaseGenerator):
    op = "logical_and"

    def getTestCases(self) -> InputsByName:
        return _pairs("logical_and", "bool")


class LogicalOr(GraphCaseGenerator):
    op = "logical_or"

    def getTestCases(self) -> InputsByName:
        return _pairs("logical_or", "bool")


class LogicalNot(GraphCaseGenerator):
    op = "logical_not"

    def getTestCases(self) -> InputsByName:
        return {f"logical_not_{rank}d": [Tensor(shape, "bool")] for rank, shape in _SHAPES.items()}
