// Written for this project, in the style of XLA's tests.
#include "benchmark/benchmark.h"
#include "xla/hlo/builder/xla_builder.h"
#include "xla/reference_util.h"
#include "xla/tests/client_library_test_runner_mixin.h"
#include "xla/tests/hlo_pjrt_interpreter_reference_mixin.h"
#include "xla/tests/hlo_pjrt_test_base.h"
#include "xla/tsl/platform/test.h"

namespace xla {
namespace {

class DoublingTest : public ClientLibraryTestRunnerMixin<HloPjRtInterpreterReferenceMixin<HloPjRtTestBase>> {
};

TEST_F(DoublingTest, AddsAVectorToItself) {
  XlaBuilder builder(TestName());
  const XlaOp x = ConstantR1<float>(&builder, {1, -3});
  Add(x, x);
  ComputeAndCompareR1<float>(&builder, ReferenceUtil::Doubled({1, -3}), {});
}

TEST_F(DoublingTest, ExpectsTheWrongValue) {
  XlaBuilder builder(TestName());
  Neg(ConstantR1<float>(&builder, {1}));
  ComputeAndCompareR1<float>(&builder, ReferenceUtil::Doubled({1}), {});
}

TEST_F(DoublingTest, NeedsWhatTheFixtureLacks) {
  MatchOptimizedHlo(R"(
ENTRY main {
}
)",
                    "");
}

void BM_Nothing(::testing::benchmark::State& state) {
  for (auto step : state) {
  }
}

BENCHMARK(BM_Nothing)->UseRealTime();

}  // namespace
}  // namespace xla
