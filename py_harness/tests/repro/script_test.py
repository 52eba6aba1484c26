"""A script must make the very call that its engine makes, whether or not the result is wrong."""

import runpy

import numpy as np
import pytest

from opgauge.cases.forms import forms_of
from opgauge.dtypes import ALL, BY_NAME, FLOAT32
from opgauge.engines.registry import EngineSpec
from opgauge.files import write_atomically
from opgauge.repro.bundle import STABLEHLO
from opgauge.repro.literals import array_source
from opgauge.repro.script import SCRIPT, WriteScript
from opgauge.shrink import Witness
from opgauge.shrink.example import example_of, trial_for
from opgauge.table.registry import OPS
from sample_results import environment, finding

ENGINES = ["jax", "tf", "tf-xla", "tf-graph", "tflite", "numpy", "module:numpy"]
# One of each way to call an op.
CASES = [
    "divide/float32/constant_second",
    "exp/float32/constant",
    "clip/float32/broadcast",
    "astype/float32/to_float16",
    "sum/int32/first_axis",
    "pad/float32/scalar_fill",
    "unstack/float32/first_axis",
    "log_of_power/float32/array",
]
GRADIENTS = ["arctan2/float32/forward", "log/complex64/reverse", "logsumexp/float32/reverse"]


def script_agrees(name, case_id, folder):
    """False if the engine has no result to agree with."""
    engine = EngineSpec(name).start()
    op, dtype, form = case_id.split("/")
    *_, last = forms_of(OPS[op], BY_NAME[dtype], engine.features)[form]()
    example = example_of(last, 0)
    trial = trial_for([example], engine)
    try:
        (expected,) = engine.run([trial.program], [trial.feeds], 1)
    except Exception:
        return False
    files = WriteScript(Witness(example, finding()), environment(engine=name))(engine)
    assert ("opgauge" in files[SCRIPT]) == name.startswith("class:")
    for file, content in (files | {STABLEHLO: engine.stablehlo(trial.program) or ""}).items():
        write_atomically(folder / file, content)
    with np.errstate(all="ignore"):
        results = runpy.run_path(str(folder / SCRIPT))["results"]
    for result, (due,) in zip(results, expected, strict=True):
        assert result.dtype == due.dtype, files[SCRIPT]
        np.testing.assert_array_equal(result, due, files[SCRIPT])
    return True


@pytest.mark.parametrize(
    ("name", "case_id"),
    [
        *((name, case_id) for name in ENGINES for case_id in CASES),
        *((name, case_id) for name in ENGINES[:3] for case_id in GRADIENTS),
        *(("class:opgauge.engines.jax_engine.JaxEngine", each) for each in (CASES[3], GRADIENTS[0])),
        ("jax", "add/int8/python_scalars"),
        ("jax", "add/int8/mixed_dtypes"),
        ("jax", "truncate_divide/int8/broadcast"),
        *(pytest.param("iree", case_id, marks=pytest.mark.nightly) for case_id in CASES),
    ],
)
def test_each_way_to_call(name, case_id, tmp_path):
    assert script_agrees(name, case_id, tmp_path)


@pytest.mark.nightly
@pytest.mark.parametrize("name", ["jax", "tf", "numpy"])
def test_every_op(name, tmp_path):
    agreeing = 0
    for op in OPS.values():
        dtype = FLOAT32 if FLOAT32 in op.dtypes else op.dtypes[-1]
        form = next(iter(forms_of(op, dtype, frozenset())))
        agreeing += script_agrees(name, f"{op.name}/{dtype.name}/{form}", tmp_path)
    assert agreeing > len(OPS) / 2


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_an_array_s_source_gives_its_bits_back(dtype):
    bits = np.random.default_rng(0).integers(0, 2 if dtype.name == "bool" else 256, 4096, np.uint8)
    values = np.concatenate([bits.view(dtype.numpy), np.array([0.0, -0.0, 7.038531e-26]).astype(dtype.numpy)])
    with np.errstate(invalid="ignore"):
        values = values[values == values]
    for array in (values, np.repeat(values[:1], 3), values[0, ...], values[:0]):
        again = eval(array_source(array))
        assert (again.shape, again.dtype, again.tobytes()) == (array.shape, array.dtype, array.tobytes())
