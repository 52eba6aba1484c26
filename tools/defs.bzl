"""The test macros. docs/backend-tags.md describes them."""

load(
    "//tools/private:backend_tests.bzl",
    _model_test = "model_test",
    _py_backend_test = "py_backend_test",
    _tf_kernel_test = "tf_kernel_test",
    _xla_test = "xla_test",
)
load(
    "//tools/private:precompiled_header.bzl",
    _precompiled_cc_library = "precompiled_cc_library",
    _precompiled_header = "precompiled_header",
)
load("//tools/private:pytest_test.bzl", _pytest_test = "pytest_test")

model_test = _model_test
precompiled_cc_library = _precompiled_cc_library
precompiled_header = _precompiled_header
py_backend_test = _py_backend_test
pytest_test = _pytest_test
tf_kernel_test = _tf_kernel_test
xla_test = _xla_test
