"""`unsupported` takes the framework's own signal. The same words inside another error are a finding."""

import jax
import pytest
import tensorflow as tf

from opgauge.engines.jax_engine.lowering import is_jax_refusal
from opgauge.engines.tensorflow.refusals import is_tensorflow_refusal
from opgauge.runner.execute import describe


def invalid(message):
    return tf.errors.InvalidArgumentError(None, None, message)


@pytest.mark.parametrize(
    ("error", "is_refusal"),
    [
        (jax.errors.JaxRuntimeError("UNIMPLEMENTED: no kernel for this opcode"), True),
        (NotImplementedError("no lowering"), True),
        (jax.errors.JaxRuntimeError("INTERNAL: the device is lost, and a reset is not supported"), False),
        (jax.errors.JaxRuntimeError("INTERNAL: while retrying\nUNIMPLEMENTED: reset"), False),
        (RuntimeError("UNIMPLEMENTED: no kernel"), False),
        (TypeError("a bug: exp does not accept dtype objects here"), False),
    ],
)
def test_jax(error, is_refusal):
    assert is_jax_refusal(error) == is_refusal


@pytest.mark.parametrize(
    ("error", "is_refusal"),
    [
        (invalid("Could not satisfy device specification '/device:GPU:0'. enable_soft_placement=0."), True),
        (tf.errors.UnimplementedError(None, None, "Cast string to float is not supported"), True),
        (tf.errors.InternalError(None, None, "Could not satisfy device specification"), False),
        (invalid("CPU implementation of Conv3D currently only supports the NHWC tensor format."), True),
        (invalid("Shapes differ, and broadcasting is not supported"), False),
        (tf.errors.NotFoundError(None, None, "libdevice not found; No registered 'Exp' OpKernel"), False),
    ],
)
def test_tensorflow(error, is_refusal):
    assert is_tensorflow_refusal(error) == is_refusal


def test_what_the_frameworks_really_raise_for_a_missing_kernel():
    with pytest.raises(Exception) as of_tensorflow:
        tf.math.erf(tf.constant([1j], tf.complex64))
    with pytest.raises(TypeError) as of_jax:
        jax.lax.erf(jax.numpy.ones(1, "complex64"))
    assert is_tensorflow_refusal(of_tensorflow.value) and is_jax_refusal(of_jax.value)


def test_a_graphs_error_is_described_by_its_cause_and_not_by_the_stack_around_it():
    with pytest.raises(tf.errors.InvalidArgumentError) as raised:
        tf.function(tf.gather)(tf.constant([1.0, 2.0]), tf.constant([5]))
    assert describe(raised.value) == "InvalidArgumentError: indices[0] = 5 is not in [0, 2)"
