import pytest
from tools.benchmarks.baseline import baseline_catches
from tools.benchmarks.detection import FaultyEngine, opgauge_catches
from tools.benchmarks.faults import FAULTS, Fault

from opgauge.dtypes import BY_NAME
from opgauge.table.registry import OPS


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_default_run_catches(fault):
    assert opgauge_catches(fault)


@pytest.mark.parametrize(("factor", "caught"), [(1, False), (2, True)])
def test_both_checks_tell_a_gross_fault_from_none(factor, caught):
    fault = Fault("scaled", "exp", "float32", lambda right, x: right * factor)
    assert opgauge_catches(fault) == caught
    assert baseline_catches(FaultyEngine(fault), OPS["exp"], BY_NAME["float32"]) == caught
