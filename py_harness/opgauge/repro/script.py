"""The script that shows a finding with only the framework and NumPy."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import jinja2
import numpy as np

from opgauge.dtypes import Array
from opgauge.engines.base import Engine
from opgauge.engines.spelling import Dialect
from opgauge.judge.elements.taking import steps_of
from opgauge.program import Constant, Program
from opgauge.program.storing import to_data
from opgauge.reports.phrases import printable, title_of
from opgauge.repro.functions import Functions
from opgauge.repro.literals import array_source, is_uniform, source_of
from opgauge.results.model import Environment
from opgauge.shrink import Witness
from opgauge.table.structured import Derivative

SCRIPT = "repro.py"
_KERNELS = "kernels.pickle"
_TEMPLATES = Path(__file__).parent / "templates"
_MOST_INLINE = 256


@dataclass(frozen=True)
class WriteScript:
    """A task, since it needs the framework. Gives the script and any files that it reads, by name."""

    witness: Witness
    environment: Environment

    def __call__(self, engine: Engine) -> dict[str, str | bytes]:
        program, files = self.witness.example.program, dict[str, str | bytes]()
        names, definitions = _operand_names(program), {}
        for name, operand, value in zip(names, program.operands, self.witness.example.operands, strict=True):
            if value.size > _MOST_INLINE and not is_uniform(value):
                files[f"{name}.npy"] = _npy(value)
                definitions[name] = f'np.load(Path(__file__).with_name("{name}.npy")).view("{value.dtype}")'
            else:
                is_weak = isinstance(operand, Constant) and operand.weak
                definitions[name] = repr(value.item()) if is_weak else array_source(value)
        if kernels := [node.op for node in program.all_nodes() if node.op.kernel]:
            files[_KERNELS] = cloudpickle.dumps(kernels)
        context = {
            "environment": self.environment,
            "engine": engine,
            "title": f"{', '.join(steps_of(program))} with {title_of(self.environment)}",
            "finding": self.witness.finding,
            "definitions": definitions,
            "loads_files": bool(files),
            "parameters": [
                name
                for name, each in zip(names, program.operands, strict=True)
                if not isinstance(each, Constant)
            ],
            "output_count": len(program.outputs),
            "devices": max(node.op.devices for node in program.all_nodes()),
            "shown": self._shown(),
        }
        # A subclass may run a call in another way than the spellings that it inherits.
        dialect = None if kernels or self.environment.engine.startswith("class:") else engine.dialect()
        if dialect is None:
            context |= {"program": json.dumps(to_data(program)), "kernels": _KERNELS if kernels else None}
            return files | {SCRIPT: _render(_TEMPLATES / "through_opgauge.py.jinja", context)}
        return files | {SCRIPT: _render(dialect.template, context | _source_context(dialect, program, names))}

    def _shown(self) -> str:
        """What the script prints of `results`."""
        witness = self.witness
        result = f"results[{witness.output}]"
        if witness.index is None or witness.dtype is None:
            parts = {"shape": "[each.shape for each in results]", "dtype": "[each.dtype for each in results]"}
            return parts.get(witness.finding.kind, "results")
        element = f"{result}[{', '.join(map(str, witness.index))}]" if witness.index else result
        # A narrow float prints too few digits to tell it from its neighbours.
        return (
            f"np.float32({element})" if witness.dtype.kind == "float" and witness.dtype.bits < 32 else element
        )


def _operand_names(program: Program) -> list[str]:
    count = len(program.operands)
    names = list("xyzuvw"[:count]) if count <= 6 else [f"x{at}" for at in range(count)]
    if len(program.nodes) == 1 and isinstance(program.nodes[0].op, Derivative):
        names[-1] = "tangent"
    return names


def _source_context(dialect: Dialect, program: Program, names: list[str]) -> dict[str, Any]:
    functions = Functions(dialect.spellings)
    main = "\n".join(functions.program("f", program, names, dialect.constant))
    converted = (
        functions.call(dialect.constant, "constant", ["{}"]) if dialect.spellings.first_argument else "{}"
    )
    fetched = functions.call(dialect.fetch, "fetch", ["{}"]) if dialect.fetch else "np.array({})"
    return {
        "imports": lambda *more: "\n".join(sorted(functions.imports | set(more))),
        "functions": [*functions.definitions.values(), main],
        "converted": converted.format,
        "fetched": fetched.format,
    }


def _npy(values: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, values)
    return buffer.getvalue()


def _render(template: Path, context: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _TEMPLATES]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["source"] = source_of
    environment.filters["one_line"] = lambda text: printable(" ".join(text.split()))
    return environment.get_template(template.name).render(context)
