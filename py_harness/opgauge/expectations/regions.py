"""Which elements of a finding a region holds."""

import numpy as np

from opgauge.dtypes import Array
from opgauge.expectations.model import Region, as_list
from opgauge.expectations.ranges import parse_ranges
from opgauge.judge.elements.building import of_call
from opgauge.judge.elements.describing import elements_of
from opgauge.judge.elements.record import OPERAND_NAMES, Elements
from opgauge.judge.elements.relations import BITS, UNMEASURABLE
from opgauge.results.causes import cause_of_finding
from opgauge.results.model import FUZZ_FORM, JOINER, MODEL_FORM, ON_ELEMENTS, CaseResult, Finding

# An op's name, or the names of a program's ops.
type Subject = str | tuple[str, ...]

_TRANSFORMS = ("vmap", "sharded")


def subjects_of_region(region: Region) -> list[Subject]:
    if region.ops is None:
        return list(as_list(region.op))
    return [region.ops[0] if len(region.ops) == 1 else tuple(region.ops)]


def subject_of(case: CaseResult, finding: Finding) -> Subject:
    """A program that shrinks to one op shows a fault of that op."""
    if case.form == MODEL_FORM and len(finding.ops) == 1:
        return case.op  # The finding has StableHLO's name for it.
    if case.form == FUZZ_FORM and JOINER not in case.op:
        return case.op  # The finding names a gradient around it too, or the steps of a chain.
    return tuple(finding.ops) if len(finding.ops) > 1 else next(iter(finding.ops), case.op)


def blocks_of(finding: Finding) -> list[Elements]:
    """Empty only for wrong elements that opgauge 0.1.0 wrote, and did not keep."""
    return elements_of(finding) or ([] if finding.kind in ON_ELEMENTS else [of_call(None)])


def applies(region: Region, case: CaseResult, finding: Finding) -> bool:
    """For a region of the finding's subject and dtype: all that does not depend on the element."""
    if region.form is not None and not any(_has_form(case, finding, each) for each in as_list(region.form)):
        return False
    if finding.kind in ON_ELEMENTS:
        return region.kind is None
    return region.kind == finding.kind and region.cause == cause_of_finding(case, finding)


def _has_form(case: CaseResult, finding: Finding, form: str) -> bool:
    """In a model or a drawn program, an op may have any form, such as a constant operand."""
    if case.form == FUZZ_FORM:
        return form not in _TRANSFORMS or form in finding.ops
    return case.form in (MODEL_FORM, form)


def is_inside(region: Region, block: Elements) -> Array:
    inside = np.full(len(block), _fits_call(region, block))
    for name, ranges in region.where.items():
        if inside.any():
            values = block.coordinate(name)
            inside &= values is not None and parse_ranges(str(ranges)).hold(values)
    return inside


def _fits_call(region: Region, block: Elements) -> bool:
    by = [None] if region.by is None else as_list(region.by)
    if region.kind is None and (None if block.by is None else OPERAND_NAMES[block.by]) not in by:
        return False
    return all(
        block.attributes.get(name) in set(map(str, values if isinstance(values, list) else [values]))
        for name, values in region.attributes.items()
    )


def has_result(region: Region, block: Elements) -> Array:
    if region.kind is not None:
        return np.ones(len(block), bool)
    related = block.relations & sum(BITS[name] for name in set(as_list(region.result))) > 0
    bounded = (block.relations & UNMEASURABLE == 0) & region.has_ceiling
    if region.max_ulp is not None:
        bounded &= block.ulps <= region.max_ulp
    if region.max_abs is not None:
        bounded &= block.distances <= region.max_abs
    return np.asarray(related | bounded)


def holds(region: Region, block: Elements) -> Array:
    inside = is_inside(region, block)
    return inside & has_result(region, block) if inside.any() else inside
