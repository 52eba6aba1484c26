"""One execution of a call, as plain data that can be cut down and sent to a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from opgauge.cases.call import Call, Constant, Gradient, Parameter
from opgauge.cases.case import Trial
from opgauge.cases.given import given_trial
from opgauge.dtypes import Array, dtype_of
from opgauge.engines.base import Engine
from opgauge.table.record import Op
from opgauge.table.registry import OPS

type Passing = Literal["parameter", "constant", "python"]


@dataclass(frozen=True, eq=False)
class Probe:
    op: str
    operands: Sequence[Array]
    passing: Sequence[Passing]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    gradient: Gradient | None = None
    expects: Literal["values", "error", "no crash"] = "values"

    def on(self, operands: Sequence[Array]) -> "Probe":
        return replace(self, operands=[np.array(operand, order="C") for operand in operands])

    def call(self, engine: Engine) -> Call:
        operands = tuple(
            Parameter(value.shape, dtype_of(value))
            if how == "parameter"
            else Constant(value, how == "python")
            for value, how in zip(self.operands, self.passing, strict=True)
        )
        return Call(record_for(engine, self.op), operands, self.attributes, self.gradient)


def record_for(engine: Engine, op: str) -> Op:
    return OPS[op].meaning(engine.meanings.get(op))


def probe_of(trial: Trial, execution: int) -> Probe:
    call, feeds = trial.call, iter(trial.feeds)
    operands = [
        each.value if isinstance(each, Constant) else next(feeds)[execution, ...] for each in call.operands
    ]
    passing: list[Passing] = [
        "parameter" if isinstance(each, Parameter) else "python" if each.weak else "constant"
        for each in call.operands
    ]
    return Probe(call.op.name, operands, passing, call.attributes, call.gradient, trial.expects)


def trial_of(engine: Engine, probes: Sequence[Probe]) -> Trial:
    """The probes, which differ only in their parameters' values, as the executions of one trial."""
    first = probes[0]
    feeds = [
        np.stack([probe.operands[at] for probe in probes])
        for at, how in enumerate(first.passing)
        if how == "parameter"
    ]
    if first.expects != "values":
        return Trial(first.call(engine), feeds, expects=first.expects)
    return given_trial(first.call(engine), feeds)
