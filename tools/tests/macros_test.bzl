"""Checks, when the package loads, the targets that the per-backend macros declare."""

load("//tools:defs.bzl", "py_backend_test", "tf_kernel_test", "xla_test")

def _expect(what, got, want):
    if got != want:
        fail("%s is %r, not %r" % (what, got, want))

def _check(macro, name, src):
    macro(
        name = name,
        srcs = [src],
        backend_args = {"gpu": ["--on_gpu"]},
        backend_tags = {"gpu": ["exclusive"]},
        disabled_backends = ["tpu"],
        shard_count = 3,
        tags = ["manual"],
    )
    cpu, gpu = native.existing_rule(name + "_cpu"), native.existing_rule(name + "_gpu")
    _expect(name + "_tpu", native.existing_rule(name + "_tpu"), None)
    _expect("the suite", native.existing_rule(name)["tests"], (":%s_cpu" % name, ":%s_gpu" % name))
    _expect("tags", (cpu["tags"], gpu["tags"]), (("manual", "xla_cpu"), ("exclusive", "manual", "xla_gpu")))
    _expect("args", (cpu["args"], gpu["args"]), ((), ("--on_gpu",)))
    _expect("the backend", gpu["env"]["OPGAUGE_BACKEND"], "gpu")
    _expect("shard_count", gpu["shard_count"], 3)

    macro(name = name + "_few", srcs = [src], backends = ["tpu"], tags = ["manual"])
    _expect("the suite", native.existing_rule(name + "_few")["tests"], (":%s_few_tpu" % name,))

def check_backend_macros(name):
    _check(xla_test, name + "_xla", "probe.cc")
    _check(tf_kernel_test, name + "_kernel", "probe.cc")
    _check(py_backend_test, name + "_python", "probe_test.py")
