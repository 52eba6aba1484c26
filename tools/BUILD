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
        "bazel",
        "count_cases.py",
        "defs.bzl",
        "env",
        "known_findings.py",
    ] + glob(
        ["toolchain/**"],
        exclude = ["**/__pycache__/**"],
    ),
    visibility = ["//tools/tests:__pkg__"],
)

# Set by --config=gpu and --config=tpu.
[
    config_setting(
        name = backend,
        define_values = {"backend": backend},
        visibility = ["//visibility:public"],
    )
    for backend in [
        "gpu",
        "tpu",
    ]
]

config_setting(
    name = "optimised",
    values = {"compilation_mode": "opt"},
    visibility = ["//visibility:public"],
)
