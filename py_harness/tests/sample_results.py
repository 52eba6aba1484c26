"""Small results, built by hand, for the tests of everything downstream of the judge."""

from opgauge.results.model import FORMAT, CaseResult, Environment, Finding, Results


def finding(kind="value", family="specials", count=1, **fields):
    ulp = {"accuracy": 8.0, "value": 1e7}.get(kind)
    fields = {"inputs": ["-4.0"], "got": "2.0", "want": "-2.0", "ulp": ulp} | fields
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
