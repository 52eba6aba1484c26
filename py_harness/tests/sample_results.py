"""Small results, built by hand, for the tests of everything downstream of the judge."""

import numpy as np
from msgspec.structs import replace

from opgauge.dtypes import BY_NAME
from opgauge.judge.elements.building import of_arrays, of_call, of_elementwise
from opgauge.judge.elements.describing import finding_from, with_elements
from opgauge.results.model import FORMAT, CaseResult, Environment, Finding, Results


def wrong(operands, got, want, kind="value", dtype="float32", family="typical", ulps=None, **call):
    """A finding with its elements. `operands` is a list of each operand's values."""
    dtype = BY_NAME[dtype]
    *operands, got, want = (
        each.astype(dtype.numpy) for each in np.broadcast_arrays(*map(np.atleast_1d, (*operands, got, want)))
    )
    with np.errstate(all="ignore"):
        unit = np.abs(dtype.widen(want)) * dtype.eps if dtype.is_inexact else 1
        measured = np.nan_to_num(np.abs(got.astype(complex) - want.astype(complex)) / unit, nan=np.inf)
    ulps = measured if ulps is None else np.broadcast_to(ulps, got.shape)
    return finding_from(family, kind, [of_elementwise(operands, got, want, ulps, **call)])


def inexact(x, ulps, **fields):
    """Of an op whose right result is 1."""
    return wrong([x], 1 + np.asarray(ulps) * 2.0**-23, 1, "accuracy", ulps=ulps, **fields)


def wrong_array(operand, got, want, **call):
    """One wrong element of an op on whole arrays."""
    operand, got, want = (np.asarray([each], np.float32) for each in (operand, got, want))
    ulps = np.abs(got - want) / np.abs(want) * 2**23
    return finding_from("typical", "value", [of_arrays([operand], np.zeros(1, int), got, want, ulps, **call)])


def failed_calls(message, sizes):
    return with_elements(replace(error(message), family="all"), map(of_call, sizes))


def finding(kind="value", family="specials", count=1, **fields):
    """With no elements, as opgauge 0.1.0 wrote them."""
    ulp = {"accuracy": 8.0, "value": 1e7}.get(kind)
    fields = {"inputs": ["-4.0"], "got": "2.0", "want": "-2.0", "ulp": ulp, "ordinary": True} | fields
    return Finding(family=family, kind=kind, count=count, **fields)


def error(message, kind="error"):
    return finding(kind, inputs=[], got="", want="", message=message)


def case(case_id="sqrt/float32/array", *findings, **fields):
    op, dtype, form = case_id.split("/")
    fields = {"status": "fail" if findings else "pass", "values": 100} | fields
    return CaseResult(id=case_id, op=op, dtype=dtype, form=form, findings=list(findings), **fields)


def unsupported(case_id, reason="no such kernel"):
    return case(case_id, status="unsupported", values=0, reason=reason)


def environment(**fields):
    defaults = {
        "engine": "module:mine",
        "backend": "cpu",
        "device": "a CPU",
        "versions": {"mine": "1.0"},
        "seed": 0,
    }
    return Environment(**defaults | fields)


def results(*cases, partial=False, shard=None, **environment_fields):
    return Results(
        format=FORMAT,
        environment=environment(**environment_fields),
        cases=list(cases),
        partial=partial,
        shard=shard,
    )
