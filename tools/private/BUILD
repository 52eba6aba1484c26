exports_files([
    "model_main.py",
    "pytest_main.py",
])

filegroup(
    name = "build_files",
    srcs = glob(["*.bzl"]),
    visibility = ["//tools/tests:__pkg__"],
)

sh_binary(
    name = "run_test",
    srcs = ["run_test.sh"],
    visibility = ["//visibility:public"],
)
