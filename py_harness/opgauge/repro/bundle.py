"""The folder that `opgauge repro` writes."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError, unknown_name
from opgauge.files import write_atomically
from opgauge.judge.elements.taking import steps_of
from opgauge.reports import markdown
from opgauge.reports.phrases import describe, listed, printable, title_of
from opgauge.repro.hlo_passes import mending_pass
from opgauge.repro.script import SCRIPT, WriteScript
from opgauge.repro.search import Search
from opgauge.repro.tasks import Lower
from opgauge.repro.trust import notes_on_flags
from opgauge.results.model import CaseResult, Environment, Finding, Results
from opgauge.results.ranking import BLOCKING, Occurrence, example_order
from opgauge.runner.workers import Death, Workers
from opgauge.shrink import Witness
from opgauge.text import from_text, to_text

STABLEHLO = "module.stablehlo.mlir"
REPORT = "report.md"
# What a script may take beyond the case's own time limit, to import its framework.
_START_ALLOWANCE = 20


def choose(results: Results, case_id: str, family: str | None, kind: str | None) -> Occurrence:
    """The worst finding that matches, and an unexpected one before any known one."""
    cases = {case.id: case for case in results.cases}
    if (case := cases.get(case_id)) is None:
        raise unknown_name("case", case_id, cases)
    if not case.findings:
        raise UsageError(f"{case_id} has no finding to reproduce: its status is {case.status}")
    matching = [each for each in case.findings if family in (None, each.family) and kind in (None, each.kind)]
    if not matching:
        offered = listed((f"{each.kind} in {each.family}" for each in case.findings), len(case.findings))
        raise UsageError(f"{case_id} has no such finding; it has {offered}")
    occurrences = (Occurrence(case, finding) for finding in matching)
    return min(occurrences, key=lambda each: (each.finding.reason is not None, example_order(each)))


def write_bundle(
    spec: EngineSpec, recorded: Environment, chosen: Occurrence, folder: Path, timeout: float
) -> list[str]:
    """Gives the lines to tell the user."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"cannot write to {folder}: it is not a directory")
    case, finding = chosen
    with Workers(spec, 1, timeout) as workers:
        workers.wait_for_engine()
        environment = replace(workers.environment, seed=recorded.seed, pedantic=recorded.pedantic)
        search = Search(workers, environment, case, finding)
        if (witness := search.smallest()) is None:
            raise UsageError(
                f"the finding does not occur here, with {title_of(environment)}."
                f" It was recorded with {title_of(recorded)}: {printable(describe(case, finding))}"
                + "".join(f"\n{note}" for note in notes_on_flags(recorded))
            )
        files = search.perform(WriteScript(witness, environment))
        if isinstance(files, Death):
            raise UsageError(f"no script could be written: {files.message}")
        if isinstance(stablehlo := search.perform(Lower(witness.example)), str):
            files[STABLEHLO] = stablehlo
    # The search takes a process for each pass, and one plain op gives a compiler little to rewrite.
    may_be_rewritten = chosen.finding.drawing or len(steps_of(witness.example.program)) > 1
    mended = _mended(spec, witness, timeout) if may_be_rewritten and STABLEHLO in files else []
    for name, content in files.items():
        write_atomically(folder / name, content)
    output, shows_it = _try_script(folder / SCRIPT, witness, timeout + _START_ALLOWANCE)
    write_atomically(folder / REPORT, _report(environment, case, witness, files, output, mended))
    shapes = " and ".join(str(operand.shape) for operand in witness.example.operands)
    return [
        *notes_on_flags(recorded),
        printable(f"{case.id}, {finding.kind} in {finding.family}: {describe(case, witness.finding)}"),
        f"The smallest failing call found has operands of shape {shapes}.",
        *mended,
        f"Wrote {', '.join([REPORT, *files])} to {folder}.",
        f"{SCRIPT} shows the same fault."
        if shows_it
        else f"Warning: {SCRIPT} does not show the fault; see {REPORT}.",
    ]


def _mended(spec: EngineSpec, witness: Witness, timeout: float) -> list[str]:
    name = mending_pass(spec, witness.example, timeout)
    return (
        [f"It is right without XLA's pass {name}: XLA_FLAGS=--xla_disable_hlo_passes={name}"] if name else []
    )


def _try_script(script: Path, witness: Witness, timeout: float) -> tuple[str, bool]:
    """What the script prints, and whether that is the finding."""
    try:
        run = subprocess.run(
            [sys.executable, script], capture_output=True, text=True, errors="replace", timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return f"(still running after {timeout:g} s)", witness.finding.kind == "timeout"
    if run.returncode:
        ending = (
            f"(killed by signal {-run.returncode})"
            if run.returncode < 0
            else f"(exit status {run.returncode})"
        )
        return "\n".join([*run.stderr.splitlines()[-8:], ending]), _is_failure_of(witness.finding, run)
    printed = run.stdout.rpartition("got:")[2].partition("\n")[0].strip()
    if witness.dtype is not None and witness.index is not None:
        return run.stdout.strip(), to_text(from_text(printed, witness.dtype)) == witness.finding.got
    # The outputs of a factorisation are wrong only together, and an invalid call by giving any.
    is_whole = witness.dtype is not None or witness.example.expects == "error"
    return run.stdout.strip(), is_whole or witness.finding.got in printed


def _is_failure_of(finding: Finding, run: subprocess.CompletedProcess[str]) -> bool:
    if finding.kind == "error":  # `got` is the exception's type.
        return finding.got in run.stderr or "CompilerToolError" in run.stderr
    return finding.kind == "crash" and (run.returncode < 0 or "Traceback" not in run.stderr)


def _report(
    environment: Environment,
    case: CaseResult,
    witness: Witness,
    files: Mapping[str, str | bytes],
    output: str,
    remarks: Sequence[str],
) -> str:
    finding = witness.finding
    facts = {"device": environment.device, **environment.versions, **environment.flags}
    facts |= {"plugin": environment.plugin} if environment.plugin else {}
    facts |= {"CPU features": " ".join(environment.cpu_features)} if environment.backend == "cpu" else {}
    what = finding.kind if finding.kind in BLOCKING else "wrong result"
    lines = [
        f"# {markdown.plain(f'{case.op} on {case.dtype}: {what} with {title_of(environment)}')}",
        "",
        markdown.code(describe(case, finding)),
        "",
        *markdown.block(str(files[SCRIPT]), "python"),
        "",
        "It prints:",
        "",
        *markdown.block(output),
        "",
        *(line for remark in remarks for line in (markdown.code(remark), "")),
        *markdown.table(
            ["Environment", ""], ([markdown.plain(key), markdown.code(facts[key])] for key in facts)
        ),
    ]
    return "\n".join(lines) + "\n"
