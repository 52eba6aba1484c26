"""NumPy behind small compilers, sound and unsound, for `--engine class:rewriting_engines.NAME`."""

import os
from dataclasses import replace

import numpy as np

from opgauge.dtypes import FLOAT32, FLOAT64
from opgauge.engines.base import Unsupported
from opgauge.engines.module import ModuleEngine
from opgauge.program import Node


def chains(program, first, second):
    """Each node named `second` that takes the result of one named `first`, after that one."""
    makers = [step for step in program.steps for _ in (step.types if isinstance(step, Node) else [step])]
    for node in program.nodes:
        maker = makers[node.operands[0]]
        if node.op.name == second and isinstance(maker, Node) and maker.op.name == first:
            yield maker, node


class Honest(ModuleEngine):
    def __init__(self, backend="cpu", plugin=None):
        super().__init__(np, backend, plugin)


class Fusing(Honest):
    """Keeps float32 results of arithmetic in float64 from one op to the next, as a fused kernel may."""

    ARITHMETIC = ("add", "subtract", "multiply", "divide", "negative", "square", "sqrt", "exp", "log", "sum")

    def spelling(self, name):
        function = super().spelling(name)

        def fused(*operands, **attributes):
            return function(*(np.asarray(x, FLOAT64.numpy) for x in operands), **attributes)

        return fused if name in self.ARITHMETIC else function

    def run(self, calls, feeds, executions):
        with np.errstate(over="ignore"):
            return [[x.astype(FLOAT32.numpy) for x in each] for each in super().run(calls, feeds, executions)]


class Cancelling(Honest):
    """Cancels two flips in a row, and forgets to compare their axes."""

    def compile(self, calls):
        return super().compile(list(map(self.rewritten, calls)))

    def rewritten(self, program):
        undone = {second: first for first, second in chains(program, "flip", "flip")}
        steps = [
            replace(step, attributes=undone[step].attributes)
            if isinstance(step, Node) and step in undone
            else step
            for step in program.steps
        ]
        return replace(program, steps=tuple(steps))


class AlsoWrongAlone(Cancelling):
    """Its `abs` is one too large below zero."""

    def spelling(self, name):
        return (lambda x: np.abs(x) + (x < 0)) if name == "abs" else super().spelling(name)


class Crashing(Honest):
    def compile(self, calls):
        if any(any(chains(call, "negative", "flip")) for call in calls):
            os.abort()
        return super().compile(calls)


class Refusing(Honest):
    """Has no `flip`."""

    def spelling(self, name):
        if name == "flip":
            raise Unsupported("no flip here")
        return super().spelling(name)
