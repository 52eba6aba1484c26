from itertools import permutations

import pytest

from opgauge.errors import UsageError
from opgauge.results.combine import combine
from opgauge.results.merge import merge_shards
from opgauge.results.model import ExponentError, Shard, Sweep
from sample_results import case, finding, results, unsupported

SWEEP = "exp/float32/sweep"


def part(max_ulp, at, digest, exponent, *findings, **fields):
    sweep = Sweep(exhaustive=True, histogram=[99, 1], by_exponent=[ExponentError(False, exponent, max_ulp)])
    return case(
        SWEEP, *findings, max_ulp=max_ulp, max_ulp_inputs=[at], input_digest=digest, sweep=sweep, **fields
    )


PARTS = [
    part(0.5, "1.0", "ffffffffffffffff", 0, counted={"subnormal": 2}),
    part(
        9.0, "3.0", "0000000000000002", 1, finding("accuracy", count=2, ulp=9.0, inputs=["3.0"]), undecided=1
    ),
    part(
        9.0, "2.0", "0000000000000010", 1, finding("accuracy", count=3, ulp=9.0, inputs=["2.0"], reason="r")
    ),
    part(4.0, "5.0", "0000000000000100", 1, finding("special", "a"), counted={"subnormal": 1, "annex_g": 4}),
]


def test_combine_adds_counts_and_keeps_the_worst():
    total = combine(PARTS)
    assert (total.status, total.values, total.undecided) == ("fail", 400, 1)
    assert (total.max_ulp, total.max_ulp_inputs) == (9.0, ["2.0"])
    assert total.counted == {"annex_g": 4, "subnormal": 3}
    assert total.input_digest == "0000000000000111"
    assert total.findings == [finding("special", "a"), finding("accuracy", count=5, ulp=9.0, inputs=["2.0"])]
    assert total.sweep.histogram == [396, 4]
    assert total.sweep.by_exponent == [ExponentError(False, 0, 0.5), ExponentError(False, 1, 9.0)]


def test_combine_ignores_order_and_grouping():
    for a, b, c, d in permutations(PARTS):
        assert (
            combine([combine([a, b]), combine([c, d])]) == combine([combine([a, b, c]), d]) == combine(PARTS)
        )


def test_a_sweep_that_ran_only_in_part_does_not_pass():
    assert combine([PARTS[0], PARTS[0]]).status == "pass"
    assert combine([unsupported(SWEEP)] * 2).status == "unsupported"
    assert combine([PARTS[0], unsupported(SWEEP)]).status == "fail"


def shard(index, *cases, count=2, plan="p", **fields):
    return f"{index}.json", results(*cases, shard=Shard(index, count, plan), **fields)


def test_merge_gives_the_unsharded_result():
    a, b = case("abs/int8/array"), case("add/int8/array", finding(reason="r"), status="known")
    assert merge_shards([shard(2, b), shard(1, a)]) == results(a, b)
    assert merge_shards([shard(1, PARTS[0]), shard(2, PARTS[1])]) == results(combine(PARTS[:2]))


@pytest.mark.parametrize(
    ("others", "complaint"),
    [
        ([], "missing shards: 2/2"),
        ([shard(1), shard(2)], "shard 1/2 is repeated"),
        ([shard(2, count=3)], "one of 3 shards"),
        ([shard(2, plan="q")], "other cases or inputs"),
        ([shard(2, seed=1)], "its seed is 1, not 0"),
        ([shard(2, versions={"mine": "2.0"})], "its versions"),
        ([shard(2, partial=True)], "2.json is partial"),
        ([shard(2, case())], "repeats the case sqrt/float32/array"),
        ([("whole.json", results())], "whole.json is not a shard"),
    ],
)
def test_merge_refuses(others, complaint):
    with pytest.raises(UsageError, match=complaint):
        merge_shards([shard(1, case()), *others])
