"""Modules and arrays in each form that users have them, and the refusal of what is wrong."""

import io

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax.interpreters import mlir

from opgauge.dtypes import BY_NAME
from opgauge.errors import UsageError
from opgauge.expectations import Expectations
from opgauge.models.arrays import read_npz
from opgauge.models.judging import Request, judge_outputs
from opgauge.models.module import Module
from opgauge.models.progress import Progress
from opgauge.program import Type

X = np.linspace(-1, 1, 12, dtype=np.float32).reshape(3, 4)


def function(x):
    return jax.lax.erf(x @ x.T).T.reshape(-1), jax.lax.fori_loop(0, 2, lambda _, x: jnp.sin(x), x)


def bytecode(lowered):
    file = io.BytesIO()
    with mlir.make_ir_context():
        mlir.ir.Module.parse(lowered.as_text()).operation.write_bytecode(file)
    return file.getvalue()


FORMS = {
    "windows_text": lambda lowered: ("\ufeff" + lowered.as_text().replace("\n", "\r\n")).encode(),
    "utf16": lambda lowered: lowered.as_text().encode("utf-16"),
    "bytecode": bytecode,
    "portable": lambda lowered: jax.export.export(jax.jit(function))(X).mlir_module_serialized,
    "hlo": lambda lowered: lowered.as_text("hlo"),
    "optimised_hlo": lambda lowered: lowered.compile().as_text(),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_module_gives_the_same_results(judged, form):
    verdict = judged(FORMS[form](jax.jit(function).lower(X)), X)
    assert (verdict.status, verdict.lacking) == ("within rounding", []), verdict
    np.testing.assert_allclose(verdict.right[1], np.sin(np.sin(X.astype(float))), rtol=1e-14)
    np.testing.assert_allclose(verdict.right[0], function(X)[0], atol=1e-6)


def test_hlo_may_have_tuples_and_layouts_and_its_ops_keep_their_lines(judged):
    text = """ENTRY e {
      pair = (f32[2,3]{0,1}, s32[]) parameter(0)
      x = f32[2,3]{0,1} get-tuple-element(pair), index=0
      flat = f32[6] bitcast(x)
      y = f32[6] exponential(flat)
      ROOT nested = (f32[6], (f32[6])) tuple(y, (f32[6]) tuple(flat))
    }"""
    verdict = judged(text, X[:2, :3], np.int32(0))
    assert verdict.status == "within rounding", verdict
    assert verdict.right[1].tolist() == X[:2, :3].T.ravel().tolist()
    assert verdict.costs[0].op.place == "m.mlir:5"


def test_a_seeded_reduction_starts_from_its_identity_and_a_logarithm_gets_its_domain(judged):
    verdict = judged("""func.func @only(%x: tensor<4x100xf32>, %start: tensor<f32>) -> tensor<4xf32> {
      %0 = stablehlo.log %x : tensor<4x100xf32>
      %1 = stablehlo.reduce(%0 init: %start) applies stablehlo.add across dimensions = [1]
          : (tensor<4x100xf32>, tensor<f32>) -> tensor<4xf32>
      return %1 : tensor<4xf32>
    }""")
    assert (verdict.status, verdict.share_judged) == ("within rounding", 1), verdict


def returning(constant, of, resources=""):
    return f"""func.func @main() -> {of} {{
      %0 = stablehlo.constant {constant} : {of}
      return %0 : {of}
    }}{resources}"""


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (returning("dense<[1.5, 0xFF80, -2.5e-1]>", "tensor<3xbf16>"), [1.5, -np.inf, -0.25]),
        (returning("dense<(1.0, -2.0)>", "tensor<2xcomplex<f32>>"), [1 - 2j] * 2),
        (
            returning(f"dense<{list(range(200))}>".replace(",", ".,").replace("]", ".]"), "tensor<200xf16>"),
            range(200),
        ),
        (returning(f"dense<{[True, False] * 99}>".lower(), "tensor<198xi1>"), [True, False] * 99),
        (returning("dense<18446744073709551615>", "tensor<1xui64>"), [2**64 - 1]),
        (
            returning(
                "dense_resource<w>",
                "tensor<2xf32>",
                '\n{-# dialect_resources: {builtin: {w: "0x040000000000803F00000040"}} #-}',
            ),
            [1, 2],
        ),
    ],
    ids=["bfloat16", "complex", "long", "bool", "uint64", "resource"],
)
def test_a_constant_has_its_value(text, values):
    assert Module(text, "m").main.steps[0].attributes["value"].tolist() == list(values)


