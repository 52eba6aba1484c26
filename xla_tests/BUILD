load("@users_plugin//:env.bzl", "PLUGIN_ENV")
load("//tools:defs.bzl", "py_backend_test", "xla_test")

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
    name = "control_flow_test",
    srcs = ["control_flow_test.cc"],
)

xla_test(
    name = "convert_test",
    srcs = ["convert_test.cc"],
    shard_count = 2,
)

xla_test(
    name = "data_movement_test",
    srcs = ["data_movement_test.cc"],
)

xla_test(
    name = "reduce_dot_sort_test",
    srcs = ["reduce_dot_sort_test.cc"],
)

xla_test(
    name = "scalar_computations_test",
    srcs = ["scalar_computations_test.cc"],
)

xla_test(
    name = "unary_op_test",
    srcs = ["unary_op_test.cc"],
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
