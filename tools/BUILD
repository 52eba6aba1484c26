exports_files(["backends.manifest"])

filegroup(
    name = "benchmarks",
    srcs = glob(
        ["benchmarks/**"],
        exclude = ["**/__pycache__/**"],
    ),
    visibility = ["//py_harness:__pkg__"],
)

filegroup(
    name = "scripts",
    srcs = [
        "count_cases.py",
        "env",
    ] + glob(
        ["toolchain/**"],
        exclude = ["**/__pycache__/**"],
    ),
    visibility = ["//tools/tests:__pkg__"],
)
