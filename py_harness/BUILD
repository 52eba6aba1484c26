load("//tools:defs.bzl", "pytest_test")

CACHES = ["**/__pycache__/**"]

py_library(
    name = "opgauge",
    srcs = glob(["opgauge/**/*.py"]),
    data = glob(
        ["opgauge/**"],
        exclude = CACHES + ["**/*.py"],
    ),
    imports = ["."],
    visibility = ["//visibility:public"],
)

TESTS = glob(["tests/**/*_test.py"])

TEST_DATA = glob(
    ["tests/**"],
    exclude = CACHES + TESTS,
) + [
    "//:documents",
    "//tools:benchmarks",
]

pytest_test(
    name = "harness_test",
    timeout = "long",
    srcs = TESTS,
    data = TEST_DATA,
    shard_count = 4,
)

pytest_test(
    name = "harness_nightly_test",
    timeout = "eternal",
    srcs = TESTS,
    data = TEST_DATA,
    nightly = True,
    shard_count = 4,
    deps = ["@iree_wheels//python"],
)
