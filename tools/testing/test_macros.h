// Backend tags for GoogleTest. See docs/backend-tags.md.
#pragma once

#include <functional>
#include <string>

#include "gtest/gtest.h"
#include "tools/testing/backend.h"

// XLA's older names. Every test honours the manifest, whichever macro defines it.
#define XLA_TEST_F(suite, name) TEST_F(suite, name)
#define XLA_TEST_P(suite, name) TEST_P(suite, name)
#define XLA_TYPED_TEST(suite, name) TYPED_TEST(suite, name)

// Wrap a test's name to skip it on a backend. They nest. One binary serves every backend, so the mark
// travels in the name; filters and the manifest take the name without it.
#define DISABLED_ON_CPU(name) OPGAUGE_CONCAT(name, _DisabledOnCpu)
#define DISABLED_ON_GPU(name) OPGAUGE_CONCAT(name, _DisabledOnGpu)
#define DISABLED_ON_TPU(name) OPGAUGE_CONCAT(name, _DisabledOnTpu)

#define OPGAUGE_CONCAT(a, b) a##b

namespace opgauge {

// Registers a test whose name is only known at run time.
template <typename Fixture>
void RegisterBackendTest(const std::string& suite, const std::string& name, const char* file, int line,
                         std::function<void(Fixture&)> body) {
  struct Test : Fixture {
    std::function<void(Fixture&)> body;
    void TestBody() override { body(*this); }
  };
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, file, line, [body]() -> Fixture* {
    auto* test = new Test;
    test->body = body;
    return test;
  });
}

// The body of main(). `set_up` opens the device and may register tests; if it throws SetupError no test
// runs, so neither a skip nor an xfail can hide a missing device.
int RunBackendTests(int argc, char** argv, const std::function<void()>& set_up);

}  // namespace opgauge
