"""Each shipped cause excuses its own fault, and neither a worse one there nor the same one beside it."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from opgauge.dtypes import BY_NAME
from opgauge.expectations import Expectations
from opgauge.expectations.model import as_list
from opgauge.expectations.ranges import parse_ranges
from opgauge.expectations.reading import read_expectations, read_shipped, shipped_files
from opgauge.expectations.regions import holds, is_inside
from opgauge.judge.elements.building import of_call
from opgauge.judge.elements.describing import finding_from, with_elements
from opgauge.judge.elements.record import OPERAND_NAMES, Elements
from opgauge.table.record import Elementwise
from opgauge.table.registry import OPS
from sample_results import case, finding

FILES = {engine: read_shipped(engine) for engine in shipped_files()}
CAUSES = [
    pytest.param(entry, id=f"{engine}-{number}-{entry.example.op}")
    for engine, file in FILES.items()
    for number, entry in enumerate(file.expectation)
]
KNOWN = {engine: Expectations(engine, "cpu", [file]) for engine, file in FILES.items()}
# For each relation, a wrong result and the right one.
RELATED = {
    "zero_sign": (0.0, -0.0),
    "nan": (np.nan, 1),
    "infinite": (np.inf, 1),
    "finite": (1, np.nan),
    "conjugated": (1 - 1j, 1 + 1j),
    "negated": (-1, 1),
    "real_negated": (-1 + 1j, 1 + 1j),
    "zero": (0, 1),
    "zero_part": (1, 1 + 1j),
    "misplaced": (3, 1),
}


@pytest.mark.parametrize("engine", FILES)
def test_each_entry_is_for_its_file_s_engine_and_is_explained(engine):
    file = read_expectations(shipped_files()[engine])
    assert file.ran and not file.own_ops
    for entry in file.expectation:
        assert (entry.engine, entry.findings) == (engine, [])
        assert entry.seen_on and entry.regions and not entry.reason.startswith("Not yet explained")


class Place:
    """Inputs of one op and dtype of a region: on its edges, just past them, and a few plain ones."""

    def __init__(self, engine, region):
        self.known, self.region = KNOWN[engine], region
        self.op, self.dtype = "program" if region.ops else as_list(region.op)[0], as_list(region.dtype)[0]
        self.form = region.usual_form
        self.attributes = {name: str(np.ravel(values)[0]) for name, values in region.attributes.items()}
        self.by = None if region.by is None else OPERAND_NAMES.index(as_list(region.by)[0])
        self.rng = np.random.default_rng(0)

    def numbers(self, name):
        texts = [str(text) for key, text in self.region.where.items() if key.removeprefix("abs_") == name]
        texts = texts or [str(text) for text in self.region.where.values()]
        ends = [end for text in texts for each in parse_ranges(text).ranges for end in each]
        with np.errstate(over="ignore"):
            near = np.outer(ends, [1, 1, 1, 0.98, 1.02, -1]).ravel()
        return self.rng.choice(np.append(near, [0.0, -0.0, 1, -1, 3, np.inf, np.nan]), 3000)

    def elements(self):
        ones, fields = np.ones(3000), {"attributes": self.attributes, "by": self.by}
        if isinstance(record := OPS.get(self.op), Elementwise):
            names = OPERAND_NAMES[: record.arity + (self.by is not None)]
            fields["operands"] = list(map(self.operand, names))
        else:
            sizes = {name: np.abs(self.numbers(name)) for name in ("largest", "smallest", "length", "size")}
            fields["measures"] = sizes
        sizes = np.abs(self.numbers("want")) if "abs_want" in self.region.where else ones
        return Elements(
            ones,
            np.where(np.isfinite(sizes) & (sizes > 0), sizes, 1),
            ones,
            ones > 0,
            ones.astype(int),
            **fields,
        )

    def operand(self, name):
        # Among mixed dtypes, one operand alone may be complex.
        has_parts = any(f"{name}_real" in key for key in self.region.where)
        if not (BY_NAME[self.dtype].is_complex or has_parts):
            return self.numbers(name)
        return np.stack([self.numbers(name + part) for part in ("_real", "_imag")], -1).view(complex).ravel()

    def with_result(self, block, got, want, ulps):
        """Both are scaled by the block's own right results."""
        with np.errstate(all="ignore"):
            got, want = np.multiply.outer([got, want], block.want)
        return replace(block, got=got, want=want, ulps=np.full(len(block), float(ulps)))

    def with_known_result(self, block):
        if self.region.result:
            relation = as_list(self.region.result)[0]
            block = replace(block, is_misplaced=np.full(len(block), relation == "misplaced"))
            return self.with_result(block, *RELATED[relation], 1e300)
        distance = min(self.region.max_abs or 1, 1) / 2
        return self.with_result(block, 1 + distance, 1, min(self.region.max_ulp or 1e30, 1e30))

    def with_worse_result(self, block):
        """A finite one just over the ceilings, or NaN where there is no ceiling on those."""
        is_unbounded = self.region.max_ulp == np.inf and self.region.max_abs is None
        want = np.where(np.isfinite(block.want), block.want, 1)
        with np.errstate(over="ignore"):
            far = 1.1 * (self.region.max_abs or 41 * np.abs(want).max() + 41)
        got = want + (np.nan if is_unbounded else far)
        ulps = np.full(len(block), 1.1 * (self.region.max_ulp or 1e250))
        return replace(block, got=got, want=want, ulps=ulps, is_misplaced=None)

    def unexpected(self, block):
        """How many of the elements the whole file fails."""
        if not len(block):
            return 0
        wrong = finding_from("typical", "value", [block.take(np.arange(min(len(block), 200)))])
        wrong.ops = self.region.ops or []
        judged = self.known.apply(case(f"{self.op}/{self.dtype}/{self.form}", wrong))
        return sum(each.count for each in judged.findings if each.reason is None)


def check_elements(engine, region):
    """Whether a worse result inside fails, and whether the known result outside does."""
    place = Place(engine, region)
    everywhere = place.with_known_result(place.elements())
    inside = everywhere.take(is_inside(region, everywhere))
    assert len(inside) and holds(region, inside).all() and not place.unexpected(inside)
    fails_worse = place.unexpected(place.with_worse_result(inside)) > 0
    if len(inside) < len(everywhere):
        return fails_worse, place.unexpected(everywhere.take(~is_inside(region, everywhere))) > 0
    # The region holds every input, so what lies beside it is another form, or the op's gradient.
    place.form = "another"
    return fails_worse, place.unexpected(inside if region.form else replace(inside, by=2)) > 0


def check_call(engine, region):
    """The same for a call that fails: with another cause, and in another op."""
    sizes = parse_ranges(str(region.where.get("size", 1))).ranges
    place = Place(engine, region)

    def is_known(cause, op=place.op):
        failure = finding(region.kind, got=cause, message=cause, ops=region.ops if op == place.op else [])
        failure = with_elements(failure, [of_call(sizes[0].low, attributes=place.attributes)])
        failure.ops = failure.ops or []
        return place.known.explains(case(f"{op}/{place.dtype}/{place.form}", failure))

    assert is_known(region.cause)
    return not is_known("the device is lost"), not is_known(region.cause, "own_other")


@pytest.mark.parametrize("entry", CAUSES)
def test_a_worse_result_inside_fails_and_so_does_the_same_result_just_outside(entry):
    """Regions of one op overlap, so a slight error's worse result may be a gross one's known result."""
    checks = (
        (check_elements if region.kind is None else check_call)(entry.engine, region)
        for region in entry.regions
    )
    assert any(map(all, itertools.islice(checks, 20)))
