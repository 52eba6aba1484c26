"""Runs the `opgauge` command as a user does, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def environment():
    return os.environ | {"PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in sys.path)}


def started(*arguments, cwd, **options):
    """Texts are split at their spaces."""
    words = [word for each in arguments for word in (each.split() if isinstance(each, str) else [each])]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", "opgauge", *words]
    return subprocess.Popen(command, cwd=cwd, env=environment(), **streams | options)


def opgauge(*arguments, cwd, status=0):
    """Gives what it printed. A `status` of None takes either verdict."""
    with started(*arguments, cwd=cwd) as process:
        output, errors = process.communicate()
    assert process.returncode in ((0, 1) if status is None else (status,)), output + errors
    assert "Traceback" not in errors, errors
    return output + errors
