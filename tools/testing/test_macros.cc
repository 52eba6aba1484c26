#include "tools/testing/test_macros.h"

#include <iostream>
#include <optional>
#include <utility>

#include "gtest/gtest-spi.h"
#include "tools/testing/manifest.h"

namespace opgauge {
namespace {

using Interceptor = testing::ScopedFakeTestPartResultReporter;

const std::string kDisabledMark = "_DisabledOn";

// The name that GoogleTest prints, then shorter ones: without the instantiation, then without the type
// or parameter too.
std::vector<std::string> NamesInManifest(const testing::TestInfo& test) {
  std::string suite = test.test_suite_name(), name = test.name();
  for (size_t at; (at = name.find(kDisabledMark)) != std::string::npos;)
    name.erase(at, kDisabledMark.size() + 3);
  std::vector<std::string> names = {suite + "." + name};
  if (test.value_param()) suite.erase(0, suite.find('/') + 1);
  names.push_back(suite + "." + name);
  names.push_back(suite.substr(0, suite.find('/')) + "." + name.substr(0, name.find('/')));
  return names;
}

// So that the filter `Suite.Name` also finds `Suite.Name_DisabledOnGpu`.
std::string WithDisabledMarks(const std::string& filter) {
  std::string widened, pattern;
  for (char c : filter + ":") {
    if (c != ':' && c != '-') {
      pattern += c;
      continue;
    }
    widened += (pattern.empty() ? "" : pattern + ":" + pattern + kDisabledMark + "*") + c;
    pattern.clear();
  }
  widened.pop_back();
  return widened;
}

void Skip(const std::string& reason) { GTEST_SKIP() << reason; }

class BackendTags : public testing::EmptyTestEventListener {
 public:
  explicit BackendTags(std::vector<Rule> rules) : rules_(std::move(rules)) {}

  // A test that is skipped here does not reach SetUp.
  void OnTestStart(const testing::TestInfo& test) override {
    if (Lowercase(test.name()).find(Lowercase(kDisabledMark) + CurrentBackend()) != std::string::npos) {
      return Skip("disabled on " + CurrentBackend());
    }
    const Rule* rule = FindRule(rules_, NamesInManifest(test), CurrentBackend());
    if (!rule) return;
    if (rule->action == Rule::kSkip) return Skip(rule->reason);
    xfail_reason_ = rule->reason;
    interceptor_.emplace(Interceptor::INTERCEPT_ALL_THREADS, &intercepted_.emplace());
  }

  // Runs before the printer's and the XML writer's, so they see what is decided here.
  void OnTestEnd(const testing::TestInfo& test) override {
    if (!interceptor_) return;
    interceptor_.reset();
    for (int i = 0; i < intercepted_->size(); ++i) {
      const testing::TestPartResult& part = intercepted_->GetTestPartResult(i);
      if (part.skipped()) return Skip(part.message());
      if (part.failed()) {
        std::cout << part.message() << std::endl;
        return Skip("xfail: " + xfail_reason_);
      }
    }
    std::cout << "XPASS " << NamesInManifest(test).front() << ": " << xfail_reason_ << std::endl;
  }

 private:
  const std::vector<Rule> rules_;
  std::string xfail_reason_;
  std::optional<testing::TestPartResultArray> intercepted_;
  std::optional<Interceptor> interceptor_;
};

// A later shard may be empty, and Bazel's filter may be meant for another target: tools/bazel checks that
// one.
bool MaySelectNothing() {
  const std::string shard = EnvironmentVariable("GTEST_SHARD_INDEX");
  return GTEST_FLAG_GET(list_tests) || !EnvironmentVariable("TESTBRIDGE_TEST_ONLY").empty() ||
         (!shard.empty() && shard != "0");
}

}  // namespace

int RunBackendTests(int argc, char** argv, const std::function<void()>& set_up) try {
  testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(filter, WithDisabledMarks(GTEST_FLAG_GET(filter)));
  CurrentBackend();
  const std::string manifest = EnvironmentVariable("OPGAUGE_MANIFEST");
  testing::UnitTest& program = *testing::UnitTest::GetInstance();
  program.listeners().Append(
      new BackendTags(ReadManifest(manifest.empty() ? "tools/backends.manifest" : manifest)));
  set_up();
  const int status = RUN_ALL_TESTS();
  if (program.test_to_run_count() == 0 && !MaySelectNothing()) throw SetupError("no test was selected");
  return status;
} catch (const SetupError& error) {
  std::cerr << "error: " << error.what() << std::endl;
  return 2;
}

}  // namespace opgauge
