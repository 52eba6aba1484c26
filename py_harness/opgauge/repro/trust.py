"""A results file is data: it may choose among opgauge's own engines, and names nothing else to load."""

import os
import shlex

from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.reports.phrases import printable
from opgauge.results.model import Environment
from opgauge.runner.environment import FLAGS


def engine_to_start(recorded: Environment, engine: str | None, plugin: str | None) -> EngineSpec:
    """`engine` and `plugin` are the command line's."""
    unnamed = []
    if engine is None and ":" in recorded.engine:
        unnamed += ["--engine", recorded.engine]
    if plugin is None and recorded.plugin and engine in (None, recorded.engine):
        unnamed += ["--plugin", recorded.plugin]
    if unnamed:
        raise UsageError(
            "these results come from code outside opgauge, which is loaded only if you name it."
            f" If you trust it, add: {shlex.join(unnamed)}"
        )
    return EngineSpec(engine or recorded.engine, recorded.backend, plugin)


def notes_on_flags(recorded: Environment) -> list[str]:
    """Flags can load code and write files too, so the user sets them."""
    return [
        printable(f"The results were made with {name}={shlex.quote(value)}; set it if you trust it.")
        for name, value in recorded.flags.items()
        if name in FLAGS and os.environ.get(name) != value
    ]
