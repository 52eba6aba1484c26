"""The constants of a form share one kernel, and each is still judged."""

import pytest

from opgauge.dtypes import FLOAT32
from opgauge.engines.registry import EngineSpec
from opgauge.runner.execute import run_forms
from opgauge.table.registry import OPS


@pytest.mark.parametrize("op", ["divide", "remainder"])
def test_one_kernel_finds_what_separate_kernels_find(op, monkeypatch):
    def outcome(forms):
        monkeypatch.setenv("OPGAUGE_FORMS", forms)
        (case,) = run_forms(engine, OPS[op], FLOAT32, ["constant_second"])
        return case.values, {(each.family, each.kind, each.count) for each in case.findings}

    with EngineSpec("jax").borrowed() as engine:
        compile_, outputs = engine.compile, []
        engine.compile = lambda calls: (outputs.append(len(calls)), compile_(calls))[1]
        packed, separate = outcome(""), outcome("all")
    assert outputs[0] == 1 and sum(outputs[1:]) > 8
    assert packed == separate and packed[1]
