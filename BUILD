exports_files([".bazelrc"])

filegroup(
    name = "pytest_settings",
    srcs = [
        "conftest.py",
        "pyproject.toml",
    ],
    visibility = ["//visibility:public"],
)

filegroup(
    name = "documents",
    srcs = glob([
        "*.md",
        "docs/**",
    ]) + [
        "LICENSE",
        "//examples:files",
    ],
    visibility = ["//:__subpackages__"],
)
