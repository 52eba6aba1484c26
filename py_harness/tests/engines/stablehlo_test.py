"""A backend is two methods."""

import jax
import numpy as np
import pytest

from opgauge.dtypes import FLOAT32, FLOAT64
from opgauge.engines.base import Unsupported
from opgauge.engines.registry import EngineSpec
from opgauge.engines.stablehlo import StableHloEngine
from opgauge.reports.blockers import blockers
from opgauge.runner.execute import run_forms
from opgauge.table.registry import OPS


class OnXla(StableHloEngine):
    """Hands the text to XLA, after an edit that stands for a backend's fault."""

    def __init__(self, xla, edit=str):
        super().__init__()
        self.xla, self.edit, self.flushes = xla, edit, xla.flushes

    def versions(self):
        return {"on-xla": "1"}

    def compile_module(self, text):
        return self.xla.compile_module(self.edit(text))


@pytest.fixture
def xla():
    with EngineSpec("jax").borrowed() as engine:
        yield engine


def statuses(engine, op, dtype, forms):
    return [case.status for case in run_forms(engine, OPS[op], dtype, forms)]


def test_it_gets_values_gradients_and_several_outputs(xla):
    assert statuses(OnXla(xla), "sin", FLOAT64, ["array", "reverse", "forward"]) == ["pass"] * 3
    assert statuses(OnXla(xla), "unstack", FLOAT32, None).count("pass") > 1


def test_a_fault_that_only_the_gradient_meets_is_found(xla):
    engine = OnXla(xla, lambda text: text.replace("stablehlo.cosine", "stablehlo.sine"))
    assert statuses(engine, "sin", FLOAT32, ["array", "reverse"]) == ["pass", "fail"]


def test_an_op_that_it_lacks_blocks_only_the_cases_that_need_it(xla):
    def without_cosine(text):
        if "stablehlo.cosine" in text:
            raise Unsupported("no cosine")
        return text

    assert statuses(OnXla(xla, without_cosine), "sin", FLOAT32, ["array", "reverse"]) == [
        "pass",
        "unsupported",
    ]


def test_writing_a_module_leaves_the_64_bit_flag_alone():
    from opgauge.engines.stablehlo import module_of
    from opgauge.program import Parameter

    before = jax.config.jax_enable_x64
    assert "3xf64" in module_of([OPS["sin"].program([Parameter.like(np.zeros(3))])])
    assert jax.config.jax_enable_x64 == before


@pytest.mark.parametrize("message", ["cannot legalize 'stablehlo.select_and_scatter'", "cannot compile"])
def test_the_op_that_blocks_a_backend_is_named(xla, message):
    def without_it(text):
        if "stablehlo.select_and_scatter" in text:
            raise Unsupported(message)
        return text

    cases = run_forms(OnXla(xla, without_it), OPS["max_pool"], FLOAT32, ["valid", "reverse"])
    cases += run_forms(OnXla(xla), OPS["avg_pool"], FLOAT32, ["reverse"])
    blocked = {op: [case.id for case in of_op] for op, of_op in blockers(cases)}
    assert blocked["select_and_scatter"] == ["max_pool/float32/reverse"]
    assert "reduce_window" not in blocked
