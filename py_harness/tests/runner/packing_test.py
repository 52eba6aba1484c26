"""Trials share kernels and modules, and each is still judged."""

import weakref
from contextlib import closing

import numpy as np
import pytest

from opgauge.cases.case import Trial, parameters_for
from opgauge.dtypes import BFLOAT16, FLOAT32, INT32
from opgauge.engines.jax_engine import JaxEngine
from opgauge.engines.registry import EngineSpec
from opgauge.runner.execute import run_forms
from opgauge.runner.outcomes import outcomes_of
from opgauge.table.registry import OPS
from opgauge.testing.exact_engine import ExactEngine


def test_an_engine_s_error_does_not_keep_the_arrays_alive():
    class Failing(ExactEngine):
        def run(self, calls, feeds, executions):
            try:
                raise KeyError("deep inside")
            except KeyError as error:
                raise ValueError("no such axis") from error

    feeds = [np.ones((1, 3), np.float32)]
    trial, array = Trial(OPS["exp"].program(parameters_for(feeds)), feeds), weakref.ref(feeds[0])
    (error,) = outcomes_of(Failing(), [[trial]]).values()
    del trial, feeds
    assert isinstance(error, ValueError) and array() is None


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


@pytest.mark.parametrize("dtype", [INT32, BFLOAT16])
def test_operands_of_mixed_dtypes_share_kernels_and_a_fault_in_one_pair_is_found(dtype, monkeypatch):
    class WrongWithUint8(JaxEngine):
        calls = 0

        def compile(self, calls):
            self.calls += len(calls)
            return super().compile(calls)

        def spelling(self, name):
            right = super().spelling(name)
            return (lambda x, y: right(x, y) + (y.dtype == "uint8")) if name == "add" else right

    def outcome(forms):
        monkeypatch.setenv("OPGAUGE_FORMS", forms)
        with closing(WrongWithUint8()) as engine:
            (case,) = run_forms(engine, OPS["add"], dtype, ["mixed_dtypes"])
        return engine.calls, case.values, [(each.kind, each.count) for each in case.findings]

    packed, separate = outcome(""), outcome("all")
    assert packed[0] < separate[0]
    assert packed[1:] == separate[1:] and packed[2]


def test_trials_of_few_and_of_more_executions_share_a_module_and_keep_their_own_results():
    feeds = [np.arange(3 * count, dtype=np.float32).reshape(count, 3) for count in (1, 2, 5)]
    trials = [Trial(OPS["negative"].program(parameters_for([feed])), [feed]) for feed in feeds]
    with EngineSpec("jax").borrowed() as engine:
        compile_, modules = engine.compile, []
        engine.compile = lambda calls: (modules.append(len(calls)), compile_(calls))[1]
        outcomes = outcomes_of(engine, [[trial] for trial in trials])
    assert modules == [3]
    assert [outcomes[trial][0].tolist() for trial in trials] == [(-feed).tolist() for feed in feeds]
