package(default_visibility = ["//visibility:public"])

cc_library(
    name = "numerics",
    srcs = [
        "dtype.cc",
        "exact_baselines.cc",
        "flushing.cc",
        "function_baselines.cc",
        "inputs.cc",
        "judge.cc",
        "rules.h",
        "special_baselines.cc",
    ],
    hdrs = [
        "baseline.h",
        "baselines.h",
        "dtype.h",
        "flushing.h",
        "inputs.h",
        "judge.h",
    ],
    # The only C++ here whose run time matters.
    copts = ["-O1"],
)

py_binary(
    name = "rules_header",
    srcs = ["rules_header.py"],
    deps = ["//py_harness:opgauge"],
)

genrule(
    name = "rules",
    outs = ["rules.h"],
    cmd = "$(execpath :rules_header) > $@",
    tools = [":rules_header"],
)

cc_library(
    name = "budget",
    srcs = [
        "budget.cc",
        "rules.h",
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

py_binary(
    name = "sample_verdicts",
    testonly = True,
    srcs = ["sample_verdicts.py"],
    deps = ["//py_harness:opgauge"],
)

genrule(
    name = "samples",
    testonly = True,
    outs = ["sample_verdicts.txt"],
    cmd = "$(execpath :sample_verdicts) > $@",
    tools = [":sample_verdicts"],
)

cc_test(
    name = "same_verdicts_test",
    size = "small",
    srcs = ["same_verdicts_test.cc"],
    data = ["sample_verdicts.txt"],
    linkopts = ["-lgtest_main"],
    deps = [
        ":numerics",
        "@toolchain//:gtest",
    ],
)
