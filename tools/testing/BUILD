package(default_visibility = ["//visibility:public"])

cc_library(
    name = "backend",
    srcs = [
        "backend.cc",
        "text_file.cc",
    ],
    hdrs = [
        "backend.h",
        "text_file.h",
    ],
)

cc_library(
    name = "test_macros",
    testonly = True,
    srcs = [
        "manifest.cc",
        "manifest.h",
        "test_macros.cc",
    ],
    hdrs = ["test_macros.h"],
    deps = [
        ":backend",
        "@toolchain//:gtest",
    ],
)
