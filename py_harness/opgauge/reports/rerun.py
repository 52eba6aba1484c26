"""The command that shows a finding again."""

import shlex

from opgauge.results.model import FUZZ_FORM, MODEL_FORM, SWEEP_FORM, CaseResult, Environment, Finding
from opgauge.results.ranking import Occurrence, can_be_checked, shown_element
from opgauge.table.registry import OWN


def rerun_command(environment: Environment, case: CaseResult, finding: Finding | None) -> str:
    """`check` on the finding's plainest element where that is possible, and otherwise the whole case."""
    if case.form in (MODEL_FORM, FUZZ_FORM):
        return shlex.join(["opgauge", "repro", "RESULTS.json", case.id, "--output", "DIR"])
    options = ["--engine", environment.engine]
    if environment.backend != "cpu":
        options += ["--backend", environment.backend]
    if environment.plugin is not None:
        options += ["--plugin", environment.plugin]
    if case.op.startswith(OWN):
        options += ["--kernels", environment.kernels or "YOUR_KERNELS.py"]
    if environment.pedantic:
        options.append("--pedantic")
    options += ["--op", case.op, "--dtype", case.dtype]
    is_sweep = case.form == SWEEP_FORM
    if finding is not None and can_be_checked(Occurrence(case, finding)):
        form = "array" if is_sweep else case.form
        return shlex.join(
            ["opgauge", "check", *options, "--form", form, "--", *shown_element(finding).inputs]
        )
    if not is_sweep:
        options += ["--form", case.form]
    if environment.seed != 0:
        options += ["--seed", str(environment.seed)]
    return shlex.join(["opgauge", "sweep" if is_sweep else "run", *options])
