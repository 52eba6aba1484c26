load("@opgauge_suites//tools:defs.bzl", "py_backend_test", "xla_test")

xla_test(
    name = "my_xla_test",
    srcs = ["my_xla_test.cc"],
    manifest = "my.manifest",
)

py_backend_test(
    name = "my_ops_test",
    manifest = "my.manifest",
)
