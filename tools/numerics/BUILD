package(default_visibility = ["//visibility:public"])

cc_library(
    name = "numerics",
    srcs = [
        "dtype.cc",
        "exact_baselines.cc",
        "function_baselines.cc",
        "inputs.cc",
        "judge.cc",
        "special_baselines.cc",
    ],
    hdrs = [
        "baseline.h",
        "baselines.h",
        "dtype.h",
        "inputs.h",
        "judge.h",
    ],
    # The only C++ here whose run time matters.
    copts = ["-O1"],
    deps = ["//tools/testing:backend"],
)

py_binary(
    name = "budget_header",
    srcs = ["budget_header.py"],
    deps = ["//py_harness:opgauge"],
)

genrule(
    name = "budget_table",
    outs = ["budget_table.h"],
    cmd = "$(execpath :budget_header) > $@",
    tools = [":budget_header"],
)

cc_library(
    name = "budget",
    srcs = [
        "budget.cc",
        "budget_table.h",
    ],
    hdrs = ["budget.h"],
    deps = [":numerics"],
)

cc_test(
    name = "numerics_test",
    size = "small",
    srcs = ["numerics_test.cc"],
    linkopts = ["-lgtest_main"],
    deps = [
        ":budget",
        ":numerics",
        "@toolchain//:gtest",
    ],
)
