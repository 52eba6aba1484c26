"""Finds the HLO pass without which XLA gets a failing example right."""

import os
import re
import tempfile
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from opgauge.engines.registry import EngineSpec
from opgauge.errors import UsageError
from opgauge.repro.tasks import IsRight
from opgauge.runner.workers import Workers
from opgauge.shrink import Example

# XLA dumps the module after each pass that changes it, under a name that holds the pass's.
_DUMPED = re.compile(r"\.\d{4}\.[^.]+\.after_([^.]+)\.before_")
_NO_PASS = "pipeline-start"


def mending_pass(spec: EngineSpec, example: Example, timeout: float) -> str | None:
    """The first such pass, or None, as for an engine that is not XLA."""
    return next(
        (
            name
            for name in _passes_that_change(spec, example, timeout)
            if _is_right_with(f"--xla_disable_hlo_passes={name}", spec, example, timeout)
        ),
        None,
    )


def _passes_that_change(spec: EngineSpec, example: Example, timeout: float) -> Sequence[str]:
    with tempfile.TemporaryDirectory(prefix="opgauge-") as folder:
        if _is_right_with(f"--xla_dump_to='{folder}' --xla_dump_hlo_pass_re=.*", spec, example, timeout):
            return []  # A fault that comes and goes would be blamed on any pass.
        found = (_DUMPED.search(path.name) for path in sorted(Path(folder).iterdir()))
        return list(dict.fromkeys(match[1] for match in found if match and match[1] != _NO_PASS))


def _is_right_with(flags: str, spec: EngineSpec, example: Example, timeout: float) -> bool:
    """XLA reads its flags once, so each try takes a process. Without some passes nothing compiles."""
    variables = {"XLA_FLAGS": f"{os.environ.get('XLA_FLAGS', '')} {flags}".strip()}
    try:
        with Workers(spec, 1, timeout, variables=variables) as workers:
            workers.wait_for_engine()
            ((_, outcome),) = workers.results(deque([IsRight(example)]))
    except UsageError:
        return False
    return outcome is True
