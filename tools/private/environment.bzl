"""What every test finds around it."""

load("@toolchain//:paths.bzl", "TOOLCHAIN_PATH")

MANIFEST = Label("//tools:backends.manifest")

TEST_ENV = {
    "OPGAUGE_MANIFEST": "$(rootpath %s)" % MANIFEST,
    "PATH": TOOLCHAIN_PATH + ":/usr/local/bin:/usr/bin:/bin",
    "TF_CPP_MIN_LOG_LEVEL": "2",
}

PYTHON_DEPS = [Label("//py_harness:opgauge"), Label("@tensorflow_wheel//python")]
