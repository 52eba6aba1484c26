load("//tools:defs.bzl", "py_backend_test", "tf_kernel_test")

tf_kernel_test(
    name = "kernel_ops_test",
    timeout = "long",
    srcs = [
        "binary_ops_test.cc",
        "coverage_test.cc",
        "mlir_generated_ops.h",
        "unary_ops_test.cc",
    ],
    # A TPU has no registered kernels to call.
    disabled_backends = ["tpu"],
    shard_count = 2,
)

cc_test(
    name = "cuda_registry_test",
    size = "enormous",
    srcs = [
        "cuda_registry_test.cc",
        "mlir_generated_ops.h",
    ],
    linkopts = ["-lgtest_main"],
    tags = ["nightly"],
    deps = [
        "@tensorflow_cuda_wheel//:cc",
        "@toolchain//:gtest",
    ],
)

py_backend_test(
    name = "graph_cases_test",
    # TensorFlow's wheels place no graph on a TPU.
    disabled_backends = ["tpu"],
)

py_backend_test(
    name = "tf_ops_test",
    timeout = "long",
    disabled_backends = ["tpu"],
    shard_count = 2,
)

py_backend_test(
    name = "tf_all_forms_test",
    timeout = "eternal",
    srcs = ["tf_ops_test.py"],
    disabled_backends = ["tpu"],
    env = {
        "OPGAUGE_FORMS": "all",
        "OPGAUGE_STRICT": "1",
    },
    shard_count = 2,
    tags = ["nightly"],
)

py_backend_test(
    name = "tf_graph_ops_test",
    timeout = "long",
    disabled_backends = ["tpu"],
    shard_count = 2,
)

py_backend_test(
    name = "tf_graph_all_forms_test",
    timeout = "eternal",
    srcs = ["tf_graph_ops_test.py"],
    disabled_backends = ["tpu"],
    env = {
        "OPGAUGE_FORMS": "all",
        "OPGAUGE_STRICT": "1",
    },
    shard_count = 4,
    tags = ["nightly"],
)

py_backend_test(
    name = "tf_xla_ops_test",
    timeout = "long",
    disabled_backends = ["tpu"],
    shard_count = 4,
)

py_backend_test(
    name = "tf_xla_all_forms_test",
    timeout = "eternal",
    srcs = ["tf_xla_ops_test.py"],
    disabled_backends = ["tpu"],
    env = {
        "OPGAUGE_FORMS": "all",
        "OPGAUGE_STRICT": "1",
    },
    shard_count = 8,
    tags = ["nightly"],
)

py_backend_test(
    name = "tf_graph_fuzz_test",
    disabled_backends = ["tpu"],
)

py_backend_test(
    name = "tf_graph_fuzz_long_test",
    timeout = "eternal",
    srcs = ["tf_graph_fuzz_test.py"],
    disabled_backends = ["tpu"],
    env = {"OPGAUGE_PROGRAMS": "5000"},
    tags = ["nightly"],
)

py_backend_test(
    name = "tf_xla_fuzz_test",
    disabled_backends = ["tpu"],
)

py_backend_test(
    name = "tf_xla_fuzz_long_test",
    timeout = "eternal",
    srcs = ["tf_xla_fuzz_test.py"],
    disabled_backends = ["tpu"],
    env = {"OPGAUGE_PROGRAMS": "5000"},
    tags = ["nightly"],
)
