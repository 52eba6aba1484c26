"""What the drawn programs are like."""

import math
from collections import Counter

import pytest

from opgauge.dtypes import FLOAT32
from opgauge.fuzz.drawing.aim import Aim
from opgauge.fuzz.drawing.programs import program_at
from opgauge.fuzz.drawing.tour import pairs_of
from opgauge.fuzz.fairness import require_fair
from opgauge.program import Constant
from opgauge.program.storing import to_data
from opgauge.shrink.editing import retyped
from opgauge.shrink.example import example_of
from opgauge.table.budgets import ROUNDED
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS

EVERYTHING = Aim(5, features=frozenset(["gradients", "vmap", "devices"]))


@pytest.fixture(scope="module")
def drawn():
    return [program_at(EVERYTHING, index) for index in range(150)]


def as_data(each):
    return to_data(each.trial.program), [feed.tobytes() for feed in each.trial.feeds]


def names_in(each):
    return [node.op.name for node in each.trial.program.all_nodes()]


def test_the_seed_and_the_index_decide_a_program(drawn):
    for index in (140, 6, 77, 0):
        assert as_data(program_at(EVERYTHING, index)) == as_data(drawn[index])
        assert as_data(program_at(Aim(6, features=EVERYTHING.features), index)) != as_data(drawn[index])


def test_each_is_valid_and_fair(drawn):
    for each in drawn[:60]:
        program = each.trial.program
        again = retyped(program, program.operands)
        assert [node.types for node in again.nodes] == [node.types for node in program.nodes]
        for execution in range(each.trial.executions):
            require_fair(example_of(each.trial, execution), {})


def test_they_mix_all_that_a_program_can_hold(drawn):
    programs = [each.trial.program for each in drawn]
    names = {name for each in drawn for name in names_in(each)}
    assert {"reverse", "vmap", "sharded", "while_loop", "cond", "scan"} <= names
    assert len(names) > 100
    assert len({of.dtype for program in programs for of in program.types}) > 10
    assert max(math.prod(of.shape) for program in programs for of in program.types) > 30_000
    assert any(isinstance(operand, Constant) for program in programs for operand in program.operands)
    assert any(len(program.outputs) > 1 for program in programs)
    uses = (Counter(value for node in program.nodes for value in node.operands) for program in programs)
    assert any(max(each.values()) > 1 for each in uses)
    assert {family for each in drawn for family in each.trial.families} >= {"whole", "typical", "specials"}


def test_no_transform_is_drawn_for_an_engine_without_it():
    names = {name for index in range(60) for name in names_in(program_at(Aim(5), index))}
    assert names.isdisjoint(["reverse", "forward", "vmap", "sharded", "all_reduce"])


def test_a_refusal_changes_only_the_programs_that_meet_it(drawn):
    refused = {kind for each in drawn for kind in each.kinds if kind.op in ("subtract", "transpose")}
    spared = 0
    for index, before in enumerate(drawn[:60]):
        after = program_at(EVERYTHING, index, refused)
        assert refused.isdisjoint(after.kinds)
        if refused.isdisjoint(before.kinds):
            spared += 1
            assert as_data(after) == as_data(before)
    assert 10 < spared < 55


def test_every_pair_is_met_early():
    ops = ("add", "argmax", "concatenate", "dynamic_slice", "exp", "matmul", "pad", "sum", "transpose")
    aim = Aim(1, ops, ("float32", "int32"))
    # `exp` takes no index.
    due = {(producer, consumer) for producer in ops for consumer in ops} - {("argmax", "exp")}
    assert {(producer.name, consumer.name) for producer, consumer in pairs_of(aim)} == due
    assert {pair for index in range(70) for pair in program_at(aim, index).pairs} >= due


def test_a_new_record_is_drawn_with_no_more_code(monkeypatch):
    monkeypatch.setitem(OPS, "tripled", Elementwise("tripled", lambda m, x: 3 * x, [FLOAT32], ROUNDED))
    pairs = {pair for index in range(7) for pair in program_at(Aim(0, ("flip", "tripled")), index).pairs}
    assert {("flip", "tripled"), ("tripled", "flip")} <= pairs
