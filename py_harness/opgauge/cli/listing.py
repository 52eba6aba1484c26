"""`opgauge list`"""

from typing import Annotated

import typer


def list_ops(
    as_json: Annotated[bool, typer.Option("--json", help="Print an array of objects.")] = False,
) -> None:
    """Show the op table."""
    import json

    from opgauge.dtypes import FLOAT32
    from opgauge.engines.stablehlo_reach import recorded_reach
    from opgauge.table.registry import OPS

    reach = recorded_reach()
    with_gradients = {name for name, op in OPS.items() if op.derivatives or op.differentiable}
    if as_json:
        records = [
            {
                "name": op.name,
                "arity": op.arity or None,
                "dtypes": [dtype.name for dtype in op.dtypes],
                "budget_ulp": {dtype.name: op.budget.ulps(dtype) for dtype in op.dtypes},
                "budget_source": op.budget.source,
                "gradients": list(op.modes) if op.name in with_gradients else [],
                "stablehlo": reach[op.name],
            }
            for op in OPS.values()
        ]
        typer.echo(json.dumps(records, indent=1))
        return
    typer.echo(f"{'op':<21}{'float32 ULPs':<14}{'gradients':<11}dtypes; the StableHLO ops that it reaches")
    for op in OPS.values():
        budget = f"{op.budget.ulps(FLOAT32, terms=0):g}{'+' * op.budget.accumulates}"
        dtypes = " ".join(dtype.name for dtype in op.dtypes)
        gradients = "yes" if op.name in with_gradients else ""
        typer.echo(f"{op.name:<21}{budget:<14}{gradients:<11}{dtypes}; {' '.join(reach[op.name])}")
