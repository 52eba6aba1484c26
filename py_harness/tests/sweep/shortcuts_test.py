"""A sweep with its shortcuts gives what judging every value against the reference gives."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from opgauge.dtypes import BY_NAME, FLOAT32
from opgauge.engines.module import ModuleEngine
from opgauge.judge.verdicts import Rules
from opgauge.oracle.rowwise import RowOracle
from opgauge.sweep import pieces, polynomials, screening
from opgauge.sweep.pieces import Piece
from opgauge.sweep.reference import reference_of
from opgauge.sweep.stepping import SteppingMath
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS

SMOOTH = [
    op
    for op in OPS.values()
    if type(op) is Elementwise and op.arity == 1 and FLOAT32 in op.dtypes and op.budget.ulps(FLOAT32) > 0.5
]


def engine_for(op, dtype, spoil):
    """Right, but for what `spoil` does to the results' bits. It flushes subnormal results."""

    def function(*operands):
        right = RowOracle(OPS[op], BY_NAME[dtype], operands).answer().rounded().copy()
        if BY_NAME[dtype].is_inexact and right.dtype != bool:
            right[np.abs(right.astype(float)) < BY_NAME[dtype].tiny] *= 0
        spoil(right.view(f"u{right.itemsize}"))
        return right

    module = SimpleNamespace(
        __name__="planted", asarray=np.asarray, FLUSHES_SUBNORMALS=["float32", "bfloat16"]
    )
    setattr(module, op, function)
    return ModuleEngine(module)


def leave(bits):
    pass


def nudge(bits):
    bits[::7] += 1
    bits[5000] += 40


def flip_one_sign(bits):
    bits[-77] ^= 1 << (8 * bits.itemsize - 1) if bits.itemsize > 1 else 1


@pytest.mark.parametrize("spoil", [leave, nudge, flip_one_sign])
@pytest.mark.parametrize(
    ("op", "dtype", "chunks"),
    [
        ("exp", "float32", [1, 0x3F80, 0x42B1, 0x4400, 0x7F80, 0x7FC0, 0xC2AE, 0xC400]),
        ("sin", "float32", [0x0081, 0x4049, 0x4700, 0x7000]),
        ("gamma", "float32", [0x3FC0, 0xC040, 0xCAFF, 0xCB80]),
        ("gelu", "float32", [0xC100]),
        ("sqrt", "float32", [2, 0x3F81, 0xBF80]),
        ("multiply", "bfloat16", [1, 0x3FC1, 0x7F7F, 0x7FC0]),
        ("divide", "float16", [3, 0x7BFF]),
        ("left_shift", "int16", [0x0123, 0x8000]),
        ("negative", "int32", [0x8000]),
        ("gcd", "int16", [0x0001, 0x7FED, 0x9D90]),
        ("lcm", "uint16", [0xF000]),
        ("power", "int16", [0x0003, 0xFFF9]),
        ("count_leading_zeros", "int32", [0x0001, 0x8001]),
    ],
)
def test_shortcuts_change_no_verdict_no_count_and_no_largest_error(op, dtype, chunks, spoil, monkeypatch):
    engine = engine_for(op, dtype, spoil)
    with np.errstate(all="ignore"):
        short = [Piece(op, dtype, range(chunk, chunk + 1))(engine) for chunk in chunks]
        monkeypatch.setattr(pieces, "shortcut_for", lambda *_: None)
        monkeypatch.setattr(screening, "_is_narrow", lambda space: False)
        long = [Piece(op, dtype, range(chunk, chunk + 1))(engine) for chunk in chunks]
    for ours, theirs in zip(short, long, strict=True):
        assert (ours.status, ours.values, ours.counted) == (theirs.status, theirs.values, theirs.counted)
        assert [(each.kind, each.count) for each in ours.findings] == [
            (each.kind, each.count) for each in theirs.findings
        ]
        assert (ours.max_ulp or 0) == pytest.approx(theirs.max_ulp or 0, rel=1e-6, abs=1e-6)
        assert ours.sweep.histogram == pytest.approx(theirs.sweep.histogram, abs=2)
        assert [each.exponent for each in ours.sweep.by_exponent] == [
            each.exponent for each in theirs.sweep.by_exponent
        ]


@pytest.mark.parametrize("op", SMOOTH, ids=lambda op: op.name)
def test_what_stands_in_for_a_block_holds_at_inputs_that_it_has_not_seen(op):
    rng, kept = np.random.default_rng(0), 0
    moderate = rng.integers(0x3C000, 0x43000, 40) + 0x80000 * rng.integers(0, 2, 40)
    for start in np.append(rng.integers(0, 2**20, 20), moderate) * polynomials.BLOCK:
        (stand_in,) = polynomials.stand_ins(op, Rules(), range(start, start + polynomials.BLOCK))
        places = rng.integers(0, polynomials.BLOCK, 200)
        x = FLOAT32.widen((start + places).astype(np.uint32).view(np.float32))
        right, _, free, _ = reference_of(op, FLOAT32, [x])
        if stand_in["sort"] == polynomials.MEASURED:
            ours = np.polynomial.polynomial.polyval(places, stand_in["coefficients"])
            assert np.abs(ours - right * stand_in["per_ulp"]).max() <= 4 * polynomials.TOLERANCE
        if stand_in["sort"] == polynomials.NOT_FINITE:
            assert not (np.abs(right) <= FLOAT32.max).any()
        if stand_in["sort"] != polynomials.UNFIT:
            assert np.all(free == (stand_in["sort"] == polynomials.FREE))
            kept += 1
    assert kept >= 30


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_sums_of_angles_are_as_good_as_the_function(name):
    x = FLOAT32.widen(np.arange(0x6ABC0000, 0x6ABD0000, dtype=np.uint32).view(np.float32))
    assert reference_of(OPS[name], FLOAT32, [x]).right == pytest.approx(
        getattr(np, name)(x), rel=2**-42, abs=0
    )


@pytest.mark.parametrize("x", [0, 1, -1, 2, -7, 360, 32749, -32768, 65535])
def test_tables_of_one_integer_against_all_agree_with_python(x):
    m, y = SteppingMath(BY_NAME["uint16"]), np.arange(2**16)
    assert m.gcd(np.array([x]), y - 2**15).tolist() == [math.gcd(x, each - 2**15) for each in range(2**16)]
    assert m.power(np.array([x]), y).view(np.uint64)[::97].tolist() == [
        pow(x, each, 2**64) for each in range(0, 2**16, 97)
    ]
