"""`opgauge judge` and the Python call, as users run them."""

import json
import subprocess
import sys

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest

from command_line import opgauge
from opgauge.models import assert_within_rounding, judge

X = np.linspace(-2, 2, 1000, dtype=np.float32)


def write_module(folder, function, *inputs):
    (folder / "m.mlir").write_text(jax.jit(function).lower(*inputs).as_text())
    np.savez(folder / "in.npz", *inputs)


def test_a_fault_goes_through_diff_repro_report_and_accept(tmp_path):
    write_module(tmp_path, lambda x: jnp.tanh(x) + jnp.exp(jnp.sin(x)), X)
    engine = "--engine class:planted_modules.CoarseTanh"
    text = opgauge("judge m.mlir --json bad.json --junit bad.xml", engine, cwd=tmp_path, status=1)
    assert "At fault, and not known: tanh on float32 at m.mlir:3" in text
    assert "<failure" in (tmp_path / "bad.xml").read_text()
    cases = json.loads((tmp_path / "bad.json").read_text())["cases"]
    assert [(each["ops"], each["ordinary"]) for case in cases for each in case["findings"]] == [
        (["tanh"], True)
    ]

    opgauge("repro bad.json tanh/float32/model --output bug", engine, cwd=tmp_path)
    piece = (tmp_path / "bug" / "module.stablehlo.mlir").read_text()
    assert "stablehlo.tanh %arg0 : tensor<1xf32>" in piece and "sine" not in piece
    opgauge("report bad.json --html page.html", cwd=tmp_path)

    opgauge("accept bad.json --output known.toml", cwd=tmp_path)
    text = opgauge("judge m.mlir --expectations known.toml --json known.json", engine, cwd=tmp_path)
    assert "Not within rounding, because of a known fault." in text
    opgauge("diff bad.json known.json", cwd=tmp_path)


@pytest.mark.nightly
def test_a_known_fault_hides_no_new_one_and_a_group_can_be_accepted(tmp_path):
    write_module(tmp_path, lambda x: jnp.tanh(x) + jnp.exp(jnp.sin(x)) + jnp.exp(x - x * x), X)
    command = (
        "judge m.mlir --engine class:planted_modules.TwoMistakes --expectations known.toml --json r.json"
    )
    (tmp_path / "known.toml").write_text("format = 2\n")
    for fault in ("tanh", "sine + exponential", "subtract + exponential"):
        assert f"not known: {fault} on" in opgauge(command, cwd=tmp_path, status=1)
        opgauge("accept r.json --output known.toml", cwd=tmp_path)
    opgauge(command, cwd=tmp_path)


def test_a_real_fault_of_xla_is_known_and_its_script_shows_it(tmp_path):
    with jax.enable_x64():
        write_module(tmp_path, jnp.tanh, np.array([0.5, 19.0]))
    assert "Known: tanh" in opgauge("judge m.mlir --inputs in.npz --repro bug", cwd=tmp_path)
    printed = subprocess.run([sys.executable, tmp_path / "bug" / "repro.py"], capture_output=True, text=True)
    got, right = (float(line.split()[1]) for line in printed.stdout.splitlines())
    assert got != right and got == pytest.approx(right, rel=1e-12)


def test_outputs_from_elsewhere_are_judged_element_by_element(tmp_path):
    logits = X.astype(ml_dtypes.bfloat16)
    write_module(tmp_path, jax.nn.softmax, logits)
    right = np.exp(logits.astype(float)) / np.exp(logits.astype(float)).sum()
    command = "judge m.mlir --inputs in.npz --outputs out.npz --engine module:absent --json r.json"
    np.savez(tmp_path / "out.npz", right.astype(logits.dtype))
    assert "Within rounding." in opgauge(command, cwd=tmp_path)
    np.savez(tmp_path / "out.npz", np.where(X[0] == X, 0, right).astype(logits.dtype))
    assert "1 of 1,000 elements are wrong; [0] is 0.0 for" in opgauge(command, cwd=tmp_path, status=1)
    opgauge("accept r.json --output known.toml", cwd=tmp_path)
    opgauge(command, "--expectations known.toml", cwd=tmp_path)


def test_with_no_engine_what_follows_a_custom_call_is_not_judged(tmp_path):
    write_module(tmp_path, lambda a: jnp.linalg.cholesky(a) > 1, np.eye(2, dtype=np.float32))
    np.savez(tmp_path / "out.npz", np.zeros((2, 2), bool))
    text = opgauge("judge m.mlir --inputs in.npz --outputs out.npz", cwd=tmp_path, status=2)
    assert "Judged 0.0%" in text and "lapack_spotrf" in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--outputs in.npz", "--outputs needs --inputs"),
        ("--json m.mlir", "would overwrite an input"),
        ("--engine numpy", "takes no StableHLO"),
    ],
)
def test_a_wrong_call_names_its_cause(tmp_path, options, cause):
    write_module(tmp_path, jnp.exp, X)
    assert cause in opgauge("judge m.mlir", options, cwd=tmp_path, status=2)


def test_a_jax_function_takes_pytrees_static_values_and_what_it_closes_over():
    table = np.arange(50_000, dtype=np.float32)

    def function(weights, x, unused, *, axis):
        return {
            "y": (weights["scale"] * x[0] + table[:1000]).sum(axis) + x[1],
            "top": jnp.asarray(table)[x[2]],
        }

    verdict = assert_within_rounding(
        function, {"scale": 2.0}, (X, np.float64(1), np.int32(7)), X, kwargs={"axis": 0}
    )
    assert [float(each) for each in verdict.right] == [7, pytest.approx(499501)]
    with pytest.raises(AssertionError, match="not known: tanh"):
        assert_within_rounding(jnp.tanh, X, engine="class:planted_modules.CoarseTanh")


def test_a_tf_function_runs_on_tensorflows_xla_with_its_variables():
    import tensorflow as tf

    scale = tf.Variable(3.0)
    function = tf.function(lambda inputs, axis: {"y": tf.reduce_max(tf.math.erf(inputs["x"]) * scale, axis)})
    verdict = judge(function, {"x": tf.constant(X)}, 0)
    assert (verdict.status, verdict.results.environment.engine) == ("within rounding", "tf-xla"), verdict
    assert verdict.right[0] == pytest.approx(3 * 0.9953222650189527)
