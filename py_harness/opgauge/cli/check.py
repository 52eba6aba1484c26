"""`opgauge check`"""

from typing import TYPE_CHECKING, Annotated

import typer

from opgauge.cli import options

if TYPE_CHECKING:
    from collections.abc import Iterator

    from opgauge.runner.checking import Checked


def check(
    values: Annotated[
        list[str],
        typer.Argument(
            metavar="-- VALUE...", help="One per operand: -0.0, 1e-8j, '[1, 2]', a repr, or FILE.npy."
        ),
    ],
    op: Annotated[str, typer.Option(metavar="NAME")],
    dtype: Annotated[str, typer.Option(metavar="NAME")],
    engine: options.EngineName = "jax",
    backend: options.Backend = "cpu",
    plugin: options.Plugin = None,
    kernels: options.Kernels = None,
    form: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, every form but `reverse` and `forward`.")
    ] = None,
    attribute: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Such as axis=0. Repeatable.")
    ] = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = 30,
    pedantic: options.Pedantic = False,
) -> None:
    """Judge inputs of your own, such as those of a bug report."""
    from collections import deque

    from opgauge.cases.pasted import pasted_forms
    from opgauge.dtypes import dtype_named
    from opgauge.engines.registry import EngineSpec
    from opgauge.errors import UsageError
    from opgauge.reports.phrases import printable, title_of
    from opgauge.runner.batches import died
    from opgauge.runner.checking import Check, Checked
    from opgauge.runner.kernels import with_kernels
    from opgauge.runner.workers import Death, Workers
    from opgauge.table.registry import op_named

    spec = with_kernels(EngineSpec(engine, backend, plugin), kernels)
    record, element_type = op_named(op), dtype_named(dtype)
    attributes = tuple(attribute or ())
    # A mistake in the values shows before the engine has taken its time to start.
    forms = pasted_forms(record, element_type, values, form, frozenset(["gradients"]), attributes)
    tasks = [
        Check(record.name, element_type.name, tuple(values), name, pedantic, attributes) for name in forms
    ]
    with Workers(spec, jobs or 1, timeout) as workers:
        workers.wait_for_engine()
        outcomes = dict(workers.results(deque(tasks)))
    checked = [
        Checked(died(task.op, task.dtype, task.form, outcome), [], None, None)
        if isinstance(outcome, Death)
        else outcome
        for task in tasks
        for outcome in [outcomes[task]]
    ]
    if all(each.result.status == "unsupported" for each in checked):
        raise UsageError(
            f"{engine} does not support {record.name} on {element_type}: {checked[0].result.reason}"
        )
    typer.echo(f"{record.name} on {element_type}, {title_of(workers.environment)}")
    for each in checked:
        for line in _lines(each):
            typer.echo(f"  {each.result.form:<16}{printable(line)}")
    wrong = any(each.result.findings for each in checked)
    undecided = any(each.result.undecided for each in checked)
    if undecided and not wrong:
        raise UsageError("the oracle cannot decide the right value of these inputs")
    raise typer.Exit(int(wrong))


def _lines(checked: "Checked") -> "Iterator[str]":
    from opgauge.reports.phrases import call_text, describe, ulps

    result = checked.result
    if result.status == "unsupported":
        yield f"unsupported: {result.reason}"
        return
    for finding in result.findings:
        yield f"WRONG ({finding.kind})  {describe(result, finding)}"
    if result.findings:
        return
    outcome = f"{call_text(result.op, checked.inputs)} = {checked.got}"
    if result.undecided:
        yield f"undecided  {outcome}"
    elif checked.want is None:
        yield f"left open  {outcome}; any result will do"
    elif result.counted:
        rules = " and ".join(result.counted)
        yield f"counted  {outcome}, right {checked.want}; {rules}, a finding under --pedantic"
    else:
        others = f", {result.values} results" if result.values > 1 else ""
        error = f"{ulps(result.max_ulp or 0)} of {result.budget_ulp:g} allowed"
        yield f"ok  {outcome}, right {checked.want} ({error}{others})"
