"""Writes a module that is NumPy with some functions replaced, for `--engine module:planted_numpy`."""

import json
import textwrap

ENGINE = "--engine module:planted_numpy"


def plant(directory, source):
    header = "import ctypes, os, pathlib, time\nimport numpy as np\nfrom numpy import *\n__version__ = '1'\n"
    (directory / "planted_numpy.py").write_text(header + textwrap.dedent(source))


def cases_in(path):
    return {case["id"]: case for case in json.loads(path.read_text())["cases"]}
