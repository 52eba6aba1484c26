import pytest

from opgauge.engines.stablehlo_reach import reach_of, recorded_reach
from opgauge.table.registry import OPS

REACH = recorded_reach()
# Presubmit takes those that JAX does not write by itself, and one that only a gradient reaches.
QUICK = ("batch_norm_inference", "cond", "expit", "max_pool")


def test_one_device_gets_80_ops_and_several_get_the_collectives():
    assert list(REACH) == list(OPS)
    assert len({each for name, ops in REACH.items() if OPS[name].devices == 1 for each in ops}) >= 80
    assert "all_to_all" in REACH["all_to_all"] and "select_and_scatter" in REACH["max_pool"]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in QUICK else pytest.mark.nightly)
        for name, op in OPS.items()
        if op.devices == 1
    ],
)
def test_the_recorded_reach_is_current(name):
    assert reach_of(OPS[name]) == REACH[name]
