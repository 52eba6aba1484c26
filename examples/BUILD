load("//tools:defs.bzl", "model_test", "pytest_test")

filegroup(
    name = "files",
    srcs = glob([
        "*.mlir",
        "*.py",
    ]),
    visibility = ["//:__pkg__"],
)

pytest_test(
    name = "own_op_test",
    srcs = ["own_op_test.py"],
)

pytest_test(
    name = "kernels_test",
    srcs = ["kernels_test.py"],
    data = ["kernels.py"],
)

model_test(
    name = "attention_test",
    module = "attention.mlir",
)
