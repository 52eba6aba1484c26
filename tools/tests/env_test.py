"""tools/env refuses what it cannot do in one line, and never takes a broken install for a good one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from toolchain import install

ENV = Path(__file__).parents[1] / "env"


def env(cache, *arguments, **variables):
    variables = {"PATH": os.environ["PATH"], "XDG_CACHE_HOME": cache, **variables}
    return subprocess.run([ENV, *arguments], env=variables, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        ([], {}, "usage:"),
        (["true"], {"HOSTTYPE": "aarch64"}, "needs Linux on x86-64"),
        (["true"], {"XDG_CACHE_HOME": "/two words"}, "without spaces"),
    ],
)
def test_a_refusal_is_one_line(tmp_path, arguments, variables, cause):
    result = env(tmp_path, *arguments, **variables)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert cause in line


def test_a_failed_download_is_one_line_and_leaves_nothing_usable(tmp_path):
    result = env(tmp_path, "true", PIP_NO_INDEX="1")
    progress, error = result.stderr.splitlines()
    assert result.returncode == 2
    assert "installing" in progress
    assert "is the network up?" in error
    assert not list(tmp_path.rglob(".complete"))


def test_an_interrupted_install_starts_again_and_a_finished_one_does_not(tmp_path):
    (tmp_path / "conda" / "bin").mkdir(parents=True)
    uv = tmp_path / "conda" / "bin" / "uv"
    uv.write_text('#!/bin/sh\nmkdir -p "$6" && echo ran >> "$6/runs"\n')
    uv.chmod(0o755)
    layer = tmp_path / "iree-key"
    layer.mkdir()
    (layer / "half-written").touch()

    command = [sys.executable, install.__file__, "iree", layer, tmp_path / "conda"]
    at_once = [subprocess.Popen(command) for _ in range(3)]
    assert [installer.wait() for installer in at_once] == [0, 0, 0]
    assert sorted(path.name for path in layer.iterdir()) == [".complete", "runs"]
    assert (layer / "runs").read_text() == "ran\n"
