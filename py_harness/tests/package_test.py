"""The package, installed away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from command_line import CHECKOUT

PACKAGE = CHECKOUT / "py_harness" / "opgauge"
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
# Bazel's sandbox cannot write to the user's cache, and drops the settings that name certificates.
CLEAN |= {"UV_NO_CACHE": "1", "UV_SYSTEM_CERTS": "1"}
RUN = ["run", "--jobs", "1", "--op", "sqrt", "--dtype", "complex64", "--form", "array", "--json", "r.json"]


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=CLEAN, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, since Bazel's view of the checkout is made of links."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(PACKAGE, folder / "py_harness" / "opgauge", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=source)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_package(source, wheel):
    root = source / "py_harness"
    files = {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == files
    assert {"opgauge/py.typed", "opgauge/engines/jax_engine/jax.toml"} <= files


@pytest.mark.nightly
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_jax_extra_installs_and_runs_with_no_tensorflow(origin, source, wheel, tmp_path):
    if origin == "git":
        repository = shutil.copytree(source, tmp_path / "repository")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init"], ["add", "."], [*identity, "commit", "--message", "All"]):
            call("git", *command, cwd=repository)
    address = wheel.as_uri() if origin == "wheel" else f"git+{repository.as_uri()}"
    call("uv", "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    call("uv", "pip", "install", "--python", "venv", f"opgauge[jax] @ {address}", cwd=tmp_path)
    assert "tensorflow" not in call("uv", "pip", "list", "--python", "venv", cwd=tmp_path)
    command = tmp_path / "venv" / "bin" / "opgauge"
    assert "1 known." in call(command, *RUN, cwd=tmp_path)
    call(command, "report", "r.json", "--html", "r.html", cwd=tmp_path)
    told = call(command, "repro", "r.json", "sqrt/complex64/array", "--output", "bug", cwd=tmp_path)
    assert "shows the same fault" in told


@pytest.mark.nightly
def test_all_extras_resolve_together_to_a_numpy_that_tensorflow_imports_with(source):
    pins = call(
        "uv", "pip", "compile", "--python", sys.executable, "--all-extras", "pyproject.toml", cwd=source
    )
    assert "\nnumpy==2.5." in pins