def loop(test):
    return f"""func.func @main() -> tensor<i64> {{
      %one = stablehlo.constant dense<1> : tensor<i64>
      %end = stablehlo.constant dense<1000000000000> : tensor<i64>
      %0 = stablehlo.while(%i = %one) : tensor<i64> cond {{
        %go = stablehlo.compare {test}, %i, %end : (tensor<i64>, tensor<i64>) -> tensor<i1>
        stablehlo.return %go : tensor<i1>
      }} do {{
        %next = stablehlo.add %i, %one : tensor<i64>
        stablehlo.return %next : tensor<i64>
      }}
      return %0 : tensor<i64>
    }}"""


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "m needs a function @main"),
        (b"\x89PNG\xff", "neither text nor MLIR bytecode"),
        (b"ML\xefR\x0d", "^m: "),
        (loop("LT").replace("stablehlo.add", "stablehlo.ad"), r"^m:8:\d+: .*stablehlo.ad"),
        ("ENTRY e {\n x = f32[2] parameter(0)\n ROOT y = f32[2] tahn(x)\n}", r"^m:3:\d+: .*tahn"),
        ("ENTRY e {\n x = f32[2] parameter(0)\n ROOT y = f32[3] tanh(x)\n}", r"^m:3:1: .*compatible types"),
        (
            returning("dense_resource<__elided__>", "tensor<2xf32>"),
            "^m:2: the value of a constant is left out",
        ),
        (returning("dense<1>", "tensor<2xi4>"), "^m:2: the oracle has no i4"),
        (
            "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }",
            "^m:1: .*fixed shape",
        ),
        ("func.func @main() { call @main() : () -> () \n return }", "^m:1: .*recursion"),
        ("func.func @main() { return }", "no output"),
        (returning("dense<1.0>", "tensor<100000x100000xf32>"), "^m:2: .*memory limit"),
        (loop("LT"), "^m:4: this loop runs too long"),
        (loop("NE"), "^m:4: this loop runs too long"),
    ],
)
def test_a_bad_module_is_refused_with_its_place(source, cause):
    with pytest.raises(UsageError, match=cause):
        judge_outputs(Request(Module(source, "m"), Expectations("outputs", "cpu"), []), [], Progress())


def saved(*arrays, **named):
    file = io.BytesIO()
    np.savez(file, *arrays, **named)
    return file


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float16"])
def test_what_numpy_saves_reads_back(name):
    values = np.asfortranarray(X.astype(getattr(ml_dtypes, name, name)))
    (read,) = read_npz(saved(values), [Type(X.shape, BY_NAME[name])], "input")
    assert read.dtype == values.dtype and read.tolist() == values.tolist()


def test_arrays_come_in_order_and_in_any_dtype_that_holds_their_values():
    types = [Type((), BY_NAME["int32"])] * 12
    assert read_npz(saved(*range(12)), types, "input") == list(range(12))
    assert read_npz(saved(z=1.0, a=2), types[:2], "input") == [1, 2]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (saved(X, X), "holds 2 arrays, and the module has 1 inputs"),
        (saved(X.T), r"input 0 \(arr_0\) has shape \(4, 3\), and the module wants float32\[3, 4\]"),
        (saved(x=X.astype(float) / 3), r"input 0 \(x\) is float64"),
        (saved(X.astype(ml_dtypes.bfloat16)), "input 0"),
        (saved(X.astype(object)), "input 0"),
        (io.BytesIO(b"1 2 3"), "is no .npz file"),
    ],
)
def test_arrays_that_do_not_fit_are_refused_by_name(file, cause):
    with pytest.raises(UsageError, match=cause):
        read_npz(file, [Type(X.shape, BY_NAME["float32"])], "input")
