import pytest

from opgauge.results.causes import cause_of


@pytest.mark.parametrize(
    "alike",
    [
        [
            ("exp", "UNIMPLEMENTED: f32[64]{0} at 0x7f12\nmore"),
            ("log", "UNIMPLEMENTED: bf16[2,3]{1,0} at 0x9"),
        ],
        [
            ("exp", "kernel.cc:12: no kernel for 'Exp' with DT_HALF"),
            ("floor_divide", "kernel.cc:99: no kernel for 'FloorDivide' with DT_UINT8"),
        ],
        [("abs", "cannot lower tensor<4xf32>"), ("abs", "cannot lower tensor<2x2xcomplex<f64>>")],
        [("add", "'tf.AddV2' takes int8, half"), ("power", "'tf.Pow' takes float32, float64, int32")],
        [("sin", "module has no sin"), ("cos", "module has no cos")],
        [("all", "all buffers of shape (4,) are taken"), ("sum", "all buffers of shape (2, 8) are taken")],
    ],
)
def test_one_fault_has_one_cause(alike):
    assert len({cause_of(message, op) for op, message in alike}) == 1


@pytest.mark.parametrize(
    "distinct",
    [
        ["cannot legalize 'stablehlo.sort'", "cannot legalize 'stablehlo.while'"],
        ["killed by signal 6", "killed by signal 11"],
    ],
)
def test_different_faults_stay_apart(distinct):
    assert len({cause_of(message, "top_k") for message in distinct}) == 2
