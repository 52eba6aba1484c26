"""The script that shows a finding with only the framework and NumPy."""

import importlib
import io
from dataclasses import dataclass
from typing import Any

import jinja2
import numpy as np

from opgauge.dtypes import Array
from opgauge.engines.base import Engine
from opgauge.engines.spelling import numpy_spelling
from opgauge.reports.phrases import printable, title_of
from opgauge.repro.expression import Symbol, array_source, is_uniform, source_of, symbolic_copy
from opgauge.repro.tasks import Witness
from opgauge.results.model import Environment

SCRIPT = "repro.py"
_MOST_INLINE = 256
_OPERAND_NAMES = "xyzuvw"


@dataclass(frozen=True)
class _Dialect:
    template: str
    # By the script's name for it, each module that an expression may name.
    modules: dict[str, str]
    # Makes a NumPy array the framework's own.
    convert: str
    # Our module with the `spelling` function; None for NumPy's names.
    spelling: str | None


_JAX = {"jax": "jax", "jnp": "jax.numpy"}, "jnp.asarray", "opgauge.engines.jax_engine"
_TENSORFLOW = {"tf": "tensorflow"}, "tf.constant", "opgauge.engines.tensorflow.spelling"
_DIALECTS = {
    "jax": _Dialect("jax", *_JAX),
    "iree": _Dialect("iree", *_JAX),
    "tf": _Dialect("tf", *_TENSORFLOW),
    "tf-xla": _Dialect("tf", *_TENSORFLOW),
    "tflite": _Dialect("tflite", *_TENSORFLOW),
    "numpy": _Dialect("module", {"np": "numpy"}, "np.asarray", None),
}


@dataclass(frozen=True)
class WriteScript:
    """A task, since it needs the framework. Gives the script and any large arrays, by file name."""

    witness: Witness
    environment: Environment

    def __call__(self, engine: Engine) -> dict[str, str | bytes]:
        probe, files = self.witness.probe, dict[str, str | bytes]()
        names = list(_OPERAND_NAMES[: len(probe.operands)])
        if probe.gradient is not None:
            names[-1] = "seed"
        definitions = {}
        for name, value, how in zip(names, probe.operands, probe.passing, strict=True):
            if value.size > _MOST_INLINE and not is_uniform(value):
                files[f"{name}.npy"] = _npy(value)
                definitions[name] = f'np.load(Path(__file__).with_name("{name}.npy")).view("{value.dtype}")'
            else:
                definitions[name] = repr(value.item()) if how == "python" else array_source(value)
        kind, _, target = self.environment.engine.partition(":")
        context = {
            "environment": self.environment,
            "title": f"{probe.op} with {title_of(self.environment)}",
            "target": target,
            "probe": probe,
            "finding": self.witness.finding,
            "definitions": definitions,
            "loads_files": bool(files),
            "parameters": [
                name for name, how in zip(names, probe.passing, strict=True) if how == "parameter"
            ],
            "varied": probe.gradient and names[probe.gradient.operand],
            "shown": self._shown(),
            "engine": engine,
        }
        if kind == "class":
            return files | {SCRIPT: _render("class", context)}
        dialect = _DIALECTS.get(kind) or _Dialect("module", {"xp": target}, "xp.asarray", None)
        context |= {"expression": self._expression(engine, dialect, names), "dialect": dialect}
        return files | {SCRIPT: _render(dialect.template, context)}

    def _expression(self, engine: Engine, dialect: _Dialect, names: list[str]) -> str:
        probe = self.witness.probe
        scope: dict[str, Any] = {"np": np} | {
            short: importlib.import_module(name) for short, name in dialect.modules.items()
        }
        convert, operands = Symbol(dialect.convert, scope), []
        for name, value, how in zip(names, probe.operands, probe.passing, strict=True):
            scope[name] = value.item() if how == "python" else eval(dialect.convert, scope)(value)
            is_converted = how == "constant" or (dialect.spelling is None and "xp" in scope)
            operands.append(convert(Symbol(name, scope)) if is_converted else Symbol(name, scope))
        if dialect.spelling is None:
            spelling = numpy_spelling(Symbol(next(iter(dialect.modules)), scope))
        else:
            spelling = symbolic_copy(dialect.spelling, scope)["spelling"]
        return source_of(probe.call(engine).function(spelling)(*operands[: -1 if probe.gradient else None]))

    def _shown(self) -> str:
        """What the script prints of `result`."""
        index, dtype = self.witness.index, self.witness.dtype
        if index is None or dtype is None:
            return {"shape": "result.shape", "dtype": "result.dtype"}.get(self.witness.finding.kind, "result")
        element = f"result[{', '.join(map(str, index))}]" if index else "result"
        # A narrow float prints too few digits to tell it from its neighbours.
        return f"np.float32({element})" if dtype.kind == "float" and dtype.bits < 32 else element


def _npy(values: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, values)
    return buffer.getvalue()


def _render(template: str, context: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["source"] = source_of
    environment.filters["one_line"] = lambda text: printable(" ".join(text.split()))
    return environment.get_template(f"{template}.py.jinja").render(context)
