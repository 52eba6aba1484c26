// Backend tags for GoogleTest. See docs/backend-tags.md.
#pragma once

#include <functional>
#include <string>

#include "gtest/gtest.h"
#include "tools/testing/backend.h"

// As TEST_F, TEST_P and TYPED_TEST, except that these honour the manifest.
#define XLA_TEST_F(suite, name) OPGAUGE_HONOUR_MANIFEST(__COUNTER__) TEST_F(suite, name)
#define XLA_TEST_P(suite, name) OPGAUGE_HONOUR_MANIFEST(__COUNTER__) TEST_P(suite, name)
#define XLA_TYPED_TEST(suite, name) OPGAUGE_HONOUR_MANIFEST(__COUNTER__) TYPED_TEST(suite, name)

// Wrap a test's name to skip it on a backend. They nest. One binary serves every backend, so the mark
// travels in the name; filters and the manifest take the name without it.
#define DISABLED_ON_CPU(name) OPGAUGE_CONCAT(name, _DisabledOnCpu)
#define DISABLED_ON_GPU(name) OPGAUGE_CONCAT(name, _DisabledOnGpu)
#define DISABLED_ON_TPU(name) OPGAUGE_CONCAT(name, _DisabledOnTpu)

#define OPGAUGE_CONCAT(a, b) a##b
#define OPGAUGE_HONOUR_MANIFEST(unique)                                          \
  [[maybe_unused]] static const bool OPGAUGE_CONCAT(honours_manifest_, unique) = \
      ::opgauge::HonourManifest(__FILE__, __LINE__);

namespace opgauge {

// Subjects the tests defined at this place to the manifest.
bool HonourManifest(const char* file, int line);

// Registers a test whose name is only known at run time. It honours the manifest.
template <typename Fixture>
void RegisterBackendTest(const std::string& suite, const std::string& name, const char* file, int line,
                         std::function<void(Fixture&)> body) {
  struct Test : Fixture {
    std::function<void(Fixture&)> body;
    void TestBody() override { body(*this); }
  };
  HonourManifest(file, line);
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
