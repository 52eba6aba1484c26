load("@users_plugin//:env.bzl", "PLUGIN_ENV")
load("//tools:defs.bzl", "py_backend_test", "pytest_test", "xla_test")

cc_binary(
    name = "run_hlo",
    srcs = ["run_hlo.cc"],
    env = select({
        "//tools:gpu": PLUGIN_ENV | {"OPGAUGE_BACKEND": "gpu"},
        "//tools:tpu": PLUGIN_ENV | {"OPGAUGE_BACKEND": "tpu"},
        "//conditions:default": PLUGIN_ENV,
    }),
    visibility = ["//xla_tests/fixture:__pkg__"],
    deps = ["//xla_tests/fixture:check"],
)

cc_library(
    name = "typed_test",
    testonly = True,
    hdrs = ["typed_test.h"],
    deps = ["//xla_tests/fixture:test_main"],
)

xla_test(
    name = "array_elementwise_ops_test",
    srcs = ["array_elementwise_ops_test.cc"],
    shard_count = 2,
    deps = ["//tools/numerics:budget"],
)

xla_test(
    name = "broadcasting_test",
    srcs = ["broadcasting_test.cc"],
)

xla_test(
    name = "collectives_test",
    srcs = ["collectives_test.cc"],
)

xla_test(
    name = "control_flow_test",
    srcs = ["control_flow_test.cc"],
)

xla_test(
    name = "convert_test",
    srcs = ["convert_test.cc"],
    shard_count = 2,
)

xla_test(
    name = "convolution_test",
    srcs = ["convolution_test.cc"],
    deps = [":typed_test"],
)

xla_test(
    name = "data_movement_test",
    srcs = ["data_movement_test.cc"],
)

xla_test(
    name = "fft_solve_norm_test",
    srcs = ["fft_solve_norm_test.cc"],
    deps = [":typed_test"],
)

xla_test(
    name = "random_bits_test",
    srcs = ["random_bits_test.cc"],
)

xla_test(
    name = "reduce_dot_sort_test",
    srcs = ["reduce_dot_sort_test.cc"],
    deps = [":typed_test"],
)

xla_test(
    name = "scalar_computations_test",
    srcs = ["scalar_computations_test.cc"],
)

xla_test(
    name = "scatter_test",
    srcs = ["scatter_test.cc"],
    deps = [":typed_test"],
)

xla_test(
    name = "shape_layout_test",
    srcs = ["shape_layout_test.cc"],
)

xla_test(
    name = "unary_op_test",
    srcs = ["unary_op_test.cc"],
)

xla_test(
    name = "window_test",
    srcs = ["window_test.cc"],
    deps = [":typed_test"],
)

pytest_test(
    name = "opcodes_test",
    srcs = ["opcodes_check.py"],
    data = [
        ":array_elementwise_ops_test_cpu",
        ":broadcasting_test_cpu",
        ":collectives_test_cpu",
        ":control_flow_test_cpu",
        ":convert_test_cpu",
        ":convolution_test_cpu",
        ":data_movement_test_cpu",
        ":fft_solve_norm_test_cpu",
        ":random_bits_test_cpu",
        ":reduce_dot_sort_test_cpu",
        ":scalar_computations_test_cpu",
        ":scatter_test_cpu",
        ":shape_layout_test_cpu",
        ":unary_op_test_cpu",
        ":window_test_cpu",
        "//:documents",
        "@tensorflow_wheel//:include/xla/hlo/ir/hlo_opcode.h",
    ],
    env = {"OPCODE_HEADER": "$(rootpath @tensorflow_wheel//:include/xla/hlo/ir/hlo_opcode.h)"},
)

py_backend_test(
    name = "jax_ops_test",
    timeout = "long",
    shard_count = 4,
)

py_backend_test(
    name = "jax_all_forms_test",
    timeout = "eternal",
    srcs = ["jax_ops_test.py"],
    env = {
        "OPGAUGE_FORMS": "all",
        "OPGAUGE_STRICT": "1",
    },
    shard_count = 8,
    tags = ["nightly"],
)

py_backend_test(
    name = "jax_sweep_test",
    timeout = "eternal",
    shard_count = 13,
    tags = ["nightly"],
)
