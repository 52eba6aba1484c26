"""Runs the real Bazel in a small workspace that depends on this one. Its name keeps plain pytest off it."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]

FILES = {
    ".bazelrc": f'import "{CHECKOUT}/.bazelrc"\n',
    "WORKSPACE": f"""
local_repository(name = "opgauge_suites", path = "{CHECKOUT}")
load("@opgauge_suites//third_party:repositories.bzl", "opgauge_repositories")
opgauge_repositories()
""",
    "BUILD": """
load("@opgauge_suites//tools:defs.bzl", "py_backend_test", "pytest_test")
cc_test(name = "header_test", srcs = ["main.cc", "status.h"])
pytest_test(name = "pytest_exit_test", srcs = ["exit_test.py"])
py_backend_test(name = "exit_test")
py_backend_test(name = "setting_test")
py_backend_test(name = "slow_test", srcs = ["setting_test.py"], tags = ["nightly"])
""",
    "main.cc": '#include "status.h"\nint main() { return kStatus; }\n',
    "status.h": "constexpr int kStatus = 0;\n",
    "setting_test.py": "import os\nprint('setting:', os.environ.get('TPU_SOME_SETTING'))\n",
    "exit_test.py": """
import os
from opgauge.testing.base import BackendTestCase, main
class ExitTest(BackendTestCase):
    def test_exits(self):
        os._exit(0)
if __name__ == "__main__":
    main()
""",
}


def tool(name, workspace, *arguments, **variables):
    # The cache that holds this Python, so that no toolchain is installed anew.
    env = {"PATH": os.environ["PATH"], "XDG_CACHE_HOME": Path(sys.prefix).parents[1], **variables}
    command = [CHECKOUT / "tools" / name, *arguments]
    result = subprocess.run(
        command, cwd=workspace, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    print(result.stdout)
    return result


bazel = functools.partial(tool, "bazel")


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    yield folder
    bazel(folder, "clean", "--expunge")


def test_a_cached_pass_ends_with_other_hardware_or_a_changed_header(workspace):
    assert bazel(workspace, "test", "header_test").returncode == 0
    assert "Executed 0 out of 1" in bazel(workspace, "test", "header_test").stdout
    assert "Executed 1 out of 1" in bazel(workspace, "test", "header_test", OPGAUGE_HARDWARE="other").stdout

    (workspace / "status.h").write_text("#error changed\n")
    result = bazel(workspace, "test", "header_test", OPGAUGE_HARDWARE="other")
    assert result.returncode == 1
    assert "#error changed" in result.stdout


def test_a_test_that_exits_early_with_status_0_fails(workspace):
    result = bazel(workspace, "test", "exit_test", "pytest_exit_test")
    assert "2 fail locally" in result.stdout
    assert result.stdout.lower().count("exited prematurely") >= 2


@pytest.mark.parametrize(
    ("configs", "ran"),
    [
        (["tpu"], {"setting_test_tpu"}),
        (["tpu", "nightly"], {"setting_test_tpu", "slow_test_tpu"}),
        (["nightly", "tpu"], {"setting_test_tpu", "slow_test_tpu"}),
    ],
)
def test_the_backend_and_the_tier_combine_in_any_order(workspace, configs, ran):
    flags = ["--test_summary=short", *(f"--config={config}" for config in configs)]
    lines = bazel(workspace, "test", *flags, "setting_test", "slow_test").stdout.splitlines()
    assert {line.split()[0].removeprefix("//:") for line in lines if line.startswith("//:")} == ran


def test_tpu_variables_reach_a_tpu_test(workspace):
    result = bazel(
        workspace, "test", "--config=tpu", "--test_output=all", "setting_test", TPU_SOME_SETTING="$x y"
    )
    assert "setting: $x y" in result.stdout


@pytest.fixture(scope="module")
def example():
    folder = CHECKOUT / "examples" / "workspace"
    yield folder
    bazel(folder, "shutdown")


@pytest.mark.nightly
def test_the_example_workspace_passes_by_its_own_manifest(example):
    result = bazel(example, "test", "//...", "--test_output=all")
    assert result.returncode == 0
    assert "2 tests pass" in result.stdout
    assert "xfail: flushes subnormals to zero" in result.stdout


@pytest.mark.nightly
def test_the_upstream_tool_runs_what_can_move_and_explains_the_rest(example, tmp_path):
    sample = CHECKOUT / "tools" / "upstream" / "sample_xla"
    result = tool("upstream_tests", example, sample)
    assert result.returncode == 1
    assert "local_client_test cannot move: local_client_test.cc:4:" in result.stdout
    assert result.stdout.endswith("1 of 3 files ran: 1 passed, 1 failed, 1 skipped\n")
    assert "DoublingTest.NeedsWhatTheFixtureLacks is left out" in result.stdout

    (tmp_path / "manifest").write_text("xfail DoublingTest.ExpectsTheWrongValue cpu on purpose")
    assert tool("upstream_tests", example, sample, f"--manifest={tmp_path / 'manifest'}").returncode == 0


@pytest.mark.nightly
def test_the_example_workspace_misses_a_gpu(example):
    result = bazel(example, "test", "//...", "--config=gpu", OPGAUGE_HARDWARE="no accelerator")
    assert "no gpu device: name its PJRT plugin" in result.stdout
    assert "2 fail locally" in result.stdout
