"""The forms of a conversion: one per target dtype."""

from functools import partial

import numpy as np

from opgauge.cases.case import Forms, Trial, family_labels
from opgauge.cases.elementwise import body_and_tail, trial_of_rows
from opgauge.cases.families.draws import both_signs, distinct, every_value, flat, generator, neighbours
from opgauge.cases.families.values import core_of, families_of
from opgauge.dtypes import ALL, INTEGERS, Array, DType
from opgauge.numerics.fast import FastMath
from opgauge.numerics.rounding import ulp_at
from opgauge.program import Feature, Parameter
from opgauge.table.record import Conversion
from opgauge.table.representation import out_of_range
from opgauge.table.rows import Rows

_EXECUTIONS = 16


def conversion_forms(op: Conversion, source: DType, features: frozenset[Feature], seed: int) -> Forms:
    forms = {f"to_{target.name}": partial(_convert, op, source, target, seed) for target in ALL}
    if source.is_inexact:
        forms["left_open"] = partial(_left_open, op, source)
    return forms


def _around(points: Array, source: DType) -> Array:
    """The points as nearly as `source` has them, and the values next to them."""
    if source.is_inexact:
        return distinct(neighbours(points[np.abs(points) <= source.max], source.real, 1), source)
    wholes = [int(point) + step for point in points for step in (-1, 0, 1)]
    return distinct([whole for whole in wholes if source.min <= whole <= source.max], source)


def _edges_of_target(source: DType, target: DType, seed: int) -> dict[str, Array]:
    if "bool" in (source.kind, target.kind):
        return {}
    if target.is_integer:
        return {"range_ends": _around(np.array([target.min, target.max, target.max / 2], float), source)}
    if target.real.bits == 64 and source.is_inexact:
        return {}
    part = target.real
    on_grid = part.widen(families_of(part, seed)["random_bits"])
    usable = on_grid[(np.abs(on_grid) < source.max) & (source.is_inexact | (np.abs(on_grid) >= 2 / part.eps))]
    anchors = flat(generator(seed, "midpoints").permutation(usable)[:96], both_signs(part.tiny * part.eps, 0))
    with np.errstate(over="ignore"):
        ends = both_signs(part.max, part.max + ulp_at(np.array(part.max), part) / 2)
    return {
        "ties": _around(anchors + np.copysign(ulp_at(anchors, part) / 2, anchors), source),
        "range_ends": _around(ends[np.isfinite(ends)], source),
    }


def _convert(op: Conversion, source: DType, target: DType, seed: int) -> list[Trial]:
    families = {**_edges_of_target(source, target, seed), **families_of(source, seed)}
    if source.bits <= 16 and source.kind != "bool":
        families["exhaustive"] = every_value(source)
    families = {
        name: values[~out_of_range(FastMath(source), source.widen(values), dtype=target)]
        for name, values in families.items()
    }
    labels = family_labels({name: values.size for name, values in families.items()})
    rows = Rows(op, source, [np.concatenate(list(families.values()))], labels, {"dtype": target})
    edges = generator(seed, "tail").permutation(np.flatnonzero(labels != "exhaustive"))
    return [trial_of_rows(rows, body_and_tail(labels.size, edges, _EXECUTIONS))]


def _left_open(op: Conversion, source: DType) -> list[Trial]:
    edges = core_of(source)[0]
    return [
        Trial(op.program([Parameter.like(edges)], {"dtype": target}), [edges[None]], expects="no crash")
        for target in INTEGERS
    ]
