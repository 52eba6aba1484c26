"""How a wrong result relates to the right one."""

import numpy as np

from opgauge.dtypes import Array, dtype_of

# Where several hold, the first is the one to name.
RELATIONS = (
    "zero_sign",
    "nan",
    "infinite",
    "finite",
    "conjugated",
    "negated",
    "real_negated",
    "zero",
    "zero_part",
    # One of the operands' numbers, from an op that only moves or selects. Elements has a column for it.
    "misplaced",
)
BITS = {name: 1 << place for place, name in enumerate(RELATIONS)}
# These have no error that a ceiling could bound.
UNMEASURABLE = BITS["zero_sign"] | BITS["nan"] | BITS["infinite"] | BITS["finite"]
# A negated result has rounding errors too.
_NEAR_ULPS, _NEAR_AT_MOST = 64, 1 / 16


def relations_of(got: Array, want: Array) -> Array:
    """For each element, the BITS of those that hold."""
    dtype = dtype_of(want)
    tolerance = min(_NEAR_ULPS * dtype.eps, _NEAR_AT_MOST) if dtype.is_inexact else 0
    with np.errstate(all="ignore"):
        got, want = (each.astype(complex if dtype.is_complex else float) for each in (got, want))
        is_equal = (got == want) & dtype.is_inexact

        def is_near(other: Array) -> Array:
            near = (got == other) | (np.abs(got - other) <= tolerance * np.abs(other)) & np.isfinite(other)
            return np.asarray(near & (np.abs(got - want) > 2 * np.abs(got - other)))

        holds = {
            "zero_sign": is_equal,
            "nan": np.isnan(got),
            "infinite": np.isinf(got) & ~np.isnan(got) & ~is_equal,
            "finite": np.isfinite(got) & ~np.isfinite(want),
            "negated": is_near(-want),
            "zero": (got == 0) & (want != 0),
        }
        if dtype.is_complex:
            holds |= {"conjugated": is_near(want.conj()), "real_negated": is_near(-want.conj())}
            holds["zero_part"] = ((got.imag == 0) & is_near(want.real)) | (
                (got.real == 0) & is_near(want - want.real)
            )
    relations = np.zeros(want.shape, np.uint16)
    for name, where in holds.items():
        relations |= where.astype(np.uint16) * np.uint16(BITS[name])
    return relations
