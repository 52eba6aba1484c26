load("//tools:defs.bzl", "py_backend_test", "pytest_test", "xla_test")
load("//tools/private:environment.bzl", "BACKEND_ENV", "PYTHON_DEPS")  # buildifier: disable=bzl-visibility

py_binary(
    name = "run_hlo",
    srcs = ["run_hlo.py"],
    env = select({
        "//tools:gpu": BACKEND_ENV["gpu"],
        "//tools:tpu": BACKEND_ENV["tpu"],
        "//conditions:default": BACKEND_ENV["cpu"],
    }),
    deps = PYTHON_DEPS,
)

pytest_test(
    name = "run_hlo_test",
    srcs = ["run_hlo_check.py"],
    data = [
        ":run_hlo",
        "@toolchain//:xla_cpu_pjrt.so",
    ],
    env = {"CPU_PLUGIN": "$(rootpath @toolchain//:xla_cpu_pjrt.so)"},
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
    precompiled = "//xla_tests/fixture:precompiled",
    shard_count = 2,
    deps = ["//tools/numerics:budget"],
)

xla_test(
    name = "broadcasting_test",
    srcs = ["broadcasting_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
)

xla_test(
    name = "collectives_test",
    srcs = ["collectives_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
)

xla_test(
    name = "control_flow_test",
    srcs = ["control_flow_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
)

xla_test(
    name = "convert_test",
    srcs = ["convert_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
    shard_count = 2,
)

xla_test(
    name = "convolution_test",
    srcs = ["convolution_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
    deps = [":typed_test"],
)

xla_test(
    name = "data_movement_test",
    srcs = ["data_movement_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
)

xla_test(
    name = "fft_solve_norm_test",
    srcs = ["fft_solve_norm_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
    deps = [":typed_test"],
)

xla_test(
    name = "random_bits_test",
    srcs = ["random_bits_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
)

xla_test(
    name = "reduce_dot_sort_test",
    srcs = ["reduce_dot_sort_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
    deps = [":typed_test"],
)

xla_test(
    name = "scalar_computations_test",
    srcs = ["scalar_computations_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
)

xla_test(
    name = "scatter_test",
    srcs = ["scatter_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
    deps = [":typed_test"],
)

xla_test(
    name = "shape_layout_test",
    srcs = ["shape_layout_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
)

xla_test(
    name = "unary_op_test",
    srcs = ["unary_op_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
)

xla_test(
    name = "window_test",
    srcs = ["window_test.cc"],
    precompiled = "//xla_tests/fixture:precompiled",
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

py_backend_test(
    name = "jax_fuzz_test",
)

py_backend_test(
    name = "jax_fuzz_long_test",
    timeout = "eternal",
    srcs = ["jax_fuzz_test.py"],
    env = {"OPGAUGE_PROGRAMS": "5000"},
    tags = ["nightly"],
)
