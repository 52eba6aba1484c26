"""No false alarm on an honest engine, and each planted mistake is pinned to its ops."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest

from networks import recurrent, resnet_step, transformer

BFLOAT16 = ml_dtypes.bfloat16
NETWORKS = [transformer, resnet_step, recurrent]
X = np.linspace(-2, 2, 24, dtype=np.float32).reshape(4, 6)


def ops_at_fault(verdict):
    return {tuple(finding.ops) for _, finding in verdict.findings}


def assert_no_alarm(judged, network, dtype, engine, **options):
    function, arguments = network(dtype, **options)
    verdict = judged(function, *arguments, engine=engine)
    assert (verdict.status, verdict.share_judged) == ("within rounding", 1), verdict


@pytest.mark.parametrize(
    ("network", "dtype", "engine"),
    [(transformer, np.float32, "jax"), (resnet_step, BFLOAT16, "jax"), (recurrent, BFLOAT16, "OpByOp")],
)
def test_an_honest_engine_raises_no_alarm(judged, network, dtype, engine):
    assert_no_alarm(judged, network, dtype, engine)


@pytest.mark.nightly
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("engine", ["jax", "OpByOp", "tf-xla"])
@pytest.mark.parametrize("dtype", [np.float32, BFLOAT16])
@pytest.mark.parametrize("network", NETWORKS)
def test_nor_does_it_in_any_dtype_or_on_wider_networks(judged, network, dtype, engine, seed):
    assert_no_alarm(judged, network, dtype, engine, seed=seed, width=32 * seed)


@pytest.mark.parametrize(
    ("engine", "network", "dtype", "ops", "source"),
    [
        ("CoarseTanh", recurrent, np.float32, ("tanh",), "jnp.tanh"),
        ("WrongFusion", transformer, np.float32, ("subtract", "exponential"), "softmax"),
        pytest.param("Tf32", transformer, np.float32, ("dot_general",), " @ ", marks=pytest.mark.nightly),
        pytest.param("StrictMask", transformer, BFLOAT16, ("compare",), "jnp.tri", marks=pytest.mark.nightly),
        pytest.param(
            "WrongByConstant", transformer, np.float32, ("divide",), "mean", marks=pytest.mark.nightly
        ),
    ],
)
def test_a_planted_mistake_is_pinned_to_its_ops_and_their_line(judged, engine, network, dtype, ops, source):
    function, arguments = network(dtype, **({"layers": 1} if network is transformer else {}))
    verdict = judged(function, *arguments, engine=engine)
    assert (verdict.exit_status, ops_at_fault(verdict)) == (1, {ops}), verdict
    assert verdict.outputs[0].wrong
    (places,) = verdict.places.values()
    file, line = places[0].split(":")
    with open(file) as lines:
        assert source in lines.readlines()[int(line) - 1]


def test_two_ops_are_found_inside_a_loop(judged):
    def function(x):
        return jax.lax.fori_loop(0, 3, lambda _, x: jnp.exp(jnp.sin(x * 2)) + x, x * x)

    assert ops_at_fault(judged(function, X, engine="WrongFusion")) == {("sine", "exponential")}


def test_a_sum_whose_partial_sums_are_far_larger_than_its_terms_is_no_alarm(judged):
    rising = np.linspace(-1, 1.001, 200_000, dtype=np.float32)
    verdict = judged(lambda x: (jnp.tanh(jnp.cumsum(x * 3) / 1e5), (x * 3) @ jnp.cos(x) + 1), rising)
    assert verdict.status == "within rounding", verdict


def test_the_costliest_op_is_the_one_whose_error_reaches_the_output(judged):
    def function(x):
        hardly_counts = 1e-6 * jnp.sin(x.astype(BFLOAT16)).astype(np.float32)
        return jnp.exp(x / 1024) - 1 + hardly_counts

    verdict = judged(function, X)
    assert verdict.status == "within rounding"
    assert verdict.costs[0].op.name == "exponential", verdict


def test_every_op_that_blocks_is_named_even_in_a_branch_that_is_not_taken(judged):
    verdict = judged(lambda x: jax.lax.cond(x[0, 0] > 0, jnp.cbrt, jnp.abs, jnp.sin(x)), X, engine="Lacking")
    assert (verdict.status, ops_at_fault(verdict)) == ("blocked", {("sine",), ("cbrt",)})
    assert "no kernel for cbrt" in str(verdict)


def test_a_loop_that_blocks_is_named(judged):
    verdict = judged(lambda x: jax.lax.fori_loop(0, 3, lambda _, x: x * 2, jnp.sin(x)), X, engine="Lacking")
    assert (verdict.status, ops_at_fault(verdict)) == ("blocked", {("sine",), ("while",)})


@pytest.mark.nightly
@pytest.mark.parametrize(
    ("function", "op", "kind"), [(jnp.cos, "cosine", "crash"), (jnp.cbrt, "cbrt", "timeout")]
)
def test_a_crash_or_a_hang_is_pinned_to_its_op(judged, function, op, kind):
    verdict = judged(lambda x: -function(x), X, engine="Dying", timeout=5)
    assert [(finding.ops, finding.kind) for _, finding in verdict.findings] == [([op], kind)]


def test_an_op_that_the_oracle_lacks_is_named_and_the_rest_is_judged(judged):
    def function(x):
        return jnp.tanh(jnp.linalg.cholesky(x @ x.T + jnp.eye(4)) / 4)

    honest, wrong = (judged(function, X, engine=engine, platform="cpu") for engine in ("jax", "CoarseTanh"))
    assert honest.status == "within rounding"
    assert "custom_call lapack_spotrf" in str(honest)
    assert ops_at_fault(wrong) == {("tanh",)}


@pytest.mark.parametrize(
    "function",
    [
        lambda x: jnp.log(-jnp.exp(x)) + 1,
        lambda x: jax.lax.fori_loop(0, 200, lambda _, x: 3.9 * x * (1 - x), jax.nn.sigmoid(x)),
    ],
    ids=["nan", "chaos"],
)
def test_outputs_that_cannot_be_judged_are_no_pass(judged, function):
    verdict = judged(function, X)
    assert (verdict.status, verdict.exit_status, bool(verdict)) == ("undecided", 2, False), verdict
