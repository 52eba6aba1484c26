filegroup(
    name = "files",
    srcs = glob([
        "*.py",
        "sample_xla/**",
    ]),
    visibility = ["//tools/tests:__pkg__"],
)
