"""What every test finds around it."""

load("@tensorflow_wheel//:env.bzl", "TENSORFLOW_ENV")
load("@toolchain//:paths.bzl", "TOOLCHAIN_PATH")
load("@tpu_variables//:env.bzl", "TPU_ENV")
load("@users_plugin//:env.bzl", "PLUGIN_ENV")

MANIFEST = Label("//tools:backends.manifest")

PYTHON_DEPS = [Label("//py_harness:opgauge"), Label("@tensorflow_wheel//python")]

BACKEND_ENV = {
    "cpu": PLUGIN_ENV | {"OPGAUGE_BACKEND": "cpu"},
    "gpu": PLUGIN_ENV | TENSORFLOW_ENV | {"OPGAUGE_BACKEND": "gpu"},
    "tpu": PLUGIN_ENV | TPU_ENV | {"OPGAUGE_BACKEND": "tpu"},
}

def test_env(manifest):
    return {
        "OPGAUGE_MANIFEST": "$(rootpath %s)" % manifest,
        "PATH": TOOLCHAIN_PATH + ":/usr/local/bin:/usr/bin:/bin",
        "TF_CPP_MIN_LOG_LEVEL": "2",
    }

def size_in_tier(size, tags):
    """.bazelrc knows the nightly tier by its size, since the tag filter is taken by the backend."""
    return "enormous" if "nightly" in tags else size
