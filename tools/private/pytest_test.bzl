"""Runs pytest-style files under Bazel."""

load(":environment.bzl", "MANIFEST", "PYTHON_DEPS", "size_in_tier", "test_env")

_MAIN = Label("//tools/private:pytest_main.py")

def pytest_test(name, srcs, nightly = False, data = [], deps = [], env = {}, size = None, tags = [], **kwargs):
    """One target that runs pytest on `srcs`. Shards take whole files.

    Args:
      name: The target's name.
      srcs: The test files. Helper modules go in `data`.
      nightly: Whether it runs the tests marked `nightly`, under --config=nightly, or all the others.
      data: Files that the tests read.
      deps: Libraries besides opgauge.
      env: More environment variables.
      size: The size, outside the nightly tier.
      tags: More tags.
      **kwargs: Go to py_test.
    """
    tags = tags + (["nightly"] if nightly else [])
    native.py_test(
        name = name,
        srcs = srcs + [_MAIN],
        main = _MAIN,
        args = ["-m", "nightly" if nightly else "'not nightly'"] + ["$(rootpath %s)" % src for src in srcs],
        data = data + [MANIFEST, Label("//:pytest_settings")],
        deps = deps + PYTHON_DEPS,
        env = test_env(MANIFEST) | env,
        size = size_in_tier(size, tags),
        tags = tags,
        **kwargs
    )
