"""The folder that shows a fault of a model: its smallest piece, that piece's inputs, and a script."""

import io
import shlex
from collections.abc import Sequence
from pathlib import Path

import jinja2
import numpy as np

from opgauge.dtypes import Array
from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.expectations import Expectations
from opgauge.files import write_atomically
from opgauge.models.arrays import npz_of, read_npz
from opgauge.models.device import Device
from opgauge.models.judging import Request, judge_on_device
from opgauge.models.meaning.outcomes import narrow
from opgauge.models.module import Module
from opgauge.models.progress import Progress
from opgauge.models.seeded import seeded_inputs
from opgauge.models.shortening import shortened
from opgauge.models.steps import types_of
from opgauge.models.verdict import Verdict
from opgauge.reports import markdown
from opgauge.reports.phrases import describe, printable, title_of
from opgauge.repro.bundle import REPORT, STABLEHLO
from opgauge.repro.script import SCRIPT
from opgauge.results.model import Environment
from opgauge.results.ranking import Occurrence
from opgauge.runner.workers import Workers

INPUTS, RIGHT = "inputs.npz", "right.npz"
_LONGEST_SHOWN = 10_000


def require_room(folder: Path, inputs: Sequence[Path]) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"cannot write to {folder}: it is not a directory")
    if taken := {(folder / name).resolve() for name in (STABLEHLO, INPUTS, RIGHT)} & {
        each.resolve() for each in inputs
    }:
        raise UsageError(f"the reproducer would overwrite an input, {min(taken)}")


def write_reproducer(
    spec: EngineSpec, recorded: Environment, chosen: Occurrence, folder: Path, timeout: float
) -> str:
    """Judges the piece again first. Gives what to tell the user."""
    case, finding = chosen
    if not finding.module:
        raise UsageError(f"{case.id} has no piece to run: it is too large to keep in a results file")
    module = Module(finding.module, STABLEHLO)
    types = types_of(module.main.parameters)
    # Inputs that were too large to keep are made anew.
    stored = io.BytesIO(finding.module_inputs)
    inputs = (
        read_npz(stored, types, "input") if finding.module_inputs else next(seeded_inputs(module.main, 0))
    )
    with Workers(spec, 1, timeout) as workers:
        device, none_known = Device(workers), Expectations(spec.name, spec.backend)

        def judged(piece: Module, arguments: Sequence[Array]) -> Verdict:
            return judge_on_device(
                Request(piece, none_known, arguments, backend=spec.backend), device, Progress()
            )

        verdict = judged(module, inputs)
        worst = _worst(verdict)
        for shorter, fewer in shortened(module, inputs, worst[1]) if worst else ():
            if _worst(again := judged(shorter, fewer)):
                module, inputs, verdict = shorter, fewer, again
                break
    if not verdict.findings:
        raise UsageError(
            f"the finding does not occur here, with {title_of(verdict.results.environment)}."
            f" It was recorded with {title_of(recorded)}: {printable(describe(case, finding))}"
        )
    right = [
        narrow(each, of.dtype) for each, of in zip(verdict.right, types_of(module.main.outputs), strict=True)
    ]
    files: dict[str, str | bytes] = {STABLEHLO: module.text, INPUTS: npz_of(inputs), RIGHT: npz_of(right)}
    files[SCRIPT] = _script(spec, module, verdict)
    files[REPORT] = _report(spec, chosen, module, verdict)
    for name, content in files.items():
        write_atomically(folder / name, content)
    return f"Wrote {', '.join(files)} to {folder}."


def _worst(verdict: Verdict) -> tuple[int, int] | None:
    """The first wrong output, and the flat place of its worst element."""
    for output, each in enumerate(verdict.outputs):
        if each.wrong:
            return output, int(each.wrong.places[np.argmax(each.wrong.excess)])
    return None


def _script(spec: EngineSpec, module: Module, verdict: Verdict) -> str:
    output, place = _worst(verdict) or (None, 0)
    index = (
        () if output is None else tuple(map(int, np.unravel_index(place, verdict.outputs[output].type.shape)))
    )
    template = Path(__file__).with_name("repro.py.jinja").read_text()
    script: str = jinja2.Template(template, trim_blocks=True, keep_trailing_newline=True).render(
        spec=spec,
        flags=verdict.results.environment.flags,
        dtypes=[each.dtype.name for each in types_of(module.main.parameters)],
        output=output,
        index=index,
        repr=repr,
    )
    return script


def _report(spec: EngineSpec, chosen: Occurrence, module: Module, verdict: Verdict) -> str:
    (case, finding), environment = chosen, verdict.results.environment
    command = [
        "opgauge",
        "judge",
        STABLEHLO,
        "--inputs",
        INPUTS,
        "--engine",
        spec.name,
        "--backend",
        spec.backend,
    ]
    command += ["--plugin", spec.plugin] if spec.plugin else []
    facts = {"device": environment.device, **environment.versions, **environment.flags}
    title = (
        f"{', '.join(finding.ops) or 'a module'} on {case.dtype}: {finding.kind} with {title_of(environment)}"
    )
    lines = [
        f"# {markdown.plain(title)}",
        "",
        *markdown.block(module.text[:_LONGEST_SHOWN], "mlir"),
        "",
        f"`python {SCRIPT}` runs it. {markdown.code(shlex.join(command))} says:",
        "",
        *markdown.block(str(verdict)),
        "",
        *markdown.table(
            ["Environment", ""], ([markdown.plain(key), markdown.code(facts[key])] for key in facts)
        ),
    ]
    return "\n".join(lines) + "\n"
