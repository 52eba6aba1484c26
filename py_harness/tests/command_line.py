"""Runs the `opgauge` command as a user does, in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def opgauge(*arguments, cwd, status=0):
    """Gives what it printed. Texts are split at their spaces; a `status` of None takes either verdict."""
    words = [word for each in arguments for word in (each.split() if isinstance(each, str) else [each])]
    search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
    done = subprocess.run(
        [sys.executable, "-m", "opgauge", *words],
        cwd=cwd,
        env=os.environ | {"PYTHONPATH": search_path},
        capture_output=True,
        text=True,
    )
    assert done.returncode in ((0, 1) if status is None else (status,)), done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr
