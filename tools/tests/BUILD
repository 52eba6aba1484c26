load("//tools:defs.bzl", "pytest_test")
load(":macros_test.bzl", "check_backend_macros")

check_backend_macros(name = "macro_check")

cc_binary(
    name = "probe",
    testonly = True,
    srcs = ["probe.cc"],
    deps = ["//tools/testing:test_macros"],
)

pytest_test(
    name = "tools_test",
    srcs = [
        "backend_tags_test.py",
        "env_test.py",
        "hardware_test.py",
        "known_findings_test.py",
        "pytest_main_test.py",
        "upstream_test.py",
    ],
    data = [
        "probe_test.py",
        ":probe",
        "//tools:scripts",
        "//tools/upstream:files",
    ],
)

pytest_test(
    name = "bazel_test",
    timeout = "long",
    srcs = ["bazel_check.py"],
    data = [
        "//:.bazelrc",
        "//third_party:build_files",
        "//tools:scripts",
        "//tools/private:build_files",
    ],
    # It starts a Bazel of its own, in the real output root.
    tags = ["local"],
)

pytest_test(
    name = "bazel_nightly_test",
    timeout = "eternal",
    srcs = ["bazel_check.py"],
    nightly = True,
    # It builds from the whole checkout, so no result of it may be cached.
    tags = [
        "external",
        "local",
    ],
)
